/* Turning an entry's wildcards into transfers. */
#ifndef XB_PLAN_EXPAND_H
#define XB_PLAN_EXPAND_H

#include "machine/machine.h"
#include "plan/lines/entry.h"
#include "settings/settings.h"

/* The transfers of one test. The list starts zeroed, and its owner frees `items`. */
struct xb_transfer_list {
    struct xb_transfer *items;
    size_t count;
    size_t capacity;
    /* the missing GPUs that some "*" would have matched, as in struct xb_devices */
    uint64_t lost_gpus;
};

/*
 * Appends a transfer for each combination of the entry's wildcards. Ranks change slowest, and then
 * the first wildcard. "*" matches the devices that can serve; an index that is written out is not
 * checked. Executor N comes out as I. In a shared test, an entry without a rank prefix is put on
 * every rank, and every rank gets the same list.
 *
 * Too many transfers are XB_ERROR_INPUT, with a position. A "*" that matches nothing is
 * XB_ERROR_UNAVAILABLE, without one. After a failure the list also holds partly expanded transfers.
 */
xb_status xb_expand_entry(const struct xb_machine *machine, const struct xb_settings *settings,
                          const struct xb_entry *entry, bool is_shared,
                          struct xb_transfer_list *list, xb_error *error);

#endif
