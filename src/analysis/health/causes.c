/* Finding why a component's paths miss, where the hardware reports no fault of its own. */
#include "analysis/health/findings.h"
#include "machine/peaks.h"
#include "model/throttle.h"

/* How many times faster an upload from another node must be, to show that the nearest is wrong. */
static const double REMOTE_NODE_GAIN = 1.2;
/* The fraction of a buffer's pages that must lie on the node that was asked for. */
static const double PLACED_FRACTION = 0.9;

struct evidence {
    struct xb_diagnosis *diagnosis;
    struct xb_draft_finding *draft;
    const struct xb_measured_paths *paths;
    const struct xb_gpu_set *gpus;
    const struct xb_measured_path *worst;
};

#define OBSERVE(evidence, ...) xb_observe((evidence)->diagnosis, (evidence)->draft, __VA_ARGS__)

/* All evidence is listed, but only the first inference names the cause. */
static void infer(const struct evidence *evidence, enum xb_cause cause)
{
    xb_conclude(evidence->diagnosis, evidence->draft, evidence->worst->found.verdict, cause);
}

static int number_of(const struct evidence *evidence, int gpu)
{
    return xb_gpu_number(evidence->diagnosis->machine, gpu);
}

static void look_at_outcome(const struct evidence *evidence)
{
    const struct xb_test_result *test = xb_test_of(evidence->paths, evidence->worst);

    if (xb_points_to_storage(evidence->paths, evidence->worst))
        infer(evidence,
              test->error == XB_ERROR_MISMATCH ? XB_CAUSE_WRONG_STORAGE : XB_CAUSE_STORAGE);
    else if (test->error == XB_ERROR_MISMATCH)
        infer(evidence, XB_CAUSE_WRONG_DATA);
    else if (evidence->worst->is_beyond_link)
        xb_conclude_with(evidence->diagnosis, evidence->draft, evidence->worst->found.verdict,
                         XB_CAUSE_BEYOND_LINK, "%.0f GB/s", evidence->worst->found.gb_per_s);
    else if (xb_failed_outright(test) && test->lack != XB_LACK_PEER_ACCESS)
        infer(evidence, test->error == XB_ERROR_TIMEOUT ? XB_CAUSE_HUNG : XB_CAUSE_TEST_FAILED);
}

/* Whether a switch port above the GPU redirects peer traffic. The root port does not count. */
static struct xb_reading acs_above(const struct xb_gpu *gpu)
{
    struct xb_reading acs = {0};

    for (int h = 0; h + 1 < gpu->hop_count && !xb_is_set(acs); h++)
        if (gpu->hops[h].acs.is_known)
            acs = gpu->hops[h].acs;
    return acs;
}

static void look_at_pcie_peers(const struct evidence *evidence)
{
    const struct xb_measured_path *worst = evidence->worst;
    const struct xb_gpu *gpu = &evidence->gpus->gpus[worst->gpu];
    const struct xb_reading acs = acs_above(gpu);
    const bool is_within = worst->route == XB_WITHIN_SWITCH;
    const bool is_halved = worst->kind == XB_PEER_BOTH_WAYS &&
                           worst->found.gb_per_s < xb_host_link_peak(gpu) && !acs.is_known;

    if (is_within && xb_is_set(acs)) {
        OBSERVE(evidence, "ACS redirects the peer traffic of GPU %d",
                number_of(evidence, worst->gpu));
        infer(evidence, XB_CAUSE_ACS);
    } else if (is_within && is_halved) {
        OBSERVE(evidence, "both ways together fit one direction of an uplink; only root can read "
                          "whether ACS is on");
        infer(evidence, XB_CAUSE_ACS);
    }
    /* Traffic that stays inside a switch never meets the IOMMU, and a guest needs translation. */
    if (gpu->iommu == XB_IOMMU_TRANSLATED && (!is_within || xb_is_set(acs)) &&
        !xb_slot_is_hidden(evidence->diagnosis->machine, worst->gpu)) {
        OBSERVE(evidence, "the IOMMU translates the DMA of GPU %d",
                number_of(evidence, worst->gpu));
        if (evidence->draft->component.kind >= XB_COMPONENT_FABRIC)
            infer(evidence, XB_CAUSE_IOMMU);
    }
}

