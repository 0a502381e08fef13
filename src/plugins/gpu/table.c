/* The one symbol that a plug-in exports. */
#include "plugins/gpu/collectives/members.h"
#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/peercheck/peercheck.h"
#include "plugins/gpu/runner/runner.h"
#include "plugins/gpu/storage/storage.h"

static void set_timeout(struct xb_backend *backend, int64_t timeout_ns)
{
    backend->timeout_ns = timeout_ns;
}

static void set_interrupt(struct xb_backend *backend, struct xb_interrupt *interrupt)
{
    backend->interrupt = interrupt;
}

static bool is_stuck(const struct xb_backend *backend)
{
    return backend->stuck;
}

static struct xb_gpu_state state(struct xb_backend *backend, int gpu)
{
    return xb_vendor_state(backend->vendor, &backend->gpus.gpus[gpu], true);
}

static struct xb_gpu_condition condition(struct xb_backend *backend, int gpu)
{
    return xb_vendor_condition(backend->vendor, &backend->gpus.gpus[gpu],
                               xb_device_of(backend, gpu)->started);
}

static void flush_host_stores(struct xb_backend *backend, int gpu)
{
    xb_vendor_flush_host_stores(backend->vendor, &backend->gpus.gpus[gpu]);
}

XB_API const struct xb_backend_ops xb_backend_table = {
    .abi = XB_BACKEND_ABI,
    .allocates_pinned = RT_ALLOCATES_PINNED,
    .open = xb_devices_open,
    .close = xb_devices_close,
    .set_timeout = set_timeout,
    .set_interrupt = set_interrupt,
    .is_stuck = is_stuck,
    .state = state,
    .condition = condition,
    .allocate = xb_gpu_allocate,
    .free = xb_gpu_free,
    .pin = xb_gpu_pin,
    .unpin = xb_gpu_unpin,
    .nearest_kind = xb_vendor_nearest_kind,
    .write_pattern = xb_gpu_write_pattern,
    .compare_pattern = xb_gpu_compare_pattern,
    .copy = xb_device_copy,
    .make_current = xb_device_use,
    .flush_host_stores = flush_host_stores,
    .open_runner = xb_gpu_runner_open,
    .collectives = &xb_gpu_collective_ops,
    .ipc = &xb_gpu_ipc_ops,
    .fabric = &xb_gpu_fabric_ops,
    .pinning = &xb_gpu_pinning_ops,
    .peercheck = &xb_gpu_peercheck_ops,
    .storage = &xb_gpu_storage_ops,
};
