/* The faults and the noise that depend on the test in hand. */
#include "plugins/gpu/sim/state.h"
#include "plugins/gpu/vendor.h"

static const double OUTLIER_CHANCE = 0.02;

static double draw(int device)
{
    /* Keys below 2^32 are the links' own. */
    return sim_lot(&sim.model, (sim.assignments << 40) + ((uint64_t)(device + 1) << 32) +
                                   sim.devices[device].draws++);
}

void sim_add_jitter(struct sim_op *op, int device)
{
    for (size_t f = 0; op->faulty && sim.model.noise > 0 && f < op->flow_count; f++) {
        op->flows[f].bytes_left *= 1 + sim.model.noise / 2 * draw(device);
        if (draw(device) < OUTLIER_CHANCE)
            op->flows[f].bytes_left *= 1.5 + draw(device);
    }
}

void sim_use_node(struct sim_flow *flow, int device, const void *data, bool to_data)
{
    const struct sim_allocation *allocation = sim_find(data);

    if (device != SIM_HOST && allocation && (allocation->home_of >> device & 1))
        sim_use_home_node(flow, &sim.model, device, to_data);
}

static void learn_node(const struct xb_gpu_set *gpus, const int *gpu_nodes,
                       const struct xb_region *region)
{
    struct sim_allocation *allocation = sim_find(region->data);
    const struct xb_memory memory = region->memory;
    const int node = xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU
                         ? gpu_nodes[memory.index]
                         : memory.index;

    for (int g = 0; allocation && g < gpus->count; g++)
        if (gpu_nodes[g] == node)
            allocation->home_of |= UINT64_C(1) << gpus->gpus[g].physical;
}

static uint64_t card_bit(const struct xb_gpu_set *gpus, int gpu)
{
    return UINT64_C(1) << sim.model.cards[gpus->gpus[gpu].physical];
}

/* A link is alone if its two cards are the only `cards` with peer traffic. */
static void flake(uint64_t cards, bool is_trial)
{
    for (int a = 0; a < XB_MAX_GPUS; a++) {
        for (int b = 0; b < XB_MAX_GPUS; b++) {
            unsigned *faults = &sim.model.pair_faults[a][b];

            *faults &= ~(unsigned)SIM_FLAKING;
            if (!(*faults & SIM_FLAKY) || cards != (UINT64_C(1) << a | UINT64_C(1) << b))
                continue;
            *faults |= SIM_FLAKING;
            if (!is_trial)
                *faults &= ~(unsigned)SIM_FLAKY;
        }
    }
}

void xb_vendor_foresee(const struct xb_gpu_set *gpus, const struct xb_runner_params *params)
{
    uint64_t peering = 0;

    sim_enter();
    for (size_t j = 0; j < params->job_count; j++) {
        struct xb_job *job = params->jobs[j];
        uint64_t cards = card_bit(gpus, job->executor.index);

        for (uint32_t end = 0; end < xb_job_endpoint_count(job); end++) {
            const struct xb_region *region = xb_job_endpoint(job, end);

            if (xb_memory_on_host(region->memory.kind))
                learn_node(gpus, params->gpu_nodes, region);
            else
                cards |= card_bit(gpus, region->memory.index);
        }
        peering |= __builtin_popcountll(cards) > 1 ? cards : 0;
    }
    flake(peering, params->is_trial);
    /* So a test's noise does not depend on how many samples those before it had time for. */
    sim.assignments++;
    for (int d = 0; d < XB_MAX_GPUS; d++)
        sim.devices[d].draws = 0;
    sim_leave(simSuccess);
}
