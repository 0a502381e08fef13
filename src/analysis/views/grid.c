#include "analysis/views/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/numbering.h"

struct parsed_label {
    unsigned long rank;
    unsigned long index;
    size_t number; /* the entry's index before sorting */
    struct xb_axis_entry entry;
};

static bool read_label(const char *label, struct parsed_label *parsed)
{
    const bool has_rank = label[0] == 'R' && isdigit((unsigned char)label[1]);
    const char *device = label;
    char *end;

    if (has_rank) {
        parsed->rank = strtoul(label + 1, &end, 10);
        device = end;
    }
    if (!(has_rank ? isupper((unsigned char)device[0]) : device[0] == 'G') ||
        !isdigit((unsigned char)device[1]))
        return false;
    parsed->index = strtoul(device + 1, &end, 10);
    return *end == '\0';
}

static int by_device(const void *left, const void *right)
{
    const struct parsed_label *a = left;
    const struct parsed_label *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/*
 * Devices may be measured in rounds, but read best in the order of their numbers. So if
 * every label is like "R1G0" or "G0", this sorts the entries by rank and index, and renumbers the
 * keys to match. A label is free text from the plan, and is all that a cell says of its row or
 * column. Returns false if memory ran out.
 */
static bool order_by_device(struct xb_axis_entry *entries, size_t entry_count, struct xb_key *keys,
                            size_t key_count, struct xb_arena *arena)
{
    struct parsed_label *labels = xb_arena_alloc(arena, entry_count, sizeof *labels);
    size_t *numbers = xb_arena_alloc(arena, entry_count, sizeof *numbers);

    if (!labels || !numbers)
        return false;
    for (size_t b = 0; b < entry_count; b++) {
        labels[b] = (struct parsed_label){.number = b, .entry = entries[b]};
        if (!read_label(entries[b].label, &labels[b]))
            return true;
    }
    qsort(labels, entry_count, sizeof *labels, by_device);
    for (size_t b = 0; b < entry_count; b++) {
        entries[b] = labels[b].entry;
        numbers[labels[b].number] = b;
    }
    for (size_t k = 0; k < key_count; k++)
        keys[k].number = numbers[keys[k].number];
    return true;
}

/* A view of rates is in GFLOP/s if it shows compute loads, and no figure in GB/s. */
static enum xb_unit unit_of(const struct xb_grid *grid)
{
    bool computes = false;

    if (xb_is_time(grid->view->value))
        return XB_IN_NS;
    for (size_t r = 0; r < grid->value_count; r++) {
        if (!isnan(grid->values[r].gb_per_s))
            return XB_IN_GB_PER_S;
        computes |= grid->values[r].unit == XB_IN_GFLOP_PER_S;
    }
    return computes ? XB_IN_GFLOP_PER_S : XB_IN_GB_PER_S;
}

static void add_to_entry(struct xb_axis_entry *entry, const struct xb_cell_value *cell_value,
                         enum xb_unit unit)
{
    const double figure = xb_cell_value_figure(cell_value);

    if (entry->cells++ == 0) {
        entry->mean = entry->total_gb_per_s = NAN;
        entry->unit = unit;
    }
    entry->any_cached |= cell_value->cache == XB_CACHED && cell_value->value != XB_VALUE_CHECK;
    if (cell_value->unit != entry->unit)
        return;
    entry->alike++;
    if (isnan(figure))
        return;
    entry->measured++;
    entry->mean = entry->measured == 1
                      ? figure
                      : entry->mean + (figure - entry->mean) / (double)entry->measured;
    if (!entry->lowest || figure < xb_cell_value_figure(entry->lowest))
        entry->lowest = cell_value;
    if (!entry->highest || figure > xb_cell_value_figure(entry->highest))
        entry->highest = cell_value;
}

/* Makes an entry for each group of equal keys, labelled with their text. Each value has a key. */
static struct xb_axis_entry *make_entries(const struct xb_grid *grid, struct xb_key *keys,
                                          size_t *count, bool are_columns, struct xb_arena *arena)
{
    if (!xb_number_keys(keys, grid->value_count, count))
        return NULL;

    struct xb_axis_entry *entries = xb_arena_alloc(arena, *count, sizeof *entries);

    for (size_t r = 0; entries && r < grid->value_count; r++) {
        const struct xb_cell_value *cell_value = &grid->values[r];

        entries[keys[r].number].label = keys[r].text ? keys[r].text : "";
        add_to_entry(&entries[keys[r].number], cell_value,
                     are_columns ? cell_value->unit : grid->whole.unit);
    }
    return entries;
}

/* A matrix of pairs with no diagonal names its first device's column last. This moves it first. */
static void lead_with_first_row(struct xb_grid *grid, struct xb_key *keys)
{
    if (grid->column_count < 2)
        return;

    const size_t last = grid->column_count - 1;
    const struct xb_axis_entry moved = grid->columns[last];
    const char *first_row = grid->values[0].cell->row;
    const size_t length = strcspn(first_row, " ");

    if (strlen(moved.label) != length || strncmp(moved.label, first_row, length) != 0)
        return;
    for (size_t r = 0; r < grid->value_count; r++)
        if (keys[r].number == last && strcmp(grid->values[r].cell->row, first_row) == 0)
            return;
    memmove(&grid->columns[1], &grid->columns[0], last * sizeof moved);
    grid->columns[0] = moved;
    for (size_t r = 0; r < grid->value_count; r++)
        keys[r].number = (keys[r].number + 1) % grid->column_count;
}

/*
 * Keys each value by its column, and then by its step. A cell that never ran has no steps, and
 * stands under the first step of its column.
 */
static bool key_by_column(const struct xb_grid *grid, struct xb_key *keys, struct xb_arena *arena)
{
    const char **first_steps = xb_arena_alloc(arena, grid->value_count, sizeof *first_steps);
    const bool is_list = grid->view->type == XB_VIEW_LIST;
    size_t distinct;

    for (size_t r = 0; r < grid->value_count; r++)
        keys[r] = (struct xb_key){.text = is_list ? NULL : grid->values[r].cell->column};
    if (!first_steps || !xb_number_keys(keys, grid->value_count, &distinct))
        return false;
    for (size_t r = 0; r < grid->value_count; r++)
        if (!first_steps[keys[r].number])
            first_steps[keys[r].number] = grid->values[r].step;
    for (size_t r = 0; r < grid->value_count; r++) {
        const struct xb_cell_value *cell_value = &grid->values[r];
        const char *step = cell_value->step ? cell_value->step : first_steps[keys[r].number];
        const char *column = keys[r].text ? keys[r].text : "";

        if (cell_value->value == XB_VALUE_STEPS && step)
            keys[r].text = xb_arena_printf(arena, "%s%s%s", column, column[0] ? " " : "", step);
    }
    return !arena->failed;
}

static bool make_columns(struct xb_grid *grid, struct xb_key *keys, struct xb_arena *arena)
{
    if (!key_by_column(grid, keys, arena))
        return false;
    grid->columns = make_entries(grid, keys, &grid->column_count, true, arena);
    grid->by_column = xb_arena_alloc(arena, grid->value_count, sizeof *grid->by_column);

    size_t *starts = xb_arena_alloc(arena, grid->column_count, sizeof *starts);

    if (!grid->columns || !grid->by_column || !starts)
        return false;
    lead_with_first_row(grid, keys);
    if (!order_by_device(grid->columns, grid->column_count, keys, grid->value_count, arena))
        return false;
    for (size_t c = 1; c < grid->column_count; c++)
        starts[c] = starts[c - 1] + grid->columns[c - 1].cells;
    for (size_t r = 0; r < grid->value_count; r++) {
        grid->values[r].column = keys[r].number;
        grid->by_column[starts[keys[r].number] + keys[r].repeat] = r;
    }
    return true;
}

/* What the parts of a key hold while rows are made. REPEAT replaces COLUMN at the last step. */
enum { NAMED_ROW, SIZE, COLUMN, REPEAT = COLUMN };

/* Keys each value by row and column, and by size too if two sizes collide anywhere in its row. */
static bool key_by_position(const struct xb_grid *grid, struct xb_key *keys, struct xb_arena *arena)
{
    const struct xb_cell_value *values = grid->values;
    const size_t count = grid->value_count;
    bool *split = xb_arena_alloc(arena, count, sizeof *split);
    size_t distinct;

    for (size_t r = 0; r < count; r++)
        keys[r] = (struct xb_key){.text = values[r].cell->row};
    if (!split || !xb_number_keys(keys, count, &distinct))
        return false;
    for (size_t r = 0; r < count; r++) {
        keys[r].parts[NAMED_ROW] = keys[r].number;
        keys[r].parts[COLUMN] = values[r].column;
    }
    if (!xb_number_keys(keys, count, &distinct))
        return false;
    for (size_t r = 0; r < count; r++)
        split[keys[r].parts[NAMED_ROW]] |= values[r].size != values[keys[r].first].size;
    for (size_t r = 0; r < count; r++)
        keys[r].parts[SIZE] = split[keys[r].parts[NAMED_ROW]] ? values[r].size : 0;
    return xb_number_keys(keys, count, &distinct);
}

static const char *label_row(const char *label, const struct xb_key *key, struct xb_arena *arena)
{
    if (key->parts[SIZE] > 0)
        label = xb_arena_printf(arena, "%s%s%s", label, label[0] ? " at " : "",
                                xb_size_token(key->parts[SIZE]).text);
    if (label && key->parts[REPEAT] > 0)
        label = xb_arena_printf(arena, "%s%s(%zu)", label, label[0] ? " " : "",
                                (size_t)key->parts[REPEAT] + 1);
    return label;
}

static bool make_rows(struct xb_grid *grid, struct xb_key *keys, struct xb_arena *arena)
{
    if (!key_by_position(grid, keys, arena))
        return false;
    for (size_t r = 0; r < grid->value_count; r++)
        keys[r].parts[REPEAT] = keys[r].repeat;
    grid->rows = make_entries(grid, keys, &grid->row_count, false, arena);
    if (!grid->rows ||
        !order_by_device(grid->rows, grid->row_count, keys, grid->value_count, arena))
        return false;
    for (size_t r = 0; r < grid->value_count; r++) {
        struct xb_axis_entry *row = &grid->rows[keys[r].number];

        grid->values[r].row = keys[r].number;
        if (keys[r].repeat == 0)
            row->label = label_row(row->label, &keys[r], arena);
    }
    return !arena->failed;
}

static bool make_fits(struct xb_grid *grid, struct xb_arena *arena)
{
    struct xb_point *points = xb_arena_alloc(arena, grid->value_count, sizeof *points);
    const size_t *next = grid->by_column;

    grid->fits = xb_arena_alloc(arena, grid->column_count, sizeof *grid->fits);
    if (!points || !grid->fits)
        return false;
    for (size_t c = 0; c < grid->column_count; c++) {
        size_t count = 0;

        for (size_t r = 0; r < grid->columns[c].cells; r++) {
            const struct xb_cell_value *cell_value = &grid->values[*next++];

            if (cell_value->median_ns > 0)
                points[count++] =
                    (struct xb_point){(double)cell_value->bytes, cell_value->median_ns};
        }
        grid->fits[c] = xb_fit_points(points, count);
    }
    return true;
}

static bool collect_notes(struct xb_grid *grid, struct xb_key *keys, struct xb_arena *arena)
{
    size_t count = 0;

    for (size_t r = 0; r < grid->value_count; r++) {
        const struct xb_cell_value *cell_value = &grid->values[r];

        if (xb_has_note(cell_value) && cell_value->value != XB_VALUE_CHECK)
            keys[count++] = (struct xb_key){.text = cell_value->cell->note};
    }
    if (!xb_number_keys(keys, count, &grid->note_count))
        return false;
    grid->notes = (const char **)xb_arena_alloc(arena, grid->note_count, sizeof *grid->notes);
    for (size_t k = 0; grid->notes && k < count; k++)
        grid->notes[keys[k].number] = keys[k].text;
    return grid->notes != NULL;
}

static bool arrange(const struct xb_result *result, struct xb_grid *grid, struct xb_arena *arena)
{
    struct xb_key *keys = xb_arena_alloc(arena, grid->value_count, sizeof *keys);

    grid->whole = (struct xb_axis_entry){
        .label = "", .mean = NAN, .total_gb_per_s = NAN, .unit = unit_of(grid)};
    if (!keys)
        return false;
    for (size_t r = 0; r < grid->value_count; r++) {
        keys[r].text = grid->values[r].cell->group;
        add_to_entry(&grid->whole, &grid->values[r], grid->whole.unit);
    }
    grid->groups = make_entries(grid, keys, &grid->group_count, false, arena);
    return grid->groups && make_columns(grid, keys, arena) && make_rows(grid, keys, arena) &&
           collect_notes(grid, keys, arena) &&
           (!xb_has_extra(grid->view, XB_EXTRA_TOTALS) ||
            xb_grid_add_totals(result, grid, arena)) &&
           (!xb_has_extra(grid->view, XB_EXTRA_FIT) || make_fits(grid, arena));
}

static size_t count_test_values(const struct xb_result *result, size_t test)
{
    size_t count = 0;

    for (size_t c = 0; c < result->tests[test].cell_count; c++)
        count += xb_count_cell_values(result, test, c);
    return count;
}

/* Gives each view's grid the values of its cells. */
static bool collect_cell_values(const struct xb_result *result, struct xb_grid *grids,
                                struct xb_arena *arena)
{
    size_t most = 0;

    for (size_t t = 0; t < result->test_count; t++) {
        most = XB_GREATER(most, count_test_values(result, t));
        for (size_t c = 0; c < result->tests[t].cell_count; c++)
            grids[result->tests[t].cells[c].view].value_count += xb_count_cell_values(result, t, c);
    }
    for (size_t v = 0; v < result->view_count; v++)
        grids[v] = (struct xb_grid){
            .view = &result->views[v],
            .values = xb_arena_alloc(arena, grids[v].value_count, sizeof *grids->values),
        };

    struct xb_cell_value *values = xb_arena_alloc(arena, most, sizeof *values);

    for (size_t t = 0; !arena->failed && t < result->test_count; t++) {
        const size_t count = count_test_values(result, t);

        if (!xb_read_cells(result, t, values))
            return false;
        for (size_t c = 0; c < count; c++) {
            struct xb_grid *grid = &grids[values[c].cell->view];

            grid->values[grid->value_count++] = values[c];
        }
    }
    return !arena->failed;
}

const struct xb_grid *xb_grids_make(const struct xb_result *result, struct xb_arena *arena)
{
    struct xb_grid *grids = xb_arena_alloc(arena, result->view_count, sizeof *grids);

    if (!grids || !collect_cell_values(result, grids, arena))
        return NULL;
    for (size_t v = 0; v < result->view_count; v++)
        if (!arrange(result, &grids[v], arena))
            return NULL;
    return grids;
}
