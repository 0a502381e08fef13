/* The Prometheus format: the metrics of the run, its tests and their transfers, in base units. */
#include <string.h>
#include <time.h>

#include "analysis/fleet/standing.h"
#include "analysis/ranks.h"
#include "base/clock.h"
#include "report/common/figures.h"
#include "report/common/findings.h"
#include "report/common/gpu_labels.h"
#include "report/common/incomplete.h"
#include "report/format.h"

#define BYTES_PER_GB 1e9
#define MOST_LABELS 8

/*
 * Prometheus wants a family's samples together, so each family is begun once and then given them
 * all. A family that gets no sample is not written.
 */
struct writer {
    struct xb_sink *sink;
    const struct xb_result *result;
    const char *name;
    const char *help;
    bool headed;
    const struct xb_test_result *test; /* if set, the labels of each sample name this test */
};

/* The list ends at the first label without a name. A label whose value is NULL is left out. */
struct labels {
    struct {
        const char *name;
        const char *value;
    } items[MOST_LABELS];
    struct xb_gpu_labels gpus;
};

/* Begins a gauge, whose name gets "xferbench_" before it, unless that gauge is the current one. */
static void begin_family(struct writer *prom, const char *name, const char *help)
{
    prom->headed = prom->headed && strcmp(prom->name, name) == 0;
    prom->name = name;
    prom->help = help;
}

static void write_label(struct xb_sink *sink, const char *name, const char *value, size_t *written)
{
    static const struct xb_quoting quotings[] = {{'\\', "\\\\"}, {'"', "\\\""}, {'\n', "\\n"}, {0}};

    if (!value)
        return;
    xb_sink_print(sink, "%s%s=\"", (*written)++ == 0 ? "{" : ",", name);
    xb_sink_quoted(sink, value, quotings);
    xb_sink_put(sink, "\"");
}

static void write_line(struct writer *prom, const struct labels *labels, const char *state_label,
                       const char *state, double value)
{
    struct xb_sink *sink = prom->sink;
    size_t written = 0;

    if (!prom->headed) {
        xb_sink_line(sink, "# HELP xferbench_%s %s", prom->name, prom->help);
        xb_sink_line(sink, "# TYPE xferbench_%s gauge", prom->name);
    }
    prom->headed = true;
    xb_sink_print(sink, "xferbench_%s", prom->name);
    write_label(sink, "plan", prom->result->plan_id, &written);
    if (labels) {
        write_label(sink, "gpu", labels->gpus.gpu, &written);
        write_label(sink, "uuid", labels->gpus.uuid, &written);
        write_label(sink, "peer", labels->gpus.peer, &written);
    }
    write_label(sink, "preset", prom->result->preset, &written);
    if (prom->test) {
        /* The number keeps apart the series of tests that have the same name. */
        write_label(sink, "test",
                    xb_real_token((double)(prom->test - prom->result->tests) + 1).text, &written);
        write_label(sink, "name", prom->test->name, &written);
        write_label(sink, "retest", prom->test->retest_of > 0 ? "true" : NULL, &written);
    }
    for (size_t l = 0; labels && l < MOST_LABELS && labels->items[l].name; l++)
        write_label(sink, labels->items[l].name, labels->items[l].value, &written);
    write_label(sink, state_label, state, &written);
    xb_sink_line(sink, "%s %.*g", written > 0 ? "}" : "", XB_FIGURE_DIGITS, value);
}

/* Writes nothing for a value that is not finite. Every sample names the preset and the plan. */
static void write_sample(struct writer *prom, const struct labels *labels, double value)
{
    if (isfinite(value))
        write_line(prom, labels, NULL, NULL, value);
}

/* A sample for each of `states`, which NULL ends: 1 for `present`, and 0 for the others. */
static void write_states(struct writer *prom, const struct labels *labels, const char *label,
                         const char *const *states, const char *present)
{
    for (; *states; states++)
        write_line(prom, labels, label, *states, strcmp(*states, present) == 0);
}

enum path_figure { VERDICT, RATE, REFERENCES };

static void write_paths(struct writer *prom, const struct xb_gpu_labels *gpus,
                        enum path_figure figure)
{
    const struct xb_health_report *health = prom->result->health;

    for (size_t p = 0; gpus && p < health->path_count; p++) {
        const struct xb_health_path *path = &health->paths[p];
        const struct xb_number_text number = xb_real_token((double)p + 1);
        struct labels labels = {
            {{"path", number.text}, {"name", path->name}, {"kind", path->kind}, {"basis", NULL}},
            gpus[p]};

        if (figure == VERDICT)
            write_states(prom, &labels, "verdict", xb_health_names, xb_health_names[path->verdict]);
        if (figure == RATE)
            write_sample(prom, &labels, path->gb_per_s * BYTES_PER_GB);
        for (size_t b = 0; figure == REFERENCES && b < XB_BASES; b++) {
            labels.items[3].value = xb_basis_names[b];
            write_sample(prom, &labels, path->judgements[b].reference_gb_per_s * BYTES_PER_GB);
        }
    }
}

