/* Reading the clocks, throttling and PCIe links of a test's GPUs, between its iterations. */
#ifndef XB_ENGINE_MEASURE_GPU_MONITOR_H
#define XB_ENGINE_MEASURE_GPU_MONITOR_H

#include "engine/jobs.h"
#include "engine/loader.h"
#include "result/result.h"

/* The caller sets the first four fields, and zeroes the rest. */
struct xb_gpu_monitor {
    const struct xb_gpu_set *gpus;
    const struct xb_plugin *plugin;
    struct xb_notes *notes;
    bool has_helpers;                                   /* processes of our own use the GPUs too */
    struct xb_gpu_state_record gpu_states[XB_MAX_GPUS]; /* ascending by GPU */
    size_t count;
    int64_t due_ns;
    bool has_read;
};

/* Starts to watch the GPUs that execute the jobs, or hold their memory. */
void xb_gpu_monitor_start(struct xb_gpu_monitor *monitor, const struct xb_jobs *jobs);

/*
 * Call this right after each iteration, saying whether its data will be checked. It reads the
 * GPUs ten times a second at most, and notes any throttling.
 */
void xb_gpu_monitor_poll(struct xb_gpu_monitor *monitor, bool is_checked);

xb_status xb_gpu_monitor_report(struct xb_gpu_monitor *monitor, struct xb_test_result *test,
                                struct xb_arena *arena, xb_error *error);

#endif
