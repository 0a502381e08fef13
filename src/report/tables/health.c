/* A healthcheck's verdict: each kind of path, the findings, and the one line that sums them up. */
#include <string.h>

#include "analysis/health/verification.h"
#include "report/common/figures.h"
#include "report/common/words.h"
#include "report/text/text.h"

static const char *const verdict_words[] = {"not judged", "pass", "WARN", "FAIL"};

/* The paths of one kind. */
struct family {
    size_t count;
    size_t passed;
    const struct xb_health_path *gravest; /* and of those, the slowest */
    unsigned bases;
};

static bool is_graver(const struct xb_health_path *path, const struct xb_health_path *than)
{
    return path->verdict != than->verdict ? path->verdict > than->verdict
                                          : path->gb_per_s < than->gb_per_s;
}

/* It has no members unless `first` is the first of its kind. */
static struct family gather(const struct xb_health_report *health, size_t first)
{
    struct family family = {.gravest = &health->paths[first]};

    for (size_t p = 0; p < health->path_count; p++) {
        const struct xb_health_path *path = &health->paths[p];

        if (strcmp(path->kind, health->paths[first].kind) != 0)
            continue;
        if (p < first)
            break;
        family.count++;
        family.passed += path->verdict == XB_HEALTH_PASS;
        family.gravest = is_graver(path, family.gravest) ? path : family.gravest;
        for (int basis = 0; basis < XB_BASES; basis++)
            family.bases |= (path->judgements[basis].verdict != XB_HEALTH_NOT_JUDGED ? 1u : 0u)
                            << basis;
    }
    return family;
}

static void add_family(struct xb_table *table, const struct family *family, bool is_cached)
{
    const struct xb_health_path *path = family->gravest;
    struct xb_text bases = {0};

    for (int basis = 0; basis < XB_BASES; basis++)
        if (family->bases >> basis & 1)
            xb_text_printf(&bases, "%s%s", bases.length > 0 ? ", " : "", xb_basis_names[basis]);
    xb_table_row(table);
    xb_table_cell(table, "%s", path->name);
    xb_table_cell(table, "%s%s", xb_cached_mark(is_cached), xb_rate_words(path->gb_per_s).text);
    xb_table_cell(
        table, "%s",
        xb_percent_words(path->gb_per_s / path->judgements[XB_BASIS_PEAK].reference_gb_per_s).text);
    xb_table_cell(table, "%s", verdict_words[path->verdict]);
    xb_table_cell(table, "%zu of %zu", family->passed, family->count);
    xb_table_cell(table, "%s", bases.length > 0 ? xb_text_string(&bases) : "nothing");
    xb_sink_release(table->sink, &bases);
}

static void write_families(struct xb_sink *sink, const struct xb_result *result)
{
    static const struct xb_column columns[] = {
        {"Worst path", XB_LEFT, 0}, {"GB/s", XB_RIGHT, 0},         {"Of peak", XB_RIGHT, 0},
        {"Verdict", XB_LEFT, 0},    {"Paths passed", XB_RIGHT, 0}, {"Held to", XB_LEFT, 0}};
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};
    bool any_cached = false;

    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "Each kind of path%s", xb_simulation_mark(result));
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t p = 0; p < result->health->path_count; p++) {
        const struct family family = gather(result->health, p);

        if (family.count == 0)
            continue;
        add_family(&table, &family, xb_path_is_cached(result, family.gravest));
        any_cached |= xb_path_is_cached(result, family.gravest);
    }
    xb_table_finish(&table);
    if (any_cached)
        xb_sink_line(sink, "  " XB_CACHED_LEGEND);
}

const char *xb_verdict_word(xb_health verdict)
{
    return verdict_words[verdict];
}

void xb_text_finding(struct xb_sink *sink, const struct xb_finding *finding)
{
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "%s: %s", verdict_words[finding->verdict], finding->part);
    for (size_t o = 0; o < finding->observed_count; o++)
        xb_sink_line(sink, "  %-9s %s", o == 0 ? "Observed" : "", finding->observed[o]);
    xb_sink_line(sink, "  Inferred  %s", finding->inferred);
    xb_sink_line(sink, "  Next      %s", finding->next);
}

void xb_text_health(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    size_t counts[XB_COUNT(verdict_words)] = {0};
    size_t unmeasured = 0;
    struct xb_text tally = {0};

    if (health->path_count > 0)
        write_families(sink, result);
    for (size_t f = 0; f < health->finding_count; f++)
        xb_text_finding(sink, &health->findings[f]);
    for (size_t p = 0; p < health->path_count; p++) {
        counts[health->paths[p].verdict]++;
        unmeasured += result->tests[health->paths[p].test].outcome == XB_OUTCOME_SKIPPED;
    }
    for (size_t v = XB_COUNT(counts); v-- > 0;)
        if (counts[v] > 0)
            xb_text_printf(&tally, "%s%zu %s", tally.length > 0 ? ", " : "; paths: ", counts[v],
                           verdict_words[v]);
    if (unmeasured > 0)
        xb_text_printf(&tally, " (%zu not measured)", unmeasured);
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "Verdict%s: %s%s%s", xb_simulation_mark(result),
                 verdict_words[health->verdict], xb_verification_mark(result),
                 xb_text_string(&tally));
    xb_sink_release(sink, &tally);
}
