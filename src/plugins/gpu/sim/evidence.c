/* What the simulated cards report of themselves, as NVML, KFD and sysfs do of real ones. */
#include "base/text.h"
#include "plugins/gpu/sim/state.h"
#include "plugins/gpu/vendor.h"

/* KFD reports a constant of the driver as a link's rate, and older drivers have this one. */
static const float OLD_KFD_LINK_RATE = 50;

/* A faulty part counts an error at the start of each so many bytes. */
static const double BYTES_PER_CORRECTED_ERROR = 256 << 10;
static const double BYTES_PER_UNCORRECTABLE_ERROR = 1 << 30;

enum { FIRST_CARD_BUS = 0x10, FIRST_PORT_BUS = 0x80, FIRST_SWITCH_BUS = 0xc0 };

static void write_address(char address[16], int bus, int device)
{
    xb_format(address, 16, "0000:%02x:%02x.0", bus, device);
}

void sim_write_card_address(char address[16], int card)
{
    write_address(address, FIRST_CARD_BUS + card, 0);
}

static struct xb_gpu_identity identity_of(const struct sim_model *model, int card)
{
    struct xb_gpu_identity identity = {.index = xb_reading_of((uint64_t)card),
                                       .vbios = "SIM.00.00.01"};

    xb_format(identity.uuid, sizeof identity.uuid, SIM_UUID_START "%012d", card);
    xb_format(identity.serial, sizeof identity.serial, "SIM%010d", card);
    /* A baseboard's positions count from 1, and are not in the order of the PCI addresses. */
    if (model->hardware->link_kind != XB_LINK_PCIE)
        identity.module_id = xb_reading_of((uint64_t)(card ^ 2) + 1);
    return identity;
}

static struct xb_link_ports ports_of(const struct sim_model *model, int card)
{
    const bool has_switch = model->hardware->link_kind == XB_LINK_NVLINK;
    const uint64_t far_ends = has_switch ? 1 : (uint64_t)model->card_count - 1;
    const uint64_t active = (uint64_t)sim_active_links(model, card);

    return (struct xb_link_ports){.present = xb_reading_of(model->hardware->link_count * far_ends),
                                  .active = xb_reading_of(active),
                                  .to_switch = xb_reading_of(has_switch ? active : 0)};
}

static void describe_pcie(const struct sim_model *model, int card, struct xb_gpu *gpu)
{
    const struct xb_pcie capable = {gpu->pcie_generation, gpu->pcie_lanes};
    const bool has_acs = model->machine_faults & SIM_ACS;
    struct xb_pcie_hop *own = &gpu->hops[gpu->hop_count++];

    own->capable = capable;
    sim_write_card_address(own->device, card);
    if (model->machine_faults & SIM_GUEST)
        return;
    gpu->upstream = capable;
    gpu->iommu = has_acs ? XB_IOMMU_TRANSLATED : XB_IOMMU_PASSTHROUGH;
    write_address(gpu->uplink, FIRST_PORT_BUS + model->uplinks[card], 1);
    own->acs = xb_reading_of(has_acs);
    if (!sim_is_behind_pcie_switch(model, card)) {
        memcpy(own->port, gpu->uplink, sizeof own->port);
        return;
    }
    write_address(own->port, FIRST_PORT_BUS + card, 2);

    struct xb_pcie_hop *above = &gpu->hops[gpu->hop_count++];

    *above = (struct xb_pcie_hop){.capable = capable, .trained = capable, .acs = own->acs};
    if (sim_has_slow_uplink(model, card))
        above->trained.generation = 2;
    write_address(above->device, FIRST_SWITCH_BUS + model->uplinks[card], 0);
    memcpy(above->port, gpu->uplink, sizeof above->port);
}

xb_status xb_vendor_describe(struct xb_vendor *vendor, int device, struct xb_gpu *gpu,
                             xb_error *error)
{
    const int card = vendor->model.cards[device];

    (void)error;
    *gpu = vendor->model.hardware->gpu;
    gpu->has_managed = true;
    gpu->shares_managed = true;
    xb_format(gpu->architecture, sizeof gpu->architecture, "sim");
    sim_write_card_address(gpu->pci_address, card);
    gpu->identity = identity_of(&vendor->model, card);
    if (vendor->model.hardware->link_kind == XB_LINK_NVLINK &&
        !sim_device_has(&vendor->model, device, SIM_UNREGISTERED))
        xb_set_pod(gpu, (const uint8_t[16]){1}, 0);
    gpu->ports = ports_of(&vendor->model, card);
    describe_pcie(&vendor->model, card, gpu);
    return XB_OK;
}

struct xb_link xb_vendor_link(struct xb_vendor *vendor, const struct xb_gpu *from,
                              const struct xb_gpu *to)
{
    const struct sim_model *model = &vendor->model;
    const int a = model->cards[from->physical];
    const int b = model->cards[to->physical];
    const int count = sim_pair_links(model, a, b);
    const float rate = model->machine_faults & SIM_OLD_KFD ? OLD_KFD_LINK_RATE
                                                           : model->hardware->nominal_link_rate;

    /* KFD gives neither a rate nor a count for a route through another GPU. */
    if (sim_relay_between(model, a, b) >= 0)
        return (struct xb_link){.kind = XB_LINK_XGMI, .hops = 2};
    /* HIP counts two hops for a way over PCIe, and NVML has no count for one. */
    if (count == 0 || (model->pair_faults[a][b] & SIM_NO_PEER))
        return (struct xb_link){.kind = XB_LINK_PCIE,
                                .hops = model->hardware->link_kind == XB_LINK_XGMI ? 2 : 0};
    return (struct xb_link){.kind = model->hardware->link_kind,
                            .hops = 1,
                            .count = (uint8_t)count,
                            .gb_per_s = rate * (float)count};
}

