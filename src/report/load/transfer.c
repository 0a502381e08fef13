/* One transfer of a saved result. */
#include "report/load/load.h"

static void load_found(const struct xb_spot *spot, const struct xb_field *field, void *mismatch)
{
    (void)field;
    ((struct xb_mismatch *)mismatch)->found_unknown = !spot->value && spot->parent->value;
}

#define XB_RECORD struct xb_mismatch
static const struct xb_field mismatch_fields[] = {
    {XB_SAME(place, word), .words = xb_mismatch_location_names},
    {XB_SAME(buffer, whole), .max = XB_MAX_ENDPOINTS - 1},
    {XB_SAME(offset_bytes, whole)},
    {XB_SAME(wrong_words, whole)},
    {XB_SAME(expected, whole), .max = UINT32_MAX},
    {XB_SAME(found, whole), .max = UINT32_MAX},
    {XB_CUSTOM("found", load_found)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_placement
static const struct xb_field placement_fields[] = {
    {XB_SAME(memory, memory)},
    {XB_SAME(node, whole)},
    {XB_FIELD("fraction_on_node", fraction, figure)},
    {XB_FIELD("page_bytes", pages.page_bytes, whole)},
    {XB_FIELD("fraction_in_huge_pages", pages.huge_fraction, known)},
    {XB_FIELD("locked", pages.locked, flag)},
    {0},
};
static const struct xb_field placement = {XB_ITEM(XB_RECORD, object), .inner = placement_fields};
#undef XB_RECORD

#define XB_RECORD struct xb_sub_executor_record
static const struct xb_field share_fields[] = {
    {XB_SAME(interleaved, flag)},
    {XB_FIELD("offset_bytes", part.offset, whole)},
    {XB_FIELD("bytes", part.bytes, whole)},
    {XB_SAME(unit, index)},
    {XB_SAME(slot, index)},
    {XB_FIELD("start_ns", busy.start_ns, figure)},
    {XB_FIELD("end_ns", busy.end_ns, figure)},
    {0},
};
#undef XB_RECORD

static void load_shares(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field share = {XB_ITEM(struct xb_sub_executor_record, object),
                                          .inner = share_fields};
    struct xb_transfer_result *row = target;

    (void)field;
    row->sub_executor_records = xb_load_exactly(spot, &share, row->transfer.sub_executors);
}

static void load_step_times(const struct xb_spot *spot, const struct xb_field *field, void *run)
{
    static const struct xb_field time = {XB_ITEM(double, known)};

    (void)field;
    xb_load_items(spot, &time, ((struct xb_op_run *)run)->counts.step_ns, XB_MAX_STEPS);
}

#define XB_RECORD struct xb_op_run
static const struct xb_field run_fields[] = {
    {XB_SAME(warm_up, flag)},
    {XB_SAME(ns, known)},
    {XB_SAME(event_ns, figure)},
    {XB_FIELD("operations", counts.operations, whole)},
    {XB_FIELD("cycles", counts.cycles, whole)},
    {XB_FIELD("clock_mhz", counts.clock_mhz, whole)},
    {XB_FIELD("throttle_reasons", counts.throttles, throttles)},
    {XB_CUSTOM("step_ns", load_step_times)},
    {0},
};
static const struct xb_field op_run = {XB_ITEM(XB_RECORD, object), .inner = run_fields};
#undef XB_RECORD

static void load_steps(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field fields[] = {{.key = "name", .read = xb_load_name}, {0}};
    static const struct xb_field step = {XB_ITEM(const char *, object), .inner = fields};
    struct xb_transfer_result *row = target;

    (void)field;
    row->step_count = xb_load_items(spot, &step, (void *)row->step_names, XB_MAX_STEPS);
}

static void load_route(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field memory = {XB_ITEM(struct xb_memory, memory)};
    struct xb_transfer *transfer = &((struct xb_transfer_result *)target)->transfer;
    const struct xb_spot op = xb_spot_member(spot, "op");
    const struct xb_spot sources = xb_spot_member(spot, "src");
    const struct xb_spot destinations = xb_spot_member(spot, "dst");
    const char *ops[XB_OPS + 1] = {NULL};

    (void)field;
    for (int o = 0; o < XB_OPS; o++)
        ops[o] = xb_op_name((enum xb_op)o);
    xb_load_word(&op, &(struct xb_field){.words = ops}, &transfer->op);
    transfer->source_count =
        (uint32_t)xb_load_items(&sources, &memory, transfer->sources, XB_MAX_ENDPOINTS);
    transfer->destination_count =
        (uint32_t)xb_load_items(&destinations, &memory, transfer->destinations, XB_MAX_ENDPOINTS);
    if (xb_transfer_endpoint_count(transfer) == 0)
        xb_spot_refuse(spot, "it has neither src nor dst");
}

static void load_ranks(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field rank = {XB_ITEM(int, rank)};
    struct xb_ranks *ranks = &((struct xb_transfer_result *)target)->transfer.ranks;
    const struct xb_spot executor = xb_spot_member(spot, "rank");
    const struct xb_spot sources = xb_spot_member(spot, "src_ranks");
    const struct xb_spot destinations = xb_spot_member(spot, "dst_ranks");

    ranks->named = executor.value != NULL;
    xb_load_rank(&executor, field, &ranks->executor);
    xb_load_items(&sources, &rank, ranks->sources, XB_MAX_ENDPOINTS);
    xb_load_items(&destinations, &rank, ranks->destinations, XB_MAX_ENDPOINTS);
}

static void check_placements(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_transfer_result *row = target;
    const int nodes =
        xb_device_count(spot->loader->result->machine, row->transfer.ranks.executor, false);

    (void)field;
    for (size_t p = 0; p < row->placement_count; p++) {
        const struct xb_spot item = xb_spot_item(spot, p);
        const struct xb_spot node = xb_spot_member(&item, "node");

        if (row->placements[p].node >= nodes)
            xb_spot_refuse(&node, "the machine has no node %d", row->placements[p].node);
    }
}

/* Only a transfer that never ran can name what the machine lacks. */
static void check_devices(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_transfer_result *row = target;
    const struct xb_machine *machine = spot->loader->result->machine;
    const struct xb_executor executor = row->transfer.executor;

    (void)field;
    if (row->measure.ns.count == 0 && row->run_count == 0 && row->latency_ns.count == 0)
        return;
    if (!xb_executor_has(executor.kind, XB_CAP_NETWORK) &&
        executor.index >= xb_device_count(machine, row->transfer.ranks.executor,
                                          xb_executor_on(executor.kind, XB_DEVICE_GPU)))
        xb_spot_refuse(spot, "the machine has no executor %s", xb_executor_name(executor).text);
    for (uint32_t end = 0; end < xb_transfer_endpoint_count(&row->transfer); end++) {
        const struct xb_memory memory = xb_transfer_endpoint(&row->transfer, end);

        if (memory.index >=
            xb_device_count(machine, xb_rank_of_endpoint(&row->transfer, end),
                            xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU))
            xb_spot_refuse(spot, "the machine has no memory %s", xb_memory_name(memory).text);
    }
}

#define XB_RECORD struct xb_limits
static const struct xb_field limit_fields[] = {
    {XB_FIELD("min_gb_per_s", min, known)},
    {XB_FIELD("max_gb_per_s", max, known)},
    {0},
};
#undef XB_RECORD

static void load_cached(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    bool is_cached = false;

    xb_load_flag(spot, field, &is_cached);
    if (spot->value)
        ((struct xb_transfer_result *)target)->cache = is_cached ? XB_CACHED : XB_COLD;
}

/* Only the times are saved, since the bytes and the stride are those of the transfer's measure. */
static void load_busy(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_field sample = {XB_ITEM(double, known)};
    struct xb_transfer_result *row = target;
    const struct xb_spot summary = xb_spot_member(spot->parent, "busy_ns");

    if (!spot->value)
        return;
    row->busy = (struct xb_measure){
        .bytes = row->measure.bytes,
        .samples_ns = xb_load_exactly(spot, &sample, row->measure.sample_count),
        .sample_stride = row->measure.sample_stride,
    };
    row->busy.sample_count = row->busy.samples_ns ? row->measure.sample_count : 0;
    xb_load_summary(&summary, field, &row->busy.ns);
    row->busy.gb_per_s = xb_rates_of(row->busy.bytes, &row->busy.ns);
}

static const struct xb_field unit = {XB_ITEM(int, index)};

#define XB_RECORD struct xb_transfer_result
static const struct xb_field transfer_fields[] = {
    {XB_CUSTOM("", load_route)},
    {XB_CUSTOM("", load_ranks)},
    {XB_FIELD("executor", transfer.executor, executor)},
    {XB_FIELD("sub_executors", transfer.sub_executors, whole), .max = UINT32_MAX},
    {XB_FIELD("options", transfer, options)},
    {XB_FIELD("buffer_bytes", transfer.bytes, whole)},
    {XB_FIELD("reserved_bytes", transfer.reserve_bytes, whole)},
    {XB_FIELD("expect", transfer.expect, object), .inner = limit_fields},
    {XB_FIELD("", measure, measure)},
    {XB_SAME(passes, whole), .max = UINT32_MAX},
    {XB_SAME(buffers, whole)},
    {XB_CUSTOM("cached", load_cached)},
    {XB_CUSTOM("busy_samples_ns", load_busy)},
    {XB_SAME(traffic_bytes, whole)},
    {XB_FIELD("verified", verdict, verdict)},
    {XB_SAME(mismatch, object), .inner = mismatch_fields},
    {XB_SAME(kernel, text)},
    {XB_FIELD("start_ns", span.start_ns, known)},
    {XB_FIELD("end_ns", span.end_ns, known)},
    {XB_LIST("units", units, unit_count, &unit)},
    {XB_LIST("placements", placements, placement_count, &placement)},
    {XB_CUSTOM("placements", check_placements)},
    {XB_CUSTOM("shares", load_shares)},
    {XB_SAME(latency_ns, summary)},
    {XB_CUSTOM("steps", load_steps)},
    {XB_LIST("runs", runs, run_count, &op_run)},
    {XB_CUSTOM("", check_devices)},
    {0},
};
#undef XB_RECORD

void xb_load_transfer(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    xb_load_fields(spot, transfer_fields, target);
}
