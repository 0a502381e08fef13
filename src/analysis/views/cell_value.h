/* The values that a test's cells show in their views. */
#ifndef XB_ANALYSIS_VIEWS_CELL_VALUE_H
#define XB_ANALYSIS_VIEWS_CELL_VALUE_H

#include "result/result.h"

enum xb_cell_status {
    XB_CELL_OK, /* in a dry run: it would be measured */
    XB_CELL_SKIPPED,
    XB_CELL_MISSED_LIMIT, /* the figure is true, and lies outside what was expected */
    XB_CELL_FAILED        /* wrong data, a device error or a time-out: there is no figure */
};

struct xb_cell_value {
    const struct xb_cell *cell;
    size_t test; /* the test's index */
    enum xb_view_value value;
    enum xb_unit unit;
    const char *step; /* the name of the step that is timed, or NULL */
    enum xb_cell_status status;
    const char *reason;      /* NULL if OK */
    enum xb_verdict verdict; /* on all the data that the cell covers */
    enum xb_cache_use cache;
    uint64_t size;        /* its transfer's, or the test's swept or largest size; or 0 */
    uint64_t bytes;       /* the bytes that the figure counts; 0 if there is no figure */
    double gb_per_s;      /* the view's statistic; NaN if there is no figure */
    double peak_gb_per_s; /* the peak of its only transfer; NaN if it has several or no peak */
    double median_ns;     /* the time in which `bytes` moved; NaN if there is no rate */
    double latency_ns;    /* the figure, if the value is a time; otherwise NaN */
    double gflop_per_s;   /* the figure, if it is the rate of a compute load; otherwise NaN */
    /* Its position in the view, which xb_grids_make sets. */
    size_t row;
    size_t column;
};

/* The cell's rate or time, whichever it shows; NaN if there is no figure. */
static inline double xb_cell_value_figure(const struct xb_cell_value *cell_value)
{
    if (cell_value->unit == XB_IN_GFLOP_PER_S)
        return cell_value->gflop_per_s;
    return cell_value->unit == XB_IN_NS ? cell_value->latency_ns : cell_value->gb_per_s;
}

/* A cell's note is about its figure, so a cell without a figure shows no note. */
static inline bool xb_has_note(const struct xb_cell_value *cell_value)
{
    return cell_value->cell->note && !isnan(xb_cell_value_figure(cell_value));
}

/* How many values a test's cell gives: one for each of its steps, or else one. */
size_t xb_count_cell_values(const struct xb_result *result, size_t test, size_t cell);

/* Fills in the values of a test's cells, which point into the result. False if memory ran out. */
bool xb_read_cells(const struct xb_result *result, size_t test, struct xb_cell_value *values);

/* "ok", "skipped", "missed_limit" or "failed". */
const char *xb_cell_status_name(enum xb_cell_status status);

#endif
