#include "report/transferbench/steps.h"

struct xb_tb_steps xb_tb_steps_of(const struct xb_tb *tb, const struct xb_test_result *test,
                                  size_t step)
{
    const struct xb_transfer_result *row = &test->transfers[0];
    struct xb_tb_steps steps = {xb_arena_alloc(&tb->sink->arena, row->run_count, sizeof(double)), 0,
                                NAN};

    if (!steps.ns || test->outcome != XB_OUTCOME_OK || step >= row->step_count)
        return steps;
    for (const struct xb_op_run *run = row->runs; run < row->runs + row->run_count; run++) {
        if (!run->warm_up)
            steps.ns[steps.count++] = run->counts.step_ns[step];
        steps.tick_ns = xb_known(run->counts.tick_ns);
    }
    return steps;
}

double xb_tb_mean_step(struct xb_tb_steps steps)
{
    double sum = 0;

    for (size_t s = 0; s < steps.count; s++)
        sum += steps.ns[s];
    return steps.count > 0 ? sum / (double)steps.count : NAN;
}

size_t xb_tb_most_iterations(const struct xb_tb *tb, enum xb_op op)
{
    size_t most = 0;

    for (size_t t = 0; t < tb->result->test_count; t++)
        if (xb_tb_runs_op(&tb->result->tests[t], op))
            most = XB_GREATER(most, xb_tb_steps_of(tb, &tb->result->tests[t], 0).count);
    return most;
}
