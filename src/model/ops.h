/* The ops: what a transfer can do, and the options that say how. */
#ifndef XB_MODEL_OPS_H
#define XB_MODEL_OPS_H

#include "model/collective.h"
#include "model/executors.h"
#include "model/storage.h"

/* Sources, and destinations, of one transfer. */
#define XB_MAX_ENDPOINTS 16

enum xb_op {
    XB_OP_STREAM,
    XB_OP_ACCESS,
    XB_OP_CHASE,
    XB_OP_GET,
    XB_OP_PINGPONG,
    XB_OP_PIN,
    XB_OP_LAUNCH,
    XB_OP_CLOCKS,
    XB_OP_GATHER,
    XB_OP_SCATTER,
    XB_OP_LOAD,
    XB_OP_COLLECTIVE,
    XB_OPS
};

struct xb_op_class {
    const char *name;
    const char *operation; /* what it counts: "load", "lap"; NULL for `stream` */
    bool has_rate;         /* in GB/s; for one transfer, ask xb_has_rate */
    bool has_latency;      /* its operations run one after another, so each has a time of its own */
    bool implies_memory;   /* a plan may leave out its memory, which is that of its executor */
};

const struct xb_op_class *xb_op_class(enum xb_op op);

static inline const char *xb_op_name(enum xb_op op)
{
    return xb_op_class(op)->name;
}

static inline bool xb_moves_blocks(enum xb_op op)
{
    return op == XB_OP_GATHER || op == XB_OP_SCATTER;
}

/* Whether the op moves each byte once a pass, so that `cold`, `buffers` and `byte_offset` apply. */
static inline bool xb_moves_buffers(enum xb_op op)
{
    return op == XB_OP_STREAM || xb_moves_blocks(op);
}

/* Whether the op's blocks lie at random places in that endpoint. The source is endpoint 0. */
static inline bool xb_is_scattered(enum xb_op op, uint32_t endpoint)
{
    return op == (endpoint == 0 ? XB_OP_GATHER : XB_OP_SCATTER);
}

/* model/places.h says how the blocks are spread over their places. */
#define XB_PLACES_PER_BLOCK 3
#define XB_MAX_BLOCKS 4194304

/* How much of an endpoint's buffer a transfer of that many bytes extends over. */
static inline uint64_t xb_endpoint_bytes(enum xb_op op, uint32_t endpoint, uint64_t bytes)
{
    return xb_is_scattered(op, endpoint) ? XB_PLACES_PER_BLOCK * bytes : bytes;
}

/* What a stream transfer does, which follows from how many endpoints it has. */
enum xb_shape {
    XB_SHAPE_FILL,      /* no source */
    XB_SHAPE_READ,      /* no destination */
    XB_SHAPE_COPY,      /* one of each */
    XB_SHAPE_BROADCAST, /* one source, several destinations */
    XB_SHAPE_SUM        /* several sources */
};

enum xb_shape xb_shape_of(uint32_t source_count, uint32_t destination_count);
const char *xb_shape_name(enum xb_shape shape);

/* The timed steps of one operation, for an op that has several. */
#define XB_MAX_STEPS 8

/* The numbers that an op's handler can pass to its kernel or routine. */
#define XB_OP_PARAMETERS 6

/* The indices of those parameters, for each op. */
enum { XB_ACCESS_BIAS };
enum { XB_CHASE_START, XB_CHASE_LOADS, XB_CHASE_WARMS }; /* START is a byte offset */
enum { XB_PINGPONG_FIRST, XB_PINGPONG_SERVES }; /* the first flag is an untimed handshake */
enum { XB_CLOCKS_BLOCKS };
enum { XB_LOAD_IS_ALONE }; /* this rank executes nothing but loads in the test */

/* The steps of `launch` and of `clocks`, which are not parts of an operation but figures of it. */
enum { XB_BY_EVENTS, XB_BY_HOST };
enum { XB_LEAST_DELTA, XB_MEAN_DELTA, XB_GREATEST_DELTA, XB_READING_COST };

/* Numbers and choices are all int64_t, so that setting rows can fill them. */

struct xb_stream_options {
    double pace_gb_per_s;    /* 0 for as fast as it can */
    struct xb_io_options io; /* for executor F only */
};

