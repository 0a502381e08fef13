/* The columns of a run's CSV table. Rows of every level have the same columns. */
#include "report/csv/csv.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/ranks.h"
#include "machine/peaks.h"
#include "report/common/findings.h"
#include "settings/op_options.h"

static void write_latency(struct xb_csv *csv, const struct xb_csv_row *row)
{
    const struct xb_distribution *all = row->bin ? NULL : row->times;
    const struct xb_histogram *histogram = row->bin ? &row->times->histogram : NULL;
    double latency_ns = all ? all->median : NAN;

    if (row->cell_value)
        latency_ns = row->cell_value->latency_ns;
    if (row->sample && row->sample->run && xb_op_class(row->transfer->transfer.op)->has_latency)
        latency_ns = xb_run_latency_ns(row->sample->run);
    xb_csv_number(csv, "latency_ns", latency_ns);
    xb_csv_number(csv, "mean_latency_ns", all ? all->mean : NAN);
    xb_csv_number(csv, "p99_latency_ns", all ? all->p99 : NAN);
    xb_csv_text(csv, "step", row->cell_value ? row->cell_value->step : row->step);
    xb_csv_number(csv, "bin_from_ns", histogram ? histogram->edges[row->bin - 1] : NAN);
    xb_csv_number(csv, "bin_to_ns", histogram ? histogram->edges[row->bin] : NAN);
    xb_csv_number(csv, "bin_samples", histogram ? (double)histogram->counts[row->bin - 1] : NAN);
}

static double gflop_per_s_of(const struct xb_csv_row *row)
{
    const struct xb_op_run *run = row->sample ? row->sample->run : NULL;

    if (row->cell_value)
        return row->cell_value->gflop_per_s;
    if (run && row->transfer->gflop_per_s.count > 0)
        return (double)run->counts.operations / run->ns;
    return row->transfer && row->measure ? xb_gflop_per_s(row->transfer, XB_MEDIAN) : NAN;
}

static void write_op_columns(struct xb_csv *csv, const struct xb_csv_row *row)
{
    const struct xb_transfer *transfer = row->transfer ? &row->transfer->transfer : NULL;
    const struct xb_counts *counts =
        row->sample && row->sample->run ? &row->sample->run->counts : &row->counts;
    struct xb_text options = {0};
    struct xb_text throttles = {0};

    if (transfer)
        xb_print_options(&options, transfer, true);
    xb_print_known_throttles(&throttles, counts);
    xb_csv_built(csv, "options", &options);
    xb_csv_number(csv, "buffer_bytes", transfer ? (double)transfer->bytes : NAN);
    write_latency(csv, row);
    xb_csv_number(csv, "operations", xb_known((double)counts->operations));
    xb_csv_number(csv, "cycles", xb_known((double)counts->cycles));
    xb_csv_number(csv, "clock_mhz", xb_known(counts->clock_mhz));
    xb_csv_built(csv, "throttle_reasons", &throttles);
    xb_csv_truth(csv, "warm_up", row->sample != NULL, row->sample && row->sample->warm_up);
}

static void write_soak_columns(struct xb_csv *csv, const struct xb_soak_series *series,
                               const struct xb_soak_bucket *bucket)
{
    xb_csv_number(csv, "soak_from_s", bucket ? bucket->from_s : NAN);
    xb_csv_number(csv, "soak_to_s", bucket ? bucket->to_s : NAN);
    xb_csv_number(csv, "soak_rounds", bucket ? (double)bucket->rounds : NAN);
    xb_csv_number(csv, "soak_failures", bucket ? (double)bucket->failures : NAN);
    xb_csv_text(csv, "soak_unit", series && bucket ? xb_unit_keys[series->unit] : NULL);
    xb_csv_number(csv, "soak_lowest", bucket ? bucket->lowest : NAN);
    xb_csv_number(csv, "soak_mean", bucket ? bucket->mean : NAN);
    xb_csv_number(csv, "soak_highest", bucket ? bucket->highest : NAN);
}

