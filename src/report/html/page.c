/* The HTML format: the page's frame. The verdict comes first, so all is written at the end. */
#include "report/format.h"
#include "report/html/html.h"

/* A path's verdict also marks the test that its best attempt repeated. */
static const xb_health *find_misses(const struct xb_result *result, struct xb_arena *arena)
{
    xb_health *misses = xb_arena_alloc(arena, result->test_count, sizeof *misses);

    for (size_t t = 0; misses && t < result->test_count; t++)
        if (result->tests[t].outcome == XB_OUTCOME_FAILED)
            misses[t] = XB_HEALTH_FAIL;
    for (size_t p = 0; misses && result->health && p < result->health->path_count; p++) {
        const struct xb_health_path *path = &result->health->paths[p];

        if (path->verdict < XB_HEALTH_WARN || path->test >= result->test_count)
            continue;

        const size_t first = result->tests[path->test].retest_of;

        misses[path->test] = XB_GREATER(misses[path->test], path->verdict);
        if (first > 0 && first <= result->test_count)
            misses[first - 1] = XB_GREATER(misses[first - 1], path->verdict);
    }
    return misses;
}

static void write_title(struct xb_page *page)
{
    const struct xb_result *result = page->result;

    xb_html(page, "xferbench%s%s", result->preset ? " " : "", result->preset);
    if (result->machine)
        xb_html(page, " on %s", result->machine->host);
}

static void write_head(struct xb_page *page)
{
    const struct xb_result *result = page->result;

    xb_html(page, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
                  "<title>");
    write_title(page);
    xb_html(page, "%s</title>\n", xb_simulation_mark(result));
    xb_html_style(page);
    xb_html(page, "</head><body><header><h1>");
    write_title(page);
    xb_html(page, "</h1>\n<p class=\"key\">Version %s, %s", result->version, result->started_utc);
    if (xb_has_run(result))
        xb_html(page, ", %.1f s. Rates are medians in GB/s (10<sup>9</sup> bytes) unless marked",
                result->elapsed_s);
    xb_html(page, ".</p>\n");
    if (xb_is_simulated(result))
        xb_html(page,
                "<p class=\"simulated\"><b>SIMULATED.</b> CPU transfers are real. All else is "
                "simulated, and says nothing of hardware.</p>\n");
    xb_html(page, "</header>\n");
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    struct xb_page page = {.sink = &report->sink, .result = result};

    page.grids = xb_grids_make(result, &page.arena);
    page.misses = find_misses(result, &page.arena);
    if (page.grids && page.misses) {
        write_head(&page);
        xb_html_verdict(&page);
        xb_html_soak(&page);
        xb_html_topology(&page);
        if (xb_has_run(result)) {
            xb_html_matrices(&page);
            xb_html_curves(&page);
            xb_html_histograms(&page);
            xb_html_timelines(&page);
        }
        xb_html_tests(&page);
        xb_html_notes(&page);
        xb_html_settings(&page);
        xb_html_machine(&page);
        xb_html(&page, "</section></body></html>\n");
    }
    report->sink.out_of_memory |= !page.grids || page.arena.failed;
    xb_arena_free(&page.arena);
}

const struct xb_format xb_html_format = {
    .name = "html",
    .extensions = {".html", ".htm"},
    .end = end,
};
