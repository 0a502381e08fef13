#include "engine/measure/loads.h"

void xb_stop_loads(const struct xb_scheduler *scheduler)
{
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner *runner = &scheduler->slots[s].runner;

        if (runner->ops && runner->ops->stop_loads)
            runner->ops->stop_loads(runner->state);
    }
}

void xb_count_loads(const struct xb_scheduler *scheduler)
{
    const struct xb_jobs *jobs = &scheduler->context->jobs;
    struct xb_span others = XB_EMPTY_SPAN;

    for (const struct xb_job *job = jobs->items; job < jobs->items + jobs->count; job++)
        if (job->op != XB_OP_LOAD && !job->remote_executor)
            others = xb_span_hull(others, job->seen.busy);
    for (size_t s = 0; s < scheduler->slot_count; s++) {
        const struct xb_runner *runner = &scheduler->slots[s].runner;

        if (runner->ops->count_loads)
            runner->ops->count_loads(runner->state, others);
    }
}
