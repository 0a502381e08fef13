/* The runtime's call that queues many copies at once. Each runtime's folder implements this. */
#ifndef XB_PLUGINS_GPU_BATCH_H
#define XB_PLUGINS_GPU_BATCH_H

#include <stdbool.h>
#include <stddef.h>

#include "plugins/gpu/runtime.h"

#define XB_BATCH_CALL RT_NAME "MemcpyBatchAsync"

/* Copies that do not depend on each other. There is at least one, and none is empty. */
struct xb_batch {
    void **to;
    void **from;
    size_t *bytes;
    size_t count;
};

/* Whether both the headers of the build and the installed runtime have the call. */
bool xb_batch_is_offered(void);
/* The batch as a whole keeps its place in the stream. Its arrays may change after the call. */
xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error);

#endif
