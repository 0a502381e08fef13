/* The HIP runtime under the names of gpu/runtime.h. */
#ifndef XB_PLUGINS_GPU_HIP_RUNTIME_H
#define XB_PLUGINS_GPU_HIP_RUNTIME_H

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

#define RT(name) hip##name
#define RT_NAME "hip"
#define RT_GDRCOPY_LIBRARY NULL
#define RT_OUT_OF_MEMORY hipErrorOutOfMemory
#define RT_LACKS_KERNEL(code)                                                                      \
    ((code) == hipErrorNoBinaryForGpu || (code) == hipErrorInvalidKernelFile ||                    \
     (code) == hipErrorInvalidDeviceFunction || (code) == hipErrorInvalidImage)
#define RT_ARCHITECTURES_OPTION "XB_HIP_ARCHITECTURES"
#define RT_HARDWARE_QUEUES_VARIABLE "GPU_MAX_HW_QUEUES"

/* Only hipHostMalloc can choose the coherence of pinned memory, and it obeys the NUMA policy. */
#define RT_ALLOCATES_PINNED true

typedef hipPointerAttribute_t rt_pointer_attributes;

#endif
