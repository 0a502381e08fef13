/* How a report says that its result is not complete, so that a later run can tell. */
#ifndef XB_REPORT_COMMON_INCOMPLETE_H
#define XB_REPORT_COMMON_INCOMPLETE_H

#include "report/format.h"

/* The last metric of an incomplete report in the format "prometheus", whatever its flags. */
#define XB_INCOMPLETE_METRIC "run_incomplete_info"

/* Why the result is not complete, as a phrase; NULL if it is. */
const char *xb_why_incomplete(const struct xb_result *result);

/* The words of the mark, for a format without comments; NULL if the report is to have none. */
const char *xb_incomplete_mark(struct xb_report *report, const struct xb_result *result);

/* Writes the mark as a last line, if the report is to have one and its format allows that. */
void xb_write_incomplete_mark(struct xb_report *report, const struct xb_result *result);

#endif
