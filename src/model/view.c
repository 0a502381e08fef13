#include "model/view.h"

const char *const xb_view_type_names[] = {"matrix", "curve", "list", NULL};
const char *const xb_view_value_names[] = {"rate", "check", "latency", "steps", NULL};
const char *const xb_view_extra_names[] = {"totals", "best", "summary", "fit", NULL};
const char *const xb_unit_keys[] = {"gb_per_s", "ns", "gflop_per_s", NULL};
const char *const xb_figure_names[] = {
    "combined",
    "wall",
    "sum",
    "slowest_transfer",
    "slowest_executor",
    "fastest_executor",
    "slowest_spray",
    "fastest_spray",
    "bus",
    "algorithm",
    NULL,
};
const char *const xb_statistic_names[] = {"median", "mean", "min", "max", "p99", NULL};

const struct xb_view *xb_views_copy(struct xb_arena *arena, const struct xb_view *views,
                                    size_t count)
{
    struct xb_view *copies = count > 0 ? xb_arena_copy(arena, views, count, sizeof *views) : NULL;

    for (size_t v = 0; copies && v < count; v++) {
        copies[v].name = xb_arena_string(arena, views[v].name);
        copies[v].title = xb_arena_string(arena, views[v].title);
        copies[v].rows = xb_arena_string(arena, views[v].rows);
        copies[v].columns = xb_arena_string(arena, views[v].columns);
    }
    return copies;
}

const struct xb_cell *xb_cells_copy(struct xb_arena *arena, const struct xb_cell *cells,
                                    size_t count)
{
    struct xb_cell *copies = count > 0 ? xb_arena_copy(arena, cells, count, sizeof *cells) : NULL;

    for (size_t c = 0; copies && c < count; c++) {
        copies[c].row = xb_arena_string(arena, cells[c].row);
        copies[c].column = xb_arena_string(arena, cells[c].column);
        copies[c].group = xb_arena_string(arena, cells[c].group);
        copies[c].note = xb_arena_string(arena, cells[c].note);
        copies[c].left_out = xb_arena_string(arena, cells[c].left_out);
    }
    return copies;
}
