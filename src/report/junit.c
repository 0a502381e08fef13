/* The JUnit XML format: one suite. Its counts come first, so it is written whole at the end. */
#include <inttypes.h>

#include "analysis/fleet/fleet.h"
#include "report/common/figures.h"
#include "report/common/findings.h"
#include "report/common/incomplete.h"
#include "report/common/storage.h"
#include "report/common/words.h"
#include "report/format.h"

enum state { CASE_PASSED, CASE_FAILURE, CASE_SKIPPED, CASE_ERROR, CASE_STATES };

/* Starts zeroed. write_case frees its texts. */
struct test_case {
    enum state state;
    const char *class_name; /* what follows "xferbench." */
    const char *message;    /* why it did not pass; may be NULL */
    struct xb_text name;
    struct xb_text output; /* lines of figures and notes */
};

/* A run has a case for each test, and a healthcheck has one for each path, finding and host. */
static size_t case_count(const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;

    return health ? health->path_count + health->finding_count + health->member_count
                  : result->test_count;
}

static xb_health case_verdict(const struct xb_health_report *health, size_t index)
{
    if (index < health->path_count)
        return health->paths[index].verdict;
    index -= health->path_count;
    return index < health->finding_count ? health->findings[index].verdict
                                         : health->members[index - health->finding_count].verdict;
}

static enum state case_state(const struct xb_result *result, size_t index)
{
    static const enum state of_verdict[] = {[XB_HEALTH_NOT_JUDGED] = CASE_SKIPPED,
                                            [XB_HEALTH_PASS] = CASE_PASSED,
                                            [XB_HEALTH_WARN] = CASE_PASSED,
                                            [XB_HEALTH_FAIL] = CASE_FAILURE};
    const struct xb_health_report *health = result->health;

    if (health)
        return of_verdict[case_verdict(health, index)];
    if (result->tests[index].outcome == XB_OUTCOME_FAILED)
        return CASE_FAILURE;
    return result->tests[index].outcome == XB_OUTCOME_OK && result->kind != XB_RESULT_DRY_RUN
               ? CASE_PASSED
               : CASE_SKIPPED;
}

static void print_transfer(struct xb_text *text, const struct xb_result *result,
                           const struct xb_transfer_result *row)
{
    const double rate = xb_measure_rate(&row->measure, XB_MEDIAN);
    const double latency_ns = xb_latency_ns(row, XB_MEDIAN);
    const double fraction = result->machine ? xb_fraction_of_peak(result->machine, row) : NAN;

    xb_print_named_route(text, &row->transfer);
    if (xb_has_ranks(result->machine))
        xb_text_printf(text, " on %s", xb_host_of(result->machine, row->transfer.ranks.executor));
    xb_text_printf(text, ": %s", xb_op_name(row->transfer.op));
    if (isfinite(rate))
        xb_text_printf(text, ", %s at %s GB/s", xb_size_words(row->measure.bytes).text,
                       xb_rate_words(rate).text);
    if (row->gflop_per_s.count > 0)
        xb_text_printf(text, ", %s GFLOP/s", xb_rate_words(row->gflop_per_s.median).text);
    if (isfinite(fraction))
        xb_text_printf(text, ", %s of peak", xb_percent_words(fraction).text);
    if (isfinite(latency_ns))
        xb_text_printf(text, ", latency %s", xb_time_words(latency_ns).text);
    if (row->storage) {
        xb_print_storage_caveats(text, xb_storage_caveats(row));
        xb_print_requests(text, row);
        xb_print_storage_place(text, row);
    }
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
                       xb_rate_words(whole->highest).text, xb_unit_name(series->unit));
    xb_text_printf(text, "\n");
}

static void describe_test(const struct xb_result *result, size_t index, struct test_case *test_case)
{
    const struct xb_test_result *test = &result->tests[index];
    const double total = xb_measure_rate(&test->aggregate, XB_MEDIAN);

    test_case->class_name = result->preset ? result->preset : "tests";
    test_case->message = test->reason;
    if (!test->reason && result->kind == XB_RESULT_DRY_RUN)
        test_case->message = "a dry run measures nothing";
    /* Readers merge cases of one name, and a plan may hold the same test twice. */
    xb_text_printf(&test_case->name, "%zu: %s", index + 1, test->name);
    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_is_measured(&test->transfers[t].measure))
            print_transfer(&test_case->output, result, &test->transfers[t]);
    if (isfinite(total))
        xb_text_printf(&test_case->output, "total: %s GB/s by the wall clock%s\n",
                       xb_rate_words(total).text, xb_simulation_mark(result));
    if (test->soak)
        print_soak(&test_case->output, test->soak);
    for (size_t n = 0; n < test->notes.count; n++)
        xb_text_printf(&test_case->output, "note: %s\n", test->notes.items[n]);
}

