/* What the hardware reports of itself: its state in a judged run, its identity, and its links. */
#include <inttypes.h>
#include <string.h>

#include "analysis/health/wiring.h"
#include "machine/peaks.h"
#include "report/tables/tables.h"

/* It follows a figure or a word that rests on only some of its readings. */
#define PARTIAL_MARK "*"

struct phrase {
    char text[64];
};

XB_PRINTF(1, 2)
static struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list args;

    va_start(args, format);
    xb_vformat(phrase.text, sizeof phrase.text, format, args);
    va_end(args);
    return phrase;
}

static const struct phrase unknown = {XB_UNKNOWN};

static const char *or_unknown(const char *text)
{
    return text[0] ? text : XB_UNKNOWN;
}

static struct phrase count_words(struct xb_reading count)
{
    return count.is_known ? phrase_of("%" PRIu64, count.value) : unknown;
}

static bool is_known(struct xb_pcie pcie)
{
    return pcie.generation > 0 && pcie.lanes > 0;
}

static struct phrase pcie_words(struct xb_pcie pcie)
{
    return is_known(pcie) ? phrase_of("gen%d x%d", pcie.generation, pcie.lanes) : unknown;
}

static struct phrase trained_words(const struct xb_pcie_hop *hop)
{
    if (is_known(hop->trained) && is_known(hop->capable) &&
        (hop->trained.generation < hop->capable.generation ||
         hop->trained.lanes < hop->capable.lanes))
        return phrase_of("%s of %s", pcie_words(hop->trained).text, pcie_words(hop->capable).text);
    return pcie_words(hop->trained);
}

static struct phrase own_link_words(const struct xb_gpu *gpu)
{
    if (gpu->hop_count == 0)
        return unknown;
    return gpu->bypasses_pcie ? phrase_of("not used") : trained_words(&gpu->hops[0]);
}

/* A hop without a capability may be no real link, and so says nothing. */
static struct phrase hop_above_words(const struct xb_gpu *gpu)
{
    const struct xb_pcie_hop *narrowest = NULL;

    if (gpu->hop_count == 0 || gpu->bypasses_pcie)
        return own_link_words(gpu);
    if (gpu->hop_count == 1)
        return gpu->hops[0].port[0] ? phrase_of("none") : unknown;
    for (const struct xb_pcie_hop *hop = &gpu->hops[1]; hop < gpu->hops + gpu->hop_count; hop++) {
        if (!is_known(hop->capable))
            continue;
        if (!is_known(hop->trained))
            return unknown;
        if (!narrowest || xb_pcie_peak(hop->trained) < xb_pcie_peak(narrowest->trained))
            narrowest = hop;
    }
    return narrowest ? trained_words(narrowest) : unknown;
}

static struct phrase links_up_words(const struct xb_gpu *gpu)
{
    const struct xb_link_ports *ports = &gpu->ports;

    if (ports->present.is_known && ports->present.value == 0)
        return phrase_of("none");
    if (!ports->present.is_known || !ports->active.is_known)
        return count_words(ports->active);
    return phrase_of("%" PRIu64 " of %" PRIu64, ports->active.value, ports->present.value);
}

static struct phrase fabric_words(const struct xb_gpu *gpu)
{
    return phrase_of("%s", xb_fabric_state_names[xb_last_fabric_state(gpu)]);
}

/* A sum of readings, which is known if any of them is. */
struct sum {
    struct xb_reading total;
    bool is_partial;
};

static void add_reading(struct sum *sum, struct xb_reading reading)
{
    sum->total.value += XB_LESSER(reading.value, UINT64_MAX - sum->total.value);
    sum->total.is_known |= reading.is_known;
    sum->is_partial |= !reading.is_known;
}

static struct phrase rise_words(struct sum sum)
{
    return sum.total.is_known
               ? phrase_of("+%" PRIu64 "%s", sum.total.value, sum.is_partial ? PARTIAL_MARK : "")
               : unknown;
}

/* Recoveries are left out, since a link also goes through one whenever it changes speed. */
static struct phrase pcie_error_words(const struct xb_gpu *gpu)
{
    struct sum sum = {0};

    for (int c = 0; c < XB_AER_COUNTERS; c++) {
        struct xb_reading own = xb_counter_rise(gpu, c);

        for (int h = 0; h < gpu->hop_count; h++) {
            const struct xb_reading rise = xb_rise(gpu->hops[h].before[c], gpu->hops[h].after[c]);

            /* The GPU and the kernel count the same events on the card's own link. */
            if (h > 0)
                add_reading(&sum, rise);
            else if (rise.is_known)
                own = xb_reading_of(XB_GREATER(own.value, rise.value));
        }
        add_reading(&sum, own);
    }
    add_reading(&sum, xb_counter_rise(gpu, XB_PCIE_REPLAYS));
    return rise_words(sum);
}