static const char *name_of(const struct xb_csv_row *row)
{
    if (row->path)
        return row->path->name;
    if (row->finding)
        return row->finding->part;
    return row->test ? row->test->name : NULL;
}

static void write_identity(struct xb_csv *csv, const struct xb_result *result,
                           const struct xb_csv_row *row)
{
    const struct xb_test_result *test = row->test;
    const struct xb_sample *sample = row->sample;
    const xb_outcome outcome = row->pair ? row->pair->outcome : result->outcome;

    xb_csv_text(csv, "level", row->level);
    xb_csv_number(csv, "test", test ? (double)(test - result->tests) + 1 : NAN);
    xb_csv_text(csv, "name", name_of(row));
    xb_csv_text(csv, "status",
                row->cell_value ? xb_cell_status_name(row->cell_value->status)
                                : xb_outcome_name(test ? test->outcome : outcome));
    xb_csv_number(csv, "transfer",
                  test && row->transfer ? (double)(row->transfer - test->transfers) : NAN);
    xb_csv_number(csv, "iteration", sample && !sample->warm_up ? (double)sample->number : NAN);
}

static void write_route(struct xb_csv *csv, const struct xb_csv_row *row)
{
    const struct xb_transfer *transfer = row->transfer ? &row->transfer->transfer : NULL;
    struct xb_text sources = {0};
    struct xb_text destinations = {0};

    if (transfer) {
        xb_print_memories(&sources, transfer->sources, transfer->source_count);
        xb_print_memories(&destinations, transfer->destinations, transfer->destination_count);
    } else if (row->pair) {
        xb_print_memories(&sources, &(struct xb_memory){XB_MEMORY_DEVICE, row->pair->from}, 1);
        xb_print_memories(&destinations, &(struct xb_memory){XB_MEMORY_DEVICE, row->pair->to}, 1);
    }
    xb_csv_text(csv, "op", transfer ? xb_op_name(transfer->op) : NULL);
    xb_csv_built(csv, "src", &sources);
    xb_csv_text(csv, "executor", row->executor ? xb_executor_name(*row->executor).text : NULL);
    xb_csv_built(csv, "dst", &destinations);
    xb_csv_number(csv, "sub_executors", transfer ? (double)transfer->sub_executors : NAN);
}

/* The figures that rows of every level can have. */
struct headline {
    double bytes;
    double gb_per_s;
    double ns;
};

static struct headline headline_of(const struct xb_csv_row *row)
{
    const struct xb_measure *measure = row->measure;
    const struct xb_sample *sample = row->sample;

    if (row->cell_value)
        return (struct headline){xb_known((double)row->cell_value->bytes),
                                 row->cell_value->gb_per_s, row->cell_value->median_ns};
    if (row->path)
        return (struct headline){NAN, row->path->gb_per_s, NAN};
    if (sample)
        return (struct headline){sample->bytes, sample->bytes / sample->ns, sample->ns};
    if (!measure)
        return (struct headline){NAN, NAN, NAN};
    return (struct headline){xb_known((double)measure->bytes),
                             xb_summary_or_nan(&measure->gb_per_s).median,
                             xb_summary_or_nan(&measure->ns).median};
}

static void write_figures(struct xb_csv *csv, const struct xb_csv_row *row,
                          const struct xb_measure *all)
{
    const struct xb_summary rate = xb_summary_or_nan(&all->gb_per_s);
    const struct xb_summary ns = xb_summary_or_nan(&all->ns);
    const struct headline headline = headline_of(row);

    xb_csv_number(csv, "bytes", headline.bytes);
    xb_csv_number(csv, "gb_per_s", headline.gb_per_s);
    xb_csv_number(csv, "mean_gb_per_s", rate.mean);
    xb_csv_number(csv, "min_gb_per_s", rate.min);
    xb_csv_number(csv, "max_gb_per_s", rate.max);
    xb_csv_number(csv, "median_ns", headline.ns);
    xb_csv_number(csv, "mean_ns", ns.mean);
    xb_csv_number(csv, "min_ns", ns.min);
    xb_csv_number(csv, "max_ns", ns.max);
    xb_csv_number(csv, "spread", ns.spread);
    xb_csv_number(csv, "interval", ns.interval);
    xb_csv_number(csv, "iterations", xb_known((double)ns.count));
}

