#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "plugins/gpu/hip/internal.h"
#include "plugins/gpu/hip/smi.h"
#include "plugins/gpu/kernels/kernels.h"

/* The settings table allows no higher number in CU_MASK, and no GPU has so many compute units. */
enum { MAX_MASK_BITS = 1024 };

/* The arrays are indexed by HIP's own device numbers. */
struct xb_vendor {
    struct xb_gpu gpus[XB_MAX_GPUS];
    volatile unsigned *flush_registers[XB_MAX_GPUS]; /* NULL where CPUs' stores need no flush */
    uint32_t kfd_ids[XB_MAX_GPUS];                   /* 0 if not known */
    struct xb_smi *smi;                              /* NULL without amd-smi */
};

/* HIP writes version 6.2.41134 as 60241134. Returns that number, or 0. */
static int describe_version(hipError_t (*ask)(int *), const char *prefix, char *text, size_t size)
{
    int version = 0;

    if (ask(&version) == hipSuccess)
        xb_format(text, size, "%s%d.%d.%d", prefix, version / 10000000, version / 100000 % 100,
                  version % 100000);
    return version;
}

/*
 * A partition's PCI function is made up, and only its card's, function 0, is on the bus. HSA and
 * amd-smi tell a card's partitions apart by that function, so they are asked before it is replaced.
 */
static xb_status identify(struct xb_vendor *vendor, struct xb_gpu *gpu, xb_error *error)
{
    XB_TRY(
        RT_CALL(DeviceGetPCIBusId, gpu->pci_address, (int)sizeof gpu->pci_address, gpu->physical));
    vendor->kfd_ids[gpu->physical] = xb_hsa_identify(gpu);
    xb_smi_describe(vendor->smi, gpu);

    char *dot = strrchr(gpu->pci_address, '.');

    if (dot && dot[1] && access(xb_pci_folder(gpu->pci_address).text, F_OK) != 0)
        dot[1] = '0';
    xb_amdgpu_identify(gpu);
    return XB_OK;
}

/*
 * The transfers in one cycle of the memory clock, or 0. The number depends on the type of memory,
 * and HIP does not report it. So a number counts only if it gives the rate on an Instinct's data
 * sheet.
 */
static int memory_beats(const struct xb_gpu *gpu)
{
    static const struct {
        const char *architecture;
        double gb_per_s;
    } sheets[] = {{"gfx906", 1024}, {"gfx908", 1229}, {"gfx90a", 1638},
                  {"gfx942", 5300}, {"gfx942", 6000}, {"gfx950", 8000}};
    const double one_beat = (double)gpu->memory_clock_khz * gpu->memory_bus_bits / 8e6;

    for (size_t s = 0; s < XB_COUNT(sheets); s++)
        for (int beats = 2; beats <= 4; beats *= 2)
            if (strcmp(gpu->architecture, sheets[s].architecture) == 0 &&
                fabs(one_beat * beats / sheets[s].gb_per_s - 1) < 0.03)
                return beats;
    return 0;
}

/*
 * The largest Infinity Cache that GPUs of this architecture have, or 0. Not every driver lists that
 * cache, and buffers that rotated through the L2's size alone would be served from it.
 */
static uint64_t infinity_cache_bytes(const struct xb_gpu *gpu)
{
    static const struct {
        const char *architecture;
        uint64_t mib;
    } sheets[] = {{"gfx942", 256}, {"gfx950", 256}, {"gfx1030", 128}, {"gfx1031", 96},
                  {"gfx1032", 32}, {"gfx1100", 96}, {"gfx1101", 64},  {"gfx1102", 32}};

    for (size_t s = 0; s < XB_COUNT(sheets); s++)
        if (strcmp(gpu->architecture, sheets[s].architecture) == 0)
            return sheets[s].mib << 20;
    return 0;
}