static void describe_path(const struct xb_result *result, const struct xb_health_path *path,
                          struct test_case *test_case)
{
    test_case->class_name = "paths";
    test_case->message = path->reason;
    xb_text_printf(&test_case->name, "%s (%s)", path->name, path->kind);
    if (path->verdict == XB_HEALTH_WARN)
        xb_text_printf(&test_case->output, "warning: %s\n",
                       path->reason ? path->reason : path->name);
    if (isfinite(path->gb_per_s))
        xb_text_printf(&test_case->output, "%s GB/s in %u attempt%s%s%s\n",
                       xb_rate_words(path->gb_per_s).text, (unsigned)path->attempts,
                       xb_plural(path->attempts), xb_path_is_cached(result, path) ? ", cached" : "",
                       xb_simulation_mark(result));
    for (size_t b = 0; b < XB_BASES; b++) {
        const struct xb_judgement *judgement = &path->judgements[b];

        if (judgement->verdict != XB_HEALTH_NOT_JUDGED)
            xb_text_printf(&test_case->output, "%s of %s GB/s: %s\n", xb_basis_names[b],
                           xb_rate_words(judgement->reference_gb_per_s).text,
                           xb_health_names[judgement->verdict]);
    }
}

static void describe_finding(const struct xb_health_report *health,
                             const struct xb_finding *finding, struct test_case *test_case)
{
    struct xb_arena scratch = {0};

    test_case->class_name = "findings";
    test_case->message = finding->inferred ? finding->inferred : finding->cause;
    xb_text_printf(&test_case->name, "%s (%s)", finding->part, finding->cause);
    if (finding->verdict == XB_HEALTH_WARN)
        xb_text_printf(&test_case->output, "warning: %s\n", finding->part);
    for (size_t c = 0; c < finding->card_count; c++) {
        const char *card = xb_card_words(&finding->cards[c], &scratch);

        if (card[0])
            xb_text_printf(&test_case->output, "card: %s\n", card);
    }
    test_case->output.failed |= scratch.failed;
    xb_arena_free(&scratch);
    for (size_t o = 0; o < finding->observed_count; o++)
        xb_text_printf(&test_case->output, "observed: %s\n", finding->observed[o]);
    if (finding->inferred)
        xb_text_printf(&test_case->output, "inferred: %s\n", finding->inferred);
    if (finding->next)
        xb_text_printf(&test_case->output, "next: %s\n", finding->next);
    for (size_t p = 0; p < finding->path_count; p++)
        xb_text_printf(&test_case->output, "path: %s\n", health->paths[finding->paths[p]].name);
}

static void describe_member(const struct xb_fleet_member *member, struct test_case *test_case)
{
    struct xb_arena scratch = {0};

    test_case->class_name = "hosts";
    test_case->message = member->reason ? member->reason : "see its findings";
    xb_text_printf(&test_case->name, "%s", xb_member_name(member, &scratch));
    xb_text_printf(&test_case->output, "%s on %s: %s\n", member->hardware, member->started_utc,
                   xb_health_names[member->verdict]);
    test_case->name.failed |= scratch.failed;
    xb_arena_free(&scratch);
}

static void describe_case(const struct xb_result *result, size_t index, struct test_case *test_case)
{
    const struct xb_health_report *health = result->health;

    test_case->state = case_state(result, index);
    if (!health)
        describe_test(result, index, test_case);
    else if (index < health->path_count)
        describe_path(result, &health->paths[index], test_case);
    else if (index - health->path_count < health->finding_count)
        describe_finding(health, &health->findings[index - health->path_count], test_case);
    else
        describe_member(&health->members[index - health->path_count - health->finding_count],
                        test_case);
}

/* A parser would turn the blanks of an attribute into spaces, and a return anywhere into "\n". */
static const struct xb_quoting in_attribute[] = {
    {'&', "&amp;"},  {'<', "&lt;"},   {'>', "&gt;"},  {'"', "&quot;"},
    {'\n', "&#10;"}, {'\r', "&#13;"}, {'\t', "&#9;"}, {0}};
static const struct xb_quoting in_element[] = {
    {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'\n', "\n"}, {'\r', "&#13;"}, {'\t', "\t"}, {0}};

/* Writes nothing for NULL. */
static void write_attribute(struct xb_sink *sink, const char *name, const char *value)
{
    if (!value)
        return;
    xb_sink_print(sink, " %s=\"", name);
    xb_sink_quoted(sink, value, in_attribute);
    xb_sink_put(sink, "\"");
}

