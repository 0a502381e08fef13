/* The line charts: of curve views, of latency under load, of size sweeps that have no view, and of
 * a soak's rounds. */
#include <string.h>

#include "report/html/html.h"

#define MOST_SWEEPS 16
#define MOST_FIGURES 1000000
#define MOST_LABELLED_STEPS 12

/* Allocates the chart's arrays, with every figure a gap. False if memory ran out. */
static bool start_chart(struct xb_page *page, struct xb_chart *chart, size_t steps, size_t lines)
{
    struct xb_arena *arena = &page->sink->arena;

    *chart = (struct xb_chart){
        .step_count = steps,
        .steps = xb_arena_alloc(arena, steps, sizeof(double)),
        .step_labels = (const char **)xb_arena_alloc(arena, steps, sizeof(char *)),
        .line_count = lines,
        .line_labels = (const char **)xb_arena_alloc(arena, lines, sizeof(char *)),
        .figures = xb_arena_alloc(arena, steps * lines, sizeof(double)),
    };
    for (size_t f = 0; !arena->failed && f < steps * lines; f++)
        chart->figures[f] = NAN;
    return !arena->failed;
}

/*
 * A plan gives each step of a curve only as the `row` of its cell, which may be any text: nothing
 * in a result says whether it counts bytes, blocks or something else. Rows that are rising numbers
 * or sizes stand at their values, and any others at even distances.
 */
static void set_steps(struct xb_chart *chart, const struct xb_grid *grid)
{
    const size_t count = grid->row_count;
    bool rising = true;
    bool are_counts = true;

    for (size_t r = 0; r < count; r++) {
        uint64_t value = 0;
        xb_error error;

        chart->step_labels[r] = grid->rows[r].label;
        rising &= xb_parse_size(grid->rows[r].label, &value, &error) == XB_OK &&
                  (double)value > (r > 0 ? chart->steps[r - 1] : 0);
        chart->steps[r] = (double)value;
        are_counts &= grid->rows[r].label[strspn(grid->rows[r].label, "0123456789")] == '\0';
    }
    for (size_t r = 0; !rising && r < count; r++)
        chart->steps[r] = (double)r;
    /* Steps that grow by a factor are shorter at the start than at the end. */
    chart->log_x =
        rising && count > 2 &&
        chart->steps[count - 1] - chart->steps[count - 2] > 2 * (chart->steps[1] - chart->steps[0]);
    /* With few steps, each has room for its own label. */
    chart->is_x_from_zero = rising && are_counts && !chart->log_x && count > MOST_LABELLED_STEPS;
}

/* Whether the view shows latencies beside the rates of loads that kept a pace. */
static bool shows_loads(const struct xb_result *result, const struct xb_grid *grid)
{
    for (size_t v = 0; grid->whole.unit == XB_IN_NS && v < grid->value_count; v++) {
        const struct xb_cell_value *value = &grid->values[v];
        const struct xb_test_result *test = &result->tests[value->test];
        const int t = value->cell->transfer;

        if (value->value == XB_VALUE_RATE && t >= 0 && (size_t)t < test->transfer_count &&
            test->transfers[t].transfer.op == XB_OP_STREAM &&
            test->transfers[t].transfer.options.stream.pace_gb_per_s > 0)
            return true;
    }
    return false;
}

bool xb_is_curve(const struct xb_result *result, const struct xb_grid *grid)
{
    return grid->view->type == XB_VIEW_CURVE || shows_loads(result, grid);
}

/* The rate that the view shows for the test of value `index`; 0 if that test has no load. */
static double load_beside(const struct xb_grid *grid, size_t index)
{
    const size_t test = grid->values[index].test;

    while (index > 0 && grid->values[index - 1].test == test)
        index--;
    for (; index < grid->value_count && grid->values[index].test == test; index++)
        if (grid->values[index].value == XB_VALUE_RATE)
            return grid->values[index].gb_per_s;
    return 0;
}