/* A host's position among saved results changes from day to day, so only a launcher's is a label.
 */
static struct labels member_labels(struct writer *prom, const struct xb_fleet_member *member)
{
    const int rank = member->launcher_rank;

    return (struct labels){
        .items = {{"rank", rank < 0 ? NULL : xb_arena_printf(&prom->sink->arena, "%d", rank)},
                  {"host", member->host}}};
}

static void write_fleet(struct writer *prom)
{
    const struct xb_health_report *health = prom->result->health;
    size_t omitted[XB_OMITTED_DAMAGED + 1] = {0};

    begin_family(prom, "health_rank_verdict",
                 "1 for a host's or rank's verdict, 0 for the others.");
    for (size_t m = 0; m < health->member_count; m++) {
        const struct labels labels = member_labels(prom, &health->members[m]);

        write_states(prom, &labels, "verdict", xb_health_names,
                     xb_health_names[health->members[m].verdict]);
    }
    begin_family(prom, "health_rank_fleet_ratio", "Its slowest path over the fleet's median.");
    for (size_t m = 0; m < health->member_count; m++) {
        const struct labels labels = member_labels(prom, &health->members[m]);

        write_sample(prom, &labels,
                     xb_standing_of(health, &health->members[m], XB_PATH_KINDS).of_median);
    }
    for (size_t o = 0; o < health->omitted_count; o++)
        omitted[health->omitted[o].cause]++;
    begin_family(prom, "fleet_files_left_out", "How many files gave the fleet nothing.");
    for (size_t c = 0; xb_is_saved_fleet(prom->result) && c < XB_COUNT(omitted); c++)
        write_sample(prom, &(struct labels){.items = {{"cause", xb_omission_names[c]}}},
                     (double)omitted[c]);
}

/* Writes only for a healthcheck. Paths and findings are numbered, since their names may repeat. */
static void write_health(struct writer *prom)
{
    const struct xb_health_report *health = prom->result->health;

    /* An alert on the verdict must fire when a healthcheck is refused, and not lose its series. */
    if (!health && !xb_is_healthcheck(prom->result))
        return;
    begin_family(prom, "health_verdict", "1 for the healthcheck's verdict, 0 for the others.");
    write_states(prom, NULL, "verdict", xb_health_names,
                 xb_health_names[health ? health->verdict : XB_HEALTH_NOT_JUDGED]);
    if (!health)
        return;

    const struct xb_gpu_labels *gpus = xb_path_gpu_labels(prom->result, &prom->sink->arena);

    write_fleet(prom);
    begin_family(prom, "health_path_verdict", "1 for a path's verdict, 0 for the others.");
    write_paths(prom, gpus, VERDICT);
    begin_family(prom, "health_path_bytes_per_second", "A path's rate in its best attempt.");
    write_paths(prom, gpus, RATE);
    begin_family(prom, "health_path_reference_bytes_per_second",
                 "A rate that a path was judged against.");
    write_paths(prom, gpus, REFERENCES);
    begin_family(prom, "health_finding_info",
                 "A faulty part, or what kept paths from being judged.");
    for (size_t f = 0; f < health->finding_count; f++) {
        const struct xb_finding *finding = &health->findings[f];
        const struct xb_number_text number = xb_real_token((double)f + 1);
        const struct labels host = xb_is_fleet(prom->result)
                                       ? member_labels(prom, &health->members[finding->rank])
                                       : (struct labels){0};
        const struct labels labels = {
            {{"finding", number.text},
             {"rank", host.items[0].value},
             {"host", host.items[1].value},
             {"part", finding->part},
             {"cause", finding->cause},
             {"verdict", xb_health_names[finding->verdict]},
             {"pci_address", xb_card_list(finding, XB_CARD_ADDRESS, ",", &prom->sink->arena)},
             {"vendor_index", xb_card_list(finding, XB_CARD_INDEX, ",", &prom->sink->arena)}},
            xb_finding_gpu_labels(prom->result->machine, finding, &prom->sink->arena)};

        write_sample(prom, &labels, 1);
    }
}

struct metric {
    const char *name;
    const char *help;
    double value; /* NaN if it was not measured */
};

enum { TRANSFER_METRICS = 11, TEST_METRICS = 4 };

