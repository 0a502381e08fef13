/* The buffers of a session, kept from one test for the next. */
#ifndef XB_ENGINE_MEMORY_POOL_H
#define XB_ENGINE_MEMORY_POOL_H

#include "engine/loader.h"
#include "model/paging.h"

#define XB_NO_GPU (-1)

struct xb_buffer {
    struct xb_memory memory;
    size_t bytes;
    int gpu; /* the GPU that owns it; for host memory, one that pins it, or XB_NO_GPU */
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
    int64_t quiet_at_ns; /* when the GPUs should have finished with what was freed */
};

/*
 * Sets `data` of each wanted buffer, all distinct and valid until the next call. Their contents are
 * undefined. Before it allocates on the host or on a GPU, it frees all there that it cannot use as
 * it is. So in no memory does the pool hold more than the largest test asked for there.
 * It returns once freeing can no longer disturb a measurement.
 */
xb_status xb_pool_acquire(struct xb_pool *pool, struct xb_buffer *wanted, size_t count,
                          xb_error *error);

/* Whether its page settings cost the buffer the coherence flag that its kind of memory stands for.
 */
bool xb_pool_loses_flag(const struct xb_pool *pool, const struct xb_buffer *buffer);

/* Forgets the buffers without freeing them, because a stuck device may still write to them. */
void xb_pool_abandon(struct xb_pool *pool);

void xb_pool_empty(struct xb_pool *pool);

#endif
