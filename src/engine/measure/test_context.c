#include "engine/measure/test_context.h"

#include <stdlib.h>

#include "engine/executors/connection.h"
#include "engine/executors/cpu/flush.h"
#include "engine/executors/groups.h"
#include "engine/memory/memory_ops.h"
#include "machine/pages/pages.h"

static void add_job(struct xb_test_context *context)
{
    struct xb_session *session = context->session;
    const size_t index = context->jobs.count++;
    const struct xb_test *test = context->test;
    const struct xb_transfer *transfer = &test->transfers[index];
    const struct xb_rotation rotation = xb_rotation_for(&context->caches, transfer);
    struct xb_job *job = &context->jobs.items[index];

    *job = (struct xb_job){
        .op = transfer->op,
        .options = transfer->options,
        .transfer = index,
        .executor = transfer->executor,
        .sub_executors = transfer->sub_executors,
        .source_count = transfer->source_count,
        .destination_count = transfer->destination_count,
        .bytes = transfer->bytes,
        .slot_stride = rotation.stride,
        .buffers = rotation.slots,
        .passes = xb_sub_iterations(test->settings),
        .remote_executor = transfer->remote_executor,
        .is_cold = context->caches.is_cold && xb_moves_buffers(transfer->op),
        .needs_flush = xb_needs_flush(&context->caches, transfer),
        .name = transfer->name,
        .at_fault = &context->result->transfers[index].at_fault,
    };
    job->fill_word = xb_fill_word(xb_job_number(test, job));
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        xb_job_endpoint(job, e)->memory = xb_transfer_endpoint(transfer, e);
    context->ops[index] = (struct xb_op_context){
        .job = job,
        .rotation = rotation,
        .test = test,
        .settings = test->settings,
        .machine = session->machine,
        .plugin = &session->plugin,
        .clients = &session->clients,
        .interrupt = &session->interrupt,
        .cancel = context->cancel,
        .notes = &context->result->notes,
        .verdict = &context->result->transfers[index].verdict,
        .mismatch = &context->result->transfers[index].mismatch,
    };
}

/* Returns the first GPU that works on the transfer's buffers, or XB_NO_GPU. */
static int working_gpu(const struct xb_transfer *transfer)
{
    const struct xb_executor other = transfer->op == XB_OP_PINGPONG
                                         ? transfer->options.pingpong.partner.executor
                                         : transfer->executor;

    if (transfer->remote_executor)
        return XB_NO_GPU;
    if (xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU))
        return transfer->executor.index;
    return xb_executor_on(other.kind, XB_DEVICE_GPU) ? other.index : XB_NO_GPU;
}

/* Returns the GPU whose runtime is to allocate or pin the memory, or XB_NO_GPU. */
static int allocating_gpu(const struct xb_transfer *transfer, struct xb_memory memory)
{
    const int working = working_gpu(transfer);

    /* To a CPU, plain pinned pages are like any others, so it need not depend on a working GPU. */
    if (working == XB_NO_GPU && !xb_memory_on_gpu(memory.kind) &&
        !xb_memory_has(memory.kind, XB_MEMORY_HAS_FLAGS))
        return XB_NO_GPU;
    if (xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU)
        return memory.index;
    /* Pinning through a GPU that the transfer uses anyway saves starting a context on GPU 0. */
    return working == XB_NO_GPU ? 0 : working;
}

static bool is_pooled(const struct xb_test_context *context, const struct xb_transfer *transfer,
                      uint32_t endpoint)
{
    const struct xb_transport *transport = xb_transport_for(transfer->executor.kind);
    const struct xb_op_handler *handler = xb_op_handler(transfer->op);

    return !xb_is_remote(transfer, endpoint) &&
           !xb_memory_on_storage(xb_transfer_endpoint(transfer, endpoint).kind) &&
           !(transport->supplies_buffer &&
             transport->supplies_buffer(context->session->machine, context->test->settings,
                                        transfer, endpoint)) &&
           !(handler->supplies_endpoint && handler->supplies_endpoint(transfer, endpoint));
}

static size_t offset_for(const struct xb_test_context *context, const struct xb_transfer *transfer)
{
    return xb_moves_buffers(transfer->op) ? (size_t)context->test->settings->byte_offset : 0;
}

static struct xb_buffer buffer_for(const struct xb_test_context *context, size_t job,
                                   uint32_t endpoint)
{
    const struct xb_transfer *transfer = &context->test->transfers[job];
    const uint64_t rotation_bytes = xb_rotation_bytes(
        &context->ops[job].rotation, xb_endpoint_bytes(transfer->op, endpoint, transfer->bytes));
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    const uint64_t bytes = XB_GREATER(
        rotation_bytes, xb_endpoint_bytes(transfer->op, endpoint, transfer->reserve_bytes));
    const bool is_io = xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO);
    struct xb_buffer buffer = {
        .memory = memory,
        /* The last request to storage is rounded up to a whole block. */
        .bytes = (is_io ? xb_io_aligned(bytes) : bytes) + offset_for(context, transfer) +
                 xb_gpu_mapping_slack(context->session->machine, transfer, memory),
        .gpu = allocating_gpu(transfer, memory),
    };

    if (xb_memory_on_host(memory.kind))
        buffer.paging = context->test->settings->paging;
    return buffer;
}

