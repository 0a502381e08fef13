/* Which ranks an entry's prefixes put its parts on. */
#ifndef XB_PLAN_RANK_PREFIXES_H
#define XB_PLAN_RANK_PREFIXES_H

#include "machine/machine.h"
#include "plan/lines/entry.h"

/*
 * How many placings the entry has: its rank wildcards move together, and without a prefix it is on
 * every rank. Lists of unequal length are XB_ERROR_INPUT. A rank that the job lacks, or a list
 * beside an R* of another length, is XB_ERROR_UNAVAILABLE.
 */
xb_status xb_count_placings(const struct xb_machine *machine, const struct xb_entry *entry,
                            size_t *count, xb_error *error);

/* Sets the ranks of one of those. A ping-pong between two ranks is XB_ERROR_INPUT. */
xb_status xb_place_entry(const struct xb_entry *entry, size_t placing, struct xb_ranks *ranks,
                         xb_error *error);

#endif
