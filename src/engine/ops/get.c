/* The driver of `get`, from memory of this process or of the helper. NVSHMEM has its own. */
#include "engine/ops/get_nvshmem.h"
#include "engine/ops/handler.h"
#include "engine/ops/helper_client.h"
#include "engine/ops/verdict.h"

static bool is_via(const struct xb_test_context *context, size_t job, enum xb_get_via via)
{
    return context->jobs[job].options.get.via == via;
}

static struct xb_pattern pattern_for(size_t job, uint32_t flip)
{
    return (struct xb_pattern){.transfer = (uint32_t)job, .source_count = 1, .flip = flip};
}

static bool supplies_endpoint(const struct xb_transfer *transfer, uint32_t end)
{
    return transfer->options.get.via == XB_VIA_NVSHMEM ||
           (transfer->options.get.via == XB_VIA_IPC && end == 0);
}

/* The work's state is the helper's own address of what it exported. */
static xb_status borrow_source(struct xb_test_context *context, struct xb_job *job, xb_error *error)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    const struct xb_helper_request request = {
        .action = XB_HELPER_EXPORT, .bytes = job->bytes, .transfer = (uint32_t)job->transfer};
    struct xb_helper_reply reply;

    XB_TRY(xb_helper_ask(context->session, job->sources[0].memory.index, request,
                         context->timeout_ns, &reply, error));
    job->work.state = reply.buffer;
    return plugin->ops->ipc->open(plugin->backend, job->executor.index, &reply.handle,
                                  &job->sources[0].data, error);
}

static xb_status open_get(struct xb_test_context *context, size_t index, xb_error *error)
{
    static const char *const ways[] = {"", ", from another process", ", through NVSHMEM"};
    struct xb_job *job = &context->jobs[index];
    const struct xb_get_options *get = &job->options.get;
    const uint32_t threads[] = {
        [XB_SCOPE_THREAD] = 1,
        [XB_SCOPE_WARP] =
            (uint32_t)context->session->machine->gpus.gpus[job->executor.index].warp_threads,
        [XB_SCOPE_BLOCK] = (uint32_t)get->block_size,
    };
    const struct xb_pattern pattern = pattern_for(index, 0);

    job->work.block_threads = threads[get->scope];
    job->work.operation_bytes = job->bytes;
    xb_format(job->work.description, sizeof job->work.description, "fenced gets by %u thread%s%s",
              threads[get->scope], xb_plural(threads[get->scope]), ways[get->via]);
    if (is_via(context, index, XB_VIA_NVSHMEM))
        return xb_nvshmem_get_open(context, index, error);
    if (is_via(context, index, XB_VIA_IPC))
        return borrow_source(context, job, error);
    return xb_contents_write(xb_buffer_of(context, index, 0), &pattern, error);
}

static xb_status prepare(const struct xb_test_context *context, size_t index, bool checked,
                         xb_error *error)
{
    const struct xb_pattern poison = pattern_for(index, ~0u);

    if (!checked || is_via(context, index, XB_VIA_NVSHMEM))
        return XB_OK;
    return xb_contents_write(xb_buffer_of(context, index, 1), &poison, error);
}

static xb_status check(const struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_job *job = &context->jobs[index];
    const struct xb_buffer_ref destination = xb_buffer_of(context, index, 1);
    const struct xb_pattern pattern = pattern_for(index, 0);
    struct xb_pattern_match comparison;

    if (is_via(context, index, XB_VIA_NVSHMEM)) {
        xb_nvshmem_get_check(context, index);
        return XB_OK;
    }
    XB_TRY(xb_damage(destination, error));
    XB_TRY(xb_judge_buffer(destination, &pattern, &comparison, error));
    xb_judge_count(context, index,
                   comparison.checksum * (uint32_t)job->options.get.gets * job->passes,
                   job->seen.checksum);
    return XB_OK;
}

static void close_get(const struct xb_test_context *context, size_t index)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    const struct xb_job *job = &context->jobs[index];
    const struct xb_helper_request release = {.action = XB_HELPER_RELEASE,
                                              .buffer = job->work.state};
    struct xb_helper_reply reply;
    xb_error ignored;

    if (is_via(context, index, XB_VIA_NVSHMEM))
        xb_nvshmem_get_close(context, index);
    if (!is_via(context, index, XB_VIA_IPC) || !job->work.state)
        return;

    const bool is_closed =
        !job->sources[0].data || plugin->ops->ipc->close(plugin->backend, job->executor.index,
                                                         job->sources[0].data, &ignored) == XB_OK;

    /* Asking would start a new helper, to which the address means nothing. */
    if (is_closed && context->session->helper.pid != 0)
        xb_helper_ask(context->session, job->sources[0].memory.index, release, context->timeout_ns,
                      &reply, &ignored);
}

const struct xb_op_handler xb_get_handler = {.supplies_endpoint = supplies_endpoint,
                                             .open = open_get,
                                             .prepare = prepare,
                                             .check = check,
                                             .close = close_get};
