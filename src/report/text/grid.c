/* A view's table. One that is too wide is cut into blocks of columns. */
#include <stdlib.h>

#include "report/text/text.h"

/* The columns [first, end), and the indices of their cells in the grid. */
struct block {
    size_t first;
    size_t end;
    size_t *cells;
    size_t count;
};

const char *xb_view_unit(const struct xb_view_layout *layout, enum xb_unit unit)
{
    return unit == XB_IN_NS && layout->in_us ? "us" : xb_unit_name(unit);
}

struct xb_number_text xb_view_figure(const struct xb_view_layout *layout, enum xb_unit unit,
                                     double figure)
{
    return xb_rate_words(unit == XB_IN_NS && layout->in_us ? figure / 1000 : figure);
}

static struct xb_number_text marked(const struct xb_view_layout *layout, const char *mark,
                                    enum xb_unit unit, double figure)
{
    const bool with_unit = layout->is_mixed && isfinite(figure);
    struct xb_number_text words;

    xb_format(words.text, sizeof words.text, "%s%s%s%s", mark,
              xb_view_figure(layout, unit, figure).text, with_unit ? " " : "",
              with_unit ? xb_view_unit(layout, unit) : "");
    return words;
}

static struct xb_number_text cell_words(const struct xb_view_layout *layout, size_t index)
{
    const struct xb_cell_value *cell_value = &layout->grid->values[index];
    const bool is_check = cell_value->value == XB_VALUE_CHECK;
    const bool missed = cell_value->status == XB_CELL_MISSED_LIMIT;
    struct xb_number_text words = {"FAIL"};
    char marks[4];

    xb_format(marks, sizeof marks, "%s%s%s", missed ? XB_MISSED_MARK : "",
              xb_cached_mark(cell_value->cache == XB_CACHED),
              xb_has_note(cell_value) ? XB_NOTE_MARK : "");
    if (cell_value->status == XB_CELL_SKIPPED)
        xb_format(words.text, sizeof words.text, "%s (%c)", is_check ? "skip" : "-",
                  'a' + (int)layout->footnotes[index]);
    else if (is_check && cell_value->status == XB_CELL_OK)
        xb_format(words.text, sizeof words.text, "%s",
                  cell_value->verdict == XB_VERIFIED ? "pass" : "unchecked");
    else if (!is_check && cell_value->status != XB_CELL_FAILED)
        words = marked(layout, marks, cell_value->unit, xb_cell_value_figure(cell_value));
    return words;
}

static struct xb_number_text total_words(const struct xb_view_layout *layout,
                                         const struct xb_axis_entry *entry)
{
    const bool is_partial = entry->measured > 0 && entry->measured < entry->alike;
    char marks[3];

    if (entry->unit != XB_IN_GB_PER_S || (entry->measured > 0 && isnan(entry->total_gb_per_s)))
        return (struct xb_number_text){""};
    xb_format(marks, sizeof marks, "%s%s", is_partial ? XB_PARTIAL_MARK : "",
              xb_cached_mark(entry->any_cached));
    return marked(layout, marks, XB_IN_GB_PER_S, entry->total_gb_per_s);
}

/* A sum or a best of one cell would only repeat it. */
static bool has_footer(const struct xb_grid *grid, enum xb_view_extra extra)
{
    return xb_shows_extra(grid, extra) && grid->row_count > 1;
}

static bool any_has_total(const struct xb_axis_entry *entries, size_t count)
{
    for (size_t b = 0; b < count; b++)
        if (!isnan(entries[b].total_gb_per_s))
            return true;
    return false;
}

static bool has_total_row(const struct xb_grid *grid)
{
    return has_footer(grid, XB_EXTRA_TOTALS) && any_has_total(grid->columns, grid->column_count);
}

static bool has_total_column(const struct xb_grid *grid)
{
    return xb_shows_extra(grid, XB_EXTRA_TOTALS) && grid->column_count > 1 &&
           any_has_total(grid->rows, grid->row_count);
}

/* A view of one column needs no such rows, since its line "Best of all" says the same. */
static bool has_best_rows(const struct xb_grid *grid)
{
    return has_footer(grid, XB_EXTRA_BEST) && grid->column_count > 1;
}

