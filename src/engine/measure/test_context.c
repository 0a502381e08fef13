#include "engine/measure/test_context.h"

#include <stdlib.h>

#include "base/clock.h"
#include "engine/executors/cpu/flush.h"
#include "engine/ops/handler.h"
#include "machine/pages/pages.h"

static struct xb_job job_for(const struct xb_test_context *context, size_t index)
{
    const struct xb_transfer *transfer = &context->test->transfers[index];

    return (struct xb_job){
        .op = transfer->op,
        .options = transfer->options,
        .transfer = index,
        .executor = transfer->executor,
        .sub_executors = transfer->sub_executors,
        .source_count = transfer->source_count,
        .destination_count = transfer->destination_count,
        .bytes = transfer->bytes,
        .slot_stride = context->rotations[index].stride,
        .buffers = context->rotations[index].slots,
        .passes = xb_sub_iterations(context),
        .fill_word = xb_fill_word(xb_job_number(context, index)),
        .remote_executor = transfer->remote_executor,
        .is_cold = context->caches.is_cold && transfer->op == XB_OP_STREAM,
        .needs_flush = xb_needs_flush(&context->caches, transfer),
    };
}

/* The first GPU that works on the transfer's buffers, or XB_NO_GPU. */
static int working_gpu(const struct xb_transfer *transfer)
{
    const struct xb_executor other =
        transfer->op == XB_OP_PINGPONG ? transfer->options.pingpong.partner : transfer->executor;

    if (transfer->remote_executor)
        return XB_NO_GPU;
    if (xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU))
        return transfer->executor.index;
    return xb_executor_on(other.kind, XB_DEVICE_GPU) ? other.index : XB_NO_GPU;
}

/* To a CPU, plain pinned pages are like any others, so it need not depend on a working GPU. */
static bool needs_gpu(const struct xb_transfer *transfer, enum xb_memory_kind kind)
{
    const bool is_plain = kind == XB_MEMORY_PINNED || kind == XB_MEMORY_PINNED_NEAR_GPU;

    return !is_plain || working_gpu(transfer) != XB_NO_GPU;
}

static bool is_pooled(const struct xb_test_context *context, const struct xb_transfer *transfer,
                      uint32_t endpoint)
{
    const struct xb_op_handler *driver = xb_op_handler(transfer->op);

    return !xb_is_remote(transfer, endpoint) && !xb_needs_fabric(context, transfer) &&
           (!driver || !driver->supplies_endpoint ||
            !driver->supplies_endpoint(transfer, endpoint));
}

static size_t offset_for(const struct xb_test_context *context, const struct xb_transfer *transfer)
{
    return transfer->op == XB_OP_STREAM ? (size_t)context->settings->byte_offset : 0;
}

static struct xb_buffer buffer_for(const struct xb_test_context *context, size_t job,
                                   uint32_t endpoint)
{
    const struct xb_transfer *transfer = &context->test->transfers[job];
    const uint64_t rotation_bytes = xb_rotation_bytes(&context->rotations[job], transfer->bytes);
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    struct xb_buffer buffer = {
        .memory = memory,
        .bytes = XB_GREATER(rotation_bytes, transfer->reserve_bytes) +
                 offset_for(context, transfer) +
                 xb_gpu_mapping_slack(context->session->machine, transfer, memory),
    };

    if (xb_memory_on_host(memory.kind))
        buffer.paging = context->settings->paging;
    if (!needs_gpu(transfer, memory.kind))
        buffer.gpu = XB_NO_GPU;
    /* Pinning through a GPU that the transfer uses anyway saves starting a context on GPU 0. */
    else if (xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU)
        buffer.gpu = memory.index;
    else if (working_gpu(transfer) != XB_NO_GPU)
        buffer.gpu = working_gpu(transfer);
    return buffer;
}

static void move_region(struct xb_region *region, int64_t bytes)
{
    region->data = (char *)region->data + bytes;
    if (region->cpu_data)
        region->cpu_data = (char *)region->cpu_data + bytes;
}

