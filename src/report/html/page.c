/* The HTML format: the page's frame. The verdict comes first, so all is written at the end. */
#include "report/format.h"
#include "report/html/html.h"

/* Finds each test's worst verdict. That of a retest also marks the test that it repeats. */
static const xb_health *find_misses(const struct xb_result *result, struct xb_arena *arena)
{
    xb_health *misses = xb_arena_alloc(arena, result->test_count, sizeof *misses);

    for (size_t t = 0; misses && t < result->test_count; t++)
        if (result->tests[t].outcome == XB_OUTCOME_FAILED && !xb_was_not_measured(result, t))
            misses[t] = XB_HEALTH_FAIL;
    for (size_t p = 0; misses && result->health && p < result->health->path_count; p++) {
        const struct xb_health_path *path = &result->health->paths[p];
        const size_t first = xb_first_attempt(result, path->test);

        if (path->verdict < XB_HEALTH_WARN)
            continue;
        misses[path->test] = XB_GREATER(misses[path->test], path->verdict);
        misses[first] = XB_GREATER(misses[first], path->verdict);
    }
    return misses;
}

/* The page's style sheet. Lines and shades of one hue stay apart for colour-blind readers. */
static const char palette[] =
    ":root{color-scheme:light dark;--bg:#fff;--ink:#1b2330;--dim:#566173;--rule:#d3d9e2;"
    "--card:#f4f6f9;--pass:#17703a;--warn:#8f5a00;--fail:#c01f2a;--tint:42,125,225;"
    "--c0:#0068b0;--c1:#c85200;--c2:#00835f;--c3:#b0508c;--c4:#8c7400;--c5:#2d95c4;"
    "--c6:#6a4cc0;--c7:#555}\n"
    "@media(prefers-color-scheme:dark){:root{--bg:#12161d;--ink:#e6eaf0;--dim:#9ba6b6;"
    "--rule:#364050;--card:#1b222d;--pass:#5ccb85;--warn:#f0b445;--fail:#ff7d80;"
    "--c0:#5fb0f0;--c1:#ff9550;--c2:#45cfa0;--c3:#e895c8;--c4:#e0cf50;--c5:#9fe0ff;"
    "--c6:#ad98f5;--c7:#bbb}}\n";

static const char prose[] =
    "body{margin:0 auto;max-width:60rem;padding:1rem;background:var(--bg);color:var(--ink);"
    "font:15px/1.45 system-ui,sans-serif;overflow-wrap:anywhere}\n"
    "h1{font-size:1.4rem;margin:0}h2{font-size:1.2rem;margin:1.5rem 0 .6rem;"
    "border-bottom:1px solid var(--rule)}h3{font-size:1rem;margin:1.1rem 0 .3rem}p{margin:.4rem "
    "0}\n"
    "small,.cap,.key,dt{color:var(--dim);font-weight:400}.cap,.key{font-size:.85rem}\n"
    ".pass{--v:var(--pass)}.warn{--v:var(--warn)}.fail{--v:var(--fail)}\n"
    ".simulated{border:2px dashed var(--warn);padding:.4rem .8rem}\n"
    ".banner,.finding{background:var(--card);border-left:6px solid var(--v,var(--dim));"
    "padding:.6rem .9rem;margin:.6rem 0}.banner b{font-size:1.5rem;margin-right:.6rem}\n"
    ".banner b,.finding b,td.pass,td.warn,td.fail{color:var(--v);font-weight:700}"
    ".finding h3{margin:0}\n"
    "dl{display:grid;grid-template-columns:7rem 1fr;gap:.2rem .8rem;margin:.4rem 0}"
    "dt{grid-column:1}dd{grid-column:2;margin:0}\n"
    "code{white-space:pre-wrap;user-select:all}\n"
    "@media(max-width:30rem){dl{display:block}dt{margin-top:.4rem}}\n"
    "summary{cursor:pointer;margin:.3rem 0}.scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;font-size:.9rem}\n"
    "th,td{padding:.2rem .6rem;text-align:left;white-space:nowrap;"
    "border-bottom:1px solid var(--rule)}.n,.heat td,.heat th+th{text-align:right}"
    "td.words{white-space:normal;min-width:14rem}\n"
    ".evidence th,.evidence td{padding:.2rem .4rem}"
    ".evidence td+td{white-space:normal;overflow-wrap:normal}\n"
    "#hosts th{white-space:normal;overflow-wrap:normal}\n"
    ".heat td{border:2px solid var(--bg)}"
    ".heat .warn,.heat .fail{background:var(--bg);outline:2px solid;outline-offset:-3px}\n"
    ".s1{background:rgba(var(--tint),.05)}.s2{background:rgba(var(--tint),.16)}"
    ".s3{background:rgba(var(--tint),.28)}.s4{background:rgba(var(--tint),.4)}"
    ".s5{background:rgba(var(--tint),.53)}.s6{background:rgba(var(--tint),.66)}\n";

