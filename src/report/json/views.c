/* The keys of a view that are worked out from the tests. */
#include <math.h>

#include "analysis/views/grid.h"
#include "report/json/json.h"

typedef json_t *band_value(const struct xb_grid *grid, const struct xb_axis_entry *band);

static json_t *band_list(const struct xb_grid *grid, const struct xb_axis_entry *bands,
                         size_t count, band_value *value)
{
    json_t *array = json_array();

    for (size_t b = 0; b < count; b++)
        array = xb_json_append(array, value(grid, &bands[b]));
    return array;
}

static json_t *label_of(const struct xb_grid *grid, const struct xb_axis_entry *band)
{
    (void)grid;
    return xb_json_text(band->label);
}

static json_t *total_of(const struct xb_grid *grid, const struct xb_axis_entry *band)
{
    const struct xb_json_member members[] = {
        {"gb_per_s", xb_json_figure(band->total_gb_per_s)},
        {"complete", json_boolean(band->measured == band->alike)},
    };

    (void)grid;
    return XB_JSON_OBJECT(members);
}

static json_t *figure_object(const struct xb_grid *grid, const struct xb_cell_value *reading)
{
    if (!reading)
        return json_null();

    const struct xb_json_member members[] = {
        {"row", xb_json_text(grid->rows[reading->row].label)},
        {"column", xb_json_text(grid->columns[reading->column].label)},
        {"gb_per_s", xb_json_figure(reading->gb_per_s)},
        {"latency_ns", xb_json_figure(reading->latency_ns)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *best_of(const struct xb_grid *grid, const struct xb_axis_entry *band)
{
    return figure_object(grid, xb_best_value(band));
}

static json_t *summary_of(const struct xb_grid *grid, const struct xb_axis_entry *band)
{
    const struct xb_json_member members[] = {
        {"group", xb_json_text(band->label[0] ? band->label : NULL)},
        {"cells", xb_json_count(band->alike)},
        {"measured", xb_json_count(band->measured)},
        {"lowest", figure_object(grid, band->lowest)},
        {"mean_gb_per_s", xb_json_figure(band->of_times ? NAN : band->mean)},
        {"mean_latency_ns", xb_json_figure(band->of_times ? band->mean : NAN)},
        {"highest", figure_object(grid, band->highest)},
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
        {"rows", band_list(grid, grid->rows, grid->row_count, total_of)},
        {"columns", band_list(grid, grid->columns, grid->column_count, total_of)},
        {"all", total_of(grid, &grid->whole)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *best_object(const struct xb_grid *grid)
{
    const struct xb_json_member members[] = {
        {"columns", band_list(grid, grid->columns, grid->column_count, best_of)},
        {"all", best_of(grid, &grid->whole)},
    };

    return XB_JSON_OBJECT(members);
}

static json_t *reading_list(const struct xb_grid *grid)
{
    json_t *array = json_array();

    for (size_t r = 0; r < grid->value_count; r++) {
        const struct xb_cell_value *reading = &grid->values[r];
        const struct xb_json_member members[] = {
            {"bytes", xb_json_known(reading->bytes)},
            {"share_of_peak", xb_json_figure(reading->gb_per_s / reading->peak_gb_per_s)},
            {"median_ns", xb_json_figure(reading->median_ns)},
            {"status", xb_json_text(xb_cell_status_name(reading->status))},
            {"reason", xb_json_text(reading->reason)},
            {"verified", xb_json_verdict(reading->verdict)},
            {"cached", xb_json_cached(reading->cache)},
            {"note", xb_json_text(reading->cell->note)},
            {"test", xb_json_count(reading->test + 1)},
            {"transfer", xb_json_index(reading->cell->transfer)},
            {"value", xb_json_text(xb_view_value_names[reading->value])},
            {"step", xb_json_text(reading->step)},
        };

        array = xb_json_append(
            array, xb_json_extend(figure_object(grid, reading), members, XB_COUNT(members)));
    }
    return array;
}

json_t *xb_json_grid(const struct xb_grid *grid)
{
    const struct xb_view *view = grid->view;
    const struct xb_json_member members[] = {
        {"rows", band_list(grid, grid->rows, grid->row_count, label_of)},
        {"columns", band_list(grid, grid->columns, grid->column_count, label_of)},
        {"cells", reading_list(grid)},
        {"totals", xb_has_extra(view, XB_EXTRA_TOTALS) ? totals_object(grid) : json_null()},
        {"best", view->extras & XB_EXTRA_BEST ? best_object(grid) : json_null()},
        {"summary", view->extras & XB_EXTRA_SUMMARY
                        ? band_list(grid, grid->groups, grid->group_count, summary_of)
                        : json_null()},
        {"fit",
         grid->fits ? band_list(grid, grid->columns, grid->column_count, fit_of) : json_null()},
    };

    return XB_JSON_OBJECT(members);
}
