#include "engine/measure/gpu_monitor.h"

#include "machine/topology/pcie.h"
#include "model/throttle.h"

#define READ_EVERY_NS (XB_NS_PER_S / 10)

void xb_gpu_monitor_open(struct xb_gpu_monitor *monitor, const struct xb_test_context *context)
{
    bool used[XB_MAX_GPUS] = {false};

    *monitor = (struct xb_gpu_monitor){.due_ns = xb_now_ns() + READ_EVERY_NS};
    for (size_t j = 0; j < context->job_count + context->partner_count; j++) {
        struct xb_job *job = &context->jobs[j];

        if (xb_executor_on(job->executor.kind, XB_DEVICE_GPU) && !job->remote_executor)
            used[job->executor.index] = true;
        for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(job); endpoint++) {
            const struct xb_memory memory = xb_job_endpoint(job, endpoint)->memory;

            if (xb_memory_on_gpu(memory.kind) &&
                !xb_is_remote(&context->result->transfers[job->transfer].transfer, endpoint))
                used[memory.index] = true;
        }
    }
    for (int g = 0; g < context->session->machine->gpus.count; g++)
        if (used[g])
            monitor->gpu_states[monitor->count++].gpu = g;
}

static void merge(struct xb_gpu_state *kept, struct xb_gpu_state seen)
{
    if (seen.clock_mhz > 0 && (kept->clock_mhz == 0 || seen.clock_mhz < kept->clock_mhz))
        kept->clock_mhz = seen.clock_mhz;
    kept->throttles |= seen.throttles;
    /* A GPU that rests slows and narrows its link, so only the best says how it trained. */
    kept->pcie.generation = XB_GREATER(kept->pcie.generation, seen.pcie.generation);
    kept->pcie.lanes = XB_GREATER(kept->pcie.lanes, seen.pcie.lanes);
    kept->other_processes = XB_GREATER(kept->other_processes, seen.other_processes);
}

static struct xb_gpu_state state_of(const struct xb_session *session, int gpu)
{
    const struct xb_gpu_set *set = &session->machine->gpus;
    struct xb_gpu_state state = session->plugin.ops->state(session->plugin.backend, gpu);

    if (state.pcie.generation == 0 && !set->simulated)
        state.pcie = xb_pcie_negotiated(&set->gpus[gpu]);
    /* In a container, our own second processes cannot be told from strangers. */
    if (session->helper.pid > 0 || session->nvshmem.children[0].pid > 0 || set->shared_with_ranks)
        state.other_processes = 0;
    return state;
}

static void read_states(struct xb_gpu_state_record *gpu_states, size_t count,
                        const struct xb_test_context *context)
{
    for (size_t s = 0; s < count; s++) {
        const struct xb_gpu_state seen = state_of(context->session, gpu_states[s].gpu);
        const char *reason = xb_gravest_throttle(seen.throttles);

        merge(&gpu_states[s].state, seen);
        if (reason)
            xb_note(&context->result->notes, "GPU %d was throttled by %s", gpu_states[s].gpu,
                    reason);
    }
}

void xb_gpu_monitor_poll(struct xb_gpu_monitor *monitor, const struct xb_test_context *context)
{
    /* A check may leave the GPUs idle for long, so a brief test is looked at before it. */
    if (xb_now_ns() < monitor->due_ns && (monitor->has_read || !context->will_check))
        return;
    read_states(monitor->gpu_states, monitor->count, context);
    monitor->has_read = true;
    monitor->due_ns = xb_now_ns() + READ_EVERY_NS;
}

xb_status xb_gpu_monitor_report(const struct xb_gpu_monitor *monitor,
                                const struct xb_test_context *context, xb_error *error)
{
    if (monitor->count == 0)
        return XB_OK;

    struct xb_gpu_state_record *gpu_states =
        xb_arena_copy(context->arena, monitor->gpu_states, monitor->count, sizeof *gpu_states);

    if (!gpu_states)
        return XB_OUT_OF_MEMORY(error);
    if (!monitor->has_read)
        read_states(gpu_states, monitor->count, context);
    context->result->gpu_states = gpu_states;
    context->result->gpu_state_count = monitor->count;
    return XB_OK;
}
