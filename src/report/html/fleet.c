/* The sections of a fleet's page: its verdict, its hosts, and each host against the others. */
#include "report/tables/fleet.h"

#include "report/html/html.h"
#include "report/tables/network.h"

enum { MOST_FINDINGS = 30, MOST_ROWS = 200, MOST_HOSTS = 5000 };

/* The strips, in the units of their drawing. */
enum {
    WIDTH = 960,
    LEFT = 190,
    RIGHT = 930,
    STRIP = 46,
    AXIS = 24,
    LABELS_A_STRIP = 6,
    LABEL_ROOM = 90
};
#define HIGHEST_FRACTION 1.1

static const struct {
    enum xb_path_kind kind;
    const char *title;
} kinds[] = {{XB_HOST_MEMORY, "Host memory"},
             {XB_GPU_MEMORY, "GPU memory"},
             {XB_GPU_READ, "GPU reads"},
             {XB_GPU_WRITE, "GPU writes"},
             {XB_GPU_ADD, "GPU additions"},
             {XB_UPLOAD, "Upload"},
             {XB_DOWNLOAD, "Download"},
             {XB_BOTH_WAYS, "Both ways"},
             {XB_PEER, "Peer"},
             {XB_PEER_BOTH_WAYS, "Peer, both ways"},
             {XB_UPLOAD_TOGETHER, "All uploads"},
             {XB_PEER_TOGETHER, "All pairs"},
             {XB_OTHER_PATH, "Other"}};

/* Each member's standing in each kind of path that the fleet could compare. */
struct standings {
    const struct xb_health_report *health;
    const size_t *order; /* of the members that are shown */
    size_t member_count;
    struct xb_standing *items; /* by kind, then in that order */
    const char *titles[XB_COUNT(kinds)];
    size_t kind_count;
};

static struct standings find_standings(const struct xb_health_report *health,
                                       struct xb_arena *arena)
{
    const size_t count = XB_LESSER(health->member_count, MOST_HOSTS);
    struct standings all = {health, xb_members_by_verdict(health, arena), count,
                            .items =
                                xb_arena_alloc(arena, count * XB_COUNT(kinds), sizeof *all.items)};

    for (size_t k = 0; all.order && all.items && k < XB_COUNT(kinds); k++) {
        struct xb_standing *of_kind = &all.items[all.kind_count * count];
        bool is_compared = false;

        for (size_t m = 0; m < count; m++) {
            of_kind[m] = xb_standing_of(health, &health->members[all.order[m]], kinds[k].kind);
            is_compared |= !isnan(of_kind[m].of_median);
        }
        all.titles[all.kind_count] = health->network ? "Network" : kinds[k].title;
        all.kind_count += is_compared;
    }
    return all;
}

static void write_titled_table(struct xb_page *page, struct xb_table table)
{
    const bool is_cut = table.legend != NULL;

    xb_html_titled_table(page, table);
    if (is_cut)
        xb_html(page, "<p class=\"cap\">The JSON report has the rest.</p>\n");
}

static void write_verdict(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    const struct xb_health_report *health = result->health;
    const struct xb_fleet_summary summary = xb_fleet_summary_of(result, &page->sink->arena);

    xb_html_section(page, "verdict", "Verdict");
    xb_html(page, "<p class=\"banner %s\"><b>%s</b> %zu %s%s: %s%s</p>\n<p class=\"drain\">%s",
            xb_health_names[health->verdict], xb_verdict_word(health->verdict, XB_FOR_HTML),
            health->member_count, xb_member_noun(result), xb_plural(health->member_count),
            xb_member_count_words(health, &page->sink->arena), xb_verification_mark(result),
            summary.drain_count > 0 ? "Hosts to drain: " : "No host to drain");
    for (size_t d = 0; d < summary.drain_count; d++)
        xb_html(page, "%s%s", d > 0 ? ", " : "", summary.drain[d]);
    xb_html(page, "</p>\n<p class=\"key\">%s</p>\n",
            xb_member_date_words(health, &page->sink->arena));
    if (result->reason && (health->verdict == XB_HEALTH_NOT_JUDGED || health->finding_count == 0 ||
                           health->findings->rank == XB_NO_MEMBER))
        xb_html(page, "<p>%s</p>\n", result->reason);
    write_titled_table(page, xb_listed_member_table(result, MOST_ROWS, XB_FOR_HTML));
    write_titled_table(page, xb_decline_table(result, MOST_ROWS));
    write_titled_table(page, xb_omitted_table(result, MOST_ROWS));
    write_titled_table(page, xb_passed_over_table(result, MOST_ROWS));
    write_titled_table(page, xb_group_table(result, &summary));
}

