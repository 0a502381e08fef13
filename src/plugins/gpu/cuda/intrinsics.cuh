// What the kernels need from an NVIDIA GPU.
#ifndef XB_PLUGINS_GPU_CUDA_INTRINSICS_CUH
#define XB_PLUGINS_GPU_CUDA_INTRINSICS_CUH

#include <cuda_runtime.h>
#include <stdint.h>

#include "plugins/gpu/cuda/bulk.cuh"

#define XB_WARP_LANES 32u

// The GPU-wide clock, in nanoseconds. The clobber stops the compiler from moving accesses across
// it.
__device__ inline uint64_t read_clock()
{
    uint64_t now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
    return now;
}

// The SM's own cycle counter.
__device__ inline uint64_t read_cycles()
{
    return uint64_t(clock64());
}

// Lets the other warps have the SM for up to half a microsecond.
__device__ inline void doze()
{
#if __CUDA_ARCH__ >= 700
    __nanosleep(250);
#endif
}

// A kernel that has this in a branch gets 64 registers a thread, even if the branch is never taken.
// A block of 1024 threads then has all of an SM's, which keeps off even the driver's own kernels.
__device__ inline void claim_registers(volatile uint32_t *words)
{
    uint32_t held[56];

#pragma unroll
    for (uint32_t &word : held)
        word = *words;
#pragma unroll
    for (const uint32_t word : held)
        *words = word;
}

__device__ inline uint32_t read_unit()
{
    uint32_t sm;

    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return sm;
}

// The thread's compute die. To a kernel, an NVIDIA GPU is always one die.
__device__ inline uint32_t read_xcc()
{
    return 0;
}

template <class Word> __device__ inline Word load_plain(const Word *from)
{
    return *from;
}

template <class Word> __device__ inline void store_plain(Word *to, Word word)
{
    *to = word;
}

template <class Word> __device__ inline Word load_streaming(const Word *from)
{
    return __ldcs(from);
}

template <class Word> __device__ inline void store_streaming(Word *to, Word word)
{
    __stcs(to, word);
}

// Accesses to flags that other devices store and poll. They bypass every cache that is not shared.
__device__ inline uint32_t load_flag(const uint32_t *flag)
{
    return *static_cast<const volatile uint32_t *>(flag);
}

__device__ inline void store_flag(uint32_t *flag, uint32_t value)
{
    *static_cast<volatile uint32_t *>(flag) = value;
}

// Pointers read from a table are generic, and would otherwise cost a slower kind of access.
template <class T> __device__ inline T *in_global_memory(T *pointer)
{
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

// Tells the compiler that a value is the same in all lanes, so that it can use uniform registers.
__device__ inline uint32_t same_in_warp(uint32_t value)
{
    return __shfl_sync(~0u, value, 0);
}

// The sum over the warp, in its first lane.
__device__ inline uint32_t sum_over_warp(uint32_t value)
{
    for (uint32_t distance = XB_WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    return value;
}

// When the leader returns, the whole system can see every store of its block or warp. One fence is
// enough, because it covers all the stores that the barrier has ordered before it.
__device__ inline void publish_stores(bool by_warp, bool leader)
{
    if (by_warp)
        __syncwarp();
    else
        __syncthreads();
    if (leader)
        __threadfence_system();
}

// Loads a kernel, and lets it reserve shared memory. The limit is only ever raised, because another
// launch of the same test may need more.
template <class Arguments> inline cudaError_t load(void (*kernel)(Arguments), unsigned shared_bytes)
{
    cudaFuncAttributes attributes;
    const cudaError_t code = cudaFuncGetAttributes(&attributes, kernel);

    if (code != cudaSuccess || int(shared_bytes) <= attributes.maxDynamicSharedSizeBytes)
        return code;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                int(shared_bytes));
}

template <class Arguments>
inline cudaError_t launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                          unsigned shared_bytes, cudaStream_t stream, Arguments arguments)
{
    kernel<<<blocks, threads, shared_bytes, stream>>>(arguments);
    return cudaGetLastError();
}

#endif