static xb_status bind_region(struct xb_test_context *context, const struct xb_transfer *transfer,
                             const struct xb_buffer *buffer, struct xb_region *region,
                             xb_error *error)
{
    region->data = buffer->data;
    if (xb_gpu_mapping_slack(context->session->machine, transfer, region->memory) > 0)
        XB_TRY(xb_gpu_mapping_open(&context->mappings, context->session, buffer, region,
                                   &context->result->notes, error));
    move_region(region, (int64_t)offset_for(context, transfer));
    return XB_OK;
}

static xb_status bind_buffers(struct xb_test_context *context, xb_error *error)
{
    const struct xb_transfer *transfers = context->test->transfers;
    struct xb_buffer *buffers = calloc(context->job_count * 2 * XB_MAX_ENDPOINTS, sizeof *buffers);
    size_t count = 0;

    if (!buffers)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < context->job_count; j++)
        for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(&transfers[j]);
             endpoint++)
            if (is_pooled(context, &transfers[j], endpoint))
                buffers[count++] = buffer_for(context, j, endpoint);

    for (size_t b = 0; b < count; b++)
        if (xb_pool_loses_flag(&context->session->pool, &buffers[b]))
            xb_note(&context->result->notes,
                    "with pages or mlock set, %s is plain registered memory, not %s",
                    xb_memory_name(buffers[b].memory).text,
                    xb_memory_class(buffers[b].memory.kind)->description);

    xb_status status = xb_pool_acquire(&context->session->pool, buffers, count, error);
    const struct xb_buffer *next = buffers;

    for (size_t j = 0; j < context->job_count; j++) {
        for (uint32_t endpoint = 0;
             endpoint < xb_transfer_endpoint_count(&transfers[j]) && status == XB_OK; endpoint++) {
            struct xb_region *region = xb_job_endpoint(&context->jobs[j], endpoint);

            region->memory = xb_transfer_endpoint(&transfers[j], endpoint);
            if (is_pooled(context, &transfers[j], endpoint))
                status = bind_region(context, &transfers[j], next++, region, error);
        }
    }
    free(buffers);
    return status;
}

static xb_status locate_pages(struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_machine *machine = context->session->machine;
    struct xb_job *job = &context->jobs[index];
    struct xb_transfer_result *row = &context->result->transfers[index];
    const uint32_t endpoints = xb_job_endpoint_count(job);
    struct xb_placement *placements = xb_arena_alloc(context->arena, endpoints, sizeof *placements);

    if (!placements)
        return XB_OUT_OF_MEMORY(error);
    row->placements = placements;
    for (uint32_t endpoint = 0; endpoint < endpoints; endpoint++) {
        const struct xb_region *region = xb_job_endpoint(job, endpoint);

        if (xb_memory_on_gpu(region->memory.kind) || !region->data)
            continue;

        const int node = xb_machine_node_of(machine, region->memory);

        placements[row->placement_count++] = (struct xb_placement){
            .memory = region->memory,
            .node = node,
            .fraction =
                xb_pages_locate(machine, node, region->data,
                                xb_rotation_bytes(&context->rotations[index], job->bytes),
                                xb_memory_name(region->memory).text, &context->result->notes),
            .pages = xb_pages_inspect(region->data, context->settings->paging,
                                      xb_memory_name(region->memory).text, &context->result->notes),
        };
    }
    return XB_OK;
}

