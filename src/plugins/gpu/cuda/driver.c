/* CUDA's driver calls, taken from the library that the runtime has loaded. */
#include "plugins/gpu/driver.h"

#include <cuda.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/symbols.h"
#include "plugins/gpu/cuda/own_use.h"

/* Headers older than these attributes lack their names. */
enum { HAS_VIRTUAL_MEMORY = 102, HAS_RDMA = 116, HAS_DMABUF = 124, HAS_DMABUF_MMAP = 152 };
enum { USES_MPS = 133 };
enum { HANDLE_IS_DMABUF = 1, MAPS_OVER_PCIE = 1 };
#if CUDA_VERSION >= 13000
_Static_assert(MAPS_OVER_PCIE == (int)CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE,
               "the toolkit must agree");
#endif

/* Toolkits before 12.4 may lack these names. Whether fabrics work depends only on the driver. */
enum { HAS_FABRIC = 128, HANDLE_IS_FABRIC = 8 };
#if CUDA_VERSION >= 12040
_Static_assert(HAS_FABRIC == (int)CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_FABRIC_SUPPORTED &&
                   HANDLE_IS_FABRIC == (int)CU_MEM_HANDLE_TYPE_FABRIC &&
                   sizeof(CUmemFabricHandle) == XB_FABRIC_HANDLE_BYTES,
               "the toolkit must agree");
#endif

struct xb_driver {
    void *library;
    int version; /* 12030 is CUDA 12.3 */
    CUresult (*get_version)(int *);
    CUresult (*describe)(CUresult, const char **);
    CUresult (*attribute)(int *, int, CUdevice);
    CUresult (*primary_state)(CUdevice, unsigned *, int *);
    CUresult (*current_context)(CUcontext *);
    CUresult (*current_device)(CUdevice *);
    CUresult (*set_attribute)(const void *, CUpointer_attribute, CUdeviceptr);
    CUresult (*granularity)(size_t *, const CUmemAllocationProp *,
                            CUmemAllocationGranularity_flags);
    CUresult (*reserve)(CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long);
    CUresult (*create)(CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *,
                       unsigned long long);
    CUresult (*map)(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long);
    CUresult (*set_access)(CUdeviceptr, size_t, const CUmemAccessDesc *, size_t);
    CUresult (*unmap)(CUdeviceptr, size_t);
    CUresult (*release)(CUmemGenericAllocationHandle);
    CUresult (*free)(CUdeviceptr, size_t);
    CUresult (*export_handle)(void *, CUmemGenericAllocationHandle, CUmemAllocationHandleType,
                              unsigned long long);
    CUresult (*import_handle)(CUmemGenericAllocationHandle *, void *, CUmemAllocationHandleType);
    CUresult (*export_range)(void *, CUdeviceptr, size_t, int, unsigned long long);
};

/* The last symbol is optional. It came with CUDA 11.7, as did the attribute HAS_DMABUF. */
static const struct xb_symbol symbols[] = {
    {"cuDriverGetVersion", offsetof(struct xb_driver, get_version)},
    {"cuGetErrorString", offsetof(struct xb_driver, describe)},
    {"cuDeviceGetAttribute", offsetof(struct xb_driver, attribute)},
    {"cuDevicePrimaryCtxGetState", offsetof(struct xb_driver, primary_state)},
    {"cuCtxGetCurrent", offsetof(struct xb_driver, current_context)},
    {"cuCtxGetDevice", offsetof(struct xb_driver, current_device)},
    {"cuPointerSetAttribute", offsetof(struct xb_driver, set_attribute)},
    {"cuMemGetAllocationGranularity", offsetof(struct xb_driver, granularity)},
    {"cuMemAddressReserve", offsetof(struct xb_driver, reserve)},
    {"cuMemCreate", offsetof(struct xb_driver, create)},
    {"cuMemMap", offsetof(struct xb_driver, map)},
    {"cuMemSetAccess", offsetof(struct xb_driver, set_access)},
    {"cuMemUnmap", offsetof(struct xb_driver, unmap)},
    {"cuMemRelease", offsetof(struct xb_driver, release)},
    {"cuMemAddressFree", offsetof(struct xb_driver, free)},
    {"cuMemExportToShareableHandle", offsetof(struct xb_driver, export_handle)},
    {"cuMemImportFromShareableHandle", offsetof(struct xb_driver, import_handle)},
    {"cuMemGetHandleForAddressRange", offsetof(struct xb_driver, export_range)},
};