static double place_of(double fraction)
{
    return LEFT + (RIGHT - LEFT) * fmin(fraction, HIGHEST_FRACTION) / HIGHEST_FRACTION;
}

static bool has_room(const double *taken, size_t count, double x)
{
    for (size_t t = 0; t < count; t++)
        if (fabs(taken[t] - x) < LABEL_ROOM)
            return false;
    return count < LABELS_A_STRIP;
}

/* Healthy hosts are scattered up and down their strip, so that a crowd of them looks like one. */
static void write_strip(struct xb_page *page, const struct standings *all, size_t kind)
{
    const int middle = (int)kind * STRIP + STRIP * 2 / 3;
    double labelled[LABELS_A_STRIP];
    size_t label_count = 0;

    xb_html(page, "<text x=\"0\" y=\"%d\">%s</text>\n", middle + 4, all->titles[kind]);
    for (size_t m = 0; m < all->member_count; m++) {
        const struct xb_standing *standing = &all->items[kind * all->member_count + m];
        const struct xb_fleet_member *member = &all->health->members[all->order[m]];
        const char *status = xb_miss_status(standing->verdict);
        const double x = place_of(standing->of_median);

        if (isnan(standing->of_median))
            continue;
        if (!status[0]) {
            xb_html(page, "<circle class=\"bar\" opacity=\".35\" cx=\"%.1f\" cy=\"%d\" r=\"3\"/>",
                    x, middle + (int)(m * 7 % 17) - 8);
            continue;
        }
        xb_html(page,
                "<circle class=\"%s\" style=\"fill:var(--v)\" cx=\"%.1f\" cy=\"%d\" r=\"5\">"
                "<title>%s: %s</title></circle>",
                status, x, middle, member->host,
                xb_path_of_figure(all->health, member, standing->figure)->name);
        if (has_room(labelled, label_count, x)) {
            labelled[label_count++] = x;
            xb_html(page, "<text class=\"mid %s\" x=\"%.1f\" y=\"%d\">%s</text>", status, x,
                    middle - 10, member->host);
        }
    }
}

static void write_strips(struct xb_page *page, const struct standings *all)
{
    const int bottom = (int)all->kind_count * STRIP;

    xb_html(page,
            "<div class=\"scroll\"><svg viewBox=\"0 0 %d %d\" role=\"img\" "
            "aria-label=\"Each host against the fleet\">\n",
            WIDTH, bottom + AXIS);
    for (int percent = 0; percent <= 100; percent += 20)
        xb_html(page,
                "<path class=\"rule\" d=\"M%.1f 0V%d\"/>"
                "<text class=\"mid dim\" x=\"%.1f\" y=\"%d\">%d%%</text>\n",
                place_of(percent / 100.0), bottom, place_of(percent / 100.0), bottom + 16, percent);
    for (size_t k = 0; k < all->kind_count; k++)
        write_strip(page, all, k);
    xb_html(page, "</svg></div>\n");
}

