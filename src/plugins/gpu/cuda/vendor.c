#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "plugins/gpu/cuda/no_gpu.h"
#include "plugins/gpu/cuda/nvml.h"
#include "plugins/gpu/cuda/own_use.h"
#include "plugins/gpu/cuda/streams.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/vendor.h"

struct xb_vendor {
    struct xb_nvml *nvml;
    struct xb_driver *driver;
};

xb_status xb_vendor_open(const struct xb_gpu_options *options, struct xb_vendor **vendor,
                         struct xb_gpu_set *gpus, int *device_count, struct xb_notes *notes,
                         xb_error *error)
{
    xb_cuda_ask_for_queues();

    const cudaError_t code = cudaGetDeviceCount(device_count);
    int driver = 0;

    (void)options;
    (void)cudaDriverGetVersion(&driver);
    if (code != cudaSuccess || *device_count == 0)
        return xb_cuda_explain_no_gpu(code == cudaSuccess ? cudaErrorNoDevice : code, driver,
                                      error);
    *vendor = calloc(1, sizeof **vendor);
    if (!*vendor)
        return XB_OUT_OF_MEMORY(error);
    (*vendor)->driver = xb_driver_open();
    (*vendor)->nvml = xb_nvml_open();
    if (!(*vendor)->nvml)
        xb_note(notes, "NVML is not available, so NVLinks, error counters, throttling and other "
                       "processes are not known");
    xb_format(gpus->runtime, sizeof gpus->runtime, "%s", xb_cuda_version_text(CUDART_VERSION).text);
    xb_format(gpus->driver, sizeof gpus->driver, "for CUDA %s", xb_cuda_version_text(driver).text);
    xb_nvml_driver_version((*vendor)->nvml, gpus->driver, sizeof gpus->driver);
    gpus->runtime_code = CUDART_VERSION;
    gpus->driver_api_code = driver;
    gpus->hardware_queues = (int)xb_cuda_hardware_queues((*vendor)->driver, 0);
    gpus->has_bounce_buffers = xb_nvml_has_bounce_buffers((*vendor)->nvml);
    return XB_OK;
}

xb_status xb_vendor_close(struct xb_vendor *vendor, bool abandoned, xb_error *error)
{
    (void)abandoned;
    (void)error;
    xb_nvml_close(vendor->nvml);
    xb_driver_close(vendor->driver);
    free(vendor);
    return XB_OK;
}

xb_status xb_vendor_describe(struct xb_vendor *vendor, int device, struct xb_gpu *gpu,
                             xb_error *error)
{
    struct cudaDeviceProp properties;

    XB_TRY(RT_CALL(GetDeviceProperties, &properties, device));
    *gpu = (struct xb_gpu){
        .physical = device,
        .compute_units = properties.multiProcessorCount,
        .warp_threads = properties.warpSize,
        .dma_engines = properties.asyncEngineCount,
        .shared_bytes_per_block = (int)properties.sharedMemPerBlockOptin,
        .memory_bytes = properties.totalGlobalMem,
        .cache_bytes = (uint64_t)properties.l2CacheSize,
        .memory_bus_bits = properties.memoryBusWidth,
        /* Only a coherent link, such as Grace's, lets a GPU walk the host's page tables. */
        .bypasses_pcie = properties.integrated || properties.pageableMemoryAccessUsesHostPageTables,
        .reaches_unpinned = properties.pageableMemoryAccess,
        .has_bulk_copies = properties.major >= 9 && xb_has_bulk_kernel(),
        .has_managed = properties.managedMemory,
        .shares_managed = properties.concurrentManagedAccess,
        .is_partition = strstr(properties.name, "MIG") != NULL,
    };
    XB_TRY(RT_CALL(DeviceGetAttribute, &gpu->memory_clock_khz, cudaDevAttrMemoryClockRate, device));
    xb_format(gpu->name, sizeof gpu->name, "%s", properties.name);
    xb_format(gpu->architecture, sizeof gpu->architecture, "sm_%d%d", properties.major,
              properties.minor);
    xb_format(gpu->pci_address, sizeof gpu->pci_address, "%04x:%02x:%02x.0", properties.pciDomainID,
              properties.pciBusID, properties.pciDeviceID);
    xb_nvml_describe(vendor->nvml, gpu, properties.uuid.bytes);
    /* Without fabric handles, no other host can reach its memory. */
    if (!xb_driver_supports(vendor->driver, device, XB_DRIVER_FABRIC))
        gpu->pod[0] = '\0';
    /* A MIG instance, or a GPU on the host's memory, has only a fraction of the bus. */
    gpu->memory_beats = gpu->is_partition || properties.integrated ? 0 : 2;
    /* The memory that such a GPU shares is slower than its link, so the link is not the peak. */
    if (properties.integrated)
        gpu->coherent_gb_per_s = 0;
    return XB_OK;
}

