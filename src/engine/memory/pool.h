/* The buffers of a session, kept from one test for the next. */
#ifndef XB_ENGINE_MEMORY_POOL_H
#define XB_ENGINE_MEMORY_POOL_H

#include "engine/loader.h"
#include "model/paging.h"

#define XB_NO_GPU (-1)

struct xb_buffer {
    struct xb_memory memory;
    size_t bytes;
    int gpu; /* the GPU that owns or pins it, or XB_NO_GPU */
    void *data;
    struct xb_paging paging; /* zeroed, unless it lies on the host */
};

/* Starts zeroed, apart from the first two fields. */
struct xb_pool {
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    struct xb_buffer *buffers;
    size_t count;
    size_t capacity;
    int64_t quiet_at_ns; /* when the drivers should have cleared the memory that was freed */
};

/*
 * Sets `data` of each wanted buffer, all distinct and valid until the next call. Their contents are
 * undefined. Before allocating on a device, the pool frees every buffer there that is not an exact
 * fit, so it never holds more there than the largest test asked for. The call returns only once
 * that freeing can no longer disturb a measurement.
 */
xb_status xb_pool_acquire(struct xb_pool *pool, struct xb_buffer *wanted, size_t count,
                          xb_error *error);

/* Forgets the buffers without freeing them, because a stuck device may still write to them. */
void xb_pool_abandon(struct xb_pool *pool);

void xb_pool_empty(struct xb_pool *pool);

#endif
