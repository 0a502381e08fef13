// Which words of a stream transfer each thread moves.
#ifndef XB_PLUGINS_GPU_KERNELS_STREAM_WALK_CUH
#define XB_PLUGINS_GPU_KERNELS_STREAM_WALK_CUH

#include "model/split.h"
#include "plugins/gpu/kernels/stream_batch.cuh"

// A thread's position among the threads of its job.
struct Position {
    uint32_t lane;
    uint32_t warp; // within its sub-executor
    uint32_t warps;
    uint32_t sub_executor; // the index of its block or warp in the job
    uint32_t sub_executors;

    __device__ uint32_t own_thread() const
    {
        return warp * XB_WARP_LANES + lane;
    }

    __device__ uint32_t own_threads() const
    {
        return warps * XB_WARP_LANES;
    }
};

// The distance from `offset` to the same position in the next slot of the buffers' rotation. From
// the last slot back to the first, the unsigned distance wraps round.
__device__ inline uint64_t step_to_next_slot(const xb_kernel_job &job, uint64_t offset)
{
    return job.slot_stride -
           (offset + job.slot_stride < job.rotation_bytes ? 0 : job.rotation_bytes);
}

// A range in three pieces: float32 words up to an aligned address, wide words, and what is left.
// A warp's wide accesses then cover whole cache lines, whatever the byte offset.
template <class Word> struct Range {
    uint64_t head; // where each piece starts, in bytes
    uint64_t body;
    uint64_t tail;
    uint64_t end;

    __device__ Range(const xb_kernel_job &job, xb_part part)
    {
        const uintptr_t alignment = 256;
        const char *base = job.source_count > 0 ? job.sources[0] : job.destinations[0];
        const uint64_t to_aligned = (0 - (uintptr_t(base) + part.offset)) % alignment;

        head = part.offset;
        end = part.offset + part.bytes;
        body = XB_LESSER(head + to_aligned, end);
        tail = body + (end - body) / sizeof(Word) * sizeof(Word);
    }

    // Moves on to the next pass's slot, and returns by how much.
    __device__ uint64_t next_slot(const xb_kernel_job &job)
    {
        const uint64_t step = step_to_next_slot(job, head);

        head += step;
        body += step;
        tail += step;
        end += step;
        return step;
    }
};

// The head and the tail are under 300 bytes together, so one sub-executor moves both.
template <class Word, class Mover>
__device__ __forceinline__ void move_edges(Mover &mover, const Range<Word> &range,
                                           const Position &position)
{
    const uint32_t head_words = uint32_t(range.body - range.head) / XB_WORD_BYTES;
    const uint32_t words = head_words + uint32_t(range.end - range.tail) / XB_WORD_BYTES;

#pragma unroll 1
    for (uint32_t w = position.own_thread(); w < words; w += position.own_threads()) {
        const uint64_t offset = w < head_words ? range.head + w * XB_WORD_BYTES
                                               : range.tail + (w - head_words) * XB_WORD_BYTES;

        mover.template move<uint32_t, 1>(offset, 0);
    }
}

// Moves the edges of every pass. Doing so before the body leaves the main loop more registers.
template <class Word, class Mover>
__device__ __forceinline__ void move_all_edges(Mover &mover, Range<Word> range,
                                               const Position &position)
{
#pragma unroll 1
    for (uint32_t pass = 0; pass < mover.job.passes; pass++) {
        move_edges(mover, range, position);
        if (pass == 0 && mover.job.passes % 2 == 0)
            mover.checksum *= 2;
        range.next_slot(mover.job);
        asm volatile("" ::: "memory");
    }
}

// Moves one batch, or as much of it as lies before `end`.
template <class Word, int Unroll, class Mover>
__device__ __forceinline__ void move_batch(Mover &mover, uint64_t offset, uint32_t step,
                                           uint64_t end)
{
    const uint64_t step_bytes = uint64_t(step) * sizeof(Word);

    if (offset + (Unroll - 1) * step_bytes < end) {
        mover.template move<Word, Unroll>(offset, step);
        return;
    }
#pragma unroll 1
    for (; offset < end; offset += step_bytes)
        mover.template move<Word, 1>(offset, 0);
}

// Where a thread's first word lies in a round, and how far apart its words are. The order says
// which varies fastest: the unroll step (U), the warp (W) or the sub-executor (C).
struct Stride {
    uint64_t first;
    uint32_t step;

