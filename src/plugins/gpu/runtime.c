/* The runtime's errors, and the calls of vendor.h that two runtimes implement alike. */
#include "plugins/gpu/runtime.h"

#include "base/wait.h"
#include "plugins/gpu/vendor.h"

static void name_lack(rt_error code, xb_error *error)
{
    if (RT_LACKS_KERNEL(code)) {
        error->lack = XB_LACK_DRIVER;
        xb_error_hint(error, "rebuild with this GPU's architecture in " RT_ARCHITECTURES_OPTION);
    } else if (RT_UNSUITED_DRIVER(code)) {
        error->lack = XB_LACK_DRIVER;
        xb_error_hint(error, "update the driver, or rebuild with a toolkit that is no newer than "
                             "it and with this GPU's architecture in " RT_ARCHITECTURES_OPTION);
    } else if (RT_GPU_IS_TAKEN(code)) {
        error->lack = XB_LACK_FREE_GPU;
        xb_error_hint(error, "another process has the GPU to itself, or its compute mode admits "
                             "no process");
    } else if (RT_TOO_MANY_PEERS(code)) {
        error->lack = XB_LACK_PEER_ACCESS;
    }
}

xb_status xb_rt_status(rt_error code, const char *call, xb_error *error)
{
    if (code == RT(Success))
        return XB_OK;

    const xb_status status = code == RT_OUT_OF_MEMORY  ? XB_ERROR_MEMORY
                             : RT_TOO_MANY_PEERS(code) ? XB_ERROR_UNAVAILABLE
                                                       : XB_ERROR_DEVICE;

    /* The runtime would otherwise report this error again, for the next kernel launch. */
    (void)RT(GetLastError)();
    xb_error_set(error, status, "%s: %s (%s %d)", call, RT(GetErrorString)(code),
                 RT(GetErrorName)(code), (int)code);
    name_lack(code, error);
    return status;
}

xb_status xb_rt_query_status(rt_error code, bool *is_done, xb_error *error)
{
    *is_done = code == RT(Success);
    if (code != RT(ErrorNotReady))
        return xb_rt_status(code, "the GPU's work failed", error);
    /* Some runtimes keep "not ready" as their last error, and report it after the next launch. */
    (void)RT(GetLastError)();
    return XB_OK;
}

/* Real GPUs run in real time, and have no faults injected. */
#ifndef XB_SIM

int64_t xb_vendor_now_ns(void)
{
    return xb_now_ns();
}

xb_status xb_vendor_hold_stream(rt_stream stream, double until_ns, const atomic_bool *stop,
                                xb_error *error)
{
    (void)stream;
    (void)error;
    for (unsigned turns = 0; (double)xb_now_ns() < until_ns && !atomic_load(stop);)
        xb_relax(&turns);
    return XB_OK;
}

void xb_vendor_plan_faults(const struct xb_gpu_set *gpus, const struct xb_runner_params *params)
{
    (void)gpus;
    (void)params;
}

/* HIP keeps separate hardware queues for each priority. CUDA's copies take no notice of it. */
xb_status xb_vendor_staging_stream(rt_stream *stream, xb_error *error)
{
    int least = 0;
    int greatest = 0;

    XB_TRY(RT_CALL(DeviceGetStreamPriorityRange, &least, &greatest));
    return RT_CALL(StreamCreateWithPriority, stream, RT(StreamNonBlocking), greatest);
}

/* HIP has a priority below the usual 0. CUDA has none, but has several above it. */
xb_status xb_vendor_load_stream(rt_stream *stream, xb_error *error)
{
    int least = 0;
    int greatest = 0;

    XB_TRY(RT_CALL(DeviceGetStreamPriorityRange, &least, &greatest));
    return RT_CALL(StreamCreateWithPriority, stream, RT(StreamNonBlocking),
                   least > 0 ? least : XB_GREATER(greatest, -1));
}

#endif

/* The simulator imitates CUDA. */
#if defined(XB_CUDA) || defined(XB_SIM)

double xb_vendor_tick_ns(const struct xb_gpu *gpu, const struct xb_tuning *tuning)
{
    (void)gpu;
    (void)tuning;
    return 1;
}

/* A block of the default size takes all of an SM's registers, which keeps other blocks off it. */
int xb_vendor_reserved_shared_bytes(const struct xb_gpu *gpu)
{
    (void)gpu;
    return 0;
}

const char *xb_vendor_pull_caveat(void)
{
    return NULL;
}

void xb_vendor_flush_host_stores(struct xb_vendor *vendor, const struct xb_gpu *gpu)
{
    (void)vendor;
    (void)gpu;
}

xb_status xb_vendor_kernel_stream(const struct xb_gpu *gpu, const struct xb_tuning *tuning,
                                  rt_stream *stream, xb_error *error)
{
    (void)gpu;
    (void)tuning;
    return RT_CALL(StreamCreateWithFlags, stream, RT(StreamNonBlocking));
}

#endif
