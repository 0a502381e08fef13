/* Holding an all-reduce to the links that it ran over. */
#include "analysis/network/findings.h"
#include "machine/peaks.h"

/*
 * Every byte of a ring's bus bandwidth leaves each host once, through any of its NICs, so that can
 * equal their sum. A switch that reduces gives more, which is no fault.
 */
static const double WARN_FRACTION = 0.5;
/* An all-reduce that the links could carry in less time than this is bound by its latency. */
static const double LEAST_NS = 1e6;
/* The GPUs of a ring all send at once, and share PCIe switches and sockets as they do. */
static const double PCIE_SHARE = 0.5;

/* A collective takes the NICs that are nearest its GPUs, so only those count. */
double xb_all_reduce_reference(const struct xb_network_standing *standing)
{
    const struct xb_network *network = standing->network;
    double least = NAN;

    for (uint32_t first = 0, p = 0; first < network->port_count; first = p) {
        double sum = 0;

        for (; p < network->port_count && network->ports[p].host == network->ports[first].host;
             p++) {
            if (network->ports[p].rail == XB_NO_RAIL || network->ports[p].gpu < 0)
                continue;

            const double *reference = xb_rail_of(standing, p)->reference;

            sum += reference[reference[XB_GPU_SENDING] > 0 ? XB_GPU_SENDING : XB_SENDING];
        }
        least = sum > 0 ? fmin(least, sum) : least;
    }
    return least;
}

/* Every byte of bus bandwidth also passes each GPU, so PCIe between two can be the limit. */
static double standard_of(const struct xb_network_standing *standing,
                          const struct xb_machine *machine)
{
    const struct xb_gpu_set *gpus = &machine->gpus;
    const double links = xb_all_reduce_reference(standing);

    for (int peer = 1; peer < gpus->count; peer++) {
        const double pcie = PCIE_SHARE * xb_host_link_peak(&gpus->gpus[peer]);

        if (gpus->links[0][peer].kind == XB_LINK_PCIE && pcie > 0 && pcie < links)
            return pcie;
    }
    return links;
}

double xb_all_reduce_fraction(const struct xb_network_standing *standing,
                              const struct xb_machine *machine)
{
    const struct xb_network_all_reduce *run = &standing->network->all_reduce;
    const double reference = standard_of(standing, machine);

    return (double)run->bytes / reference >= LEAST_NS ? run->bus_gb_per_s / reference : NAN;
}

static void observe_variables(struct xb_network_review *review, struct xb_network_draft *draft)
{
    const struct xb_network_all_reduce *run = &review->network->all_reduce;
    struct xb_text list = {0};

    for (size_t v = 0; v < run->variable_count; v++)
        xb_text_printf(&list, " %s", run->variables[v]);
    if (run->variable_count > 0)
        xb_draft_observe(review, draft, "in force:%s", xb_text_string(&list));
    else
        xb_draft_observe(review, draft, "no NCCL_* variable is set");
    review->arena->failed |= list.failed;
    xb_text_free(&list);
}

void xb_review_all_reduce(struct xb_network_review *review)
{
    const struct xb_network_all_reduce *run = &review->network->all_reduce;
    const double reference = standard_of(&review->standing, review->machine);
    struct xb_network_draft draft = {.cause =
                                         run->error ? XB_CAUSE_NCCL_FAILED : XB_CAUSE_NCCL_SLOW};

    if (run->error) {
        xb_draft_add(&draft, run->has_wrong_data ? XB_HEALTH_FAIL : XB_HEALTH_WARN, "all-reduce",
                     run->has_wrong_data ? " with wrong data" : "");
        xb_draft_observe(review, &draft, "%s", run->error);
    } else if (review->count == 0 &&
               xb_all_reduce_fraction(&review->standing, review->machine) < WARN_FRACTION) {
        xb_draft_add(&draft, XB_HEALTH_WARN, "all-reduce",
                     XB_WORDS(review, ", %.3g of %.3g GB/s", run->bus_gb_per_s, reference));
        xb_draft_observe(review, &draft,
                         "its bus bandwidth over %d GPUs is %.3g GB/s, and each host's links carry "
                         "%.3g",
                         run->gpus, run->bus_gb_per_s, reference);
    }
    if (draft.count > 0)
        observe_variables(review, &draft);
    xb_draft_finish(review, &draft, XB_NO_MEMBER, "");
}
