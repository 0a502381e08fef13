#include "model/places.h"

#include "base/random.h"

struct xb_places xb_places_for(uint64_t bytes, uint64_t block_bytes, uint64_t slot_bytes,
                               uint64_t seed)
{
    struct xb_places places = {
        .blocks = (uint32_t)(bytes / block_bytes),
        .block_words = (uint32_t)(block_bytes / XB_WORD_BYTES),
        .key = (uint32_t)xb_random(&seed),
        .slot_words = slot_bytes / XB_WORD_BYTES,
    };

    while (1u << places.bits < places.blocks)
        places.bits++;
    return places;
}

void xb_list_places(const struct xb_places *places, uint32_t *table)
{
    for (uint32_t group = 0; group < places->blocks; group++) {
        const uint32_t block = xb_block_of_group(places, group);

        table[block] = xb_place_in_group(group, block);
    }
}
