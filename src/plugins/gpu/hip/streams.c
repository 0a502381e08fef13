/* What carries a stream's work: which hardware queue, and for a copy a DMA engine or a kernel. */
#include "plugins/gpu/hip/internal.h"
#include "plugins/gpu/variables.h"

enum { QUEUES, SMALL_COPY_KIB, SMALL_PEER_COPY_KIB };

/*
 * HIP makes hardware queues only as streams need them. A GPU runs about 24 at once, for all
 * processes together.
 */
static struct xb_rt_variable variables[] = {
    [QUEUES] = {.name = RT_HARDWARE_QUEUES_VARIABLE, .wanted = 16},
    [SMALL_COPY_KIB] = {.name = "GPU_FORCE_BLIT_COPY_SIZE", .wanted = 0},
    [SMALL_PEER_COPY_KIB] = {.name = "ROC_P2P_SDMA_SIZE", .wanted = 0},
};

/* HIP's own defaults. Older releases have 0 for the second. */
enum { USUAL_QUEUES = 4, USUAL_SMALL_COPY_KIB = 16, USUAL_SMALL_PEER_COPY_KIB = 1024 };

/* hipMemcpyDeviceToDeviceNoCU, which older headers lack. */
enum { COPY_WITHOUT_KERNEL = 1024, FIRST_VERSION_WITHOUT_KERNEL = 60100000 };

/* HIP cannot be asked whether it has started, but it starts HSA, which can. */
void xb_hip_offer_variables(void)
{
    uint16_t version = 0;
    const bool may_have_started = hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version) !=
                                  HSA_STATUS_ERROR_NOT_INITIALIZED;

    for (size_t v = 0; v < XB_COUNT(variables); v++)
        xb_rt_variable_offer(&variables[v], may_have_started);
}

void xb_hip_withdraw_variables(void)
{
    for (size_t v = 0; v < XB_COUNT(variables); v++)
        xb_rt_variable_withdraw(&variables[v]);
}

int xb_hip_hardware_queues(void)
{
    return (int)xb_rt_variable_value(&variables[QUEUES], USUAL_QUEUES);
}

/* The service stream holds one queue. */
int64_t xb_vendor_hardware_queues(const struct xb_vendor *vendor, const struct xb_gpu *gpu)
{
    (void)vendor;
    (void)gpu;
    return XB_GREATER(xb_hip_hardware_queues() - 1, 1);
}

static bool is_within_kib(uint64_t bytes, int variable, int64_t usual)
{
    return (int64_t)((bytes + 1023) / 1024) <= xb_rt_variable_value(&variables[variable], usual);
}

static bool can_refuse_kernel(void)
{
    int version = 0;

    return hipRuntimeGetVersion(&version) == hipSuccess && version >= FIRST_VERSION_WITHOUT_KERNEL;
}

static struct xb_copy_method by(enum xb_copier copier, const char *caveat)
{
    return (struct xb_copy_method){hipMemcpyDefault, copier, caveat};
}

struct xb_copy_method xb_vendor_copy_method(enum xb_copy_call call, enum xb_copy_route route,
                                            uint64_t bytes)
{
    struct xb_copy_method method = by(XB_BY_ENGINE, NULL);

    /* The session has a note on this already. */
    if (xb_hsa_engines_disabled_by(route == XB_BETWEEN_GPUS))
        return by(XB_BY_KERNEL, NULL);
    if (call == XB_CALL_DIRECT)
        return route == XB_WITHIN_GPU && !xb_hsa_chooses_engines()
                   ? by(XB_BY_KERNEL, "before ROCm 5.6, HSA copies within one GPU with a kernel")
                   : method;
    if (route == XB_WITHIN_GPU && call == XB_CALL_BATCH)
        return by(XB_BY_EITHER, "HIP may copy a batch within one GPU with a kernel");
    if (route == XB_WITHIN_GPU && !can_refuse_kernel())
        return by(XB_BY_KERNEL, "before ROCm 6.1, HIP copies within one GPU with a kernel; name an "
                                "engine, as in D0.0, to force DMA");
    if (is_within_kib(bytes, SMALL_COPY_KIB, USUAL_SMALL_COPY_KIB) ||
        (route == XB_BETWEEN_GPUS &&
         is_within_kib(bytes, SMALL_PEER_COPY_KIB, USUAL_SMALL_PEER_COPY_KIB)))
        method = by(XB_BY_EITHER, "HIP may make so small a copy with a kernel; to force DMA, start "
                                  "with GPU_FORCE_BLIT_COPY_SIZE=0 and ROC_P2P_SDMA_SIZE=0");
    if (route == XB_WITHIN_GPU)
        method.kind = (hipMemcpyKind)COPY_WITHOUT_KERNEL;
    return method;
}

const char *xb_vendor_pull_caveat(void)
{
    return "HIP may give a copy between GPUs to the source's engines, whichever GPU executes; "
           "USE_HSA_DMA=1 uses the executor's";
}
