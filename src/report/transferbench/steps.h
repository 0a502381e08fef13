/* The times of an op's steps, for the presets whose tests each have one transfer. */
#ifndef XB_REPORT_TRANSFERBENCH_STEPS_H
#define XB_REPORT_TRANSFERBENCH_STEPS_H

#include "report/transferbench/layouts.h"

/* One step's time in each timed iteration. */
struct xb_tb_steps {
    double *ns;     /* in the sink's arena */
    size_t count;   /* 0 unless the test passed */
    double tick_ns; /* of the clock that `clocks` read; NaN if it is not known */
};

static inline bool xb_tb_runs_op(const struct xb_test_result *test, enum xb_op op)
{
    return test->transfer_count > 0 && test->transfers[0].transfer.op == op;
}

/* The test must have a transfer. */
struct xb_tb_steps xb_tb_steps_of(const struct xb_tb *tb, const struct xb_test_result *test,
                                  size_t step);
/* NaN if there are none. */
double xb_tb_mean_step(struct xb_tb_steps steps);
/* The most timed iterations that any test of that op has. */
size_t xb_tb_most_iterations(const struct xb_tb *tb, enum xb_op op);

#endif