struct xb_driver *xb_driver_open(void)
{
    struct xb_driver *driver = calloc(1, sizeof *driver);

    if (!driver)
        return NULL;
    driver->library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (driver->library &&
        xb_bind_symbols(driver->library, symbols, XB_COUNT(symbols) - 1, driver) &&
        driver->get_version(&driver->version) == CUDA_SUCCESS) {
        xb_bind_symbols(driver->library, &symbols[XB_COUNT(symbols) - 1], 1, driver);
        return driver;
    }
    xb_driver_close(driver);
    return NULL;
}

void xb_driver_close(struct xb_driver *driver)
{
    if (driver && driver->library)
        dlclose(driver->library);
    free(driver);
}

/* An older driver would answer with an error, which compute-sanitizer reports as ours. */
static bool has_attribute(const struct xb_driver *driver, int device, int attribute, int since)
{
    int value = 0;

    return driver && driver->version >= since &&
           driver->attribute(&value, attribute, device) == CUDA_SUCCESS && value;
}

bool xb_driver_supports(const struct xb_driver *driver, int device, enum xb_driver_feature feature)
{
    static const struct {
        int attribute;
        int since;
    } features[] = {
        [XB_DRIVER_VIRTUAL_MEMORY] = {HAS_VIRTUAL_MEMORY, 10020},
        [XB_DRIVER_RDMA] = {HAS_RDMA, 11030},
        [XB_DRIVER_DMABUF] = {HAS_DMABUF, 11070},
        [XB_DRIVER_DMABUF_MMAP] = {HAS_DMABUF_MMAP, 13030},
        [XB_DRIVER_FABRIC] = {HAS_FABRIC, 12030},
    };

    return has_attribute(driver, device, features[feature].attribute, features[feature].since);
}

/* The runtime uses a device's primary context. Any other can be found only while it is current. */
static bool has_context(const struct xb_driver *driver, int device)
{
    unsigned flags = 0;
    int active = 0;
    CUcontext context = NULL;
    CUdevice current = 0;

    if (driver->primary_state(device, &flags, &active) == CUDA_SUCCESS && active)
        return true;
    return driver->current_context(&context) == CUDA_SUCCESS && context &&
           driver->current_device(&current) == CUDA_SUCCESS && current == device;
}

struct xb_own_use xb_driver_own_use(const struct xb_driver *driver, int device)
{
    return (struct xb_own_use){.has_context = driver && has_context(driver, device),
                               .through_mps = has_attribute(driver, device, USES_MPS, 12030)};
}

static xb_status status_of(const struct xb_driver *driver, CUresult code, const char *call,
                           xb_error *error)
{
    const char *words = NULL;

    if (code == CUDA_SUCCESS)
        return XB_OK;
    driver->describe(code, &words);

    const xb_status status = code == CUDA_ERROR_NOT_SUPPORTED   ? XB_ERROR_UNAVAILABLE
                             : code == CUDA_ERROR_OUT_OF_MEMORY ? XB_ERROR_MEMORY
                                                                : XB_ERROR_DEVICE;

    return XB_FAIL(error, status, "%s: %s (%d)", call, words ? words : "unknown error", (int)code);
}

static CUmemAllocationProp properties_of(const struct xb_virtual_range *range)
{
    return (CUmemAllocationProp){
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes =
            (CUmemAllocationHandleType)(range->for_fabric ? HANDLE_IS_FABRIC : 0),
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = range->device},
        .allocFlags = {.gpuDirectRDMACapable = range->for_rdma},
    };
}

