/* Drawings of time: how latencies are spread, and when concurrent transfers ran. */
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "report/html/html.h"

enum {
    MOST_HISTOGRAMS = 24,
    TILE_WIDTH = 300,
    TILE_BASE = 90,
    TALLEST_BIN = 74,
    MOST_TIMELINES = 12,
    MOST_BARS = 64,
    BAR_ROW = 20,
    BAR_START = 190,
    LETTER_WIDTH = 8,
    BAR_ROOM = 660,
    WIDTH = 960
};

static void write_histogram(struct xb_page *page, size_t test, const struct xb_transfer_result *row,
                            size_t step)
{
    struct xb_distribution times;
    const struct xb_histogram *bins = &times.histogram;
    size_t fullest = 1;

    if (!xb_op_times(row, step, &times)) {
        page->sink->out_of_memory = true;
        return;
    }
    for (size_t b = 0; b < bins->bin_count; b++)
        fullest = XB_GREATER(fullest, bins->counts[b]);
    xb_html(page,
            "<figure><figcaption><b>Test %zu</b> %s, %s %s<br>median %s, p99 %s</figcaption>"
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Histogram\">\n",
            test + 1, xb_route_words(&row->transfer, true, &page->sink->arena),
            xb_size_words(row->transfer.bytes).text,
            step == XB_WHOLE_OPERATION ? "" : row->step_names[step],
            xb_time_words(times.median).text, xb_time_words(times.p99).text, TILE_WIDTH,
            TILE_BASE + 18);
    for (size_t b = 0; b < bins->bin_count; b++) {
        const double width = (double)TILE_WIDTH / (double)bins->bin_count;
        const double height = fmax(TALLEST_BIN * (double)bins->counts[b] / (double)fullest, 1);

        if (bins->counts[b] > 0)
            xb_html(page,
                    "<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>"
                    "<text class=\"mid count\" x=\"%.1f\" y=\"%.1f\">%zu</text>\n",
                    width * (double)b + 1, TILE_BASE - height, width - 2, height,
                    width * ((double)b + 0.5), TILE_BASE - height - 3, bins->counts[b]);
    }
    if (bins->bin_count > 0)
        xb_html(page,
                "<path class=\"rule\" d=\"M0 %dH%d\"/><text class=\"dim\" y=\"%d\">%s</text>"
                "<text class=\"end dim\" x=\"%d\" y=\"%d\">%s</text>",
                TILE_BASE, TILE_WIDTH, TILE_BASE + 14, xb_time_words(bins->edges[0]).text,
                TILE_WIDTH, TILE_BASE + 14, xb_time_words(bins->edges[bins->bin_count]).text);
    xb_html(page, "</svg></figure>\n");
}

/* Counts the histograms, and writes every `stride`th of them unless `stride` is 0. */
static size_t walk_histograms(struct xb_page *page, size_t stride)
{
    size_t count = 0;

    for (size_t t = 0; t < page->result->test_count; t++) {
        const struct xb_test_result *test = &page->result->tests[t];

        for (size_t x = 0; x < test->transfer_count; x++) {
            const struct xb_transfer_result *row = &test->transfers[x];

            /* The times of requests to storage are not kept one by one. */
            for (size_t s = 0; row->latency_ns.count > 0 && !row->storage && s <= row->step_count;
                 s++, count++)
                if (stride > 0 && count % stride == 0)
                    write_histogram(page, t, row, s == 0 ? XB_WHOLE_OPERATION : s - 1);
        }
    }
    return count;
}

void xb_html_histograms(struct xb_page *page)
{
    const size_t count = walk_histograms(page, 0);
    const size_t stride = (count + MOST_HISTOGRAMS - 1) / MOST_HISTOGRAMS;

    if (stride == 0)
        return;
    xb_html_section(page, "histograms", "Latency histograms");
    xb_html(page, "<p class=\"key\">Iterations, by the time of one operation in each.</p>"
                  "<div class=\"tiles\">\n");
    walk_histograms(page, stride);
    xb_html(page, "</div>\n");
    xb_html_cap(page, (count + stride - 1) / stride, count, "histograms, evenly chosen");
}

/* When the test's last transfer ended; 0 if the test gets no timeline. */
static double span_of(const struct xb_test_result *test)
{
    double end = 0;

    for (size_t x = 0; test->transfer_count > 1 && x < test->transfer_count; x++)
        if (xb_is_measured(&test->transfers[x].measure))
            end = fmax(end, test->transfers[x].span.end_ns);
    return end;
}

