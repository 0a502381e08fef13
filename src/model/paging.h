/* What is asked of a host buffer's pages, and what they turned out to be. */
#ifndef XB_MODEL_PAGING_H
#define XB_MODEL_PAGING_H

#include <stdbool.h>
#include <stdint.h>

enum xb_page_kind {
    XB_PAGES_DEFAULT,
    XB_PAGES_SMALL,
    XB_PAGES_TRANSPARENT,
    XB_PAGES_2M,
    XB_PAGES_1G
};

/* A zeroed request leaves the pages to the system. */
struct xb_paging {
    int64_t kind; /* enum xb_page_kind */
    bool locked;
};

static inline bool xb_paging_is_set(struct xb_paging paging)
{
    return paging.kind != XB_PAGES_DEFAULT || paging.locked;
}

struct xb_pages_found {
    uint64_t page_bytes;  /* of most of the buffer; 0 if nothing here is known */
    double huge_fraction; /* 0 to 1 */
    bool locked;
};

#endif
