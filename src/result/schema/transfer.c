/* The rows of a transfer's result, and of the figures that executors and tests have too. */
#include "result/json.h"

#define MAX_STRIDE (UINT64_C(1) << 40)

#define XB_RECORD struct xb_summary
static const struct xb_schema_field statistic_fields[] = {
    {XB_SAME(median), .null = XB_NULL_IS_NAN},
    {XB_SAME(mean), .null = XB_NULL_IS_NAN},
    {XB_SAME(min), .null = XB_NULL_IS_NAN},
    {XB_SAME(max), .null = XB_NULL_IS_NAN},
    {0},
};

const struct xb_schema_field xb_summary_fields[] = {
    {XB_GROUP("", statistic_fields)},
    {XB_SAME(deviation), .null = XB_NULL_IS_NAN},
    {XB_SAME(spread), .null = XB_NULL_IS_NAN},
    {XB_SAME(interval), .null = XB_NULL_IS_NAN},
    {XB_SAME(count)},
    {0},
};

/* complete_measure restores the members that are not saved, from the times. */
static const struct xb_schema_field rate_fields[] = {
    {XB_GROUP("", statistic_fields)},
    {XB_SENT(deviation)},
    {XB_SENT(spread)},
    {XB_SENT(interval)},
    {XB_SENT(count)},
    {0},
};

static void complete_latency(const struct xb_schema_cursor *at)
{
    struct xb_summary *latency = at->record;

    latency->deviation = latency->spread = latency->interval = NAN;
}

/* The stored figures replace the derived ones of the same keys. */
static const struct xb_schema_field latency_fields[] = {
    {XB_DERIVED(DISTRIBUTION)},
    {XB_GROUP("", statistic_fields)},
    {XB_SAME(count)},
    {XB_SENT(deviation)},
    {XB_SENT(spread)},
    {XB_SENT(interval)},
    {.key = "", .read = complete_latency},
    {0},
};
#undef XB_RECORD

static bool when_sampled(const struct xb_schema_cursor *at)
{
    return ((const struct xb_measure *)at->record)->ns.count > 0;
}

static size_t count_samples(const struct xb_schema_cursor *at)
{
    return ((const struct xb_measure *)at->record)->sample_count;
}

static void complete_measure(const struct xb_schema_cursor *at)
{
    struct xb_measure *measure = at->record;
    struct xb_summary *rate = &measure->gb_per_s;

    measure->sample_stride = XB_GREATER(measure->sample_stride, 1);
    if (rate->count == 0)
        return;
    if (measure->ns.count == 0)
        xb_load_refuse(at, "it has gb_per_s without time_ns");
    rate->count = measure->ns.count;
    rate->deviation = rate->mean * measure->ns.deviation / measure->ns.mean;
    rate->spread = measure->ns.spread;
    rate->interval = measure->ns.interval;
}

#define XB_RECORD struct xb_measure
const struct xb_schema_field xb_measure_fields[] = {
    {XB_SAME(bytes)},
    {XB_SAME(gb_per_s), XB_SUMMARY(rate_fields)},
    {XB_DERIVED(SPREAD)},
    {XB_FIELD("time_ns", ns), XB_SUMMARY(xb_summary_fields)},
    {XB_DERIVED(PERCENTILES)},
    {XB_LIST("samples_ns", samples_ns), XB_COUNTED_BY(sample_count), .when = when_sampled},
    {XB_SAME(sample_stride), .max = MAX_STRIDE, .when = when_sampled},
    {XB_LIST(NULL, samples_bytes), .length = count_samples},
    {.key = "", .read = complete_measure},
    {0},
};
#undef XB_RECORD

static bool when_located(const struct xb_schema_cursor *at)
{
    return ((const struct xb_mismatch *)at->record)->location != XB_IN_CHECKSUM;
}

static bool when_found_is_known(const struct xb_schema_cursor *at)
{
    return !((const struct xb_mismatch *)at->record)->found_unknown;
}

static void set_found_unknown(const struct xb_schema_cursor *at)
{
    ((struct xb_mismatch *)at->record)->found_unknown = !at->value && at->parent->value;
}

#define XB_RECORD struct xb_mismatch
static const struct xb_schema_field mismatch_fields[] = {
    {XB_FIELD("place", location), .words = xb_mismatch_location_names},
    {XB_SAME(buffer), .max = XB_MAX_ENDPOINTS - 1, .when = when_located},
    {XB_SAME(offset_bytes), .when = when_located},
    {XB_SAME(wrong_words), .when = when_located},
    {XB_SAME(expected), .max = UINT32_MAX},
    {XB_SAME(found), .max = UINT32_MAX, .when = when_found_is_known, .check = set_found_unknown},
    {XB_SENT(found_unknown)},
    {0},
};
#undef XB_RECORD

