/* The keys of a result that are worked out, not stored. The schema's rows say where they stand. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/health/summary.h"
#include "analysis/ranks.h"
#include "machine/peaks.h"
#include "report/common/figures.h"
#include "report/json/json.h"

static json_t *one_key(const char *key, json_t *value)
{
    return xb_json_put(json_object(), key, value);
}

static json_t *view_keys(const struct xb_schema_cursor *at)
{
    struct xb_json_writer *writer = (struct xb_json_writer *)at->walk;

    if (!writer->grids)
        writer->grids = xb_grids_make(writer->walk.result, &writer->arena);
    return writer->grids ? xb_json_grid(&writer->grids[at->parent->index]) : NULL;
}

static json_t *fleet_group(const struct xb_fleet_group *group)
{
    json_t *object = one_key("hardware", xb_json_text(group->hardware));

    object = xb_json_put(object, "ranks", xb_json_count(group->ranks));
    for (size_t v = 0; v < XB_COUNT(group->verdicts); v++)
        object = xb_json_put(object, xb_health_names[v], xb_json_count(group->verdicts[v]));
    return object;
}

static json_t *fleet_keys(const struct xb_result *result)
{
    struct xb_arena arena = {0};
    const struct xb_fleet_summary summary = xb_fleet_summary_of(result, &arena);
    json_t *drain = arena.failed ? NULL : json_array();
    json_t *groups = json_array();

    for (size_t d = 0; d < summary.drain_count; d++)
        drain = xb_json_append(drain, xb_json_text(summary.drain[d]));
    for (size_t g = 0; g < summary.group_count; g++)
        groups = xb_json_append(groups, fleet_group(&summary.groups[g]));
    xb_arena_free(&arena);
    return xb_json_put(one_key("drain", drain), "groups", groups);
}

static json_t *gpu_peak_keys(const struct xb_gpu *gpu)
{
    const struct xb_json_member members[] = {
        {"memory_peak_gb_per_s", xb_json_figure(xb_gpu_memory_peak(gpu))},
        {"host_peak_gb_per_s", xb_json_figure(xb_host_link_peak(gpu))},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *link_peak(const struct xb_gpu_set *gpus, size_t link)
{
    const struct xb_pair pair = xb_ordered_pair(link, gpus->count);

    return xb_json_figure(xb_peer_peak(gpus, pair.from, pair.to));
}

static json_t *executor_host(const struct xb_machine *machine, const struct xb_transfer_result *row)
{
    return xb_json_text(xb_has_ranks(machine) ? xb_host_of(machine, row->transfer.ranks.executor)
                                              : NULL);
}

static json_t *spread_keys(const struct xb_measure *measure)
{
    const struct xb_summary ns = xb_summary_or_nan(&measure->ns);
    const struct xb_json_member members[] = {
        {"spread", xb_json_figure(ns.spread)},
        {"interval", xb_json_figure(ns.interval)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *percentiles(const struct xb_measure *measure, const struct xb_display *display)
{
    if (!xb_is_measured(measure))
        return json_null();

    double *times = xb_percentiles_ns(measure, display);
    json_t *object = times ? json_object() : NULL;

    for (size_t p = 0; times && p < display->percentiles.count; p++) {
        char key[32];

        xb_format(key, sizeof key, "p%" PRId64, display->percentiles.items[p]);
        object = xb_json_put(object, key, xb_json_figure(times[p]));
    }
    free(times);
    return object;
}

static json_t *transfer_peak_keys(const struct xb_machine *machine,
                                  const struct xb_transfer_result *row)
{
    const struct xb_json_member members[] = {
        {"traffic_gb_per_s", xb_json_figure(xb_traffic_gb_per_s(row))},
        {"blocks_per_s", xb_json_figure(xb_blocks_per_s(row))},
        {"algorithm_gb_per_s", xb_json_figure(xb_algorithm_gb_per_s(row, XB_MEDIAN))},
        {"peak_gb_per_s", xb_json_figure(xb_transfer_peak(machine, &row->transfer))},
        {"share_of_peak", xb_json_figure(xb_fraction_of_peak(machine, row))},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *histogram_object(const struct xb_histogram *histogram)
{
    if (histogram->bin_count == 0)
        return json_null();

    json_t *edges = json_array();
    json_t *counts = json_array();

    for (size_t b = 0; b <= histogram->bin_count; b++)
        edges = xb_json_append(edges, xb_json_figure(histogram->edges[b]));
    for (size_t b = 0; b < histogram->bin_count; b++)
        counts = xb_json_append(counts, xb_json_count(histogram->counts[b]));
    return xb_json_put(one_key("edges_ns", edges), "counts", counts);
}

/* `at` is in a transfer's "latency_ns", or in an item of its "steps". */
static json_t *distribution_keys(const struct xb_schema_cursor *at)
{
    const size_t step = at->parent->key ? XB_WHOLE_OPERATION : at->parent->index;
    struct xb_distribution times;

    if (!xb_op_times(at->parent->record, step, &times))
        return NULL;

    const struct xb_json_member members[] = {
        {"median", xb_json_figure(times.median)},
        {"mean", xb_json_figure(times.mean)},
        {"min", xb_json_figure(times.min)},
        {"max", xb_json_figure(times.max)},
        {"p99", xb_json_figure(times.p99)},
        {"count", xb_json_count(times.count)},
        {"histogram", histogram_object(&times.histogram)},
    };

    return XB_JSON_OBJECT(members);
}

json_t *xb_json_derive(const struct xb_schema_cursor *at)
{
    const struct xb_result *result = at->walk->result;

    switch (at->field->derived) {
    case XB_DERIVED_COMPLETE:
        return one_key("complete", json_boolean(xb_result_is_complete(result)));
    case XB_DERIVED_VIEW:
        return view_keys(at);
    case XB_DERIVED_ADVICE:
        return one_key("advice", xb_json_advice(result));
    case XB_DERIVED_UNVERIFIED:
        return one_key("unverified_paths", xb_json_count(xb_count_unverified(result)));
    case XB_DERIVED_FLEET:
        return fleet_keys(result);
    case XB_DERIVED_GPU_PEAKS:
        return gpu_peak_keys(at->record);
    case XB_DERIVED_LINK_PEAK:
        return one_key("peak_gb_per_s", link_peak(&result->machine->gpus, at->parent->index));
    case XB_DERIVED_HOST:
        return one_key("host", executor_host(result->machine, at->record));
    case XB_DERIVED_SPREAD:
        return spread_keys(at->record);
    case XB_DERIVED_PERCENTILES:
        return one_key("percentiles_ns", percentiles(at->record, &result->display));
    case XB_DERIVED_TRANSFER_PEAK:
        return transfer_peak_keys(result->machine, at->record);
    case XB_DERIVED_REQUEST_RATE:
        return one_key("operations_per_s", xb_json_figure(xb_requests_per_s(at->parent->record)));
    case XB_DERIVED_DISTRIBUTION:
        return distribution_keys(at);
    }
    return NULL;
}