static struct phrase counters_words(const struct xb_gpu *gpu, int first, int last)
{
    struct sum sum = {0};

    for (int c = first; c <= last; c++)
        add_reading(&sum, xb_counter_rise(gpu, c));
    return rise_words(sum);
}

static struct phrase link_error_words(const struct xb_gpu *gpu)
{
    if (gpu->ports.present.is_known && gpu->ports.present.value == 0)
        return phrase_of("-");
    return counters_words(gpu, XB_LINK_REPLAYS, XB_LINK_UNCORRECTABLE);
}

static struct phrase ecc_error_words(const struct xb_gpu *gpu)
{
    return counters_words(gpu, XB_ECC_CORRECTABLE, XB_ECC_UNCORRECTABLE);
}

static struct phrase remap_words(const struct xb_gpu *gpu)
{
    struct sum sum = {0};

    if (xb_is_set(gpu->before.remap_failed) || xb_is_set(gpu->after.remap_failed))
        return phrase_of("failed");
    if (xb_is_set(gpu->before.remap_pending) || xb_is_set(gpu->after.remap_pending))
        return phrase_of("pending");
    add_reading(&sum, gpu->after.remap_failed);
    add_reading(&sum, gpu->after.remap_pending);
    return sum.total.is_known ? phrase_of("none%s", sum.is_partial ? PARTIAL_MARK : "") : unknown;
}

/* The last port is the root's. It redirects whenever the IOMMU is on, and that slows nothing. */
static struct phrase acs_words(const struct xb_gpu *gpu)
{
    bool all_are_known = gpu->hop_count > 0;

    for (int h = 0; h < gpu->hop_count; h++) {
        if (h + 1 < gpu->hop_count && xb_is_set(gpu->hops[h].acs))
            return phrase_of("on");
        all_are_known &= gpu->hops[h].acs.is_known;
    }
    if (!all_are_known)
        return unknown;
    return phrase_of("%s", xb_is_set(gpu->hops[gpu->hop_count - 1].acs) ? "root only" : "off");
}

static struct phrase iommu_words(const struct xb_gpu *gpu)
{
    return phrase_of("%s", xb_iommu_names[gpu->iommu]);
}

/* No title has the word "error", for which scripts search a good run's output. */
static const struct {
    struct xb_column column;
    struct phrase (*describe)(const struct xb_gpu *gpu);
} facts[] = {
    {{"PCIe", XB_LEFT, 0}, own_link_words},
    {{"Hop above", XB_LEFT, 0}, hop_above_words},
    {{"Links up", XB_LEFT, 0}, links_up_words},
    {{"Fabric", XB_LEFT, 0}, fabric_words},
    {{"PCIe errs", XB_RIGHT, 0}, pcie_error_words},
    {{"Link errs", XB_RIGHT, 0}, link_error_words},
    {{"ECC errs", XB_RIGHT, 0}, ecc_error_words},
    {{"Remap", XB_LEFT, 0}, remap_words},
    {{"ACS", XB_LEFT, 0}, acs_words},
    {{"IOMMU", XB_LEFT, 0}, iommu_words},
};

static bool are_alike(const struct xb_gpu *one, const struct xb_gpu *other)
{
    for (size_t f = 0; f < XB_COUNT(facts); f++)
        if (strcmp(facts[f].describe(one).text, facts[f].describe(other).text) != 0)
            return false;
    return true;
}

/* Adds a row for the first GPU of `left` and those like it. Returns the GPUs that are then left. */
static uint64_t add_alike(struct xb_table *table, const struct xb_gpu_set *set, uint64_t left,
                          bool *any_partial)
{
    const struct xb_gpu *first = &set->gpus[xb_lowest_gpu(left)];
    int alike[XB_MAX_GPUS];
    size_t count = 0;

    for (int g = 0; g < set->count; g++) {
        if (left & xb_gpu_bit(g) && are_alike(first, &set->gpus[g])) {
            alike[count++] = g;
            left &= ~xb_gpu_bit(g);
        }
    }
    xb_table_row(table);
    xb_table_cell(table, "G%s", xb_range_words(alike, count, &table->arena));
    for (size_t f = 0; f < XB_COUNT(facts); f++) {
        const struct phrase phrase = facts[f].describe(first);

        xb_table_cell(table, "%s", phrase.text);
        *any_partial |= strstr(phrase.text, PARTIAL_MARK) != NULL;
    }
    return left;
}

