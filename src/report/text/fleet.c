/* A healthcheck of several ranks: what stands out, the groups of hardware, and the hosts to drain.
 */
#include "analysis/health/fleet_summary.h"
#include "analysis/health/verification.h"
#include "report/common/figures.h"
#include "report/text/text.h"

/* So that a thousand hosts stay readable: the first are told in full, and the next in a line each.
 */
enum { MOST_IN_FULL = 8, MOST_LISTED = 40 };

static void write_findings(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    const size_t shown = result->display.show_details
                             ? health->finding_count
                             : XB_LESSER(health->finding_count, MOST_LISTED);

    for (size_t f = 0; f < shown; f++) {
        const struct xb_finding *finding = &health->findings[f];

        if (f < MOST_IN_FULL || result->display.show_details) {
            xb_text_finding(sink, finding);
            continue;
        }
        xb_sink_put(sink, f == MOST_IN_FULL ? "\n" : "");
        xb_sink_line(sink, "%s: %s (%s)", xb_verdict_word(finding->verdict), finding->part,
                     finding->cause);
    }
    if (shown < health->finding_count)
        xb_sink_line(sink, "and %zu more, which --show-details and the JSON have",
                     health->finding_count - shown);
}

static void write_groups(struct xb_sink *sink, const struct xb_result *result,
                         const struct xb_fleet_summary *summary)
{
    static const struct xb_column columns[] = {
        {"Hardware", XB_LEFT, 0}, {"Ranks", XB_RIGHT, 0}, {"Pass", XB_RIGHT, 0},
        {"Warn", XB_RIGHT, 0},    {"Fail", XB_RIGHT, 0},  {"Not judged", XB_RIGHT, 0}};
    static const xb_health order[] = {XB_HEALTH_PASS, XB_HEALTH_WARN, XB_HEALTH_FAIL,
                                      XB_HEALTH_NOT_JUDGED};
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};

    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "Ranks by their hardware%s", xb_simulation_mark(result));
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t g = 0; g < summary->group_count; g++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", summary->groups[g].hardware);
        xb_table_cell(&table, "%zu", summary->groups[g].ranks);
        for (size_t v = 0; v < XB_COUNT(order); v++)
            xb_table_cell(&table, "%zu", summary->groups[g].verdicts[order[v]]);
    }
    xb_table_finish(&table);
}

void xb_text_fleet(struct xb_sink *sink, const struct xb_result *result)
{
    struct xb_arena arena = {0};
    const struct xb_fleet_summary summary = xb_fleet_summary_of(result, &arena);
    struct xb_text hosts = {0};

    sink->out_of_memory |= arena.failed;
    write_findings(sink, result);
    write_groups(sink, result, &summary);
    for (size_t d = 0; d < summary.drain_count; d++)
        xb_text_printf(&hosts, "%s%s", d > 0 ? "," : "", summary.drain[d]);
    xb_sink_put(sink, "\n");
    if (summary.drain_count > 0)
        xb_sink_line(sink, "Hosts to drain: %s", xb_text_string(&hosts));
    else
        xb_sink_line(sink, "No host to drain");
    xb_sink_line(sink, "Verdict%s on %zu ranks: %s%s", xb_simulation_mark(result),
                 result->health->member_count, xb_verdict_word(result->health->verdict),
                 xb_verification_mark(result));
    xb_sink_release(sink, &hosts);
    xb_arena_free(&arena);
}