static void put_standing(struct xb_table *table, const struct xb_health_report *health,
                         const struct xb_fleet_member *member, const struct xb_standing *standing)
{
    struct xb_table_cell *cell =
        xb_table_cell(table, "%s", xb_percent_words(standing->of_median).text);

    if (isnan(standing->of_median))
        return;

    const struct xb_fleet_path *path = xb_path_of_figure(health, member, standing->figure);

    cell->status = standing->verdict >= XB_HEALTH_WARN ? xb_miss_status(standing->verdict) : NULL;
    cell->tooltip = xb_arena_printf(&table->arena, "%s: %s of %s GB/s", path->name,
                                    xb_rate_words(member->gb_per_s[standing->figure]).text,
                                    xb_rate_words(path->median_gb_per_s).text);
}

static struct xb_table host_table(const struct standings *all, size_t first, size_t end)
{
    static const struct xb_column columns[] = {{"Host", XB_LEFT, 0}, {"Verdict", XB_LEFT, 0}};
    struct xb_table table = xb_table_start(NULL, columns, XB_COUNT(columns));

    table.row_kind = "host";
    for (size_t k = 0; k < all->kind_count; k++)
        xb_table_add_columns(&table, &(struct xb_column){all->titles[k], XB_RIGHT, 0}, 1);
    for (size_t m = first; m < end; m++) {
        const struct xb_fleet_member *member = &all->health->members[all->order[m]];

        xb_table_row(&table);
        xb_table_cell(&table, "%s", xb_member_name(member, &table.arena))->tooltip =
            xb_arena_printf(&table.arena, "%s; %s", member->hardware, member->started_utc);
        xb_table_cell(&table, "%s", xb_verdict_word(member->verdict, XB_FOR_HTML))->status =
            xb_health_names[member->verdict];
        for (size_t k = 0; k < all->kind_count; k++)
            put_standing(&table, all->health, member, &all->items[k * all->member_count + m]);
    }
    return table;
}

static void write_hosts(struct xb_page *page)
{
    enum { SHOWN_OPEN = 20 };
    const struct standings all = find_standings(page->result->health, &page->sink->arena);
    const size_t open = XB_LESSER(all.member_count, SHOWN_OPEN);

    if (page->sink->arena.failed || all.member_count == 0)
        return;
    xb_html_section(page, "hosts", "Each host against the fleet");
    xb_html(
        page, "<p class=\"key\">%s</p>\n",
        all.kind_count > 0
            ? "Each dot and figure is a host's slowest path of that kind, as a share of the same "
              "path's median on like hardware."
            : "No path could be compared. That needs two hosts with like hardware, which ran "
              "it with the same size and settings.");
    if (all.kind_count > 0)
        write_strips(page, &all);
    xb_html_table(page, host_table(&all, 0, open));
    if (open == all.member_count)
        return;
    xb_html(page, "<details><summary>The other %zu</summary>\n", all.member_count - open);
    xb_html_table(page, host_table(&all, open, all.member_count));
    xb_html_cap(page, all.member_count, all.health->member_count, "hosts");
    xb_html(page, "</details>\n");
}

static void write_network(struct xb_page *page)
{
    const struct xb_network_lines lines = xb_network_lines_of(page->result, &page->sink->arena);

    if (lines.count == 0)
        return;
    xb_html_section(page, "network", "Network");
    xb_html_titled_table(page, xb_rail_table(page->result, MOST_ROWS));
    for (size_t l = 0; l < lines.count; l++)
        xb_html(page, "<p class=\"key\">%s</p>\n", lines.items[l]);
}

void xb_html_fleet(struct xb_page *page)
{
    const struct xb_health_report *health = page->result->health;

    write_verdict(page);
    write_hosts(page);
    (health->network ? write_network : xb_html_fleet_drawings)(page);
    for (size_t f = 0; f < health->finding_count && f < MOST_FINDINGS; f++) {
        xb_html_section(page, "findings", "Findings");
        xb_html_finding(page, &health->findings[f]);
    }
    xb_html_cap(page, MOST_FINDINGS, health->finding_count, "findings");
    if (page->result->test_count == 0)
        return;
    xb_html_section(page, "rank0", "Rank 0");
    xb_html(page, "<p>The rest of this page is rank 0's own run, on %s.</p>\n",
            health->members->host);
}
