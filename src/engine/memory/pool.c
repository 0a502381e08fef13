#include "engine/memory/pool.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "machine/pages/pages.h"

enum supplier { FROM_KERNEL, FROM_KERNEL_PINNED, FROM_RUNTIME };

static enum supplier supplier_of(const struct xb_pool *pool, const struct xb_buffer *buffer)
{
    if (!pool->plugin->backend || buffer->gpu == XB_NO_GPU ||
        buffer->memory.kind == XB_MEMORY_UNPINNED)
        return FROM_KERNEL;
    if (xb_memory_on_host(buffer->memory.kind) &&
        (!pool->plugin->ops->allocates_pinned || xb_paging_is_set(buffer->paging)))
        return FROM_KERNEL_PINNED;
    return FROM_RUNTIME;
}

bool xb_pool_loses_flag(const struct xb_pool *pool, const struct xb_buffer *buffer)
{
    return supplier_of(pool, buffer) == FROM_KERNEL_PINNED && pool->plugin->ops->allocates_pinned &&
           buffer->memory.kind != XB_MEMORY_PINNED &&
           buffer->memory.kind != XB_MEMORY_PINNED_NEAR_GPU;
}

static bool same_paging(const struct xb_buffer *a, const struct xb_buffer *b)
{
    return a->paging.kind == b->paging.kind && a->paging.locked == b->paging.locked;
}

/* For a host buffer, which the wanted ones up to `end` follow. */
static struct xb_page_request pages_for(const struct xb_pool *pool, const struct xb_buffer *buffer,
                                        const struct xb_buffer *end)
{
    struct xb_page_request request = {.node = xb_machine_node_of(pool->machine, buffer->memory),
                                      .bytes = buffer->bytes,
                                      .paging = buffer->paging};

    for (const struct xb_buffer *next = buffer + 1; next < end && xb_paging_is_set(buffer->paging);
         next++) {
        if (next->data || !same_paging(next, buffer))
            continue;

        const size_t length = xb_pages_length(next->bytes, next->paging);

        request.later += length;
        if (xb_machine_node_of(pool->machine, next->memory) == request.node)
            request.later_on_node += length;
    }
    return request;
}

struct runtime_request {
    const struct xb_plugin *plugin;
    struct xb_buffer *buffer;
};

static xb_status ask_runtime(void *context, xb_error *error)
{
    const struct runtime_request *request = context;
    struct xb_buffer *buffer = request->buffer;

    return request->plugin->ops->allocate(request->plugin->backend, buffer->memory.kind,
                                          buffer->gpu, buffer->bytes, &buffer->data, error);
}

static xb_status allocate(const struct xb_pool *pool, struct xb_buffer *buffer,
                          const struct xb_buffer *end, xb_error *error)
{
    const enum supplier supplier = supplier_of(pool, buffer);
    struct runtime_request request = {pool->plugin, buffer};

    if (xb_memory_on_gpu(buffer->memory.kind))
        return ask_runtime(&request, error);

    const struct xb_page_request pages = pages_for(pool, buffer, end);

    if (supplier == FROM_RUNTIME) {
        XB_TRY(xb_pages_check_available(pool->machine, pages.node, buffer->bytes, error));
        return xb_pages_with_policy(pool->machine, pages.node, ask_runtime, &request, error);
    }
    XB_TRY(xb_pages_map_as(pool->machine, &pages, &buffer->data, error));
    if (supplier == FROM_KERNEL)
        return XB_OK;

    const xb_status status = pool->plugin->ops->pin(pool->plugin->backend, buffer->gpu,
                                                    buffer->data, buffer->bytes, error);

    if (status != XB_OK)
        xb_pages_unmap_as(buffer->data, buffer->bytes, buffer->paging);
    return status;
}

/*
 * A driver clears freed GPU memory in the background, by a copy engine. On an H100, uploads ran at
 * half their rate for over 0.1 s after 40 GiB was freed.
 */
