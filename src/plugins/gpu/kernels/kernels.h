/* The kernels, as the host code sees them. Each launcher queues on the current device. */
#ifndef XB_PLUGINS_GPU_KERNELS_KERNELS_H
#define XB_PLUGINS_GPU_KERNELS_KERNELS_H

#include "model/gpus.h"
#include "model/ops.h"
#include "model/pattern.h"
#include "plugins/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a transfer's members, its blocks or warps, divide the data. */
enum xb_schedule {
    XB_SCHEDULE_STRIDED,    /* all stride over the whole, in `wave_order` */
    XB_SCHEDULE_CONTIGUOUS, /* each takes its part of xb_split */
    XB_SCHEDULE_CLAIMED     /* each block claims the next tile when it has finished one */
};

/* One transfer of a launch. It lives in device memory. */
struct xb_kernel_job {
    const char *sources[XB_MAX_ENDPOINTS];
    char *destinations[XB_MAX_ENDPOINTS];
    uint64_t bytes;
    uint64_t split_unit;
    uint32_t source_count;
    uint32_t destination_count;
    uint32_t sub_executors;
    uint32_t passes;
    uint32_t fill_word;
    uint32_t stages;      /* of a bulk copy: at least 2 */
    uint32_t stage_bytes; /* a multiple of 128 */
    float pace_ticks;     /* that each byte is to take; 0 for no pace */
    uint8_t shape;      /* enum xb_shape: which loop runs. XB_SHAPE_SUM's serves all that store. */
    uint8_t schedule;   /* enum xb_schedule */
    uint8_t wave_order; /* enum xb_wave_order */
    uint8_t temporal;   /* enum xb_temporal */
    /* The kernel's own, and zero between launches. */
    uint32_t claimed;
    uint32_t finished;
    /* These come last, since a launch of one pass then has fewer cache sectors to fetch. */
    uint64_t slot_stride; /* from one pass's data to the next's */
    uint64_t
        rotation_bytes; /* the multiple of the stride at which the passes return to the start */
};

/* A place in a launch, taken by one block or warp. It lives in device memory. */
struct xb_kernel_slot {
    uint32_t job;
    uint32_t sub_executor; /* among that job's members */
    uint32_t xcc;          /* the die that it must run on, if the launch has copies */
    uint32_t checksum;     /* the kernel's own, and zero between launches */
};

/* What a slot leaves in host memory. */
struct xb_kernel_record {
    uint64_t start_tick;
    uint64_t end_tick;
    uint32_t unit;
    uint32_t checksum;
};

struct xb_stream_arguments {
    struct xb_kernel_job *jobs;
    struct xb_kernel_slot *slots;
    struct xb_kernel_record *records;
    uint32_t slot_count;
    /*
     * Blocks are dealt to the compute dies in turn, and cannot be sent to one. So to filter, a
     * launch has a copy of each block for every die, and all but the wanted copy end at once.
     * Otherwise 1.
     */
    uint32_t xcc_copies;
    bool by_warp;
};

#define XB_MAX_BULK_STAGES 8

/* Whether the kernels were compiled with bulk copies, for the GPUs that have them. */
bool xb_has_bulk_kernel(void);

/* A paced launch has 16-byte words, and this unroll. */
#define XB_PACED_UNROLL 4

/* The shared memory that the stream kernel takes for itself. */
#define XB_STREAM_OWN_SHARED_BYTES 128

struct xb_stream_launch {
    struct xb_stream_arguments arguments;
    uint32_t blocks;
    uint32_t threads;
    uint32_t shared_bytes;
    uint32_t word_size; /* float32 words an access: 1, 2 or 4 */
    uint32_t unroll;    /* 1 to 8, 16 or 32 */
    bool in_bulk;       /* every job has one source, and `stages` */
    bool paced;         /* it has one job, which has a pace */
    bool plain;         /* every job has this `shape`, wave order UWC, and no streaming access */
    uint8_t shape;
};

/* Loads the launch's kernel now: a load behind a spinning gate would wait for it to end. */
rt_error xb_load_stream(const struct xb_stream_launch *launch);
rt_error xb_launch_stream(const struct xb_stream_launch *launch, rt_stream stream);

/* One device's side of the gate, in coherent host memory. Each field holds an epoch, or a tick. */
struct xb_gate_status {
    uint32_t waiting; /* the kernel has started */
    uint32_t expired; /* it gave up */
    uint64_t opened_tick;
};

struct xb_gate_arguments {
    const uint32_t *signal;
    struct xb_gate_status *status;
    uint32_t epoch;
    uint64_t timeout_ticks;
};

/* Holds up the stream until *signal equals the epoch, or its patience runs out. */
rt_error xb_launch_gate(struct xb_gate_arguments arguments, rt_stream stream);

/* Writes the smallest step that the kernels' clock was seen to take, or 0 if it stood still. */
rt_error xb_launch_clock_step(uint64_t *ticks, rt_stream stream);

struct xb_pattern_arguments {
    struct xb_pattern pattern; /* its bytes must be in device memory */
    uint32_t *words;
    uint64_t count;
    /* NULL to write the pattern. Otherwise in device memory, with `first_wrong` all ones. */
    struct xb_pattern_match *comparison;
    uint64_t first; /* the place in the pattern of words[0] */
};

rt_error xb_launch_pattern(struct xb_pattern_arguments arguments, uint32_t compute_units,
                           rt_stream stream);

/* ---- The kernels of the ops other than `stream` ---- */

/* What a block's threads add up, in device memory. Zero between launches. */
struct xb_op_sums {
    unsigned long long operations;
    uint32_t checksum;
    uint32_t timed_out;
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
struct xb_pingpong_half {
    const uint32_t *watched;
    uint32_t *stored;
    uint64_t laps;
    uint64_t partner_timeout_ticks;
    uint32_t first;
    bool stores_first;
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
    struct xb_pingpong_half
        *halves;             /* for `pingpong`, whose launch has a block for each of its jobs */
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
