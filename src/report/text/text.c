/* The text format: the frame around each test, the notes and the summary. */
#include "report/text/text.h"

#include <inttypes.h>

#include "analysis/advice/advice.h"
#include "report/format.h"

static void write_topology(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_machine *machine = result->machine;

    xb_text_table(sink, xb_rank_table(machine));
    xb_text_table(sink, xb_node_table(machine));
    xb_text_table(sink, xb_distance_table(machine));
    xb_text_table(sink, xb_gpu_table(machine, XB_FOR_TEXT));
    xb_text_table(sink, xb_identity_table(machine));
    xb_text_table(sink, xb_hop_table(result));
    xb_text_table(sink, xb_peak_table(machine));
    xb_text_table(sink, xb_nic_table(machine));
    xb_text_table(sink, xb_unused_nic_table(machine));
    xb_text_table(sink, xb_storage_table(machine));
    xb_text_table(sink, xb_lost_gpu_table(machine));
    xb_text_table(sink, xb_link_table(machine));
}

static void write_new_run_notes(struct xb_report *report, const struct xb_result *result)
{
    for (; report->notes_written < result->notes.count; report->notes_written++)
        if (!(report->flags & XB_REPORT_NO_NOTES))
            xb_sink_line(&report->sink, "Note      %s", result->notes.items[report->notes_written]);
}

static void write_test_notes(struct xb_sink *sink, const struct xb_result *result)
{
    struct xb_test_note *note;

    for (size_t left = xb_test_notes(result, &sink->arena, &note); left-- > 0; note++)
        xb_sink_line(sink, "Note      test%s %s: %s", xb_plural(note->test_count), note->tests,
                     note->text);
}

bool xb_result_is_brief(const xb_result *result)
{
    const bool has_short_form = xb_is_healthcheck(result) || xb_has_advice(result);

    return has_short_form && result->kind == XB_RESULT_RUN && result->machine &&
           !xb_has_ranks(result->machine) && !result->display.show_details &&
           !result->display.show_iterations;
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    if (xb_is_saved_fleet(result))
        return;
    xb_text_head(&report->sink, result);
    if (!xb_result_is_brief(result))
        write_new_run_notes(report, result);
    if (result->machine && result->kind == XB_RESULT_TOPOLOGY)
        write_topology(&report->sink, result);
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    const struct xb_test_result *test = &result->tests[index];
    struct xb_sink *sink = &report->sink;

    if (result->kind == XB_RESULT_PEERCHECK || xb_result_is_brief(result) ||
        xb_is_summarised(result, test))
        return;
    xb_sink_put(sink, "\n");
    xb_sink_lines(sink, test->echo);
    xb_sink_line(sink, "Test %zu%s: %s", index + 1, xb_simulation_mark(result), test->name);
    xb_text_test(sink, result, test);
    if (test->outcome != XB_OUTCOME_OK)
        xb_sink_line(sink, "  %s: %s", test->outcome == XB_OUTCOME_SKIPPED ? "Skipped" : "FAILED",
                     test->reason ? test->reason : "no reason was recorded");
}

/* Leaves out the outcomes that no test had: scripts search a good run's output for "fail". */
static void write_outcome_counts(struct xb_sink *sink, const struct xb_result *result)
{
    /* In a judged run it is paths that pass, and a test may have run well on one that fails. */
    const char *ran = result->health ? "ran" : "passed";
    const char *separator = ": ";
    size_t unmeasured = 0;

    for (size_t t = 0; t < result->test_count; t++)
        unmeasured += xb_was_not_measured(result, t);

    const struct {
        size_t count;
        const char *words;
    } outcomes[] = {
        {xb_count_tests(result, XB_OUTCOME_OK),
         result->kind == XB_RESULT_DRY_RUN ? "would run" : ran},
        {xb_count_tests(result, XB_OUTCOME_FAILED) - unmeasured, "failed"},
        {unmeasured, "not measured"},
        {xb_count_tests(result, XB_OUTCOME_SKIPPED), "skipped"},
    };

    for (size_t o = 0; o < XB_COUNT(outcomes); o++) {
        if (outcomes[o].count == 0)
            continue;
        xb_sink_print(sink, "%s%zu %s", separator, outcomes[o].count, outcomes[o].words);
        separator = ", ";
    }
}