static void look_at_peers(const struct evidence *evidence)
{
    const struct xb_measured_path *worst = evidence->worst;
    const struct xb_link *link = xb_link_of(evidence->paths, worst);
    const struct xb_judgement *against = worst->found.judgements;

    if (!link || link->kind == XB_LINK_SELF)
        return;

    const double by_host = xb_host_link_peak(&evidence->gpus->gpus[worst->gpu]);
    /* A small copy is slow on any link, but then it has no peak, and its siblings are slow too. */
    const double direct = fmax(against[XB_BASIS_PEAK].reference_gb_per_s,
                               against[XB_BASIS_SIBLINGS].reference_gb_per_s);

    if (!link->peer_access) {
        OBSERVE(evidence, "GPU %d has no peer access to GPU %d", number_of(evidence, worst->gpu),
                number_of(evidence, worst->peer));
        infer(evidence, XB_CAUSE_NO_PEER_ACCESS);
    } else if (worst->route != XB_NOT_PCIE) {
        look_at_pcie_peers(evidence);
    } else if (worst->kind == XB_PEER && worst->found.gb_per_s < by_host && direct > 2 * by_host &&
               !evidence->gpus->gpus[worst->gpu].bypasses_pcie) {
        OBSERVE(evidence,
                "that is within the host link's %.0f GB/s, and far from the %.0f of a direct link",
                by_host, direct);
        infer(evidence, XB_CAUSE_STAGED);
    }
}

static void look_at_placement(const struct evidence *evidence)
{
    const struct xb_test_result *test = xb_test_of(evidence->paths, evidence->worst);

    if (evidence->worst->transfer_index >= test->transfer_count)
        return;

    const struct xb_transfer_result *row = &test->transfers[evidence->worst->transfer_index];

    for (size_t p = 0; p < row->placement_count; p++) {
        if (row->placements[p].fraction < PLACED_FRACTION) {
            OBSERVE(evidence, "only %.0f%% of its pages lay on node %d",
                    100 * row->placements[p].fraction, row->placements[p].node);
            infer(evidence, XB_CAUSE_FAR_PAGES);
        }
    }
}

static void look_at_other_nodes(const struct evidence *evidence)
{
    const struct xb_measured_paths *paths = evidence->paths;
    const struct xb_measured_path *local = NULL;
    const struct xb_measured_path *remote = NULL;

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        if (path->gpu != evidence->worst->gpu || evidence->worst->node == XB_NOWHERE)
            continue;
        if (path->kind == XB_UPLOAD)
            local = path;
        if (path->kind == XB_REMOTE_NODE_UPLOAD &&
            (!remote || path->found.gb_per_s > remote->found.gb_per_s))
            remote = path;
    }
    if (local && remote && remote->found.gb_per_s > REMOTE_NODE_GAIN * local->found.gb_per_s) {
        OBSERVE(evidence,
                "GPU %d uploads at %.1f GB/s from node %d, and at %.1f from node %d, which is said "
                "to be its nearest",
                number_of(evidence, local->gpu), remote->found.gb_per_s, remote->node,
                local->found.gb_per_s, local->node);
        /* A slow node slows all its GPUs, and the other node is then faster for that reason. */
        if (evidence->draft->component.kind != XB_COMPONENT_NODE)
            infer(evidence, XB_CAUSE_FAR_NODE);
    }
}

/* Copy engines do not run on the throttled clock, so it cannot be what slows them. */
static void look_at_power(const struct evidence *evidence)
{
    const struct xb_measured_path *worst = evidence->worst;
    const struct xb_executor executor = worst->transfer->executor;

    if (worst->gpu == XB_NOWHERE || !xb_executor_has(executor.kind, XB_CAP_BLOCKS))
        return;

    const struct xb_gpu_state state = xb_state_during(evidence->paths, worst, executor.index);
    const char *throttle =
        xb_gravest_throttle(state.throttles & (XB_THROTTLE_POWER_CAP | XB_THROTTLE_HARDWARE));

    if (!throttle || executor.index >= evidence->gpus->count)
        return;
    OBSERVE(evidence, "GPU %d was throttled by %s, to %d MHz", number_of(evidence, executor.index),
            throttle, state.clock_mhz);
    infer(evidence, XB_CAUSE_POWER);
}

