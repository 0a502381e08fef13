// The innermost step of a stream transfer: a thread loads some words, and then stores them.
#ifndef XB_PLUGINS_GPU_KERNELS_STREAM_BATCH_CUH
#define XB_PLUGINS_GPU_KERNELS_STREAM_BATCH_CUH

#include "model/tuning.h"
#include "plugins/gpu/intrinsics.cuh"
#include "plugins/gpu/kernels/kernels.h"

// Words are integers, so that a copy keeps every bit of a NaN.
__device__ inline uint32_t add(uint32_t a, uint32_t b)
{
    return xb_float_bits(xb_bits_float(a) + xb_bits_float(b));
}

__device__ inline uint2 add(uint2 a, uint2 b)
{
    return make_uint2(add(a.x, b.x), add(a.y, b.y));
}

__device__ inline uint4 add(uint4 a, uint4 b)
{
    return make_uint4(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z), add(a.w, b.w));
}

__device__ inline uint32_t fold(uint32_t word)
{
    return word;
}

__device__ inline uint32_t fold(uint2 word)
{
    return word.x + word.y;
}

__device__ inline uint32_t fold(uint4 word)
{
    return word.x + word.y + word.z + word.w;
}

__device__ inline void splat(uint32_t &word, uint32_t value)
{
    word = value;
}

__device__ inline void splat(uint2 &word, uint32_t value)
{
    word = make_uint2(value, value);
}

__device__ inline void splat(uint4 &word, uint32_t value)
{
    word = make_uint4(value, value, value, value);
}

// The words that a thread has in flight at once, `step` words apart in memory.
template <class Word, int Unroll> struct Batch {
    Word words[Unroll];

    __device__ __forceinline__ void load(const char *from, uint32_t step, uint32_t temporal)
    {
        const Word *first = in_global_memory(reinterpret_cast<const Word *>(from));

        if (temporal & XB_STREAMING_LOADS) {
#pragma unroll
            for (int u = 0; u < Unroll; u++)
                words[u] = load_streaming(first + uint64_t(u) * step);
        } else {
#pragma unroll
            for (int u = 0; u < Unroll; u++)
                words[u] = load_plain(first + uint64_t(u) * step);
        }
    }

    __device__ __forceinline__ void store(char *to, uint32_t step, uint32_t temporal) const
    {
        Word *first = in_global_memory(reinterpret_cast<Word *>(to));

        if (temporal & XB_STREAMING_STORES) {
#pragma unroll
            for (int u = 0; u < Unroll; u++)
                store_streaming(first + uint64_t(u) * step, words[u]);
        } else {
#pragma unroll
            for (int u = 0; u < Unroll; u++)
                store_plain(first + uint64_t(u) * step, words[u]);
        }
    }

    __device__ __forceinline__ void fill(uint32_t value)
    {
#pragma unroll
        for (int u = 0; u < Unroll; u++)
            splat(words[u], value);
    }

    __device__ __forceinline__ void accumulate(const Batch &other)
    {
#pragma unroll
        for (int u = 0; u < Unroll; u++)
            words[u] = add(words[u], other.words[u]);
    }

    __device__ __forceinline__ uint32_t checksum() const
    {
        uint32_t sum = 0;

#pragma unroll
        for (int u = 0; u < Unroll; u++)
            sum += fold(words[u]);
        return sum;
    }
};

// As a template's `Temporal`, says that the job's own cache policy and wave order are obeyed.
constexpr int AS_THE_JOB_SAYS = -1;

// Moves batches for one shape. It holds in registers what the simple shapes need of the job, which
// the compiler would otherwise read again after every store.
template <xb_shape Shape, int Temporal> struct Mover {
    const xb_kernel_job &job;
    const char *const source;
    char *const destination;
    const uint32_t source_count;
    const uint32_t destination_count;
    const uint32_t fill_word;
    const uint32_t temporal;
    uint32_t checksum = 0;

    __device__ explicit Mover(const xb_kernel_job &job)
        : job(job), source(job.sources[0]), destination(job.destinations[0]),
          source_count(Shape == XB_SHAPE_COPY   ? 1
                       : Shape == XB_SHAPE_FILL ? 0
                                                : job.source_count),
          destination_count(Shape == XB_SHAPE_COPY ? 1 : job.destination_count),
          fill_word(job.fill_word), temporal(Temporal == AS_THE_JOB_SAYS ? job.temporal : Temporal)
    {
    }

    // `offset` is the first word's, in bytes.
    template <class Word, int Unroll>
    __device__ __forceinline__ void move(uint64_t offset, uint32_t step)
    {
        Batch<Word, Unroll> batch;

        if (Shape == XB_SHAPE_READ) {
            // A local copy, since choosing between a field and the table can force this struct into
            // memory.
            const char *const first = source;

#pragma unroll 1
            for (uint32_t s = 0; s < source_count; s++) {
                batch.load((s == 0 ? first : job.sources[s]) + offset, step, temporal);
                checksum += batch.checksum();
            }
            return;
        }
        if (source_count == 0)
            batch.fill(fill_word);
        else
            batch.load(source + offset, step, temporal);
#pragma unroll 1
        for (uint32_t s = 1; s < source_count; s++) {
            Batch<Word, Unroll> next;

            next.load(job.sources[s] + offset, step, temporal);
            batch.accumulate(next);
        }
        batch.store(destination + offset, step, temporal);
#pragma unroll 1
        for (uint32_t d = 1; d < destination_count; d++)
            batch.store(job.destinations[d] + offset, step, temporal);
    }
};

#endif