struct xb_link xb_vendor_link(struct xb_vendor *vendor, const struct xb_gpu *from,
                              const struct xb_gpu *to)
{
    return xb_nvml_link(vendor->nvml, from, to);
}

struct xb_gpu_condition xb_vendor_condition(struct xb_vendor *vendor, const struct xb_gpu *gpu,
                                            bool has_context)
{
    struct xb_own_use own = xb_driver_own_use(vendor->driver, gpu->physical);

    own.has_context |= has_context;
    return xb_nvml_condition(vendor->nvml, gpu, own);
}

struct xb_gpu_state xb_vendor_state(struct xb_vendor *vendor, const struct xb_gpu *gpu, bool full)
{
    struct xb_own_use own = {0};

    if (full)
        own = xb_driver_own_use(vendor->driver, gpu->physical);
    /* Without the driver's answer, this process may be among those that NVML lists. */
    own.has_context |= !vendor->driver;
    return xb_nvml_state(vendor->nvml, gpu, own, full);
}

int64_t xb_vendor_hardware_queues(const struct xb_vendor *vendor, const struct xb_gpu *gpu)
{
    return xb_cuda_hardware_queues(vendor->driver, gpu->physical);
}

xb_status xb_vendor_allocate(enum xb_memory_kind kind, size_t bytes, void **data, xb_error *error)
{
    if (xb_memory_on_host(kind))
        return RT_CALL(HostAlloc, data, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    if (xb_memory_has(kind, XB_MEMORY_MIGRATES))
        return RT_CALL(MallocManaged, data, bytes, cudaMemAttachGlobal);
    return RT_CALL(Malloc, data, bytes);
}

void xb_vendor_free(enum xb_memory_kind kind, void *data)
{
    (void)(xb_memory_on_host(kind) ? cudaFreeHost(data) : cudaFree(data));
}

/* CUDA has no flags for coherence or caching, so such memory is the plain kind. */
enum xb_memory_kind xb_vendor_nearest_kind(enum xb_memory_kind kind)
{
    if (!xb_memory_has(kind, XB_MEMORY_HAS_FLAGS))
        return kind;
    return xb_memory_on_gpu(kind) ? XB_MEMORY_DEVICE : XB_MEMORY_PINNED;
}

struct xb_copy_method xb_vendor_copy_method(enum xb_copy_call call, enum xb_copy_route route,
                                            uint64_t bytes)
{
    (void)call;
    (void)route;
    (void)bytes;
    return (struct xb_copy_method){.kind = RT(MemcpyDefault)};
}

const struct xb_direct_dma *xb_vendor_direct_dma(const struct xb_vendor *vendor)
{
    (void)vendor;
    return NULL;
}

#if CUDART_VERSION >= 12080

/* A runtime starts on any driver of its major version, which may be too old for batched copies. */
bool xb_batch_is_supported(void)
{
    int driver = 0;

    return cudaDriverGetVersion(&driver) == cudaSuccess && driver >= 12080;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    /* Any other order would let the sources be read before the gate opens. */
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;

#if CUDART_VERSION >= 13000
    return RT_CALL(MemcpyBatchAsync, batch->to, (const void *const *)batch->from, batch->bytes,
                   batch->count, &attributes, &first, 1, stream);
#else
    size_t failed = 0;

    return RT_CALL(MemcpyBatchAsync, batch->to, batch->from, batch->bytes, batch->count,
                   &attributes, &first, 1, &failed, stream);
#endif
}

#else

bool xb_batch_is_supported(void)
{
    return false;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    (void)batch;
    (void)stream;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   XB_BATCH_CALL " needs a build with CUDA 12.8 or later");
}

#endif