xb_status xb_driver_granularity(const struct xb_driver *driver,
                                const struct xb_virtual_range *range, size_t *bytes,
                                xb_error *error)
{
    const CUmemAllocationProp properties = properties_of(range);

    return status_of(driver,
                     driver->granularity(bytes, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED),
                     "cuMemGetAllocationGranularity", error);
}

static xb_status create(const struct xb_driver *driver, struct xb_virtual_range *range,
                        xb_error *error)
{
    const CUmemAllocationProp properties = properties_of(range);
    CUmemGenericAllocationHandle handle = 0;
    const CUresult code = driver->create(&handle, range->bytes, &properties, 0);

    if (code == CUDA_ERROR_NOT_PERMITTED && range->for_fabric)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "this user has no IMEX channel in /dev/nvidia-caps-imex-channels");
    range->handle.number = handle;
    return status_of(driver, code, "cuMemCreate", error);
}

xb_status xb_driver_virtual_step(const struct xb_driver *driver, struct xb_virtual_range *range,
                                 enum xb_virtual_step step, xb_error *error)
{
    const CUmemAllocationProp properties = properties_of(range);
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    const CUmemGenericAllocationHandle handle = range->handle.number;
    CUdeviceptr address = (uintptr_t)range->address;
    const size_t bytes = range->bytes;

    switch (step) {
    case XB_VIRTUAL_RESERVE:
        XB_TRY(status_of(driver, driver->reserve(&address, bytes, 0, 0, 0), "cuMemAddressReserve",
                         error));
        memcpy(&range->address, &address, sizeof range->address);
        return XB_OK;
    case XB_VIRTUAL_CREATE:
        return create(driver, range, error);
    case XB_VIRTUAL_MAP:
        return status_of(driver, driver->map(address, bytes, 0, handle, 0), "cuMemMap", error);
    case XB_VIRTUAL_SET_ACCESS:
        return status_of(driver, driver->set_access(address, bytes, &access, 1), "cuMemSetAccess",
                         error);
    case XB_VIRTUAL_UNMAP:
        return status_of(driver, driver->unmap(address, bytes), "cuMemUnmap", error);
    case XB_VIRTUAL_RELEASE:
        return status_of(driver, driver->release(handle), "cuMemRelease", error);
    default:
        return status_of(driver, driver->free(address, bytes), "cuMemAddressFree", error);
    }
}

xb_status xb_driver_prepare_for_rdma(const struct xb_driver *driver, void *data, xb_error *error)
{
    const unsigned on = 1;

    return status_of(driver,
                     driver->set_attribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (uintptr_t)data),
                     "cuPointerSetAttribute", error);
}

xb_status xb_driver_export_dmabuf(const struct xb_driver *driver, void *data, size_t bytes,
                                  bool over_pcie, int *descriptor, xb_error *error)
{
    return status_of(driver,
                     driver->export_range(descriptor, (uintptr_t)data, bytes, HANDLE_IS_DMABUF,
                                          over_pcie ? MAPS_OVER_PCIE : 0),
                     "cuMemGetHandleForAddressRange", error);
}

xb_status xb_driver_export_fabric(const struct xb_driver *driver,
                                  const struct xb_virtual_range *range, void *handle,
                                  xb_error *error)
{
    return status_of(driver,
                     driver->export_handle(handle, range->handle.number,
                                           (CUmemAllocationHandleType)HANDLE_IS_FABRIC, 0),
                     "cuMemExportToShareableHandle", error);
}

xb_status xb_driver_import_fabric(const struct xb_driver *driver, struct xb_virtual_range *range,
                                  const void *handle, xb_error *error)
{
    CUmemGenericAllocationHandle imported = 0;
    char copy[XB_FABRIC_HANDLE_BYTES];

    memcpy(copy, handle, sizeof copy);
    XB_TRY(status_of(
        driver, driver->import_handle(&imported, copy, (CUmemAllocationHandleType)HANDLE_IS_FABRIC),
        "cuMemImportFromShareableHandle", error));
    range->handle.number = imported;
    return XB_OK;
}
