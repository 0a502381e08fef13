/* A view worked out from a result: a sparse table of readings, and what is derived from them. */
#ifndef XB_ANALYSIS_VIEWS_GRID_H
#define XB_ANALYSIS_VIEWS_GRID_H

#include "analysis/views/cell_value.h"
#include "analysis/views/fit.h"

/*
 * Some of a view's cells: a row, a column, a group, or all. Rates and times cannot be compared, so
 * it speaks of one kind: a column of its first cell's, and the others of the view's.
 */
struct xb_band {
    const char *label; /* "" for the whole view, and for the group of cells that name none */
    size_t cells;
    bool of_times;
    bool any_cached;
    size_t alike;    /* the cells of that kind */
    size_t measured; /* those of them with a figure; the rest speaks only of them */
    double mean;     /* in GB/s or ns; NaN if there are none */
    /*
     * Of a row, a column or the whole, with XB_EXTRA_TOTALS: their bytes over their common span.
     * NaN if they are times, or come from several tests, since those did not run together.
     */
    double total_gb_per_s;
    const struct xb_cell_value *lowest; /* the first of equals; NULL if there are none */
    const struct xb_cell_value *highest;
};

static inline const struct xb_cell_value *xb_band_best(const struct xb_band *band)
{
    return band->of_times ? band->lowest : band->highest;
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
    struct xb_cell_value *readings; /* in the order of their tests; no two share a place */
    size_t reading_count;
    struct xb_band *rows;
    size_t row_count;
    struct xb_band *columns; /* a list has one, labelled "", or one for each step */
    size_t column_count;
    struct xb_band *groups;
    size_t group_count;
    struct xb_band whole;
    const char **notes; /* the different ones of the cells that show one, in their order */
    size_t note_count;
    size_t *by_column;   /* the readings' indices: the first column's, then the second's... */
    struct xb_fit *fits; /* one for each column with XB_EXTRA_FIT; otherwise NULL */
};

/*
 * One grid for each of the result's views, in n log n time. They lie in the arena, and point into
 * the result. NULL if memory ran out.
 *
 * A cell whose place is taken gets a row of its own, "label (2)". If the two differ in size, that
 * row is split by size instead: "label at 4K", "label at 8K".
 */
const struct xb_grid *xb_grids_make(const struct xb_result *result, struct xb_arena *arena);

bool xb_grid_add_totals(const struct xb_result *result, struct xb_grid *grid,
                        struct xb_arena *arena);

#endif