    __device__ Stride(uint32_t order, const Position &position, uint32_t unroll)
    {
        const bool u_before_w =
            order == XB_WAVE_UWC || order == XB_WAVE_UCW || order == XB_WAVE_CUW;
        const bool u_before_c =
            order == XB_WAVE_UWC || order == XB_WAVE_UCW || order == XB_WAVE_WUC;
        const bool w_before_c =
            order == XB_WAVE_UWC || order == XB_WAVE_WUC || order == XB_WAVE_WCU;
        const uint64_t w =
            uint64_t(u_before_w ? unroll : 1) * (w_before_c ? 1 : position.sub_executors);
        const uint64_t c = uint64_t(u_before_c ? unroll : 1) * (w_before_c ? position.warps : 1);

        first = (position.warp * w + position.sub_executor * c) * XB_WARP_LANES + position.lane;
        step = (u_before_w ? 1 : position.warps) * (u_before_c ? 1 : position.sub_executors) *
               XB_WARP_LANES;
    }
};

// Goes through the data a round at a time, and returns the checksum of a read. A round is one batch
// from each thread that shares the range.
//
// A ticket numbers a piece of work. Strided sub-executors share the whole range, and contiguous
// ones each have a part; for both, a ticket is a whole pass. A claiming sub-executor draws a ticket
// for each round, and does that round alone. Blocks get unequal fractions of a memory's bandwidth.
// With fixed parts, the device would idle while the slowest finish, and the blocks would drift
// apart over the DRAM's pages. Claiming avoids both.
template <class Word, int Unroll, xb_shape Shape, int Temporal>
__device__ __forceinline__ uint32_t walk(xb_kernel_job &job, const Position &own,
                                         uint32_t (&next_ticket)[2])
{
    const bool claims = job.schedule == XB_SCHEDULE_CLAIMED;
    const bool alone = job.schedule != XB_SCHEDULE_STRIDED;
    const Position position = {own.lane, own.warp, own.warps, alone ? 0 : own.sub_executor,
                               alone ? 1 : own.sub_executors};
    const Range<Word> range(
        job, job.schedule == XB_SCHEDULE_CONTIGUOUS
                 ? xb_split(job.bytes, job.split_unit, own.sub_executors, own.sub_executor)
                 : xb_part{0, job.bytes});
    const Stride stride(Temporal == AS_THE_JOB_SAYS ? job.wave_order : uint32_t(XB_WAVE_UWC),
                        position, Unroll);
    const uint64_t round =
        uint64_t(position.sub_executors) * position.own_threads() * Unroll * sizeof(Word);
    const uint32_t tickets =
        claims ? XB_GREATER(uint32_t((range.tail - range.body + round - 1) / round), 1) : 1;
    uint64_t first = range.body + stride.first * sizeof(Word);
    const bool draws = claims && position.own_thread() == 0;
    Mover<Shape, Temporal> mover(job);
    uint32_t passes_left = job.passes;
    // Each block starts with a ticket below zero, so a drawn number is a ticket as it stands.
    uint32_t pass_start = 0 - own.sub_executors;
    uint64_t tail = range.tail;
    Mover<Shape, Temporal> edges(job);

    if (own.sub_executor == 0 || job.schedule == XB_SCHEDULE_CONTIGUOUS)
        move_all_edges(edges, range, position);

#pragma unroll 1
    for (uint32_t ticket = pass_start + (claims ? own.sub_executor : 0), parity = 0;; parity ^= 1) {
        for (; ticket - pass_start >= tickets && passes_left > 0; passes_left--) {
            // As abi/runner.h requires, the first of an even number of passes counts twice.
            if (Shape == XB_SHAPE_READ && passes_left % 2 == 0 && passes_left == job.passes)
                mover.checksum *= 2;
            pass_start += tickets;
            if (passes_left > 1) {
                const uint64_t step = step_to_next_slot(job, tail - 1);

                first += step;
                tail += step;
            }
        }
        if (passes_left == 0)
            break;

        // The next ticket is drawn before the batch is moved, which hides the atomic's latency. The
        // compiler would turn an atomicAdd into a warp-wide exchange that waits for the answer at
        // once.
        const uint32_t drawn = draws ? atomicInc(&job.claimed, ~0u) : 0;
        uint64_t at = first + (ticket - pass_start) * round;

#pragma unroll 1
        do {
            move_batch<Word, Unroll>(mover, at, stride.step, tail);
            at += round;
        } while (!claims && at < tail);
        // Each pass must really load and store, though it repeats the last.
        asm volatile("" ::: "memory");
        ticket++;
        if (draws)
            next_ticket[parity] = drawn;
        if (claims) {
            __syncthreads();
            ticket = next_ticket[parity];
        }
    }
    return mover.checksum + edges.checksum;
}

#endif