static xb_status probe_device(struct xb_vendor *vendor, int device, struct xb_notes *notes,
                              xb_error *error)
{
    struct xb_gpu *gpu = &vendor->gpus[device];
    hipDeviceProp_t properties;
    uint64_t l3_bytes = 0;

    XB_TRY(RT_CALL(GetDeviceProperties, &properties, device));
    *gpu = (struct xb_gpu){
        .physical = device,
        .compute_units = properties.multiProcessorCount,
        .warp_threads = properties.warpSize,
        .shared_bytes_per_block = (int)properties.sharedMemPerBlock,
        .memory_bytes = properties.totalGlobalMem,
        .cache_bytes = (uint64_t)properties.l2CacheSize,
        .memory_clock_khz = properties.memoryClockRate,
        .memory_bus_bits = properties.memoryBusWidth,
        .bypasses_pcie = properties.integrated,
        .reaches_unpinned = properties.pageableMemoryAccess,
        .host_accessible = properties.isLargeBar,
        .has_managed = properties.managedMemory,
        .shares_managed = properties.concurrentManagedAccess,
    };
    vendor->flush_registers[device] = properties.isLargeBar ? properties.hdpMemFlushCntl : NULL;
    /* Features follow the name: "gfx90a:sramecc+:xnack-". */
    xb_format(gpu->architecture, sizeof gpu->architecture, "%.*s",
              (int)strcspn(properties.gcnArchName, ":"), properties.gcnArchName);
    xb_format(gpu->name, sizeof gpu->name, "%s",
              properties.name[0] ? properties.name : gpu->architecture);
    gpu->memory_beats = memory_beats(gpu);
    XB_TRY(identify(vendor, gpu, error));
    if (!xb_hsa_describe(gpu, &l3_bytes))
        xb_note(notes, "HSA lists no GPU at %s, so its dies and DMA engines are not known",
                gpu->pci_address);
    gpu->cache_bytes =
        XB_GREATER(gpu->cache_bytes, l3_bytes > 0 ? l3_bytes : infinity_cache_bytes(gpu));
    xb_hip_note_clock(gpu, notes);
    return XB_OK;
}

static unsigned features_of(const struct xb_gpu *gpu)
{
    return XB_FEATURE_CU_MASK | XB_FEATURE_HSA_DMA | (gpu->xcc_count > 1 ? XB_FEATURE_XCC : 0u) |
           (gpu->dma_engines > 0 && xb_hsa_chooses_engines() ? XB_FEATURE_DMA_ENGINES : 0u);
}

static void note_disabled_engines(struct xb_notes *notes)
{
    const char *variable = xb_hsa_engines_disabled_by(true);

    if (variable)
        xb_note(notes, "%s is 0, so kernels do the DMA transfers%s, and not the DMA engines",
                variable, xb_hsa_engines_disabled_by(false) ? "" : " between GPUs");
}

xb_status xb_vendor_open(const struct xb_gpu_options *options, struct xb_vendor **vendor,
                         struct xb_gpu_set *gpus, int *device_count, struct xb_notes *notes,
                         xb_error *error)
{
    xb_hip_offer_variables();

    const hipError_t code = hipGetDeviceCount(device_count);

    (void)options;
    if (code != hipSuccess || *device_count == 0) {
        xb_hip_withdraw_variables();
        return xb_hip_explain_no_gpu(code, "/dev/kfd", error);
    }
    /* HIP has started HSA already, so this call only takes a reference. */
    XB_TRY(xb_hsa_status(hsa_init(), "hsa_init", error));

    struct xb_vendor *opened = calloc(1, sizeof *opened);
    xb_status status = opened ? XB_OK : XB_OUT_OF_MEMORY(error);

    if (opened)
        opened->smi = xb_smi_open();
    for (int d = 0; d < XB_LESSER(*device_count, XB_MAX_GPUS) && status == XB_OK; d++) {
        status = probe_device(opened, d, notes, error);
        gpus->features |= features_of(&opened->gpus[d]);
    }
    if (status != XB_OK) {
        (void)xb_vendor_close(opened, false, error);
        return status;
    }
    gpus->runtime_code =
        describe_version(hipRuntimeGetVersion, "", gpus->runtime, sizeof gpus->runtime);
    gpus->driver_api_code =
        describe_version(hipDriverGetVersion, "for HIP ", gpus->driver, sizeof gpus->driver);
    gpus->hardware_queues = xb_hip_hardware_queues();
    note_disabled_engines(notes);
    *vendor = opened;
    return XB_OK;
}

xb_status xb_vendor_close(struct xb_vendor *vendor, bool abandoned, xb_error *error)
{
    (void)error;
    if (!abandoned)
        (void)hsa_shut_down();
    if (vendor)
        xb_smi_close(vendor->smi);
    free(vendor);
    return XB_OK;
}

xb_status xb_vendor_describe(struct xb_vendor *vendor, int device, struct xb_gpu *gpu,
                             xb_error *error)
{
    (void)error;
    *gpu = vendor->gpus[device];
    return XB_OK;
}

