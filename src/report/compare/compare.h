/* The formats of a comparison. Each runs under the C locale, and leaves its faults in the sink. */
#ifndef XB_REPORT_COMPARE_COMPARE_H
#define XB_REPORT_COMPARE_COMPARE_H

#include "analysis/compare/compare.h"
#include "report/common/sink.h"

typedef void xb_comparison_writer(struct xb_sink *sink, const struct xb_comparison *comparison);

xb_comparison_writer xb_comparison_text;
xb_comparison_writer xb_comparison_csv;
xb_comparison_writer xb_comparison_json;

#endif
