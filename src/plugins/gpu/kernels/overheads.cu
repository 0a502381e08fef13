// The kernels of the ops that move no data: `launch` and `clocks`.
#include "plugins/gpu/kernels/op_block.cuh"

namespace
{

__global__ void empty_kernel(uint32_t *counter)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        atomicAdd(counter, gridDim.x * blockDim.x);
}

// A block is one thread. The counter only ever rises, so one word serves every round's barrier.
__global__ void clocks_kernel(xb_op_arguments arguments)
{
    const xb_clocks_options options = arguments.options.clocks;
    const uint64_t readings = uint64_t(options.readings);
    uint32_t *arrivals = reinterpret_cast<uint32_t *>(memory_of(arguments));
    uint64_t *stamps = arguments.stamps + blockIdx.x * readings;
    uint64_t rounds = 0;
    bool synchronized = true;
    const OpBlock block;

    for (uint32_t pass = 0; synchronized && pass < arguments.passes; pass++) {
        for (uint64_t reading = 0; synchronized && reading < readings; reading++) {
            rounds++;
            if (options.barrier) {
                atomicAdd(arrivals, 1u);
                synchronized =
                    !XB_BLOCKS_RUN_AT_ONCE || await_flag(arrivals, uint32_t(rounds) * gridDim.x,
                                                         arguments.partner_timeout_ticks);
            }
            stamps[reading] = read_clock();
        }
    }
    if (!options.barrier)
        atomicAdd(arrivals, uint32_t(rounds));
    block.finish(arguments, blockIdx.x == 0 ? rounds : 0, 0, !synchronized);
}

} // namespace

rt_error xb_launch_empty(const xb_empty_launch *empty, bool only_load, rt_stream stream)
{
    return only_load
               ? load(empty_kernel, 0)
               : launch(empty_kernel, empty->blocks, empty->threads, 0, stream, empty->counter);
}

rt_error xb_launch_clocks(const xb_op_launch *op, bool only_load, rt_stream stream)
{
    return launch_op(clocks_kernel, op, only_load, stream);
}
