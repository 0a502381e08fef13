// The kernels that surround a measurement: the gate, the clock's step, and patterns.
#include "plugins/gpu/intrinsics.cuh"
#include "plugins/gpu/kernels/kernels.h"

namespace
{

__global__ void gate_kernel(xb_gate_arguments gate)
{
    const volatile uint32_t *signal = gate.signal;
    volatile xb_gate_status *status = gate.status;
    const uint64_t began = read_clock();

    status->waiting = gate.epoch;
    __threadfence_system();
    while (*signal != gate.epoch) {
        if (read_clock() - began >= gate.timeout_ticks) {
            status->expired = gate.epoch;
            break;
        }
    }
    status->opened_tick = read_clock();
}

__global__ void clock_step_kernel(uint64_t *ticks)
{
    const uint32_t max_reads = 1 << 20;
    uint64_t previous = read_clock();
    uint64_t smallest = 0;

    for (uint32_t reads = 0, steps = 0; reads < max_reads && steps < 8; reads++) {
        const uint64_t now = read_clock();

        if (now != previous) {
            smallest = steps++ == 0 ? now - previous : XB_LESSER(smallest, now - previous);
            previous = now;
        }
    }
    *ticks = smallest;
}

// Every reading goes into the result, since ptxas drops one that is unused, even if volatile.
__global__ void readings_kernel(xb_readings_arguments readings)
{
    const uint64_t start = read_clock();
    uint64_t latest = start;

    for (uint32_t r = 0; r <= readings.count; r++) {
        const uint64_t now = read_clock();

        latest = XB_GREATER(latest, now);
    }
    *readings.ticks = latest - start;
}

// Most buffers hold the hashed pattern of one source. A kernel compiled for that case has no branch
// for each word, and the simulator runs it three times as fast.
template <bool Usual> __device__ __forceinline__ xb_pattern as_known(xb_pattern pattern)
{
    if (Usual) {
        pattern.kind = XB_PATTERN_HASHED;
        pattern.source_count = 1;
        pattern.places.blocks = 0;
    }
    return pattern;
}

template <bool Usual> __global__ void write_pattern_kernel(xb_pattern_arguments buffer)
{
    const xb_pattern pattern = as_known<Usual>(buffer.pattern);
    const uint64_t threads = uint64_t(gridDim.x) * blockDim.x;
    xb_place place = {};

    for (uint64_t i = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < buffer.count;
         i += threads)
        buffer.words[i] = xb_next_pattern_word(&pattern, &place, buffer.first + i);
}

template <bool Usual> __global__ void compare_pattern_kernel(xb_pattern_arguments buffer)
{
    using Counter = unsigned long long;
    const xb_pattern pattern = as_known<Usual>(buffer.pattern);
    const uint64_t threads = uint64_t(gridDim.x) * blockDim.x;
    xb_pattern_match own = {};
    xb_place place = {};

    for (uint64_t i = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x; i < buffer.count;
         i += threads) {
        const uint32_t expected = xb_next_pattern_word(&pattern, &place, buffer.first + i);

        own.checksum += expected;
        if (!xb_pattern_accepts(&pattern, buffer.first + i, expected, buffer.words[i]) &&
            own.wrong_words++ == 0)
            own.first_wrong = buffer.first + i;
    }
    if (own.wrong_words > 0) {
        atomicAdd(reinterpret_cast<Counter *>(&buffer.comparison->wrong_words), own.wrong_words);
        atomicMin(reinterpret_cast<Counter *>(&buffer.comparison->first_wrong), own.first_wrong);
    }
    own.checksum = sum_over_warp(own.checksum);
    if (threadIdx.x % XB_WARP_LANES == 0)
        atomicAdd(&buffer.comparison->checksum, own.checksum);
}

} // namespace

rt_error xb_launch_gate(xb_gate_arguments arguments, rt_stream stream)
{
    return launch(gate_kernel, 1, 1, 0, stream, arguments);
}

rt_error xb_launch_clock_step(uint64_t *ticks, rt_stream stream)
{
    return launch(clock_step_kernel, 1, 1, 0, stream, ticks);
}

rt_error xb_launch_readings(xb_readings_arguments arguments, rt_stream stream)
{
    return launch(readings_kernel, 1, 1, 0, stream, arguments);
}

rt_error xb_launch_pattern(xb_pattern_arguments arguments, uint32_t compute_units, rt_stream stream)
{
    const unsigned threads = 256;
    const uint64_t blocks = XB_LESSER(arguments.count / threads + 1, uint64_t(compute_units) * 8);
    const bool usual = xb_is_plain_hash(&arguments.pattern) && arguments.pattern.source_count == 1;
    const auto write = usual ? write_pattern_kernel<true> : write_pattern_kernel<false>;
    const auto compare = usual ? compare_pattern_kernel<true> : compare_pattern_kernel<false>;

    return launch(arguments.comparison ? compare : write, unsigned(blocks), threads, 0, stream,
                  arguments);
}
