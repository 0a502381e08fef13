/* A healthcheck's metrics. Paths and findings are numbered, since their names may repeat. */
#include <string.h>

#include "base/number.h"
#include "report/prometheus/prometheus.h"

enum path_figure { VERDICT, RATE, REFERENCES };

static void write_paths(struct xb_prom *prom, enum path_figure figure)
{
    const struct xb_health_report *health = prom->result->health;

    for (size_t p = 0; p < health->path_count; p++) {
        const struct xb_health_path *path = &health->paths[p];
        const struct xb_number_text number = xb_real_token((double)p + 1);
        struct xb_prom_labels labels = {
            {{"path", number.text}, {"name", path->name}, {"kind", path->kind}, {"basis", NULL}}};

        if (figure == VERDICT)
            xb_prom_states(prom, &labels, "verdict", xb_health_names,
                           xb_health_names[path->verdict]);
        if (figure == RATE)
            xb_prom_sample(prom, &labels, path->gb_per_s * XB_BYTES_PER_GB);
        for (size_t b = 0; figure == REFERENCES && b < XB_BASES; b++) {
            labels.items[3].value = xb_basis_names[b];
            xb_prom_sample(prom, &labels, path->judgements[b].reference_gb_per_s * XB_BYTES_PER_GB);
        }
    }
}

static void write_ranks(struct xb_prom *prom)
{
    const struct xb_health_report *health = prom->result->health;

    xb_prom_family(prom, "health_rank_verdict", "1 for a rank's own verdict, 0 for the others.");
    for (size_t r = 0; r < health->member_count; r++) {
        const struct xb_number_text number = xb_real_token((double)r);
        const struct xb_prom_labels labels = {
            {{"rank", number.text}, {"host", prom->result->machine->ranks[r].host}}};

        xb_prom_states(prom, &labels, "verdict", xb_health_names,
                       xb_health_names[health->members[r].verdict]);
    }
}

void xb_prom_health(struct xb_prom *prom)
{
    const struct xb_health_report *health = prom->result->health;
    const char *preset = prom->result->preset;

    /* An alert on the verdict must fire when a healthcheck is refused, and not lose its series. */
    if (!health && !(preset && strcmp(preset, "healthcheck") == 0))
        return;
    xb_prom_family(prom, "health_verdict", "1 for the healthcheck's verdict, 0 for the others.");
    xb_prom_states(prom, NULL, "verdict", xb_health_names,
                   xb_health_names[health ? health->verdict : XB_HEALTH_NOT_JUDGED]);
    if (!health)
        return;
    write_ranks(prom);
    xb_prom_family(prom, "health_path_verdict", "1 for a path's verdict, 0 for the others.");
    write_paths(prom, VERDICT);
    xb_prom_family(prom, "health_path_bytes_per_second", "A path's rate in its best attempt.");
    write_paths(prom, RATE);
    xb_prom_family(prom, "health_path_reference_bytes_per_second",
                   "A rate that a path was judged against.");
    write_paths(prom, REFERENCES);
    xb_prom_family(prom, "health_finding_info", "A part of the machine that explains some misses.");
    for (size_t f = 0; f < health->finding_count; f++) {
        const struct xb_finding *finding = &health->findings[f];
        const struct xb_number_text number = xb_real_token((double)f + 1);
        const struct xb_number_text rank = xb_real_token(finding->rank);
        const bool of_fleet = (size_t)finding->rank < health->member_count;
        const struct xb_prom_labels labels = {
            {{"finding", number.text},
             {"rank", of_fleet ? rank.text : NULL},
             {"host", of_fleet ? prom->result->machine->ranks[finding->rank].host : NULL},
             {"part", finding->part},
             {"cause", finding->cause},
             {"verdict", xb_health_names[finding->verdict]}}};

        xb_prom_sample(prom, &labels, 1);
    }
}
