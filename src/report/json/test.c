/* One test as JSON. Every key is always there; what was not measured is null. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/peaks.h"
#include "analysis/ranks.h"
#include "report/common/figures.h"
#include "report/json/json.h"

static json_t *rate_object(const struct xb_summary *rate)
{
    if (rate->count == 0)
        return json_null();

    const struct xb_json_member members[] = {
        {"median", xb_json_figure(rate->median)},
        {"mean", xb_json_figure(rate->mean)},
        {"min", xb_json_figure(rate->min)},
        {"max", xb_json_figure(rate->max)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *time_object(const struct xb_summary *ns)
{
    if (ns->count == 0)
        return json_null();

    const struct xb_json_member members[] = {
        {"deviation", xb_json_figure(ns->deviation)},
        {"spread", xb_json_figure(ns->spread)},
        {"interval", xb_json_figure(ns->interval)},
        {"count", xb_json_count(ns->count)},
    };

    return xb_json_extend(rate_object(ns), members, XB_COUNT(members));
}

static json_t *percentile_object(const struct xb_measure *measure, const struct xb_display *display)
{
    double *times = xb_percentiles_ns(measure, display);
    json_t *object = times ? json_object() : NULL;

    for (size_t p = 0; times && p < display->percentiles.count; p++) {
        char key[32];
        const struct xb_json_member member = {
            xb_format(key, sizeof key, "p%" PRId64, display->percentiles.items[p]),
            xb_json_figure(times[p]),
        };

        object = xb_json_extend(object, &member, 1);
    }
    free(times);
    return object;
}

static json_t *add_measure(json_t *object, const struct xb_measure *measure,
                           const struct xb_display *display)
{
    const bool measured = xb_is_measured(measure);
    const struct xb_json_member members[] = {
        {"bytes", xb_json_count(measure->bytes)},
        {"gb_per_s", rate_object(&measure->gb_per_s)},
        {"spread", xb_json_figure(xb_summary_or_nan(&measure->ns).spread)},
        {"interval", xb_json_figure(xb_summary_or_nan(&measure->ns).interval)},
        {"time_ns", time_object(&measure->ns)},
        {"percentiles_ns", measured ? percentile_object(measure, display) : json_null()},
        {"samples_ns",
         measured ? xb_json_figures(measure->samples_ns, measure->sample_count) : json_null()},
        {"sample_stride", measured ? xb_json_count(measure->sample_stride) : json_null()},
    };

    return xb_json_extend(object, members, XB_COUNT(members));
}

static json_t *memory_list(const struct xb_memory *memories, uint32_t count)
{
    json_t *array = json_array();

    for (uint32_t m = 0; m < count; m++)
        array = xb_json_append(array, xb_json_text(xb_memory_name(memories[m]).text));
    return array;
}

static json_t *mismatch_object(const struct xb_mismatch *mismatch)
{
    const bool located = mismatch->place != XB_IN_CHECKSUM;
    const struct xb_json_member members[] = {
        {"place", xb_json_text(xb_mismatch_location_names[mismatch->place])},
        {"buffer", located ? xb_json_count(mismatch->buffer) : json_null()},
        {"offset_bytes", located ? xb_json_count(mismatch->offset_bytes) : json_null()},
        {"wrong_words", located ? xb_json_count(mismatch->wrong_words) : json_null()},
        {"expected", xb_json_count(mismatch->expected)},
        {"found", mismatch->found_unknown ? json_null() : xb_json_count(mismatch->found)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *placement_list(const struct xb_transfer_result *row)
{
    json_t *array = json_array();

    for (size_t p = 0; p < row->placement_count; p++) {
        const struct xb_pages_found *pages = &row->placements[p].pages;
        const bool known = pages->page_bytes > 0;
        const struct xb_json_member members[] = {
            {"memory", xb_json_text(xb_memory_name(row->placements[p].memory).text)},
            {"node", json_integer(row->placements[p].node)},
            {"fraction_on_node", xb_json_figure(row->placements[p].fraction)},
            {"page_bytes", known ? xb_json_count(pages->page_bytes) : json_null()},
            {"fraction_in_huge_pages", xb_json_figure(known ? pages->huge_fraction : NAN)},
            {"locked", known ? json_boolean(pages->locked) : json_null()},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *share_list(const struct xb_transfer_result *row)
{
    json_t *array = json_array();

    for (uint32_t s = 0; s < row->transfer.sub_executors; s++) {
        const struct xb_sub_executor_record *share = &row->sub_executor_records[s];
        const struct xb_json_member members[] = {
            {"interleaved", json_boolean(share->interleaved)},
            {"offset_bytes", share->interleaved ? json_null() : xb_json_count(share->part.offset)},
            {"bytes", share->interleaved ? json_null() : xb_json_count(share->part.bytes)},
            {"unit", xb_json_index(share->unit)},
            {"slot", xb_json_index(share->slot)},
            {"start_ns", xb_json_figure(share->busy.start_ns)},
            {"end_ns", xb_json_figure(share->busy.end_ns)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *limits_object(struct xb_limits limits, const char *min_key, const char *max_key)
{
    if (limits.min == 0 && limits.max == 0)
        return json_null();

    const struct xb_json_member members[] = {
        {min_key, xb_json_figure(xb_known(limits.min))},
        {max_key, xb_json_figure(xb_known(limits.max))},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *add_details(json_t *object, const struct xb_machine *machine,
                           const struct xb_transfer_result *row)
{
    const bool measured = xb_is_measured(&row->measure);
    const struct xb_measure *busy = xb_busy_measure(row);
    const struct xb_json_member members[] = {
        {"expect", limits_object(row->transfer.expect, "min_gb_per_s", "max_gb_per_s")},
        {"passes", xb_json_known(row->passes)},
        {"buffers", xb_json_known(row->buffers)},
        {"cached", xb_json_cached(row->cache)},
        {"busy_ns", time_object(&busy->ns)},
        {"busy_samples_ns",
         busy == &row->busy ? xb_json_figures(busy->samples_ns, busy->sample_count) : json_null()},
        {"reserved_bytes", xb_json_known(row->transfer.reserve_bytes)},
        {"traffic_bytes", xb_json_count(row->traffic_bytes)},
        {"traffic_gb_per_s", xb_json_figure(xb_traffic_gb_per_s(row))},
        {"peak_gb_per_s", xb_json_figure(xb_transfer_peak(machine, &row->transfer))},
        {"share_of_peak", xb_json_figure(xb_fraction_of_peak(machine, row))},
        {"verified", xb_json_verdict(row->verdict)},
        {"mismatch", row->verdict == XB_WRONG ? mismatch_object(&row->mismatch) : json_null()},
        {"kernel", xb_json_text(row->kernel)},
        {"start_ns", xb_json_figure(measured ? row->span.start_ns : NAN)},
        {"end_ns", xb_json_figure(measured ? row->span.end_ns : NAN)},
        {"units", measured ? xb_json_integers(row->units, row->unit_count) : json_null()},
        {"placements", measured || row->placement_count > 0 ? placement_list(row) : json_null()},
        {"shares", row->sub_executor_records ? share_list(row) : json_null()},
    };

    return xb_json_extend(object, members, XB_COUNT(members));
}

static json_t *transfer_list(const struct xb_result *result, const struct xb_test_result *test)
{
    const bool ranked = xb_has_ranks(result->machine);
    json_t *array = json_array();

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const struct xb_transfer *transfer = &row->transfer;
        const struct xb_json_member members[] = {
            {"op", xb_json_text(xb_op_name(transfer->op))},
            {"src", memory_list(transfer->sources, transfer->source_count)},
            {"executor", xb_json_text(xb_executor_name(transfer->executor).text)},
            {"dst", memory_list(transfer->destinations, transfer->destination_count)},
            {"rank", xb_json_rank(result->machine, transfer->ranks.executor)},
            {"host",
             xb_json_text(ranked ? xb_host_of(result->machine, transfer->ranks.executor) : NULL)},
            {"src_ranks", ranked ? xb_json_integers(transfer->ranks.sources, transfer->source_count)
                                 : json_null()},
            {"dst_ranks",
             ranked ? xb_json_integers(transfer->ranks.destinations, transfer->destination_count)
                    : json_null()},
            {"sub_executors", xb_json_count(transfer->sub_executors)},
        };
        json_t *object = add_measure(XB_JSON_OBJECT(members), &row->measure, &result->display);

        array =
            xb_json_append(array, xb_json_add_op(add_details(object, result->machine, row), row));
    }
    return array;
}

static json_t *executor_list(const struct xb_result *result, const struct xb_test_result *test)
{
    const struct xb_display *display = &result->display;
    json_t *array = json_array();

    for (size_t e = 0; e < test->executor_count; e++) {
        const struct xb_executor_result *row = &test->executors[e];
        const struct xb_json_member members[] = {
            {"executor", xb_json_text(xb_executor_name(row->executor).text)},
            {"rank", xb_json_rank(result->machine, row->rank)},
            {"event_ns", time_object(&row->event_ns)},
            {"wall_ns", time_object(&row->wall_ns)},
        };

        array = xb_json_append(array, add_measure(XB_JSON_OBJECT(members), &row->measure, display));
    }
    return array;
}

static json_t *trial_list(const struct xb_test_result *test)
{
    json_t *array = json_array();

    for (size_t p = 0; p < test->probe_count; p++) {
        const struct xb_json_member members[] = {
            {"sub_executors", xb_json_count(test->probes[p].sub_executors)},
            {"gb_per_s", xb_json_figure(test->probes[p].gb_per_s)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

json_t *xb_json_test(const struct xb_result *result, const struct xb_test_result *test)
{
    const struct xb_display *display = &result->display;
    const struct xb_json_member members[] = {
        {"name", xb_json_text(test->name)},
        {"group", xb_json_text(test->group)},
        {"echo", xb_json_text(test->echo)},
        {"status", xb_json_text(xb_outcome_name(test->outcome))},
        {"reason", xb_json_text(test->reason)},
        {"error", xb_json_text(test->error == XB_OK ? NULL : xb_error_names[test->error])},
        {"notes", xb_json_notes(&test->notes)},
        {"settings", xb_json_settings(test->settings, test->setting_count)},
        {"expect", limits_object(test->expect_total, "min_total_gb_per_s", "max_total_gb_per_s")},
        {"cells", xb_json_cells(test, result->views)},
        {"retest_of", xb_json_known(test->retest_of)},
        {"gpu_states", xb_json_gpu_states(result->machine, test)},
        {"overlap", xb_json_figure(test->overlap)},
        {"start_skew_ns", xb_json_figure(test->start_skew_ns)},
        {"transfers", transfer_list(result, test)},
        {"executors", executor_list(result, test)},
        {"combined", add_measure(json_object(), &test->combined, display)},
        {"aggregate", add_measure(json_object(), &test->aggregate, display)},
        {"soak", xb_json_soak_series(test->soak)},
        {"trials", trial_list(test)},
    };

    return XB_JSON_OBJECT(members);
}
