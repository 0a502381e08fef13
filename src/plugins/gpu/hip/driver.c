/* HIP's runtime has the virtual-memory calls itself. It cannot export memory to another driver. */
#include "plugins/gpu/driver.h"

#include "plugins/gpu/runtime.h"

struct xb_driver *xb_driver_open(void)
{
    return NULL;
}

void xb_driver_close(struct xb_driver *driver)
{
    (void)driver;
}

static hipMemAllocationProp properties_of(int device)
{
    return (hipMemAllocationProp){.type = hipMemAllocationTypePinned,
                                  .location = {.type = hipMemLocationTypeDevice, .id = device}};
}

xb_status xb_driver_granularity(const struct xb_driver *driver,
                                const struct xb_virtual_range *range, size_t *bytes,
                                xb_error *error)
{
    const hipMemAllocationProp properties = properties_of(range->device);

    (void)driver;
    return RT_CALL(MemGetAllocationGranularity, bytes, &properties,
                   hipMemAllocationGranularityRecommended);
}

/* Old releases lack the attribute for virtual memory, and may refuse the calls, so one is tried. */
bool xb_driver_supports(const struct xb_driver *driver, int device, enum xb_driver_feature feature)
{
    size_t bytes = 0;
    xb_error ignored;

    return feature == XB_DRIVER_VIRTUAL_MEMORY &&
           xb_driver_granularity(driver, &(struct xb_virtual_range){.device = device}, &bytes,
                                 &ignored) == XB_OK &&
           bytes > 0;
}

xb_status xb_driver_virtual_step(const struct xb_driver *driver, struct xb_virtual_range *range,
                                 enum xb_virtual_step step, xb_error *error)
{
    const hipMemAllocationProp properties = properties_of(range->device);
    const hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t handle = range->handle.pointer;

    (void)driver;
    switch (step) {
    case XB_VIRTUAL_RESERVE:
        return RT_CALL(MemAddressReserve, &range->address, range->bytes, 0, NULL, 0);
    case XB_VIRTUAL_CREATE:
        XB_TRY(RT_CALL(MemCreate, &handle, range->bytes, &properties, 0));
        range->handle.pointer = handle;
        return XB_OK;
    case XB_VIRTUAL_MAP:
        return RT_CALL(MemMap, range->address, range->bytes, 0, handle, 0);
    case XB_VIRTUAL_SET_ACCESS:
        return RT_CALL(MemSetAccess, range->address, range->bytes, &access, 1);
    case XB_VIRTUAL_UNMAP:
        return RT_CALL(MemUnmap, range->address, range->bytes);
    case XB_VIRTUAL_RELEASE:
        return RT_CALL(MemRelease, handle);
    default:
        return RT_CALL(MemAddressFree, range->address, range->bytes);
    }
}

xb_status xb_driver_prepare_for_rdma(const struct xb_driver *driver, void *data, xb_error *error)
{
    (void)driver, (void)data;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "HIP cannot hand its memory to another driver");
}

xb_status xb_driver_export_dmabuf(const struct xb_driver *driver, void *data, size_t bytes,
                                  bool over_pcie, int *descriptor, xb_error *error)
{
    (void)bytes, (void)over_pcie, (void)descriptor;
    return xb_driver_prepare_for_rdma(driver, data, error);
}

xb_status xb_driver_export_fabric(const struct xb_driver *driver,
                                  const struct xb_virtual_range *range, void *handle,
                                  xb_error *error)
{
    (void)driver, (void)range, (void)handle;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the HIP back end has no fabric handles");
}

xb_status xb_driver_import_fabric(const struct xb_driver *driver, struct xb_virtual_range *range,
                                  const void *handle, xb_error *error)
{
    (void)driver, (void)range, (void)handle;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the HIP back end has no fabric handles");
}