static bool when_pages_are_known(const struct xb_schema_cursor *at)
{
    return ((const struct xb_placement *)at->record)->pages.page_bytes > 0;
}

static void check_placement_node(const struct xb_schema_cursor *at)
{
    const struct xb_transfer_result *row = at->parent->record;

    xb_check_below(at, xb_saved_device_count(at, row->transfer.ranks.executor, XB_DEVICE_NODE),
                   "node");
}

#define XB_RECORD struct xb_placement
static const struct xb_schema_field placement_fields[] = {
    {XB_SAME(memory)},
    {XB_SAME(node), .check = check_placement_node},
    {XB_FIELD("fraction_on_node", fraction), .null = XB_NULL_IS_NAN},
    {XB_FIELD("page_bytes", pages.page_bytes), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("fraction_in_huge_pages", pages.huge_fraction), .when = when_pages_are_known},
    {XB_FIELD("locked", pages.locked), .when = when_pages_are_known},
    {0},
};
#undef XB_RECORD

static bool when_contiguous(const struct xb_schema_cursor *at)
{
    return !((const struct xb_sub_executor_record *)at->record)->interleaved;
}

#define XB_RECORD struct xb_sub_executor_record
static const struct xb_schema_field sub_executor_fields[] = {
    {XB_SAME(interleaved)},
    {XB_FIELD("offset_bytes", part.offset), .when = when_contiguous},
    {XB_FIELD("bytes", part.bytes), .when = when_contiguous},
    {XB_SAME(unit), .null = XB_NULL_IS_NEGATIVE},
    {XB_SAME(slot), .null = XB_NULL_IS_NEGATIVE},
    {XB_FIELD("start_ns", busy.start_ns), .null = XB_NULL_IS_NAN},
    {XB_FIELD("end_ns", busy.end_ns), .null = XB_NULL_IS_NAN},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_unit_change
static const struct xb_schema_field unit_change_fields[] = {
    {XB_SAME(iteration)},
    {XB_LIST("units", units), XB_COUNTED_BY(unit_count)},
    {0},
};
#undef XB_RECORD

static bool when_clock_is_known(const struct xb_schema_cursor *at)
{
    return ((const struct xb_op_run *)at->record)->counts.clock_mhz > 0;
}

static size_t count_steps(const struct xb_schema_cursor *at)
{
    return ((const struct xb_transfer_result *)at->parent->record)->step_count;
}

#define XB_RECORD struct xb_op_run
static const struct xb_schema_field run_fields[] = {
    {XB_SAME(warm_up)},
    {XB_SAME(ns)},
    {XB_SAME(event_ns), .null = XB_NULL_IS_NAN},
    {XB_FIELD("operations", counts.operations)},
    {XB_FIELD("cycles", counts.cycles), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("tick_ns", counts.tick_ns), .null = XB_NULL_IS_ZERO},
    {XB_LIST("xcc_ticks", xcc_ticks), XB_COUNTED_BY(xcc_count), .max_items = XB_MAX_XCCS,
     .null = XB_NULL_IS_ZERO, .when = xb_when_not_empty},
    {XB_FIELD("clock_mhz", counts.clock_mhz), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("throttle_reasons", counts.throttles), XB_THROTTLES, .when = when_clock_is_known},
    {XB_ARRAY("step_ns", counts.step_ns), .length = count_steps, .when = xb_when_not_empty},
    {0},
};
#undef XB_RECORD

/* A step is stored as its name alone. */
static const struct xb_schema_field step_fields[] = {
    {.key = "name", .type = XB_SCHEMA_TEXT, .size = sizeof(const char *)},
    {XB_DERIVED(DISTRIBUTION)},
    {0},
};

#define XB_RECORD struct xb_limits
static const struct xb_schema_field limit_fields[] = {
    {XB_FIELD("min_gb_per_s", min), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("max_gb_per_s", max), .null = XB_NULL_IS_ZERO},
    {XB_SAME(min_share_of_peak), .null = XB_NULL_IS_ZERO},
    {XB_SAME(max_latency_us), .null = XB_NULL_IS_ZERO},
    {XB_SAME(max_p99_latency_us), .null = XB_NULL_IS_ZERO},
    {0},
};
#undef XB_RECORD

static struct xb_transfer_result *row_of(const struct xb_schema_cursor *at)
{
    return at->record;
}

static const char *op_word(size_t op)
{
    return op < XB_OPS ? xb_op_name((enum xb_op)op) : NULL;
}

static size_t count_sources(const struct xb_schema_cursor *at)
{
    return row_of(at)->transfer.source_count;
}

static size_t count_destinations(const struct xb_schema_cursor *at)
{
    return row_of(at)->transfer.destination_count;
}

static size_t count_sub_executors(const struct xb_schema_cursor *at)
{
    return row_of(at)->transfer.sub_executors;
}

static size_t count_own_samples(const struct xb_schema_cursor *at)
{
    return row_of(at)->measure.sample_count;
}

static bool when_limited(const struct xb_schema_cursor *at)
{
    return xb_has_limit(row_of(at)->transfer.expect);
}

static bool when_measured(const struct xb_schema_cursor *at)
{
    return row_of(at)->measure.ns.count > 0;
}

static bool when_placed(const struct xb_schema_cursor *at)
{
    return when_measured(at) || xb_when_not_empty(at);
}

static bool when_it_waited(const struct xb_schema_cursor *at)
{
    return row_of(at)->busy.ns.count > 0;
}

static bool when_wrong(const struct xb_schema_cursor *at)
{
    return row_of(at)->verdict == XB_WRONG;
}

static json_t *write_cached(const struct xb_schema_cursor *at)
{
    return xb_json_cached(row_of(at)->cache);
}

static void load_cached(const struct xb_schema_cursor *at)
{
    if (at->value)
        row_of(at)->cache = xb_load_flag(at) ? XB_CACHED : XB_COLD;
}

/* A transfer that never waited has the same times with and without its wait. */
static json_t *write_busy(const struct xb_schema_cursor *at)
{
    const struct xb_summary *ns = &xb_busy_measure(row_of(at))->ns;

    return ns->count > 0 ? xb_json_record(at, xb_summary_fields, ns) : json_null();
}

/* Only the busy times are saved, since the bytes and the stride are those of `measure`. */
static void load_busy(const struct xb_schema_cursor *at)
{
    struct xb_transfer_result *row = at->record;
    struct xb_schema_cursor summary = xb_schema_key(at->parent, "busy_ns");

    if (!row->busy.samples_ns)
        return;
    row->busy.bytes = row->measure.bytes;
    row->busy.sample_count = row->measure.sample_count;
    row->busy.sample_stride = row->measure.sample_stride;
    summary.member = &row->busy.ns;
    xb_load_record(&summary, xb_summary_fields, summary.member);
    xb_check_summary(&summary);
    row->busy.gb_per_s = xb_rates_of(row->busy.bytes, &row->busy.ns);
}

static void check_endpoints(const struct xb_schema_cursor *at)
{
    struct xb_transfer *transfer = &row_of(at)->transfer;

    transfer->ranks.named = xb_schema_key(at, "rank").value != NULL;
    if (xb_transfer_endpoint_count(transfer) == 0)
        xb_load_refuse(at, "it has neither src nor dst");
}

/* Reports take a transfer of executor F to have both its ends. */
static void check_storage(const struct xb_schema_cursor *at)
{
    const struct xb_transfer *transfer = &row_of(at)->transfer;

    if (xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO)) {
        if (transfer->source_count != 1 || transfer->destination_count != 1)
            xb_load_refuse(at, "executor F has one src and one dst");
    } else if (row_of(at)->storage) {
        xb_load_refuse(at, "only executor F has storage");
    }
}

