#include "plan/plan.h"

#include <stdlib.h>

#include "plan/size_sweep.h"

void xb_plan_destroy(xb_plan *plan)
{
    if (!plan)
        return;
    xb_arena_free(&plan->arena);
    xb_settings_destroy(plan->settings);
    xb_notes_free(&plan->notes);
    for (size_t s = 0; s < plan->test_settings_count; s++)
        xb_settings_destroy(plan->test_settings[s]);
    free(plan->test_settings);
    free(plan->views);
    free(plan->tests);
    free(plan);
}

uint64_t xb_plan_count(const struct xb_plan *plan)
{
    uint64_t total = 0;

    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];
        uint64_t count = xb_size_count(test);

        if (test->lazy)
            count = test->lazy->count;
        if (count == 0 || __builtin_add_overflow(total, count, &total))
            return 0;
    }
    return total;
}