static const char *column_title(const struct xb_view_layout *layout, size_t column)
{
    const struct xb_grid *grid = layout->grid;

    if (grid->columns[column].label[0])
        return grid->columns[column].label;
    if (layout->is_mixed)
        return "Figure";
    return grid->view->value == XB_VALUE_CHECK ? "Check"
                                               : xb_view_unit(layout, grid->columns[column].unit);
}

static const char *best_row(const struct xb_grid *grid, size_t column)
{
    const struct xb_cell_value *best = xb_best_value(&grid->columns[column]);

    return best ? grid->rows[best->row].label : "-";
}

/* The width of the bar that follows each figure of a curve; 0 if no bars are drawn. */
static size_t bar_width(const struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;

    if (!layout->sink->bars || grid->view->type != XB_VIEW_CURVE || !grid->whole.highest)
        return 0;
    return XB_GREATER(32 / XB_GREATER(grid->column_count, 1), 6);
}

/* A bar runs from zero to the highest figure of its column. */
static void add_cell(struct xb_table *table, const struct xb_view_layout *layout, size_t index)
{
    const struct xb_grid *grid = layout->grid;
    const struct xb_cell_value *cell_value = &grid->values[index];
    const struct xb_axis_entry *column = &grid->columns[cell_value->column];
    const double figure = xb_cell_value_figure(cell_value);
    struct xb_table_cell *cell = xb_table_cell(table, "%s", cell_words(layout, index).text);
    int length = 0;

    if (cell_value->status == XB_CELL_FAILED || cell_value->status == XB_CELL_MISSED_LIMIT)
        cell->shade = XB_ALARM;
    else if (grid->view->type == XB_VIEW_MATRIX)
        cell->shade = (unsigned char)xb_shade(grid, cell_value);
    if (figure > 0 && column->highest && cell_value->unit == column->unit)
        length =
            (int)lround((double)bar_width(layout) * figure / xb_cell_value_figure(column->highest));
    if (bar_width(layout) > 0)
        xb_table_cell(table, "%.*s", length, "################################");
}

/* Adds a cell without a bar to one of the view's columns. */
static void add_plain(struct xb_table *table, const struct xb_view_layout *layout,
                      const char *words)
{
    xb_table_cell(table, "%s", words);
    if (bar_width(layout) > 0)
        xb_table_cell(table, "%s", "");
}

/* `cells` has the indices of the column's cells. */
static size_t column_width(const struct xb_view_layout *layout, size_t column, const size_t *cells)
{
    const struct xb_grid *grid = layout->grid;
    size_t width = xb_text_widen(0, column_title(layout, column));

    for (size_t r = 0; r < grid->columns[column].cells; r++)
        width = xb_text_widen(width, cell_words(layout, cells[r]).text);
    if (has_total_row(grid))
        width = xb_text_widen(width, total_words(layout, &grid->columns[column]).text);
    return has_best_rows(grid) ? xb_text_widen(width, best_row(grid, column)) : width;
}

/* The width that the labels and the totals leave of the page. */
static size_t room_beside(const struct xb_view_layout *layout, size_t label_width)
{
    const struct xb_grid *grid = layout->grid;
    size_t taken = XB_TABLE_INDENT + label_width;

    if (has_total_column(grid)) {
        size_t width =
            xb_text_widen(xb_text_widen(0, "Total"), total_words(layout, &grid->whole).text);

        for (size_t r = 0; r < grid->row_count; r++)
            width = xb_text_widen(width, total_words(layout, &grid->rows[r]).text);
        taken += XB_TABLE_GAP + width;
    }
    return taken < XB_PAGE_WIDTH ? XB_PAGE_WIDTH - taken : 0;
}

/* Moves the block on to as many of the next columns as fit, and at least one. */
static void advance(const struct xb_view_layout *layout, struct block *block, size_t room)
{
    size_t used = 0;

    *block = (struct block){block->end, block->end, block->cells + block->count, 0};
    while (block->end < layout->grid->column_count) {
        used += XB_TABLE_GAP + column_width(layout, block->end, block->cells + block->count);
        used += bar_width(layout) > 0 ? XB_TABLE_GAP + bar_width(layout) : 0;
        if (used > room && block->end > block->first)
            break;
        block->count += layout->grid->columns[block->end++].cells;
    }
}

