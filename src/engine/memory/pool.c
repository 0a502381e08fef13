#include "engine/memory/pool.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "engine/memory/memory_ops.h"

static void release(struct xb_pool *pool, const struct xb_buffer *buffer)
{
    xb_memory_ops(buffer->memory.kind)->release(pool, buffer);
}

/* Host memory near one GPU serves any other GPU of that node, and pinning it again is slow. */
static bool is_same_memory(const struct xb_machine *machine, struct xb_memory a, struct xb_memory b)
{
    if (a.kind != b.kind || !xb_memory_on_host(a.kind))
        return a.kind == b.kind && a.index == b.index;
    return xb_machine_node_of(machine, a) == xb_machine_node_of(machine, b);
}

/* Gives `wanted` the smallest fitting buffer from index `reused` on, and moves it to that index. */
static bool reuse(struct xb_pool *pool, size_t reused, struct xb_buffer *wanted, bool exact)
{
    const struct xb_memory_ops *ops = xb_memory_ops(wanted->memory.kind);
    struct xb_buffer *best = NULL;

    for (size_t b = reused; b < pool->count && !(best && best->bytes == wanted->bytes); b++) {
        struct xb_buffer *buffer = &pool->buffers[b];

        if (is_same_memory(pool->machine, buffer->memory, wanted->memory) &&
            (!ops->can_reuse || ops->can_reuse(pool, buffer, wanted)) &&
            (exact ? buffer->bytes == wanted->bytes : buffer->bytes >= wanted->bytes) &&
            (!best || buffer->bytes < best->bytes))
            best = buffer;
    }
    wanted->data = best ? best->data : NULL;
    if (best) {
        const struct xb_buffer displaced = pool->buffers[reused];

        pool->buffers[reused] = *best;
        *best = displaced;
    }
    return best != NULL;
}

/* Returns how many of the wanted buffers the pool already has, and moves those to its front. */
static size_t match(struct xb_pool *pool, struct xb_buffer *wanted, size_t count, bool exact)
{
    size_t reused = 0;

    for (size_t w = 0; w < count; w++)
        reused += reuse(pool, reused, &wanted[w], exact) ? 1 : 0;
    return reused;
}

/*
 * Buffers in the same space compete for capacity. Each real GPU is a space, and a simulated GPU
 * uses the host's. Any other class of device is one space, with a negative number.
 */
static int space_of(const struct xb_gpu_set *gpus, struct xb_memory memory)
{
    if (!xb_memory_on_gpu(memory.kind))
        return -(int)xb_memory_class(memory.kind)->device;
    return gpus->simulated ? -XB_DEVICE_NODE : gpus->gpus[memory.index].physical;
}

/* Frees the buffers from `first` on that lie where a wanted one has yet to be allocated. */
static void make_room(struct xb_pool *pool, size_t first, const struct xb_buffer *wanted,
                      size_t count)
{
    const struct xb_gpu_set *gpus = &pool->machine->gpus;
    size_t kept = first;

    for (size_t b = first; b < pool->count; b++) {
        const int space = space_of(gpus, pool->buffers[b].memory);
        bool competes = false;

        for (size_t w = 0; w < count && !competes; w++)
            competes = !wanted[w].data && space_of(gpus, wanted[w].memory) == space;
        if (competes)
            release(pool, &pool->buffers[b]);
        else
            pool->buffers[kept++] = pool->buffers[b];
    }
    pool->count = kept;
}

xb_status xb_pool_acquire(struct xb_pool *pool, struct xb_buffer *wanted, size_t count,
                          xb_error *error)
{
    if (match(pool, wanted, count, false) == count)
        return XB_OK;
    make_room(pool, match(pool, wanted, count, true), wanted, count);
    if (!XB_RESERVE(pool->buffers, pool->capacity, pool->count + count))
        return XB_OUT_OF_MEMORY(error);
    for (size_t w = 0; w < count; w++) {
        if (wanted[w].data)
            continue;

        const xb_status status =
            xb_memory_ops(wanted[w].memory.kind)->allocate(pool, &wanted[w], wanted + count, error);

        if (status != XB_OK) {
            wanted[w].data = NULL;
            xb_error_prefix(error, "cannot allocate %s of %s (%s)",
                            xb_size_words(wanted[w].bytes).text,
                            xb_spell_memory(wanted[w].memory, pool->letters).text,
                            xb_memory_class(wanted[w].memory.kind)->description);
            return status;
        }
        pool->buffers[pool->count++] = wanted[w];
    }

    const struct timespec quiet = {pool->quiet_at_ns / XB_NS_PER_S,
                                   pool->quiet_at_ns % XB_NS_PER_S};

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &quiet, NULL);
    return XB_OK;
}

void xb_pool_abandon(struct xb_pool *pool)
{
    pool->count = 0;
}

void xb_pool_empty(struct xb_pool *pool)
{
    while (pool->count > 0)
        release(pool, &pool->buffers[--pool->count]);
    free(pool->buffers);
    pool->buffers = NULL;
    pool->capacity = 0;
}
