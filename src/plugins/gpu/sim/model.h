/* The simulated hardware: its links, their rates, its faults, and how flows of data share them. */
#ifndef XB_PLUGINS_GPU_SIM_MODEL_H
#define XB_PLUGINS_GPU_SIM_MODEL_H

#include "model/gpus.h"
#include "model/ops.h"

/* Stands for the host where a device number is expected. */
#define SIM_HOST (-1)

/* Every kernel and copy takes this long before its first byte moves. */
#define SIM_LATENCY_NS 2000.0

#define SIM_CLOCK_MHZ 1000

/* Rates are in bytes per nanosecond, which is GB/s. A link has its rate in each direction. */
struct sim_hardware {
    struct xb_gpu gpu;
    enum xb_link_kind link_kind;
    uint8_t link_count;
    bool has_switch; /* all of a GPU's peer traffic shares one port */
    float nominal_peer_rate;
    double memory_rate;
    double host_rate;
    double peer_rate;
    double block_rate; /* what each block adds to the rate of its transfer */
};

/* Faults are bits, since a card or a pair of cards may have several. */
enum sim_fault {
    SIM_NARROW = 1 << 0,
    SIM_OLD_GENERATION = 1 << 1,
    SIM_FAR = 1 << 2,
    SIM_SLOW_PORT = 1 << 3,
    SIM_WEAK = 1 << 4,
    SIM_SLOW_MEMORY = 1 << 5,
    SIM_POWER = 1 << 6,
    SIM_THERMAL = 1 << 7,
    SIM_BUSY = 1 << 8,
    SIM_LOST = 1 << 9,
    SIM_STRAY = 1 << 10,
    /* The faults from here on belong to a pair of cards. */
    SIM_NO_PEER = 1 << 11,
    SIM_SLOW = 1 << 12,
    SIM_STAGED = 1 << 13,
    SIM_SHARED_UPLINK = 1 << 14,
    SIM_FLAKY = 1 << 15, /* the link will be slow in one later test */
    SIM_FLAKING = 1 << 16
};

/* The fraction of its clock and of its memory's rate that a throttled card keeps. */
#define SIM_THROTTLED 0.55

/*
 * Cards are all the simulated GPUs, and faults are indexed by card. Devices are the cards that the
 * runtime lists, which leaves out those that are hidden or lost.
 */
struct sim_model {
    const struct sim_hardware *hardware;
    int device_count;
    int cards[XB_MAX_GPUS]; /* which card each device is */
    uint64_t lost_cards;    /* a bit for each card that is visible, but lost */
    int64_t link_count;     /* between two GPUs; at most the hardware's */
    bool corrupts;
    bool hangs;
    bool lacks_ipc;
    bool lacks_fabric;
    int64_t allocations_left; /* allocations fail once it is 0; negative for no limit */
    bool refuses_buffers;     /* fails all but each device's first allocation */
    unsigned faults[XB_MAX_GPUS];
    unsigned pair_faults[XB_MAX_GPUS][XB_MAX_GPUS];
    int uplinks[XB_MAX_GPUS]; /* for each card, the first card behind its root port */
    double noise;             /* a fraction */
    uint64_t seed;
};

/* Returns XB_ERROR_INPUT if XB_SIM_FAULT has a fault that cannot be parsed. */
xb_status sim_model_build(const struct xb_gpu_options *options, struct sim_model *model,
                          xb_error *error);

bool sim_can_peer(const struct sim_model *model, int device, int peer);

/* The fraction of the hardware's links, and so of its peer rates, that is present. */
static inline double sim_link_fraction(const struct sim_model *model)
{
    return (double)model->link_count / model->hardware->link_count;
}

/* A number in [0, 1) that depends only on the seed and the key. */
double sim_random_unit(const struct sim_model *model, uint64_t key);

/* Bytes in transit. A flow takes its rate from a resource once for each time that it lists it. */
struct sim_flow {
    struct sim_flow *next; /* for sim_assign_rates */
    double bytes_left;
    double max_rate;
    double rate;
    int resource_count;
    int resources[2 * XB_MAX_ENDPOINTS * 6];
};

/* These three calls add resources to a flow. A device may be SIM_HOST in the first and last. */
void sim_use_memory(struct sim_flow *flow, const struct sim_model *model, int device);
/* Adds the path between a device and the memory of the node that is reported as its nearest. */
void sim_use_nearest_node(struct sim_flow *flow, const struct sim_model *model, int device,
                          bool to_host);
/* Between devices, traffic that is not `direct` is staged through the host. */
void sim_use_link(struct sim_flow *flow, const struct sim_model *model, int from, int to,
                  bool direct);

/*
 * Sets the rates by max-min fairness: all rise together, and each stops at its flow's own limit or
 * when one of its resources is full.
 */
void sim_assign_rates(const struct sim_model *model, struct sim_flow *flows);

#endif
