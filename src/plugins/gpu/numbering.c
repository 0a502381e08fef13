#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "plugins/gpu/devices.h"

static int by_pci_address(const void *left, const void *right)
{
    const struct xb_gpu *a = left;
    const struct xb_gpu *b = right;
    const int order = strcmp(a->pci_address, b->pci_address);

    /* Partitions of one card share its address. */
    return order != 0 ? order : a->physical - b->physical;
}

static xb_status check_map(const struct xb_gpu_set *set, const struct xb_integer_list *map,
                           xb_error *error)
{
    if (map->count > XB_MAX_GPUS)
        return XB_FAIL(error, XB_ERROR_INPUT, "XB_GPU_MAP lists %zu GPUs, and the limit is %d",
                       map->count, XB_MAX_GPUS);
    for (size_t g = 0; g < map->count; g++)
        if (map->items[g] >= set->count)
            return XB_FAIL(error, XB_ERROR_INPUT,
                           "XB_GPU_MAP names GPU %d, but this process sees %d GPU%s",
                           (int)map->items[g], set->count, xb_plural((unsigned)set->count));
    return XB_OK;
}

/* Keeps this rank's part of the host's GPUs, and records the addresses of the others. */
static void keep_range(struct xb_gpu_set *set, struct xb_local_rank local_rank,
                       struct xb_notes *notes)
{
    const struct xb_index_range range = xb_range_for_rank(set->count, local_rank);

    for (int g = 0; g < set->count; g++)
        if (g < range.first || g >= range.first + range.count)
            memcpy(set->other_ranks_gpus[set->other_ranks_gpu_count++], set->gpus[g].pci_address,
                   sizeof set->other_ranks_gpus[0]);
    if (set->count < local_rank.count)
        xb_note(notes,
                "%d ranks have only %d GPU%s between them, so some share a card, where their "
                "kernels take turns",
                local_rank.count, set->count, xb_plural((unsigned)set->count));
    else
        xb_note(notes, "%d ranks share out this host's %d GPUs, and each numbers its own from G0",
                local_rank.count, set->count);
    set->shared_with_ranks = range.first + set->count < local_rank.count;
    memmove(set->gpus, &set->gpus[range.first], (size_t)range.count * sizeof set->gpus[0]);
    set->count = range.count;
}

xb_status xb_number_gpus(struct xb_gpu_set *set, const struct xb_gpu_options *options,
                         struct xb_notes *notes, xb_error *error)
{
    const struct xb_integer_list *map = &options->map;
    struct xb_gpu found[XB_MAX_GPUS];
    uint64_t taken = 0;

    if (options->pcie_order)
        qsort(set->gpus, (size_t)set->count, sizeof set->gpus[0], by_pci_address);
    if (map->count == 0 && options->local_rank.count > 1 && !set->simulated)
        keep_range(set, options->local_rank, notes);
    if (map->count == 0)
        return XB_OK;
    XB_TRY(check_map(set, map, error));
    memcpy(found, set->gpus, sizeof found);
    for (size_t g = 0; g < map->count; g++) {
        set->gpus[g] = found[map->items[g]];
        taken |= UINT64_C(1) << map->items[g];
    }
    set->count = (int)map->count;
    set->mapped = true;

    const int cards = __builtin_popcountll(taken);

    if (cards < set->count)
        xb_note(notes,
                "XB_GPU_MAP makes %d logical GPUs of %d physical: figures between those that "
                "share one say nothing about links",
                set->count, cards);
    return XB_OK;
}
