/* A grid is a view worked out from a result: a sparse table of values, and their summaries. */
#ifndef XB_ANALYSIS_VIEWS_GRID_H
#define XB_ANALYSIS_VIEWS_GRID_H

#include "analysis/views/cell_value.h"
#include "analysis/views/fit.h"

/*
 * The summary of some of a view's cells: a row, a column, a group, or all of them. It covers only
 * the cells of one unit. A column has the unit of its first cell, and the others have the view's.
 */
struct xb_axis_entry {
    const char *label; /* "" for the whole view, and for the group of cells that name none */
    size_t cells;
    enum xb_unit unit;
    bool any_cached;
    size_t alike;    /* the cells that are in its unit */
    size_t measured; /* how many of those have a figure; the fields below cover only them */
    double mean;     /* NaN if there are none */
    /*
     * With XB_EXTRA_TOTALS, for a row, a column or the whole: the cells' bytes over their common
     * span. NaN unless they are in GB/s and of one test, since only those ran together.
     */
    double total_gb_per_s;
    /* the first, if several are equal; NULL if there are none */
    const struct xb_cell_value *lowest;
    const struct xb_cell_value *highest;
};

static inline const struct xb_cell_value *xb_best_value(const struct xb_axis_entry *entry)
{
    return entry->unit == XB_IN_NS ? entry->lowest : entry->highest;
}

/* Whether the view asks for the extra, and can have it: times have no totals and no fit. */
static inline bool xb_has_extra(const struct xb_view *view, enum xb_view_extra extra)
{
    return (view->extras & extra) &&
           !(xb_is_time(view->value) && (extra & (XB_EXTRA_TOTALS | XB_EXTRA_FIT)));
}

/* Rows, columns and groups stand in the order of their first mention. */
struct xb_grid {
    const struct xb_view *view;
    struct xb_cell_value *values; /* in the tests' order; no two have one position */
    size_t value_count;
    struct xb_axis_entry *rows;
    size_t row_count;
    struct xb_axis_entry *columns; /* a list has one, labelled "", or one for each step */
    size_t column_count;
    struct xb_axis_entry *groups;
    size_t group_count;
    struct xb_axis_entry whole;
    const char **notes; /* the cells' distinct notes, in the order of their first use */
    size_t note_count;
    size_t *by_column;   /* the values' indices: the first column's, then the second's... */
    struct xb_fit *fits; /* one for each column with XB_EXTRA_FIT; otherwise NULL */
};

/*
 * Makes a grid for each of the result's views, in n log n time. The grids lie in the arena, and
 * point into the result. Returns NULL if memory ran out.
 *
 * A cell whose position is taken gets a row of its own, "label (2)". If the two cells differ in
 * size, their row is split by size instead: "label at 4K", "label at 8K".
 */
const struct xb_grid *xb_grids_make(const struct xb_result *result, struct xb_arena *arena);

/* For xb_grids_make: sets `total_gb_per_s` of the rows, the columns and the whole. */
bool xb_grid_add_totals(const struct xb_result *result, struct xb_grid *grid,
                        struct xb_arena *arena);

#endif
