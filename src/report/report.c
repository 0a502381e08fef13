/* The public calls that choose a format, and write a result or a comparison in it. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "report/common/incomplete.h"
#include "report/compare/compare.h"
#include "report/format.h"

static const struct xb_format *const formats[] = {&xb_text_format,
                                                  &xb_csv_format,
                                                  &xb_json_format,
                                                  &xb_cfg_format,
                                                  &xb_access_csv_format,
                                                  &xb_html_format,
                                                  &xb_junit_format,
                                                  &xb_prometheus_format,
                                                  &xb_line_format,
                                                  &xb_transferbench_format,
                                                  &xb_transferbench_csv_format,
                                                  &xb_nvbandwidth_format,
                                                  &xb_nvbandwidth_json_format,
                                                  &xb_nvbandwidth_perf_format,
                                                  &xb_nccl_tests_format};

const char *xb_format_name(size_t index)
{
    return index < XB_COUNT(formats) ? formats[index]->name : NULL;
}

/* The longest extension wins, since ".access.csv" ends in ".csv". */
const char *xb_format_for_path(const char *path)
{
    const size_t path_length = strlen(path);
    const char *name = NULL;
    size_t longest = 0;

    for (size_t f = 0; f < XB_COUNT(formats); f++) {
        for (const char *const *extension = formats[f]->extensions; *extension; extension++) {
            const size_t length = strlen(*extension);

            if (length > longest && length <= path_length &&
                strcasecmp(path + path_length - length, *extension) == 0) {
                name = formats[f]->name;
                longest = length;
            }
        }
    }
    return name;
}

static xb_status find_format(const char *name, const struct xb_format **format, xb_error *error)
{
    struct xb_suggestion suggestion = {.typed = name};
    struct xb_text names = {0};

    for (size_t f = 0; f < XB_COUNT(formats); f++) {
        if (strcmp(name, formats[f]->name) == 0) {
            *format = formats[f];
            return XB_OK;
        }
    }
    for (size_t f = 0; f < XB_COUNT(formats); f++) {
        xb_suggest(&suggestion, formats[f]->name);
        xb_text_printf(&names, "%s%s", f > 0 ? ", " : "", formats[f]->name);
    }
    xb_error_set(error, XB_ERROR_INPUT, "unknown format '%s'", name);
    xb_error_hint(error, "the formats are %s", xb_text_string(&names));
    xb_text_free(&names);
    return xb_hint_nearest(suggestion.best, error);
}

xb_status xb_report_open(const char *format, unsigned flags, FILE *stream, xb_report **report,
                         xb_error *error)
{
    const struct xb_format *found = NULL;

    XB_TRY(find_format(format, &found, error));
    if (flags & ~(XB_REPORT_NO_NOTES | XB_REPORT_COLOUR | XB_REPORT_BARS | XB_REPORT_UNFINISHED |
                  XB_REPORT_MARK_INCOMPLETE))
        return XB_FAIL(error, XB_ERROR_INPUT, "unknown report flags 0x%x", flags);

    struct xb_report *opened = malloc(sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    *opened = (struct xb_report){
        .format = found,
        .flags = flags,
        .sink = {.stream = stream,
                 .colour = flags & XB_REPORT_COLOUR,
                 .bars = flags & XB_REPORT_BARS},
        .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0),
    };
    if (!opened->c_locale) {
        free(opened);
        return XB_OUT_OF_MEMORY(error);
    }
    *report = opened;
    return XB_OK;
}

/* Returns a shallow copy of a running result, marked as unfinished. */
static struct xb_result as_unfinished(xb_report *report, const xb_result *result)
{
    struct xb_result copy = *result;

    for (; report->tests_seen < result->test_count; report->tests_seen++)
        report->has_failure |= result->tests[report->tests_seen].outcome == XB_OUTCOME_FAILED;
    copy.outcome = report->has_failure ? XB_OUTCOME_FAILED : XB_OUTCOME_INTERRUPTED;
    copy.reason = xb_arena_printf(&report->sink.arena, "unfinished: saved after %zu test%s",
                                  result->test_count, xb_plural(result->test_count));
    copy.cut_short = true;
    copy.health = NULL;
    return copy;
}

static xb_status advance(xb_report *report, const xb_result *given, bool to_end, xb_error *error)
{
    const struct xb_format *format = report->format;
    const bool is_unfinished = report->flags & XB_REPORT_UNFINISHED;
    const struct xb_result copy =
        is_unfinished ? as_unfinished(report, given) : (struct xb_result){0};
    const struct xb_result *result = is_unfinished ? &copy : given;
    locale_t saved_locale = uselocale(report->c_locale);

    report->sink.borders = result->display.show_borders;
    if (!report->begun && format->begin)
        format->begin(report, result);
    report->begun = true;
    while (format->test && report->tests_written < result->test_count &&
           xb_sink_is_sound(&report->sink))
        format->test(report, result, report->tests_written++);
    if (to_end && format->end)
        format->end(report, result);
    if (to_end)
        xb_write_incomplete_mark(report, result);
    uselocale(saved_locale);
    return xb_sink_flush(&report->sink, error);
}

xb_status xb_report_update(xb_report *report, const xb_result *result, xb_error *error)
{
    const bool in_parts = report->format->in_parts || (report->format == &xb_json_format &&
                                                       (report->flags & XB_REPORT_UNFINISHED));

    return in_parts ? advance(report, result, false, error) : XB_OK;
}

xb_status xb_report_finish(xb_report *report, const xb_result *result, xb_error *error)
{
    return advance(report, result, true, error);
}

xb_status xb_report_write_ending(const xb_report *report, const xb_result *result, FILE *stream,
                                 xb_error *error)
{
    struct xb_report copy = *report;

    copy.sink.stream = stream;
    return advance(&copy, result, true, error);
}

void xb_report_close(xb_report *report)
{
    if (report)
        freelocale(report->c_locale);
    free(report);
}

xb_status xb_report_write(const xb_result *result, const char *format, unsigned flags, FILE *stream,
                          xb_error *error)
{
    xb_report *report = NULL;

    XB_TRY(xb_report_open(format, flags, stream, &report, error));

    const xb_status status = xb_report_finish(report, result, error);

    xb_report_close(report);
    return status;
}

static const struct {
    const char *name;
    xb_comparison_writer *write;
} comparison_formats[] = {
    {"text", xb_comparison_text}, {"csv", xb_comparison_csv}, {"json", xb_comparison_json}};

xb_status xb_comparison_write(const xb_comparison *comparison, const char *format, FILE *stream,
                              xb_error *error)
{
    struct xb_sink sink = {.stream = stream, .borders = true};
    size_t f = 0;

    while (f < XB_COUNT(comparison_formats) && strcmp(format, comparison_formats[f].name) != 0)
        f++;
    if (f == XB_COUNT(comparison_formats))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "its formats are text, csv and json",
                                 "a comparison has no format '%s'", format);

    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    if (!c_locale)
        return XB_OUT_OF_MEMORY(error);

    locale_t saved_locale = uselocale(c_locale);

    comparison_formats[f].write(&sink, comparison);
    uselocale(saved_locale);
    freelocale(c_locale);
    return xb_sink_flush(&sink, error);
}
