/* What follows a view's table: fractions of peak, the best cell, each group, and the fits. */
#include <string.h>

#include "report/text/text.h"

static void write_best(const struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;
    const struct xb_cell_value *best = xb_best_value(&grid->whole);
    const enum xb_unit unit = grid->whole.unit;
    const char *column = grid->column_count > 1 ? grid->columns[best->column].label : "";
    const char *across = column[0] ? grid->view->columns : "";

    xb_sink_line(layout->sink, "  Best of all: %s%s %s (%s%s%s%s%s%s%s)",
                 xb_cached_mark(best->cache == XB_CACHED),
                 xb_view_figure(layout, unit, xb_cell_value_figure(best)).text,
                 xb_view_unit(layout, unit), grid->view->rows, grid->view->rows[0] ? ": " : "",
                 grid->rows[best->row].label, column[0] ? "; " : "", across, across[0] ? ": " : "",
                 column);
}

static void add_group(struct xb_table *table, const struct xb_view_layout *layout,
                      const struct xb_axis_entry *group, const char *unnamed)
{
    if (group->measured == 0)
        return;
    xb_table_row(table);
    xb_table_cell(table, "%s", group->label[0] ? group->label : unnamed);

    const double figures[] = {xb_cell_value_figure(group->lowest), group->mean,
                              xb_cell_value_figure(group->highest)};
    const bool cached[] = {group->lowest->cache == XB_CACHED, group->any_cached,
                           group->highest->cache == XB_CACHED};

    for (size_t f = 0; f < XB_COUNT(figures); f++)
        xb_table_cell(table, "%s%s", xb_cached_mark(cached[f]),
                      xb_view_figure(layout, group->unit, figures[f]).text);
    if (group->measured < group->alike)
        xb_table_cell(table, "%zu of %zu", group->measured, group->alike);
    else
        xb_table_cell(table, "%zu", group->alike);
}

static void write_summary(const struct xb_view_layout *layout)
{
    static const struct xb_column columns[] = {
        {"Summary", XB_LEFT, 0},  {"Lowest", XB_RIGHT, 0}, {"Mean", XB_RIGHT, 0},
        {"Highest", XB_RIGHT, 0}, {"Cells", XB_RIGHT, 0},
    };
    const struct xb_grid *grid = layout->grid;
    struct xb_table table = xb_table_start("", columns, XB_COUNT(columns));

    for (size_t g = 0; g < grid->group_count; g++)
        add_group(&table, layout, &grid->groups[g], grid->group_count > 1 ? "Others" : "All");
    xb_text_table(layout->sink, table);
}

static void add_fit(struct xb_table *table, const struct xb_axis_entry *column,
                    const struct xb_fit *fit)
{
    const char *rough = fit->poor ? "~" : "";

    if (fit->poor)
        table->legend = "  ~ Only a rough guide: time is not latency + size / peak here, as when a "
                        "cache bends the curve.\n";
    xb_table_row(table);
    xb_table_cell(table, "%s", column->label);
    xb_table_cell(table, "%s%s", rough, xb_time_words(fit->latency_ns).text);
    xb_table_cell(table, "%s%s%s", rough, xb_cached_mark(column->any_cached),
                  xb_rate_words(fit->peak_gb_per_s).text);
    xb_table_cell(table, "%s%s", rough, xb_estimated_size_words(fit->half_rate_bytes).text);
    xb_table_cell(table, "%s%s", fit->poor ? "poor fit: " : "",
                  xb_percent_words(fit->worst_residual).text);
}

static void write_fits(const struct xb_view_layout *layout)
{
    static const struct xb_column columns[] = {
        {"Fit", XB_LEFT, 0},         {"Start-up latency", XB_RIGHT, 0},
        {"Peak GB/s", XB_RIGHT, 0},  {"Half-rate size", XB_RIGHT, 0},
        {"Worst miss", XB_RIGHT, 0},
    };
    const struct xb_grid *grid = layout->grid;
    struct xb_table table = xb_table_start(NULL, columns, XB_COUNT(columns));

    xb_sink_put(layout->sink, "\n");
    for (size_t c = 0; c < grid->column_count; c++)
        if (!grid->fits[c].refusal)
            add_fit(&table, &grid->columns[c], &grid->fits[c]);
    xb_text_table(layout->sink, table);
    for (size_t c = 0; c < grid->column_count; c++)
        if (grid->fits[c].refusal && grid->columns[c].measured > 0 &&
            grid->columns[c].unit == XB_IN_GB_PER_S)
            xb_sink_line(layout->sink, "  No fit%s%s: %s", grid->columns[c].label[0] ? " for " : "",
                         grid->columns[c].label, grid->fits[c].refusal);
}

/* A machine has few kinds of path, so a line for each peak stays short. */
static void write_peak_fractions(const struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;

    for (double below = INFINITY;;) {
        double peak = 0;
        double lowest = INFINITY;
        double highest = 0;
        size_t cells = 0;

        for (size_t r = 0; r < grid->value_count; r++)
            if (grid->values[r].peak_gb_per_s < below && isfinite(grid->values[r].gb_per_s))
                peak = fmax(peak, grid->values[r].peak_gb_per_s);
        for (size_t r = 0; r < grid->value_count; r++) {
            if (grid->values[r].peak_gb_per_s != peak || !isfinite(grid->values[r].gb_per_s))
                continue;
            lowest = fmin(lowest, grid->values[r].gb_per_s / peak);
            highest = fmax(highest, grid->values[r].gb_per_s / peak);
            cells++;
        }
        if (cells == 0)
            return;

        const bool alike =
            strcmp(xb_percent_words(lowest).text, xb_percent_words(highest).text) == 0;

        xb_sink_line(layout->sink, "  Of a peak of %s GB/s: %s%s%s (%zu cell%s)",
                     xb_rate_words(peak).text, alike ? "" : xb_percent_words(lowest).text,
                     alike ? "" : " to ", xb_percent_words(highest).text, cells, xb_plural(cells));
        below = peak;
    }
}

void xb_text_view_summary(const struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;

    if (grid->whole.measured == 0)
        return;
    if (grid->view->value != XB_VALUE_CHECK)
        write_peak_fractions(layout);
    if (xb_shows_extra(grid, XB_EXTRA_BEST) && grid->whole.cells > 1)
        write_best(layout);
    if (xb_shows_extra(grid, XB_EXTRA_SUMMARY) && grid->whole.cells > 1)
        write_summary(layout);
    if (xb_shows_extra(grid, XB_EXTRA_FIT))
        write_fits(layout);
}
