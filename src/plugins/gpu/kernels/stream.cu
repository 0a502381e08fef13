// The kernel of stream transfers. One launch can hold several transfers, of different shapes.
#include "plugins/gpu/kernels/stream_bulk.cuh"
#include "plugins/gpu/kernels/stream_paced.cuh"

namespace
{

// The body of the kernels that serve the defaults. Knowing the shape, the wave order and the kind
// of access leaves all their registers for data.
template <int Unroll, xb_shape Shape, int Temporal> struct Plain {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&next_ticket)[2])
    {
        return walk<uint4, Unroll, Shape, Temporal>(job, position, next_ticket);
    }
};

// The same for a mixture of copies, reads and fills. A sum's second batch would not fit.
template <int Unroll, int Temporal> struct Mixed {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&next_ticket)[2])
    {
        if (job.shape == XB_SHAPE_COPY)
            return Plain<Unroll, XB_SHAPE_COPY, Temporal>::run(job, position, next_ticket);
        if (job.shape == XB_SHAPE_READ)
            return Plain<Unroll, XB_SHAPE_READ, Temporal>::run(job, position, next_ticket);
        return Plain<Unroll, XB_SHAPE_FILL, Temporal>::run(job, position, next_ticket);
    }
};

// The body of the kernels that serve any setting, and any mixture of shapes.
template <class Word, int Unroll> struct Flexible {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&next_ticket)[2])
    {
        if (job.shape == XB_SHAPE_COPY)
            return walk<Word, Unroll, XB_SHAPE_COPY, AS_THE_JOB_SAYS>(job, position, next_ticket);
        if (job.shape == XB_SHAPE_READ)
            return walk<Word, Unroll, XB_SHAPE_READ, AS_THE_JOB_SAYS>(job, position, next_ticket);
        return walk<Word, Unroll, XB_SHAPE_SUM, AS_THE_JOB_SAYS>(job, position, next_ticket);
    }
};

struct Paced {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&)[2])
    {
        return walk_by_the_clock(job, position);
    }
};

struct Duplex {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&)[2])
    {
        return walk_duplex(job, position);
    }
};

struct Bulk {
    __device__ static __forceinline__ uint32_t run(xb_kernel_job &job, const Position &position,
                                                   uint32_t (&)[2])
    {
        walk_in_bulk(job, position);
        return 0;
    }
};

// The last sub-executor to finish zeroes the job's counters for the next launch. This is not timed.
__device__ void reset_tickets(xb_kernel_job &job)
{
    if (job.schedule == XB_SCHEDULE_CLAIMED &&
        atomicAdd(&job.finished, 1u) == job.sub_executors - 1) {
        job.claimed = 0;
        job.finished = 0;
    }
}

// Where only blocks can be sub-executors, the compiler keeps the job in uniform registers.
template <class Body> constexpr bool serves_warps = true;
template <int Unroll, xb_shape Shape, int Temporal>
constexpr bool serves_warps<Plain<Unroll, Shape, Temporal>> = false;
template <int Unroll, int Temporal> constexpr bool serves_warps<Mixed<Unroll, Temporal>> = false;

// What a sub-executor needs again only at its end.
struct Start {
    uint64_t tick;
    uint32_t slot_index;
};

__device__ __forceinline__ void finish(const xb_stream_arguments &arguments, bool by_warp,
                                       const Position &position, Start start, uint32_t own_sum)
{
    xb_kernel_slot &slot = arguments.slots[start.slot_index];
    xb_kernel_job &job = arguments.jobs[slot.job];
    const bool reads = job.shape == XB_SHAPE_READ;

    if (reads) {
        const uint32_t sum = sum_over_warp(own_sum);

        if (position.lane == 0)
            atomicAdd(&slot.checksum, sum);
    }
    publish_stores(by_warp, position.own_thread() == 0);
    if (position.own_thread() == 0) {
        const uint64_t end_tick = read_clock();
        const uint32_t checksum = reads ? atomicExch(&slot.checksum, 0u) : 0;

        arguments.records[start.slot_index] = {start.tick, end_tick, read_unit(), checksum};
        reset_tickets(job);
    }
}

