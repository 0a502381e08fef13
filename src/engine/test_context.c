#include "engine/test_context.h"

#include <stdlib.h>

#include "base/clock.h"
#include "engine/executors/cpu/flush.h"
#include "engine/ops/driver.h"
#include "machine/pages/pages.h"

static struct xb_job job_for(const struct xb_stage *stage, size_t index)
{
    const struct xb_transfer *transfer = &stage->test->transfers[index];

    return (struct xb_job){
        .op = transfer->op,
        .options = transfer->options,
        .transfer = index,
        .executor = transfer->executor,
        .sub_executors = transfer->sub_executors,
        .source_count = transfer->source_count,
        .destination_count = transfer->destination_count,
        .bytes = transfer->bytes,
        .slot_stride = stage->rings[index].stride,
        .buffers = stage->rings[index].slots,
        .passes = xb_stage_sub_iterations(stage),
        .fill_word = xb_fill_word(xb_stage_number(stage, index)),
        .remote_executor = transfer->remote_executor,
        .is_cold = stage->caches.is_cold && transfer->op == XB_OP_STREAM,
        .needs_flush = xb_needs_flush(&stage->caches, transfer),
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

static bool is_pooled(const struct xb_stage *stage, const struct xb_transfer *transfer,
                      uint32_t end)
{
    const struct xb_op_driver *driver = xb_op_driver(transfer->op);

    return !xb_is_remote(transfer, end) && !xb_needs_fabric(stage, transfer) &&
           (!driver || !driver->owns_end || !driver->owns_end(transfer, end));
}

static size_t offset_for(const struct xb_stage *stage, const struct xb_transfer *transfer)
{
    return transfer->op == XB_OP_STREAM ? (size_t)stage->settings->byte_offset : 0;
}

static struct xb_buffer buffer_for(const struct xb_stage *stage, size_t job, uint32_t end)
{
    const struct xb_transfer *transfer = &stage->test->transfers[job];
    const uint64_t ring_bytes = xb_rotation_bytes(&stage->rings[job], transfer->bytes);
    const struct xb_memory memory = xb_transfer_endpoint(transfer, end);
    struct xb_buffer buffer = {
        .memory = memory,
        .bytes = XB_GREATER(ring_bytes, transfer->reserve_bytes) + offset_for(stage, transfer) +
                 xb_window_slack(stage->session->machine, transfer, memory),
    };

    if (xb_memory_on_host(memory.kind))
        buffer.paging = stage->settings->paging;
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

static xb_status bind_region(struct xb_stage *stage, const struct xb_transfer *transfer,
                             const struct xb_buffer *buffer, struct xb_region *region,
                             xb_error *error)
{
    region->data = buffer->data;
    if (xb_window_slack(stage->session->machine, transfer, region->memory) > 0)
        XB_TRY(xb_window_open(&stage->windows, stage->session, buffer, region,
                              &stage->result->notes, error));
    move_region(region, (int64_t)offset_for(stage, transfer));
    return XB_OK;
}

static xb_status bind_buffers(struct xb_stage *stage, xb_error *error)
{
    const struct xb_transfer *transfers = stage->test->transfers;
    struct xb_buffer *buffers = calloc(stage->job_count * 2 * XB_MAX_ENDPOINTS, sizeof *buffers);
    size_t count = 0;

    if (!buffers)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < stage->job_count; j++)
        for (uint32_t end = 0; end < xb_transfer_endpoint_count(&transfers[j]); end++)
            if (is_pooled(stage, &transfers[j], end))
                buffers[count++] = buffer_for(stage, j, end);

    for (size_t b = 0; b < count; b++)
        if (xb_pool_loses_flag(&stage->session->pool, &buffers[b]))
            xb_note(&stage->result->notes,
                    "with pages or mlock set, %s is plain registered memory, not %s",
                    xb_memory_name(buffers[b].memory).text,
                    xb_memory_class(buffers[b].memory.kind)->description);

    xb_status status = xb_pool_lend(&stage->session->pool, buffers, count, error);
    const struct xb_buffer *next = buffers;

    for (size_t j = 0; j < stage->job_count; j++) {
        for (uint32_t end = 0; end < xb_transfer_endpoint_count(&transfers[j]) && status == XB_OK;
             end++) {
            struct xb_region *region = xb_job_endpoint(&stage->jobs[j], end);

            region->memory = xb_transfer_endpoint(&transfers[j], end);
            if (is_pooled(stage, &transfers[j], end))
                status = bind_region(stage, &transfers[j], next++, region, error);
        }
    }
    free(buffers);
    return status;
}

static xb_status locate_pages(struct xb_stage *stage, size_t index, xb_error *error)
{
    const struct xb_machine *machine = stage->session->machine;
    struct xb_job *job = &stage->jobs[index];
    struct xb_transfer_result *row = &stage->result->transfers[index];
    const uint32_t ends = xb_job_endpoint_count(job);
    struct xb_placement *placements = xb_arena_alloc(stage->arena, ends, sizeof *placements);

    if (!placements)
        return XB_OUT_OF_MEMORY(error);
    row->placements = placements;
    for (uint32_t end = 0; end < ends; end++) {
        const struct xb_region *region = xb_job_endpoint(job, end);

        if (xb_memory_on_gpu(region->memory.kind) || !region->data)
            continue;

        const int node = xb_machine_node_of(machine, region->memory);

        placements[row->placement_count++] = (struct xb_placement){
            .memory = region->memory,
            .node = node,
            .fraction = xb_pages_locate(machine, node, region->data,
                                        xb_rotation_bytes(&stage->rings[index], job->bytes),
                                        xb_memory_name(region->memory).text, &stage->result->notes),
            .pages = xb_pages_inspect(region->data, stage->settings->paging,
                                      xb_memory_name(region->memory).text, &stage->result->notes),
        };
    }
    return XB_OK;
}

xb_status xb_stage_open(struct xb_stage *stage, xb_error *error)
{
    const struct xb_plugin *plugin = &stage->session->plugin;

    stage->timeout_ns = (int64_t)(stage->settings->timeout * (double)XB_NS_PER_S);
    stage->was_stuck = xb_plugin_is_stuck(plugin);
    if (plugin->backend)
        plugin->ops->set_timeout(plugin->backend, stage->timeout_ns);
    stage->jobs = calloc(2 * stage->test->transfer_count, sizeof *stage->jobs);
    stage->rings = calloc(stage->test->transfer_count, sizeof *stage->rings);
    if (!stage->jobs || !stage->rings)
        return XB_OUT_OF_MEMORY(error);
    stage->job_count = stage->test->transfer_count;
    stage->caches = xb_caches_of(stage->session->machine, stage->test);
    for (size_t j = 0; j < stage->job_count; j++) {
        stage->rings[j] = xb_rotation_for(&stage->caches, &stage->test->transfers[j]);
        stage->jobs[j] = job_for(stage, j);
    }
    XB_TRY(bind_buffers(stage, error));
    for (size_t j = 0; j < stage->job_count; j++)
        XB_TRY(locate_pages(stage, j, error));
    while (stage->driven < stage->job_count) {
        const size_t job = stage->driven++;
        const struct xb_op_driver *driver = xb_op_driver(stage->jobs[job].op);

        if (driver)
            XB_TRY(driver->open(stage, job, error));
    }
    return xb_connections_open(stage, error);
}

struct xb_job *xb_stage_add_partner(struct xb_stage *stage, size_t job)
{
    struct xb_job *partner = &stage->jobs[stage->job_count + stage->partner_count++];

    *partner = stage->jobs[job];
    return partner;
}

void xb_stage_close(struct xb_stage *stage)
{
    while (stage->driven > 0) {
        const struct xb_op_driver *driver = xb_op_driver(stage->jobs[--stage->driven].op);

        if (driver && driver->close)
            driver->close(stage, stage->driven);
    }
    xb_connections_close(stage);
    xb_windows_close(&stage->windows);
    if (xb_plugin_is_stuck(&stage->session->plugin) && !stage->was_stuck)
        xb_pool_abandon(&stage->session->pool);
    free(stage->jobs);
    free(stage->rings);
    stage->jobs = NULL;
    stage->rings = NULL;
}

static void turn_to(struct xb_job *job, struct xb_rotation *ring, uint32_t turn)
{
    const int64_t shift = ((int64_t)turn - ring->turn) * (int64_t)ring->stride;

    for (uint32_t end = 0; end < xb_job_endpoint_count(job) && shift != 0; end++)
        move_region(xb_job_endpoint(job, end), shift);
    ring->turn = turn;
}

void xb_stage_rotate(struct xb_stage *stage)
{
    for (size_t j = 0; j < stage->job_count; j++) {
        struct xb_job *job = &stage->jobs[j];
        struct xb_rotation *ring = &stage->rings[j];
        const uint32_t next = ring->turn + xb_job_slots(job);

        turn_to(job, ring, next + xb_job_slots(job) <= ring->slots ? next : 0);
        /* CPU threads flush their own parts, all at once. */
        if (job->needs_flush && !xb_job_is_on_cpu(job))
            xb_cpu_flush(job, (struct xb_part){0, job->bytes}, true);
    }
}

void xb_stage_rewind(struct xb_stage *stage)
{
    for (size_t j = 0; j < stage->job_count; j++)
        turn_to(&stage->jobs[j], &stage->rings[j], stage->rings[j].slots - 1);
}

void xb_stage_blame(const struct xb_stage *stage, size_t job, xb_error *error)
{
    struct xb_text route = {0};

    xb_print_route(&route, &stage->test->transfers[job]);
    xb_error_prefix(error, "transfer %u (%s)", xb_stage_number(stage, job), xb_text_string(&route));
    xb_text_free(&route);
}

void xb_stage_print_addresses(const struct xb_stage *stage, struct xb_text *text)
{
    for (size_t j = 0; j < stage->job_count; j++) {
        struct xb_job *job = &stage->jobs[j];

        xb_text_printf(text, "transfer %zu:", j);
        for (uint32_t end = 0; end < xb_job_endpoint_count(job); end++)
            xb_text_printf(text, " %s %s at %p", end < job->source_count ? "from" : "to",
                           xb_memory_name(xb_job_endpoint(job, end)->memory).text,
                           xb_job_endpoint(job, end)->data);
        xb_text_printf(text, "\n");
    }
}
