/* The parts of one view in text. */
#ifndef XB_REPORT_TEXT_GRID_H
#define XB_REPORT_TEXT_GRID_H

#include "analysis/views/grid.h"
#include "report/tables/table.h"

#define XB_PAGE_WIDTH 100

/* Footnotes (a) to (e) each give one kind of reason. (f) stands for all further kinds. */
#define XB_FULL_FOOTNOTES 5

/* Marks stand before a figure, so that the digits of a column stay in line. */
#define XB_MISSED_MARK "!"
#define XB_PARTIAL_MARK "*"

struct xb_view_layout {
    struct xb_sink *sink;
    const struct xb_grid *grid;
    const size_t *footnotes; /* for each reading that was skipped, its footnote's number */
    bool borders;
    bool in_us;    /* the unit of its times, if not ns */
    bool is_mixed; /* it has both rates and times, so each figure carries its unit */
};

/* "GB/s", "ns" or "us". */
const char *xb_view_unit(const struct xb_view_layout *layout, bool of_times);

/* A rate, or a time in ns, in that unit. */
struct xb_number_text xb_view_figure(const struct xb_view_layout *layout, bool of_times,
                                     double figure);

/* A view of checks has no figures, and so no extras. */
static inline bool xb_shows_extra(const struct xb_grid *grid, enum xb_view_extra extra)
{
    return grid->view->value != XB_VALUE_CHECK && xb_has_extra(grid->view, extra);
}

/* The cells with their totals and each column's best, in as many blocks as the page needs. */
void xb_text_grid(const struct xb_view_layout *layout);

/* The shares of peak; and the best of all, the summary and the fits, if the view has them. */
void xb_text_view_summary(const struct xb_view_layout *layout);

#endif