/* Only a transfer that never ran can name what the machine lacks. */
static void check_devices(const struct xb_schema_cursor *at)
{
    const struct xb_transfer_result *row = at->record;
    const struct xb_transfer *transfer = &row->transfer;
    const struct xb_executor executor = transfer->executor;

    if (row->measure.ns.count == 0 && row->run_count == 0 && row->latency_ns.count == 0)
        return;
    if (executor.index >=
        xb_saved_device_count(at, transfer->ranks.executor, xb_executor_indexed_by(transfer)))
        xb_load_refuse(at, "the machine has no executor %s", xb_executor_name(executor).text);
    if (xb_has_far_partner(transfer) &&
        transfer->options.pingpong.partner.executor.index >=
            xb_saved_device_count(at, xb_rank_of_partner(transfer), XB_DEVICE_GPU))
        xb_load_refuse(at, "the machine has no executor %s",
                       xb_partner_name(transfer->options.pingpong.partner).text);
    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, e);

        if (memory.index >= xb_saved_device_count(at, xb_rank_of_endpoint(transfer, e),
                                                  xb_memory_class(memory.kind)->indexed_by))
            xb_load_refuse(at, "the machine has no memory %s", xb_memory_name(memory).text);
    }
}

#define XB_RECORD struct xb_transfer_result
const struct xb_schema_field xb_transfer_fields[] = {
    {XB_FIELD("name", transfer.name), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("op", transfer.op), .word = op_word},
    {XB_ARRAY("src", transfer.sources), XB_COUNTED_BY(transfer.source_count),
     .is_read_first = true},
    {XB_FIELD("executor", transfer.executor)},
    {XB_ARRAY("dst", transfer.destinations), XB_COUNTED_BY(transfer.destination_count),
     .is_read_first = true},
    {.key = "", .read = check_endpoints, .is_read_first = true},
    {XB_FIELD("rank", transfer.ranks.executor), XB_RANK},
    {XB_DERIVED(HOST)},
    {XB_ARRAY("src_ranks", transfer.ranks.sources), .length = count_sources, XB_RANK},
    {XB_ARRAY("dst_ranks", transfer.ranks.destinations), .length = count_destinations, XB_RANK},
    {XB_FIELD("sub_executors", transfer.sub_executors), .max = UINT32_MAX},
    {XB_FIELD("", measure), .fields = xb_measure_fields},
    {XB_FIELD("expect", transfer.expect), .fields = limit_fields, .when = when_limited},
    {XB_SAME(passes), .null = XB_NULL_IS_ZERO, .max = UINT32_MAX},
    {XB_SAME(buffers), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("cached", cache), .write = write_cached, .read = load_cached},
    {XB_SENT(busy), .fields = xb_measure_fields},
    {.key = "busy_ns", .write = write_busy},
    {XB_LIST("busy_samples_ns", busy.samples_ns), .length = count_own_samples,
     .when = when_it_waited, .is_alias = true},
    {.key = "", .read = load_busy},
    {XB_FIELD("reserved_bytes", transfer.reserve_bytes), .null = XB_NULL_IS_ZERO},
    {XB_SAME(traffic_bytes)},
    {XB_DERIVED(TRANSFER_PEAK)},
    {XB_FIELD("verified", verdict), XB_VERDICT},
    {XB_SAME(mismatch), .fields = mismatch_fields, .when = when_wrong},
    {XB_SAME(at_fault)},
    {XB_SAME(kernel), .null = XB_NULL_IS_ZERO},
    {XB_FIELD("start_ns", span.start_ns), .when = when_measured},
    {XB_FIELD("end_ns", span.end_ns), .when = when_measured},
    {XB_LIST("units", units), XB_COUNTED_BY(unit_count), .null = XB_NULL_READS_NEGATIVE,
     .when = when_measured},
    {XB_LIST("unit_changes", unit_changes), XB_COUNTED_BY(unit_change_count),
     .fields = unit_change_fields, .when = xb_when_not_empty},
    {XB_LIST("placements", placements), XB_COUNTED_BY(placement_count), .fields = placement_fields,
     .when = when_placed},
    {XB_LIST("shares", sub_executor_records), .length = count_sub_executors,
     .fields = sub_executor_fields},
    {XB_FIELD("options", transfer.options)},
    {XB_FIELD("buffer_bytes", transfer.bytes)},
    {XB_LIST("samples_bytes", measure.samples_bytes), .length = count_own_samples,
     .is_alias = true},
    {XB_OPTIONAL("storage", storage), .fields = xb_storage_result_fields},
    {XB_SAME(latency_ns), XB_SUMMARY(latency_fields)},
    {XB_SAME(gflop_per_s), XB_SUMMARY(xb_summary_fields)},
    {.key = "steps",
     .offset = offsetof(XB_RECORD, step_names),
     .size = sizeof(const char *),
     .type = XB_SCHEMA_RECORD,
     .shape = XB_SCHEMA_ARRAY,
     XB_COUNTED_BY(step_count),
     .max_items = XB_MAX_STEPS,
     .fields = step_fields,
     .when = xb_when_not_empty},
    {XB_LIST("runs", runs), XB_COUNTED_BY(run_count), .fields = run_fields,
     .when = xb_when_not_empty},
    {XB_SENT(transfer.number)},
    {XB_SENT(transfer.ranks.named)},
    {XB_SENT(transfer.remote_endpoints)},
    {XB_SENT(transfer.remote_executor)},
    {.key = "", .read = check_storage},
    {.key = "", .read = check_devices},
    {0},
};
#undef XB_RECORD