enum xb_access_pattern { XB_SEQUENTIAL, XB_RANDOM };
enum xb_access_operation { XB_ACCESS_READ, XB_ACCESS_WRITE, XB_ACCESS_CAS };

struct xb_access_options {
    int64_t pattern;   /* enum xb_access_pattern */
    int64_t operation; /* enum xb_access_operation */
    int64_t item_bytes;
    int64_t tile;
    int64_t block_size;
    int64_t loop_length;
    int64_t target_cycles;
    bool misaligned;
};

struct xb_chase_options {
    int64_t loads; /* or XB_AUTO */
    int64_t stride;
    bool bulk; /* each load is a bulk copy of XB_BULK_LOAD_BYTES to shared memory */
};

#define XB_BULK_LOAD_BYTES 16

enum xb_get_scope { XB_SCOPE_THREAD, XB_SCOPE_WARP, XB_SCOPE_BLOCK };
enum xb_get_via { XB_VIA_POINTER, XB_VIA_IPC, XB_VIA_NVSHMEM };

struct xb_get_options {
    int64_t scope; /* enum xb_get_scope */
    int64_t via;   /* enum xb_get_via */
    int64_t gets;
    int64_t block_size;
};

#define XB_DEFAULT_STALL_SECONDS 2

#define XB_SAME_RANK (-1)

/* The executor of a ping-pong's other half. */
struct xb_partner {
    struct xb_executor executor;
    int rank; /* XB_SAME_RANK if it is that of this half */
};

/* "G1", or "R1G1" on another rank. */
struct xb_name xb_partner_name(struct xb_partner partner);

/* The executor writes the destination and watches the source. Its partner does the reverse. */
struct xb_pingpong_options {
    int64_t laps;
    double stall_seconds;
    struct xb_partner partner;
    bool has_idle_source; /* its config line names a source, which a flag does not need */
};

enum xb_pin_method {
    XB_PIN_MLOCK,
    XB_PIN_REGISTER,
    XB_PIN_VMM,
    XB_PIN_IPC,
    XB_PIN_DMABUF,
    XB_PIN_GDRCOPY
};
enum xb_pin_allocator { XB_ALLOCATOR_MALLOC, XB_ALLOCATOR_VMM };

struct xb_pin_options {
    int64_t method;    /* enum xb_pin_method */
    int64_t allocator; /* enum xb_pin_allocator */
    int64_t gpu;       /* that host memory is registered with */
};

struct xb_launch_options {
    int64_t launches; /* 0 for the pair of events alone */
    int64_t block_size;
};

struct xb_clocks_options {
    int64_t blocks; /* 0 for one on each XCC, or else on each compute unit */
    int64_t readings;
    int64_t timed_readings; /* in the loop that finds the cost of one */
    int64_t xcc_mask;       /* a bit for each XCC whose readings are not compared */
    bool barrier;
};

/* Of `gather` and `scatter`. */
struct xb_blocks_options {
    int64_t block_bytes;
    int64_t blocks; /* 0 for as many as fit in the transfer's size */
};

enum xb_load_work { XB_LOAD_COMPUTE, XB_LOAD_MEMORY };

struct xb_load_options {
    int64_t work;   /* enum xb_load_work */
    double percent; /* of the GPU's compute units; 0 if `sub_executors` gives their number */
    double duration_ms;
};

/* Plain data, with no pointers: it is copied into results and into kernels' arguments. */
union xb_op_options {
    struct xb_stream_options stream;
    struct xb_access_options access;
    struct xb_chase_options chase;
    struct xb_get_options get;
    struct xb_pingpong_options pingpong;
    struct xb_pin_options pin;
    struct xb_launch_options launch;
    struct xb_clocks_options clocks;
    struct xb_blocks_options blocks;
    struct xb_load_options load;
    struct xb_collective_options collective;
};

/* Whether the work is arithmetic, whose rate is in GFLOP/s. */
static inline bool xb_computes(enum xb_op op, const union xb_op_options *options)
{
    return op == XB_OP_LOAD && options->load.work == XB_LOAD_COMPUTE;
}

/* Whether the work has a rate in GB/s. */
static inline bool xb_has_rate(enum xb_op op, const union xb_op_options *options)
{
    return xb_op_class(op)->has_rate && !xb_computes(op, options);
}

#endif
