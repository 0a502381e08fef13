/* The views of a run, with their headings and footnotes. */
#include <string.h>

#include "report/text/text.h"

/* The reasons of a view's skipped cells, in order. Those with equal keys share a footnote. */
struct skips {
    struct xb_key *keys;
    const char **reasons;
    size_t count;
    size_t kinds;
};

/*
 * Copies a reason with 0 for each number, so that reasons which differ only in a device match. A
 * result has no code for why a test was skipped, so only the text can tell which reasons are alike.
 */
static const char *kind_of(const char *reason, struct xb_arena *arena)
{
    char *kind = xb_arena_string(arena, reason);
    char *end = kind;

    if (!kind)
        return NULL;
    while (*reason) {
        const size_t digits = strspn(reason, "0123456789");

        *end++ = *(digits > 0 ? "0" : reason);
        reason += XB_GREATER(digits, 1);
    }
    *end = '\0';
    return kind;
}

/* Returns the number of each cell's footnote; NULL if memory ran out. */
static const size_t *sort_skips(const struct xb_grid *grid, struct skips *skips,
                                struct xb_arena *arena)
{
    size_t *footnotes = xb_arena_alloc(arena, grid->value_count, sizeof *footnotes);

    skips->keys = xb_arena_alloc(arena, grid->value_count, sizeof *skips->keys);
    skips->reasons = xb_arena_alloc(arena, grid->value_count, sizeof *skips->reasons);
    for (size_t r = 0; !arena->failed && r < grid->value_count; r++) {
        if (grid->values[r].status != XB_CELL_SKIPPED)
            continue;
        skips->reasons[skips->count] = grid->values[r].reason;
        skips->keys[skips->count++].text = kind_of(grid->values[r].reason, arena);
    }
    if (arena->failed || !xb_number_keys(skips->keys, skips->count, &skips->kinds))
        return NULL;
    for (size_t r = 0, s = 0; r < grid->value_count; r++) {
        if (grid->values[r].status != XB_CELL_SKIPPED)
            continue;
        footnotes[r] = XB_LESSER(skips->keys[s].number, XB_FULL_FOOTNOTES);
        s++;
    }
    return footnotes;
}

static void write_footnotes(struct xb_sink *sink, const struct skips *skips)
{
    for (size_t s = 0; s < skips->count; s++) {
        const struct xb_key *key = &skips->keys[s];
        const char mark[] = {'(', (char)('a' + key->number), ')', '\0'};
        struct xb_text words = {0};

        if (key->repeat > 0 || key->number >= XB_FULL_FOOTNOTES)
            continue;
        xb_text_printf(&words, "Skipped: %s", skips->reasons[s]);
        if (key->group_size > 1)
            xb_text_printf(&words, " (and %zu more like it)", key->group_size - 1);
        xb_text_paragraph(sink, mark, xb_text_string(&words));
        xb_sink_release(sink, &words);
    }
    if (skips->kinds > XB_FULL_FOOTNOTES)
        xb_sink_line(sink, "  (%c) Skipped for %zu other reason%s, which JSON and CSV give",
                     'a' + XB_FULL_FOOTNOTES, skips->kinds - XB_FULL_FOOTNOTES,
                     xb_plural(skips->kinds - XB_FULL_FOOTNOTES));
}

static bool is_partial_total(const struct xb_axis_entry *entry)
{
    return !isnan(entry->total_gb_per_s) && entry->measured < entry->alike;
}

static void explain_marks(struct xb_sink *sink, const struct xb_grid *grid, struct xb_notes *said)
{
    bool missed = false;
    bool partial = false;

    for (size_t r = 0; r < grid->value_count; r++)
        missed |= grid->values[r].status == XB_CELL_MISSED_LIMIT &&
                  grid->values[r].value != XB_VALUE_CHECK;
    for (size_t r = 0; r < grid->row_count; r++)
        partial |= is_partial_total(&grid->rows[r]);
    for (size_t c = 0; c < grid->column_count; c++)
        partial |= is_partial_total(&grid->columns[c]);
    partial = (partial || is_partial_total(&grid->whole)) && xb_shows_extra(grid, XB_EXTRA_TOTALS);
    if (sink->bars && grid->view->type == XB_VIEW_CURVE && grid->whole.highest)
        xb_sink_line(sink, "  # Bars run from zero to the highest figure of their column");
    if (missed)
        xb_sink_line(sink, "  " XB_MISSED_MARK " Missed a limit");
    if (grid->whole.any_cached)
        xb_sink_line(sink, "  " XB_CACHED_MARK " %s", xb_explain_once(said, XB_CACHED_MEANING));
    for (size_t n = 0; n < grid->note_count; n++)
        xb_sink_line(sink, "  " XB_NOTE_MARK " %s", xb_explain_once(said, grid->notes[n]));
    if (partial)
        xb_sink_line(sink, "  " XB_PARTIAL_MARK " Leaves out the cells that have no figure");
}

