// The kernels of `load`. load.h explains their parts, and model/load.h their checksums.
#include "plugins/gpu/intrinsics.cuh"
#include "plugins/gpu/kernels/load.h"
#include "plugins/gpu/kernels/stream_batch.cuh"

namespace
{

// From 2^23 to 2^24 a float is a whole number, and its bits rise by one as it does.
constexpr uint32_t BITS_OF_2_TO_THE_23 = 0x4B000000;

struct Multiplier {
    float factor;
    float addend;

    __device__ Multiplier(const xb_load_arguments &arguments, uint32_t)
    {
        const uint32_t *words =
            in_global_memory(reinterpret_cast<const uint32_t *>(arguments.data));

        factor = arguments.factor;
        addend = float(words[0] & XB_LOAD_ADDEND_MASK);
    }

    // The chains start anew in each round and lane, so that the compiler can share no result.
    __device__ __forceinline__ uint32_t round(uint32_t checksum) const
    {
        const uint32_t first = BITS_OF_2_TO_THE_23 | ((checksum + threadIdx.x) & 0xFFFF);
        float chains[XB_LOAD_CHAINS];

#pragma unroll
        for (int c = 0; c < XB_LOAD_CHAINS; c++)
            chains[c] = xb_bits_float(first + c);
#pragma unroll 32
        for (int step = 0; step < XB_LOAD_CHAIN_STEPS; step++) {
#pragma unroll
            for (int c = 0; c < XB_LOAD_CHAINS; c++)
                chains[c] = __builtin_fmaf(chains[c], factor, addend);
        }
#pragma unroll
        for (int c = 0; c < XB_LOAD_CHAINS; c++)
            checksum += xb_float_bits(chains[c]) - (first + c);
        return checksum;
    }
};

// No two workers read the same item, so none can find another's in the cache.
struct Reader {
    const uint4 *items;
    uint64_t count;
    uint64_t step;
    uint64_t index;

    __device__ Reader(const xb_load_arguments &arguments, uint32_t worker)
        : items(in_global_memory(reinterpret_cast<const uint4 *>(arguments.data))),
          count(arguments.items), step(uint64_t(gridDim.x) * XB_MEMORY_WORKERS % count),
          index((arguments.first_item + worker) % count)
    {
    }

    __device__ __forceinline__ uint32_t round(uint32_t checksum)
    {
        uint4 batch[XB_LOAD_BATCH];

#pragma unroll
        for (uint4 &item : batch) {
            const uint32_t word = uint32_t(index) * (XB_LOAD_ITEM_BYTES / XB_WORD_BYTES);

            item = load_plain(items + index);
            checksum -= fold(make_uint4(word, word + 1, word + 2, word + 3));
            index += step;
            index -= index >= count ? count : 0;
        }
#pragma unroll
        for (const uint4 &item : batch)
            checksum += fold(item);
        return checksum;
    }
};

// What a block's threads share. The count of rounds wraps.
struct Progress {
    uint32_t rounds;
    uint32_t checksum;
    uint32_t must_stop;
};

template <class Worker>
__device__ __forceinline__ void work(const xb_load_arguments &arguments, Progress &progress)
{
    Worker worker(arguments, blockIdx.x * XB_MEMORY_WORKERS + threadIdx.x);
    uint32_t checksum = 0;

    do {
        checksum = worker.round(checksum);
        if (threadIdx.x % XB_WARP_LANES == 0)
            atomicAdd(&progress.rounds, XB_WARP_LANES);
        asm volatile("" ::: "memory");
    } while (XB_BLOCKS_RUN_AT_ONCE && !same_in_warp(load_flag(&progress.must_stop)));
    atomicAdd(&progress.checksum, checksum);
}

__device__ inline uint64_t widen(uint64_t earlier, uint32_t wrapped)
{
    return earlier + uint32_t(wrapped - uint32_t(earlier));
}

__device__ inline uint32_t read_signal(const xb_load_arguments &arguments)
{
    if (blockIdx.x != 0) {
        doze();
        return load_flag(arguments.relay);
    }

    const uint32_t signal = load_flag(arguments.signal);

    if (xb_signal_says(signal, arguments.epoch, XB_LOAD_RELEASED))
        store_flag(arguments.relay, signal);
    return signal;
}

// Returns the rounds so far, once the workers are to stop.
__device__ inline uint64_t monitor(const xb_load_arguments &arguments, const Progress &progress,
                                   xb_load_record &record)
{
    const uint64_t limit =
        arguments.duration_ticks ? arguments.duration_ticks : arguments.timeout_ticks;
    const uint64_t started = read_clock();
    xb_load_mark mark = {0, 0};
    uint32_t signal;

    store_flag(&arguments.started[blockIdx.x], arguments.epoch);
    __threadfence_system();
    do {
        signal = read_signal(arguments);
        mark.rounds = widen(mark.rounds, load_flag(&progress.rounds));
    } while (!xb_signal_says(signal, arguments.epoch, XB_LOAD_RELEASED) &&
             !has_timed_out(started, arguments.timeout_ticks));

    const uint64_t released = read_clock();
    uint64_t latest = 0;
    uint32_t count = 0;

    do {
        if (count == 0 || xb_mark_is_due(count, latest, mark.ticks)) {
            record.marks[count++] = mark;
            latest = mark.ticks;
        }
        signal = read_signal(arguments);
        mark = {read_clock() - released, widen(mark.rounds, load_flag(&progress.rounds))};
    } while (!xb_signal_says(signal, arguments.epoch, XB_LOAD_STOPPED) && mark.ticks < limit);
    record.marks[count] = mark;
    record.mark_count = count + 1;
    return mark.rounds;
}

// The simulator runs only thread 0, for one round, and makes the marks itself.
template <class Worker>
__global__ void __launch_bounds__(XB_LARGEST_BLOCK, 1) load_kernel(xb_load_arguments arguments)
{
    __shared__ Progress progress;
    xb_load_record &record = in_global_memory(arguments.records)[blockIdx.x];
    const uint32_t workers = xb_load_workers(arguments.computes);
    const bool is_leader = threadIdx.x == (XB_BLOCKS_RUN_AT_ONCE ? workers : 0);
    uint64_t rounds = 0;

    if (!arguments.data) {
        claim_registers(in_global_memory(arguments.relay));
        return;
    }
    if (threadIdx.x == 0)
        progress = {};
    __syncthreads();
    if (threadIdx.x < workers) {
        work<Worker>(arguments, progress);
    } else if (threadIdx.x == workers) {
        rounds = monitor(arguments, progress, record);
        atomicExch(&progress.must_stop, 1u);
    }
    publish_stores(false, is_leader);
    if (is_leader) {
        record.rounds = widen(rounds, progress.rounds);
        record.checksum = progress.checksum;
        record.unit = read_unit();
    }
}

} // namespace

rt_error xb_launch_load(const xb_load_launch *job, bool only_load, rt_stream stream)
{
    const auto kernel = job->arguments.computes ? load_kernel<Multiplier> : load_kernel<Reader>;

    return only_load ? load(kernel, job->shared_bytes)
                     : launch(kernel, job->blocks, XB_LARGEST_BLOCK, job->shared_bytes, stream,
                              job->arguments);
}
