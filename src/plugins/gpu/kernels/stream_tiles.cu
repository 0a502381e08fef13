// A copy within one GPU in which each block moves one small tile and ends. The GPU starts blocks in
// order, which keeps their accesses closer together in DRAM than claiming tiles does.
#include "plugins/gpu/kernels/stream_batch.cuh"

namespace
{

template <int Unroll>
__global__ void __launch_bounds__(XB_LARGEST_BLOCK) tile_kernel(xb_tile_arguments arguments)
{
    const uint64_t start = uint64_t(blockIdx.x) * arguments.tile_bytes;
    const uint64_t end = XB_LESSER(start + arguments.tile_bytes, arguments.bytes);
    const uint32_t step_bytes = blockDim.x * sizeof(uint4);
    uint64_t at = start + threadIdx.x * sizeof(uint4);

    if (at + (Unroll - 1) * step_bytes < end) {
        Batch<uint4, Unroll> batch;

        batch.load(arguments.source + at, blockDim.x, 0);
        batch.store(arguments.destination + at, blockDim.x, 0);
        at += Unroll * step_bytes;
    }
#pragma unroll 1
    for (; at < end; at += step_bytes)
        store_plain(reinterpret_cast<uint4 *>(arguments.destination + at),
                    load_plain(reinterpret_cast<const uint4 *>(arguments.source + at)));
}

} // namespace

rt_error xb_launch_tiles(const xb_tile_launch *tiles, bool only_load, rt_stream stream)
{
    const auto kernel = tiles->unroll == 1 ? tile_kernel<1> : tile_kernel<2>;

    return only_load ? load(kernel, 0)
                     : launch(kernel, tiles->blocks, tiles->threads, 0, stream, tiles->arguments);
}
