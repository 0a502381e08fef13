/* The kernels of the ops other than `stream`, as the host code sees them. */
#ifndef XB_PLUGINS_GPU_KERNELS_OP_KERNELS_H
#define XB_PLUGINS_GPU_KERNELS_OP_KERNELS_H

#include "model/ops.h"
#include "plugins/gpu/kernels/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a block's threads add up, in device memory. Zero between launches. */
struct xb_op_sums {
    unsigned long long operations;
    uint32_t checksum;
    uint32_t gave_up;
};

/* What a block leaves in host memory. */
struct xb_op_record {
    uint64_t start_tick;
    uint64_t end_tick;
    uint64_t cycles;
    struct xb_op_sums sums;
    uint32_t unit;
};

/* One half of a ping-pong, in host memory. */
struct xb_half {
    const uint32_t *watched;
    uint32_t *stored;
    uint64_t laps;
    uint64_t partner_timeout_ticks;
    uint32_t first;
    bool serves;
};

/* The fields of the same names in struct xb_job and its `work`. */
struct xb_op_arguments {
    enum xb_op op;
    uint32_t passes;
    char *source; /* the first of each, or NULL */
    char *destination;
    uint64_t bytes;
    uint64_t operation_bytes;
    union xb_op_options options;
    uint64_t parameters[XB_OP_PARAMETERS];
    struct xb_half *halves;  /* for `pingpong`, whose launch has a block for each of its jobs */
    struct xb_op_sums *sums; /* one a block */
    struct xb_op_record *records;
    uint64_t *stamps; /* for `clocks`: each block's readings in turn, in device memory */
    uint64_t partner_timeout_ticks;
};

static inline size_t xb_stamp_bytes(uint32_t blocks, const struct xb_op_arguments *arguments)
{
    return blocks * (size_t)arguments->options.clocks.readings * sizeof *arguments->stamps;
}

struct xb_op_launch {
    struct xb_op_arguments arguments;
    uint32_t blocks;
    uint32_t threads;
};

/* Queues the op's kernel on the current device; with `only_load`, loads it and queues nothing. */
typedef rt_error xb_op_launcher(const struct xb_op_launch *launch, bool only_load,
                                rt_stream stream);

xb_op_launcher xb_launch_access;
xb_op_launcher xb_launch_chase;
xb_op_launcher xb_launch_get;
xb_op_launcher xb_launch_pingpong;
xb_op_launcher xb_launch_clocks;

/* The kernel of `launch` takes only its counter, and leaves no records. */
struct xb_empty_launch {
    uint32_t *counter;
    uint32_t blocks;
    uint32_t threads;
};

rt_error xb_launch_empty(const struct xb_empty_launch *empty, bool only_load, rt_stream stream);

#ifdef __cplusplus
}
#endif

#endif
