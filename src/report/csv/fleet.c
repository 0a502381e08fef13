/* The table of saved results, or of a netcheck: the hosts, their paths and findings, the whole. */
#include "report/tables/fleet.h"

#include "report/csv/csv.h"

/* Whatever does not apply is NULL, and leaves its cells empty. */
struct row {
    const char *level; /* NULL for the header */
    const char *verdict;
    const struct xb_fleet_member *member;
    const size_t *figure;
    const struct xb_finding *finding;
    const struct xb_omitted_file *omitted;
    const char *reason;
};

static void write_figure(struct xb_csv *csv, const struct xb_health_report *health, struct row row)
{
    const struct xb_fleet_path *path =
        row.figure ? xb_path_of_figure(health, row.member, *row.figure) : NULL;
    const struct xb_decline *decline = path ? xb_decline_of(row.member, *row.figure) : NULL;
    const double rate = path ? row.member->gb_per_s[*row.figure] : NAN;

    xb_csv_text(csv, "path", path ? path->name : NULL);
    xb_csv_text(csv, "kind", path ? path->kind : NULL);
    xb_csv_number(csv, "gb_per_s", rate);
    xb_csv_number(csv, "fleet_gb_per_s", path ? path->median_gb_per_s : NAN);
    xb_csv_number(csv, "share_of_fleet", path ? rate / path->median_gb_per_s : NAN);
    xb_csv_number(csv, "declined_from_gb_per_s", decline ? decline->from_gb_per_s : NAN);
    xb_csv_text(csv, "declined_since_utc", decline ? decline->from_utc : NULL);
}

static void write_row(struct xb_sink *sink, const struct xb_result *result, struct row row)
{
    const struct xb_fleet_member *member = row.member;
    const struct xb_finding *finding = row.finding;
    const char *cause = row.omitted ? xb_omission_names[row.omitted->cause] : NULL;
    const char *file = row.omitted ? row.omitted->file : NULL;
    struct xb_csv csv = {.sink = sink, .header = !row.level};

    xb_csv_text(&csv, "level", row.level);
    xb_csv_text(&csv, "host", member ? member->host : NULL);
    xb_csv_number(&csv, "rank",
                  member && member->launcher_rank >= 0 ? (double)member->launcher_rank : NAN);
    xb_csv_text(&csv, "verdict", row.verdict);
    xb_csv_text(&csv, "cause", finding ? finding->cause : cause);
    xb_csv_text(&csv, "reason", row.reason);
    write_figure(&csv, result->health, row);
    xb_csv_text(&csv, "part", finding ? finding->part : NULL);
    xb_csv_text(&csv, "pci_address", xb_card_list(finding, XB_CARD_ADDRESS, "|", &sink->arena));
    xb_csv_text(&csv, "uuid", xb_card_list(finding, XB_CARD_UUID, "|", &sink->arena));
    xb_csv_text(&csv, "next", finding ? finding->next : NULL);
    xb_csv_text(&csv, "hardware", member ? member->hardware : NULL);
    xb_csv_truth(&csv, "simulated", !row.omitted,
                 member ? member->simulated : xb_result_is_simulated(result));
    xb_csv_text(&csv, "started_utc", member ? member->started_utc : NULL);
    xb_csv_text(&csv, "file", member ? member->file : file);
    xb_sink_put(sink, "\n");
}

/* The host's own row has its slowest path against the fleet. */
static void write_member(struct xb_sink *sink, const struct xb_result *result,
                         const struct xb_fleet_member *member, const struct xb_finding *finding)
{
    const struct xb_standing standing = xb_standing_of(result->health, member, XB_PATH_KINDS);

    write_row(sink, result,
              (struct row){"host", xb_health_names[member->verdict], member,
                           isnan(standing.of_median) ? NULL : &standing.figure,
                           .reason = xb_why_listed(member, finding)});
    for (size_t f = 0; f < member->figure_count; f++) {
        const xb_health verdict = xb_verdict_on_figure(result->health, member, f);

        if (verdict >= XB_HEALTH_WARN || result->display.show_details || xb_network_of(result))
            write_row(sink, result,
                      (struct row){"path", xb_health_names[verdict], member, .figure = &f});
    }
}

void xb_csv_fleet(struct xb_sink *sink, const struct xb_result *result, const char *mark)
{
    const char *reason =
        mark ? xb_arena_printf(&sink->arena, "%s|%s", xb_or_empty(result->reason), mark)
             : result->reason;
    const struct xb_health_report *health = result->health;
    const struct xb_finding *const *findings = xb_first_findings(health, &sink->arena);

    write_row(sink, result, (struct row){0});
    for (size_t m = 0; findings && m < health->member_count; m++)
        write_member(sink, result, &health->members[m], findings[m]);
    for (size_t f = 0; f < health->finding_count; f++) {
        const struct xb_finding *finding = &health->findings[f];

        write_row(
            sink, result,
            (struct row){"finding", xb_health_names[finding->verdict],
                         finding->rank == XB_NO_MEMBER ? NULL : &health->members[finding->rank],
                         .finding = finding, .reason = finding->inferred});
    }
    for (size_t o = 0; o < health->omitted_count; o++)
        write_row(sink, result,
                  (struct row){"left_out", .omitted = &health->omitted[o],
                               .reason = health->omitted[o].reason});
    write_row(sink, result,
              (struct row){"run", xb_health_names[health->verdict], .reason = reason});
}