struct xb_table xb_evidence_table(const struct xb_result *result, struct xb_arena *arena,
                                  const char **footnote)
{
    const struct xb_gpu_set *set = result->machine ? &result->machine->gpus : NULL;
    struct xb_text words = {0};
    bool any_partial = false;

    *footnote = NULL;
    if (!set || set->count == 0)
        return (struct xb_table){0};

    struct xb_table table = xb_table_start(NULL, &(struct xb_column){"GPU", XB_LEFT, 0}, 1);

    table.title = xb_arena_printf(&table.arena, "Evidence%s; +N is a rise during the run",
                                  xb_simulation_mark(result));
    for (size_t f = 0; f < XB_COUNT(facts); f++)
        xb_table_add_columns(&table, &facts[f].column, 1);
    for (uint64_t left = xb_first_gpus(set->count); left;)
        left = add_alike(&table, set, left, &any_partial);

    const char *dropped = xb_table_drop_unknown(&table);

    if (dropped[0])
        xb_text_printf(&words, "%s: %s.", table.row_count > 0 ? "Unknown" : "Unknown evidence",
                       dropped);
    if (any_partial)
        xb_text_printf(&words, "%s" PARTIAL_MARK " Partly unknown.", dropped[0] ? "  " : "");
    *footnote = xb_keep_text(&words, NULL, arena);
    return table;
}

struct xb_table xb_identity_table(const struct xb_machine *machine)
{
    static const struct xb_column columns[] = {
        {"GPU", XB_RIGHT, 0},   {"Vendor's index", XB_RIGHT, 0}, {"UUID", XB_LEFT, 0},
        {"Serial", XB_LEFT, 0}, {"Module", XB_RIGHT, 0},         {"VBIOS", XB_LEFT, 0}};
    struct xb_table table = xb_table_start("Cards", columns, XB_COUNT(columns));

    for (int g = 0; g < machine->gpus.count; g++) {
        const struct xb_gpu_identity *identity = &machine->gpus.gpus[g].identity;

        xb_table_row(&table);
        xb_table_cell(&table, "%d", g);
        xb_table_cell(&table, "%s", count_words(identity->index).text);
        xb_table_cell(&table, "%s", or_unknown(identity->uuid));
        xb_table_cell(&table, "%s", or_unknown(identity->serial));
        xb_table_cell(&table, "%s", count_words(identity->module_id).text);
        xb_table_cell(&table, "%s", or_unknown(identity->vbios));
    }
    xb_table_drop_unknown(&table);
    return table;
}

enum { GPU, LINKS_UP, TO_SWITCH, IOMMU, DEVICE, PORT, CAPABLE, TRAINED, ACS };

static void put_hop(struct xb_table *table, const struct xb_pcie_hop *hop)
{
    const char *acs = xb_is_set(hop->acs) ? "on" : "off";

    xb_table_put(table, DEVICE, "%s", or_unknown(hop->device));
    xb_table_put(table, PORT, "%s", or_unknown(hop->port));
    xb_table_put(table, CAPABLE, "%s", pcie_words(hop->capable).text);
    xb_table_put(table, TRAINED, "%s", pcie_words(hop->trained).text);
    xb_table_put(table, ACS, "%s", hop->acs.is_known ? acs : XB_UNKNOWN);
}

struct xb_table xb_hop_table(const struct xb_result *result)
{
    static const struct xb_keyed_column columns[] = {
        {GPU, {"GPU", XB_RIGHT, 0}},
        {LINKS_UP, {"Links up", XB_LEFT, 0}},
        {TO_SWITCH, {"To switches", XB_RIGHT, 0}},
        {IOMMU, {"IOMMU", XB_LEFT, 0}},
        {DEVICE, {"PCIe hop from", XB_LEFT, 0}},
        {PORT, {"Up to", XB_LEFT, 0}},
        {CAPABLE, {"Best", XB_LEFT, 0}},
        {TRAINED, {"Trained", XB_LEFT, 0}},
        {ACS, {"ACS", XB_LEFT, 0}},
    };
    const struct xb_gpu_set *set = &result->machine->gpus;
    struct xb_table table = {.title = "Each GPU's links, and its PCIe hops to the host"};

    /* An idle link slows down, and only a judged run reads the links under load. */
    xb_table_add_keyed_columns(&table, columns, XB_COUNT(columns),
                               result->health ? 0 : 1u << TRAINED);
    for (int g = 0; g < set->count; g++) {
        const struct xb_gpu *gpu = &set->gpus[g];

        xb_table_row(&table);
        xb_table_put(&table, GPU, "%d", g);
        xb_table_put(&table, LINKS_UP, "%s", links_up_words(gpu).text);
        xb_table_put(&table, TO_SWITCH, "%s", count_words(gpu->ports.to_switch).text);
        xb_table_put(&table, IOMMU, "%s", iommu_words(gpu).text);
        put_hop(&table, gpu->hop_count > 0 ? &gpu->hops[0] : &(struct xb_pcie_hop){0});
        for (int h = 1; h < gpu->hop_count; h++) {
            xb_table_row(&table);
            put_hop(&table, &gpu->hops[h]);
        }
    }
    xb_table_drop_unknown(&table);
    return table;
}
