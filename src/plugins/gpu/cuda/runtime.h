/* The CUDA runtime under the names of gpu/runtime.h. */
#ifndef XB_PLUGINS_GPU_CUDA_RUNTIME_H
#define XB_PLUGINS_GPU_CUDA_RUNTIME_H

#include <cuda_runtime_api.h>

#define RT(name) cuda##name
#define RT_NAME "cuda"
#define RT_OUT_OF_MEMORY cudaErrorMemoryAllocation
#define RT_LACKS_KERNEL(code)                                                                      \
    ((code) == cudaErrorNoKernelImageForDevice || (code) == cudaErrorInvalidDeviceFunction ||      \
     (code) == cudaErrorJitCompilationDisabled)
#define RT_UNSUITED_DRIVER(code)                                                                   \
    ((code) == cudaErrorStubLibrary || (code) == cudaErrorInsufficientDriver ||                    \
     (code) == cudaErrorCallRequiresNewerDriver || (code) == cudaErrorInvalidKernelImage ||        \
     (code) == cudaErrorInvalidPtx || (code) == cudaErrorJitCompilerNotFound ||                    \
     (code) == cudaErrorUnsupportedPtxVersion || (code) == cudaErrorCompatNotSupportedOnDevice)
/* Older toolkits have no names for 808 and 809, with which a full MPS server refuses us. */
#define RT_GPU_IS_TAKEN(code)                                                                      \
    ((code) == cudaErrorDevicesUnavailable || (code) == cudaErrorDeviceAlreadyInUse ||             \
     (int)(code) == 808 || (int)(code) == 809)
#define RT_TOO_MANY_PEERS(code) ((code) == cudaErrorTooManyPeers)
#define RT_ARCHITECTURES_OPTION "XB_CUDA_ARCHITECTURES"
#define RT_HARDWARE_QUEUES_VARIABLE "CUDA_DEVICE_MAX_CONNECTIONS"

/*
 * cudaHostAlloc packs small buffers into chunks that it keeps, which may lie on another node than
 * the one asked for. Registered pages are as fast, and lie where we put them.
 */
#define RT_ALLOCATES_PINNED false

#define RT_GDRCOPY_LIBRARY "libgdrapi.so.2"

typedef struct cudaPointerAttributes rt_pointer_attributes;

#endif
