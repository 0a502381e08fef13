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
 * Large requests need bytes in flight, and small ones need numbers. On a virtual disk, random 4 KiB
 * reads by four threads were 18% slower at a depth of 16 than at 128. Threads are dearer than that.
 */
static int64_t usual_depth(int64_t request_bytes, bool calls_block)
{
    const int64_t depth = XB_GREATER((16 << 20) / request_bytes, 2);

    return XB_LESSER(depth, calls_block ? 16 : 128);
}

struct xb_io_options xb_io_options_for(struct xb_io_options own, struct xb_io_options settings,
                                       uint32_t sub_executors, bool calls_block)
{
    own.request_bytes = own.request_bytes ? own.request_bytes : settings.request_bytes;
    own.queue_depth = own.queue_depth ? own.queue_depth : settings.queue_depth;
    own.order = own.order ? own.order : settings.order;
    if (own.queue_depth <= 0)
        own.queue_depth = usual_depth(own.request_bytes, calls_block);
    if (calls_block)
        own.queue_depth = XB_LESSER(own.queue_depth, XB_MOST_IO_THREADS / sub_executors);
    return own;
}
