// What the kernels need from an AMD GPU: gfx9 (GCN 5 and CDNA) or later (RDNA).
#ifndef XB_PLUGINS_GPU_HIP_INTRINSICS_CUH
#define XB_PLUGINS_GPU_HIP_INTRINSICS_CUH

#include <hip/hip_runtime.h>
#include <stdint.h>

// Old compilers have no macro for the family, and new ones have none for the wavefront's size.
#if __clang_major__ < 17
#define XB_GFX9 (__AMDGCN_WAVEFRONT_SIZE == 64)
#elif defined(__GFX9__)
#define XB_GFX9 1
#else
#define XB_GFX9 0
#endif

#define XB_WARP_LANES (XB_GFX9 ? 64u : 32u)

#define XB_HAS_BULK_COPIES 0

inline bool is_built_with_bulk_copies()
{
    return false;
}

// The constant-rate clock. The clobbers stop the compiler from moving accesses across it.
__device__ inline uint64_t read_clock()
{
    uint64_t now = 0;

    asm volatile("" ::: "memory");
#if defined(__HIP_DEVICE_COMPILE__) && HIP_VERSION < 50300000
    now = __builtin_amdgcn_s_memrealtime();
#elif defined(__HIP_DEVICE_COMPILE__)
    now = uint64_t(wall_clock64());
#endif
    asm volatile("" ::: "memory");
    return now;
}

// The compute unit's own cycle counter.
__device__ inline uint64_t read_cycles()
{
    return uint64_t(clock64());
}

// Lets the other wavefronts have the compute unit for about 512 cycles.
__device__ inline void doze()
{
    __builtin_amdgcn_s_sleep(8);
}

// How many registers would fill a compute unit differs from one AMD GPU to the next.
__device__ inline void claim_registers(volatile uint32_t *)
{
}

template <int Register, int FirstBit, int Bits> __device__ inline uint32_t read_hardware_field()
{
    return __builtin_amdgcn_s_getreg((Bits - 1) << 11 | FirstBit << 6 | Register);
}

__device__ inline uint32_t read_xcc()
{
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
    constexpr int xcc_id = 20;

    return read_hardware_field<xcc_id, 0, 4>();
#else
    return 0;
#endif
}

// The unit's number is 1000 x die + 32 x shader engine + 16 x shader array + compute unit. On RDNA,
// the last is the workgroup processor.
__device__ inline uint32_t read_unit()
{
#if XB_GFX9
    constexpr int hw_id = 4;
    const uint32_t on_die = read_hardware_field<hw_id, 8, 8>();
#else
    constexpr int hw_id1 = 23;
    const uint32_t on_die = 32 * read_hardware_field<hw_id1, 18, 3>() +
                            16 * read_hardware_field<hw_id1, 16, 1>() +
                            read_hardware_field<hw_id1, 10, 4>();
#endif
    return 1000 * read_xcc() + on_die;
}

// HIP's vectors are structs, so words are accessed as the compiler's own vectors. The non-temporal
// built-ins take nothing else, and assigning a struct can leave a whole batch in scratch memory.
template <class Word> struct Native {
    typedef uint32_t Vector __attribute__((ext_vector_type(sizeof(Word) / 4), may_alias));
};

template <class Word> __device__ inline Word load_plain(const Word *from)
{
    using Vector = typename Native<Word>::Vector;
    Word word;

    *reinterpret_cast<Vector *>(&word) = *reinterpret_cast<const Vector *>(from);
    return word;
}

template <class Word> __device__ inline void store_plain(Word *to, Word word)
{
    using Vector = typename Native<Word>::Vector;

    *reinterpret_cast<Vector *>(to) = *reinterpret_cast<const Vector *>(&word);
}

// To the compiler, non-temporal is only a hint. It would merge such an access with the plain one in
// the other arm of a branch, and drop the hint. This emits nothing, and keeps the two apart.
__device__ inline void keep_apart()
{
    asm volatile("");
}

template <class Word> __device__ inline Word load_streaming(const Word *from)
{
    using Vector = typename Native<Word>::Vector;
    Word word;

    keep_apart();
    *reinterpret_cast<Vector *>(&word) =
        __builtin_nontemporal_load(reinterpret_cast<const Vector *>(from));
    keep_apart();
    return word;
}

template <class Word> __device__ inline void store_streaming(Word *to, Word word)
{
    using Vector = typename Native<Word>::Vector;

    keep_apart();
    __builtin_nontemporal_store(*reinterpret_cast<const Vector *>(&word),
                                reinterpret_cast<Vector *>(to));
    keep_apart();
}

// Accesses to flags that other devices store and poll. They bypass every cache that is not shared.
__device__ inline uint32_t load_flag(const uint32_t *flag)
{
    return __atomic_load_n(flag, __ATOMIC_RELAXED);
}

__device__ inline void store_flag(uint32_t *flag, uint32_t value)
{
    __atomic_store_n(flag, value, __ATOMIC_RELAXED);
}

// Pointers read from a table are flat, and would otherwise cost a slower kind of access.
template <class T> __device__ inline T *in_global_memory(T *pointer)
{
    using Global = __attribute__((address_space(1))) T;

    // The cast goes through an integer, since the compiler would remove a cast there and back.
    return (T *)reinterpret_cast<Global *>(reinterpret_cast<uintptr_t>(pointer));
}

// Tells the compiler that a value is the same in all lanes, so that it can use uniform registers.
__device__ inline uint32_t same_in_warp(uint32_t value)
{
    return uint32_t(__builtin_amdgcn_readfirstlane(int(value)));
}

// The sum over the wavefront, in its first lane.
__device__ inline uint32_t sum_over_warp(uint32_t value)
{
    for (uint32_t distance = XB_WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_down(value, distance, XB_WARP_LANES);
    return value;
}

// When the leader returns, the whole system can see every store of its block or wavefront. A fence
// waits only for its own wavefront's stores, and on gfx9 a barrier need not wait for any. So each
// wavefront first waits for its own, and then the leader has the cache written back once.
__device__ inline void publish_stores(bool by_warp, bool leader)
{
    if (!by_warp) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
#if XB_GFX9
        __builtin_amdgcn_s_waitcnt(0);
#endif
        __syncthreads();
    }
    if (leader)
        __threadfence_system();
}

// Asking about a kernel loads it. Unlike CUDA, HIP needs no call to allow much shared memory.
template <class Arguments> inline hipError_t load(void (*kernel)(Arguments), unsigned)
{
    hipFuncAttributes attributes;

    return hipFuncGetAttributes(&attributes, reinterpret_cast<const void *>(kernel));
}

template <class Arguments>
inline hipError_t launch(void (*kernel)(Arguments), unsigned blocks, unsigned threads,
                         unsigned shared_bytes, hipStream_t stream, Arguments arguments)
{
    void *parameters[] = {&arguments};

    return hipLaunchKernel(reinterpret_cast<const void *>(kernel), dim3(blocks), dim3(threads),
                           parameters, shared_bytes, stream);
}

#endif