static void write_property(struct xb_sink *sink, const char *name, const char *value)
{
    if (!value)
        return;
    xb_sink_put(sink, "      <property");
    write_attribute(sink, "name", name);
    write_attribute(sink, "value", value);
    xb_sink_put(sink, "/>\n");
}

static void write_properties(struct xb_sink *sink, const struct xb_result *result)
{
    xb_sink_put(sink, "    <properties>\n");
    write_property(sink, "version", result->version);
    write_property(sink, "measured_by", result->measured_by);
    write_property(sink, "status",
                   result->kind == XB_RESULT_DRY_RUN && result->outcome == XB_OUTCOME_OK
                       ? "skipped"
                       : xb_outcome_name(result->outcome));
    write_property(sink, "reason", result->reason);
    write_property(sink, "verdict",
                   result->health ? xb_health_names[result->health->verdict] : NULL);
    write_property(sink, "simulated", xb_result_is_simulated(result) ? "true" : "false");
    if (xb_has_ranks(result->machine))
        write_property(sink, "ranks", xb_rank_words(result->machine, &sink->arena));
    for (size_t n = 0; n < result->notes.count; n++)
        write_property(sink, "note", result->notes.items[n]);
    xb_sink_put(sink, "    </properties>\n");
}

/* Frees the case's texts. */
static void write_case(struct xb_sink *sink, struct test_case *test_case)
{
    static const char *const tags[] = {[CASE_FAILURE] = "      <failure",
                                       [CASE_SKIPPED] = "      <skipped",
                                       [CASE_ERROR] = "      <error"};

    xb_sink_put(sink, "    <testcase classname=\"xferbench.");
    xb_sink_quoted(sink, test_case->class_name, in_attribute);
    xb_sink_put(sink, "\"");
    write_attribute(sink, "name", xb_text_string(&test_case->name));
    xb_sink_put(sink, ">\n");
    if (test_case->state != CASE_PASSED) {
        xb_sink_put(sink, tags[test_case->state]);
        write_attribute(sink, "message", test_case->message);
        xb_sink_put(sink, "/>\n");
    }
    if (test_case->output.length > 0) {
        xb_sink_put(sink, "      <system-out>");
        xb_sink_quoted(sink, xb_text_string(&test_case->output), in_element);
        xb_sink_put(sink, "</system-out>\n");
    }
    xb_sink_put(sink, "    </testcase>\n");
    xb_sink_release(sink, &test_case->name);
    xb_sink_release(sink, &test_case->output);
}

static void write_head(struct xb_sink *sink, const struct xb_result *result, const size_t *counts)
{
    xb_sink_put(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    xb_sink_print(sink,
                  "  <testsuite name=\"xferbench\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                  "skipped=\"%zu\"",
                  case_count(result) + counts[CASE_ERROR], counts[CASE_FAILURE], counts[CASE_ERROR],
                  counts[CASE_SKIPPED]);
    if (xb_has_duration(result))
        xb_sink_print(sink, " time=\"%.3f\"", result->elapsed_s);
    write_attribute(sink, "timestamp", result->started_utc);
    write_attribute(sink, "hostname", result->machine ? result->machine->host : NULL);
    xb_sink_put(sink, ">\n");
}

/* A run that is not complete, or judged nothing, has not passed. */
static bool needs_error(const struct xb_result *result, size_t failures)
{
    return xb_why_incomplete(result) ||
           (result->health && result->health->verdict == XB_HEALTH_NOT_JUDGED) ||
           (result->outcome == XB_OUTCOME_SKIPPED && result->reason) ||
           (result->outcome == XB_OUTCOME_FAILED && failures == 0);
}

static void write_suite(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;
    const size_t count = case_count(result);
    size_t counts[CASE_STATES] = {0};

    for (size_t c = 0; c < count; c++)
        counts[case_state(result, c)]++;
    counts[CASE_ERROR] = needs_error(result, counts[CASE_FAILURE]);
    write_head(sink, result, counts);
    write_properties(sink, result);
    for (size_t c = 0; c < count; c++) {
        struct test_case test_case = {0};

        describe_case(result, c, &test_case);
        write_case(sink, &test_case);
    }
    if (counts[CASE_ERROR] > 0) {
        struct test_case run = {.state = CASE_ERROR,
                                .class_name = "run",
                                .message =
                                    result->reason ? result->reason : xb_why_incomplete(result)};

        xb_text_printf(&run.name, "the run");
        write_case(sink, &run);
    }
    xb_sink_put(sink, "  </testsuite>\n</testsuites>\n");
}

const struct xb_format xb_junit_format = {
    .name = "junit",
    .extensions = {".xml"},
    .comment_start = "<!-- ",
    .comment_end = " -->",
    .end = write_suite,
};
