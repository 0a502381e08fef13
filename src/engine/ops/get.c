/* The handler of `get`. Its source belongs to this process, to the helper, or to an NVSHMEM PE. */
#include <stdlib.h>

#include "engine/ops/handler.h"
#include "model/vendors.h"

struct nvshmem_get {
    const struct xb_op_context *op;
    struct xb_pe_reply reply; /* to the latest iteration */
};

static xb_status get_through_pe(struct xb_thread_task *task, xb_error *error)
{
    const struct xb_job *job = task->job;
    struct nvshmem_get *state = job->work.state;
    const struct xb_op_context *op = state->op;
    const struct xb_pe_request request = {
        .action = XB_PE_GET,
        .scope = (enum xb_get_scope)job->options.get.scope,
        .threads = job->work.block_threads,
        .gets = (uint64_t)job->options.get.gets * job->passes,
        .checked = op->is_checked,
        .damage = op->settings->damage,
    };
    struct xb_deadline deadline = xb_op_deadline(op);

    XB_TRY(xb_nvshmem_ask(&op->clients->nvshmem, request, &deadline, &state->reply, error));
    task->end_ns = task->start_ns + (int64_t)state->reply.ns;
    task->counts.operations = request.gets;
    return XB_OK;
}

static int node_with_cpus(const struct xb_machine *machine, int node)
{
    while (machine->nodes[node].cpu_count == 0)
        node = (node + 1) % machine->node_count;
    return node;
}

/* Turns the job into one CPU thread, which asks PE 0 to run each iteration. */
static xb_status open_nvshmem(struct xb_op_context *op, xb_error *error)
{
    const struct xb_machine *machine = op->machine;
    struct xb_job *job = op->job;
    const int gpus[] = {machine->gpus.gpus[job->executor.index].physical,
                        machine->gpus.gpus[job->sources[0].memory.index].physical};
    struct xb_deadline deadline = xb_op_deadline(op);

    if (!xb_vendor_has(machine->gpus.backend, XB_VENDOR_HAS_NVSHMEM))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "NVSHMEM serves only NVIDIA GPUs");
    XB_TRY(xb_nvshmem_prepare(&op->clients->nvshmem, gpus, machine->gpus.simulated, job->bytes,
                              &deadline, error));

    struct nvshmem_get *state = calloc(1, sizeof *state);

    if (!state)
        return XB_OUT_OF_MEMORY(error);
    state->op = op;
    if (gpus[0] == gpus[1])
        xb_note(op->notes, "both NVSHMEM PEs are on one GPU, so a get crosses no link");
    if (op->test->transfer_count > 1)
        xb_note(op->notes, "NVSHMEM's kernel is launched after the release, by a "
                           "process that takes turns with this one on a shared GPU");
    job->work.state = state;
    job->work.routine = get_through_pe;
    job->executor = (struct xb_executor){
        XB_EXECUTOR_CPU, node_with_cpus(machine, machine->gpu_node[job->executor.index]),
        XB_NO_SUB_INDEX};
    return XB_OK;
}

static void check_nvshmem(const struct xb_op_context *op)
{
    const struct xb_pe_reply *reply = &((struct nvshmem_get *)op->job->work.state)->reply;

    xb_op_damage_applies(op);
    if (reply->wrong_words == 0)
        return;
    *op->verdict = XB_WRONG;
    *op->mismatch = (struct xb_mismatch){.location = XB_IN_DESTINATION,
                                         .offset_bytes = reply->first_wrong * XB_WORD_BYTES,
                                         .wrong_words = reply->wrong_words,
                                         .expected = reply->expected,
                                         .found = reply->found};
}

static bool is_via(const struct xb_op_context *op, enum xb_get_via via)
{
    return op->job->options.get.via == via;
}

static struct xb_pattern pattern_for(const struct xb_op_context *op, uint32_t flip)
{
    return (struct xb_pattern){
        .transfer = (uint32_t)op->job->transfer, .source_count = 1, .flip = flip};
}

static bool supplies_endpoint(const struct xb_transfer *transfer, uint32_t endpoint)
{
    return transfer->options.get.via == XB_VIA_NVSHMEM ||
           (transfer->options.get.via == XB_VIA_IPC && endpoint == 0);
}

