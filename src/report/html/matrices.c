/* Views as tables of shaded figures, and the matrix of a peer check. */
#include "report/html/html.h"

#define MOST_COLUMNS 80
#define MOST_CELLS 6400

void xb_html_view_heading(struct xb_page *page, const struct xb_grid *grid)
{
    const struct xb_view *view = grid->view;
    const struct xb_axis_entry *whole = &grid->whole;

    xb_html(page, "<h3>%s", xb_view_title(view));
    if (view->value != XB_VALUE_CHECK)
        xb_html(page, " <small>%s %s</small>", xb_statistic_names[view->statistic],
                whole->unit == XB_IN_NS ? "time" : xb_unit_name(whole->unit));
    if (grid->whole.any_cached)
        xb_html(page, " <small>(with cached figures)</small>");
    xb_html(page, "</h3>\n");
}

/* Paths stand in the order of their first attempts. Returns how many come before this attempt's. */
static size_t paths_before(const struct xb_result *result, size_t attempt)
{
    size_t low = 0;

    for (size_t high = result->health->path_count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (xb_first_attempt(result, result->health->paths[middle].test) < attempt)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A healthcheck judges a test as one path, or else each of its transfers as one, in their order. */
xb_health xb_verdict_on(const struct xb_result *result, size_t test, int transfer)
{
    if (!result->health)
        return XB_HEALTH_NOT_JUDGED;

    const size_t attempt = xb_first_attempt(result, test);
    const size_t first = paths_before(result, attempt);
    const size_t count = paths_before(result, attempt + 1) - first;
    xb_health worst = XB_HEALTH_NOT_JUDGED;

    if (transfer >= 0 && (size_t)transfer < count)
        return result->health->paths[first + (size_t)transfer].verdict;
    for (size_t p = first; p < first + count; p++)
        worst = XB_GREATER(worst, result->health->paths[p].verdict);
    return worst;
}

/* A rate needs its unit where the view's heading does not give it. */
static struct xb_number_text figure_words(const struct xb_grid *grid,
                                          const struct xb_cell_value *cell_value)
{
    const bool with_unit =
        cell_value->unit != grid->whole.unit || grid->view->value == XB_VALUE_CHECK;
    struct xb_number_text words;

    if (xb_is_time(cell_value->value))
        return xb_time_words(cell_value->latency_ns);
    xb_format(words.text, sizeof words.text, "%s%s%s",
              xb_rate_words(xb_cell_value_figure(cell_value)).text, with_unit ? " " : "",
              with_unit ? xb_unit_name(cell_value->unit) : "");
    return words;
}

static void add_cell(struct xb_table *table, const struct xb_result *result,
                     const struct xb_grid *grid, const struct xb_cell_value *cell_value)
{
    const bool is_check = cell_value->value == XB_VALUE_CHECK;
    const bool failed =
        cell_value->status == XB_CELL_FAILED || cell_value->status == XB_CELL_MISSED_LIMIT;
    const xb_health miss =
        failed ? XB_HEALTH_FAIL
               : xb_verdict_on(result, cell_value->test, cell_value->cell->transfer);
    struct xb_number_text words = {""};

    if (cell_value->status == XB_CELL_SKIPPED)
        words = (struct xb_number_text){"skip"};
    else if (is_check && !failed)
        xb_format(words.text, sizeof words.text, "%s",
                  cell_value->verdict == XB_VERIFIED ? "pass" : "unchecked");
    else if (!is_check && cell_value->status != XB_CELL_FAILED)
        words = figure_words(grid, cell_value);

    struct xb_table_cell *cell =
        xb_table_cell(table, "%s%s%s%s", xb_html_miss_mark(miss),
                      xb_cached_mark(!is_check && cell_value->cache == XB_CACHED),
                      !is_check && xb_has_note(cell_value) ? XB_NOTE_MARK : "", words.text);

    cell->shade = (unsigned char)xb_shade(grid, cell_value);
    cell->status = xb_miss_status(miss);
    cell->tooltip = cell_value->reason;
}

static struct xb_table view_table(const struct xb_result *result, const struct xb_grid *grid,
                                  size_t rows, size_t columns)
{
    struct xb_table table = {0};
    const char *corner = xb_view_corner(grid->view, &table.arena);
    /* For each position, the index of its cell plus 1, or 0 if it is empty. */
    size_t *numbers = xb_arena_alloc(&table.arena, rows * columns, sizeof *numbers);

    if (!numbers)
        return table;
    for (size_t r = 0; r < grid->value_count; r++)
        if (grid->values[r].row < rows && grid->values[r].column < columns)
            numbers[grid->values[r].row * columns + grid->values[r].column] = r + 1;
    xb_table_add_columns(&table, &(struct xb_column){corner, XB_LEFT, 0}, 1);
    for (size_t c = 0; c < columns; c++)
        xb_table_add_columns(&table, &(struct xb_column){grid->columns[c].label, XB_RIGHT, 0}, 1);
    for (size_t r = 0; r < rows; r++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", grid->rows[r].label);
        for (size_t c = 0; c < columns; c++) {
            if (numbers[r * columns + c] > 0)
                add_cell(&table, result, grid, &grid->values[numbers[r * columns + c] - 1]);
            else
                xb_table_cell(&table, "%s", "");
        }
    }
    return table;
}

static void explain_skips(struct xb_page *page, const struct xb_grid *grid)
{
    const char *first = NULL;
    size_t count = 0;

    for (size_t r = 0; r < grid->value_count; r++)
        if (grid->values[r].status == XB_CELL_SKIPPED && count++ == 0)
            first = grid->values[r].reason;
    if (count > 0)
        xb_html(page, "<p class=\"key\">%zu skipped%s: %s</p>\n", count,
                count > 1 ? ", the first because" : "", first);
}

void xb_html_view_table(struct xb_page *page, const struct xb_grid *grid)
{
    const size_t columns = XB_LESSER(grid->column_count, MOST_COLUMNS);
    const size_t rows = XB_LESSER(grid->row_count, MOST_CELLS / XB_GREATER(columns, 1));
    /* A curve's table is folded away, so what it explains does not count as said. */
    struct xb_notes unseen = {0};
    struct xb_notes *said = xb_is_curve(page->result, grid) ? &unseen : &page->said;

    xb_html_matrix(page, view_table(page->result, grid, rows, columns), grid->view->name);
    explain_skips(page, grid);
    if (grid->whole.any_cached)
        xb_html(page, "<p class=\"key\">" XB_CACHED_MARK " %s</p>\n",
                xb_explain_once(said, XB_CACHED_MEANING));
    for (size_t n = 0; n < grid->note_count; n++)
        xb_html(page, "<p class=\"key\">" XB_NOTE_MARK " %s</p>\n",
                xb_explain_once(said, grid->notes[n]));
    xb_notes_free(&unseen);
    xb_html_cap(page, rows, grid->row_count, "rows");
    xb_html_cap(page, columns, grid->column_count, "columns");
}

void xb_html_matrices(struct xb_page *page)
{
    bool shaded = false;

    if (page->result->peer_count > 0) {
        xb_html_section(page, "matrices", "Heat maps");
        xb_html(page, "<h3>Peer check</h3>");
        xb_html_matrix(page, xb_peer_table(page->result, XB_FOR_HTML), NULL);
    }
    for (size_t v = 0; v < page->result->view_count; v++) {
        const struct xb_grid *grid = &page->grids[v];

        if (xb_is_curve(page->result, grid) || grid->value_count == 0)
            continue;
        xb_html_section(page, "matrices", "Heat maps");
        xb_html_view_heading(page, grid);
        xb_html_view_table(page, grid);
        shaded |= grid->whole.measured > 0 && grid->view->value != XB_VALUE_CHECK;
    }
    if (shaded)
        xb_html(page, "<p class=\"key\">Within a table, stronger colour is faster.</p>\n");
}
