/* The simulated hardware: its links, their rates, its faults, and how flows of data share them. */
#ifndef XB_PLUGINS_GPU_SIM_MODEL_H
#define XB_PLUGINS_GPU_SIM_MODEL_H

#include "model/gpus.h"
#include "model/ops.h"

/* Stands for the host where a device number is expected. */
#define SIM_HOST (-1)

/* Every kernel and copy takes this long before its first byte moves. */
#define SIM_LATENCY_NS 2000.0
/* What each copy of a batch after the first waits instead. */
#define SIM_BATCH_ITEM_NS 500.0

#define SIM_CLOCK_MHZ 1000

/* Rates are in bytes per nanosecond, which is GB/s. A link has its rate in each direction. */
struct sim_hardware {
    struct xb_gpu gpu;
    enum xb_link_kind link_kind; /* NVLinks lead to a switch, and xGMI links to each other GPU */
    uint8_t link_count;          /* between two GPUs */
    float nominal_link_rate;     /* of one link */
    int cards_per_pcie_switch;   /* 0 if each card has a root port of its own */
    int max_peers;               /* 0 for no limit */
    double memory_rate;
    double from_host_rate;
    double to_host_rate;
    double peer_rate;
    double block_rate; /* what each block adds to the rate of its transfer */
};

/* Faults are bits, since a machine, a card or a pair of cards may have several. */
/* A card's UUID is this, and its number in twelve digits. */
#define SIM_UUID_START "SIM-00000000-0000-0000-0000-"

enum sim_machine_fault {
    SIM_CORRUPT = 1 << 0,
    SIM_NO_IPC = 1 << 1,
    SIM_NO_FABRIC = 1 << 2,
    SIM_NO_BUFFERS = 1 << 3, /* all but each device's first allocation fail */
    SIM_NO_IMAGE = 1 << 4,
    SIM_NO_START = 1 << 5,
    SIM_GUEST = 1 << 6,
    SIM_ACS = 1 << 7,
    SIM_OLD_KFD = 1 << 8,
    SIM_SKEW = 1 << 9,
    SIM_BLOCKED_START = 1 << 10,
    SIM_CONFIDENTIAL = 1 << 11,
    SIM_NO_NCCL = 1 << 12
};

enum sim_card_fault {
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
    SIM_HANG = 1 << 11,
    SIM_FULL = 1 << 12,
    SIM_EXCLUSIVE = 1 << 13,
    SIM_SLOW_HOST_LINK = 1 << 14,
    SIM_SLOW_SWITCH = 1 << 15,
    SIM_LINK_DOWN = 1 << 16,
    SIM_UNLINKED = 1 << 17,
    SIM_UNREGISTERED = 1 << 18,
    SIM_REPLAYS = 1 << 19,
    SIM_LINK_CRC = 1 << 20,
    SIM_LINK_RECOVERY = 1 << 21,
    SIM_ECC = 1 << 22,
    SIM_BAD_ECC = 1 << 23,
    SIM_REMAP_PENDING = 1 << 24,
    SIM_REMAP_FAILED = 1 << 25,
    SIM_SLOW_ATOMICS = 1 << 26,
    SIM_BLOCKED_CALL = 1 << 27
};

enum sim_pair_fault {
    SIM_NO_PEER = 1 << 0,
    SIM_SLOW = 1 << 1,
    SIM_STAGED = 1 << 2,
    SIM_SHARED_UPLINK = 1 << 3,
    SIM_FLAKY = 1 << 4, /* the link will be slow in one later test */
    SIM_FLAKING = 1 << 5
};

/* The fraction of its clock and of its memory's rate that a throttled card keeps. */
#define SIM_THROTTLED 0.55

/*
 * Cards are all the simulated GPUs, and faults are indexed by card. Devices are the cards that the
 * runtime lists, which leaves out those that are hidden or lost.
 */
struct sim_model {
    const struct sim_hardware *hardware;
    int card_count;
    int device_count;
    int cards[XB_MAX_GPUS];   /* which card each device is */
    uint64_t lost_cards;      /* a bit for each card that is visible, but lost */
    int64_t link_count;       /* between two cards with no fault; at most the hardware's */
    int64_t allocations_left; /* allocations fail once it is 0; negative for no limit */
    unsigned machine_faults;
    unsigned faults[XB_MAX_GPUS];
    unsigned pair_faults[XB_MAX_GPUS][XB_MAX_GPUS];
    int uplinks[XB_MAX_GPUS]; /* for each card, the first card behind its root port */
    double noise;             /* a fraction */
    uint64_t seed;
};

/* ---- model.c and fault_list.c ---- */

/* Returns XB_ERROR_INPUT if XB_SIM_FAULT has a fault that this machine cannot have. */
xb_status sim_model_build(const struct xb_gpu_options *options, struct sim_model *model,
                          xb_error *error);
xb_status sim_parse_faults(const struct xb_gpu_options *options, struct sim_model *model,
                           xb_error *error);

/* Whether the device's card has any of these faults. */
static inline bool sim_device_has(const struct sim_model *model, int device, unsigned faults)
{
    return model->faults[model->cards[device]] & faults;
}

/* A number in [0, 1) that depends only on the seed and the key. */
double sim_random_unit(const struct sim_model *model, uint64_t key);

/* ---- links.c ---- */

bool sim_can_peer(const struct sim_model *model, int device, int peer);

/* The rest take cards. This counts the NVLinks or xGMI links of the card that are up. */
int sim_active_links(const struct sim_model *model, int card);
/* The links that join two cards directly or through the NVLink switch. */
int sim_pair_links(const struct sim_model *model, int a, int b);
/* The card that relays the traffic of two cards of the mesh that have no link; otherwise -1. */
int sim_relay_between(const struct sim_model *model, int a, int b);
bool sim_is_behind_pcie_switch(const struct sim_model *model, int card);
/* Whether the card is behind a PCIe switch whose uplink has trained at generation 2. */
bool sim_has_slow_uplink(const struct sim_model *model, int card);

/* ---- rates.c ---- */

/* Bytes in transit. A flow takes its rate from a resource once for each time that it lists it. */
struct sim_flow {
    struct sim_flow *next; /* for sim_assign_rates */
    double bytes_left;
    double bytes_moved;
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

/* The bytes that have crossed each part of a card, in either direction. */
struct sim_traffic {
    double memory;
    double host_link;
    double peer_links;
};

/* Adds the bytes of a flow that has just begun to the cards that it crosses. */
void sim_count_traffic(const struct sim_model *model, const struct sim_flow *flow,
                       struct sim_traffic cards[XB_MAX_GPUS]);

#endif
