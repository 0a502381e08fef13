/* The kernels, as the host code sees them. Each xb_launch_* call submits to the current device. */
#ifndef XB_PLUGINS_GPU_KERNELS_KERNELS_H
#define XB_PLUGINS_GPU_KERNELS_KERNELS_H

#include "model/gpus.h"
#include "model/ops.h"
#include "model/pattern.h"
#include "plugins/gpu/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How the sub-executors of a job, which are blocks or warps, divide its data. */
enum xb_schedule {
    XB_SCHEDULE_STRIDED,    /* all stride over the whole, in `wave_order` */
    XB_SCHEDULE_CONTIGUOUS, /* each takes its part of xb_split */
    XB_SCHEDULE_CLAIMED     /* each block claims the next tile when it has finished one */
};

/* One job of a launch. It lives in device memory. */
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
    float pace_ticks;     /* the ticks that each byte is to take; 0 for no pace */
    uint8_t shape;        /* enum xb_shape; the loop of XB_SHAPE_SUM can do any job that stores */
    uint8_t schedule;     /* enum xb_schedule */
    uint8_t wave_order;   /* enum xb_wave_order */
    uint8_t temporal;     /* enum xb_temporal */
    /* Counters that only the kernel uses. They are zero between launches. */
    uint32_t claimed;
    uint32_t finished;
    /* These two come late, so that a launch of one pass has fewer cache sectors to fetch. */
    uint64_t slot_stride;    /* from one pass's data to the next's */
    uint64_t rotation_bytes; /* after this many bytes, the passes return to the start */
    /* The rest is for a duplex launch. */
    uint32_t warps;          /* of each block, that do the work */
    int32_t to_upload;       /* the upload's index in the launch, less this job's */
    uint32_t patience_ticks; /* how long the download may wait for the upload */
    uint32_t batches_done;   /* by the upload's warps; the host zeroes it before each launch */
};

/* What one block or warp of a launch works on. It lives in device memory. */
struct xb_kernel_slot {
    uint32_t job;
    uint32_t sub_executor; /* its index within that job */
    uint32_t xcc;          /* the die that it must run on, if `xcc_copies` > 1 */
    uint32_t checksum;     /* only the kernel uses it; zero between launches */
};

/* What the block or warp of a slot reports, in host memory. */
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
     * The GPU hands blocks to its compute dies in turn, and a block cannot be sent to a chosen die.
     * So to filter by die, a launch has one copy of each block for every die, and all but the
     * wanted copy end at once. Without the filter, this is 1.
     */
    uint32_t xcc_copies;
    bool by_warp;
};

/* The most threads in a block. */
#define XB_LARGEST_BLOCK 1024

#define XB_MAX_BULK_STAGES 8

/* Whether the kernels were compiled with bulk copies, for the GPUs that have them. */
bool xb_has_bulk_kernel(void);

/* A paced or duplex launch has 16-byte words, and this unroll. */
#define XB_PACED_UNROLL 4

/* How far the download of a duplex launch may be ahead of its share. */
#define XB_DUPLEX_LEAD_BYTES (64 << 10)

/* The shared memory that the stream kernel takes for itself. */
#define XB_STREAM_OWN_SHARED_BYTES 128

enum xb_stream_form {
    XB_LOADS_AND_STORES,
    XB_IN_BULK, /* every job has one source, and `stages` */
    XB_PACED,   /* there is one job, which has a pace */
    XB_DUPLEX   /* there are two jobs, and the download keeps in step with the upload */
};

struct xb_stream_launch {
    struct xb_stream_arguments arguments;
    uint32_t blocks;
    uint32_t threads;
    uint32_t shared_bytes;
    uint32_t word_size; /* float32 words an access: 1, 2 or 4 */
    uint32_t unroll;    /* 1 to 8, 16 or 32 */
    enum xb_stream_form form;
    bool plain;     /* every job has this `shape` and `streaming`, and wave order UWC */
    bool mixed;     /* as `plain`, but the shapes differ and none is a sum */
    bool streaming; /* of both loads and stores, or else of neither */
    uint8_t shape;
};

/* Loads the kernel ahead of its launch. A later load would wait for the gate's kernel to end. */
rt_error xb_load_stream(const struct xb_stream_launch *launch);
rt_error xb_launch_stream(const struct xb_stream_launch *launch, rt_stream stream);

/* ---- The copy in which each block moves one tile ---- */

/* The addresses and lengths are multiples of 16. */
struct xb_tile_arguments {
    const char *source;
    char *destination;
    uint64_t bytes;
    uint32_t tile_bytes;
};

struct xb_tile_launch {
    struct xb_tile_arguments arguments;
    uint32_t blocks;
    uint32_t threads;
    uint32_t unroll; /* 1 or 2 */
};

/* With `only_load`, it only loads the kernel. */
rt_error xb_launch_tiles(const struct xb_tile_launch *tiles, bool only_load, rt_stream stream);

/* ---- The kernel of `gather` and `scatter` ---- */

struct xb_blocks_arguments {
    char *source;
    char *destination;
    const uint32_t *places; /* of each block, counted in blocks */
    uint32_t blocks;
    uint32_t block_bytes;
    bool gathers; /* the places are the source's, and otherwise the destination's */
};

struct xb_blocks_launch {
    struct xb_blocks_arguments arguments;
    uint32_t grid;       /* its blocks of threads */
    uint32_t word_bytes; /* 4 or 16, which divides the addresses and `block_bytes` */
};

rt_error xb_launch_blocks(const struct xb_blocks_launch *blocks, bool only_load, rt_stream stream);

/* ---- The kernels of untimed work ---- */

/* What one device's gate kernel reports, in coherent host memory. */
struct xb_gate_status {
    uint32_t waiting; /* set to the epoch when the kernel starts */
    uint32_t expired; /* set to the epoch if the kernel times out */
    uint64_t opened_tick;
};

struct xb_gate_arguments {
    const uint32_t *signal;
    struct xb_gate_status *status;
    uint32_t epoch;
    uint64_t timeout_ticks;
};

/* Holds up the stream until *signal equals the epoch, or the time-out passes. */
rt_error xb_launch_gate(struct xb_gate_arguments arguments, rt_stream stream);

/* Writes the smallest step that the kernels' clock was seen to take, or 0 if it stood still. */
rt_error xb_launch_clock_step(uint64_t *ticks, rt_stream stream);

struct xb_readings_arguments {
    uint64_t *ticks;
    uint32_t count;
};

/* Writes the ticks between two readings of the clock that have `count` others between them. */
rt_error xb_launch_readings(struct xb_readings_arguments arguments, rt_stream stream);

struct xb_pattern_arguments {
    struct xb_pattern pattern; /* its bytes must be in device memory */
    uint32_t *words;
    uint64_t count;
    /* NULL to write the pattern. Otherwise in device memory, with `first_wrong` all ones. */
    struct xb_pattern_match *comparison;
    uint64_t first; /* the index of words[0] in the pattern */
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

/* What a block reports, in host memory. */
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

/* Most fields are copies of those of the same names in struct xb_job and its `work`. */
struct xb_op_arguments {
    enum xb_op op;
    uint32_t passes;
    char *source; /* the job's first source and destination, or NULL */
    char *destination;
    uint64_t bytes;
    uint64_t operation_bytes;
    union xb_op_options options;
    uint64_t parameters[XB_OP_PARAMETERS];
    /* For `pingpong`, whose launch has a block for each of its jobs. */
    struct xb_pingpong_half *halves;
    struct xb_op_sums *sums; /* one for each block */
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

/* Launches the op's kernel on the current device. With `only_load`, it only loads the kernel. */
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
