// What the kernels need in order to compile as host code.
#ifndef XB_PLUGINS_GPU_SIM_INTRINSICS_CUH
#define XB_PLUGINS_GPU_SIM_INTRINSICS_CUH

#include "plugins/gpu/sim/large_patterns.cuh"
#include "plugins/gpu/sim/launch.h"

#define __global__
#define __device__
// TSan checks each access to a batch of words that it cannot see is local, which doubles the cost
// of a copy. Other builds gain too little to be worth the time that inlining takes.
#ifdef __SANITIZE_THREAD__
#define __forceinline__ inline __attribute__((always_inline))
#else
#define __forceinline__ inline
#endif
#define __shared__ static
#define __launch_bounds__(...)
#define __syncthreads() ((void)0)
#define __threadfence_system() ((void)0)

#define XB_WARP_LANES 1u
#define XB_BLOCKS_RUN_AT_ONCE false

struct Index {
    unsigned x;
};

#define threadIdx (Index{sim_thread.thread})
#define blockDim (Index{sim_thread.threads})
#define blockIdx (Index{sim_thread.block})
#define gridDim (Index{sim_thread.blocks})

// Aligned as on a GPU, so that UBSan reports an access that would fault there.
struct alignas(8) uint2 {
    uint32_t x, y;
};

// As a union it is copied in one access. A sanitizer would check each member of a struct.
union alignas(16) uint4 {
    struct {
        uint32_t x, y, z, w;
    };
    uint32_t __attribute__((vector_size(16))) whole;
};

inline uint2 make_uint2(uint32_t x, uint32_t y)
{
    return {x, y};
}

inline uint4 make_uint4(uint32_t x, uint32_t y, uint32_t z, uint32_t w)
{
    return {x, y, z, w};
}

template <class T, class Value> inline T atomicExch(T *at, Value value)
{
    const T before = *at;

    *at = T(value);
    return before;
}

template <class T, class Value> inline T atomicAdd(T *at, Value value)
{
    return atomicExch(at, *at + value);
}

template <class T, class Value> inline T atomicMin(T *at, Value value)
{
    return atomicExch(at, XB_LESSER(*at, value));
}

template <class T> inline T atomicCAS(T *at, T expected, T offered)
{
    return atomicExch(at, *at == expected ? offered : *at);
}

inline uint32_t atomicInc(uint32_t *at, uint32_t last)
{
    return atomicExch(at, *at >= last ? 0 : *at + 1);
}

inline uint64_t read_clock()
{
    return sim_thread.clock += sim_thread.clock_step;
}

// The simulator applies a pace itself, as a limit on the flow's rate.
inline void wait_until(uint64_t)
{
}

inline void claim_registers(volatile uint32_t *)
{
}

inline void doze()
{
}

// No other thread can run during a wait, so the wait times out at once. The simulator then runs the
// kernel again, until the flag has arrived.
inline bool has_timed_out(uint64_t, uint64_t)
{
    return true;
}

// Each reading advances a long way, so that a kernel that runs for a number of cycles soon ends.
inline uint64_t read_cycles()
{
    return sim_thread.cycles += 1 << 24;
}

inline uint32_t read_unit()
{
    return sim_thread.unit;
}

inline uint32_t read_xcc()
{
    return sim_thread.xcc;
}

template <class Word> inline Word load_plain(const Word *from)
{
    return *from;
}

template <class Word> inline void store_plain(Word *to, Word word)
{
    *to = word;
}

template <class Word> inline Word load_streaming(const Word *from)
{
    return *from;
}

template <class Word> inline void store_streaming(Word *to, Word word)
{
    *to = word;
}

inline uint32_t load_flag(const uint32_t *flag)
{
    return __atomic_load_n(flag, __ATOMIC_RELAXED);
}

// Two processes that each ran their laps again from the first would keep setting each other back.
inline void store_flag(uint32_t *flag, uint32_t value)
{
    if (!sim_thread.is_rerun || int32_t(value - load_flag(flag)) > 0)
        __atomic_store_n(flag, value, __ATOMIC_RELAXED);
}

template <class T> inline T *in_global_memory(T *pointer)
{
    return pointer;
}

// Bulk copies are done at once.
#define XB_HAS_BULK_COPIES 1

inline bool is_built_with_bulk_copies()
{
    return true;
}

inline char *block_shared_memory()
{
    alignas(128) static char reserved[228 << 10];

    return reserved;
}

inline void bulk_store(char *to, const char *from, uint32_t bytes)
{
    if ((uintptr_t(to) | uintptr_t(from) | bytes) % 16 != 0)
        __builtin_trap();
    memcpy(to, from, bytes);
}

#define bulk_load(stage, from, bytes, arrival) bulk_store(stage, from, bytes)
#define bulk_start(arrivals, count) ((void)0)
#define bulk_await(arrival, parity) ((void)(parity))
#define bulk_free_earlier_stages() ((void)0)
#define bulk_finish() ((void)0)

inline uint32_t same_in_warp(uint32_t value)
{
    return value;
}

inline uint32_t sum_over_warp(uint32_t value)
{
    return value;
}

inline void publish_stores(bool, bool)
{
    sim_thread.clock = sim_thread.fenced_clock;
}

template <class Arguments> inline constexpr sim_kernel kind_of = SIM_STREAM;
template <> inline constexpr sim_kernel kind_of<xb_tile_arguments> = SIM_TILES;
template <> inline constexpr sim_kernel kind_of<xb_blocks_arguments> = SIM_BLOCKS;
template <> inline constexpr sim_kernel kind_of<xb_op_arguments> = SIM_OP;
template <> inline constexpr sim_kernel kind_of<xb_load_arguments> = SIM_LOAD;
template <> inline constexpr sim_kernel kind_of<uint32_t *> = SIM_EMPTY;
template <> inline constexpr sim_kernel kind_of<xb_gate_arguments> = SIM_GATE;
template <> inline constexpr sim_kernel kind_of<uint64_t *> = SIM_CLOCK_STEP;
template <> inline constexpr sim_kernel kind_of<xb_readings_arguments> = SIM_READINGS;
template <> inline constexpr sim_kernel kind_of<xb_pattern_arguments> = SIM_PATTERN;

template <class Arguments> inline simError_t load(void (*)(Arguments), unsigned)
{
    return simSuccess;
}

template <class Arguments> void run_thread(const sim_launch *queued)
{
    reinterpret_cast<void (*)(Arguments)>(queued->kernel)(
        *reinterpret_cast<const Arguments *>(&queued->arguments));
}

template <> inline void run_thread<xb_pattern_arguments>(const sim_launch *queued)
{
    reinterpret_cast<void (*)(xb_pattern_arguments)>(queued->kernel)(
        do_bulk_of_pattern(queued->arguments.pattern));
}

template <class Arguments>
inline simError_t launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                         unsigned shared_bytes, simStream_t stream, Arguments arguments)
{
    sim_launch queued = {kind_of<Arguments>,
                         reinterpret_cast<void (*)()>(kernel),
                         run_thread<Arguments>,
                         {},
                         blocks,
                         threads,
                         shared_bytes};

    static_assert(sizeof arguments <= sizeof queued.arguments, "a kernel that sim_launch lacks");
    memcpy(&queued.arguments, &arguments, sizeof arguments);
    return simLaunch(&queued, stream);
}

#endif
