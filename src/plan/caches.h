/*
 * Which caches could serve a transfer, and how it is kept out of them. CPU caches are flushed
 * before each iteration. A GPU's cannot be, and nothing can be flushed between the passes of one
 * iteration, so there the buffers rotate.
 */
#ifndef XB_PLAN_CACHES_H
#define XB_PLAN_CACHES_H

#include "plan/plan.h"

/* What the transfers of one test share. It points to the machine and to the test's settings. */
struct xb_caches {
    const struct xb_machine *machine;
    const struct xb_settings *settings;
    bool is_cold;                    /* the settings ask that no cache serve a stream */
    bool has_passes;                 /* a transfer may make several passes in one iteration */
    uint64_t gpu_bytes[XB_MAX_GPUS]; /* of streams that stay among the GPUs, by physical number */
};

/* A transfer that has no size of its own counts with the test's largest. */
struct xb_caches xb_caches_of(const struct xb_machine *machine, const struct xb_test *test);

/* The sets of buffers that a stream must rotate through to be cold: 1 if it need not rotate. */
uint64_t xb_cold_slots(const struct xb_caches *caches, const struct xb_transfer *transfer);

/* Whether its host buffers must be flushed from the CPU caches before each iteration. */
bool xb_needs_flush(const struct xb_caches *caches, const struct xb_transfer *transfer);

/* Whether a cache may serve it, given its count of sub-executors, its slots and its passes. */
bool xb_may_be_cached(const struct xb_caches *caches, const struct xb_transfer *transfer,
                      uint32_t slots, uint32_t passes);

struct xb_rotation {
    uint64_t stride; /* from one slot to the next, in bytes */
    uint32_t slots;
    uint32_t turn; /* the slot that the job's regions point to */
};

/* Slots start on a page, where prefetchers stop, so that one is not fetched with the last. */
static inline uint64_t xb_slot_stride(uint64_t bytes)
{
    const uint64_t page_bytes = 4096;

    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

/* As the `cold` and `buffers` settings ask. */
static inline struct xb_rotation xb_rotation_for(const struct xb_caches *caches,
                                                 const struct xb_transfer *transfer)
{
    if (transfer->op != XB_OP_STREAM)
        return (struct xb_rotation){.slots = 1};

    const uint64_t cold = xb_cold_slots(caches, transfer);

    return (struct xb_rotation){
        .stride = xb_slot_stride(transfer->bytes),
        .slots = (uint32_t)XB_GREATER(cold, (uint64_t)caches->settings->buffers),
    };
}

/* From the start of its first slot to the end of its last. */
static inline uint64_t xb_rotation_bytes(const struct xb_rotation *rotation, uint64_t slot_bytes)
{
    return (rotation->slots - 1) * rotation->stride + slot_bytes;
}

#endif
