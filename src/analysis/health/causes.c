#include "analysis/health/components.h"

#include "analysis/health/judge.h"
#include "analysis/peaks.h"
#include "model/throttle.h"

/* How much another node must beat the nearest by. */
static const double FAR_GAIN = 1.2;
/* The share of pages that must lie where they were asked to. */
static const double PLACED_FRACTION = 0.9;

struct inquiry {
    const struct xb_measured_paths *routes;
    const struct xb_gpu_set *gpus;
    struct xb_suspect part;
    const struct xb_measured_path *worst;
    struct xb_finding *finding;
    struct xb_arena *arena;
};

#define OBSERVE(inquiry, ...) observe(inquiry, xb_arena_printf((inquiry)->arena, __VA_ARGS__))

static void observe(const struct inquiry *inquiry, const char *words)
{
    struct xb_finding *finding = inquiry->finding;

    if (finding->observed_count < XB_MOST_OBSERVED)
        finding->observed[finding->observed_count++] = words;
}

/* Every clue is observed, but the first names the cause. */
static void infer(const struct inquiry *inquiry, const char *cause, const char *inferred,
                  const char *next)
{
    struct xb_finding *finding = inquiry->finding;

    if (finding->cause)
        return;
    finding->cause = cause;
    finding->inferred = inferred;
    finding->next = next;
}

static void look_at_outcome(const struct inquiry *inquiry)
{
    const struct xb_test_result *test = &inquiry->routes->result->tests[inquiry->worst->found.test];
    const struct xb_link *link = xb_link_of(inquiry->routes, inquiry->worst);
    const bool lacks_access = link && !link->peer_access && test->error == XB_ERROR_UNAVAILABLE;

    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].verdict == XB_WRONG)
            infer(inquiry, "wrong_data", "data is corrupted on this path",
                  "take the node out of service; read the kernel log and the GPU's ECC counts");
    if (xb_failed_outright(test) && !lacks_access)
        infer(inquiry, "test_failed", "the path could not be measured, so it cannot be relied on",
              "read the kernel log, and see what else holds the GPU's memory");
}

static void blame_pcie(const struct inquiry *inquiry, const struct xb_measured_path *route)
{
    const struct xb_gpu *gpu = &inquiry->gpus->gpus[route->gpu];
    const struct xb_pcie seen = xb_state_during(inquiry->routes, route, route->gpu).pcie;

    OBSERVE(inquiry, "under load, GPU %d's link ran at PCIe %d x%d, of a possible %d x%d",
            route->gpu, seen.generation, seen.lanes, gpu->pcie_generation, gpu->pcie_lanes);
    if (seen.lanes < gpu->pcie_lanes)
        infer(inquiry, "link_width",
              "the link has trained with too few lanes, or its slot has no more",
              "compare LnkSta with LnkCap in lspci -vv; reseat the card and its riser");
    else
        infer(inquiry, "link_speed",
              "the link has trained at an older generation, or its slot is of one",
              "compare LnkSta with LnkCap in lspci -vv; check the slot's speed in the firmware, "
              "and the riser");
}

/* The worst path through the part need not be one that crosses a host link. */
static void look_at_pcie(const struct inquiry *inquiry)
{
    const struct xb_measured_paths *routes = inquiry->routes;
    bool told[XB_MAX_GPUS] = {0};

    for (const struct xb_measured_path *route = routes->items;
         route < routes->items + routes->count; route++) {
        if (!xb_is_miss(route) || !xb_passes_through(routes, route, inquiry->part) ||
            !xb_link_is_degraded(routes, route) || told[route->gpu])
            continue;
        told[route->gpu] = true;
        blame_pcie(inquiry, route);
    }
}

