/* Memory of a GPU. The plug-in supplies it, and the settings say who fills and checks it. */
#include <string.h>

#include "engine/memory/memory_ops.h"

static xb_status allocate(const struct xb_pool *pool, struct xb_buffer *buffer,
                          const struct xb_buffer *end, xb_error *error)
{
    (void)end;
    return pool->plugin->ops->allocate(pool->plugin->backend, buffer->memory.kind, buffer->gpu,
                                       buffer->bytes, &buffer->data, error);
}

/*
 * A driver clears freed GPU memory in the background, by a copy engine. On an H100, uploads ran at
 * half their rate for over 0.1 s after 40 GiB was freed.
 */
static void release(struct xb_pool *pool, const struct xb_buffer *buffer)
{
    const size_t cleared_bytes_per_ns = 100;

    pool->plugin->ops->free(pool->plugin->backend, buffer->memory.kind, buffer->gpu, buffer->data);
    if (!pool->machine->gpus.simulated)
        pool->quiet_at_ns = XB_GREATER(pool->quiet_at_ns, xb_now_ns()) +
                            (int64_t)(buffer->bytes / cleared_bytes_per_ns);
}

/*
 * Returns the GPU that is to fill and check the buffer, or XB_NO_GPU for the CPUs. Managed pages
 * move to whoever touches them, so poisoning a destination from elsewhere would pull it away from
 * its executor.
 */
static int accessing_gpu(struct xb_buffer_view view)
{
    const struct xb_executor executor = view.job->executor;

    if (!view.is_destination || !xb_memory_has(view.memory.kind, XB_MEMORY_MIGRATES))
        return view.memory.index;
    if (xb_job_is_on_cpu(view.job))
        return XB_NO_GPU;
    return xb_executor_has(executor.kind, XB_CAP_BLOCKS) ? executor.index : view.memory.index;
}

/* Describes the same bytes as memory of the GPU's nearest node, for CPUs to access directly. */
static struct xb_buffer_view seen_by_cpus(struct xb_buffer_view view)
{
    view.memory.kind = XB_MEMORY_PINNED_NEAR_GPU;
    return view;
}

/* A CPU's stores to a GPU's memory must arrive before the GPU checks or overwrites them. */
static void flush_cpu_stores(struct xb_buffer_view view)
{
    const struct xb_job *job = view.job;
    const bool has_cpu_partner =
        job->op == XB_OP_PINGPONG &&
        xb_executor_has(job->options.pingpong.partner.executor.kind, XB_CAP_THREADS);

    if (xb_memory_stays_on_gpu(view.memory.kind) &&
        (has_cpu_partner ||
         (xb_job_is_on_cpu(job) && (view.is_destination || job->op != XB_OP_STREAM))))
        view.plugin->ops->flush_host_stores(view.plugin->backend, view.memory.index);
}

static xb_status copy(struct xb_buffer_view view, void *to, const void *from, xb_error *error)
{
    const int gpu = accessing_gpu(view);

    flush_cpu_stores(view);
    if (gpu != XB_NO_GPU)
        return view.plugin->ops->copy(view.plugin->backend, gpu, to, from,
                                      view.count * XB_WORD_BYTES, error);
    memcpy(to, from, view.count * XB_WORD_BYTES);
    return XB_OK;
}

static xb_status read_words(struct xb_buffer_view view, uint32_t *to, xb_error *error)
{
    return copy(view, to, view.words + view.first, error);
}

static xb_status write_words(struct xb_buffer_view view, const uint32_t *from, xb_error *error)
{
    return copy(view, view.words + view.first, from, error);
}

static xb_status write_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                               xb_error *error)
{
    const struct xb_gpu_words words = {accessing_gpu(view), view.words + view.first, view.count,
                                       view.first};

    flush_cpu_stores(view);
    if (words.gpu == XB_NO_GPU)
        return xb_host_memory_ops.write_pattern(seen_by_cpus(view), pattern, error);
    if (!view.settings->fill_on_device)
        return xb_stage_through_host(view, pattern, NULL, error);
    return view.plugin->ops->write_pattern(view.plugin->backend, words, pattern, error);
}

static xb_status compare_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                 struct xb_pattern_match *match, xb_error *error)
{
    const struct xb_gpu_words words = {accessing_gpu(view), view.words + view.first, view.count,
                                       view.first};

    flush_cpu_stores(view);
    if (words.gpu == XB_NO_GPU ||
        (view.settings->verify_direct && view.machine->gpus.gpus[words.gpu].host_accessible))
        return xb_host_memory_ops.compare_pattern(seen_by_cpus(view), pattern, match, error);
    if (!view.settings->verify_on_device)
        return xb_stage_through_host(view, pattern, match, error);
    return view.plugin->ops->compare_pattern(view.plugin->backend, words, pattern, match, error);
}

const struct xb_memory_ops xb_gpu_memory_ops = {
    .allocate = allocate,
    .release = release,
    .write_pattern = write_pattern,
    .compare_pattern = compare_pattern,
    .read_words = read_words,
    .write_words = write_words,
};
