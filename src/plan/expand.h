/* Turning an entry's wildcards into transfers. */
#ifndef XB_PLAN_EXPAND_H
#define XB_PLAN_EXPAND_H

#include "machine/machine.h"
#include "plan/lines/entry.h"
#include "settings/settings.h"

/* The transfers of one test. Starts zeroed; free `items` with free(). */
struct xb_transfer_list {
    struct xb_transfer *items;
    size_t count;
    size_t capacity;
    uint64_t lost_gpus; /* that any "*" so far should have taken, as in struct xb_devices */
};

/*
 * Appends every combination, with the first wildcard changing slowest. "*" takes the devices that
 * can serve; an index that is written out is taken as it is. Too many transfers are XB_ERROR_INPUT,
 * with a position. A "*" that matches nothing is XB_ERROR_UNAVAILABLE, without one. After a
 * failure the list also holds transfers that are only part expanded.
 *
 * Ranks change slowest of all. In a shared test an entry without a prefix is put on every rank, and
 * every rank gets the same list. Executor N comes out as I.
 */
xb_status xb_expand_entry(const struct xb_machine *machine, const struct xb_settings *settings,
                          const struct xb_entry *entry, bool is_shared,
                          struct xb_transfer_list *list, xb_error *error);

#endif