static enum xb_verdict verdict_of(const struct xb_csv_row *row)
{
    if (row->cell_value)
        return row->cell_value->verdict;
    if (row->pair)
        return row->pair->verdict;
    return row->transfer && row->measure ? row->transfer->verdict : XB_NOT_CHECKED;
}

static void write_details(struct xb_csv *csv, const struct xb_csv_row *row)
{
    const struct xb_transfer_result *transfer = row->measure ? row->transfer : NULL;
    const enum xb_verdict verdict = verdict_of(row);
    const char *group = row->test ? row->test->group : NULL;

    xb_csv_number(csv, "passes", transfer ? xb_known(transfer->passes) : NAN);
    xb_csv_number(csv, "buffers", transfer ? xb_known(transfer->buffers) : NAN);
    xb_csv_number(csv, "traffic_gb_per_s", transfer ? xb_traffic_gb_per_s(transfer) : NAN);
    xb_csv_number(csv, "overlap", row->test && !row->executor ? row->test->overlap : NAN);
    xb_csv_truth(csv, "verified", verdict != XB_NOT_CHECKED, verdict == XB_VERIFIED);
    xb_csv_text(csv, "kernel", transfer ? transfer->kernel : NULL);
    xb_csv_text(csv, "group", row->cell_value ? row->cell_value->cell->group : group);
    xb_csv_text(csv, "path", row->pair ? xb_peer_path_name(row->pair->path) : NULL);
}

static double peak_of(const struct xb_result *result, const struct xb_csv_row *row)
{
    if (row->cell_value)
        return row->cell_value->peak_gb_per_s;
    if (row->path)
        return row->path->judgements[XB_BASIS_PEAK].reference_gb_per_s;
    return row->transfer && row->measure
               ? xb_transfer_peak(result->machine, &row->transfer->transfer)
               : NAN;
}

static const char *health_of(const struct xb_result *result, const struct xb_csv_row *row)
{
    if (row->path || row->finding)
        return xb_health_names[row->path ? row->path->verdict : row->finding->verdict];
    return result->health && !row->test ? xb_health_names[result->health->verdict] : NULL;
}

static void write_judgement(struct xb_csv *csv, const struct xb_result *result,
                            const struct xb_csv_row *row)
{
    const struct xb_finding *finding = row->finding;
    struct xb_text observed = {0};

    for (size_t o = 0; finding && o < finding->observed_count; o++)
        xb_text_printf(&observed, "%s%s", o > 0 ? "|" : "", finding->observed[o]);
    xb_csv_number(csv, "peak_gb_per_s", peak_of(result, row));
    xb_csv_number(csv, "share_of_peak", headline_of(row).gb_per_s / peak_of(result, row));
    xb_csv_text(csv, "verdict", health_of(result, row));
    xb_csv_text(csv, "cause", finding ? finding->cause : NULL);
    xb_csv_built(csv, "observed", &observed);
    xb_csv_text(csv, "next", finding ? finding->next : NULL);
}

static void write_view_position(struct xb_csv *csv, const struct xb_csv_row *row)
{
    const struct xb_grid *grid = row->grid;

    xb_csv_text(csv, "view", grid ? grid->view->name : NULL);
    xb_csv_text(csv, "row", grid ? grid->rows[row->cell_value->row].label : NULL);
    xb_csv_text(csv, "column", grid ? grid->columns[row->cell_value->column].label : NULL);
}