template <class Body, int MaxThreads = XB_LARGEST_BLOCK>
__global__ void __launch_bounds__(MaxThreads, 1) stream_kernel(xb_stream_arguments arguments)
{
    __shared__ uint32_t next_ticket[2];
    // A block parks its start here, which leaves the registers to the walk.
    __shared__ Start parked;
    static_assert(sizeof next_ticket + sizeof parked <= XB_STREAM_OWN_SHARED_BYTES,
                  "the host counts on this");
    const bool by_warp = serves_warps<Body> && arguments.by_warp;
    const uint32_t warp = serves_warps<Body> ? same_in_warp(threadIdx.x / XB_WARP_LANES)
                                             : threadIdx.x / XB_WARP_LANES;
    const uint32_t warps = blockDim.x / XB_WARP_LANES;
    const uint32_t block =
        arguments.xcc_copies > 1 ? blockIdx.x / arguments.xcc_copies : blockIdx.x;
    const uint32_t slot_index = by_warp ? block * warps + warp : block;

    if (slot_index >= arguments.slot_count ||
        (arguments.xcc_copies > 1 && arguments.slots[slot_index].xcc != read_xcc()))
        return;

    const xb_kernel_slot &slot = arguments.slots[slot_index];
    xb_kernel_job &job = arguments.jobs[slot.job];
    const Position position = {threadIdx.x % XB_WARP_LANES, by_warp ? 0 : warp, by_warp ? 1 : warps,
                               slot.sub_executor, job.sub_executors};

    // No thread may move a byte before the leader has read the clock.
    const Start start = {read_clock(), slot_index};

    if (!serves_warps<Body> && threadIdx.x == 0)
        parked = start;
    if (!by_warp)
        __syncthreads();

    const uint32_t own_sum = Body::run(job, position, next_ticket);

    finish(arguments, by_warp, position, serves_warps<Body> ? start : parked, own_sum);
}

using Kernel = void (*)(xb_stream_arguments);

template <int Unroll, int Temporal> Kernel plain_kernel(uint32_t shape)
{
    switch (shape) {
    case XB_SHAPE_COPY:
        return stream_kernel<Plain<Unroll, XB_SHAPE_COPY, Temporal>>;
    case XB_SHAPE_READ:
        return stream_kernel<Plain<Unroll, XB_SHAPE_READ, Temporal>>;
    case XB_SHAPE_FILL:
        return stream_kernel<Plain<Unroll, XB_SHAPE_FILL, Temporal>>;
    default:
        if constexpr (Unroll <= 4)
            return stream_kernel<Plain<Unroll, XB_SHAPE_SUM, Temporal>>;
        else
            return stream_kernel<Flexible<uint4, Unroll>>;
    }
}

template <int Unroll> Kernel plain_kernel(const xb_stream_launch &launch)
{
    return launch.streaming ? plain_kernel<Unroll, XB_STREAMING>(launch.shape)
                            : plain_kernel<Unroll, 0>(launch.shape);
}

template <class Word> Kernel flexible_kernel(uint32_t unroll)
{
    const Kernel up_to_8[] = {
        stream_kernel<Flexible<Word, 1>>, stream_kernel<Flexible<Word, 2>>,
        stream_kernel<Flexible<Word, 3>>, stream_kernel<Flexible<Word, 4>>,
        stream_kernel<Flexible<Word, 5>>, stream_kernel<Flexible<Word, 6>>,
        stream_kernel<Flexible<Word, 7>>, stream_kernel<Flexible<Word, 8>>,
    };

    if (unroll <= 8)
        return up_to_8[unroll - 1];
    return unroll == 16 ? stream_kernel<Flexible<Word, 16>> : stream_kernel<Flexible<Word, 32>>;
}

Kernel kernel_for(const xb_stream_launch &launch)
{
    if (launch.form == XB_IN_BULK)
        return stream_kernel<Bulk>;
    if (launch.form == XB_PACED)
        return stream_kernel<Paced>;
    if (launch.form == XB_DUPLEX)
        return stream_kernel<Duplex>;
    if (launch.word_size != 4)
        return launch.word_size == 2 ? flexible_kernel<uint2>(launch.unroll)
                                     : flexible_kernel<uint32_t>(launch.unroll);
    if (launch.plain && launch.unroll == 2)
        return plain_kernel<2>(launch);
    if (launch.plain && launch.unroll == 4)
        return plain_kernel<4>(launch);
    if (launch.plain && launch.unroll == 8)
        return plain_kernel<8>(launch);
    if (launch.mixed && launch.unroll == 8)
        return launch.streaming ? stream_kernel<Mixed<8, XB_STREAMING>>
                                : stream_kernel<Mixed<8, 0>>;
    // The deepest batches fit in registers only if the compiler knows that the block is small.
    if (launch.unroll == 16 && launch.threads <= 512)
        return stream_kernel<Flexible<uint4, 16>, 512>;
    if (launch.unroll == 32 && launch.threads <= 256)
        return stream_kernel<Flexible<uint4, 32>, 256>;
    return flexible_kernel<uint4>(launch.unroll);
}

} // namespace

bool xb_has_bulk_kernel(void)
{
    return is_built_with_bulk_copies();
}

rt_error xb_load_stream(const xb_stream_launch *stream_launch)
{
    return load(kernel_for(*stream_launch), stream_launch->shared_bytes);
}

rt_error xb_launch_stream(const xb_stream_launch *stream_launch, rt_stream stream)
{
    return launch(kernel_for(*stream_launch), stream_launch->blocks, stream_launch->threads,
                  stream_launch->shared_bytes, stream, stream_launch->arguments);
}
