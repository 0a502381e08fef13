#include "analysis/health/findings.h"

#include <limits.h>

#include "base/array.h"

enum { MOST_OBSERVED = 12 };

int xb_gpu_number(const struct xb_machine *machine, int gpu)
{
    const struct xb_reading index = machine->gpus.gpus[gpu].identity.index;

    return index.is_known && index.value <= INT_MAX ? (int)index.value : gpu;
}

/* The first GPU of each card that has a GPU in the set. */
static uint64_t cards_of(const struct xb_diagnosis *diagnosis, uint64_t gpus)
{
    uint64_t cards = 0;

    for (; gpus; gpus &= gpus - 1)
        cards |= xb_gpu_bit(xb_lowest_gpu(diagnosis->paths->wiring.card[xb_lowest_gpu(gpus)]));
    return cards;
}

const char *xb_name_gpus(const struct xb_diagnosis *diagnosis, uint64_t gpus)
{
    uint64_t left = cards_of(diagnosis, gpus);
    struct xb_text name = {0};

    xb_text_printf(&name, "GPU%s ", xb_plural((unsigned)xb_gpus_in(left)));
    while (left) {
        xb_text_printf(&name, "%d", xb_gpu_number(diagnosis->machine, xb_lowest_gpu(left)));
        left &= left - 1;
        if (left)
            xb_text_printf(&name, xb_gpus_in(left) > 1 ? ", " : " and ");
    }

    const char *kept = xb_arena_take(diagnosis->arena, &name);

    return kept ? kept : "";
}

static const char *name_of(const struct xb_diagnosis *diagnosis, struct xb_component component)
{
    static const struct {
        const char *before, *after;
    } around_gpus[] = {[XB_COMPONENT_LINK] = {"the link between ", ""},
                       [XB_COMPONENT_GPU_MEMORY] = {"", "'s memory"},
                       [XB_COMPONENT_HOST_LINK] = {"", "'s host link"},
                       [XB_COMPONENT_PEER_LINKS] = {"", "'s links to its peers"},
                       [XB_COMPONENT_GPU] = {"", ""},
                       [XB_COMPONENT_UPLINK] = {"the uplink of ", ""}};
    static const char *const routes[XB_PCIE_ROUTES] = {
        [XB_WITHIN_SWITCH] = "peer traffic within PCIe switches",
        [XB_WITHIN_NODE] = "peer traffic through the root complex",
        [XB_BETWEEN_NODES] = "peer traffic between NUMA nodes"};

    if (component.kind == XB_COMPONENT_GPU_MEMORY &&
        xb_gpus_in(cards_of(diagnosis, component.gpus)) > 1)
        return "every GPU's memory";
    switch (component.kind) {
    case XB_COMPONENT_HOST_MEMORY:
        if (component.index == XB_EVERY_NODE)
            return "every NUMA node's memory";
        return xb_arena_printf(diagnosis->arena, "NUMA node %zu's memory", component.index);
    case XB_COMPONENT_NODE:
        return xb_arena_printf(diagnosis->arena, "NUMA node %zu", component.index);
    case XB_COMPONENT_FABRIC:
        return "every link between GPUs";
    case XB_COMPONENT_PCIE_PEERS:
        return routes[component.index];
    case XB_COMPONENT_HOST_LINKS:
        return "every host link";
    case XB_COMPONENT_ALL_GPUS:
        return "every GPU";
    case XB_COMPONENT_PATH:
        return diagnosis->paths->items[component.index].found.name;
    default:
        return xb_arena_printf(diagnosis->arena, "%s%s%s", around_gpus[component.kind].before,
                               xb_name_gpus(diagnosis, component.gpus),
                               around_gpus[component.kind].after);
    }
}

void xb_set_cards(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, uint64_t gpus)
{
    uint64_t left = cards_of(diagnosis, gpus);
    struct xb_card *cards =
        xb_arena_alloc(diagnosis->arena, (size_t)xb_gpus_in(left), sizeof *cards);

    draft->finding.cards = cards;
    for (draft->finding.card_count = 0; cards && left; left &= left - 1) {
        const struct xb_gpu *gpu = &diagnosis->machine->gpus.gpus[xb_lowest_gpu(left)];
        struct xb_card *card = &cards[draft->finding.card_count++];

        *card = (struct xb_card){.gpu = xb_lowest_gpu(left), .identity = gpu->identity};
        xb_format(card->pci_address, sizeof card->pci_address, "%s", gpu->pci_address);
    }
}

struct xb_draft_finding *xb_new_finding(struct xb_diagnosis *diagnosis, const char *part,
                                        uint64_t gpus)
{
    const bool has_room = XB_RESERVE(diagnosis->drafts, diagnosis->capacity, diagnosis->count + 1);
    struct xb_draft_finding *draft =
        has_room ? &diagnosis->drafts[diagnosis->count++] : &diagnosis->spare;

    diagnosis->arena->failed |= !has_room;
    *draft = (struct xb_draft_finding){.finding.part = part, .component.kind = XB_COMPONENT_KINDS};
    draft->finding.observed =
        xb_arena_alloc(diagnosis->arena, MOST_OBSERVED, sizeof *draft->finding.observed);
    xb_set_cards(diagnosis, draft, gpus);
    return draft;
}

struct xb_draft_finding *xb_finding_on(struct xb_diagnosis *diagnosis,
                                       struct xb_component component)
{
    for (size_t d = 0; d < diagnosis->count; d++) {
        const struct xb_component *own = &diagnosis->drafts[d].component;

        if (own->kind == component.kind && own->gpus == component.gpus &&
            own->index == component.index)
            return &diagnosis->drafts[d];
    }

    struct xb_draft_finding *draft =
        xb_new_finding(diagnosis, name_of(diagnosis, component), component.gpus);

    draft->component = component;
    return draft;
}

void xb_observe(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, const char *format,
                ...)
{
    struct xb_finding *finding = &draft->finding;
    struct xb_text text = {0};
    va_list args;

    if (!finding->observed || finding->observed_count == MOST_OBSERVED)
        return;
    va_start(args, format);
    xb_text_vprintf(&text, format, args);
    va_end(args);
    finding->observed[finding->observed_count++] = xb_arena_take(diagnosis->arena, &text);
}

void xb_conclude_with(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                      xb_health verdict, enum xb_cause cause, const char *figure, ...)
{
    va_list args;

    if (draft->finding.cause && verdict <= draft->finding.verdict)
        return;
    draft->finding.verdict = verdict;
    draft->cause = cause;
    xb_set_cause(&draft->finding, cause, diagnosis->machine, diagnosis->arena);
    va_start(args, figure);
    xb_vformat(draft->figure, sizeof draft->figure, figure, args);
    va_end(args);
}

void xb_conclude(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, xb_health verdict,
                 enum xb_cause cause)
{
    xb_conclude_with(diagnosis, draft, verdict, cause, "%s", "");
}
