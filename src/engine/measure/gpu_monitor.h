/* Watching the state of a test's GPUs, between its iterations. */
#ifndef XB_ENGINE_MEASURE_GPU_MONITOR_H
#define XB_ENGINE_MEASURE_GPU_MONITOR_H

#include "engine/measure/test_context.h"

struct xb_gpu_monitor {
    struct xb_gpu_state_record gpu_states[XB_MAX_GPUS]; /* ascending by GPU */
    size_t count;
    int64_t due_ns;
    bool has_read;
};

/* Finds the GPUs that execute the stage's jobs, or hold their memory. */
void xb_gpu_monitor_open(struct xb_gpu_monitor *monitor, const struct xb_test_context *context);

/* Call it right after each iteration. It looks ten times a second at most, and notes throttling. */
void xb_gpu_monitor_poll(struct xb_gpu_monitor *monitor, const struct xb_test_context *context);

/* Gives the test's result its gpu states. */
xb_status xb_gpu_monitor_report(const struct xb_gpu_monitor *monitor,
                                const struct xb_test_context *context, xb_error *error);

#endif
