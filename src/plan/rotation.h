/*
 * Rotating buffers. Each buffer of a job is a ring of equal slots, and each pass uses the next, so
 * that no cache still holds what it moves. A job that does not rotate has a ring of one.
 */
#ifndef XB_PLAN_ROTATION_H
#define XB_PLAN_ROTATION_H

#include "plan/caches.h"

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
static inline uint64_t xb_rotation_bytes(const struct xb_rotation *ring, uint64_t slot_bytes)
{
    return (ring->slots - 1) * ring->stride + slot_bytes;
}

#endif
