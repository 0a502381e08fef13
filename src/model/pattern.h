/*
 * The data that transfers move, as a function of position. Nothing is stored, so any device can
 * fill or check any part of a buffer without a reference copy.
 */
#ifndef XB_MODEL_PATTERN_H
#define XB_MODEL_PATTERN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"
#include "model/places.h"

enum xb_pattern_kind {
    XB_PATTERN_HASHED,       /* float32 integers below 2^20, so that 16 of them sum exactly */
    XB_PATTERN_BYTES,        /* the user's bytes, repeated */
    XB_PATTERN_COMPRESSIBLE, /* random 64-byte lines, some with zeroed parts */
    XB_PATTERN_COUNTING,     /* each word is its index plus `bias`, which is cheap to compute */
    /*
     * A float32 integer below `modulus` that all sources have in common, times `source_count`, plus
     * `bias`. So a sum of thousands of sources costs no more to compute than one.
     */
    XB_PATTERN_SUMMANDS
};

#define XB_LINE_CLASSES 5

/* The sum of `source_count` sources from `first_source` on; with no source, the fill constant. */
struct xb_pattern {
    enum xb_pattern_kind kind;
    uint32_t transfer;
    uint32_t first_source;
    uint32_t source_count;
    uint32_t flip; /* all ones gives the poison: every word differs from the right one */
    uint32_t bias;
    uint32_t modulus;
    uint32_t byte_count;
    const uint8_t *bytes;
    uint8_t line_percent[XB_LINE_CLASSES];
    /* If there are any, the words lie in blocks at these places. `flip` spares the gaps. */
    struct xb_places places;
};

/* How a buffer compares with a pattern. */
struct xb_pattern_match {
    uint64_t wrong_words;
    uint64_t first_wrong; /* a word index; meaningful only if some are wrong */
    uint32_t checksum;    /* the wrapping sum of the pattern's words, not of the buffer's */
};