/* Each column of latencies is a line with steps of its own: the rates that its loads reached. */
static void write_loads(struct xb_page *page, const struct xb_grid *grid)
{
    struct xb_chart chart;
    size_t lines = 0;
    size_t column = SIZE_MAX;

    if (!start_chart(page, &chart, grid->value_count, grid->column_count))
        return;
    chart.across = "Load reached, in GB/s";
    chart.unit = XB_IN_NS;
    chart.is_x_from_zero = true;
    for (size_t v = 0; v < grid->value_count; v++) {
        const struct xb_cell_value *value = &grid->values[grid->by_column[v]];
        const double load = load_beside(grid, grid->by_column[v]);

        if (!xb_is_time(value->value) || !isfinite(load))
            continue;
        if (value->column != column)
            chart.line_labels[lines++] = grid->columns[value->column].label;
        column = value->column;
        chart.steps[v] = load;
        chart.step_labels[v] =
            xb_arena_printf(&page->sink->arena, "%s GB/s", xb_rate_words(load).text);
        chart.figures[(lines - 1) * chart.step_count + v] = value->latency_ns;
    }
    chart.line_count = lines;
    xb_html_chart(page, &chart);
}

static void write_view(struct xb_page *page, const struct xb_grid *grid)
{
    const bool has_loads = shows_loads(page->result, grid);
    struct xb_chart chart;

    xb_html_section(page, "curves", "Curves");
    xb_html_view_heading(page, grid);
    if ((has_loads ? grid->value_count : grid->row_count) * grid->column_count > MOST_FIGURES) {
        xb_html(page, "<p class=\"cap\">This view is too large to draw.</p>\n");
    } else if (has_loads) {
        write_loads(page, grid);
    } else if (start_chart(page, &chart, grid->row_count, grid->column_count)) {
        chart.across = grid->view->rows;
        chart.unit = grid->whole.unit;
        set_steps(&chart, grid);
        for (size_t c = 0; c < grid->column_count; c++)
            chart.line_labels[c] = grid->columns[c].label;
        for (size_t r = 0; r < grid->value_count; r++) {
            const struct xb_cell_value *cell_value = &grid->values[r];

            chart.figures[cell_value->column * grid->row_count + cell_value->row] =
                cell_value->unit == chart.unit ? xb_cell_value_figure(cell_value) : NAN;
        }
        xb_html_chart(page, &chart);
    }
    xb_html(page, "<details><summary>Figures</summary>\n");
    xb_html_view_table(page, grid);
    xb_html(page, "</details>\n");
}

static bool has_same_route(const struct xb_transfer *a, const struct xb_transfer *b)
{
    return a->op == b->op && memcmp(&a->executor, &b->executor, sizeof a->executor) == 0 &&
           a->source_count == b->source_count && a->destination_count == b->destination_count &&
           memcmp(a->sources, b->sources, a->source_count * sizeof *a->sources) == 0 &&
           memcmp(a->destinations, b->destinations, a->destination_count * sizeof *a->sources) == 0;
}

/* Whether `next` is `test` at a larger size. Sets `swept` to a transfer that grew. */
static bool has_grown(const struct xb_test_result *test, const struct xb_test_result *next,
                      size_t *swept)
{
    bool grew = false;

    if (test->cell_count > 0 || next->cell_count > 0 ||
        test->transfer_count != next->transfer_count)
        return false;
    for (size_t x = 0; x < test->transfer_count; x++) {
        const struct xb_transfer *before = &test->transfers[x].transfer;
        const struct xb_transfer *after = &next->transfers[x].transfer;

        if (!has_same_route(before, after) || after->bytes < before->bytes)
            return false;
        if (after->bytes > before->bytes) {
            grew = true;
            *swept = x;
        }
    }
    return grew;
}