static struct metric transfer_metric(const struct xb_machine *machine,
                                     const struct xb_transfer_result *row, size_t index)
{
    const struct xb_storage_result *storage = row->storage;
    const struct metric metrics[TRANSFER_METRICS] = {
        {"transfer_bytes_per_second", "A transfer's median rate.",
         xb_measure_rate(&row->measure, XB_MEDIAN) * BYTES_PER_GB},
        {"transfer_latency_seconds", "The median time of one operation.",
         xb_latency_ns(row, XB_MEDIAN) / (double)XB_NS_PER_S},
        {"transfer_operations_per_second", "A transfer's median rate of requests to storage.",
         xb_requests_per_s(row)},
        {"transfer_latency_p90_seconds", "The 90th percentile of a request to storage.",
         storage ? storage->p90_ns / (double)XB_NS_PER_S : NAN},
        {"transfer_latency_p99_seconds", "The 99th percentile of a request to storage.",
         storage ? storage->p99_ns / (double)XB_NS_PER_S : NAN},
        {"transfer_latency_p999_seconds", "The 99.9th percentile of a request to storage.",
         storage ? storage->p999_ns / (double)XB_NS_PER_S : NAN},
        {"transfer_blocks_per_second", "The median rate of a gather or a scatter.",
         xb_blocks_per_s(row)},
        {"transfer_flops_per_second", "A compute load's median rate of floating-point operations.",
         xb_gflop_per_s(row, XB_MEDIAN) * 1e9},
        {"transfer_peak_ratio", "A transfer's median rate over its path's peak.",
         machine ? xb_fraction_of_peak(machine, row) : NAN},
        {"transfer_cached", "1 if a cache could serve a transfer, 0 if not.",
         row->cache == XB_CACHE_UNKNOWN ? NAN : (double)(row->cache == XB_CACHED)},
        {"transfer_verified", "1 if the right data arrived, 0 if not.",
         row->verdict == XB_NOT_CHECKED ? NAN : (double)(row->verdict == XB_VERIFIED)},
    };

    return metrics[index];
}

static struct metric test_metric(const struct xb_test_result *test, size_t index)
{
    const struct xb_soak_series *soak = test->soak;
    const struct metric metrics[TEST_METRICS] = {
        {"test_bytes_per_second", "A test's median total rate, by the wall clock.",
         xb_measure_rate(&test->aggregate, XB_MEDIAN) * BYTES_PER_GB},
        {"soak_rounds", "The rounds of a soak in which a test ran.",
         soak ? (double)soak->whole.rounds : NAN},
        {"soak_failed_rounds", "The rounds of a soak in which a test failed.",
         soak ? (double)soak->whole.failures : NAN},
        {"soak_first_failure_seconds", "How far into a soak a test first failed.",
         soak && soak->first_failure.round > 0 ? soak->first_failure.at_s : NAN},
    };

    return metrics[index];
}

static void write_metric(struct writer *prom, const struct labels *labels, struct metric metric)
{
    begin_family(prom, metric.name, metric.help);
    write_sample(prom, labels, metric.value);
}

/* Moves `prom->test` to the next test. After the last it is NULL again, and this returns false. */
static bool next_test(struct writer *prom)
{
    const size_t next = prom->test ? (size_t)(prom->test - prom->result->tests) + 1 : 0;

    prom->test = next < prom->result->test_count ? &prom->result->tests[next] : NULL;
    return prom->test != NULL;
}

static void write_transfers(struct writer *prom, size_t metric)
{
    const struct xb_machine *machine = prom->result->machine;

    for (size_t t = 0; t < prom->test->transfer_count; t++) {
        const struct xb_transfer_result *row = &prom->test->transfers[t];
        const struct xb_number_text index = xb_real_token((double)t);
        const struct xb_number_text bytes = xb_real_token((double)row->transfer.bytes);
        const struct xb_number_text rank = xb_real_token(row->transfer.ranks.executor);
        const char *host = xb_host_of(machine, row->transfer.ranks.executor);
        struct xb_text route = {0};

        xb_print_route(&route, &row->transfer);

        const struct labels labels = {{{"transfer", index.text},
                                       {"transfer_name", row->transfer.name},
                                       {"route", xb_text_string(&route)},
                                       {"op", xb_op_name(row->transfer.op)},
                                       {"bytes", bytes.text},
                                       {"rank", xb_has_ranks(machine) ? rank.text : NULL},
                                       {"host", xb_has_ranks(machine) ? host : NULL}},
                                      xb_transfer_gpu_labels(machine, row, 1, &prom->sink->arena)};

        write_metric(prom, &labels, transfer_metric(machine, row, metric));
        xb_sink_release(prom->sink, &route);
    }
}