struct xb_link xb_vendor_link(struct xb_vendor *vendor, const struct xb_gpu *from,
                              const struct xb_gpu *to)
{
    uint32_t type = 0;
    uint32_t hops = 0;

    (void)vendor;
    if (hipExtGetLinkTypeAndHopCount(from->physical, to->physical, &type, &hops) != hipSuccess) {
        (void)hipGetLastError();
        return (struct xb_link){.kind = XB_LINK_UNKNOWN};
    }
    return (struct xb_link){
        .kind = type == HSA_AMD_LINK_INFO_TYPE_XGMI   ? XB_LINK_XGMI
                : type == HSA_AMD_LINK_INFO_TYPE_PCIE ? XB_LINK_PCIE
                                                      : XB_LINK_UNKNOWN,
        .hops = (uint8_t)XB_LESSER(hops, UINT8_MAX),
    };
}

/*
 * A block reserves just over half of a compute unit's shared memory. RDNA pools the memory of two
 * units, which is twice what a block may have, so there a block reserves all that it may.
 */
int xb_vendor_reserved_shared_bytes(const struct xb_gpu *gpu)
{
    if (gpu->warp_threads == 32)
        return gpu->shared_bytes_per_block;
    return (gpu->shared_bytes_per_block + XB_STREAM_OWN_SHARED_BYTES) / 2 + 1;
}

struct xb_gpu_condition xb_vendor_condition(struct xb_vendor *vendor, const struct xb_gpu *gpu,
                                            bool has_context)
{
    struct xb_gpu_condition condition = xb_amdgpu_condition(gpu);

    xb_smi_add_pcie_errors(vendor->smi, gpu, &condition);
    condition.other_processes = xb_hip_other_processes(vendor->kfd_ids[gpu->physical], has_context);
    return condition;
}

struct xb_gpu_state xb_vendor_state(struct xb_vendor *vendor, const struct xb_gpu *gpu, bool full)
{
    struct xb_gpu_state state = xb_smi_state(vendor->smi, gpu, full);

    if (full)
        state.other_processes = xb_hip_other_processes(vendor->kfd_ids[gpu->physical], true);
    return state;
}

/*
 * Stores over PCIe may linger in the GPU's host data path. The register is not read back, since
 * that causes faults on some platforms. PCIe keeps this write ahead of the one that submits work.
 */
void xb_vendor_flush_host_stores(struct xb_vendor *vendor, const struct xb_gpu *gpu)
{
    volatile unsigned *flush = vendor->flush_registers[gpu->physical];

    if (!flush)
        return;
    __sync_synchronize();
    *flush = 1;
    __sync_synchronize();
}

/* Successive bits of the mask go to successive dies, so a compute unit has one bit for each die. */
static xb_status masked_stream(const struct xb_gpu *gpu, const struct xb_integer_list *units,
                               rt_stream *stream, xb_error *error)
{
    const int dies = XB_GREATER(gpu->xcc_count, 1);
    const int bits = XB_LESSER(gpu->compute_units, MAX_MASK_BITS);
    uint32_t mask[MAX_MASK_BITS / 32] = {0};

    for (size_t u = 0; u < units->count; u++) {
        const int unit = (int)units->items[u];

        if (unit >= bits / dies)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "CU_MASK names compute unit %d, but the GPU has %d%s", unit, bits / dies,
                           dies > 1 ? " on each XCC" : "");
        for (int bit = unit * dies; bit < (unit + 1) * dies; bit++)
            mask[bit / 32] |= UINT32_C(1) << bit % 32;
    }
    /*
     * A masked stream waits for the default stream. HIP puts only copies between other GPUs'
     * memories there.
     */
    return RT_CALL(ExtStreamCreateWithCUMask, stream, (uint32_t)(bits + 31) / 32, mask);
}

xb_status xb_vendor_kernel_stream(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                                  rt_stream *stream, xb_error *error)
{
    XB_TRY(xb_hip_check_clock(gpu, tuning, error));
    if (tuning->cu_mask.count > 0)
        return masked_stream(gpu, &tuning->cu_mask, stream, error);
    return RT_CALL(StreamCreateWithFlags, stream, hipStreamNonBlocking);
}

const struct xb_direct_dma *xb_vendor_direct_dma(const struct xb_vendor *vendor)
{
    (void)vendor;
    return &xb_hsa_dma;
}

#if HIP_VERSION >= 70100000

/* The symbol is weak, so that the plug-in loads with a runtime of an earlier minor version. */
#pragma weak hipMemcpyBatchAsync

bool xb_batch_is_supported(void)
{
    return hipMemcpyBatchAsync != NULL;
}

/* HIP documents the attributes as unsupported. */
xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    size_t failed = 0;

    return RT_CALL(MemcpyBatchAsync, batch->to, batch->from, batch->bytes, batch->count, NULL, NULL,
                   0, &failed, stream);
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
                   XB_BATCH_CALL " needs a build with HIP 7.1 or later");
}

#endif
