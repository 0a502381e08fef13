/* The parts of a view that text and HTML agree on. */
#include "report/tables/tables.h"

const char *xb_view_title(const struct xb_view *view)
{
    return view->title[0] ? view->title : view->name;
}

const char *xb_explain_once(struct xb_notes *said, const char *explanation)
{
    const size_t before = said->count;

    xb_note(said, "%s", explanation);
    return said->count > before || said->failed ? explanation : "See above";
}

const char *xb_view_corner(const struct xb_view *view, struct xb_arena *arena)
{
    const char *across = view->type == XB_VIEW_LIST ? "" : view->columns;
    const char *corner = xb_arena_printf(arena, "%s%s%s", view->rows,
                                         view->rows[0] && across[0] ? " \\ " : "", across);

    return corner ? corner : "";
}

int xb_shade(const struct xb_grid *grid, const struct xb_cell_value *cell_value)
{
    const struct xb_axis_entry *whole = &grid->whole;
    const double figure = xb_cell_value_figure(cell_value);

    if (!(figure > 0) || !whole->lowest || cell_value->value == XB_VALUE_CHECK ||
        cell_value->unit != whole->unit)
        return 0;

    const double range = xb_cell_value_figure(whole->highest) / xb_cell_value_figure(whole->lowest);
    const double gap = fabs(log(figure / xb_cell_value_figure(xb_best_value(whole))));

    return XB_SHADES - (int)lround(fmin(gap / log(fmax(range, 2)), 1) * (XB_SHADES - 1));
}