static void move_region(struct xb_region *region, int64_t bytes)
{
    region->data = (char *)region->data + bytes;
    if (region->cpu_data)
        region->cpu_data = (char *)region->cpu_data + bytes;
}

static xb_status bind_region(struct xb_test_context *context, size_t job, uint32_t endpoint,
                             const struct xb_buffer *buffer, xb_error *error)
{
    const struct xb_transfer *transfer = &context->test->transfers[job];
    struct xb_region *region = xb_job_endpoint(&context->jobs.items[job], endpoint);

    region->data = buffer->data;
    if (xb_gpu_mapping_slack(context->session->machine, transfer, region->memory) > 0)
        XB_TRY(xb_gpu_mapping_open(&context->mappings, &context->session->pool, buffer, region,
                                   &context->result->notes, error));
    move_region(region, (int64_t)offset_for(context, transfer));
    return XB_OK;
}

static bool share_a_device(const struct xb_buffer *a, const struct xb_buffer *b)
{
    const struct xb_memory_class *of_a = xb_memory_class(a->memory.kind);
    const struct xb_memory_class *of_b = xb_memory_class(b->memory.kind);

    return of_a->device == of_b->device && of_a->indexed_by == of_b->indexed_by &&
           a->memory.index == b->memory.index && a->gpu == b->gpu;
}

/*
 * The order of allocation decides which buffer of a full or faulty device fails first, so every job
 * with a buffer on that device is blamed.
 */
static void blame_for_buffer(const struct xb_test_context *context, const struct xb_buffer *buffers,
                             const struct xb_buffer *failed)
{
    const struct xb_transfer *transfers = context->test->transfers;

    for (size_t j = 0; j < context->jobs.count; j++)
        for (uint32_t e = 0; e < xb_transfer_endpoint_count(&transfers[j]); e++)
            if (is_pooled(context, &transfers[j], e) && share_a_device(buffers++, failed))
                xb_blame_job(&context->jobs.items[j]);
}

static xb_status bind_buffers(struct xb_test_context *context, xb_error *error)
{
    struct xb_session *session = context->session;
    const struct xb_transfer *transfers = context->test->transfers;
    struct xb_buffer *buffers = calloc(context->jobs.count * 2 * XB_MAX_ENDPOINTS, sizeof *buffers);
    size_t count = 0;

    if (!buffers)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < context->jobs.count; j++)
        for (uint32_t e = 0; e < xb_transfer_endpoint_count(&transfers[j]); e++)
            if (is_pooled(context, &transfers[j], e))
                buffers[count++] = buffer_for(context, j, e);
    for (size_t b = 0; b < count; b++)
        if (xb_host_buffer_loses_flags(&session->plugin, &buffers[b]))
            xb_note(&context->result->notes,
                    "with pages or mlock set, %s is plain registered memory, not %s",
                    xb_memory_name(buffers[b].memory).text,
                    xb_memory_class(buffers[b].memory.kind)->description);

    xb_status status = xb_pool_acquire(&session->pool, buffers, count, error);
    const struct xb_buffer *next = buffers;

    for (size_t b = 0; status != XB_OK && b < count; b++) {
        if (!buffers[b].data) {
            blame_for_buffer(context, buffers, &buffers[b]);
            break;
        }
    }
    for (size_t j = 0; j < context->jobs.count; j++)
        for (uint32_t e = 0; e < xb_transfer_endpoint_count(&transfers[j]); e++)
            if (status == XB_OK && is_pooled(context, &transfers[j], e))
                status = bind_region(context, j, e, next++, error);
    free(buffers);
    return status;
}

static xb_status locate_pages(struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_machine *machine = context->session->machine;
    struct xb_job *job = &context->jobs.items[index];
    struct xb_transfer_result *row = &context->result->transfers[index];
    const uint32_t endpoints = xb_job_endpoint_count(job);
    struct xb_placement *placements = xb_arena_alloc(context->arena, endpoints, sizeof *placements);

    if (!placements)
        return XB_OUT_OF_MEMORY(error);
    row->placements = placements;
    for (uint32_t endpoint = 0; endpoint < endpoints; endpoint++) {
        const struct xb_region *region = xb_job_endpoint(job, endpoint);

        if (!xb_memory_on_host(region->memory.kind) || !region->data)
            continue;

        const int node = xb_machine_node_of(machine, region->memory);

        placements[row->placement_count++] = (struct xb_placement){
            .memory = region->memory,
            .node = node,
            .fraction =
                xb_pages_locate(machine, node, region->data,
                                xb_rotation_bytes(&context->ops[index].rotation,
                                                  xb_job_endpoint_bytes(job, endpoint)),
                                xb_memory_name(region->memory).text, &context->result->notes),
            .pages = xb_pages_inspect(region->data, context->test->settings->paging,
                                      xb_memory_name(region->memory).text, &context->result->notes),
        };
    }
    return XB_OK;
}

