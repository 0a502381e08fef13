/* How the real kernels, compiled for the host, reach the simulator. */
#ifndef XB_PLUGINS_GPU_SIM_LAUNCH_H
#define XB_PLUGINS_GPU_SIM_LAUNCH_H

#include "plugins/gpu/kernels/load.h"

#ifdef __cplusplus
extern "C" {
#endif

/* From this size on, the simulator takes short cuts with copies and pages, to save time. */
enum { SIM_LARGE_BYTES = 4 << 20 };

/* The simulator must know a kernel's arguments, to check its pointers and to time its traffic. */
enum sim_kernel {
    SIM_GATE,
    SIM_CLOCK_STEP,
    SIM_READINGS,
    SIM_PATTERN,
    SIM_STREAM,
    SIM_TILES,
    SIM_BLOCKS,
    SIM_OP,
    SIM_EMPTY,
    SIM_LOAD
};

struct sim_launch {
    enum sim_kernel kind;
    void (*kernel)(void);
    void (*run_thread)(const struct sim_launch *launch); /* calls `kernel` with its true type */
    union {
        struct xb_gate_arguments gate;
        uint64_t *ticks;
        struct xb_readings_arguments readings;
        uint32_t *counter;
        struct xb_pattern_arguments pattern;
        struct xb_stream_arguments stream;
        struct xb_tile_arguments tiles;
        struct xb_blocks_arguments blocks;
        struct xb_op_arguments op;
        struct xb_load_arguments load;
    } arguments;
    unsigned blocks;
    unsigned threads;
    unsigned shared_bytes;
};

simError_t simLaunch(const struct sim_launch *launch, simStream_t stream);

/*
 * The GPU thread that is running. Threads run to their end one after another, so none can wait for
 * another. The stream kernel therefore gets one thread for each block, or one for each warp if its
 * sub-executors are warps.
 */
struct sim_thread {
    unsigned block;
    unsigned blocks;
    unsigned thread;
    unsigned threads;
    unsigned unit;
    unsigned xcc;
    uint64_t cycles;
    uint64_t clock;
    uint64_t clock_step;   /* added at each reading */
    uint64_t fenced_clock; /* when its transfer's traffic has all arrived */
    bool is_rerun;         /* an earlier run of this launch may have stored later flags */
};

extern struct sim_thread sim_thread;

#ifdef __cplusplus
}
#endif

#endif