/* `swept` is the index of a transfer whose size grows from test to test. */
static void write_sweep(struct xb_page *page, size_t first, size_t count, size_t swept)
{
    const struct xb_test_result *tests = page->result->tests + first;
    struct xb_chart chart;

    if (!start_chart(page, &chart, count, tests->transfer_count))
        return;
    chart.across = "Size";
    chart.log_x = true;
    chart.unit =
        xb_op_class(tests->transfers[swept].transfer.op)->has_rate ? XB_IN_GB_PER_S : XB_IN_NS;
    for (size_t x = 0; x < tests->transfer_count; x++)
        chart.line_labels[x] =
            xb_route_words(&tests->transfers[x].transfer, true, &page->sink->arena);
    for (size_t t = 0; t < count; t++) {
        const uint64_t size = tests[t].transfers[swept].transfer.bytes;

        chart.steps[t] = (double)XB_GREATER(size, 1);
        chart.step_labels[t] = xb_arena_string(&page->sink->arena, xb_size_words(size).text);
        for (size_t x = 0; x < tests->transfer_count; x++)
            chart.figures[x * count + t] =
                chart.unit == XB_IN_NS ? xb_latency_ns(&tests[t].transfers[x], XB_MEDIAN)
                                       : xb_measure_rate(&tests[t].transfers[x].measure, XB_MEDIAN);
    }
    xb_html_section(page, "curves", "Curves");
    xb_html(page, "<h3>%s <small>tests %zu to %zu%s</small></h3>\n", tests->name, first + 1,
            first + count, xb_test_cache(tests) == XB_CACHED ? ", with cached figures" : "");
    xb_html_chart(page, &chart);
}

void xb_html_curves(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    size_t sweeps = 0;

    for (size_t v = 0; v < result->view_count; v++)
        if (xb_is_curve(result, &page->grids[v]) && page->grids[v].value_count > 0)
            write_view(page, &page->grids[v]);
    for (size_t first = 0, end = 1; first < result->test_count; first = end++) {
        size_t swept = 0;

        while (end < result->test_count &&
               has_grown(&result->tests[end - 1], &result->tests[end], &swept))
            end++;
        if (end - first > 2 && sweeps++ < MOST_SWEEPS)
            write_sweep(page, first, end - first, swept);
    }
    xb_html_cap(page, MOST_SWEEPS, sweeps, "size sweeps");
}

#define MOST_SOAKS 12

static void write_series(struct xb_page *page, size_t index)
{
    const struct xb_test_result *test = &page->result->tests[index];
    const struct xb_soak_series *series = test->soak;
    const size_t count = series->bucket_count;
    const double unit_s = series->whole.to_s > 600 ? 60 : 1;
    const char *lines[] = {"mean", "lowest", "highest"};
    struct xb_chart chart;

    if (!start_chart(page, &chart, count, XB_COUNT(lines)))
        return;
    chart.across = unit_s == 1 ? "Seconds since the start" : "Minutes since the start";
    chart.is_x_from_zero = true;
    chart.unit = series->unit;
    chart.line_labels = lines;
    for (size_t b = 0; b < count; b++) {
        const struct xb_soak_bucket *bucket = &series->buckets[b];

        chart.steps[b] = bucket->to_s / unit_s;
        chart.step_labels[b] =
            xb_arena_string(&page->sink->arena, xb_time_words(bucket->to_s * 1e9).text);
        chart.figures[b] = bucket->mean;
        chart.figures[count + b] = bucket->lowest;
        chart.figures[2 * count + b] = bucket->highest;
    }
    xb_html_section(page, "soak", "Soak");
    xb_html(page, "<h3>Test %zu: %s <small>%zu round%s, %zu failed%s</small></h3>\n", index + 1,
            test->name, (size_t)series->whole.rounds, xb_plural(series->whole.rounds),
            (size_t)series->whole.failures,
            xb_test_cache(test) == XB_CACHED ? ", with cached figures" : "");
    xb_html_chart(page, &chart);
}

/* Tests that failed come first, so that the limit on charts leaves out only those that passed. */
void xb_html_soak(struct xb_page *page)
{
    size_t count = 0;

    for (int pass = 0; pass < 2; pass++) {
        for (size_t t = 0; t < page->result->test_count; t++) {
            const struct xb_soak_series *series = page->result->tests[t].soak;

            if (series && (series->whole.failures == 0) == pass && count++ < MOST_SOAKS)
                write_series(page, t);
        }
    }
    xb_html_cap(page, MOST_SOAKS, count, "tests");
    if (count > 0)
        xb_html(page, "<p class=\"key\">The other sections show the first round.</p>\n");
}
