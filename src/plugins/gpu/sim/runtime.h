/*
 * A strict imitation of a GPU runtime, in host memory. Calls, flags and error codes are CUDA's,
 * under the prefix "sim". Like CUDA, it is thread-safe and has one instance in a process.
 */
#ifndef XB_PLUGINS_GPU_SIM_RUNTIME_H
#define XB_PLUGINS_GPU_SIM_RUNTIME_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RT(name) sim##name
#define RT_NAME "sim"
#define RT_OUT_OF_MEMORY simErrorMemoryAllocation
#define RT_LACKS_KERNEL(code) ((code) == simErrorNoKernelImageForDevice)
#define RT_GPU_IS_TAKEN(code) ((code) == simErrorDevicesUnavailable)
#define RT_TOO_MANY_PEERS(code) ((code) == simErrorTooManyPeers)
#define RT_ARCHITECTURES_OPTION "XB_CUDA_ARCHITECTURES"
#define RT_HARDWARE_QUEUES_VARIABLE "CUDA_DEVICE_MAX_CONNECTIONS"
#define RT_ALLOCATES_PINNED false
/* The real GDRCopy cannot map simulated memory. The tests build a fake that can. */
#define RT_GDRCOPY_LIBRARY "libgdrapi-sim.so"

typedef enum {
    simSuccess = 0,
    simErrorInvalidValue = 1,
    simErrorMemoryAllocation = 2,
    simErrorInvalidConfiguration = 9,
    simErrorDevicesUnavailable = 46,
    simErrorInvalidDevice = 101,
    simErrorNoKernelImageForDevice = 209,
    simErrorInvalidResourceHandle = 400,
    simErrorNotReady = 600,
    simErrorIllegalAddress = 700,
    simErrorPeerAccessAlreadyEnabled = 704,
    simErrorPeerAccessNotEnabled = 705,
    simErrorTooManyPeers = 711,
    simErrorHostMemoryAlreadyRegistered = 712,
    simErrorHostMemoryNotRegistered = 713,
    simErrorSystemNotReady = 802
} simError_t;

enum simMemcpyKind {
    simMemcpyHostToDevice = 1,
    simMemcpyDeviceToHost = 2,
    simMemcpyDeviceToDevice = 3,
    simMemcpyDefault = 4
};

enum { simEventDisableTiming = 2 };
enum { simStreamNonBlocking = 1, simHostRegisterPortable = 1, simHostRegisterMapped = 2 };

/* A NULL stream is the current device's default one. */
typedef struct sim_stream *simStream_t;
typedef struct sim_event *simEvent_t;

typedef struct {
    int device;
} rt_pointer_attributes;

const char *simGetErrorName(simError_t code);
const char *simGetErrorString(simError_t code);
simError_t simGetLastError(void);

simError_t simSetDevice(int device);
simError_t simDeviceReset(void);
simError_t simDeviceSynchronize(void);
simError_t simDeviceCanAccessPeer(int *possible, int device, int peer);
simError_t simDeviceEnablePeerAccess(int peer, unsigned flags);
simError_t simDeviceDisablePeerAccess(int peer);

simError_t simHostRegister(void *pages, size_t bytes, unsigned flags);
simError_t simHostUnregister(void *pages);
simError_t simHostGetDevicePointer(void **mapped, void *pages, unsigned flags);
simError_t simPointerGetAttributes(rt_pointer_attributes *attributes, const void *data);

simError_t simStreamCreateWithFlags(simStream_t *stream, unsigned flags);
simError_t simStreamDestroy(simStream_t stream);
simError_t simStreamQuery(simStream_t stream);
simError_t simStreamSynchronize(simStream_t stream);
simError_t simStreamWaitEvent(simStream_t stream, simEvent_t event, unsigned flags);

simError_t simEventCreate(simEvent_t *event);
simError_t simEventCreateWithFlags(simEvent_t *event, unsigned flags);
simError_t simEventDestroy(simEvent_t event);
simError_t simEventQuery(simEvent_t event);
simError_t simEventRecord(simEvent_t event, simStream_t stream);
simError_t simEventElapsedTime(float *ms, simEvent_t start, simEvent_t end);

simError_t simMemcpyAsync(void *to, const void *from, size_t bytes, enum simMemcpyKind kind,
                          simStream_t stream);
simError_t simMemcpy(void *to, const void *from, size_t bytes, enum simMemcpyKind kind);

#ifdef __cplusplus
}
#endif

#endif
