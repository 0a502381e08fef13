// Bulk asynchronous copies between global and shared memory, from compute capability 9.0 on.
// Addresses and lengths are multiples of 16. One thread of a block makes all the calls.
#ifndef XB_PLUGINS_GPU_CUDA_BULK_CUH
#define XB_PLUGINS_GPU_CUDA_BULK_CUH

#include <cuda_runtime.h>
#include <initializer_list>
#include <stdint.h>

// Whether any architecture of this build has bulk copies.
inline bool is_built_with_bulk_copies()
{
#if CUDART_VERSION >= 12000
    for (const int architecture : {__CUDA_ARCH_LIST__})
        if (architecture >= 900)
            return true;
#endif
    return false;
}

#if CUDART_VERSION >= 12000 && __CUDA_ARCH__ >= 900
#define XB_HAS_BULK_COPIES 1

__device__ inline char *block_shared_memory()
{
    extern __shared__ __align__(128) char reserved[];

    return reserved;
}

__device__ inline uint32_t in_shared(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

// No data is read twice, so none should stay in the cache.
__device__ inline uint64_t evicted_first()
{
    uint64_t policy;

    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    return policy;
}

__device__ inline void bulk_start(uint64_t *arrivals, uint32_t count)
{
    for (uint32_t a = 0; a < count; a++)
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(in_shared(&arrivals[a]))
                     : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// A stage is always in the block's own shared memory, but only CUDA 12.8 and later can say so. On
// compute capability 12.0, the cluster's form becomes a call into the driver.
#if CUDART_VERSION >= 12080
#define XB_STAGE_SPACE "shared::cta"
#else
#define XB_STAGE_SPACE "shared::cluster"
#endif

__device__ inline void bulk_load(char *stage, const char *from, uint32_t bytes, uint64_t *arrival)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
                 "cp.async.bulk." XB_STAGE_SPACE ".global.mbarrier::complete_tx::bytes"
                 ".L2::cache_hint [%0], [%1], %2, [%3], %4;"
                 :
                 : "r"(in_shared(stage)), "l"(from), "r"(bytes), "r"(in_shared(arrival)),
                   "l"(evicted_first())
                 : "memory");
}

// Waits for a stage's load. Successive loads of one stage alternate between parity 0 and 1.
__device__ inline void bulk_await(uint64_t *arrival, uint32_t parity)
{
    for (uint32_t arrived = 0; !arrived;)
        asm volatile("{\n"
                     ".reg .pred over;\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 over, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, over;\n"
                     "}"
                     : "=r"(arrived)
                     : "r"(in_shared(arrival)), "r"(parity)
                     : "memory");
}

__device__ inline void bulk_store(char *to, const char *stage, uint32_t bytes)
{
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;"
                 :
                 : "l"(to), "r"(in_shared(stage)), "r"(bytes), "l"(evicted_first())
                 : "memory");
}

// Returns once the stores made before the previous call of this function have read their stages.
__device__ inline void bulk_free_earlier_stages()
{
    asm volatile("cp.async.bulk.commit_group;\n"
                 "cp.async.bulk.wait_group.read 1;" ::
                     : "memory");
}

// Returns once every store is done, and ordered before the thread's own later accesses and fences.
__device__ inline void bulk_finish()
{
    asm volatile("cp.async.bulk.wait_group 0;\n"
                 "fence.proxy.async;" ::
                     : "memory");
}

#else
#define XB_HAS_BULK_COPIES 0
#endif

#endif