static struct xb_reading other_processes(unsigned faults)
{
    return xb_reading_of((faults & (SIM_BUSY | SIM_FULL | SIM_EXCLUSIVE)) != 0);
}

struct xb_gpu_state xb_vendor_state(struct xb_vendor *vendor, const struct xb_gpu *gpu, bool full)
{
    const unsigned faults = vendor->model.faults[vendor->model.cards[gpu->physical]];
    const uint32_t throttles = (faults & SIM_POWER ? XB_THROTTLE_POWER_CAP : 0) |
                               (faults & SIM_THERMAL ? XB_THROTTLE_THERMAL : 0);

    (void)full;
    return (struct xb_gpu_state){
        .clock_mhz = (int)lround(SIM_CLOCK_MHZ * (throttles ? SIM_THROTTLED : 1)),
        .throttles = throttles,
        .pcie = {faults & SIM_OLD_GENERATION ? 3 : gpu->pcie_generation,
                 faults & SIM_NARROW ? 8 : gpu->pcie_lanes},
        .other_processes = other_processes(faults),
    };
}

static uint64_t errors_in(double bytes, double bytes_per_error, bool is_faulty)
{
    return is_faulty ? (uint64_t)ceil(bytes / bytes_per_error) : 0;
}

/* A healthy card has counted errors in its life too, but counts no more under load. */
static void count_errors(unsigned faults, struct sim_traffic traffic,
                         struct xb_reading counters[XB_COUNTERS])
{
    const uint64_t replays =
        errors_in(traffic.host_link, BYTES_PER_CORRECTED_ERROR, faults & SIM_REPLAYS);
    const uint64_t crc_errors =
        errors_in(traffic.peer_links, BYTES_PER_CORRECTED_ERROR, faults & SIM_LINK_CRC);
    const enum xb_link_kind links = sim.model.hardware->link_kind;

    counters[XB_PCIE_CORRECTABLE] = xb_reading_of(117 + replays);
    counters[XB_PCIE_NONFATAL] = xb_reading_of(0);
    counters[XB_PCIE_FATAL] = xb_reading_of(0);
    counters[XB_PCIE_REPLAYS] = xb_reading_of(96 + replays);
    counters[XB_PCIE_RECOVERIES] = xb_reading_of(310);
    counters[XB_ECC_CORRECTABLE] =
        xb_reading_of(7 + errors_in(traffic.memory, BYTES_PER_CORRECTED_ERROR, faults & SIM_ECC));
    counters[XB_ECC_UNCORRECTABLE] = xb_reading_of(
        errors_in(traffic.memory, BYTES_PER_UNCORRECTABLE_ERROR, faults & SIM_BAD_ECC));
    if (links != XB_LINK_PCIE)
        counters[XB_LINK_UNCORRECTABLE] =
            xb_reading_of(1 + errors_in(traffic.peer_links, BYTES_PER_UNCORRECTABLE_ERROR,
                                        faults & SIM_LINK_RECOVERY));
    if (links == XB_LINK_NVLINK) {
        counters[XB_LINK_REPLAYS] = xb_reading_of(21 + crc_errors);
        counters[XB_LINK_CRC_ERRORS] = xb_reading_of(140 + crc_errors);
    }
}

static enum xb_fabric_state fabric_state(unsigned faults)
{
    if (sim.model.hardware->link_kind == XB_LINK_NVLINK)
        return faults & SIM_UNREGISTERED ? XB_FABRIC_NOT_READY : XB_FABRIC_READY;
    return sim.model.hardware->link_kind == XB_LINK_PCIE ? XB_FABRIC_NONE : XB_FABRIC_UNKNOWN;
}

struct xb_gpu_condition xb_vendor_condition(struct xb_vendor *vendor, const struct xb_gpu *gpu,
                                            bool has_context)
{
    const int card = vendor->model.cards[gpu->physical];
    const unsigned faults = vendor->model.faults[card];
    struct xb_gpu_condition condition = {.remap_failed =
                                             xb_reading_of((faults & SIM_REMAP_FAILED) != 0),
                                         .other_processes = other_processes(faults)};

    (void)has_context;
    sim_enter();
    count_errors(faults, sim.traffic[card], condition.counters);
    condition.fabric = fabric_state(faults);
    condition.free_bytes = xb_reading_of(sim_free_bytes(gpu->physical));
    sim_leave(simSuccess);

    /* The driver marks the row of an uncorrectable error, and replaces it at the next reset. */
    const bool has_new_bad_row = xb_is_set(condition.counters[XB_ECC_UNCORRECTABLE]);

    condition.remap_pending = xb_reading_of(has_new_bad_row || (faults & SIM_REMAP_PENDING));
    condition.needs_reset = xb_reading_of(has_new_bad_row);
    return condition;
}
