/* Host pages on a chosen NUMA node: getting them, and checking where they really are. */
#ifndef XB_MACHINE_PAGES_PAGES_H
#define XB_MACHINE_PAGES_PAGES_H

#include "machine/machine.h"
#include "model/paging.h"

/*
 * Each call takes a node's index. Where the kernel forbids NUMA calls, as container profiles do,
 * they succeed unbound, and xb_pages_locate says so. Pages are then first touched from the node's
 * CPUs, which usually has the same effect.
 */

/*
 * Whether the node can give `bytes` more right now. Ask before a bound allocation: the kernel does
 * not refuse one that is too large, but kills the process. xb_pages_map_as asks for itself.
 */
xb_status xb_pages_check_available(const struct xb_machine *machine, int node, size_t bytes,
                                   xb_error *error);

struct xb_page_request {
    int node;
    size_t bytes;
    struct xb_paging paging;
    /* The lengths that the caller will map next in the same way, so that advice covers them too. */
    uint64_t later;
    uint64_t later_on_node;
};

/*
 * Maps private memory, bound to the node, with every page present. With no paging chosen, from
 * 2 MiB up it is aligned for transparent huge pages and asks for them. Too few reserved huge pages,
 * or too low a limit on locked memory, is XB_ERROR_UNAVAILABLE, and the message says what to
 * reserve or raise.
 */
xb_status xb_pages_map_as(const struct xb_machine *machine, const struct xb_page_request *request,
                          void **pages, xb_error *error);
void xb_pages_unmap_as(void *pages, size_t bytes, struct xb_paging paging);

/* `later` is what the caller will lock next, so that the advice covers that too. */
xb_status xb_lock_range(void *pages, size_t length, uint64_t later, xb_error *error);

/* What a mapping of `bytes` is aligned to: the size of the pages that it asks for. */
size_t xb_pages_alignment(size_t bytes, struct xb_paging paging);

/* What a mapping of `bytes` takes up: whole pages. */
size_t xb_pages_length(size_t bytes, struct xb_paging paging);

/*
 * What the mapping around `address` is made of. Adds a note that starts with `name` if that falls
 * short of what was asked. The kernel walks every page of the process to answer, so nothing is
 * looked up unless `asked` is set.
 */
struct xb_pages_found xb_pages_inspect(const void *address, struct xb_paging asked,
                                       const char *name, struct xb_notes *notes);

/* Runs `action` with the thread's allocations bound to the node, for allocators not our own. */
xb_status xb_pages_with_policy(const struct xb_machine *machine, int node,
                               xb_status (*action)(void *context, xb_error *error), void *context,
                               xb_error *error);

/*
 * The share of the pages, 0 to 1, that lie on the node; large buffers are sampled evenly. Adds a
 * note that starts with `name` if it is below 1. Returns NaN, with a note that names no buffer, if
 * the kernel will not tell; and NaN without one if the nodes are not real.
 */
double xb_pages_locate(const struct xb_machine *machine, int node, void *pages, size_t bytes,
                       const char *name, struct xb_notes *notes);

#endif