xb_status xb_test_context_open(struct xb_test_context *context, xb_error *error)
{
    const struct xb_plugin *plugin = &context->session->plugin;

    context->timeout_ns = (int64_t)(context->settings->timeout * (double)XB_NS_PER_S);
    context->was_stuck = xb_plugin_is_stuck(plugin);
    if (plugin->backend)
        plugin->ops->set_timeout(plugin->backend, context->timeout_ns);
    context->jobs = calloc(2 * context->test->transfer_count, sizeof *context->jobs);
    context->rotations = calloc(context->test->transfer_count, sizeof *context->rotations);
    if (!context->jobs || !context->rotations)
        return XB_OUT_OF_MEMORY(error);
    context->job_count = context->test->transfer_count;
    context->caches = xb_caches_of(context->session->machine, context->test);
    for (size_t j = 0; j < context->job_count; j++) {
        context->rotations[j] = xb_rotation_for(&context->caches, &context->test->transfers[j]);
        context->jobs[j] = job_for(context, j);
    }
    XB_TRY(bind_buffers(context, error));
    for (size_t j = 0; j < context->job_count; j++)
        XB_TRY(locate_pages(context, j, error));
    while (context->driven < context->job_count) {
        const size_t job = context->driven++;
        const struct xb_op_handler *driver = xb_op_handler(context->jobs[job].op);

        if (driver)
            XB_TRY(driver->open(context, job, error));
    }
    return xb_connections_open(context, error);
}

struct xb_job *xb_stage_add_partner(struct xb_test_context *context, size_t job)
{
    struct xb_job *partner = &context->jobs[context->job_count + context->partner_count++];

    *partner = context->jobs[job];
    return partner;
}

void xb_test_context_close(struct xb_test_context *context)
{
    while (context->driven > 0) {
        const struct xb_op_handler *driver = xb_op_handler(context->jobs[--context->driven].op);

        if (driver && driver->close)
            driver->close(context, context->driven);
    }
    xb_connections_close(context);
    xb_gpu_mappings_close(&context->mappings);
    if (xb_plugin_is_stuck(&context->session->plugin) && !context->was_stuck)
        xb_pool_abandon(&context->session->pool);
    free(context->jobs);
    free(context->rotations);
    context->jobs = NULL;
    context->rotations = NULL;
}

static void turn_to(struct xb_job *job, struct xb_rotation *ring, uint32_t turn)
{
    const int64_t shift = ((int64_t)turn - ring->turn) * (int64_t)ring->stride;

    for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(job) && shift != 0; endpoint++)
        move_region(xb_job_endpoint(job, endpoint), shift);
    ring->turn = turn;
}

void xb_rotate_buffers(struct xb_test_context *context)
{
    for (size_t j = 0; j < context->job_count; j++) {
        struct xb_job *job = &context->jobs[j];
        struct xb_rotation *ring = &context->rotations[j];
        const uint32_t next = ring->turn + xb_job_slots(job);

        turn_to(job, ring, next + xb_job_slots(job) <= ring->slots ? next : 0);
        /* CPU threads flush their own parts, all at once. */
        if (job->needs_flush && !xb_job_is_on_cpu(job))
            xb_cpu_flush(job, (struct xb_part){0, job->bytes}, true);
    }
}

void xb_rewind_buffers(struct xb_test_context *context)
{
    for (size_t j = 0; j < context->job_count; j++)
        turn_to(&context->jobs[j], &context->rotations[j], context->rotations[j].slots - 1);
}

void xb_job_error_context(const struct xb_test_context *context, size_t job, xb_error *error)
{
    struct xb_text route = {0};

    xb_print_route(&route, &context->test->transfers[job]);
    xb_error_prefix(error, "transfer %u (%s)", xb_job_number(context, job), xb_text_string(&route));
    xb_text_free(&route);
}

void xb_stage_print_addresses(const struct xb_test_context *context, struct xb_text *text)
{
    for (size_t j = 0; j < context->job_count; j++) {
        struct xb_job *job = &context->jobs[j];

        xb_text_printf(text, "transfer %zu:", j);
        for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(job); endpoint++)
            xb_text_printf(text, " %s %s at %p", endpoint < job->source_count ? "from" : "to",
                           xb_memory_name(xb_job_endpoint(job, endpoint)->memory).text,
                           xb_job_endpoint(job, endpoint)->data);
        xb_text_printf(text, "\n");
    }
}
