/* The Prometheus format: the metrics of the run, its tests and their transfers, in base units. */
#include <string.h>
#include <time.h>

#include "analysis/ranks.h"
#include "base/clock.h"
#include "report/common/figures.h"
#include "report/common/incomplete.h"
#include "report/format.h"
#include "report/prometheus/writer.h"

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
         xb_measure_rate(&row->measure, XB_MEDIAN) * XB_BYTES_PER_GB},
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
         xb_measure_rate(&test->aggregate, XB_MEDIAN) * XB_BYTES_PER_GB},
        {"soak_rounds", "The rounds of a soak in which a test ran.",
         soak ? (double)soak->whole.rounds : NAN},
        {"soak_failed_rounds", "The rounds of a soak in which a test failed.",
         soak ? (double)soak->whole.failures : NAN},
        {"soak_first_failure_seconds", "How far into a soak a test first failed.",
         soak && soak->first_failure.round > 0 ? soak->first_failure.at_s : NAN},
    };

    return metrics[index];
}

static void write_metric(struct xb_prom_writer *prom, const struct xb_prom_labels *labels,
                         struct metric metric)
{
    xb_prom_family(prom, metric.name, metric.help);
    xb_prom_sample(prom, labels, metric.value);
}

/* Moves `prom->test` to the next test. After the last it is NULL again, and this returns false. */
static bool next_test(struct xb_prom_writer *prom)
{
    const size_t next = prom->test ? (size_t)(prom->test - prom->result->tests) + 1 : 0;

    prom->test = next < prom->result->test_count ? &prom->result->tests[next] : NULL;
    return prom->test != NULL;
}

static void write_transfers(struct xb_prom_writer *prom, size_t metric)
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

        const struct xb_prom_labels labels = {
            {{"transfer", index.text},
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

static void write_storage_info(struct xb_prom_writer *prom)
{
    xb_prom_family(prom, "transfer_storage_info", "Where a storage transfer ran, and how.");
    for (size_t t = 0; t < prom->test->transfer_count; t++) {
        const struct xb_transfer_result *row = &prom->test->transfers[t];
        const struct xb_storage_result *found = row->storage;
        const struct xb_number_text index = xb_real_token((double)t);

        if (!found)
            continue;

        const char *flush = found->flush_is_timed ? "true" : "false";
        const struct xb_prom_labels labels = {
            .items = {{"transfer", index.text},
                      {"storage_path", found->storage.path},
                      {"medium", xb_medium_names[found->storage.medium]},
                      {"file_system", found->storage.file_system},
                      {"device", found->storage.device},
                      {"engine", xb_io_engine_names[found->engine]},
                      {"data_path", xb_data_path_names[found->path]},
                      {"flush_timed", xb_writes_storage(&row->transfer) ? flush : NULL},
                      {"blank", found->is_blank ? "true" : NULL}}};

        xb_prom_sample(prom, &labels, 1);
    }
}

static struct xb_prom_labels test_labels(struct xb_prom_writer *prom)
{
    return (struct xb_prom_labels){
        .gpus = xb_transfer_gpu_labels(prom->result->machine, prom->test->transfers,
                                       prom->test->transfer_count, &prom->sink->arena)};
}

static void write_soak_figure(struct xb_prom_writer *prom, const char *statistic, double value)
{
    struct xb_prom_labels labels = test_labels(prom);

    labels.items[0].name = "statistic";
    labels.items[0].value = statistic;
    xb_prom_sample(prom, &labels, value);
}

static void write_soak_figures(struct xb_prom_writer *prom, enum xb_unit unit)
{
    const double scale = unit == XB_IN_NS ? 1 / (double)XB_NS_PER_S : 1e9;

    while (next_test(prom)) {
        const struct xb_soak_series *soak = prom->test->soak;

        if (!soak || soak->unit != unit)
            continue;
        write_soak_figure(prom, "lowest", soak->whole.lowest * scale);
        write_soak_figure(prom, "mean", soak->whole.mean * scale);
        write_soak_figure(prom, "highest", soak->whole.highest * scale);
    }
}

static void write_tests(struct xb_prom_writer *prom)
{
    static const char *const states[] = {"ok", "failed", "skipped", NULL};

    xb_prom_family(prom, "test_status", "1 for a test's status, 0 for the others.");
    while (next_test(prom)) {
        const struct xb_prom_labels labels = test_labels(prom);

        xb_prom_states(prom, &labels, "status", states, xb_outcome_name(prom->test->outcome));
    }
    for (size_t m = 0; m < TRANSFER_METRICS; m++)
        while (next_test(prom))
            write_transfers(prom, m);
    while (next_test(prom))
        write_storage_info(prom);
    for (size_t m = 0; m < TEST_METRICS; m++) {
        while (next_test(prom)) {
            const struct xb_prom_labels labels = test_labels(prom);

            write_metric(prom, &labels, test_metric(prom->test, m));
        }
    }
    xb_prom_family(prom, "soak_bytes_per_second", "A test's rate over the rounds of a soak.");
    write_soak_figures(prom, XB_IN_GB_PER_S);
    xb_prom_family(prom, "soak_latency_seconds", "A test's latency over the rounds of a soak.");
    write_soak_figures(prom, XB_IN_NS);
    xb_prom_family(prom, "soak_flops_per_second",
                   "A compute load's rate over the rounds of a soak.");
    write_soak_figures(prom, XB_IN_GFLOP_PER_S);
}

static double unix_time(const char *utc)
{
    struct tm parts = {0};

    return utc && strptime(utc, "%Y-%m-%dT%H:%M:%SZ", &parts) ? (double)timegm(&parts) : NAN;
}

static void write_metrics(struct xb_report *report, const struct xb_result *result)
{
    const struct xb_machine *machine = result->machine;
    const struct xb_prom_labels about = {
        .items = {{"version", result->version}, {"host", machine ? machine->host : NULL}}};
    const struct xb_prom_labels incomplete = {.items = {{"cause", xb_why_incomplete(result)}}};
    /* A dry run or a topology is "ok" without having tested anything. */
    const bool is_idle =
        result->outcome == XB_OUTCOME_OK && !xb_result_has_run(result) && !xb_is_fleet(result);
    struct xb_prom_writer prom = {.sink = &report->sink, .result = result};

    xb_prom_family(&prom, "run_info", "The program's version and the host's name.");
    xb_prom_sample(&prom, &about, 1);
    xb_prom_family(&prom, "run_status", "1 for the run's status, 0 for the others.");
    xb_prom_states(&prom, NULL, "status", xb_outcome_names,
                   is_idle ? "skipped" : xb_outcome_name(result->outcome));
    xb_prom_family(&prom, "run_start_timestamp_seconds", "When the run began, in Unix time.");
    xb_prom_sample(&prom, NULL, unix_time(result->started_utc));
    xb_prom_family(&prom, "run_duration_seconds", "How long the run took.");
    xb_prom_sample(&prom, NULL, xb_has_duration(result) ? result->elapsed_s : NAN);
    xb_prom_family(&prom, "run_simulated", "1 if the GPUs were simulated, and 0 if not.");
    xb_prom_sample(&prom, NULL, xb_result_is_simulated(result));
    xb_prom_health(&prom);
    if (result->kind != XB_RESULT_DRY_RUN)
        write_tests(&prom);
    xb_prom_family(&prom, XB_INCOMPLETE_METRIC, "Why the result is not complete.");
    if (incomplete.items[0].value)
        xb_prom_sample(&prom, &incomplete, 1);
}

const struct xb_format xb_prometheus_format = {
    .name = "prometheus",
    .extensions = {".prom"},
    .end = write_metrics,
};