static void look_at_uplink(const struct evidence *evidence)
{
    const struct xb_measured_path *worst = evidence->worst;
    const struct xb_wiring *wiring = &evidence->paths->wiring;
    const uint64_t below = evidence->draft->component.gpus;
    const uint64_t beyond = (xb_gpu_bit(worst->gpu) | xb_gpu_bit(worst->peer)) & ~below;

    OBSERVE(evidence, "they share one root port: %s",
            evidence->gpus->gpus[xb_lowest_gpu(below)].uplink);
    /* Host paths come before pairs, so none of them missed if the worst path is a pair's. */
    if (beyond & wiring->sharing)
        OBSERVE(evidence, "that path also crosses the uplink of %s",
                xb_name_gpus(evidence->diagnosis, wiring->uplink[xb_lowest_gpu(beyond)]));
}

static enum xb_cause cause_by_component(const struct evidence *evidence)
{
    static const enum xb_cause by_kind[XB_COMPONENT_KINDS] = {
        [XB_COMPONENT_HOST_MEMORY] = XB_CAUSE_HOST_MEMORY,
        [XB_COMPONENT_LINK] = XB_CAUSE_LINK,
        [XB_COMPONENT_GPU_MEMORY] = XB_CAUSE_GPU_MEMORY,
        [XB_COMPONENT_HOST_LINK] = XB_CAUSE_HOST_LINK,
        [XB_COMPONENT_PEER_LINKS] = XB_CAUSE_PEER_LINKS,
        [XB_COMPONENT_GPU] = XB_CAUSE_GPU,
        [XB_COMPONENT_UPLINK] = XB_CAUSE_SLOW_UPLINK,
        [XB_COMPONENT_NODE] = XB_CAUSE_NODE,
        [XB_COMPONENT_FABRIC] = XB_CAUSE_FABRIC,
        [XB_COMPONENT_PCIE_PEERS] = XB_CAUSE_PCIE_FABRIC,
        [XB_COMPONENT_HOST_LINKS] = XB_CAUSE_HOST_LINKS,
        [XB_COMPONENT_ALL_GPUS] = XB_CAUSE_ALL_GPUS,
        [XB_COMPONENT_PATH] = XB_CAUSE_PATH};
    const struct xb_measured_path *worst = evidence->worst;
    const enum xb_cause cause = by_kind[evidence->draft->component.kind];

    if (cause == XB_CAUSE_LINK && worst->route != XB_NOT_PCIE)
        return XB_CAUSE_PCIE_PAIR;
    if (cause == XB_CAUSE_PEER_LINKS && worst->route != XB_NOT_PCIE)
        return XB_CAUSE_PCIE_PEERS;
    if (cause == XB_CAUSE_FABRIC && worst->route != XB_NOT_PCIE)
        return XB_CAUSE_PCIE_FABRIC;
    if (cause == XB_CAUSE_HOST_LINK && evidence->gpus->gpus[worst->gpu].bypasses_pcie)
        return XB_CAUSE_COHERENT_LINK;
    if ((cause == XB_CAUSE_HOST_LINK || cause == XB_CAUSE_HOST_LINKS) &&
        xb_slot_is_hidden(evidence->diagnosis->machine, worst->gpu))
        return cause == XB_CAUSE_HOST_LINK ? XB_CAUSE_GUEST_LINK : XB_CAUSE_GUEST_LINKS;
    return cause == XB_CAUSE_SLOW_UPLINK && xb_is_concurrent(worst) ? XB_CAUSE_SHARED_UPLINK
                                                                    : cause;
}

void xb_find_cause(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                   const struct xb_measured_path *worst)
{
    const struct evidence evidence = {diagnosis, draft, diagnosis->paths, &diagnosis->machine->gpus,
                                      worst};

    look_at_outcome(&evidence);
    if (draft->component.kind == XB_COMPONENT_UPLINK)
        look_at_uplink(&evidence);
    else
        look_at_peers(&evidence);
    look_at_placement(&evidence);
    look_at_other_nodes(&evidence);
    look_at_power(&evidence);
    infer(&evidence, cause_by_component(&evidence));
}
