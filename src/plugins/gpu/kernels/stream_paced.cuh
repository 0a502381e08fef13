// Stream transfers that hold back: to a given rate, or to the rate of the link's other direction.
#ifndef XB_PLUGINS_GPU_KERNELS_STREAM_PACED_CUH
#define XB_PLUGINS_GPU_KERNELS_STREAM_PACED_CUH

#include "plugins/gpu/kernels/stream_walk.cuh"

constexpr uint32_t WARP_BATCH_BYTES = XB_WARP_LANES * XB_PACED_UNROLL * sizeof(uint4);

// A pace is told the offset of each batch, over all the passes, and returns when that batch is due.
struct ClockPace {
    const xb_kernel_job &job;
    const uint64_t began = read_clock();

    __device__ void await(uint64_t offset, const Position &) const
    {
        wait_until(began + uint64_t(job.pace_ticks * float(offset)));
    }

    __device__ void count_batch(const Position &) const
    {
    }
};

// The upload of a duplex launch runs freely, and counts its warps' batches.
struct LeadingPace {
    xb_kernel_job &job;

    __device__ void await(uint64_t, const Position &) const
    {
    }

    __device__ void count_batch(const Position &position) const
    {
        if (position.lane == 0)
            atomicAdd(&job.batches_done, 1u);
    }
};

// How many bytes the upload is to move for each of the download's, in units of 1 / SPLIT_SCALE.
constexpr uint32_t SPLIT_SCALE = 1 << 16;

__device__ inline uint32_t split_of(const xb_kernel_job &upload, const xb_kernel_job &download)
{
    const float whole =
        float(upload.bytes * upload.passes) / float(download.bytes * download.passes);

    return uint32_t(SPLIT_SCALE *
                    XB_LESSER(XB_GREATER(whole, XB_MOST_UNEVEN_SPLIT), 1 / XB_MOST_UNEVEN_SPLIT));
}

// The download keeps just ahead of its share of that count. Other kernels may keep the upload's
// blocks from starting, so a warp that has waited too long follows no more.
struct FollowingPace {
    const xb_kernel_job &upload;
    const uint32_t split;
    const uint32_t patience_ticks;
    uint64_t upload_bytes = upload.bytes * upload.passes;

    __device__ void await(uint64_t offset, const Position &position)
    {
        const uint64_t own = offset + position.warp * WARP_BATCH_BYTES;
        const uint64_t due = XB_LESSER(own * split / SPLIT_SCALE, upload_bytes);

        for (uint64_t since = 0;
             uint64_t(load_flag(&upload.batches_done)) * WARP_BATCH_BYTES + XB_DUPLEX_LEAD_BYTES <
             due;) {
            since = since ? since : read_clock();
            if (has_timed_out(since, patience_ticks)) {
                upload_bytes = 0;
                return;
            }
        }
    }

    __device__ void count_batch(const Position &) const
    {
    }
};

// Strides like `walk`, but starts no batch before it is due. Sub-executors are due in turn, so that
// the load is steady.
template <xb_shape Shape, class Pace>
__device__ __forceinline__ uint32_t walk_paced(xb_kernel_job &job, const Position &position,
                                               Pace pace)
{
    Range<uint4> range(job, {0, job.bytes});
    const Stride stride(XB_WAVE_UWC, position, XB_PACED_UNROLL);
    const uint64_t batch_bytes = uint64_t(position.warps) * WARP_BATCH_BYTES;
    Mover<Shape, AS_THE_JOB_SAYS> mover(job);

    for (uint32_t pass = 0; pass < job.passes; pass++) {
        for (uint64_t done = 0; done + position.sub_executor * batch_bytes < job.bytes;
             done += batch_bytes * position.sub_executors) {
            pace.await(pass * job.bytes + done + position.sub_executor * batch_bytes, position);
            move_batch<uint4, XB_PACED_UNROLL>(
                mover, range.body + stride.first * sizeof(uint4) + done, stride.step, range.tail);
            pace.count_batch(position);
        }
        if (position.sub_executor == 0)
            move_edges(mover, range, position);
        if (pass == 0 && job.passes % 2 == 0)
            mover.checksum *= 2;
        range.next_slot(job);
        asm volatile("" ::: "memory");
    }
    return mover.checksum;
}

template <class Pace>
__device__ __forceinline__ uint32_t walk_any_shape_paced(xb_kernel_job &job,
                                                         const Position &position, Pace pace)
{
    return job.shape == XB_SHAPE_READ ? walk_paced<XB_SHAPE_READ>(job, position, pace)
                                      : walk_paced<XB_SHAPE_SUM>(job, position, pace);
}

__device__ inline uint32_t walk_by_the_clock(xb_kernel_job &job, const Position &position)
{
    const ClockPace pace = {job};
    const uint32_t checksum = walk_any_shape_paced(job, position, pace);

    pace.await(job.passes * job.bytes, position);
    return checksum;
}

// The launch has two jobs, each of which uses only the first `warps` of its blocks.
__device__ inline uint32_t walk_duplex(xb_kernel_job &job, Position position)
{
    position.warps = XB_LESSER(position.warps, job.warps);
    if (position.warp >= position.warps)
        return 0;
    if (job.to_upload == 0)
        return walk_any_shape_paced(job, position, LeadingPace{job});

    const xb_kernel_job &upload = (&job)[job.to_upload];

    return walk_paced<XB_SHAPE_SUM>(
        job, position, FollowingPace{upload, split_of(upload, job), job.patience_ticks});
}

#endif
