#include "plan/yaml/absent_devices.h"

#include "base/number.h"
#include "plan/check/devices.h"

static bool was_given(const struct xb_plan *plan, int index)
{
    for (size_t p = 0; p < plan->parameter_count; p++) {
        int64_t number = 0;
        xb_error ignored;

        if (plan->parameters[p].origin > XB_ORIGIN_PRESET &&
            xb_parse_integer(plan->parameters[p].value, &number, &ignored) == XB_OK &&
            number == index)
            return true;
    }
    return false;
}

static bool is_absent(const struct xb_builder *builder, const struct xb_test *test, bool is_gpu,
                      int index)
{
    return index >= xb_devices_of(builder->machine, test->settings, is_gpu).visible &&
           !was_given(builder->plan, index);
}

static bool names_absent_device(const struct xb_builder *builder, const struct xb_test *test,
                                const struct xb_transfer *transfer)
{
    for (uint32_t end = 0; end < xb_transfer_endpoint_count(transfer); end++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, end);

        if (is_absent(builder, test, xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU,
                      memory.index))
            return true;
    }
    return !xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK) &&
           is_absent(builder, test, xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU),
                     transfer->executor.index);
}

/* Every rank must keep a test that they share, and a limit must be seen to have judged nothing. */
static bool is_for_absent_device(const struct xb_builder *builder, const struct xb_test *test)
{
    if (!test->skip_reason || test->is_shared || xb_test_has_limits(test))
        return false;
    for (size_t t = 0; t < test->transfer_count; t++)
        if (names_absent_device(builder, test, &test->transfers[t]))
            return true;
    return test->has_no_device;
}

void xb_drop_absent_devices(struct xb_builder *builder)
{
    struct xb_plan *plan = builder->plan;
    size_t kept = 0;

    /* TransferBench's tables have a place for every test. */
    if (!plan->preset || plan->settings->dialect == XB_DIALECT_TRANSFERBENCH ||
        builder->machine->lost_gpu_count > 0 || plan->test_count == 0)
        return;
    for (size_t t = 0; t < plan->test_count; t++)
        if (!is_for_absent_device(builder, &plan->tests[t]))
            plan->tests[kept++] = plan->tests[t];
    plan->test_count = XB_GREATER(kept, 1);
}