/* The job's `work.state` becomes the address of the source in the helper's process. */
static xb_status import_source(const struct xb_op_context *op, xb_error *error)
{
    struct xb_job *job = op->job;
    const struct xb_plugin *plugin = op->plugin;
    const struct xb_helper_request request = {
        .action = XB_HELPER_EXPORT, .bytes = job->bytes, .transfer = (uint32_t)job->transfer};
    struct xb_helper_reply reply;

    XB_TRY(xb_plugin_require(plugin, XB_PLUGIN_IPC, error));
    XB_TRY(xb_helper_ask(&op->clients->helper, &op->machine->gpus, job->sources[0].memory.index,
                         request, xb_op_deadline(op), &reply, error));
    job->work.state = reply.buffer;
    return plugin->ops->ipc->open(plugin->backend, job->executor.index, &reply.handle,
                                  &job->sources[0].data, error);
}

static xb_status open_get(struct xb_op_context *op, xb_error *error)
{
    static const char *const vias[] = {"", ", from another process", ", through NVSHMEM"};
    struct xb_job *job = op->job;
    const struct xb_get_options *get = &job->options.get;
    const uint32_t threads[] = {
        [XB_SCOPE_THREAD] = 1,
        [XB_SCOPE_WARP] = (uint32_t)op->machine->gpus.gpus[job->executor.index].warp_threads,
        [XB_SCOPE_BLOCK] = (uint32_t)get->block_size,
    };
    const struct xb_pattern pattern = pattern_for(op, 0);

    job->work.block_threads = threads[get->scope];
    job->work.operation_bytes = job->bytes;
    xb_format(job->work.description, sizeof job->work.description, "fenced gets by %u thread%s%s",
              threads[get->scope], xb_plural(threads[get->scope]), vias[get->via]);
    if (is_via(op, XB_VIA_NVSHMEM))
        return open_nvshmem(op, error);
    if (is_via(op, XB_VIA_IPC))
        return import_source(op, error);
    return xb_op_fill(op, 0, &pattern, error);
}

static xb_status prepare(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_pattern poison = pattern_for(op, ~0u);

    if (!op->is_checked || is_via(op, XB_VIA_NVSHMEM))
        return XB_OK;
    return xb_op_fill(op, 1, &poison, error);
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;
    const struct xb_pattern pattern = pattern_for(op, 0);
    struct xb_pattern_match match;

    if (is_via(op, XB_VIA_NVSHMEM)) {
        check_nvshmem(op);
        return XB_OK;
    }
    XB_TRY(xb_op_damage(op, 1, error));
    XB_TRY(xb_op_verify(op, 1, 0, &pattern, &match, error));
    xb_op_verify_count(op, match.checksum * (uint32_t)job->options.get.gets * job->passes,
                       job->seen.checksum);
    return XB_OK;
}

static void close_get(const struct xb_op_context *op)
{
    const struct xb_plugin *plugin = op->plugin;
    const struct xb_job *job = op->job;
    const struct xb_helper_request release = {.action = XB_HELPER_RELEASE,
                                              .buffer = job->work.state};
    struct xb_helper_reply reply;
    xb_error ignored;

    if (is_via(op, XB_VIA_NVSHMEM))
        free(job->work.state);
    if (!is_via(op, XB_VIA_IPC) || !job->work.state)
        return;

    const bool is_closed =
        !job->sources[0].data || plugin->ops->ipc->close(plugin->backend, job->executor.index,
                                                         job->sources[0].data, &ignored) == XB_OK;

    /* Asking would start a new helper, to which the address means nothing. */
    if (is_closed && op->clients->helper.pid != 0)
        xb_helper_ask(&op->clients->helper, &op->machine->gpus, job->sources[0].memory.index,
                      release, xb_op_deadline(op), &reply, &ignored);
}

const struct xb_op_handler xb_get_handler = {.supplies_endpoint = supplies_endpoint,
                                             .open = open_get,
                                             .prepare = prepare,
                                             .check = check,
                                             .close = close_get};
