/* The metrics of a verdict: its paths, its findings, and the hosts of a fleet. */
#include "analysis/fleet/standing.h"
#include "report/common/figures.h"
#include "report/common/findings.h"
#include "report/prometheus/writer.h"

enum path_figure { VERDICT, RATE, REFERENCES };

static void write_paths(struct xb_prom_writer *prom, const struct xb_gpu_labels *gpus,
                        enum path_figure figure)
{
    const struct xb_health_report *health = prom->result->health;

    for (size_t p = 0; gpus && p < health->path_count; p++) {
        const struct xb_health_path *path = &health->paths[p];
        const struct xb_number_text number = xb_real_token((double)p + 1);
        struct xb_prom_labels labels = {
            {{"path", number.text}, {"name", path->name}, {"kind", path->kind}, {"basis", NULL}},
            gpus[p]};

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

/* A host's position among saved results changes over time, so only a launcher's is a label. */
static struct xb_prom_labels member_labels(struct xb_prom_writer *prom,
                                           const struct xb_fleet_member *member)
{
    const int rank = member->launcher_rank;

    return (struct xb_prom_labels){
        .items = {{"rank", rank < 0 ? NULL : xb_arena_printf(&prom->sink->arena, "%d", rank)},
                  {"host", member->host}}};
}

static void write_fleet(struct xb_prom_writer *prom)
{
    const struct xb_health_report *health = prom->result->health;
    size_t omitted[XB_OMITTED_DAMAGED + 1] = {0};

    xb_prom_family(prom, "health_rank_verdict",
                   "1 for a host's or rank's verdict, 0 for the others.");
    for (size_t m = 0; m < health->member_count; m++) {
        const struct xb_prom_labels labels = member_labels(prom, &health->members[m]);

        xb_prom_states(prom, &labels, "verdict", xb_health_names,
                       xb_health_names[health->members[m].verdict]);
    }
    xb_prom_family(prom, "health_rank_fleet_ratio", "Its slowest path over the fleet's median.");
    for (size_t m = 0; m < health->member_count; m++) {
        const struct xb_prom_labels labels = member_labels(prom, &health->members[m]);

        xb_prom_sample(prom, &labels,
                       xb_standing_of(health, &health->members[m], XB_PATH_KINDS).of_median);
    }
    for (size_t o = 0; o < health->omitted_count; o++)
        omitted[health->omitted[o].cause]++;
    xb_prom_family(prom, "fleet_files_left_out", "How many files gave the fleet nothing.");
    for (size_t c = 0; xb_is_saved_fleet(prom->result) && c < XB_COUNT(omitted); c++)
        xb_prom_sample(prom, &(struct xb_prom_labels){.items = {{"cause", xb_omission_names[c]}}},
                       (double)omitted[c]);
}

void xb_prom_health(struct xb_prom_writer *prom)
{
    const struct xb_health_report *health = prom->result->health;

    /* An alert on the verdict must fire when a healthcheck is refused, and not lose its series. */
    if (!health && !xb_is_healthcheck(prom->result) && !xb_is_netcheck(prom->result->preset))
        return;
    xb_prom_family(prom, "health_verdict", "1 for the healthcheck's verdict, 0 for the others.");
    xb_prom_states(prom, NULL, "verdict", xb_health_names,
                   xb_health_names[health ? health->verdict : XB_HEALTH_NOT_JUDGED]);
    if (!health)
        return;

    const struct xb_gpu_labels *gpus = xb_path_gpu_labels(prom->result, &prom->sink->arena);

    write_fleet(prom);
    xb_prom_family(prom, "health_path_verdict", "1 for a path's verdict, 0 for the others.");
    write_paths(prom, gpus, VERDICT);
    xb_prom_family(prom, "health_path_bytes_per_second", "A path's rate in its best attempt.");
    write_paths(prom, gpus, RATE);
    xb_prom_family(prom, "health_path_reference_bytes_per_second",
                   "A rate that a path was judged against.");
    write_paths(prom, gpus, REFERENCES);
    xb_prom_family(prom, "health_finding_info",
                   "A faulty part, or what kept paths from being judged.");
    for (size_t f = 0; f < health->finding_count; f++) {
        const struct xb_finding *finding = &health->findings[f];
        const struct xb_number_text number = xb_real_token((double)f + 1);
        const struct xb_prom_labels host =
            xb_is_fleet(prom->result) && finding->rank != XB_NO_MEMBER
                ? member_labels(prom, &health->members[finding->rank])
                : (struct xb_prom_labels){0};
        const struct xb_prom_labels labels = {
            {{"finding", number.text},
             {"rank", host.items[0].value},
             {"host", host.items[1].value},
             {"part", finding->part},
             {"cause", finding->cause},
             {"verdict", xb_health_names[finding->verdict]},
             {"pci_address", xb_card_list(finding, XB_CARD_ADDRESS, ",", &prom->sink->arena)},
             {"vendor_index", xb_card_list(finding, XB_CARD_INDEX, ",", &prom->sink->arena)}},
            xb_finding_gpu_labels(prom->result->machine, finding, &prom->sink->arena)};

        xb_prom_sample(prom, &labels, 1);
    }
}
