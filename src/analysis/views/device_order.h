/* Ranks' devices meet in rounds, but read best in the order of their numbers. */
#ifndef XB_ANALYSIS_VIEWS_DEVICE_ORDER_H
#define XB_ANALYSIS_VIEWS_DEVICE_ORDER_H

#include "analysis/views/grid.h"
#include "analysis/views/numbering.h"

/*
 * If every band's label is like "R1G0", sorts them by rank and then index, and gives the keys their
 * bands' new numbers. False if memory ran out.
 */
bool xb_order_devices(struct xb_band *bands, size_t band_count, struct xb_key *keys,
                      size_t key_count, struct xb_arena *arena);

#endif
