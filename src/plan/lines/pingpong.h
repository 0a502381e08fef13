/* Config lines write a ping-pong as two halves, each of which names the flag that it stores. */
#ifndef XB_PLAN_LINES_PINGPONG_H
#define XB_PLAN_LINES_PINGPONG_H

#include "plan/lines/entry.h"

#define XB_MAX_LAPS 100000000
#define XB_PINGPONG_EXAMPLE "for example: 1 1 (N->G0->G1)+1000(N->G1->G0)"

/* Joins `pong` into `ping`, which becomes one ping-pong transfer. An error has a position. */
xb_status xb_join_halves(struct xb_entry *ping, const struct xb_entry *pong, uint32_t laps,
                         xb_error *error);

/*
 * Turns the rank of the option `partner`, as in R1G0, into one of the entry's prefixes. The entry
 * must be a ping-pong with one source and one destination.
 */
xb_status xb_take_partner_prefix(struct xb_entry *entry, struct xb_arena *arena, xb_error *error);

#endif
