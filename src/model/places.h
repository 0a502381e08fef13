/*
 * Where the blocks of a gather or a scatter lie in the buffer that is not packed.
 *
 * That buffer is a row of places, each as large as a block, in groups of three. The blocks are
 * dealt to the groups in a random order, and each takes the first or the second place of its group.
 * So no two blocks touch, and a runtime cannot merge their copies. The order is computed and not
 * stored, so that any device can check any part of the buffer.
 */
#ifndef XB_MODEL_PLACES_H
#define XB_MODEL_PLACES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "model/ops.h"

struct xb_places {
    uint32_t blocks; /* 0 for a buffer that is packed */
    uint32_t block_words;
    uint32_t key;        /* the order follows from it */
    uint32_t bits;       /* enough to number the blocks */
    uint64_t slot_words; /* a rotating buffer repeats the places after this many words */
};

/* `bytes` is a positive multiple of `block_bytes`, and `slot_bytes` holds all the places. */
struct xb_places xb_places_for(uint64_t bytes, uint64_t block_bytes, uint64_t slot_bytes,
                               uint64_t seed);

/* Sets table[b] to the place of block b, for every block. */
void xb_list_places(const struct xb_places *places, uint32_t *table);

/* Each step permutes the numbers of `bits` bits, so repeating them must come back into range. */
XB_SHARED_INLINE uint32_t xb_block_of_group(const struct xb_places *places, uint32_t group)
{
    const uint32_t mask = (1u << places->bits) - 1;
    uint32_t x = group;

    do {
        for (uint32_t shift = 0; shift < 32; shift += 8) {
            x = (x + (places->key >> shift)) * 0x9E3779B1u & mask;
            x ^= x >> (places->bits / 2 + 1);
        }
    } while (x >= places->blocks);
    return x;
}

XB_SHARED_INLINE uint32_t xb_place_in_group(uint32_t group, uint32_t block)
{
    return group * XB_PLACES_PER_BLOCK + block % 2;
}

/* What one place holds. Indices count words from the start of the whole buffer. */
struct xb_place {
    uint64_t end;       /* the index that follows it */
    uint64_t to_packed; /* added to an index, gives that word's index in the packed buffer */
    bool is_gap;        /* it holds no block */
};

XB_SHARED_INLINE struct xb_place xb_place_at(const struct xb_places *places, uint64_t index)
{
    const uint64_t slot_start = index - index % places->slot_words;
    const uint64_t number = (index - slot_start) / places->block_words;
    const uint64_t group = number / XB_PLACES_PER_BLOCK;
    struct xb_place place = {slot_start + places->slot_words, 0, true};

    if (group < places->blocks) {
        const uint32_t block = xb_block_of_group(places, (uint32_t)group);

        place.end = slot_start + (number + 1) * places->block_words;
        place.to_packed = (block - number) * places->block_words;
        place.is_gap = number != xb_place_in_group((uint32_t)group, block);
    }
    return place;
}

#endif
