/* What the operating system did to the process during an iteration, and what that spoils. */
#ifndef XB_ENGINE_MEASURE_DISTURBANCE_H
#define XB_ENGINE_MEASURE_DISTURBANCE_H

#include "engine/measure/test_context.h"

/* From the mildest to the gravest. */
enum xb_disturbance {
    XB_UNDISTURBED,
    XB_POLLING_THROTTLED, /* the quota held up only the host's view of work that GPUs timed */
    XB_WORK_THROTTLED,    /* it held up work that the CPU does or times */
    XB_STOPPED            /* the process was stopped or frozen */
};

/* How often one sample is tried before its disturbance is taken to be lasting. */
enum { XB_SAMPLE_TRIES = 5 };

/* An iteration that takes no longer held no stop, and a system call beside it would slow it. */
enum { XB_BRIEF_ITERATION_NS = 100000 };

struct xb_disturbance_counters {
    int64_t began_ns;
    int64_t stops; /* the stop detector's latest reading; the caller takes the first */
    uint64_t throttled_periods;
};

/*
 * Around an iteration, and outside its timed region, since they may read files. A stop between two
 * iterations is laid to the next that is not brief.
 */
void xb_disturbance_begin(const struct xb_session *session,
                          struct xb_disturbance_counters *counters);
enum xb_disturbance xb_disturbance_end(const struct xb_test_context *context,
                                       struct xb_disturbance_counters *counters);

/* Before a repeat: if work was throttled, sleeps until the whole quota is available again. */
void xb_disturbance_wait_out(const struct xb_session *session, enum xb_disturbance disturbance);

/* For a test that has no clean sample: returns XB_ERROR_UNAVAILABLE, with the cause. */
xb_status xb_disturbance_explain(const struct xb_session *session, enum xb_disturbance disturbance,
                                 xb_error *error);

#endif
