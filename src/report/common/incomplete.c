#include "report/common/incomplete.h"

#include <string.h>

#define MARK "This report is incomplete: "
#define METRIC_MARK "xferbench_" XB_INCOMPLETE_METRIC "{"
#define JSON_MARK "\n  \"complete\": false,\n"
#define JSON_DRY_RUN "\n  \"kind\": \"dry_run\",\n"
#define JSON_SKIPPED "\n  \"status\": \"skipped\",\n"
#define JSON_OUT_OF_TIME "\n  \"out_of_time\": true,\n"
#define JSON_NO_TESTS "\n  \"tests\": []"
#define CUT_SHORT "the run did not reach its end"
#define CUT_SHORT_EARLY CUT_SHORT ", and no test ran"

/* The mark of an incomplete report lies within this many bytes of the file's start or end. */
enum { EXCERPT_BYTES = 1024 };

static bool has_run_a_test(const struct xb_result *result)
{
    if (xb_network_of(result))
        return xb_network_of(result)->meeting_count > 0;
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
    if (result->kind == XB_RESULT_TOPOLOGY || xb_is_saved_fleet(result))
        return NULL;
    if (!has_run_a_test(result))
        return result->outcome == XB_OUTCOME_INTERRUPTED ? CUT_SHORT_EARLY : "no test ran";
    return result->outcome == XB_OUTCOME_INTERRUPTED || result->cut_short ? CUT_SHORT : NULL;
}

bool xb_result_is_complete(const xb_result *result)
{
    return !xb_why_incomplete(result);
}

const char *xb_incomplete_mark(struct xb_report *report, const struct xb_result *result)
{
    const char *cause =
        report->flags & XB_REPORT_MARK_INCOMPLETE ? xb_why_incomplete(result) : NULL;

    return cause ? xb_arena_printf(&report->sink.arena, MARK "%s.", cause) : NULL;
}

void xb_write_incomplete_mark(struct xb_report *report, const struct xb_result *result)
{
    const char *mark = xb_incomplete_mark(report, result);
    const struct xb_format *format = report->format;

    if (!mark)
        return;
    if (format->comment_start)
        xb_sink_line(&report->sink, "%s%s%s", format->comment_start, mark,
                     format->comment_end ? format->comment_end : "");
    /* Another program defines these columns, so the mark is an empty line, which readers skip. */
    if (format == &xb_access_csv_format)
        xb_sink_put(&report->sink, "\n");
}

struct excerpt {
    char text[EXCERPT_BYTES + 1];
};

static struct excerpt read_excerpt(FILE *file, bool of_end)
{
    struct excerpt excerpt;

    if (!of_end || fseek(file, -EXCERPT_BYTES, SEEK_END) != 0)
        fseek(file, 0, SEEK_SET);
    excerpt.text[fread(excerpt.text, 1, EXCERPT_BYTES, file)] = '\0';
    return excerpt;
}

static xb_report_content inspect_json(FILE *file)
{
    const struct excerpt start = read_excerpt(file, false);
    const struct excerpt end = read_excerpt(file, true);

    if (!strstr(start.text, JSON_MARK))
        return XB_CONTENT_COMPLETE;
    return strstr(start.text, JSON_DRY_RUN) ||
                   (strstr(start.text, JSON_SKIPPED) && !strstr(start.text, JSON_OUT_OF_TIME)) ||
                   strstr(end.text, JSON_NO_TESTS)
               ? XB_CONTENT_NO_TESTS
               : XB_CONTENT_UNFINISHED;
}

xb_report_content xb_report_inspect(const char *format, FILE *file)
{
    if (strcmp(format, xb_json_format.name) == 0)
        return inspect_json(file);

    const struct excerpt end = read_excerpt(file, true);
    const char *before_last = end.text[0] ? memrchr(end.text, '\n', strlen(end.text) - 1) : NULL;
    const char *last_line = before_last ? before_last + 1 : end.text;

    if (strcmp(format, xb_access_csv_format.name) == 0) {
        if (strcmp(last_line, "\n") != 0)
            return XB_CONTENT_COMPLETE;
        /* The first line is the header. */
        return strchr(end.text, '\n') == before_last ? XB_CONTENT_NO_TESTS : XB_CONTENT_UNFINISHED;
    }
    if (!strstr(last_line, strcmp(format, xb_prometheus_format.name) == 0 ? METRIC_MARK : MARK))
        return XB_CONTENT_COMPLETE;
    return strstr(last_line, CUT_SHORT) && !strstr(last_line, CUT_SHORT_EARLY)
               ? XB_CONTENT_UNFINISHED
               : XB_CONTENT_NO_TESTS;
}
