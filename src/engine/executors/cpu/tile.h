/*
 * Making the pattern a tile at a time, in the first-level cache. Tiles start at multiples of their
 * length, so the high half of the index is constant within one.
 */
#ifndef XB_ENGINE_EXECUTORS_CPU_TILE_H
#define XB_ENGINE_EXECUTORS_CPU_TILE_H

#include "model/pattern.h"

enum { XB_TILE_WORDS = 512 };

/* Fills the tile that starts at word `first` of a hashed pattern with at least one source. */
typedef void (*xb_tile_hasher)(const struct xb_pattern *pattern, uint64_t first, uint32_t *tile);

/* The fastest that this CPU has. */
xb_tile_hasher xb_tile_choose_hasher(void);

/* Fills a tile with `first`, `first + step` and so on. */
void xb_tile_count(uint32_t first, uint32_t step, uint32_t *tile);

/* The wrapping sum of part of a tile. */
uint32_t xb_tile_sum(const uint32_t *words, uint64_t count);

#endif
