/* Holding each PCIe hop between a GPU and the host to the speed and width that it can train to. */
#include <string.h>

#include "analysis/health/findings.h"
#include "analysis/health/standards.h"
#include "machine/peaks.h"

/* A shortfall, and how bad it is. The verdict is XB_HEALTH_PASS if there is none. */
struct shortfall {
    xb_health verdict;
    enum xb_cause cause;
    struct xb_pcie seen;
    struct xb_pcie expected;
};

static bool is_below(int seen, int expected)
{
    return seen > 0 && seen < expected;
}

static bool site_expects_any(const struct xb_expectations *expect)
{
    return expect->pcie_lanes != XB_UNSET || expect->pcie_generation != XB_UNSET;
}

/* An idle link slows down to save power. A rate that it could not have carried shows that. */
static bool was_read_idle(const struct xb_measured_paths *paths, uint64_t gpus, struct xb_pcie seen)
{
    const struct xb_component above = {XB_COMPONENT_UPLINK, gpus, 0};

    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++)
        if (!xb_is_both_ways(path) && xb_passes_through(paths, path, above) &&
            path->found.gb_per_s > 1.1 * xb_pcie_peak(seen))
            return true;
    return false;
}

/* Idle links run at PCIe 1 or 2, so any other reading on bare metal stands whatever the rates. */
static bool may_be_idle(struct xb_pcie seen)
{
    return seen.generation <= 2;
}

static struct shortfall of_own_link(const struct xb_diagnosis *diagnosis, int index)
{
    const struct xb_expectations *expect = diagnosis->expect;
    const struct xb_gpu *gpu = &diagnosis->machine->gpus.gpus[index];
    const bool is_hidden = xb_slot_is_hidden(diagnosis->machine, index);
    const struct xb_pcie seen = diagnosis->paths->trained[index];
    struct shortfall found = {XB_HEALTH_PASS, .seen = seen,
                              .expected = xb_expected_pcie(gpu, expect)};

    if (gpu->bypasses_pcie ||
        ((is_hidden || may_be_idle(seen)) &&
         was_read_idle(diagnosis->paths, diagnosis->paths->wiring.card[index], seen)))
        return found;

    const bool is_narrow = is_below(seen.lanes, found.expected.lanes);
    const bool is_old = is_below(seen.generation, found.expected.generation);

    if (is_narrow && (!is_hidden || expect->pcie_lanes != XB_UNSET))
        return (struct shortfall){XB_HEALTH_FAIL,
                                  is_hidden ? XB_CAUSE_SLOT_WIDTH : XB_CAUSE_LINK_WIDTH, seen,
                                  found.expected};
    if (is_old && (!is_hidden || expect->pcie_generation != XB_UNSET))
        return (struct shortfall){XB_HEALTH_FAIL,
                                  is_hidden ? XB_CAUSE_SLOT_SPEED : XB_CAUSE_LINK_SPEED, seen,
                                  found.expected};
    if (is_narrow || is_old) {
        found.verdict = XB_HEALTH_WARN;
        found.cause = is_narrow ? XB_CAUSE_SLOT_WIDTH : XB_CAUSE_SLOT_SPEED;
    }
    return found;
}

/* The GPUs that fall short in the same way, if they are most of the cards and no card is well. */
static uint64_t usual_shortfall(uint64_t cards, const struct shortfall *found)
{
    uint64_t usual = 0;

    for (uint64_t left = cards; left; left &= left - 1) {
        const struct shortfall *one = &found[xb_lowest_gpu(left)];
        uint64_t alike = 0;

        if (one->verdict == XB_HEALTH_PASS)
            return 0;
        for (int g = 0; g < XB_MAX_GPUS; g++)
            if (found[g].cause == one->cause && found[g].seen.lanes == one->seen.lanes &&
                found[g].seen.generation == one->seen.generation)
                alike |= xb_gpu_bit(g);
        if (xb_gpus_in(alike) > 1 && 2 * xb_gpus_in(alike) > xb_gpus_in(cards))
            usual = alike;
    }
    return usual;
}

static void conclude(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                     struct shortfall found)
{
    if (found.cause == XB_CAUSE_LINK_WIDTH || found.cause == XB_CAUSE_SLOT_WIDTH ||
        found.cause == XB_CAUSE_UPLINK_WIDTH)
        xb_conclude_with(diagnosis, draft, found.verdict, found.cause, "x%d of x%d",
                         found.seen.lanes, found.expected.lanes);
    else
        xb_conclude_with(diagnosis, draft, found.verdict, found.cause, "gen%d of gen%d",
                         found.seen.generation, found.expected.generation);
}

