#include "engine/memory/memory_ops.h"

extern const struct xb_memory_ops xb_gpu_memory_ops;

const struct xb_memory_ops *xb_memory_ops(enum xb_memory_kind kind)
{
    static const struct xb_memory_ops *const rows[] = {
        [XB_DEVICE_NODE] = &xb_host_memory_ops,
        [XB_DEVICE_GPU] = &xb_gpu_memory_ops,
    };
    const size_t device = xb_memory_class(kind)->device;

    return device < XB_COUNT(rows) ? rows[device] : NULL;
}
