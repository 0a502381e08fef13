/* The keys of a view that are worked out from the tests. */
#include "report/json/json.h"

typedef json_t *entry_writer(const struct xb_grid *grid, const struct xb_axis_entry *entry);

static json_t *entry_list(const struct xb_grid *grid, const struct xb_axis_entry *entries,
                          size_t count, entry_writer *write)
{
    json_t *array = json_array();

    for (size_t e = 0; e < count; e++)
        array = xb_json_append(array, write(grid, &entries[e]));
    return array;
}

static json_t *label_of(const struct xb_grid *grid, const struct xb_axis_entry *entry)
{
    (void)grid;
    return xb_json_text(entry->label);
}

static json_t *total_of(const struct xb_grid *grid, const struct xb_axis_entry *entry)
{
    const struct xb_json_member members[] = {
        {"gb_per_s", xb_json_figure(entry->total_gb_per_s)},
        {"complete", json_boolean(entry->measured == entry->alike)},
    };

    (void)grid;
    return XB_JSON_OBJECT(members);
}

static json_t *figure_object(const struct xb_grid *grid, const struct xb_cell_value *value)
{
    if (!value)
        return json_null();

    const struct xb_json_member members[] = {
        {"row", xb_json_text(grid->rows[value->row].label)},
        {"column", xb_json_text(grid->columns[value->column].label)},
        {"gb_per_s", xb_json_figure(value->gb_per_s)},
        {"latency_ns", xb_json_figure(value->latency_ns)},
        {"gflop_per_s", xb_json_figure(value->gflop_per_s)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *best_of(const struct xb_grid *grid, const struct xb_axis_entry *entry)
{
    return figure_object(grid, xb_best_value(entry));
}

static json_t *summary_of(const struct xb_grid *grid, const struct xb_axis_entry *entry)
{
    const struct xb_json_member members[] = {
        {"group", xb_json_text(entry->label[0] ? entry->label : NULL)},
        {"cells", xb_json_count(entry->alike)},
        {"measured", xb_json_count(entry->measured)},
        {"lowest", figure_object(grid, entry->lowest)},
        {"mean_gb_per_s", xb_json_figure(entry->unit == XB_IN_GB_PER_S ? entry->mean : NAN)},
        {"mean_latency_ns", xb_json_figure(entry->unit == XB_IN_NS ? entry->mean : NAN)},
        {"mean_gflop_per_s", xb_json_figure(entry->unit == XB_IN_GFLOP_PER_S ? entry->mean : NAN)},
        {"highest", figure_object(grid, entry->highest)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *fit_of(const struct xb_grid *grid, const struct xb_axis_entry *column)
{
    const struct xb_fit *fit = &grid->fits[column - grid->columns];
    const struct xb_json_member members[] = {
        {"column", xb_json_text(column->label)},
        {"latency_ns", xb_json_figure(fit->refusal ? NAN : fit->latency_ns)},
        {"peak_gb_per_s", xb_json_figure(fit->refusal ? NAN : fit->peak_gb_per_s)},
        {"half_rate_bytes", xb_json_figure(fit->refusal ? NAN : fit->half_rate_bytes)},
        {"worst_residual", xb_json_figure(fit->refusal ? NAN : fit->worst_residual)},
        {"poor", fit->refusal ? json_null() : json_boolean(fit->poor)},
        {"reason", xb_json_text(fit->refusal)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *totals_object(const struct xb_grid *grid)
{
    const struct xb_json_member members[] = {
        {"rows", entry_list(grid, grid->rows, grid->row_count, total_of)},
        {"columns", entry_list(grid, grid->columns, grid->column_count, total_of)},
        {"all", total_of(grid, &grid->whole)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *best_object(const struct xb_grid *grid)
{
    const struct xb_json_member members[] = {
        {"columns", entry_list(grid, grid->columns, grid->column_count, best_of)},
        {"all", best_of(grid, &grid->whole)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *cell_list(const struct xb_grid *grid)
{
    json_t *array = json_array();

    for (size_t v = 0; v < grid->value_count; v++) {
        const struct xb_cell_value *value = &grid->values[v];
        const struct xb_json_member members[] = {
            {"bytes", xb_json_known(value->bytes)},
            {"share_of_peak", xb_json_figure(value->gb_per_s / value->peak_gb_per_s)},
            {"median_ns", xb_json_figure(value->median_ns)},
            {"status", xb_json_text(xb_cell_status_name(value->status))},
            {"reason", xb_json_text(value->reason)},
            {"verified", xb_json_verdict(value->verdict)},
            {"cached", xb_json_cached(value->cache)},
            {"note", xb_json_text(value->cell->note)},
            {"test", xb_json_count(value->test + 1)},
            {"transfer", value->cell->transfer == XB_WHOLE_TEST
                             ? json_null()
                             : json_integer(value->cell->transfer)},
            {"value", xb_json_text(xb_view_value_names[value->value])},
            {"step", xb_json_text(value->step)},
        };

        array = xb_json_append(
            array, xb_json_extend(figure_object(grid, value), members, XB_COUNT(members)));
    }
    return array;
}

json_t *xb_json_grid(const struct xb_grid *grid)
{
    const struct xb_view *view = grid->view;
    const struct xb_json_member members[] = {
        {"rows", entry_list(grid, grid->rows, grid->row_count, label_of)},
        {"columns", entry_list(grid, grid->columns, grid->column_count, label_of)},
        {"cells", cell_list(grid)},
        {"totals", xb_has_extra(view, XB_EXTRA_TOTALS) ? totals_object(grid) : json_null()},
        {"best", view->extras & XB_EXTRA_BEST ? best_object(grid) : json_null()},
        {"summary", view->extras & XB_EXTRA_SUMMARY
                        ? entry_list(grid, grid->groups, grid->group_count, summary_of)
                        : json_null()},
        {"fit",
         grid->fits ? entry_list(grid, grid->columns, grid->column_count, fit_of) : json_null()},
    };

    return XB_JSON_OBJECT(members);
}
