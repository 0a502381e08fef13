/* Memory of a NUMA node. The kernel or a GPU runtime supplies it, and CPUs fill and check it. */
#include <string.h>

#include "engine/executors/cpu/pattern.h"
#include "engine/memory/memory_ops.h"
#include "machine/pages/pages.h"

enum supplier { FROM_KERNEL, FROM_KERNEL_PINNED, FROM_RUNTIME };

static enum supplier supplier_of(const struct xb_plugin *plugin, const struct xb_buffer *buffer)
{
    if (!plugin->backend || buffer->gpu == XB_NO_GPU ||
        xb_memory_has(buffer->memory.kind, XB_MEMORY_IS_PAGEABLE))
        return FROM_KERNEL;
    if (!plugin->ops->allocates_pinned || xb_paging_is_set(buffer->paging))
        return FROM_KERNEL_PINNED;
    return FROM_RUNTIME;
}

bool xb_host_buffer_loses_flags(const struct xb_plugin *plugin, const struct xb_buffer *buffer)
{
    return xb_memory_on_host(buffer->memory.kind) &&
           xb_memory_has(buffer->memory.kind, XB_MEMORY_HAS_FLAGS) &&
           supplier_of(plugin, buffer) == FROM_KERNEL_PINNED && plugin->ops->allocates_pinned;
}

static bool same_paging(const struct xb_buffer *a, const struct xb_buffer *b)
{
    return a->paging.kind == b->paging.kind && a->paging.locked == b->paging.locked;
}

/* The request also counts the later buffers, so that advice on reserving pages covers them all. */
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

        request.upcoming += length;
        if (xb_machine_node_of(pool->machine, next->memory) == request.node)
            request.upcoming_on_node += length;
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
    const enum supplier supplier = supplier_of(pool->plugin, buffer);
    struct runtime_request request = {pool->plugin, buffer};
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

static void release(struct xb_pool *pool, const struct xb_buffer *buffer)
{
    const struct xb_plugin *plugin = pool->plugin;
    const enum supplier supplier = supplier_of(plugin, buffer);

    if (supplier == FROM_RUNTIME) {
        plugin->ops->free(plugin->backend, buffer->memory.kind, buffer->gpu, buffer->data);
        return;
    }
    if (supplier == FROM_KERNEL_PINNED)
        plugin->ops->unpin(plugin->backend, buffer->gpu, buffer->data);
    xb_pages_unmap_as(buffer->data, buffer->bytes, buffer->paging);
}

/* A small buffer on the huge pages of a large one would make its figure depend on test order. */
static bool can_reuse(const struct xb_pool *pool, const struct xb_buffer *kept,
                      const struct xb_buffer *wanted)
{
    return same_paging(kept, wanted) &&
           xb_pages_alignment(kept->bytes, kept->paging) ==
               xb_pages_alignment(wanted->bytes, wanted->paging) &&
           supplier_of(pool->plugin, kept) == supplier_of(pool->plugin, wanted);
}

static xb_status write_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                               xb_error *error)
{
    /*
     * A GPU's accesses, or a CPU's streaming stores, would have to evict the lines that a cached
     * fill leaves in the cores. A rotating buffer leaves only its last slots there.
     */
    const bool may_cache =
        xb_job_is_on_cpu(view.job) && (!view.job->is_cold || view.job->buffers > 1);
    const int node = xb_machine_node_of(view.machine, view.memory);

    (void)error;
    (may_cache ? xb_cpu_write_pattern : xb_cpu_stream_pattern)(
        view.machine, node, pattern,
        (struct xb_words){view.words + view.first, view.first, view.count});
    return XB_OK;
}

static xb_status compare_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                 struct xb_pattern_match *match, xb_error *error)
{
    (void)error;
    *match =
        xb_cpu_compare_pattern(view.machine, xb_machine_node_of(view.machine, view.memory), pattern,
                               (struct xb_words){view.words + view.first, view.first, view.count});
    return XB_OK;
}

static xb_status read_words(struct xb_buffer_view view, uint32_t *to, xb_error *error)
{
    (void)error;
    memcpy(to, view.words + view.first, view.count * XB_WORD_BYTES);
    return XB_OK;
}

static xb_status write_words(struct xb_buffer_view view, const uint32_t *from, xb_error *error)
{
    (void)error;
    memcpy(view.words + view.first, from, view.count * XB_WORD_BYTES);
    return XB_OK;
}

const struct xb_memory_ops xb_host_memory_ops = {
    .allocate = allocate,
    .release = release,
    .can_reuse = can_reuse,
    .write_pattern = write_pattern,
    .compare_pattern = compare_pattern,
    .read_words = read_words,
    .write_words = write_words,
};
