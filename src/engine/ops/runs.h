/* The iterations of a job that counts operations, and the figures that follow from them. */
#ifndef XB_ENGINE_OPS_RUNS_H
#define XB_ENGINE_OPS_RUNS_H

#include "result/result.h"

/* Starts zeroed. */
struct xb_runs {
    struct xb_op_run *items; /* the first XB_MAX_OP_RUNS */
    size_t count;
    size_t capacity;
    struct xb_series bytes; /* of one pass. These three cover the timed iterations. */
    struct xb_series rate;
    struct xb_series latency;
};

/* `limit` is that of struct xb_series. Both return false if memory ran out. */
bool xb_runs_add(struct xb_runs *runs, const struct xb_job *job, bool warm_up, size_t limit);
/* Completes a transfer whose measure has its times. */
bool xb_runs_report(const struct xb_runs *runs, const struct xb_job *job,
                    struct xb_transfer_result *row, struct xb_arena *arena);
void xb_runs_free(struct xb_runs *runs);

#endif
