/* A soak's figures over time: a chart for each test. */
#include "report/html/html.h"

#define MOST_SOAKS 12

static void write_series(struct xb_page *page, size_t index)
{
    const struct xb_test_result *test = &page->result->tests[index];
    const struct xb_soak_series *series = test->soak;
    const size_t count = series->bucket_count;
    const char *lines[] = {"mean", "lowest", "highest"};
    struct xb_number_text words[XB_SOAK_BUCKETS];
    const char *labels[XB_SOAK_BUCKETS];
    double steps[XB_SOAK_BUCKETS];
    double figures[XB_COUNT(lines) * XB_SOAK_BUCKETS];

    for (size_t b = 0; b < count; b++) {
        const struct xb_soak_bucket *bucket = &series->buckets[b];

        steps[b] = bucket->to_s;
        words[b] = xb_time_words(bucket->to_s * 1e9);
        labels[b] = words[b].text;
        figures[b] = bucket->mean;
        figures[count + b] = bucket->lowest;
        figures[2 * count + b] = bucket->highest;
    }
    xb_html_section(page, "soak", "Soak");
    xb_html(page, "<h3>Test %zu: %s <small>%zu round%s, %zu failed%s</small></h3>\n", index + 1,
            test->name, (size_t)series->whole.rounds, xb_plural(series->whole.rounds),
            (size_t)series->whole.failures,
            xb_test_cache(test) == XB_CACHED ? ", with cached figures" : "");
    xb_html_chart(page, &(struct xb_chart){.across = "Time since the start",
                                           .of_times = series->is_latency,
                                           .step_count = count,
                                           .steps = steps,
                                           .step_labels = labels,
                                           .line_count = XB_COUNT(lines),
                                           .line_labels = lines,
                                           .figures = figures});
}

/* Tests that failed come first, so that the cap takes the others. */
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