static void look_at_peer_link(const struct inquiry *inquiry)
{
    const struct xb_measured_path *worst = inquiry->worst;
    const struct xb_link *link = xb_link_of(inquiry->routes, worst);
    const struct xb_link *usual = xb_usual_link(inquiry->gpus);
    const char *const staged = "traffic between them is staged through the host";
    const char *const advice =
        "check the links' state, the fabric manager, and the ACS and IOMMU settings";

    if (!link || link->kind == XB_LINK_SELF)
        return;
    if (!link->peer_access) {
        OBSERVE(inquiry, "GPU %d has no peer access to GPU %d", worst->gpu, worst->peer);
        infer(inquiry, "no_peer_access", staged, advice);
    } else if (usual && (link->kind != usual->kind || link->count < usual->count)) {
        const uint8_t count = link->kind == usual->kind ? link->count : 0;

        OBSERVE(inquiry, "GPUs %d and %d have %d %s link%s, where most pairs have %d", worst->gpu,
                worst->peer, count, xb_link_kind_name(usual->kind), xb_plural(count), usual->count);
        infer(inquiry, "link_count", "some links are down", advice);
    } else if (worst->kind == XB_PEER && link->kind != XB_LINK_PCIE) {
        const double by_host = xb_host_link_peak(&inquiry->gpus->gpus[worst->gpu]);

        /* A small transfer is that slow on any link, which the peak's reference allows for. */
        if (worst->found.judgements[XB_BASIS_PEAK].verdict >= XB_HEALTH_WARN &&
            worst->found.gb_per_s < by_host && worst->peak > 2 * by_host) {
            OBSERVE(inquiry, "that is within the host link's %.0f GB/s, and far from %s's %.0f",
                    by_host, xb_link_kind_name(link->kind), worst->peak);
            infer(inquiry, "staged", staged, advice);
        }
    }
}

static void look_at_numa(const struct inquiry *inquiry)
{
    const struct xb_measured_paths *routes = inquiry->routes;
    const struct xb_measured_path *worst = inquiry->worst;
    const struct xb_transfer_result *row =
        &routes->result->tests[worst->found.test].transfers[worst->place];
    const char *const inferred = "its host memory lies on a far NUMA node";
    const struct xb_measured_path *near = NULL;
    const struct xb_measured_path *far = NULL;

    for (size_t p = 0; p < row->placement_count; p++) {
        if (row->placements[p].fraction < PLACED_FRACTION) {
            OBSERVE(inquiry, "only %.0f%% of its pages lay on node %d",
                    100 * row->placements[p].fraction, row->placements[p].node);
            infer(inquiry, "far_node", inferred,
                  "check that node's free memory, and that NUMA calls are allowed");
        }
    }
    for (const struct xb_measured_path *route = routes->items;
         route < routes->items + routes->count; route++) {
        if (route->gpu != worst->gpu || worst->node == XB_NOWHERE)
            continue;
        if (route->kind == XB_UPLOAD)
            near = route;
        if (route->kind == XB_FAR_UPLOAD && (!far || route->found.gb_per_s > far->found.gb_per_s))
            far = route;
    }
    if (near && far && far->found.gb_per_s > FAR_GAIN * near->found.gb_per_s) {
        OBSERVE(inquiry,
                "GPU %d uploads at %.1f GB/s from node %d, and at %.1f from node %d, which is said "
                "to be its nearest",
                near->gpu, far->found.gb_per_s, far->node, near->found.gb_per_s, near->node);
        infer(inquiry, "far_node", inferred,
              "check the GPU's numa_node in sysfs, and the firmware's or the virtual machine's "
              "NUMA layout");
    }
}

