#include "engine/executors/registry.h"

#include "engine/executors/cpu/runner.h"

extern const struct xb_runner_class xb_storage_runner, xb_rdma_runner, xb_mpi_runner;

static xb_status open_gpu(const struct xb_executor_context *context, struct xb_runner_slot *slot,
                          xb_error *error)
{
    const struct xb_plugin *plugin = context->plugin;

    if (!slot->params.tuning->use_events)
        slot->late_poll_note =
            "no CPU thread is free to watch the GPUs, so their host-clock times may be too long";
    return plugin->ops->open_runner(plugin->backend, &slot->params, &slot->runner, error);
}

static const struct xb_runner_class gpu_runner = {
    .id = XB_RUNNER_GPU, .open = open_gpu, .is_gated = true};

static xb_status open_cpu(const struct xb_executor_context *context, struct xb_runner_slot *slot,
                          xb_error *error)
{
    return xb_cpu_runner_open(context->machine, &slot->params, &slot->runner,
                              &slot->occupies_caller, error);
}

static const struct xb_runner_class cpu_runner = {.id = XB_RUNNER_CPU,
                                                  .open = open_cpu,
                                                  .check_tuning = xb_cpu_check_tuning,
                                                  .pins_threads = true};

/* In the order of release. The gated runner comes first, since its work is slowest to start. */
static const struct xb_runner_class *const runners[] = {
    &gpu_runner, &cpu_runner, &xb_rdma_runner, &xb_mpi_runner, &xb_storage_runner,
};

_Static_assert(XB_COUNT(runners) == XB_RUNNERS, "each enum xb_runner_id needs a row");

const struct xb_runner_class *xb_runner_at(size_t position)
{
    return runners[position];
}

const struct xb_runner_class *xb_runner_for(enum xb_executor_kind kind)
{
    for (size_t r = 0; r < XB_COUNT(runners); r++)
        if (runners[r]->id == xb_executor_class(kind)->runner)
            return runners[r];
    return NULL;
}