static void write_storage_info(struct writer *prom)
{
    begin_family(prom, "transfer_storage_info", "Where a storage transfer ran, and how.");
    for (size_t t = 0; t < prom->test->transfer_count; t++) {
        const struct xb_transfer_result *row = &prom->test->transfers[t];
        const struct xb_storage_result *found = row->storage;
        const struct xb_number_text index = xb_real_token((double)t);

        if (!found)
            continue;

        const char *flush = found->flush_is_timed ? "true" : "false";
        const struct labels labels = {
            .items = {{"transfer", index.text},
                      {"storage_path", found->storage.path},
                      {"medium", xb_medium_names[found->storage.medium]},
                      {"file_system", found->storage.file_system},
                      {"device", found->storage.device},
                      {"engine", xb_io_engine_names[found->engine]},
                      {"data_path", xb_data_path_names[found->path]},
                      {"flush_timed", xb_writes_storage(&row->transfer) ? flush : NULL}}};

        write_sample(prom, &labels, 1);
    }
}

static struct labels test_labels(struct writer *prom)
{
    return (struct labels){
        .gpus = xb_transfer_gpu_labels(prom->result->machine, prom->test->transfers,
                                       prom->test->transfer_count, &prom->sink->arena)};
}

static void write_soak_figure(struct writer *prom, const char *statistic, double value)
{
    struct labels labels = test_labels(prom);

    labels.items[0].name = "statistic";
    labels.items[0].value = statistic;
    write_sample(prom, &labels, value);
}

static void write_soak_figures(struct writer *prom, bool of_latency)
{
    const double scale = of_latency ? 1 / (double)XB_NS_PER_S : BYTES_PER_GB;

    while (next_test(prom)) {
        const struct xb_soak_series *soak = prom->test->soak;

        if (!soak || soak->is_latency != of_latency)
            continue;
        write_soak_figure(prom, "lowest", soak->whole.lowest * scale);
        write_soak_figure(prom, "mean", soak->whole.mean * scale);
        write_soak_figure(prom, "highest", soak->whole.highest * scale);
    }
}

static void write_tests(struct writer *prom)
{
    static const char *const states[] = {"ok", "failed", "skipped", NULL};

    begin_family(prom, "test_status", "1 for a test's status, 0 for the others.");
    while (next_test(prom)) {
        const struct labels labels = test_labels(prom);

        write_states(prom, &labels, "status", states, xb_outcome_name(prom->test->outcome));
    }
    for (size_t m = 0; m < TRANSFER_METRICS; m++)
        while (next_test(prom))
            write_transfers(prom, m);
    while (next_test(prom))
        write_storage_info(prom);
    for (size_t m = 0; m < TEST_METRICS; m++) {
        while (next_test(prom)) {
            const struct labels labels = test_labels(prom);

            write_metric(prom, &labels, test_metric(prom->test, m));
        }
    }
    begin_family(prom, "soak_bytes_per_second", "A test's rate over the rounds of a soak.");
    write_soak_figures(prom, false);
    begin_family(prom, "soak_latency_seconds", "A test's latency over the rounds of a soak.");
    write_soak_figures(prom, true);
}

static double unix_time(const char *utc)
{
    struct tm parts = {0};

    return utc && strptime(utc, "%Y-%m-%dT%H:%M:%SZ", &parts) ? (double)timegm(&parts) : NAN;
}

static void write_metrics(struct xb_report *report, const struct xb_result *result)
{
    const struct xb_machine *machine = result->machine;
    const struct labels about = {
        .items = {{"version", result->version}, {"host", machine ? machine->host : NULL}}};
    const struct labels incomplete = {.items = {{"cause", xb_why_incomplete(result)}}};
    /* A dry run or a topology is "ok" without having tested anything. */
    const bool is_idle =
        result->outcome == XB_OUTCOME_OK && !xb_result_has_run(result) && !xb_is_fleet(result);
    struct writer prom = {.sink = &report->sink, .result = result};

    begin_family(&prom, "run_info", "The program's version and the host's name.");
    write_sample(&prom, &about, 1);
    begin_family(&prom, "run_status", "1 for the run's status, 0 for the others.");
    write_states(&prom, NULL, "status", xb_outcome_names,
                 is_idle ? "skipped" : xb_outcome_name(result->outcome));
    begin_family(&prom, "run_start_timestamp_seconds", "When the run began, in Unix time.");
    write_sample(&prom, NULL, unix_time(result->started_utc));
    begin_family(&prom, "run_duration_seconds", "How long the run took.");
    write_sample(&prom, NULL, xb_has_duration(result) ? result->elapsed_s : NAN);
    begin_family(&prom, "run_simulated", "1 if the GPUs were simulated, and 0 if not.");
    write_sample(&prom, NULL, xb_result_is_simulated(result));
    write_health(&prom);
    if (result->kind != XB_RESULT_DRY_RUN)
        write_tests(&prom);
    begin_family(&prom, XB_INCOMPLETE_METRIC, "Why the result is not complete.");
    if (incomplete.items[0].value)
        write_sample(&prom, &incomplete, 1);
}

const struct xb_format xb_prometheus_format = {
    .name = "prometheus",
    .extensions = {".prom"},
    .end = write_metrics,
};
