/* The parts of the text format. The TransferBench formats and comparisons use some of them too. */
#ifndef XB_REPORT_TEXT_TEXT_H
#define XB_REPORT_TEXT_TEXT_H

#include "report/common/sink.h"
#include "report/tables/tables.h"

#define XB_PAGE_WIDTH 100
#define XB_TABLE_INDENT 2
#define XB_TABLE_GAP 2 /* between columns */

/* Writes the table with its title and legend, unless it has no rows, and frees it. */
void xb_text_table(struct xb_sink *sink, struct xb_table table);

/* Writes the text as a line, which ends in "..." if it had to be cut to the page. Frees it. */
void xb_text_clipped_line(struct xb_sink *sink, struct xb_text *text);

/* Writes the words within the page, indented, with `mark` in a margin of four columns. */
void xb_text_paragraph(struct xb_sink *sink, const char *mark, const char *words);

/* The width of a column once it holds `text` too. */
size_t xb_text_widen(size_t width, const char *text);

void xb_text_head(struct xb_sink *sink, const struct xb_result *result);

/* A test's tables, and a line each for its own settings, limits, passes and rotated buffers. */
void xb_text_test(struct xb_sink *sink, const struct xb_result *result,
                  const struct xb_test_result *test);

/* The first `most` items of xb_list_failures: the failures, and then what was not measured. */
void xb_text_failures(struct xb_sink *sink, const struct xb_result *result, size_t most);

/* A peer check has too many tests to list. This writes its pairs, counts, skips and failures. */
void xb_text_peer_check(struct xb_sink *sink, const struct xb_result *result);

/* A judged run's worst paths, its evidence, its findings and its verdict. */
void xb_text_health(struct xb_sink *sink, const struct xb_result *result);

/* The same, with the verdict and the findings first. A pass leaves out the evidence. */
void xb_text_brief_health(struct xb_sink *sink, const struct xb_result *result);

void xb_text_finding(struct xb_sink *sink, const struct xb_finding *finding);

/* A fleet's verdict, the hosts to drain and why, and the groups of hardware. */
void xb_text_fleet(struct xb_sink *sink, const struct xb_result *result);

/* Writes nothing unless the result has advice. */
void xb_text_advice(struct xb_sink *sink, const struct xb_result *result);

/* Writes nothing unless the run was a soak. */
void xb_text_soak(struct xb_sink *sink, const struct xb_result *result);

/* Whether the views take the place of the test's own tables. */
bool xb_is_summarised(const struct xb_result *result, const struct xb_test_result *test);

/* Each view that has cells, and then the requests of the storage transfers that they summarise. */
void xb_text_views(struct xb_sink *sink, const struct xb_result *result);

/* The rest is for the three files that write a view: views.c, grid.c and view_summary.c. */

/* Footnotes (a) to (e) each give one kind of reason. (f) stands for all further kinds. */
#define XB_FULL_FOOTNOTES 5

/* Marks stand before a figure, so that the digits of a column stay in line. */
#define XB_MISSED_MARK "!"
#define XB_PARTIAL_MARK "*"

struct xb_view_layout {
    struct xb_sink *sink;
    const struct xb_grid *grid;
    const size_t *footnotes; /* for each of the grid's cells that was skipped, its footnote */
    bool in_us;              /* times are in microseconds rather than nanoseconds */
    bool is_mixed;           /* the view has several units, so each figure carries its unit */
};

/* The name of the unit, or "us" for times in microseconds. */
const char *xb_view_unit(const struct xb_view_layout *layout, enum xb_unit unit);

/* A figure, written in the unit that xb_view_unit names. */
struct xb_number_text xb_view_figure(const struct xb_view_layout *layout, enum xb_unit unit,
                                     double figure);

/* A view of checks has no figures, and so shows none of a view's `extras`. */
static inline bool xb_shows_extra(const struct xb_grid *grid, enum xb_view_extra extra)
{
    return grid->view->value != XB_VALUE_CHECK && xb_has_extra(grid->view, extra);
}

/* The cells with their totals and each column's best, in as many blocks as the page needs. */
void xb_text_grid(const struct xb_view_layout *layout);

/* The fractions of peak; and the best cell, the groups and the fits, if the view asks for them. */
void xb_text_view_summary(const struct xb_view_layout *layout);

#endif
