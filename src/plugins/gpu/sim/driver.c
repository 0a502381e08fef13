/* Simulated virtual memory, IPC, fabric handles and DMA-BUFs. */
#include <sys/stat.h>

#include "plugins/gpu/driver.h"
#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/sim/state.h"

enum { GRANULARITY = 2 << 20 };

struct xb_driver *xb_driver_open(void)
{
    return NULL;
}

void xb_driver_close(struct xb_driver *driver)
{
    (void)driver;
}

bool xb_driver_supports(const struct xb_driver *driver, int device, enum xb_driver_feature feature)
{
    (void)driver, (void)device;
    if (feature == XB_DRIVER_FABRIC)
        return !(sim.model.machine_faults & SIM_NO_FABRIC);
    return feature != XB_DRIVER_DMABUF_MMAP || sim.model.hardware->gpu.host_accessible;
}

xb_status xb_driver_granularity(const struct xb_driver *driver,
                                const struct xb_virtual_range *range, size_t *bytes,
                                xb_error *error)
{
    (void)driver, (void)range, (void)error;
    *bytes = GRANULARITY;
    return XB_OK;
}

/* As with a real driver, the range starts on a multiple of the granularity. */
static simError_t reserve(struct xb_virtual_range *range)
{
    void *data = NULL;
    const simError_t code = sim_allocate(SIM_DEVICE, range->bytes + GRANULARITY, &data);

    if (code == simSuccess)
        range->address = (char *)data + (0 - (uintptr_t)data) % GRANULARITY;
    return code;
}

/* Reserving makes the whole allocation. The handle only counts the steps, to check their order. */
static simError_t virtual_step(struct xb_virtual_range *range, enum xb_virtual_step step)
{
    if (step == XB_VIRTUAL_FREE) {
        const struct sim_allocation *allocation = sim_find(range->address);

        return allocation ? sim_free(allocation->data, false) : simErrorInvalidValue;
    }
    if (range->bytes % GRANULARITY != 0 ||
        (step != XB_VIRTUAL_RESERVE && range->handle.number != step))
        return simErrorInvalidValue;
    range->handle.number = step + 1;
    return step == XB_VIRTUAL_RESERVE ? reserve(range) : simSuccess;
}

xb_status xb_driver_virtual_step(const struct xb_driver *driver, struct xb_virtual_range *range,
                                 enum xb_virtual_step step, xb_error *error)
{
    (void)driver;
    return xb_rt_status(SIM_CALL(virtual_step(range, step)), "a virtual-memory call", error);
}

xb_status xb_driver_prepare_for_rdma(const struct xb_driver *driver, void *data, xb_error *error)
{
    rt_pointer_attributes attributes;

    (void)driver;
    return RT_CALL(PointerGetAttributes, &attributes, data);
}

xb_status xb_driver_export_dmabuf(const struct xb_driver *driver, void *data, size_t bytes,
                                  bool over_pcie, int *descriptor, xb_error *error)
{
    (void)driver;
    XB_TRY(xb_rt_status(SIM_CALL(sim_move_to_file(data, bytes, descriptor)), "exporting a DMA-BUF",
                        error));
    /* The file's sticky bit lets a fake NIC see which mapping it was given. */
    if (over_pcie)
        (void)fchmod(*descriptor, S_ISVTX | S_IRUSR | S_IWUSR);
    return XB_OK;
}

xb_status xb_driver_export_fabric(const struct xb_driver *driver,
                                  const struct xb_virtual_range *range, void *handle,
                                  xb_error *error)
{
    (void)driver;
    if (sim_device_has(&sim.model, range->device, SIM_UNREGISTERED))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the GPU has not registered with the fabric");
    return xb_rt_status(SIM_CALL(range->for_fabric
                                     ? sim_export(range->address, range->bytes, handle)
                                     : simErrorInvalidValue),
                        "exporting a fabric handle", error);
}

xb_status xb_driver_import_fabric(const struct xb_driver *driver, struct xb_virtual_range *range,
                                  const void *handle, xb_error *error)
{
    XB_TRY(xb_rt_status(SIM_CALL(sim_import(range->address, range->bytes, handle)),
                        "importing a fabric handle", error));
    return xb_driver_virtual_step(driver, range, XB_VIRTUAL_CREATE, error);
}

static xb_status begin(struct xb_backend *backend, int gpu, xb_error *error)
{
    if (sim.model.machine_faults & SIM_NO_IPC)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "these simulated GPUs have no IPC");
    return xb_device_use(backend, gpu, error);
}

static xb_status ipc_export(struct xb_backend *backend, int gpu, void *data,
                            struct xb_ipc_handle *handle, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_export_allocation(data, handle)), "simIpcGetMemHandle", error);
}

static xb_status ipc_open(struct xb_backend *backend, int gpu, const struct xb_ipc_handle *handle,
                          void **data, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_import_allocation(handle, data)), "simIpcOpenMemHandle",
                        error);
}

static xb_status ipc_close(struct xb_backend *backend, int gpu, void *data, xb_error *error)
{
    XB_TRY(begin(backend, gpu, error));
    return xb_rt_status(SIM_CALL(sim_free(data, false)), "simIpcCloseMemHandle", error);
}

const struct xb_ipc_ops xb_gpu_ipc_ops = {ipc_export, ipc_open, ipc_close};
