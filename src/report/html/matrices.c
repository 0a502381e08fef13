/* Views as tables of shaded figures, and the matrix of a peer check. */
#include "report/html/html.h"
#include "report/tables/tables.h"

#define MOST_COLUMNS 80
#define MOST_CELLS 6400

void xb_html_view_heading(struct xb_page *page, const struct xb_grid *grid)
{
    const struct xb_view *view = grid->view;
    const struct xb_band *whole = &grid->whole;

    xb_html(page, "<h3>%s", view->title[0] ? view->title : view->name);
    if (view->value != XB_VALUE_CHECK)
        xb_html(page, " <small>%s %s</small>", xb_statistic_names[view->statistic],
                whole->of_times ? "time" : "GB/s");
    if (grid->whole.any_cached)
        xb_html(page, " <small>with cached figures</small>");
    xb_html(page, "</h3>\n");
}

static size_t first_attempt(const struct xb_result *result, size_t test)
{
    const size_t repeated = test < result->test_count ? result->tests[test].retest_of : 0;

    return repeated > 0 ? repeated - 1 : test;
}

/* A healthcheck makes a test one path, or else each of its transfers one, in their order. */
static xb_health judgement_of(const struct xb_result *result,
                              const struct xb_cell_value *cell_value)
{
    const struct xb_health_report *health = result->health;
    xb_health worst = XB_HEALTH_NOT_JUDGED;
    int place = 0;

    for (size_t p = 0; health && p < health->path_count; p++) {
        if (first_attempt(result, health->paths[p].test) != first_attempt(result, cell_value->test))
            continue;
        if (place++ == cell_value->cell->transfer)
            return health->paths[p].verdict;
        worst = XB_GREATER(worst, health->paths[p].verdict);
    }
    return worst;
}

static void write_cell(struct xb_page *page, const struct xb_grid *grid,
                       const struct xb_cell_value *cell_value)
{
    const bool failed =
        cell_value->status == XB_CELL_FAILED || cell_value->status == XB_CELL_MISSED_LIMIT;
    const xb_health miss = failed ? XB_HEALTH_FAIL : judgement_of(page->result, cell_value);

    xb_html(page, "<td class=\"s%d %s\"", xb_shade(grid, cell_value), xb_html_miss_class(miss));
    if (cell_value->reason)
        xb_html(page, " title=\"%s\"", cell_value->reason);
    xb_html(page, ">%s", xb_html_miss_mark(miss));
    if (cell_value->value != XB_VALUE_CHECK)
        xb_html(page, "%s%s", xb_cached_mark(cell_value->cache == XB_CACHED),
                xb_has_note(cell_value) ? XB_NOTE_MARK : "");
    if (cell_value->status == XB_CELL_SKIPPED)
        xb_html(page, "skip");
    else if (cell_value->value == XB_VALUE_CHECK && !failed)
        xb_html(page, "%s", cell_value->verdict == XB_VERIFIED ? "pass" : "unchecked");
    else if (cell_value->value == XB_VALUE_CHECK || cell_value->status == XB_CELL_FAILED)
        return;
    else if (xb_is_time(cell_value->value))
        xb_html(page, "%s", xb_time_words(cell_value->latency_ns).text);
    else
        xb_html(page, "%s%s", xb_rate_words(cell_value->gb_per_s).text,
                grid->whole.of_times || grid->view->value == XB_VALUE_CHECK ? " GB/s" : "");
}

static void explain_skips(struct xb_page *page, const struct xb_grid *grid)
{
    const char *first = NULL;
    size_t count = 0;

    for (size_t r = 0; r < grid->reading_count; r++)
        if (grid->readings[r].status == XB_CELL_SKIPPED && count++ == 0)
            first = grid->readings[r].reason;
    if (count > 0)
        xb_html(page, "<p class=\"key\">%zu skipped%s: %s</p>\n", count,
                count > 1 ? ", the first because" : "", first);
}

