// Included before each kernel file, to make Debian's HIP 5.2 headers act as those of ROCm 6 and 7.
#include <hip/hip_runtime.h>
#include <stdint.h>

// HIP 5.2 assigns a vector through its native member. Later versions copy the struct, which the
// compiler handles worse.
struct alignas(8) trivial_uint2 {
    uint32_t x, y;
};

struct alignas(16) trivial_uint4 {
    uint32_t x, y, z, w;
};

#define uint2 trivial_uint2
#define uint4 trivial_uint4
#define make_uint2(...) (uint2{__VA_ARGS__})
#define make_uint4(...) (uint4{__VA_ARGS__})

// HIP 5.2 does these by functions that the compiler and the device libraries no longer have.
#define atomicInc(at, last) __builtin_amdgcn_atomic_inc32(at, last, __ATOMIC_RELAXED, "agent")
#define __threadfence_system() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "")
#define __syncthreads()                                                                            \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),          \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
