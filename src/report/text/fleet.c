/* A fleet as text. It leads with the verdict, and stays short for thousands of hosts. */
#include "report/tables/fleet.h"

#include "report/tables/network.h"
#include "report/text/text.h"

enum { MOST_IN_FULL = 3, MOST_LISTED = 30, MOST_ASIDE = 10 };
/* A netcheck also has its rails to show. */
enum { MOST_NETWORK_FINDINGS = 2, MOST_NETWORK_HOSTS = 8, MOST_RAILS = 8, MOST_NETWORK_DRAIN = 16 };

/*
 * A fleet's list is never cut, since a script may pass it to the scheduler. One switch can put
 * hundreds of hosts on a network's, which would bury the findings.
 */
static void write_verdict(struct xb_sink *sink, const struct xb_result *result,
                          const struct xb_fleet_summary *summary)
{
    const struct xb_health_report *health = result->health;
    const char *dates = xb_member_date_words(health, &sink->arena);
    const size_t named = health->network && !result->display.show_details
                             ? XB_LESSER(summary->drain_count, MOST_NETWORK_DRAIN)
                             : summary->drain_count;

    xb_sink_line(sink, "Verdict%s on %zu %s%s: %s%s", xb_simulation_mark(result),
                 health->member_count, xb_member_noun(result), xb_plural(health->member_count),
                 xb_verdict_word(health->verdict, XB_FOR_TEXT), xb_verification_mark(result));
    xb_sink_put(sink, summary->drain_count > 0 ? "Hosts to drain: " : "No host to drain");
    for (size_t d = 0; d < named; d++)
        xb_sink_print(sink, "%s%s", d > 0 ? "," : "", summary->drain[d]);
    if (named < summary->drain_count)
        xb_sink_print(sink, " and %zu more, which --show-details lists",
                      summary->drain_count - named);
    xb_sink_put(sink, "\n");
    if ((result->kind == XB_RESULT_FLEET || health->network) &&
        health->verdict == XB_HEALTH_NOT_JUDGED && result->reason)
        xb_sink_line(sink, "Not judged: %s", result->reason);
    if (dates[0])
        xb_sink_line(sink, "%s", dates);
}

static void write_findings(struct xb_sink *sink, const struct xb_health_report *health, size_t most)
{
    const size_t shown = XB_LESSER(health->finding_count, most);
    const size_t rest = health->finding_count - shown;

    for (size_t f = 0; f < shown; f++)
        xb_text_finding(sink, &health->findings[f]);
    if (rest == 0)
        return;
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "--show-details gives %zu more finding%s in full.", rest, xb_plural(rest));
}

/* A finding on no host is in no table of hosts, so it gets at least a line. */
static void write_network(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;
    const bool shows_all = result->display.show_details;
    const struct xb_network_lines lines = xb_network_lines_of(result, &sink->arena);

    for (const struct xb_finding *finding = health->findings;
         finding < health->findings + health->finding_count; finding++)
        if (finding->rank == XB_NO_MEMBER)
            xb_sink_line(sink, "Network   %s: %s", xb_verdict_word(finding->verdict, XB_FOR_TEXT),
                         xb_why_listed(NULL, finding));
    if (health->verdict != XB_HEALTH_NOT_JUDGED || shows_all)
        xb_text_table(sink, xb_listed_member_table(
                                result, shows_all ? SIZE_MAX : MOST_NETWORK_HOSTS, XB_FOR_TEXT));
    write_findings(sink, health, shows_all ? SIZE_MAX : MOST_NETWORK_FINDINGS);
    xb_text_table(sink, xb_rail_table(result, shows_all ? SIZE_MAX : MOST_RAILS));
    for (size_t l = 0; l < lines.count; l++)
        xb_sink_line(sink, "  %s", lines.items[l]);
}

void xb_text_fleet(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_fleet_summary summary = xb_fleet_summary_of(result, &sink->arena);
    const bool shows_all = result->display.show_details;
    const size_t most_aside = shows_all ? SIZE_MAX : MOST_ASIDE;

    if (result->machine)
        xb_sink_put(sink, "\n");
    write_verdict(sink, result, &summary);
    if (result->health->network) {
        write_network(sink, result);
        return;
    }
    xb_text_table(sink,
                  xb_listed_member_table(result, shows_all ? SIZE_MAX : MOST_LISTED, XB_FOR_TEXT));
    xb_text_table(sink, xb_decline_table(result, most_aside));
    xb_text_table(sink, xb_omitted_table(result, most_aside));
    write_findings(sink, result->health, shows_all ? SIZE_MAX : MOST_IN_FULL);
    xb_text_table(sink, xb_passed_over_table(result, most_aside));
    xb_text_table(sink, xb_group_table(result, &summary));
}