XB_SHARED_INLINE uint32_t xb_float_bits(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

XB_SHARED_INLINE float xb_bits_float(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/*
 * Replaces `x`, the low half of an index, with its hash. It is a macro so that `x` may be a vector.
 * It has 32-bit arithmetic only, so that CPUs can vectorise it.
 */
#define XB_HASH_IN_PLACE(x, key, high)                                                             \
    do {                                                                                           \
        (x) *= 0x9E3779B1u;                                                                        \
        (x) = ((x) ^ ((x) >> 15) ^ ((key) + (high)*0x27D4EB2Fu)) * 0x85EBCA77u;                    \
        (x) = ((x) ^ ((x) >> 13)) * 0xC2B2AE3Du;                                                   \
    } while (0)

XB_SHARED_INLINE uint32_t xb_pattern_hash(uint32_t key, uint32_t high, uint32_t low)
{
    XB_HASH_IN_PLACE(low, key, high);
    return low;
}

XB_SHARED_INLINE uint32_t xb_pattern_key(uint32_t transfer, uint32_t source)
{
    return xb_pattern_hash(0x5BD1E995u, source, transfer + 1);
}

XB_SHARED_INLINE int32_t xb_pattern_integer(uint32_t key, uint32_t high, uint32_t low)
{
    return (int32_t)(xb_pattern_hash(key, high, low) >> 12);
}

XB_SHARED_INLINE uint32_t xb_random_word(uint32_t key, uint32_t high, uint32_t low)
{
    const uint32_t hash = xb_pattern_hash(key, high, low);

    return hash ^ (hash >> 16);
}

/* What a transfer with no source writes. Never zero, which some memories write faster. */
XB_SHARED_INLINE uint32_t xb_fill_word(uint32_t transfer)
{
    return xb_float_bits((float)((xb_pattern_key(transfer, ~0u) >> 12) | 1));
}

XB_SHARED_INLINE uint32_t xb_repeated_word(const struct xb_pattern *pattern, uint64_t index)
{
    uint32_t word = 0;

    for (uint32_t b = 0; b < 4; b++)
        word |= (uint32_t)pattern->bytes[(index * 4 + b) % pattern->byte_count] << (8 * b);
    return word;
}

XB_SHARED_INLINE uint32_t xb_compressible_word(const struct xb_pattern *pattern, uint32_t key,
                                               uint64_t index)
{
    const uint64_t line = index / 16;
    const uint32_t word = xb_random_word(key, (uint32_t)(index >> 32), (uint32_t)index);
    uint32_t draw = (xb_pattern_hash(~key, (uint32_t)(line >> 32), (uint32_t)line) >> 8) % 100;
    uint32_t line_class = 0;

    while (line_class + 1 < XB_LINE_CLASSES && draw >= pattern->line_percent[line_class])
        draw -= pattern->line_percent[line_class++];
    switch (line_class) {
    case 0:
        return word;
    case 1: /* the top byte of each 2 is zero */
        return word & 0x00FF00FFu;
    case 2: /* the top 2 of each 4 */
        return word & 0x0000FFFFu;
    case 3: /* the top 4 of each 8 */
        return index % 2 == 0 ? word : 0;
    default: /* the top 32 of the 64 */
        return index % 16 < 8 ? word : 0;
    }
}

XB_SHARED_INLINE uint32_t xb_source_word(const struct xb_pattern *pattern, uint32_t source,
                                         uint64_t index)
{
    const uint32_t key = xb_pattern_key(pattern->transfer, source);

    if (pattern->kind == XB_PATTERN_COUNTING)
        return (uint32_t)index + pattern->bias;
    if (pattern->kind == XB_PATTERN_BYTES)
        return xb_repeated_word(pattern, index);
    if (pattern->kind == XB_PATTERN_COMPRESSIBLE)
        return xb_compressible_word(pattern, key, index);
    return xb_float_bits((float)xb_pattern_integer(key, (uint32_t)(index >> 32), (uint32_t)index));
}

XB_SHARED_INLINE uint32_t xb_summands_word(const struct xb_pattern *pattern, uint64_t index)
{
    const uint32_t common =
        xb_random_word(pattern->transfer, (uint32_t)(index >> 32), (uint32_t)index) %
        pattern->modulus;

    return xb_float_bits((float)(common * pattern->source_count + pattern->bias));
}

/* Sources add left to right; a lone source keeps its bits. */
XB_SHARED_INLINE uint32_t xb_packed_word(const struct xb_pattern *pattern, uint64_t index)
{
    if (pattern->source_count == 0)
        return xb_fill_word(pattern->transfer) ^ pattern->flip;
    if (pattern->kind == XB_PATTERN_SUMMANDS)
        return xb_summands_word(pattern, index) ^ pattern->flip;

    uint32_t word = xb_source_word(pattern, pattern->first_source, index);

    for (uint32_t s = 1; s < pattern->source_count; s++) {
        const uint32_t next = xb_source_word(pattern, pattern->first_source + s, index);

        word = xb_float_bits(xb_bits_float(word) + xb_bits_float(next));
    }
    return word ^ pattern->flip;
}

/*
 * The word at `index`, for a caller whose indices rise. `place` starts zeroed, and saves looking
 * the place up for each word.
 */
XB_SHARED_INLINE uint32_t xb_next_pattern_word(const struct xb_pattern *pattern,
                                               struct xb_place *place, uint64_t index)
{
    if (pattern->places.blocks > 0 && index >= place->end)
        *place = xb_place_at(&pattern->places, index);
    if (place->is_gap)
        return xb_pattern_hash(xb_pattern_key(pattern->transfer, XB_MAX_ENDPOINTS),
                               (uint32_t)(index >> 32), (uint32_t)index);
    return xb_packed_word(pattern, index + place->to_packed);
}

XB_SHARED_INLINE uint32_t xb_pattern_word(const struct xb_pattern *pattern, uint64_t index)
{
    struct xb_place place = {0, 0, false};

    return xb_next_pattern_word(pattern, &place, index);
}

/* Whether the pattern is the hashed one, and packed, for which there is faster code. */
XB_SHARED_INLINE bool xb_is_plain_hash(const struct xb_pattern *pattern)
{
    return pattern->kind == XB_PATTERN_HASHED && pattern->places.blocks == 0;
}

XB_SHARED_INLINE bool xb_is_nan(uint32_t bits)
{
    return (bits & 0x7FFFFFFFu) > 0x7F800000u;
}

/*
 * Whether `found` may stand at `index`, where xb_pattern_word gave `expected`. It must match bit
 * for bit, unless it is a sum that is NaN: devices differ in whether that is a NaN of their own, or
 * one of the operands made quiet.
 */
XB_SHARED_INLINE bool xb_pattern_accepts(const struct xb_pattern *pattern, uint64_t index,
                                         uint32_t expected, uint32_t found)
{
    const uint32_t quiet = 0x00400000u;

    if (found == expected)
        return true;
    if (pattern->source_count < 2 || !xb_is_nan(expected) || !xb_is_nan(found))
        return false;
    for (uint32_t s = 0; s < pattern->source_count; s++)
        if (found == (xb_source_word(pattern, pattern->first_source + s, index) | quiet))
            return true;
    return found == 0x7FC00000u || found == 0xFFC00000u || found == 0x7FFFFFFFu;
}

#endif
