// The kernels of `access`: one load, store or compare-and-swap of exactly the item's width each.
#include "model/access.h"
#include "plugins/gpu/kernels/op_block.cuh"
#include "plugins/gpu/kernels/stream_batch.cuh"

namespace
{

using Pair = unsigned long long;

// The item whose first word is `first`, in the counting pattern.
__device__ inline void count_from(uint32_t &item, uint32_t first)
{
    item = first;
}

__device__ inline void count_from(uint2 &item, uint32_t first)
{
    item = make_uint2(first, first + 1);
}

__device__ inline void count_from(Pair &item, uint32_t first)
{
    item = first | Pair(first + 1) << 32;
}

__device__ inline void count_from(uint4 &item, uint32_t first)
{
    item = make_uint4(first, first + 1, first + 2, first + 3);
}

template <class Item> __device__ inline Item item_at(uint64_t index, uint32_t bias)
{
    Item item;

    count_from(item, uint32_t(index) * uint32_t(sizeof(Item) / XB_WORD_BYTES) + bias);
    return item;
}

// Accesses one item, and returns what that adds to the checksum.
template <class Item, xb_access_operation Operation>
__device__ __forceinline__ uint32_t touch(Item *items, uint64_t index, uint32_t bias)
{
    if constexpr (Operation == XB_ACCESS_READ) {
        return fold(items[index]) - fold(item_at<Item>(index, 0));
    } else if constexpr (Operation == XB_ACCESS_WRITE) {
        items[index] = item_at<Item>(index, bias);
        return 0;
    } else {
        const Item expected = item_at<Item>(index, bias);

        return atomicCAS(&items[index], expected, item_at<Item>(index, bias + XB_ACCESS_STEP)) ==
               expected;
    }
}

// Enough accesses in flight to fill the memory's queues.
constexpr int BATCH = 8;

template <class Item, xb_access_operation Operation>
__global__ void __launch_bounds__(XB_LARGEST_BLOCK, 1) in_order(xb_op_arguments arguments)
{
    Item *items = in_global_memory(reinterpret_cast<Item *>(memory_of(arguments)));
    const uint64_t count = arguments.bytes / sizeof(Item);
    const uint64_t threads = uint64_t(gridDim.x) * blockDim.x;
    uint32_t bias = uint32_t(arguments.parameters[XB_ACCESS_BIAS]);
    uint64_t done = 0;
    uint32_t checksum = 0;
    const OpBlock block;

    for (uint32_t pass = 0; pass < arguments.passes; pass++) {
        uint64_t index = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;

        for (; index + (BATCH - 1) * threads < count; index += BATCH * threads, done += BATCH) {
#pragma unroll
            for (int b = 0; b < BATCH; b++)
                checksum += touch<Item, Operation>(items, index + b * threads, bias);
        }
#pragma unroll 1
        for (; index < count; index += threads, done++)
            checksum += touch<Item, Operation>(items, index, bias);
        if (Operation == XB_ACCESS_CAS)
            bias += XB_ACCESS_STEP;
        asm volatile("" ::: "memory");
    }
    block.finish(arguments, done, checksum);
}

template <class Item, xb_access_operation Operation>
__global__ void __launch_bounds__(XB_LARGEST_BLOCK, 1) at_random(xb_op_arguments arguments)
{
    const xb_access_options &access = arguments.options.access;
    Item *items = in_global_memory(reinterpret_cast<Item *>(memory_of(arguments)));
    const uint64_t count = arguments.bytes / sizeof(Item);
    const uint64_t thread = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const uint32_t tile = uint32_t(access.tile);
    const uint32_t lane = threadIdx.x % tile + (access.misaligned && tile > 1);
    const uint32_t length = uint32_t(access.loop_length);
    const uint32_t bias = uint32_t(arguments.parameters[XB_ACCESS_BIAS]);
    uint64_t state = xb_access_seed(thread / tile);
    uint64_t done = 0;
    uint32_t checksum = 0;
    const OpBlock block;

    for (uint32_t pass = 0; pass < arguments.passes; pass++) {
        const uint64_t began = read_cycles();

        // A warp reads the clock once for all its lanes, so a tile's threads stop together.
        do {
#pragma unroll 8
            for (uint32_t step = 0; step < length; step++) {
                state = xb_access_advance(state);
                checksum +=
                    touch<Item, Operation>(items, xb_access_index(state, count, tile, lane), bias);
            }
            done += length;
        } while (read_cycles() - began < uint64_t(access.target_cycles));
    }
    block.finish(arguments, done, checksum);
}

using Kernel = void (*)(xb_op_arguments);

template <class Item, xb_access_operation Operation>
Kernel by_pattern(const xb_access_options &access)
{
    return access.pattern == XB_RANDOM ? at_random<Item, Operation> : in_order<Item, Operation>;
}

template <xb_access_operation Operation> Kernel by_width(const xb_access_options &access)
{
    if (access.item_bytes == 4)
        return by_pattern<uint32_t, Operation>(access);
    if constexpr (Operation == XB_ACCESS_CAS)
        return by_pattern<Pair, Operation>(access);
    else
        return access.item_bytes == 8 ? by_pattern<uint2, Operation>(access)
                                      : by_pattern<uint4, Operation>(access);
}

} // namespace

rt_error xb_launch_access(const xb_op_launch *op, bool only_load, rt_stream stream)
{
    const xb_access_options &access = op->arguments.options.access;
    const Kernel kernels[] = {by_width<XB_ACCESS_READ>(access), by_width<XB_ACCESS_WRITE>(access),
                              by_width<XB_ACCESS_CAS>(access)};

    return launch_op(kernels[access.operation], op, only_load, stream);
}