static void check_own_links(struct xb_diagnosis *diagnosis)
{
    const struct xb_component all = {XB_COMPONENT_HOST_LINKS,
                                     xb_first_gpus(diagnosis->machine->gpus.count), 0};
    struct shortfall found[XB_MAX_GPUS] = {0};

    for (uint64_t left = diagnosis->cards; left; left &= left - 1)
        found[xb_lowest_gpu(left)] = of_own_link(diagnosis, xb_lowest_gpu(left));

    const uint64_t usual = usual_shortfall(diagnosis->cards, found);

    for (int g = 0; g < XB_MAX_GPUS; g++) {
        if (found[g].verdict < XB_HEALTH_WARN)
            continue;

        struct xb_component component =
            usual & xb_gpu_bit(g) ? all : xb_card_component(diagnosis, XB_COMPONENT_HOST_LINK, g);

        if (xb_slot_is_hidden(diagnosis->machine, g))
            component.index = XB_HIDDEN_SLOT;

        struct xb_draft_finding *draft = xb_finding_on(diagnosis, component);

        xb_observe(diagnosis, draft, "under load, GPU %d's link ran at PCIe %d x%d, of %s %d x%d",
                   xb_gpu_number(diagnosis->machine, g), found[g].seen.generation,
                   found[g].seen.lanes,
                   site_expects_any(diagnosis->expect) ? "an expected" : "a possible",
                   found[g].expected.generation, found[g].expected.lanes);
        conclude(diagnosis, draft, found[g]);
    }
}

uint64_t xb_gpus_below(const struct xb_diagnosis *diagnosis, int gpu, struct xb_pcie_hop *hop)
{
    const struct xb_gpu_set *gpus = &diagnosis->machine->gpus;
    uint64_t below = diagnosis->paths->wiring.card[gpu];

    for (int g = 0; hop->device[0] && g < gpus->count; g++) {
        for (int h = 1; h < gpus->gpus[g].hop_count; h++) {
            const struct xb_pcie_hop *other = &gpus->gpus[g].hops[h];

            if (strcmp(other->device, hop->device) != 0)
                continue;
            below |= xb_gpu_bit(g);
            xb_keep_best_link(&hop->trained, other->trained);
        }
    }
    return below;
}

/* A site that runs its cards below their best may run the links above them the same way. */
static bool falls_short(int seen, int capable, int64_t of_site)
{
    return is_below(seen, capable) && (of_site == XB_UNSET || seen < of_site);
}

static void check_uplink(struct xb_diagnosis *diagnosis, int gpu, struct xb_pcie_hop hop)
{
    const uint64_t below = xb_gpus_below(diagnosis, gpu, &hop);
    const struct xb_expectations *expect = diagnosis->expect;
    const bool is_narrow = falls_short(hop.trained.lanes, hop.capable.lanes, expect->pcie_lanes);

    if (xb_lowest_gpu(below) != gpu ||
        (may_be_idle(hop.trained) && was_read_idle(diagnosis->paths, below, hop.trained)) ||
        !(is_narrow ||
          falls_short(hop.trained.generation, hop.capable.generation, expect->pcie_generation)))
        return;

    struct xb_draft_finding *draft =
        xb_finding_on(diagnosis, (struct xb_component){XB_COMPONENT_UPLINK, below, 0});

    xb_observe(diagnosis, draft,
               "under load, the link from %s up to %s ran at PCIe %d x%d, of a possible %d x%d",
               hop.device, hop.port, hop.trained.generation, hop.trained.lanes,
               hop.capable.generation, hop.capable.lanes);
    conclude(diagnosis, draft,
             (struct shortfall){XB_HEALTH_FAIL,
                                is_narrow ? XB_CAUSE_UPLINK_WIDTH : XB_CAUSE_UPLINK_SPEED,
                                hop.trained, hop.capable});
}

static void check_expectation_was_tested(struct xb_diagnosis *diagnosis)
{
    uint64_t unread = 0;

    for (uint64_t left = diagnosis->cards; left; left &= left - 1) {
        const int g = xb_lowest_gpu(left);

        if (diagnosis->paths->trained[g].lanes == 0 ||
            diagnosis->machine->gpus.gpus[g].bypasses_pcie)
            unread |= xb_gpu_bit(g);
    }
    if (unread == 0 || !site_expects_any(diagnosis->expect))
        return;

    struct xb_draft_finding *draft = xb_new_finding(diagnosis, "the PCIe links", unread);

    xb_observe(diagnosis, draft, "no PCIe link of %s was read under load",
               xb_name_gpus(diagnosis, unread));
    xb_conclude_with(diagnosis, draft, XB_HEALTH_NOT_JUDGED, XB_CAUSE_UNREAD, "PCIe");
}

void xb_check_pcie_links(struct xb_diagnosis *diagnosis)
{
    check_own_links(diagnosis);
    for (uint64_t left = diagnosis->cards; left; left &= left - 1) {
        const int g = xb_lowest_gpu(left);
        const struct xb_gpu *gpu = &diagnosis->machine->gpus.gpus[g];

        /* The switches that a guest sees are imitations. */
        if (gpu->bypasses_pcie || xb_slot_is_hidden(diagnosis->machine, g))
            continue;
        for (int h = 1; h < gpu->hop_count; h++)
            check_uplink(diagnosis, g, gpu->hops[h]);
    }
    check_expectation_was_tested(diagnosis);
}
