/* Dividing the rates of the simulated links and memories among the flows that use them. */
#include <math.h>

#include "plugins/gpu/sim/model.h"

/* A resource is a row and a card. Row PAIR + a holds the links from card a to the others. */
enum {
    MEMORY,
    TO_HOST,
    FROM_HOST,
    UP_ROOT_PORT,
    DOWN_ROOT_PORT,
    TO_FAR_NODE,
    FROM_FAR_NODE,
    TO_SWITCH,
    FROM_SWITCH,
    PAIR,
    ROWS = PAIR + XB_MAX_GPUS
};

/* These are fractions of the host link's rate. */
static const double FAR_FRACTION = 0.55;
static const double STAGED_FRACTION = 0.7;

struct usage {
    double spare;
    int unsettled; /* uses by flows whose rate is not yet settled */
};

static void use(struct sim_flow *flow, int row, int card)
{
    flow->resources[flow->resource_count++] = row * XB_MAX_GPUS + card;
}

void sim_use_memory(struct sim_flow *flow, const struct sim_model *model, int device)
{
    if (device != SIM_HOST)
        use(flow, MEMORY, model->cards[device]);
}

void sim_use_nearest_node(struct sim_flow *flow, const struct sim_model *model, int device,
                          bool to_host)
{
    if (model->faults[model->cards[device]] & SIM_FAR)
        use(flow, to_host ? TO_FAR_NODE : FROM_FAR_NODE, model->cards[device]);
}

void sim_use_link(struct sim_flow *flow, const struct sim_model *model, int from, int to,
                  bool direct)
{
    const int source = from == SIM_HOST ? SIM_HOST : model->cards[from];
    const int target = to == SIM_HOST ? SIM_HOST : model->cards[to];

    if (from == to)
        return;
    if (from != SIM_HOST && to != SIM_HOST && direct) {
        use(flow, PAIR + source, target);
        if (!(model->pair_faults[source][target] & SIM_STAGED)) {
            if (model->hardware->has_switch) {
                use(flow, TO_SWITCH, source);
                use(flow, FROM_SWITCH, target);
            }
            return;
        }
    }
    if (from != SIM_HOST) {
        use(flow, TO_HOST, source);
        use(flow, UP_ROOT_PORT, model->uplinks[source]);
    }
    if (to != SIM_HOST) {
        use(flow, FROM_HOST, target);
        use(flow, DOWN_ROOT_PORT, model->uplinks[target]);
    }
}

static double fault_factor(unsigned faults, unsigned causes, double fraction)
{
    return faults & causes ? fraction : 1;
}

static double noiseless_capacity(const struct sim_model *model, int row, int card)
{
    const struct sim_hardware *hardware = model->hardware;
    const unsigned own = model->faults[card];

    if (row == MEMORY)
        return hardware->memory_rate *
               fault_factor(own, SIM_WEAK | SIM_SLOW_MEMORY | SIM_BUSY, 0.5) *
               fault_factor(own, SIM_POWER | SIM_THERMAL, SIM_THROTTLED);
    if (row == TO_HOST || row == FROM_HOST)
        return hardware->host_rate * fault_factor(own, SIM_WEAK, 0.5) *
               fault_factor(own, SIM_NARROW, 0.5) * fault_factor(own, SIM_OLD_GENERATION, 0.25);
    if (row == UP_ROOT_PORT || row == DOWN_ROOT_PORT)
        return hardware->host_rate;
    if (row == TO_FAR_NODE || row == FROM_FAR_NODE)
        return hardware->host_rate * FAR_FRACTION;

    const double peer_rate = hardware->peer_rate * sim_link_fraction(model);

    if (row < PAIR)
        return peer_rate * fault_factor(own, SIM_WEAK | SIM_SLOW_PORT, 0.5);

    const unsigned pair = model->pair_faults[row - PAIR][card];

    if (pair & SIM_STAGED)
        return hardware->host_rate * STAGED_FRACTION;
    return peer_rate * fault_factor(pair, SIM_SLOW | SIM_FLAKING, 0.5) *
           fault_factor(own | model->faults[row - PAIR], SIM_WEAK | SIM_SLOW_PORT, 0.5);
}

static double capacity(const struct sim_model *model, int resource)
{
    return noiseless_capacity(model, resource / XB_MAX_GPUS, resource % XB_MAX_GPUS) *
           (1 - model->noise * sim_random_unit(model, (uint64_t)resource));
}

static double highest_rate(const struct sim_flow *flow, const struct usage *usages)
{
    double rate = flow->max_rate;

    for (int r = 0; r < flow->resource_count; r++)
        rate = fmin(rate, usages[flow->resources[r]].spare / usages[flow->resources[r]].unsettled);
    return rate;
}

void sim_assign_rates(const struct sim_model *model, struct sim_flow *flows)
{
    struct usage usages[ROWS * XB_MAX_GPUS];

    for (struct sim_flow *flow = flows; flow; flow = flow->next) {
        flow->rate = 0;
        for (int r = 0; r < flow->resource_count; r++)
            usages[flow->resources[r]] = (struct usage){capacity(model, flow->resources[r]), 0};
    }
    for (const struct sim_flow *flow = flows; flow; flow = flow->next)
        for (int r = 0; r < flow->resource_count; r++)
            usages[flow->resources[r]].unsettled++;
    for (;;) {
        struct sim_flow *tightest = NULL;
        double rate = INFINITY;

        for (struct sim_flow *flow = flows; flow; flow = flow->next) {
            if (flow->rate == 0 && (!tightest || highest_rate(flow, usages) < rate)) {
                tightest = flow;
                rate = highest_rate(flow, usages);
            }
        }
        if (!tightest)
            return;
        tightest->rate = rate;
        for (int r = 0; r < tightest->resource_count; r++) {
            usages[tightest->resources[r]].spare -= rate;
            usages[tightest->resources[r]].unsettled--;
        }
    }
}
