/* What a format provides, and what it is given. To add one, list it in report.c. */
#ifndef XB_REPORT_FORMAT_H
#define XB_REPORT_FORMAT_H

#include <locale.h>

#include "report/common/sink.h"
#include "result/result.h"

struct xb_report {
    const struct xb_format *format;
    unsigned flags; /* XB_REPORT_... */
    struct xb_sink sink;
    locale_t c_locale;
    bool begun;
    size_t tests_written;
    size_t tests_seen; /* how many tests `has_failure` has looked at */
    bool has_failure;
    size_t notes_written; /* the run's notes may grow while it runs */
    size_t group_start;   /* the test after the last group that was written whole */
};

/*
 * The three functions are called in order, under the C locale, and leave their faults in the sink.
 * Any of them may be NULL.
 */
struct xb_format {
    const char *name;
    const char *extensions[3]; /* ended by NULL */
    bool in_parts;             /* the format can be written while the run goes on */
    /* How a line of comment starts and ends; NULL if the format has no comments. */
    const char *comment_start;
    const char *comment_end;
    void (*begin)(struct xb_report *report, const struct xb_result *result);
    void (*test)(struct xb_report *report, const struct xb_result *result, size_t index);
    void (*end)(struct xb_report *report, const struct xb_result *result);
};

extern const struct xb_format xb_text_format;
extern const struct xb_format xb_csv_format;
extern const struct xb_format xb_json_format;
extern const struct xb_format xb_html_format;
extern const struct xb_format xb_cfg_format;
extern const struct xb_format xb_access_csv_format;
extern const struct xb_format xb_line_format;
extern const struct xb_format xb_junit_format;
extern const struct xb_format xb_prometheus_format;
extern const struct xb_format xb_transferbench_format;
extern const struct xb_format xb_transferbench_csv_format;
extern const struct xb_format xb_nvbandwidth_format;
extern const struct xb_format xb_nvbandwidth_json_format;
extern const struct xb_format xb_nvbandwidth_perf_format;
extern const struct xb_format xb_nccl_tests_format;

#endif
