/*
 * The kernels of `load`. A block keeps a compute unit to itself by reserving all its shared memory,
 * and on an NVIDIA GPU all its registers. Its workers repeat a round of work. One further thread,
 * the monitor, watches for the release and the stop, and notes from time to time how many rounds
 * the workers have done.
 */
#ifndef XB_PLUGINS_GPU_KERNELS_LOAD_H
#define XB_PLUGINS_GPU_KERNELS_LOAD_H

#include "model/load.h"
#include "plugins/gpu/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One worker's round: multiply-adds on independent chains, or items that are read together. */
enum { XB_LOAD_CHAINS = 8, XB_LOAD_CHAIN_STEPS = 192, XB_LOAD_BATCH = 4 };

/* The monitor has the widest warp to itself. Few warps compute, so that their rounds are brief. */
enum {
    XB_MONITOR_THREADS = 64,
    XB_COMPUTE_WORKERS = 512,
    XB_MEMORY_WORKERS = XB_LARGEST_BLOCK - XB_MONITOR_THREADS
};

/* A mark is due once the time since the release has grown by an eighth, so these last for hours. */
enum { XB_LOAD_MARKS = 192, XB_MARK_SPACING = 8 };

/* The values of a load's signal, above its epoch. The epoch rises by XB_LOAD_STOPPED each time. */
enum { XB_LOAD_RELEASED = 1, XB_LOAD_STOPPED = 2 };

struct xb_load_mark {
    uint64_t ticks;  /* since the block saw the release */
    uint64_t rounds; /* of all its workers, since it started */
};

/* What a block reports, in device memory. */
struct xb_load_record {
    uint64_t rounds; /* all that the checksum covers */
    uint32_t checksum;
    uint32_t unit;
    uint32_t mark_count; /* the first mark is of the release, and the last of the end */
    struct xb_load_mark marks[XB_LOAD_MARKS];
};

struct xb_load_arguments {
    const char *data;
    uint64_t items;         /* for a memory load: a multiple of its workers, unless it has fewer */
    uint64_t first_item;    /* below `items` */
    const uint32_t *signal; /* in host memory. Only block 0 reads it, to keep the link free. */
    uint32_t *relay;        /* block 0's copy of it, in device memory */
    uint32_t *started;      /* in host memory: each block's word gets the epoch */
    struct xb_load_record *records;
    uint64_t duration_ticks; /* after the release; 0 to run until stopped */
    uint64_t timeout_ticks;  /* for the release, and again for the stop */
    uint32_t epoch;
    float factor; /* 1. As an argument it is unknown to the compiler, yet takes no register. */
    bool computes;
};

struct xb_load_launch {
    struct xb_load_arguments arguments;
    uint32_t blocks;
    uint32_t shared_bytes;
};

XB_SHARED_INLINE uint32_t xb_load_workers(bool computes)
{
    return computes ? XB_COMPUTE_WORKERS : XB_MEMORY_WORKERS;
}

/* The floating-point operations, or the items read, in one worker's round. */
XB_SHARED_INLINE uint32_t xb_round_operations(bool computes)
{
    return computes ? XB_LOAD_CHAINS * XB_LOAD_CHAIN_STEPS * XB_FLOPS_PER_FMA : XB_LOAD_BATCH;
}

XB_SHARED_INLINE bool xb_signal_says(uint32_t signal, uint32_t epoch, int32_t state)
{
    return (int32_t)(signal - epoch) >= state;
}

/* Whether to add a mark to `count` of them, the latest at `latest`. One is kept for the end. */
XB_SHARED_INLINE bool xb_mark_is_due(uint32_t count, uint64_t latest, uint64_t ticks)
{
    return count < XB_LOAD_MARKS - 1 && ticks > latest + latest / XB_MARK_SPACING;
}

/* With `only_load`, it only loads the kernel. */
rt_error xb_launch_load(const struct xb_load_launch *job, bool only_load, rt_stream stream);

#ifdef __cplusplus
}
#endif

#endif