static xb_status open_ops(struct xb_test_context *context, xb_error *error)
{
    struct xb_jobs *jobs = &context->jobs;

    while (context->opened_ops < jobs->count) {
        struct xb_op_context *op = &context->ops[context->opened_ops++];
        const struct xb_op_handler *handler = xb_op_handler(op->job->op);

        if (handler->has_partner)
            op->partner = &jobs->items[jobs->count + jobs->partner_count++];
        if (handler->open)
            XB_TRY(xb_op_blame_for(op, handler->open(op, error)));
    }
    return XB_OK;
}

xb_status xb_test_context_open(struct xb_test_context *context, xb_error *error)
{
    struct xb_session *session = context->session;
    const struct xb_test *test = context->test;
    const struct xb_plugin *plugin = &session->plugin;

    context->was_stuck = xb_plugin_is_stuck(plugin);
    if (plugin->backend)
        plugin->ops->set_timeout(plugin->backend, xb_timeout_ns(test->settings));
    context->executors = (struct xb_executor_context){.machine = session->machine,
                                                      .plugin = plugin,
                                                      .pool = &session->pool,
                                                      .comm = session->comm,
                                                      .interrupt = &session->interrupt,
                                                      .test = test,
                                                      .notes = &context->result->notes};
    context->caches = xb_caches_of(session->machine, test);
    /* Each job may have a partner. */
    context->jobs =
        (struct xb_jobs){test, .items = calloc(2 * test->transfer_count, sizeof(struct xb_job))};
    context->ops = calloc(test->transfer_count, sizeof *context->ops);
    if (!context->jobs.items || !context->ops)
        return XB_OUT_OF_MEMORY(error);
    while (context->jobs.count < test->transfer_count)
        add_job(context);
    XB_TRY(bind_buffers(context, error));
    XB_TRY(xb_files_bind(&session->files, session->machine, &context->jobs,
                         (struct xb_call_limit){xb_timeout_ns(test->settings), &session->interrupt},
                         &context->result->notes, error));
    for (size_t j = 0; j < context->jobs.count; j++)
        XB_TRY(locate_pages(context, j, error));
    XB_TRY(open_ops(context, error));
    XB_TRY(xb_connections_open(&context->executors, &context->jobs, error));
    return xb_groups_join(&context->executors, &context->jobs, error);
}

void xb_test_context_close(struct xb_test_context *context)
{
    while (context->opened_ops > 0) {
        const struct xb_op_context *op = &context->ops[--context->opened_ops];

        if (xb_op_handler(op->job->op)->close)
            xb_op_handler(op->job->op)->close(op);
    }
    xb_connections_close(&context->executors);
    xb_files_unbind(&context->session->files, context->session->machine, &context->result->notes);
    xb_gpu_mappings_close(&context->mappings);
    if (xb_plugin_is_stuck(&context->session->plugin) && !context->was_stuck)
        xb_pool_abandon(&context->session->pool);
    free(context->jobs.items);
    free(context->ops);
    context->jobs = (struct xb_jobs){0};
    context->ops = NULL;
}

static void point_at_slot(struct xb_op_context *op, uint32_t slot)
{
    const int64_t shift = ((int64_t)slot - op->job->slot) * (int64_t)op->rotation.stride;

    for (uint32_t e = 0; e < xb_job_endpoint_count(op->job) && shift != 0; e++)
        move_region(xb_job_endpoint(op->job, e), shift);
    op->job->slot = slot;
}

void xb_rotate_buffers(struct xb_test_context *context)
{
    for (size_t j = 0; j < context->jobs.count; j++) {
        struct xb_op_context *op = &context->ops[j];
        const uint32_t used = xb_job_slots(op->job);
        const uint32_t next = op->job->slot + used;

        point_at_slot(op, next + used <= op->rotation.slots ? next : 0);
        /* CPU threads flush their own parts, in parallel. */
        if (op->job->needs_flush && !xb_job_is_on_cpu(op->job))
            xb_cpu_flush(op->job, (struct xb_part){0, op->job->bytes}, true);
    }
}

void xb_rewind_buffers(struct xb_test_context *context)
{
    for (size_t j = 0; j < context->jobs.count; j++)
        point_at_slot(&context->ops[j], context->ops[j].rotation.slots - 1);
}