static void write_summary(struct xb_sink *sink, const struct xb_result *result)
{
    const uint64_t planned = XB_GREATER(result->planned_tests, result->test_count);

    if (result->kind == XB_RESULT_DRY_RUN)
        xb_sink_print(sink, "Dry run of ");
    else if (result->outcome == XB_OUTCOME_INTERRUPTED)
        xb_sink_print(sink, "Interrupted after ");
    if (planned > result->test_count)
        xb_sink_print(sink, "%zu of ", result->test_count);
    xb_sink_print(sink, "%" PRIu64 " test%s", planned, xb_plural(planned));
    if (xb_has_duration(result))
        xb_sink_print(sink, " in %.*f s", result->elapsed_s < 0.01 ? 4 : 2, result->elapsed_s);
    xb_sink_print(sink, "%s", xb_simulation_mark(result));
    write_outcome_counts(sink, result);
}

static void write_round_count(struct xb_sink *sink, const struct xb_result *result)
{
    const uint32_t rounds = xb_network_rounds(xb_network_of(result));

    xb_sink_print(sink, "%s%u round%s in %.2f s",
                  result->outcome == XB_OUTCOME_INTERRUPTED ? "Interrupted after " : "", rounds,
                  xb_plural(rounds), result->elapsed_s);
}

/* Writes what needs the figures of every test: views, a peer check's pairs, and a verdict. */
static void write_overview(struct xb_sink *sink, const struct xb_result *result)
{
    if (xb_is_fleet(result)) {
        xb_text_table(sink, xb_peer_table(result, XB_FOR_TEXT));
        xb_text_fleet(sink, result);
        return;
    }
    if (result->health && xb_result_is_brief(result)) {
        xb_text_brief_health(sink, result);
        return;
    }
    if (result->kind == XB_RESULT_PEERCHECK) {
        xb_text_peer_check(sink, result);
    } else if (result->kind == XB_RESULT_RUN && result->view_count > 0) {
        if (!(xb_result_is_brief(result) && xb_has_advice(result)))
            xb_text_views(sink, result);
        xb_text_failures(sink, result, SIZE_MAX);
    }
    if (result->health)
        xb_text_health(sink, result);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;
    const bool is_one_screen =
        xb_result_is_brief(result) && result->health && result->health->verdict == XB_HEALTH_PASS;

    if (result->kind == XB_RESULT_TOPOLOGY)
        return;
    write_overview(sink, result);
    xb_text_advice(sink, result);
    if (xb_is_saved_fleet(result))
        return;
    xb_text_soak(sink, result);
    xb_sink_put(sink, is_one_screen ? "" : "\n");
    xb_sink_lines(sink, result->last_echo);
    write_new_run_notes(report, result);
    if (!(report->flags & XB_REPORT_NO_NOTES))
        write_test_notes(sink, result);
    if (xb_network_of(result))
        write_round_count(sink, result);
    else if (result->machine || result->test_count > 0)
        write_summary(sink, result);
    else
        xb_sink_print(sink, "Nothing ran");
    if (result->reason && result->outcome != XB_OUTCOME_INTERRUPTED)
        xb_sink_print(sink, " (%s)", result->reason);
    else if (is_one_screen)
        xb_sink_print(sink, "; --show-details shows every path");
    else if (xb_result_is_brief(result) && xb_has_advice(result))
        xb_sink_print(sink, "; --show-details shows every figure");
    xb_sink_put(sink, "\n");
}

const struct xb_format xb_text_format = {
    .name = "text",
    .extensions = {".txt", ".log"},
    .in_parts = true,
    .comment_start = "",
    .begin = begin,
    .test = write_test,
    .end = end,
};
