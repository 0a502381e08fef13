/* The JUnit XML format: one suite. Its counts come first, so it is written whole at the end. */
#include "report/junit/junit.h"
#include "report/common/ranks.h"

#include "report/common/figures.h"
#include "report/common/incomplete.h"
#include "report/common/quoting.h"
#include "report/format.h"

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
    xb_sink_put(sink, " ");
    xb_sink_put(sink, name);
    xb_sink_put(sink, "=\"");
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
    write_property(sink, "status",
                   result->kind == XB_RESULT_DRY_RUN && result->outcome == XB_OUTCOME_OK
                       ? "skipped"
                       : xb_outcome_name(result->outcome));
    write_property(sink, "reason", result->reason);
    write_property(sink, "verdict",
                   result->health ? xb_health_names[result->health->verdict] : NULL);
    write_property(sink, "simulated", xb_is_simulated(result) ? "true" : "false");
    if (xb_has_ranks(result->machine)) {
        struct xb_text ranks = {0};

        xb_print_ranks(&ranks, result->machine);
        write_property(sink, "ranks", xb_text_string(&ranks));
        xb_sink_release(sink, &ranks);
    }
    for (size_t n = 0; n < result->notes.count; n++)
        write_property(sink, "note", result->notes.items[n]);
    xb_sink_put(sink, "    </properties>\n");
}

/* Frees the case's texts. */
static void write_case(struct xb_sink *sink, struct xb_junit_case *made)
{
    static const char *const tags[] = {[XB_JUNIT_FAILURE] = "      <failure",
                                       [XB_JUNIT_SKIPPED] = "      <skipped",
                                       [XB_JUNIT_ERROR] = "      <error"};

    xb_sink_put(sink, "    <testcase classname=\"xferbench.");
    xb_sink_quoted(sink, made->family, in_attribute);
    xb_sink_put(sink, "\"");
    write_attribute(sink, "name", xb_text_string(&made->name));
    xb_sink_put(sink, ">\n");
    if (made->state != XB_JUNIT_PASSED) {
        xb_sink_put(sink, tags[made->state]);
        write_attribute(sink, "message", made->message);
        xb_sink_put(sink, "/>\n");
    }
    if (made->output.length > 0) {
        xb_sink_put(sink, "      <system-out>");
        xb_sink_quoted(sink, xb_text_string(&made->output), in_element);
        xb_sink_put(sink, "</system-out>\n");
    }
    xb_sink_put(sink, "    </testcase>\n");
    xb_sink_release(sink, &made->name);
    xb_sink_release(sink, &made->output);
}

static void write_head(struct xb_sink *sink, const struct xb_result *result, const size_t *counts)
{
    char text[192];

    xb_sink_put(sink, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    xb_sink_put(sink, xb_format(text, sizeof text,
                                "  <testsuite name=\"xferbench\" tests=\"%zu\" failures=\"%zu\" "
                                "errors=\"%zu\" skipped=\"%zu\"",
                                xb_junit_case_count(result) + counts[XB_JUNIT_ERROR],
                                counts[XB_JUNIT_FAILURE], counts[XB_JUNIT_ERROR],
                                counts[XB_JUNIT_SKIPPED]));
    if (xb_has_run(result))
        write_attribute(sink, "time", xb_format(text, sizeof text, "%.3f", result->elapsed_s));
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
    const size_t count = xb_junit_case_count(result);
    size_t counts[XB_JUNIT_STATES] = {0};

    for (size_t c = 0; c < count; c++)
        counts[xb_junit_case_state(result, c)]++;
    counts[XB_JUNIT_ERROR] = needs_error(result, counts[XB_JUNIT_FAILURE]);
    write_head(sink, result, counts);
    write_properties(sink, result);
    for (size_t c = 0; c < count; c++) {
        struct xb_junit_case made = {0};

        xb_junit_describe(result, c, &made);
        write_case(sink, &made);
    }
    if (counts[XB_JUNIT_ERROR] > 0) {
        struct xb_junit_case run = {.state = XB_JUNIT_ERROR,
                                    .family = "run",
                                    .message = result->reason ? result->reason
                                                              : xb_why_incomplete(result)};

        xb_text_printf(&run.name, "the run");
        write_case(sink, &run);
    }
    xb_sink_put(sink, "  </testsuite>\n</testsuites>\n");
}

const struct xb_format xb_junit_format = {
    .name = "junit",
    .extensions = {".xml"},
    .end = write_suite,
};
