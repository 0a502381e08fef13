/* The totals of a grid. Rates are never added: a total is bytes over their common span. */
#include "analysis/views/grid.h"

static double passes_of(const struct xb_transfer_result *row)
{
    return XB_GREATER(row->passes, 1);
}

/* When a transfer's time starts to count, which is before its own start if it had to wait. */
static double start_of(const struct xb_transfer_result *row)
{
    return fmin(row->span.start_ns, row->span.end_ns - row->measure.ns.median * passes_of(row));
}

/*
 * The rate in GB/s of the `count` different transfers with these indices. Each iteration's span
 * runs from their first start to their last end. Returns NaN if one of them has no samples, or if
 * memory ran out, which also marks the arena.
 */
static double total_rate(const struct xb_test_result *test, const size_t *transfers, size_t count,
                         xb_statistic statistic, struct xb_arena *arena)
{
    struct xb_measure total = {0};
    struct xb_series spans = {0};
    size_t samples = SIZE_MAX;
    double first_ns = INFINITY;
    bool kept = true;

    if (count == test->transfer_count)
        return xb_measure_rate(&test->combined, statistic);
    for (size_t t = 0; t < count; t++) {
        const struct xb_transfer_result *row = &test->transfers[transfers[t]];

        total.bytes += row->measure.bytes * XB_GREATER(row->passes, 1);
        samples = XB_LESSER(samples, row->measure.sample_count);
        first_ns = fmin(first_ns, start_of(row));
    }
    for (size_t s = 0; s < samples && count > 0 && kept; s++) {
        double last_ns = first_ns;

        for (size_t t = 0; t < count; t++) {
            const struct xb_transfer_result *row = &test->transfers[transfers[t]];

            last_ns = fmax(last_ns, start_of(row) + row->measure.samples_ns[s] * passes_of(row));
        }
        kept = xb_series_add(&spans, last_ns - first_ns);
    }
    kept = kept && xb_measure_set(&total, &spans, arena);
    arena->failed |= !kept;
    xb_series_free(&spans);
    return kept ? xb_measure_rate(&total, statistic) : NAN;
}

/* The transfers whose rates the cells of one row or column show. */
struct members {
    size_t test;
    size_t *transfers; /* with space for one for each cell */
    size_t count;
    bool has_whole_test;
    bool has_several_tests;
};

static void add_member(struct members *members, const struct xb_cell_value *cell_value)
{
    members->has_several_tests |=
        (members->count > 0 || members->has_whole_test) && cell_value->test != members->test;
    members->test = cell_value->test;
    if (cell_value->cell->transfer == XB_WHOLE_TEST)
        members->has_whole_test = true;
    else
        members->transfers[members->count++] = (size_t)cell_value->cell->transfer;
}

static double total_of(const struct xb_result *result, const struct xb_grid *grid,
                       const struct xb_axis_entry *entry, const struct members *members,
                       struct xb_arena *arena)
{
    const xb_statistic statistic =
        grid->view->statistic == XB_P99 ? XB_MEDIAN : (xb_statistic)grid->view->statistic;

    if (entry->unit != XB_IN_GB_PER_S || entry->measured == 0 || members->has_several_tests)
        return NAN;
    if (entry->measured == 1)
        return entry->mean;
    if (members->has_whole_test)
        return xb_measure_rate(&result->tests[members->test].combined, statistic);
    return total_rate(&result->tests[members->test], members->transfers, members->count, statistic,
                      arena);
}

/* Gives each of the rows, each of the columns, or the whole its total. */
static bool add_totals(const struct xb_result *result, struct xb_grid *grid,
                       struct xb_axis_entry *entries, size_t count, struct xb_arena *arena)
{
    struct members *members = xb_arena_alloc(arena, count, sizeof *members);

    for (size_t b = 0; !arena->failed && b < count; b++)
        members[b].transfers = xb_arena_alloc(arena, entries[b].cells, sizeof(size_t));
    for (size_t r = 0; !arena->failed && r < grid->value_count; r++) {
        const struct xb_cell_value *cell_value = &grid->values[r];
        const size_t across = entries == grid->rows ? cell_value->row : cell_value->column;

        if (!isnan(cell_value->gb_per_s))
            add_member(&members[entries == &grid->whole ? 0 : across], cell_value);
    }
    for (size_t b = 0; !arena->failed && b < count; b++)
        entries[b].total_gb_per_s = total_of(result, grid, &entries[b], &members[b], arena);
    return !arena->failed;
}

bool xb_grid_add_totals(const struct xb_result *result, struct xb_grid *grid,
                        struct xb_arena *arena)
{
    return add_totals(result, grid, grid->rows, grid->row_count, arena) &&
           add_totals(result, grid, grid->columns, grid->column_count, arena) &&
           add_totals(result, grid, &grid->whole, 1, arena);
}