static void write_percentiles(struct xb_csv *csv, const struct xb_display *display,
                              const struct xb_measure *measure)
{
    double *times = xb_percentiles_ns(measure, display);
    char column[32];

    csv->sink->out_of_memory |= !times;
    for (size_t p = 0; times && p < display->percentiles.count; p++) {
        xb_format(column, sizeof column, "p%" PRId64 "_ns", display->percentiles.items[p]);
        xb_csv_number(csv, column, times[p]);
    }
    free(times);
}

static void write_marks(struct xb_csv *csv, const struct xb_csv_row *row)
{
    enum xb_cache_use cache = XB_CACHE_UNKNOWN;

    if (row->cell_value)
        cache = row->cell_value->cache;
    else if (row->transfer)
        cache = row->transfer->cache;
    else if (row->test)
        cache = xb_test_cache(row->test);
    xb_csv_truth(csv, "cached", cache != XB_CACHE_UNKNOWN, cache == XB_CACHED);
    xb_csv_text(csv, "cell_note", row->cell_value ? row->cell_value->cell->note : NULL);
}

static void write_endpoint_ranks(struct xb_csv *csv, const struct xb_transfer *transfer)
{
    struct xb_text sources = {0};
    struct xb_text destinations = {0};

    for (uint32_t endpoint = 0; transfer && endpoint < xb_transfer_endpoint_count(transfer);
         endpoint++) {
        struct xb_text *list = endpoint < transfer->source_count ? &sources : &destinations;

        xb_text_printf(list, "%s%d", list->length > 0 ? " " : "",
                       xb_rank_of_endpoint(transfer, endpoint));
    }
    xb_csv_built(csv, "src_ranks", &sources);
    xb_csv_built(csv, "dst_ranks", &destinations);
}

static void write_cards(struct xb_csv *csv, const struct xb_finding *finding)
{
    static const char *const columns[] = {[XB_CARD_ADDRESS] = "pci_address",
                                          [XB_CARD_INDEX] = "vendor_index",
                                          [XB_CARD_UUID] = "uuid",
                                          [XB_CARD_SERIAL] = "serial",
                                          [XB_CARD_MODULE] = "module_id"};

    for (size_t c = 0; c < XB_COUNT(columns); c++)
        xb_csv_text(csv, columns[c],
                    xb_card_list(finding, (enum xb_card_fact)c, "|", &csv->sink->arena));
}

static int rank_of(const struct xb_csv_row *row)
{
    if (row->finding)
        return row->finding->rank;
    if (row->transfer)
        return row->transfer->transfer.ranks.executor;
    return row->executor ? row->rank : XB_ALL_RANKS;
}

void xb_csv_write_row(struct xb_sink *sink, const struct xb_result *result,
                      const struct xb_csv_row *row)
{
    static const struct xb_measure unmeasured = {0};
    const struct xb_measure *all = row->measure ? row->measure : &unmeasured;
    struct xb_csv csv = {.sink = sink, .header = !row->level};

    write_identity(&csv, result, row);
    write_route(&csv, row);
    write_figures(&csv, row, all);
    write_details(&csv, row);
    write_view_position(&csv, row);
    if (xb_has_ranks(result->machine))
        write_endpoint_ranks(&csv, row->transfer ? &row->transfer->transfer : NULL);
    xb_csv_common_columns(&csv, result, rank_of(row), row->reason, row->notes);
    write_op_columns(&csv, row);
    write_judgement(&csv, result, row);
    write_marks(&csv, row);
    if (result->soak)
        write_soak_columns(&csv, row->test ? row->test->soak : NULL, row->bucket);
    write_percentiles(&csv, &result->display, all);
    write_cards(&csv, row->finding);
    xb_csv_text(&csv, "transfer_name", row->transfer ? row->transfer->transfer.name : NULL);
    xb_csv_number(&csv, "blocks_per_s",
                  row->transfer && row->measure ? xb_blocks_per_s(row->transfer) : NAN);
    xb_csv_number(&csv, "gflop_per_s", gflop_per_s_of(row));
    if (xb_has_storage(result->machine))
        xb_csv_storage(&csv, row->measure ? row->transfer : NULL);
    xb_sink_put(sink, "\n");
}
