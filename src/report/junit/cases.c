#include <inttypes.h>

#include "analysis/peaks.h"
#include "analysis/ranks.h"
#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/junit/junit.h"

size_t xb_junit_case_count(const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;

    return health ? health->path_count + health->finding_count : result->test_count;
}

static enum xb_junit_state health_state(const struct xb_health_report *health, size_t index)
{
    const xb_health verdict = index < health->path_count
                                  ? health->paths[index].verdict
                                  : health->findings[index - health->path_count].verdict;

    if (verdict == XB_HEALTH_NOT_JUDGED)
        return XB_JUNIT_SKIPPED;
    return verdict == XB_HEALTH_FAIL ? XB_JUNIT_FAILURE : XB_JUNIT_PASSED;
}

enum xb_junit_state xb_junit_case_state(const struct xb_result *result, size_t index)
{
    if (result->health)
        return health_state(result->health, index);
    if (result->tests[index].outcome == XB_OUTCOME_FAILED)
        return XB_JUNIT_FAILURE;
    return result->tests[index].outcome == XB_OUTCOME_OK && result->kind != XB_RESULT_DRY_RUN
               ? XB_JUNIT_PASSED
               : XB_JUNIT_SKIPPED;
}

static void print_transfer(struct xb_text *text, const struct xb_result *result,
                           const struct xb_transfer_result *row)
{
    const double rate = xb_measure_rate(&row->measure, XB_MEDIAN);
    const double latency_ns = xb_latency_ns(row, XB_MEDIAN);
    const double share = result->machine ? xb_fraction_of_peak(result->machine, row) : NAN;

    xb_print_route(text, &row->transfer);
    if (xb_has_ranks(result->machine))
        xb_text_printf(text, " on %s", xb_host_of(result->machine, row->transfer.ranks.executor));
    xb_text_printf(text, ": %s", xb_op_name(row->transfer.op));
    if (isfinite(rate))
        xb_text_printf(text, ", %s at %s GB/s", xb_size_words(row->measure.bytes).text,
                       xb_rate_words(rate).text);
    if (isfinite(share))
        xb_text_printf(text, ", %s of peak", xb_percent_words(share).text);
    if (isfinite(latency_ns))
        xb_text_printf(text, ", latency %s", xb_time_words(latency_ns).text);
    if (row->cache == XB_CACHED)
        xb_text_printf(text, ", cached");
    if (row->verdict != XB_NOT_CHECKED)
        xb_text_printf(text, row->verdict == XB_VERIFIED ? ", verified" : ", wrong data");
    xb_text_printf(text, "%s\n", xb_simulation_mark(result));
}

static void print_soak(struct xb_text *text, const struct xb_soak_series *series)
{
    const struct xb_soak_bucket *whole = &series->whole;

    xb_text_printf(text, "soak: %" PRIu64 " of %" PRIu64 " rounds passed",
                   whole->rounds - whole->failures, whole->rounds);
    if (whole->measured > 0)
        xb_text_printf(text, "; lowest %s, mean %s, highest %s %s",
                       xb_rate_words(whole->lowest).text, xb_rate_words(whole->mean).text,
                       xb_rate_words(whole->highest).text, series->is_latency ? "ns" : "GB/s");
    xb_text_printf(text, "\n");
}

static void describe_test(const struct xb_result *result, size_t index, struct xb_junit_case *made)
{
    const struct xb_test_result *test = &result->tests[index];
    const double total = xb_measure_rate(&test->aggregate, XB_MEDIAN);

    made->family = result->preset ? result->preset : "tests";
    made->message = test->reason;
    if (!test->reason && result->kind == XB_RESULT_DRY_RUN)
        made->message = "a dry run measures nothing";
    /* Readers merge cases of one name, and a plan may hold the same test twice. */
    xb_text_printf(&made->name, "%zu: %s", index + 1, test->name);
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_is_measured(&test->transfers[t].measure))
            print_transfer(&made->output, result, &test->transfers[t]);
    if (isfinite(total))
        xb_text_printf(&made->output, "total: %s GB/s by the wall clock%s\n",
                       xb_rate_words(total).text, xb_simulation_mark(result));
    if (test->soak)
        print_soak(&made->output, test->soak);
    for (size_t n = 0; n < test->notes.count; n++)
        xb_text_printf(&made->output, "note: %s\n", test->notes.items[n]);
}

static void describe_path(const struct xb_result *result, const struct xb_health_path *path,
                          struct xb_junit_case *made)
{
    made->family = "paths";
    made->message = path->reason;
    xb_text_printf(&made->name, "%s (%s)", path->name, path->kind);
    if (path->verdict == XB_HEALTH_WARN)
        xb_text_printf(&made->output, "warning: %s\n", path->reason ? path->reason : path->name);
    if (isfinite(path->gb_per_s))
        xb_text_printf(&made->output, "%s GB/s in %u attempt%s%s%s\n",
                       xb_rate_words(path->gb_per_s).text, (unsigned)path->attempts,
                       xb_plural(path->attempts), xb_path_is_cached(result, path) ? ", cached" : "",
                       xb_simulation_mark(result));
    for (size_t b = 0; b < XB_BASES; b++) {
        const struct xb_judgement *judgement = &path->judgements[b];

        if (judgement->verdict != XB_HEALTH_NOT_JUDGED)
            xb_text_printf(&made->output, "%s of %s GB/s: %s\n", xb_basis_names[b],
                           xb_rate_words(judgement->reference_gb_per_s).text,
                           xb_health_names[judgement->verdict]);
    }
}

static void describe_finding(const struct xb_health_report *health,
                             const struct xb_finding *finding, struct xb_junit_case *made)
{
    made->family = "findings";
    made->message = finding->inferred ? finding->inferred : finding->cause;
    xb_text_printf(&made->name, "%s (%s)", finding->part, finding->cause);
    if (finding->verdict == XB_HEALTH_WARN)
        xb_text_printf(&made->output, "warning: %s\n", finding->part);
    for (size_t o = 0; o < finding->observed_count; o++)
        xb_text_printf(&made->output, "observed: %s\n", finding->observed[o]);
    if (finding->inferred)
        xb_text_printf(&made->output, "inferred: %s\n", finding->inferred);
    if (finding->next)
        xb_text_printf(&made->output, "next: %s\n", finding->next);
    for (size_t p = 0; p < finding->path_count; p++)
        xb_text_printf(&made->output, "path: %s\n", health->paths[finding->paths[p]].name);
}

void xb_junit_describe(const struct xb_result *result, size_t index, struct xb_junit_case *made)
{
    const struct xb_health_report *health = result->health;

    made->state = xb_junit_case_state(result, index);
    if (!health)
        describe_test(result, index, made);
    else if (index < health->path_count)
        describe_path(result, &health->paths[index], made);
    else
        describe_finding(health, &health->findings[index - health->path_count], made);
}
