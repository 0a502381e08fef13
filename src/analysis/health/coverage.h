#include "analysis/health/judge.h"
#include "plan/plan.h"

static inline void xb_check_coverage(const struct xb_measured_paths *paths,
                                     const struct xb_references *references,
                                     const struct xb_plan *plan, bool is_incomplete,
                                     struct xb_result *result)
{
    const struct xb_health_request request = {
        plan->settings, plan->judge_is_implied,
        xb_plan_gpus_without_access(plan, &result->machine->gpus, false),
        xb_plan_gpus_without_access(plan, &result->machine->gpus, true)};

    xb_assess_coverage(paths, references, &request, is_incomplete, result);
}