static void write_sizes(struct xb_sink *sink, const struct xb_grid *grid)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;

    for (size_t r = 0; r < grid->value_count; r++) {
        if (grid->values[r].status != XB_CELL_SKIPPED && grid->values[r].size > 0) {
            least = XB_LESSER(least, grid->values[r].size);
            most = XB_GREATER(most, grid->values[r].size);
        }
    }
    if (least < most)
        xb_sink_print(sink, " from %s to ", xb_size_words(least).text);
    else
        xb_sink_print(sink, " at ");
    xb_sink_print(sink, "%s", xb_size_words(most).text);
}

/* The ops `launch` and `clocks` have a buffer, but its size plays no part. */
static bool has_sizes(const struct xb_grid *grid, const struct xb_result *result)
{
    for (size_t r = 0; r < grid->value_count; r++) {
        const struct xb_test_result *test = &result->tests[grid->values[r].test];

        for (size_t t = 0; t < test->transfer_count && grid->values[r].size > 0; t++)
            if (test->transfers[t].transfer.op != XB_OP_LAUNCH &&
                test->transfers[t].transfer.op != XB_OP_CLOCKS)
                return true;
    }
    return false;
}

/* Times are in microseconds if the geometric mean of the shortest and the longest reaches 1 us. */
static void choose_units(struct xb_view_layout *layout)
{
    const struct xb_grid *grid = layout->grid;
    double shortest = NAN;
    double longest = NAN;

    for (size_t r = 0; r < grid->value_count; r++) {
        const struct xb_cell_value *cell_value = &grid->values[r];

        shortest = fmin(shortest, cell_value->latency_ns);
        longest = fmax(longest, cell_value->latency_ns);
        layout->is_mixed |=
            cell_value->value != XB_VALUE_CHECK &&
            (grid->view->value == XB_VALUE_CHECK || cell_value->unit != grid->whole.unit);
    }
    layout->in_us = sqrt(shortest * longest) >= 1000;
}

static void write_heading(const struct xb_view_layout *layout, const struct xb_result *result)
{
    struct xb_sink *sink = layout->sink;
    const struct xb_grid *grid = layout->grid;
    const struct xb_view *view = grid->view;
    const bool with_unit = view->value != XB_VALUE_CHECK && !layout->is_mixed;
    const bool with_statistic = view->statistic != XB_MEDIAN && (with_unit || layout->is_mixed);
    const bool with_sizes = has_sizes(grid, result);

    xb_sink_print(sink, "%s%s%s", xb_view_title(view),
                  with_unit || with_statistic || with_sizes ? "," : "", with_unit ? " in" : "");
    if (with_statistic)
        xb_sink_print(sink, " %s", xb_statistic_names[view->statistic]);
    if (with_unit)
        xb_sink_print(sink, " %s", xb_view_unit(layout, grid->whole.unit));
    if (with_sizes)
        write_sizes(sink, grid);
    xb_sink_line(sink, "%s", xb_simulation_mark(result));
}

/*
 * The length of a reason without its tail on why there is no GPU, which the head has given. The
 * result keeps a reason as one string, so the tail is found by comparing it with the machine's.
 */
static int brief_length(const char *reason, const struct xb_machine *machine)
{
    const size_t length = strlen(reason);
    const char *why = machine ? machine->no_gpu_reason : NULL;
    const size_t tail = why ? strlen(": ") + strlen(why) : 0;

    if (!why || length <= tail || strcmp(reason + length - strlen(why), why) != 0)
        return (int)length;
    return (int)(length - tail);
}

static void write_view(struct xb_sink *sink, const struct xb_result *result,
                       const struct xb_grid *grid, struct xb_notes *said)
{
    struct skips skips = {0};
    struct xb_view_layout layout = {
        .sink = sink, .grid = grid, .footnotes = sort_skips(grid, &skips, &sink->arena)};

    sink->out_of_memory |= !layout.footnotes;
    if (!layout.footnotes || grid->value_count == 0)
        return;
    xb_sink_put(sink, "\n");
    if (skips.count == grid->value_count) {
        xb_sink_line(sink, "%s: skipped: %.*s%s", xb_view_title(grid->view),
                     brief_length(skips.reasons[0], result->machine), skips.reasons[0],
                     skips.kinds > 1 ? " (among other reasons)" : "");
        return;
    }
    choose_units(&layout);
    write_heading(&layout, result);
    xb_text_grid(&layout);
    write_footnotes(sink, &skips);
    explain_marks(sink, grid, said);
    xb_text_view_summary(&layout);
}

void xb_text_views(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_grid *grids = xb_grids_make(result, &sink->arena);
    const struct xb_test_range summarised = {result, result->tests, result->test_count,
                                             xb_is_summarised};
    struct xb_notes said = {0};

    sink->out_of_memory |= !grids;
    for (size_t v = 0; grids && v < result->view_count; v++)
        write_view(sink, result, &grids[v], &said);
    xb_notes_free(&said);
    xb_text_table(sink, xb_request_table(summarised, true));
    xb_text_table(sink, xb_used_storage_table(summarised));
}

bool xb_is_summarised(const struct xb_result *result, const struct xb_test_result *test)
{
    return (test->cell_count > 0 || (result->health && result->view_count > 0)) &&
           result->kind != XB_RESULT_DRY_RUN && !result->display.show_details &&
           !result->display.show_iterations;
}
