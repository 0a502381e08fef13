// A copy by bulk asynchronous transfers. One thread cycles the data through stages in shared
// memory, which hold more bytes in flight than a block's registers can.
#ifndef XB_PLUGINS_GPU_KERNELS_STREAM_BULK_CUH
#define XB_PLUGINS_GPU_KERNELS_STREAM_BULK_CUH

#include "plugins/gpu/kernels/stream_walk.cuh"

#if XB_HAS_BULK_COPIES

// Where a stage's data belongs. The fields are packed, since BulkHead has a fixed size.
struct Tile {
    uint64_t offset : 44;
    uint64_t bytes : 20;
};

// The head of the block's shared memory. The stages follow it.
struct alignas(XB_BULK_HEAD_BYTES) BulkHead {
    uint64_t arrivals[XB_MAX_BULK_STAGES];
    Tile tiles[XB_MAX_BULK_STAGES];
};

static_assert(sizeof(BulkHead) == XB_BULK_HEAD_BYTES, "the host counts on this");

// Yields one sub-executor's tiles, through all the passes.
struct TileSource {
    xb_kernel_job &job;
    const uint64_t tiles;
    uint64_t ticket;
    uint64_t pass_start = 0;
    uint64_t pass_offset = 0; // of the pass's buffers, in their rotation
    uint32_t passes_left;

    __device__ TileSource(xb_kernel_job &job, uint64_t tiles, uint32_t sub_executor)
        : job(job), tiles(tiles), ticket(sub_executor), passes_left(tiles > 0 ? job.passes : 0)
    {
    }

    // Returns false once no tile is left. The next ticket is drawn early, to hide the atomic's
    // latency.
    __device__ bool next(uint64_t &tile, uint32_t sub_executors, bool claims)
    {
        for (; passes_left > 0 && ticket - pass_start >= tiles; passes_left--) {
            pass_start += tiles;
            if (passes_left > 1)
                pass_offset += step_to_next_slot(job, pass_offset);
        }
        if (passes_left == 0)
            return false;
        tile = ticket - pass_start;
        ticket = (claims ? atomicInc(&job.claimed, ~0u) : ticket) + sub_executors;
        return true;
    }
};

__device__ inline void run_pipeline(xb_kernel_job &job, const Range<uint4> &range,
                                    const Position &position)
{
    BulkHead &head = *reinterpret_cast<BulkHead *>(block_shared_memory());
    char *const stages = reinterpret_cast<char *>(&head + 1);
    const char *const source = job.sources[0];
    char *const destination = job.destinations[0];
    const uint32_t destinations = job.destination_count;
    const uint32_t count = job.stages;
    const uint32_t size = job.stage_bytes;
    const bool claims = job.schedule == XB_SCHEDULE_CLAIMED;
    TileSource tile_source(job, (range.tail - range.body + size - 1) / size, position.sub_executor);
    uint32_t loading = 0; // the next stage to load into, and to store from
    uint32_t storing = 0;
    uint32_t in_flight = 0;
    uint32_t parity = 0;

    bulk_start(head.arrivals, count);
    for (;;) {
        // One stage is left to the store that may still be reading it.
        for (uint64_t tile;
             in_flight < count - 1 && tile_source.next(tile, position.sub_executors, claims);
             in_flight++) {
            const uint64_t start = range.body + tile * size;
            const uint64_t offset = tile_source.pass_offset + start;
            const uint32_t bytes = uint32_t(XB_LESSER(range.tail - start, uint64_t(size)));

            head.tiles[loading] = {offset, bytes};
            bulk_load(stages + loading * size, source + offset, bytes, &head.arrivals[loading]);
            loading = loading + 1 == count ? 0 : loading + 1;
        }
        if (in_flight == 0)
            break;

        const Tile tile = head.tiles[storing];

        bulk_await(&head.arrivals[storing], parity);
        bulk_store(destination + tile.offset, stages + storing * size, tile.bytes);
        for (uint32_t d = 1; d < destinations; d++)
            bulk_store(job.destinations[d] + tile.offset, stages + storing * size, tile.bytes);
        bulk_free_earlier_stages();
        in_flight--;
        storing = storing + 1 == count ? 0 : storing + 1;
        parity ^= storing == 0;
    }
    bulk_finish();
}

// Copies one source to any number of destinations.
__device__ inline void walk_in_bulk(xb_kernel_job &job, const Position &position)
{
    const Range<uint4> range(job, {0, job.bytes});
    Mover<XB_SHAPE_SUM, 0> mover(job);

    if (position.sub_executor == 0 && range.tail - range.body < job.bytes)
        move_all_edges(mover, range, position);
    if (position.own_thread() == 0)
        run_pipeline(job, range, position);
}

#else

// The host never launches the bulk kernel on a GPU that lacks bulk copies.
__device__ inline void walk_in_bulk(xb_kernel_job &, const Position &)
{
}

#endif

#endif