/* "1.5 ms", without the zeros that show a measured time's precision. */
static struct xb_number_text round_time_words(double ns)
{
    const struct xb_number_text exact = xb_time_words(ns);
    struct xb_number_text words;
    char *unit;
    const double figure = strtod(exact.text, &unit);

    xb_format(words.text, sizeof words.text, "%g%s", figure, unit);
    return words;
}

/* How far the drawing must reach to the left of 0 to hold the labels of named transfers. */
static int room_for_names(struct xb_page *page, const struct xb_test_result *test, int bars)
{
    int widest = BAR_START;

    for (int b = 0; b < bars; b++) {
        const struct xb_transfer *transfer = &test->transfers[b].transfer;
        const char *label =
            transfer->name ? xb_route_words(transfer, true, &page->sink->arena) : "";

        widest = XB_GREATER(widest, LETTER_WIDTH * (int)(xb_utf8_width(label, strlen(label)) + 1));
    }
    return widest - BAR_START;
}

static void write_timeline(struct xb_page *page, size_t index)
{
    const struct xb_test_result *test = &page->result->tests[index];
    const int bars = (int)XB_LESSER(test->transfer_count, MOST_BARS);
    const int room = room_for_names(page, test, bars);
    const double scale = BAR_ROOM / span_of(test);
    const double tick_ns = xb_round_tick(span_of(test));

    xb_html(page,
            "<h3>Test %zu: %s <small>%s overlap</small></h3><div class=\"scroll\">"
            "<svg viewBox=\"%d 0 %d %d\" role=\"img\" aria-label=\"Timeline\">\n",
            index + 1, test->name, xb_percent_words(test->overlap).text, -room, WIDTH + room,
            (bars + 1) * BAR_ROW);
    for (int tick = 0; tick * tick_ns <= span_of(test); tick++) {
        const int x = (int)lround(tick * tick_ns * scale);

        xb_html(page,
                "<path class=\"rule\" d=\"M%d 0V%d\"/>"
                "<text class=\"mid dim\" x=\"%d\" y=\"%d\">%s</text>\n",
                BAR_START + x, bars * BAR_ROW, BAR_START + x, bars * BAR_ROW + 14,
                tick > 0 ? round_time_words(tick * tick_ns).text : "0");
    }
    for (int b = 0; b < bars; b++) {
        const struct xb_transfer_result *row = &test->transfers[b];
        const double rate = xb_measure_rate(&row->measure, XB_MEDIAN);

        xb_html(page, "<text class=\"end\" x=\"%d\" y=\"%d\">%s</text>", BAR_START - 8,
                b * BAR_ROW + 14, xb_route_words(&row->transfer, true, &page->sink->arena));
        if (xb_is_measured(&row->measure))
            xb_html(page,
                    "<rect class=\"bar\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"14\">"
                    "<title>%s to %s</title></rect>",
                    BAR_START + scale * row->span.start_ns, b * BAR_ROW + 3,
                    fmax(scale * (row->span.end_ns - row->span.start_ns), 1),
                    xb_time_words(row->span.start_ns).text, xb_time_words(row->span.end_ns).text);
        if (isfinite(rate))
            xb_html(page, "<text class=\"end\" x=\"%d\" y=\"%d\">%s GB/s</text>\n", WIDTH - 2,
                    b * BAR_ROW + 14, xb_rate_words(rate).text);
    }
    xb_html(page, "</svg></div>\n");
    xb_html_cap(page, MOST_BARS, test->transfer_count, "transfers");
}

void xb_html_timelines(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    size_t count = 0;

    for (size_t t = 0; t < result->test_count; t++)
        count += span_of(&result->tests[t]) > 0;

    const size_t stride = (count + MOST_TIMELINES - 1) / MOST_TIMELINES;

    if (stride == 0)
        return;
    xb_html_section(page, "timelines", "Concurrent transfers");
    xb_html(page,
            "<p class=\"key\">Each bar runs from a transfer's median start to its median end, "
            "counted from the release.</p>\n");
    for (size_t t = 0, seen = 0; t < result->test_count; t++)
        if (span_of(&result->tests[t]) > 0 && seen++ % stride == 0)
            write_timeline(page, t);
    xb_html_cap(page, (count + stride - 1) / stride, count, "timelines, evenly chosen");
}
