/* A seeded generator that gives the same numbers on every machine, so that runs can be replayed. */
#ifndef XB_BASE_RANDOM_H
#define XB_BASE_RANDOM_H

#include <stdint.h>

/* SplitMix64. `state` starts as the seed. */
static inline uint64_t xb_random(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9E3779B97F4A7C15);

    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

/* In [0, bound). `bound` is positive, and small enough beside 2^64 for the bias not to matter. */
static inline uint64_t xb_random_below(uint64_t *state, uint64_t bound)
{
    return xb_random(state) % bound;
}

/*
 * The item at `position` of a random order of 0 to count - 1, which `key` chooses. It stores
 * nothing, so the count may be any.
 */
static inline uint64_t xb_shuffled(uint64_t key, uint64_t count, uint64_t position)
{
    const int bits = 64 - __builtin_clzll((count - 1) | 1);
    const uint64_t mask = UINT64_MAX >> (64 - bits);

    /* Each step permutes the numbers of that many bits. Repeating skips those that are too large.
     */
    do {
        uint64_t state = key;

        for (int round = 0; round < 3; round++) {
            const uint64_t draw = xb_random(&state);

            position = (position * (draw | 1) + (draw >> 32)) & mask;
            position ^= position >> (bits + 1) / 2;
        }
    } while (position >= count);
    return position;
}

#endif
