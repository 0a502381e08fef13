/* The two things that an administrator rations: reserved huge pages, and locked memory. */
#ifndef XB_MACHINE_PAGES_LIMITS_H
#define XB_MACHINE_PAGES_LIMITS_H

#include "machine/pages/pages.h"

/* The size of a page of this kind if it must be reserved; otherwise 0. */
size_t xb_reserved_page_bytes(struct xb_paging paging);

/* For such a kind: whether the node has enough free for the request and those that follow it. */
xb_status xb_check_reserved_pages(const struct xb_machine *machine,
                                  const struct xb_page_request *request, xb_error *error);

/* `later` is what the caller will lock next, so that the advice covers that too. */
xb_status xb_lock_range(void *pages, size_t length, uint64_t later, xb_error *error);

#endif
