/* The parts of the HTML format: one page, with no script and nothing to fetch. */
#ifndef XB_REPORT_HTML_HTML_H
#define XB_REPORT_HTML_HTML_H

#include "report/common/sink.h"
#include "report/tables/tables.h"

struct xb_page {
    struct xb_sink *sink;
    const struct xb_result *result;
    const struct xb_grid *grids; /* one for each of the result's views */
    const xb_health *misses;     /* for each test: warn or fail, and otherwise not judged */
    const char *section;         /* the id of the open section, or NULL */
    struct xb_notes said;        /* the explanations of marks that it has given */
};

/*
 * Writes markup. Every %s is escaped, for text and for quoted attributes, and NULL is empty; so
 * only the format can hold tags. It knows %s, %d, %zu, %.1f and %%.
 */
void xb_html(struct xb_page *page, const char *format, ...) XB_PRINTF(2, 3);

/* Opens a section unless it is open. Call it before each item, so that no section is empty. */
void xb_html_section(struct xb_page *page, const char *id, const char *title);
/* If `count` exceeds `shown`, says that the page leaves out the rest. */
void xb_html_cap(struct xb_page *page, size_t shown, size_t count, const char *things);

/* Writes a table, unless it has no rows, and frees it. */
void xb_html_table(struct xb_page *page, struct xb_table table);
/* The same under its title. */
void xb_html_titled_table(struct xb_page *page, struct xb_table table);
/* xb_html_table in three steps, to join the rows of several tables under one head. */
void xb_html_table_head(struct xb_page *page, const struct xb_table *table);
void xb_html_table_rows(struct xb_page *page, struct xb_table table);
#define XB_HTML_TABLE_END "</table></div>\n"
/* Writes and frees a table whose first column holds labels. A `view`, unless NULL, is shaded. */
void xb_html_matrix(struct xb_page *page, struct xb_table table, const char *view);

/* "WARN ", "FAIL " or "", which says without colour what xb_miss_status says with it. */
const char *xb_html_miss_mark(xb_health verdict);

/* A chart of lines. Each figure that is not finite is a gap. */
struct xb_chart {
    const char *across; /* what x stands for */
    enum xb_unit unit;
    bool log_x;
    bool is_x_from_zero; /* x has round ticks from 0, and the steps' labels are only for the dots */
    size_t step_count;
    double *steps; /* x; positive if log_x */
    const char **step_labels;
    size_t line_count;
    const char **line_labels;
    double *figures; /* the first line's at each step, then the second's... */
};

/* The distance between round ticks that cover 0 to `most` in at most six steps. */
double xb_round_tick(double most);

void xb_html_chart(struct xb_page *page, const struct xb_chart *chart);

/* Whether the view belongs among the curves, and not among the heat maps. */
bool xb_is_curve(const struct xb_result *result, const struct xb_grid *grid);

/* The verdict on a transfer's path, or the worst of the test's for XB_WHOLE_TEST. */
xb_health xb_verdict_on(const struct xb_result *result, size_t test, int transfer);

/* Matrices and curves both use these two parts of a view. */
void xb_html_view_heading(struct xb_page *page, const struct xb_grid *grid);
void xb_html_view_table(struct xb_page *page, const struct xb_grid *grid);

void xb_html_finding(struct xb_page *page, const struct xb_finding *finding);

/* A fleet has these sections in place of the verdict and the topology. */
void xb_html_fleet(struct xb_page *page);
void xb_html_fleet_drawings(struct xb_page *page);

/* The sections. */
void xb_html_verdict(struct xb_page *page);
void xb_html_advice(struct xb_page *page);
void xb_html_soak(struct xb_page *page);
void xb_html_topology(struct xb_page *page);
void xb_html_matrices(struct xb_page *page);
void xb_html_curves(struct xb_page *page);
void xb_html_histograms(struct xb_page *page);
void xb_html_timelines(struct xb_page *page);
void xb_html_storage(struct xb_page *page);
void xb_html_tests(struct xb_page *page);
void xb_html_notes(struct xb_page *page);
void xb_html_settings(struct xb_page *page);
void xb_html_machine(struct xb_page *page);

#endif
