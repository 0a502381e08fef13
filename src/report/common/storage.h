/* What the formats say of a storage transfer, so that they agree. */
#ifndef XB_REPORT_COMMON_STORAGE_H
#define XB_REPORT_COMMON_STORAGE_H

#include "result/result.h"

/* What keeps a figure from being the drive's own, as bits. */
enum xb_storage_caveat {
    XB_IN_MEMORY = 1 << 0,
    XB_FLUSH_UNTIMED = 1 << 1,
    XB_BUFFERED = 1 << 2,
    XB_BLANK = 1 << 3
};

/* 0 for a transfer that did not use storage. */
unsigned xb_storage_caveats(const struct xb_transfer_result *row);

/* Appends ", storage in memory, flush not timed". */
void xb_print_storage_caveats(struct xb_text *text, unsigned caveats);
/* The same without its first comma, in the arena. */
const char *xb_caveat_words(unsigned caveats, struct xb_arena *arena);

/* The next two need a row that has `storage`. */

/* Appends ", 1200 operations/s, p99 1.334 ms, io_uring, data path host". */
void xb_print_requests(struct xb_text *text, const struct xb_transfer_result *row);

/* Appends ", at /mnt/data (ext4 on nvme0n1)". */
void xb_print_storage_place(struct xb_text *text, const struct xb_transfer_result *row);

#endif
