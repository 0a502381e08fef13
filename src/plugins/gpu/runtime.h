/*
 * The GPU runtime that this plug-in is compiled for. The runtimes name most things alike, so
 * RT(StreamQuery) is cudaStreamQuery or its counterpart. vendor.h has what really differs.
 *
 * RT_HARDWARE_QUEUES_VARIABLE is the environment variable that says how many streams of one device
 * can run independently.
 *
 * These say which codes are no fault of the GPU's. A runtime that has no such code leaves one out.
 * RT_LACKS_KERNEL: the build has no code that this GPU can run.
 * RT_UNSUITED_DRIVER: the driver cannot serve this build.
 * RT_GPU_IS_TAKEN: the GPU admits no further process.
 * RT_TOO_MANY_PEERS: one of two GPUs has all the peers that it can have.
 */
#ifndef XB_PLUGINS_GPU_RUNTIME_H
#define XB_PLUGINS_GPU_RUNTIME_H

#if defined(XB_CUDA)
#include "plugins/gpu/cuda/runtime.h"
#elif defined(XB_HIP)
#include "plugins/gpu/hip/runtime.h"
#elif defined(XB_SIM)
#include "plugins/gpu/sim/runtime.h"
#else
#error "a runtime must be chosen"
#endif

#ifndef RT_UNSUITED_DRIVER
#define RT_UNSUITED_DRIVER(code) false
#endif
#ifndef RT_GPU_IS_TAKEN
#define RT_GPU_IS_TAKEN(code) false
#endif
#ifndef RT_TOO_MANY_PEERS
#define RT_TOO_MANY_PEERS(code) false
#endif

#include "base/error.h"

typedef RT(Error_t) rt_error;
typedef RT(Stream_t) rt_stream;
typedef RT(Event_t) rt_event;

#ifndef __cplusplus

/*
 * Converts `code`. For a failure, describes `call`, sets the error's `lack` if the GPU is not at
 * fault, and clears the runtime's last error.
 */
xb_status xb_rt_status(rt_error code, const char *call, xb_error *error);

/* The same for the code of a query, in which "not ready" is no failure. */
xb_status xb_rt_query_status(rt_error code, bool *is_done, xb_error *error);

/* Calls the runtime and yields an xb_status. `error` must be in scope. */
#define RT_CALL(name, ...) xb_rt_status(RT(name)(__VA_ARGS__), RT_NAME #name, error)

#endif

#endif
