/*
 * Which caches could serve a transfer, and how the transfer is kept out of them.
 *
 * CPU caches are flushed before each iteration. A GPU's cache cannot be flushed, and no cache can
 * be flushed between the passes of one iteration. In those cases the buffers rotate: each buffer is
 * made of equal slots, and each pass uses the next slot.
 */
#ifndef XB_PLAN_CACHES_H
#define XB_PLAN_CACHES_H

#include "plan/plan.h"

/* The facts about one test that its transfers' caching depends on. */
struct xb_caches {
    const struct xb_machine *machine;
    const struct xb_settings *settings;
    bool is_cold;    /* the settings ask that no cache serve a stream */
    bool has_passes; /* a transfer may make several passes in one iteration */
    /* what the streams within and between GPUs move in each GPU, by its physical number */
    uint64_t gpu_bytes[XB_MAX_GPUS];
};

/*
 * The machine and the test's settings must outlive the returned struct. A transfer that has no size
 * of its own counts with the test's largest size.
 */
struct xb_caches xb_caches_of(const struct xb_machine *machine, const struct xb_test *test);

/* Whether the transfer's host buffers must be flushed from the CPU caches before each iteration. */
bool xb_needs_flush(const struct xb_caches *caches, const struct xb_transfer *transfer);

/* Whether a cache may serve the transfer when it runs with that many slots and passes. */
bool xb_may_be_cached(const struct xb_caches *caches, const struct xb_transfer *transfer,
                      uint32_t slots, uint32_t passes);

struct xb_rotation {
    uint64_t stride; /* from one slot to the next, in bytes */
    uint32_t slots;  /* 1 if the buffers do not rotate */
};

/* The rotation that the `cold` and `buffers` settings call for; see xb_moves_buffers. */
struct xb_rotation xb_rotation_for(const struct xb_caches *caches,
                                   const struct xb_transfer *transfer);

/* The size of a rotating buffer, from the start of its first slot to the end of its last. */
static inline uint64_t xb_rotation_bytes(const struct xb_rotation *rotation, uint64_t slot_bytes)
{
    return (rotation->slots - 1) * rotation->stride + slot_bytes;
}

#endif