static const char drawings[] =
    "svg{font-size:12px;fill:var(--ink)}.scroll>svg{display:block;width:100%;min-width:52rem}\n"
    ".end{text-anchor:end}.mid{text-anchor:middle}.dim{fill:var(--dim)}.name{font-weight:700}\n"
    "text.warn,text.fail,tspan.warn,tspan.fail{fill:var(--v);font-weight:700}\n"
    ".box{fill:var(--card);stroke:var(--v,var(--dim))}.rule{stroke:var(--rule);fill:none}\n"
    ".link{fill:none;stroke:var(--v,var(--c0));stroke-width:1.5}.peer{opacity:.45}"
    ".idle{stroke:var(--dim);stroke-width:1;stroke-dasharray:2 3}\n"
    ".link.warn,.link.fail,.box.warn,.box.fail{stroke-width:3;stroke-dasharray:8 3;opacity:1}\n"
    ".bar{fill:var(--c0)}.line{fill:none;stroke:var(--c);stroke-width:2}.dot{fill:var(--c)}\n"
    ".c0{--c:var(--c0)}.c1{--c:var(--c1);stroke-dasharray:8 3}"
    ".c2{--c:var(--c2);stroke-dasharray:2 3}.c3{--c:var(--c3);stroke-dasharray:10 3 2 3}"
    ".c4{--c:var(--c4);stroke-dasharray:16 4}.c5{--c:var(--c5);stroke-dasharray:4 6}"
    ".c6{--c:var(--c6);stroke-dasharray:10 2 2 2 2 2}.c7{--c:var(--c7);stroke-dasharray:2 2 2 8}\n"
    ".legend span{display:inline-block;margin-right:1rem;font-size:.85rem}\n"
    ".tiles{display:grid;grid-template-columns:repeat(auto-fill,minmax(17rem,1fr));gap:1rem}"
    "figure{margin:0}figcaption{font-size:.85rem}\n";

static void write_title(struct xb_page *page)
{
    const struct xb_result *result = page->result;

    xb_html(page, "xferbench%s%s", result->preset ? " " : "", result->preset);
    if (xb_is_fleet(result))
        xb_html(page, result->preset ? " on a fleet" : " fleet");
    else if (result->machine)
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
    xb_html(page, "%s</title>\n<style>\n", xb_simulation_mark(result));
    xb_sink_put(page->sink, palette);
    xb_sink_put(page->sink, prose);
    xb_sink_put(page->sink, drawings);
    xb_html(page, "</style>\n</head><body><header><h1>");
    write_title(page);
    xb_html(page, "</h1>\n<p class=\"key\">");
    if (result->measured_by)
        xb_html(page, "Measured by %s. Rates are in GB/s (10<sup>9</sup> bytes)",
                result->measured_by);
    else
        xb_html(page, "Version %s, %s", result->version, result->started_utc);
    if (xb_has_duration(result))
        xb_html(page, ", %.1f s. Rates are medians in GB/s (10<sup>9</sup> bytes) unless marked",
                result->elapsed_s);
    xb_html(page, ".</p>\n");
    if (xb_result_is_simulated(result) && xb_is_saved_fleet(result))
        xb_html(
            page,
            "<p class=\"simulated\"><b>SIMULATED.</b> Some or all of these hosts have simulated "
            "GPUs, whose figures say nothing of hardware.</p>\n");
    else if (xb_result_is_simulated(result))
        xb_html(page,
                "<p class=\"simulated\"><b>SIMULATED.</b> CPU transfers are real. All else is "
                "simulated, and says nothing of hardware.</p>\n");
    xb_html(page, "</header>\n");
}

/* A plan's own picture is its first view. A healthcheck's is the drawing of the machine. */
static void write_pictures(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    const bool drawing_leads = !xb_result_has_run(result) || xb_is_healthcheck(result);
    const bool curves_lead = result->view_count > 0 && xb_is_curve(result, page->grids);

    if (drawing_leads && !xb_is_fleet(result))
        xb_html_topology(page);
    if (!xb_result_has_run(result))
        return;
    (curves_lead ? xb_html_curves : xb_html_matrices)(page);
    (curves_lead ? xb_html_matrices : xb_html_curves)(page);
    xb_html_storage(page);
    xb_html_histograms(page);
    if (!drawing_leads && !xb_is_fleet(result))
        xb_html_topology(page);
    xb_html_timelines(page);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    struct xb_page page = {.sink = &report->sink, .result = result};

    page.grids = xb_grids_make(result, &report->sink.arena);
    page.misses = find_misses(result, &report->sink.arena);
    if (page.grids && page.misses) {
        write_head(&page);
        if (xb_is_fleet(result)) {
            xb_html_fleet(&page);
        } else {
            xb_html_advice(&page);
            xb_html_verdict(&page);
            xb_html_soak(&page);
        }
        write_pictures(&page);
        xb_html_tests(&page);
        xb_html_notes(&page);
        xb_html_settings(&page);
        xb_html_machine(&page);
        xb_html(&page, "</section></body></html>\n");
    }
    xb_notes_free(&page.said);
    report->sink.out_of_memory |= !page.grids;
}

const struct xb_format xb_html_format = {
    .name = "html",
    .extensions = {".html", ".htm"},
    .comment_start = "<!-- ",
    .comment_end = " -->",
    .end = end,
};