static int by_row_and_column(const void *left, const void *right, void *cells)
{
    const struct xb_cell_value *a = (struct xb_cell_value *)cells + *(const size_t *)left;
    const struct xb_cell_value *b = (struct xb_cell_value *)cells + *(const size_t *)right;

    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* A row with no cell in the block is left out, unless its total stands here. */
static void add_rows(struct xb_table *table, const struct xb_view_layout *layout,
                     const struct block *block, bool with_totals)
{
    const struct xb_grid *grid = layout->grid;
    const size_t *next = block->cells;
    const size_t *end = next + block->count;

    qsort_r(block->cells, block->count, sizeof *next, by_row_and_column, grid->values);
    for (size_t row = 0; with_totals ? row < grid->row_count : next < end; row++) {
        if (!with_totals)
            row = grid->values[*next].row;
        xb_table_row(table);
        xb_table_cell(table, "%s", grid->rows[row].label);
        for (size_t c = block->first; c < block->end; c++) {
            if (next < end && grid->values[*next].row == row && grid->values[*next].column == c)
                add_cell(table, layout, *next++);
            else
                add_plain(table, layout, "");
        }
        if (with_totals)
            xb_table_cell(table, "%s", total_words(layout, &grid->rows[row]).text);
    }
}

static void add_totals(struct xb_table *table, const struct xb_view_layout *layout,
                       const struct block *block, bool with_totals)
{
    const struct xb_grid *grid = layout->grid;

    table->rule_is_due = true;
    xb_table_row(table);
    xb_table_cell(table, "Total");
    for (size_t c = block->first; c < block->end; c++)
        add_plain(table, layout, total_words(layout, &grid->columns[c]).text);
    if (with_totals)
        xb_table_cell(table, "%s", total_words(layout, &grid->whole).text);
}

static void add_best(struct xb_table *table, const struct xb_view_layout *layout,
                     const struct block *block)
{
    const struct xb_grid *grid = layout->grid;

    table->rule_is_due = true;
    xb_table_row(table);
    xb_table_cell(table, "Best");
    for (size_t c = block->first; c < block->end; c++) {
        const struct xb_cell_value *best = xb_best_value(&grid->columns[c]);

        add_plain(table, layout,
                  best ? cell_words(layout, (size_t)(best - grid->values)).text : "-");
    }
    xb_table_row(table);
    xb_table_cell(table, "  at");
    for (size_t c = block->first; c < block->end; c++)
        add_plain(table, layout, best_row(grid, c));
}

static void write_block(const struct xb_view_layout *layout, const struct xb_column *labels,
                        const struct block *block)
{
    const struct xb_grid *grid = layout->grid;
    const bool with_totals = has_total_column(grid) && block->end == grid->column_count;
    struct xb_table table = xb_table_start(block->first > 0 ? "" : NULL, labels, 1);

    for (size_t c = block->first; c < block->end; c++) {
        const struct xb_column columns[] = {{column_title(layout, c), XB_RIGHT, 0},
                                            {"", XB_LEFT, bar_width(layout)}};

        xb_table_add_columns(&table, columns, bar_width(layout) > 0 ? 2 : 1);
    }
    if (with_totals)
        xb_table_add_columns(&table, &(struct xb_column){"Total", XB_RIGHT, 0}, 1);
    add_rows(&table, layout, block, with_totals);
    if (has_total_row(grid))
        add_totals(&table, layout, block, with_totals);
    if (has_best_rows(grid))
        add_best(&table, layout, block);
    xb_text_table(layout->sink, table);
}

static struct xb_column label_column(const struct xb_grid *grid, const char *corner)
{
    size_t width = xb_text_widen(xb_text_widen(0, "Total"), corner);

    for (size_t r = 0; r < grid->row_count; r++)
        width = xb_text_widen(width, grid->rows[r].label);
    return (struct xb_column){corner, XB_LEFT, width};
}

void xb_text_grid(const struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;
    const struct xb_column labels =
        label_column(grid, xb_view_corner(grid->view, &layout->sink->arena));
    const size_t room = room_beside(layout, labels.width);
    struct block block = {.cells = xb_arena_copy(&layout->sink->arena, grid->by_column,
                                                 grid->value_count, sizeof(size_t))};

    while (block.cells && block.end < grid->column_count) {
        advance(layout, &block, room);
        write_block(layout, &labels, &block);
    }
}