void xb_html_view_table(struct xb_page *page, const struct xb_grid *grid)
{
    const struct xb_view *view = grid->view;
    const char *across = view->type == XB_VIEW_LIST ? "" : view->columns;
    const size_t columns = XB_LESSER(grid->column_count, MOST_COLUMNS);
    const size_t rows = XB_LESSER(grid->row_count, MOST_CELLS / XB_GREATER(columns, 1));
    size_t *places = xb_arena_alloc(&page->arena, rows * columns, sizeof *places); /* from 1 */

    if (!places)
        return;
    for (size_t r = 0; r < grid->reading_count; r++)
        if (grid->readings[r].row < rows && grid->readings[r].column < columns)
            places[grid->readings[r].row * columns + grid->readings[r].column] = r + 1;
    xb_html(page, "<div class=\"scroll\"><table class=\"heat\" data-view=\"%s\"><tr><th>%s%s%s",
            view->name, view->rows, view->rows[0] && across[0] ? " \\ " : "", across);
    for (size_t c = 0; c < columns; c++)
        xb_html(page, "<th>%s", grid->columns[c].label);
    for (size_t r = 0; r < rows; r++) {
        xb_html(page, "\n<tr><th>%s", grid->rows[r].label);
        for (size_t c = 0; c < columns; c++) {
            if (places[r * columns + c] > 0)
                write_cell(page, grid, &grid->readings[places[r * columns + c] - 1]);
            else
                xb_html(page, "<td>");
        }
    }
    xb_html_table_end(page);
    explain_skips(page, grid);
    if (grid->whole.any_cached)
        xb_html(page, "<p class=\"key\">%s</p>\n", XB_CACHED_LEGEND);
    for (size_t n = 0; n < grid->note_count; n++)
        xb_html(page, "<p class=\"key\">" XB_NOTE_MARK " %s</p>\n", grid->notes[n]);
    xb_html_cap(page, rows, grid->row_count, "rows");
    xb_html_cap(page, columns, grid->column_count, "columns");
}

static void write_peer_check(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    const int count = result->machine->gpus.count;
    const struct xb_peer_result *peer = result->peers;
    const struct xb_peer_result *end = peer + result->peer_count;

    xb_html_section(page, "matrices", "Heat maps");
    xb_html(page, "<h3>Peer check</h3><div class=\"scroll\"><table class=\"heat\">"
                  "<tr><th>From \\ To");
    for (int to = 0; to < count; to++)
        xb_html(page, "<th>G%d", to);
    for (int from = 0; from < count; from++) {
        xb_html(page, "\n<tr><th>G%d", from);
        for (int to = 0; to < count; to++) {
            if (peer == end || peer->from != from || peer->to != to) {
                xb_html(page, "<td>");
                continue;
            }
            xb_html(page, "<td class=\"%s\" title=\"%s\">%s",
                    peer->outcome == XB_OUTCOME_FAILED ? "fail" : "", peer->reason,
                    peer->outcome == XB_OUTCOME_OK ? xb_peer_path_name(peer->path)
                                                   : xb_outcome_name(peer->outcome));
            peer++;
        }
    }
    xb_html_table_end(page);
}

void xb_html_matrices(struct xb_page *page)
{
    bool shaded = false;

    if (page->result->peer_count > 0)
        write_peer_check(page);
    for (size_t v = 0; v < page->result->view_count; v++) {
        const struct xb_grid *grid = &page->grids[v];

        if (grid->view->type == XB_VIEW_CURVE || grid->reading_count == 0)
            continue;
        xb_html_section(page, "matrices", "Heat maps");
        xb_html_view_heading(page, grid);
        xb_html_view_table(page, grid);
        shaded |= grid->whole.measured > 0;
    }
    if (shaded)
        xb_html(page, "<p class=\"key\">Within a table, stronger colour is faster.</p>\n");
}
