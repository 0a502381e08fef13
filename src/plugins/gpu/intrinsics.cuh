// The device functions and the launch call of the runtime that this plug-in is compiled for.
#ifndef XB_PLUGINS_GPU_INTRINSICS_CUH
#define XB_PLUGINS_GPU_INTRINSICS_CUH

#if defined(XB_CUDA)
#include "plugins/gpu/cuda/intrinsics.cuh"
#elif defined(XB_HIP)
#include "plugins/gpu/hip/intrinsics.cuh"
#elif defined(XB_SIM)
#include "plugins/gpu/sim/intrinsics.cuh"
#endif

// The simulator's clock stands still while a thread runs, so sim/intrinsics.cuh defines these
// itself.
#ifndef XB_SIM

#define XB_BLOCKS_RUN_AT_ONCE true

__device__ inline void wait_until(uint64_t tick)
{
    while (read_clock() < tick)
        continue;
}

__device__ inline bool has_timed_out(uint64_t since_tick, uint64_t ticks)
{
    return read_clock() - since_tick > ticks;
}

#endif

#endif
