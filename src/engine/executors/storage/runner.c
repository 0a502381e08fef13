#include "engine/executors/registry.h"

static xb_status open_storage(const struct xb_executor_context *context,
                              struct xb_runner_slot *slot, xb_error *error)
{
    (void)context;
    (void)slot;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "executor F cannot run yet");
}

const struct xb_runner_class xb_storage_runner = {.id = XB_RUNNER_STORAGE, .open = open_storage};
