#include "report/incomplete.h"

#include <string.h>

#define MARK "This report is incomplete: "
#define METRIC_MARK "xferbench_" XB_INCOMPLETE_METRIC "{"
#define JSON_MARK "\n  \"complete\": false,\n"

/* A mark lies within so many bytes of a file's start, or of its end. */
enum { REACH_BYTES = 1024 };

static const struct {
    const struct xb_format *format;
    const char *before;
    const char *after;
} comments[] = {
    {&xb_text_format, "", ""},
    {&xb_cfg_format, "# ", ""},
    {&xb_html_format, "<!-- ", " -->"},
    {&xb_junit_format, "<!-- ", " -->"},
};

static bool has_run_a_test(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].outcome != XB_OUTCOME_SKIPPED)
            return true;
    return false;
}

const char *xb_why_incomplete(const struct xb_result *result)
{
    if (result->outcome == XB_OUTCOME_INVALID)
        return "the run was refused";
    if (result->kind == XB_RESULT_DRY_RUN)
        return "a dry run measures nothing";
    if (result->kind == XB_RESULT_TOPOLOGY)
        return NULL;
    if (result->outcome != XB_OUTCOME_INTERRUPTED && !has_run_a_test(result))
        return "no test ran";
    if (result->outcome == XB_OUTCOME_INTERRUPTED || result->cut_short)
        return "the run did not reach its end";
    return NULL;
}

bool xb_result_is_complete(const xb_result *result)
{
    return !xb_why_incomplete(result);
}

static const char *cause_to_mark(const struct xb_report *report, const struct xb_result *result)
{
    return report->flags & XB_REPORT_MARK_INCOMPLETE ? xb_why_incomplete(result) : NULL;
}

void xb_print_incomplete_mark(struct xb_text *text, const struct xb_report *report,
                              const struct xb_result *result)
{
    const char *cause = cause_to_mark(report, result);

    if (cause)
        xb_text_printf(text, MARK "%s.", cause);
}

void xb_write_incomplete_mark(struct xb_report *report, const struct xb_result *result)
{
    const char *cause = cause_to_mark(report, result);

    if (!cause)
        return;
    for (size_t c = 0; c < XB_COUNT(comments); c++)
        if (comments[c].format == report->format)
            xb_sink_line(&report->sink, "%s" MARK "%s.%s", comments[c].before, cause,
                         comments[c].after);
    /* Its columns are another program's, and readers of CSV pass over an empty line. */
    if (report->format == &xb_access_csv_format)
        xb_sink_put(&report->sink, "\n");
}

bool xb_report_is_marked_incomplete(const char *format, FILE *file)
{
    const bool is_json = strcmp(format, xb_json_format.name) == 0;
    char text[REACH_BYTES + 1] = "";

    if (is_json || fseek(file, -REACH_BYTES, SEEK_END) != 0)
        fseek(file, 0, SEEK_SET);

    const size_t length = fread(text, 1, REACH_BYTES, file);

    if (is_json || length == 0)
        return strstr(text, JSON_MARK) != NULL;

    const char *before_last = memrchr(text, '\n', length - 1);
    const char *last_line = before_last ? before_last + 1 : text;

    if (strcmp(format, xb_access_csv_format.name) == 0)
        return strcmp(last_line, "\n") == 0;
    if (strcmp(format, xb_prometheus_format.name) == 0)
        return strncmp(last_line, METRIC_MARK, strlen(METRIC_MARK)) == 0;
    return strstr(last_line, MARK) != NULL;
}