static void look_at_gpu(const struct inquiry *inquiry)
{
    const uint32_t heat = XB_THROTTLE_THERMAL | XB_THROTTLE_HARDWARE_THERMAL;
    const enum xb_component_kind kind = inquiry->part.kind;
    const int gpu =
        kind >= XB_PART_MEMORY && kind <= XB_PART_GPU ? inquiry->part.first : inquiry->worst->gpu;
    const struct xb_gpu_state state = xb_state_during(inquiry->routes, inquiry->worst, gpu);
    const char *throttle = xb_gravest_throttle(state.throttles);

    if (state.other_processes > 0) {
        OBSERVE(inquiry, "%d other process%s computing on GPU %d", state.other_processes,
                state.other_processes == 1 ? " was" : "es were", gpu);
        infer(inquiry, "other_process", "another process is taking its share of the GPU",
              "find and stop that process, and check again");
    }
    if (!throttle)
        return;
    OBSERVE(inquiry, "GPU %d was throttled by %s, to %d MHz", gpu, throttle, state.clock_mhz);
    /* Copy engines do not run on that clock. */
    if (xb_executor_has(inquiry->worst->transfer->executor.kind, XB_CAP_DMA))
        return;
    if (state.throttles & heat)
        infer(inquiry, "thermal", "the GPU is too hot for its full clock",
              "check its temperature, fans and airflow");
    else
        infer(inquiry, "power", "the GPU has too little power for its full clock",
              "compare its power limit with the default; check its cables and supplies");
}

static void blame_part(const struct inquiry *inquiry)
{
    static const struct {
        const char *cause, *inferred, *next;
    } by_part[XB_PART_KINDS] = {
        [XB_PART_PATH] = {"path", "nothing else shares this path's fault",
                          "run its test alone, with more iterations"},
        [XB_PART_HOST_MEMORY] =
            {"host_memory", "its memory is slow, or its cores are busy",
             "check its memory modules and their speed, and what else runs on it"},
        [XB_PART_LINK] = {"link", "this link is degraded, since both GPUs do well elsewhere",
                          "read the link's state and its error counters"},
        [XB_PART_MEMORY] = {"gpu_memory", "its memory is slow",
                            "check its memory clock, ECC counts and retired pages"},
        [XB_PART_PCIE] =
            {"host_link",
             "the limit lies between this GPU and the host's memory: the link, or "
             "what a host or hypervisor shares with others",
             "check the link's replay counts, the IOMMU's mode, and the load on the host"},
        [XB_PART_PORT] = {"peer_links",
                          "the fault is at this GPU's end, or at its port on the switch",
                          "read its links' state and error counters, and the fabric manager's log"},
        [XB_PART_GPU] = {"gpu", "the GPU itself is at fault, since its paths share nothing else",
                         "read the kernel log, and run the vendor's diagnostics on it"},
        [XB_PART_UPLINK] = {"shared_uplink", "these GPUs are behind one uplink, and share its rate",
                            "see in lspci -t whether the machine was built that way"},
        [XB_PART_NODE] = {"node", "this node's memory or root complex is slow",
                          "check its memory modules and their speed, and what else runs on it"},
        [XB_PART_HOST_LINKS] =
            {"host_links", "the limit is the host's, since it holds for every GPU",
             "check the IOMMU's mode, power saving in the firmware, and the load on the host"},
        [XB_PART_FABRIC] =
            {"fabric", "the limit is in what all pairs share",
             "check the fabric manager, the switches, and the ACS and IOMMU settings"},
    };
    const enum xb_component_kind kind = inquiry->part.kind;

    if (kind == XB_PART_UPLINK)
        OBSERVE(inquiry, "they hang off one root port, %s",
                inquiry->gpus->gpus[inquiry->part.first].uplink);
    infer(inquiry, by_part[kind].cause, by_part[kind].inferred, by_part[kind].next);
}

void xb_find_cause(const struct xb_measured_paths *routes, struct xb_suspect part,
                   const struct xb_measured_path *worst, struct xb_finding *finding,
                   struct xb_arena *arena)
{
    const struct inquiry inquiry = {routes, &routes->result->machine->gpus, part, worst, finding,
                                    arena};

    look_at_outcome(&inquiry);
    look_at_pcie(&inquiry);
    look_at_peer_link(&inquiry);
    look_at_numa(&inquiry);
    look_at_gpu(&inquiry);
    blame_part(&inquiry);
}
