/* The compute units of an iteration, as its row under SHOW_ITERATIONS lists them. */
#include "report/transferbench/layouts.h"

/* TransferBench numbers an AMD GPU's CU as 32 x shader array + 4 x CU + shader engine % 4. */
static uint32_t amd_number(uint32_t place)
{
    return 32 * (place / 16 % 2) + 4 * (place % 16) + place / 32 % 4;
}

/* The last change at or before the iteration; NULL if there is none. */
static const struct xb_unit_change *change_at(const struct xb_transfer_result *row,
                                              uint64_t iteration)
{
    size_t low = 0;

    for (size_t high = row->unit_change_count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (row->unit_changes[middle].iteration <= iteration)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &row->unit_changes[low - 1] : NULL;
}

struct xb_tb_units xb_tb_units(const struct xb_tb *tb, const struct xb_transfer_result *row,
                               uint64_t iteration)
{
    const struct xb_unit_change *change = change_at(row, iteration);
    const bool is_amd = tb->result->machine->gpus.features & XB_FEATURE_HSA_DMA;
    struct xb_text units = {0};
    struct xb_text xccs = {0};

    for (size_t u = 0; change && u < change->unit_count;) {
        const uint32_t xcc = xb_xcc_of_unit((uint32_t)change->units[u]);
        bool is_used[XB_UNITS_PER_XCC] = {0};

        xb_text_printf(&units, "%s", u == 0 ? " CUs: " : "");
        xb_text_printf(&xccs, "%s %u", u == 0 ? " XCCs:" : "", xcc);
        for (; u < change->unit_count && xb_xcc_of_unit((uint32_t)change->units[u]) == xcc; u++) {
            const uint32_t place = (uint32_t)change->units[u] % XB_UNITS_PER_XCC;

            is_used[is_amd ? amd_number(place) : place] = true;
        }
        for (size_t number = 0; number < XB_COUNT(is_used); number++)
            if (is_used[number])
                xb_text_printf(&units, "%u:%02zu ", xcc, number);
    }
    return (struct xb_tb_units){xb_keep_text(&units, "", &tb->sink->arena),
                                xb_keep_text(&xccs, "", &tb->sink->arena)};
}
