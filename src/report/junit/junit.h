/* The test cases of the JUnit format, apart from their XML. */
#ifndef XB_REPORT_JUNIT_JUNIT_H
#define XB_REPORT_JUNIT_JUNIT_H

#include "base/text.h"
#include "result/result.h"

enum xb_junit_state {
    XB_JUNIT_PASSED,
    XB_JUNIT_FAILURE,
    XB_JUNIT_SKIPPED,
    XB_JUNIT_ERROR,
    XB_JUNIT_STATES
};

/* Starts zeroed. The caller frees its texts. */
struct xb_junit_case {
    enum xb_junit_state state;
    const char *family;  /* the end of its class name */
    const char *message; /* why it did not pass; may be NULL */
    struct xb_text name;
    struct xb_text output; /* lines of figures and notes */
};

/* One for each test; or, for a healthcheck, one for each path and finding. */
size_t xb_junit_case_count(const struct xb_result *result);
enum xb_junit_state xb_junit_case_state(const struct xb_result *result, size_t index);
void xb_junit_describe(const struct xb_result *result, size_t index, struct xb_junit_case *made);

#endif
