/* Detecting that the operating system paused the process during an iteration. */
#ifndef XB_ENGINE_MEASURE_DISTURBANCE_H
#define XB_ENGINE_MEASURE_DISTURBANCE_H

#include "base/stop_detector.h"
#include "engine/jobs.h"
#include "machine/resources.h"

/* From the mildest to the gravest. */
enum xb_disturbance {
    XB_UNDISTURBED,
    XB_POLLING_THROTTLED, /* the CPU quota delayed only the polling of work that GPUs time */
    XB_WORK_THROTTLED,    /* the CPU quota delayed work that a CPU does or times */
    XB_STOPPED            /* the process was stopped or frozen */
};

/* How often one sample is tried before its disturbance is taken to be lasting. */
enum { XB_SAMPLE_TRIES = 5 };

/* An iteration this short cannot have held a stop, and a system call beside it would slow it. */
enum { XB_BRIEF_ITERATION_NS = 100000 };

struct xb_disturbance_monitor {
    const struct xb_stop_detector *detector;
    const struct xb_quota *quota;
    bool depends_on_cpu; /* some figure of the test does */
    int64_t began_ns;
    int64_t stops; /* the detector's latest reading */
    uint64_t throttled_periods;
};

struct xb_disturbance_monitor xb_disturbance_monitor_for(const struct xb_jobs *jobs,
                                                         const struct xb_stop_detector *detector,
                                                         const struct xb_quota *quota);

/*
 * Call these around an iteration, but outside its timed region, since they may read files. A stop
 * between two iterations is charged to the next one that is not brief.
 */
void xb_disturbance_begin(struct xb_disturbance_monitor *monitor);
enum xb_disturbance xb_disturbance_end(struct xb_disturbance_monitor *monitor);

/* For a test that has no clean sample: returns XB_ERROR_UNAVAILABLE, and describes the cause. */
xb_status xb_disturbance_explain(const struct xb_quota *quota, enum xb_disturbance disturbance,
                                 xb_error *error);

#endif
