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
static const double GENERATION_2_FRACTION = 8 / 63.0;

/* Rates that differ by less than this fraction differ only by rounding. */
static const double ROUNDING = 1e-12;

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

static bool has_links(const struct sim_model *model, int a, int b)
{
    return !(model->pair_faults[a][b] & SIM_STAGED) && sim_pair_links(model, a, b) > 0;
}

/* A PCIe switch turns peer traffic round by itself, unless ACS sends it up to the root port. */
static bool stays_in_pcie_switch(const struct sim_model *model, int a, int b)
{
    return model->uplinks[a] == model->uplinks[b] && !(model->machine_faults & SIM_ACS) &&
           !(model->pair_faults[a][b] & SIM_STAGED);
}

/* Either card may be SIM_HOST. */
static void use_host_links(struct sim_flow *flow, const struct sim_model *model, int source,
                           int target, bool reaches_root)
{
    if (source != SIM_HOST)
        use(flow, TO_HOST, source);
    if (source != SIM_HOST && reaches_root)
        use(flow, UP_ROOT_PORT, model->uplinks[source]);
    if (target != SIM_HOST)
        use(flow, FROM_HOST, target);
    if (target != SIM_HOST && reaches_root)
        use(flow, DOWN_ROOT_PORT, model->uplinks[target]);
}

void sim_use_link(struct sim_flow *flow, const struct sim_model *model, int from, int to,
                  bool direct)
{
    const int source = from == SIM_HOST ? SIM_HOST : model->cards[from];
    const int target = to == SIM_HOST ? SIM_HOST : model->cards[to];

    if (from == to)
        return;
    if (from == SIM_HOST || to == SIM_HOST || !direct) {
        use_host_links(flow, model, source, target, true);
        return;
    }

    const int relay = sim_relay_between(model, source, target);

    use(flow, PAIR + source, target);
    if (relay >= 0) {
        use(flow, PAIR + source, relay);
        use(flow, PAIR + relay, target);
    } else if (!has_links(model, source, target)) {
        use_host_links(flow, model, source, target, !stays_in_pcie_switch(model, source, target));
    } else if (model->hardware->link_kind == XB_LINK_NVLINK) {
        use(flow, TO_SWITCH, source);
        use(flow, FROM_SWITCH, target);
    }
}

void sim_count_traffic(const struct sim_model *model, const struct sim_flow *flow,
                       struct sim_traffic cards[XB_MAX_GPUS])
{
    for (int r = 0; r < flow->resource_count; r++) {
        const int row = flow->resources[r] / XB_MAX_GPUS;
        const int card = flow->resources[r] % XB_MAX_GPUS;

        if (row == MEMORY) {
            cards[card].memory += flow->bytes_left;
        } else if (row == TO_HOST || row == FROM_HOST) {
            cards[card].host_link += flow->bytes_left;
        } else if (row >= PAIR && has_links(model, row - PAIR, card)) {
            cards[row - PAIR].peer_links += flow->bytes_left;
            cards[card].peer_links += flow->bytes_left;
        }
    }
}

static double fault_factor(unsigned faults, unsigned causes, double fraction)
{
    return faults & causes ? fraction : 1;
}

/* The rate that a card, or a pair of cards, has with so many of its links up. */
static double peer_rate(const struct sim_hardware *hardware, int links)
{
    return links > 0 ? hardware->peer_rate * links / hardware->link_count : hardware->peer_rate;
}

static double noiseless_capacity(const struct sim_model *model, int row, int card)
{
    const struct sim_hardware *hardware = model->hardware;
    const unsigned own = model->faults[card];
    const double host_rate = row == TO_HOST || row == UP_ROOT_PORT || row == TO_FAR_NODE
                                 ? hardware->to_host_rate
                                 : hardware->from_host_rate;

    if (row == MEMORY)
        return hardware->memory_rate *
               fault_factor(own, SIM_WEAK | SIM_SLOW_MEMORY | SIM_BUSY, 0.5) *
               fault_factor(own, SIM_POWER | SIM_THERMAL, SIM_THROTTLED);
    if (row == TO_HOST || row == FROM_HOST)
        return host_rate * fault_factor(own, SIM_WEAK, 0.5) * fault_factor(own, SIM_NARROW, 0.5) *
               fault_factor(own, SIM_OLD_GENERATION, 0.25) *
               fault_factor(own, SIM_SLOW_HOST_LINK, 0.03);
    if (row == UP_ROOT_PORT || row == DOWN_ROOT_PORT)
        return host_rate * (sim_has_slow_uplink(model, card) ? GENERATION_2_FRACTION : 1);
    if (row == TO_FAR_NODE || row == FROM_FAR_NODE)
        return host_rate * FAR_FRACTION;
    if (row < PAIR)
        return peer_rate(hardware, sim_active_links(model, card)) *
               fault_factor(own, SIM_WEAK | SIM_SLOW_PORT, 0.5);

    const unsigned pair = model->pair_faults[row - PAIR][card];

    if (pair & SIM_STAGED)
        return host_rate * STAGED_FRACTION;
    return peer_rate(hardware, sim_pair_links(model, row - PAIR, card)) *
           fault_factor(pair, SIM_SLOW | SIM_FLAKING, 0.5) *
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

/* Settles the rates of all the flows that can rise least. Returns false if none was left. */
static bool settle_tightest(struct sim_flow *flows, struct usage *usages)
{
    double least = INFINITY;
    bool settled = false;

    for (const struct sim_flow *flow = flows; flow; flow = flow->next)
        if (flow->rate == 0)
            least = fmin(least, highest_rate(flow, usages));
    for (struct sim_flow *flow = flows; flow; flow = flow->next) {
        if (flow->rate != 0 || highest_rate(flow, usages) > least * (1 + ROUNDING))
            continue;
        flow->rate = highest_rate(flow, usages);
        for (int r = 0; r < flow->resource_count; r++) {
            usages[flow->resources[r]].spare -= flow->rate;
            usages[flow->resources[r]].unsettled--;
        }
        settled = true;
    }
    return settled;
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
    while (settle_tightest(flows, usages))
        continue;
}
