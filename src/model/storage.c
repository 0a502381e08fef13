#include "model/storage.h"

#include "base/macros.h"

#include <stddef.h>

const char *const xb_storage_kind_names[] = {"folder", "new_file", "file", "block_device", NULL};
const char *const xb_medium_names[] = {"block_device", "memory", "other", NULL};
const char *const xb_io_order_names[] = {"default", "sequential", "random", NULL};
const char *const xb_io_engine_names[] = {"io_uring", "threads", "library", NULL};
const char *const xb_data_path_names[] = {"host",    "direct", "fallback", "mixed",
                                          "unknown", "staged", NULL};

/*
 * Large requests need bytes in flight, and small ones need numbers. On a virtual disk, reads of
 * 1 MiB were 3 to 7% slower with 64 MiB in flight than with 256, and random 4 KiB reads 4% slower
 * with 128 requests than with 512. Calls that block get few, since each needs a thread.
 */
static int64_t usual_depth(int64_t request_bytes, uint32_t sub_executors, enum xb_io_style style)
{
    /* Requests that are being copied must not leave the drive short of work. */
    const int64_t bytes = (style == XB_IO_QUEUED_AND_COPIED ? 512 : 256) << 20;
    const int64_t most = style == XB_IO_BLOCKING ? 16 : XB_GREATER(512 / sub_executors, 128);

    return XB_LESSER(XB_GREATER(bytes / request_bytes / sub_executors, 2), most);
}

struct xb_io_options xb_io_options_for(struct xb_io_options own, struct xb_io_options settings,
                                       uint32_t sub_executors, enum xb_io_style style)
{
    own.request_bytes = own.request_bytes ? own.request_bytes : settings.request_bytes;
    own.queue_depth = own.queue_depth ? own.queue_depth : settings.queue_depth;
    own.order = own.order ? own.order : settings.order;
    if (own.queue_depth <= 0)
        own.queue_depth = usual_depth(own.request_bytes, sub_executors, style);
    if (style == XB_IO_BLOCKING)
        own.queue_depth = XB_LESSER(own.queue_depth, XB_MOST_IO_THREADS / sub_executors);
    return own;
}
