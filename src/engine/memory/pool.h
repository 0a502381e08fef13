/* The buffers of a session, kept from one test for the next. */
#ifndef XB_ENGINE_MEMORY_POOL_H
#define XB_ENGINE_MEMORY_POOL_H

#include "engine/loader.h"
#include "model/paging.h"
#include "model/transfer.h"

#define XB_NO_GPU (-1)

struct xb_buffer {
    struct xb_memory memory;
    size_t bytes;
    int gpu; /* the GPU that owns or pins it, or XB_NO_GPU */
    void *data;
    struct xb_paging paging; /* zeroed, unless it lies on the host */
};

/* Starts zeroed, apart from the first three fields. */
struct xb_pool {
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    enum xb_letters letters; /* of its messages */
    struct xb_buffer *buffers;
    size_t count;
    size_t capacity;
    int64_t quiet_at_ns; /* when the drivers should have cleared the memory that was freed */
};

/*
 * Sets `data` of each wanted buffer, all distinct and valid until the next call. Their contents are
 * undefined. Before allocating on a device, the pool frees every buffer there that is not an exact
 * fit, so it never holds more there than the largest test asked for. The call returns only once
 * that freeing can no longer disturb a measurement. After a failure, the first buffer without
 * `data` is the one that could not be had.
 */
xb_status xb_pool_acquire(struct xb_pool *pool, struct xb_buffer *wanted, size_t count,
                          xb_error *error);

/* Forgets the buffers without freeing them, because a stuck device may still write to them. */
void xb_pool_abandon(struct xb_pool *pool);

void xb_pool_empty(struct xb_pool *pool);

/* GPU buffers that have been mapped so that CPU executors can reach them. Starts zeroed. */
struct xb_gpu_mappings {
    struct xb_pin_sequence *sequences;
    size_t count;
    size_t capacity;
};

/* Returns the extra bytes that mapping a buffer in whole pages takes; 0 if it is not mapped. */
size_t xb_gpu_mapping_slack(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            struct xb_memory memory);

/* Maps the whole pages of such a buffer of the pool, and points the region at the first. */
xb_status xb_gpu_mapping_open(struct xb_gpu_mappings *mappings, const struct xb_pool *pool,
                              const struct xb_buffer *buffer, struct xb_region *region,
                              struct xb_notes *notes, xb_error *error);
void xb_gpu_mappings_close(struct xb_gpu_mappings *mappings);

#endif