static void note_freed(struct xb_pool *pool, const struct xb_buffer *buffer)
{
    const size_t cleared_bytes_per_ns = 100;

    if (xb_memory_on_gpu(buffer->memory.kind) && !pool->machine->gpus.simulated)
        pool->quiet_at_ns = XB_GREATER(pool->quiet_at_ns, xb_now_ns()) +
                            (int64_t)(buffer->bytes / cleared_bytes_per_ns);
}

static void await_quiet(const struct xb_pool *pool)
{
    const struct timespec until = {pool->quiet_at_ns / XB_NS_PER_S,
                                   pool->quiet_at_ns % XB_NS_PER_S};

    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void release(struct xb_pool *pool, const struct xb_buffer *buffer)
{
    const struct xb_plugin *plugin = pool->plugin;
    const enum supplier supplier = supplier_of(pool, buffer);

    if (supplier == FROM_RUNTIME) {
        plugin->ops->free(plugin->backend, buffer->memory.kind, buffer->gpu, buffer->data);
        note_freed(pool, buffer);
        return;
    }
    if (supplier == FROM_KERNEL_PINNED)
        plugin->ops->unpin(plugin->backend, buffer->gpu, buffer->data);
    xb_pages_unmap_as(buffer->data, buffer->bytes, buffer->paging);
}

/* A small buffer on the huge pages of a large one would have a figure that hangs on test order. */
static bool has_pages_of(const struct xb_buffer *buffer, const struct xb_buffer *wanted)
{
    return same_paging(buffer, wanted) && (xb_memory_on_gpu(wanted->memory.kind) ||
                                           xb_pages_alignment(buffer->bytes, buffer->paging) ==
                                               xb_pages_alignment(wanted->bytes, wanted->paging));
}

/* Moves the smallest fitting buffer at or after `taken` to that place. */
static bool reuse(struct xb_pool *pool, size_t reused, struct xb_buffer *wanted, bool exact)
{
    struct xb_buffer *best = NULL;

    for (size_t b = reused; b < pool->count && !(best && best->bytes == wanted->bytes); b++) {
        struct xb_buffer *buffer = &pool->buffers[b];

        if (buffer->memory.kind == wanted->memory.kind &&
            buffer->memory.index == wanted->memory.index && has_pages_of(buffer, wanted) &&
            supplier_of(pool, buffer) == supplier_of(pool, wanted) &&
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

/* Returns how many it found; those are now at the front of the pool. */
static size_t match(struct xb_pool *pool, struct xb_buffer *wanted, size_t count, bool exact)
{
    size_t reused = 0;

    for (size_t w = 0; w < count; w++)
        reused += reuse(pool, reused, &wanted[w], exact) ? 1 : 0;
    return reused;
}

/* Which memory it takes up: a physical GPU's, or XB_NO_GPU for the host's. */
static int space_of(const struct xb_pool *pool, const struct xb_buffer *buffer)
{
    const struct xb_gpu_set *set = &pool->machine->gpus;

    return xb_memory_on_host(buffer->memory.kind) || set->simulated
               ? XB_NO_GPU
               : set->gpus[buffer->memory.index].physical;
}

/* Frees the buffers from `first` on that lie where a wanted one has yet to be allocated. */
static void make_room(struct xb_pool *pool, size_t first, const struct xb_buffer *wanted,
                      size_t count)
{
    bool growing[1 + XB_MAX_GPUS] = {false};
    size_t kept = first;

    for (size_t w = 0; w < count; w++)
        growing[1 + space_of(pool, &wanted[w])] |= !wanted[w].data;
    for (size_t b = first; b < pool->count; b++) {
        if (growing[1 + space_of(pool, &pool->buffers[b])])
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

        const xb_status status = allocate(pool, &wanted[w], wanted + count, error);

        if (status != XB_OK) {
            xb_error_prefix(error, "cannot allocate %s of %s (%s)",
                            xb_size_words(wanted[w].bytes).text,
                            xb_memory_name(wanted[w].memory).text,
                            xb_memory_class(wanted[w].memory.kind)->description);
            return status;
        }
        pool->buffers[pool->count++] = wanted[w];
    }
    await_quiet(pool);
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
