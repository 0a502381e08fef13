#include "engine/executors/cpu/tile.h"

#include "engine/executors/cpu/kernels.h"

/* xb_pattern_word for a whole tile, in loops that the compiler vectorises. */
static inline __attribute__((always_inline)) void hash_tile(const struct xb_pattern *pattern,
                                                            uint64_t first, uint32_t *tile)
{
    const struct xb_pattern own = *pattern;
    const uint32_t high = (uint32_t)(first >> 32);
    const uint32_t low = (uint32_t)first;
    uint32_t key = xb_pattern_key(own.transfer, own.first_source);

    for (uint32_t i = 0; i < XB_TILE_WORDS; i++)
        tile[i] = xb_float_bits((float)xb_pattern_integer(key, high, low + i));
    for (uint32_t s = 1; s < own.source_count; s++) {
        key = xb_pattern_key(own.transfer, own.first_source + s);
        for (uint32_t i = 0; i < XB_TILE_WORDS; i++)
            tile[i] = xb_float_bits(xb_bits_float(tile[i]) +
                                    (float)xb_pattern_integer(key, high, low + i));
    }
    if (own.flip != 0)
        for (uint32_t i = 0; i < XB_TILE_WORDS; i++)
            tile[i] ^= own.flip;
}

#if defined(__x86_64__)
/* Chosen by hand: target_clones resolves before ThreadSanitizer has started, and crashes it. */
__attribute__((target("avx2"))) static void hash_tile_avx2(const struct xb_pattern *pattern,
                                                           uint64_t first, uint32_t *tile)
{
    hash_tile(pattern, first, tile);
}
#endif

xb_tile_hasher xb_tile_choose_hasher(void)
{
#if defined(__x86_64__)
    if (xb_cpu_choose_kernel(XB_CPU_AVX2))
        return hash_tile_avx2;
#endif
    return hash_tile;
}

void xb_tile_count(uint32_t first, uint32_t step, uint32_t *tile)
{
    for (uint32_t i = 0; i < XB_TILE_WORDS; i++)
        tile[i] = first + i * step;
}

uint32_t xb_tile_sum(const uint32_t *words, uint64_t count)
{
    uint32_t sum = 0;

    for (uint64_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}
