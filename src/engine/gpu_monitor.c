#include "engine/gpu_monitor.h"

#include "machine/topology/pcie.h"
#include "model/throttle.h"

#define LOOK_EVERY_NS (XB_NS_PER_S / 10)

void xb_gpu_monitor_open(struct xb_gpu_monitor *monitor, const struct xb_stage *stage)
{
    bool used[XB_MAX_GPUS] = {false};

    *monitor = (struct xb_gpu_monitor){.due_ns = xb_now_ns() + LOOK_EVERY_NS};
    for (size_t j = 0; j < stage->job_count + stage->partner_count; j++) {
        struct xb_job *job = &stage->jobs[j];

        if (xb_executor_on(job->executor.kind, XB_DEVICE_GPU) && !job->remote_executor)
            used[job->executor.index] = true;
        for (uint32_t end = 0; end < xb_job_endpoint_count(job); end++) {
            const struct xb_memory memory = xb_job_endpoint(job, end)->memory;

            if (xb_memory_on_gpu(memory.kind) &&
                !xb_is_remote(&stage->result->transfers[job->transfer].transfer, end))
                used[memory.index] = true;
        }
    }
    for (int g = 0; g < stage->session->machine->gpus.count; g++)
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
    if (session->helper.pid > 0 || session->pes.children[0].pid > 0 || set->shared_with_ranks)
        state.other_processes = 0;
    return state;
}

static void look(struct xb_gpu_state_record *gpu_states, size_t count, const struct xb_stage *stage)
{
    for (size_t s = 0; s < count; s++) {
        const struct xb_gpu_state seen = state_of(stage->session, gpu_states[s].gpu);
        const char *reason = xb_gravest_throttle(seen.throttles);

        merge(&gpu_states[s].state, seen);
        if (reason)
            xb_note(&stage->result->notes, "GPU %d was throttled by %s", gpu_states[s].gpu, reason);
    }
}

void xb_gpu_monitor_poll(struct xb_gpu_monitor *monitor, const struct xb_stage *stage)
{
    /* A check may leave the GPUs idle for long, so a brief test is looked at before it. */
    if (xb_now_ns() < monitor->due_ns && (monitor->has_looked || !stage->will_check))
        return;
    look(monitor->gpu_states, monitor->count, stage);
    monitor->has_looked = true;
    monitor->due_ns = xb_now_ns() + LOOK_EVERY_NS;
}

xb_status xb_gpu_monitor_report(const struct xb_gpu_monitor *monitor, const struct xb_stage *stage,
                                xb_error *error)
{
    if (monitor->count == 0)
        return XB_OK;

    struct xb_gpu_state_record *gpu_states =
        xb_arena_copy(stage->arena, monitor->gpu_states, monitor->count, sizeof *gpu_states);

    if (!gpu_states)
        return XB_OUT_OF_MEMORY(error);
    if (!monitor->has_looked)
        look(gpu_states, monitor->count, stage);
    stage->result->gpu_states = gpu_states;
    stage->result->gpu_state_count = monitor->count;
    return XB_OK;
}
