/* Views: tables that summarise a plan's tests. A plan declares them, and tests name their cells. */
#ifndef XB_MODEL_VIEW_H
#define XB_MODEL_VIEW_H

#include "base/arena.h"
#include "xferbench.h"

enum xb_view_type {
    XB_VIEW_MATRIX,
    XB_VIEW_CURVE, /* a matrix whose rows are steps of one quantity; each column is a curve */
    XB_VIEW_LIST   /* one figure a row; columns are not used */
};

enum xb_view_value {
    XB_VALUE_RATE,
    XB_VALUE_CHECK,
    XB_VALUE_LATENCY, /* the time of one operation */
    XB_VALUE_STEPS    /* the time of each of its steps, in a column each */
};

static inline bool xb_is_time(enum xb_view_value value)
{
    return value == XB_VALUE_LATENCY || value == XB_VALUE_STEPS;
}

/* Only figures in the same unit can be compared. A check's figure is its rate. */
enum xb_unit { XB_IN_GB_PER_S, XB_IN_NS, XB_IN_GFLOP_PER_S };

static inline const char *xb_unit_name(enum xb_unit unit)
{
    static const char *const names[] = {"GB/s", "ns", "GFLOP/s"};

    return names[unit];
}

/* A statistic that only views of times have. */
enum { XB_P99 = XB_MAX + 1 };

/* What a view adds to its cells. */
enum xb_view_extra {
    XB_EXTRA_TOTALS = 1 << 0,  /* the rate of each row and column whose cells ran together */
    XB_EXTRA_BEST = 1 << 1,    /* each column's highest rate or lowest time, and its row */
    XB_EXTRA_SUMMARY = 1 << 2, /* the lowest, mean and highest cell of each of its groups */
    XB_EXTRA_FIT = 1 << 3      /* each column's start-up latency, peak rate and half-rate size */
};

/* Text is never NULL. Rows and columns stand in the order in which cells first name them, except
 * that a matrix of pairs starts with the column of its first row. */
struct xb_view {
    const char *name;
    const char *title;
    const char *rows; /* what its rows stand for */
    const char *columns;
    enum xb_view_type type;
    enum xb_view_value value;
    int statistic;   /* an xb_statistic, or XB_P99 */
    unsigned extras; /* enum xb_view_extra */
};

/* Which of a whole test's rates a cell shows. */
enum xb_figure {
    XB_FIGURE_COMBINED, /* all bytes, from the first transfer's start to the last one's end */
    XB_FIGURE_WALL,     /* all bytes over the wall clock */
    XB_FIGURE_SUM,      /* the same as COMBINED, since rates are never added */
    XB_FIGURE_SLOWEST_TRANSFER,
    XB_FIGURE_SLOWEST_EXECUTOR,
    XB_FIGURE_FASTEST_EXECUTOR,
    /* Of transfers, whose bytes count once for each peer that they serve. */
    XB_FIGURE_SLOWEST_SPRAY,
    XB_FIGURE_FASTEST_SPRAY,
    /* Of the slowest member of the test's collectives. */
    XB_FIGURE_BUS,
    XB_FIGURE_ALGORITHM
};

#define XB_WHOLE_TEST (-1)

struct xb_cell {
    size_t view; /* the view's index in the plan */
    const char *row;
    const char *column;
    const char *group;     /* what XB_EXTRA_SUMMARY counts it under; NULL for the whole view's */
    const char *note;      /* what sets its figure apart from the view's others; or NULL */
    enum xb_figure figure; /* for a test's own cell */
    /* A cursor sets the next two. */
    int transfer;         /* the index of the transfer that it shows, or XB_WHOLE_TEST */
    const char *left_out; /* why that transfer is not in the test; NULL if it is */
    bool has_value;       /* the next field overrides the view's `value` */
    enum xb_view_value value;
};

static inline enum xb_view_value xb_value_shown(const struct xb_cell *cell,
                                                const struct xb_view *view)
{
    return cell->has_value ? cell->value : view->value;
}

/* The words of YAML and JSON, in the order of their enumeration. NULL ends each list. */
extern const char *const xb_view_type_names[];
extern const char *const xb_view_value_names[];
extern const char *const xb_view_extra_names[]; /* by bit number */
extern const char *const xb_unit_keys[];
extern const char *const xb_figure_names[];
extern const char *const xb_statistic_names[];

/* Deep copies. Check arena->failed. */
const struct xb_view *xb_views_copy(struct xb_arena *arena, const struct xb_view *views,
                                    size_t count);
const struct xb_cell *xb_cells_copy(struct xb_arena *arena, const struct xb_cell *cells,
                                    size_t count);

#endif
