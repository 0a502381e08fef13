#include "plugins/gpu/hip/smi.h"

#include <stdlib.h>

#include "base/symbols.h"
#include "plugins/gpu/hip/internal.h"
#include "plugins/gpu/hip/smi_abi.h"

/* Versions that are newer than the layouts are still worth loading, for their numbering of GPUs. */
enum { NEWEST_SONAME = XB_SMI_NEWEST + 4, MAX_PROCESSORS = 2 * XB_MAX_GPUS };

struct card {
    void *processor;                 /* NULL if amd-smi does not list the GPU */
    struct xb_smi_residency seen[2]; /* at the last brief reading, and the last full one */
};

/* Calls return 0 on success. */
struct xb_smi {
    void *library;
    int (*init)(uint64_t);
    int (*version)(struct xb_smi_version *);
    int (*sockets)(uint32_t *, void **);
    int (*processors_of)(void *, uint32_t *, void **);
    int (*location)(void *, uint64_t *);
    int (*metrics)(void *, struct xb_smi_metrics *); /* these two are NULL for unknown layouts */
    int (*ports)(void *, struct xb_smi_ports *);
    int (*fabric)(void *, struct xb_smi_fabric *); /* NULL in an older library */
    void *processors[MAX_PROCESSORS]; /* in the order in which the amd-smi command numbers them */
    uint32_t processor_count;
    struct card cards[XB_MAX_GPUS]; /* by physical number */
};

static const struct xb_symbol required[] = {
    {"amdsmi_init", offsetof(struct xb_smi, init)},
    {"amdsmi_get_lib_version", offsetof(struct xb_smi, version)},
    {"amdsmi_get_socket_handles", offsetof(struct xb_smi, sockets)},
    {"amdsmi_get_processor_handles", offsetof(struct xb_smi, processors_of)},
    {"amdsmi_get_gpu_bdf_id", offsetof(struct xb_smi, location)},
};

static const struct xb_symbol with_layouts[] = {
    {"amdsmi_get_gpu_metrics_info", offsetof(struct xb_smi, metrics)},
    {"amdsmi_get_gpu_xgmi_link_status", offsetof(struct xb_smi, ports)},
};

/* AMD has frozen the layout of this call's struct. */
static const struct xb_symbol fabric_call = {"amdsmi_get_gpu_fabric_info",
                                             offsetof(struct xb_smi, fabric)};

static void *load_from(const char *folder)
{
    const int flags = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE;
    void *library = NULL;

    for (int soname = NEWEST_SONAME; soname >= XB_SMI_OLDEST && !library; soname--)
        library = dlopen(xb_path("%slibamd_smi.so.%d", folder, soname).text, flags);
    return library ? library : dlopen(xb_path("%slibamd_smi.so", folder).text, flags);
}

/* A socket that does not answer ends the list, since the numbers after it would be wrong. */
static void list_processors(struct xb_smi *smi)
{
    void *sockets[MAX_PROCESSORS];
    uint32_t socket_count = MAX_PROCESSORS;

    if (smi->sockets(&socket_count, sockets) != 0)
        return;
    for (uint32_t s = 0; s < socket_count && smi->processor_count < MAX_PROCESSORS; s++) {
        uint32_t count = MAX_PROCESSORS - smi->processor_count;

        if (smi->processors_of(sockets[s], &count, &smi->processors[smi->processor_count]) != 0)
            return;
        smi->processor_count += count;
    }
}

struct xb_smi *xb_smi_open(void)
{
    struct xb_smi *smi = calloc(1, sizeof *smi);
    struct xb_smi_version version = {0};

    if (!smi)
        return NULL;
    smi->library = xb_hip_load(load_from);
    if (!smi->library || !xb_bind_symbols(smi->library, required, XB_COUNT(required), smi) ||
        smi->init(XB_SMI_INIT_GPUS) != 0) {
        xb_smi_close(smi);
        return NULL;
    }
    if (smi->version(&version) == 0 && version.number >= XB_SMI_OLDEST &&
        version.number <= XB_SMI_NEWEST)
        xb_bind_symbols(smi->library, with_layouts, XB_COUNT(with_layouts), smi);
    xb_bind_symbols(smi->library, &fabric_call, 1, smi);
    list_processors(smi);
    return smi;
}

/*
 * The library is left started. It does not count its users, so stopping it would stop it for other
 * sessions too, and for the program that links this library.
 */
void xb_smi_close(struct xb_smi *smi)
{
    if (smi && smi->library)
        dlclose(smi->library);
    free(smi);
}

/* The table is preset, so that the fields that an older library does not have are unknown too. */
static bool read_metrics(const struct xb_smi *smi, const struct xb_gpu *gpu,
                         struct xb_smi_metrics *metrics)
{
    void *processor = smi && smi->metrics ? smi->cards[gpu->physical].processor : NULL;

    memset(metrics, 0xff, sizeof *metrics);
    return processor && smi->metrics(processor, metrics) == 0;
}

/*
 * The library cuts the list of ports to the number of GPUs that it can see, and a part of the list
 * would look like missing links. A port that is neither up nor down is disabled by design, or is
 * one of a GPU whose driver does not tell.
 */
static struct xb_link_ports read_ports(const struct xb_smi *smi, void *processor)
{
    struct xb_smi_ports ports = {0};
    uint64_t up = 0;
    uint64_t down = 0;

    if (!smi->ports || smi->ports(processor, &ports) != 0 || ports.count != XB_SMI_PORTS)
        return (struct xb_link_ports){0};
    for (int p = 0; p < XB_SMI_PORTS; p++) {
        up += ports.states[p] == XB_SMI_PORT_UP;
        down += ports.states[p] == XB_SMI_PORT_DOWN;
    }
    if (up + down == 0)
        return (struct xb_link_ports){0};
    return (struct xb_link_ports){.present = xb_reading_of(up + down), .active = xb_reading_of(up)};
}

/* As HIP spells it. A partition's number is in bits 28 to 31 or in the function's, or in both. */
static struct xb_path address_of(const struct xb_smi *smi, void *processor)
{
    uint64_t location = 0;

    if (smi->location(processor, &location) != 0)
        return (struct xb_path){0};

    const unsigned low = (unsigned)location;

    return xb_path("%04x:%02x:%02x.%x", (unsigned)(location >> 32), low >> 8 & 0xff,
                   low >> 3 & 0x1f, (low >> 28 | low) & 7);
}

void xb_smi_describe(struct xb_smi *smi, struct xb_gpu *gpu)
{
    if (!smi)
        return;

    const size_t card_length = strcspn(gpu->pci_address, ".") + 1;
    struct card *card = &smi->cards[gpu->physical];
    struct xb_smi_metrics metrics;
    struct xb_smi_fabric fabric = {0};

    /* A card's first processor answers for all of it, and names a partition that is not listed. */
    for (uint32_t p = 0; p < smi->processor_count; p++) {
        const struct xb_path address = address_of(smi, smi->processors[p]);
        const bool is_same = strcmp(address.text, gpu->pci_address) == 0;

        if (strncmp(address.text, gpu->pci_address, card_length) != 0)
            continue;
        if (is_same || !card->processor)
            gpu->identity.index = xb_reading_of(p);
        if (!card->processor)
            card->processor = smi->processors[p];
        if (is_same)
            break;
    }
    if (card->processor && smi->fabric && smi->fabric(card->processor, &fabric) == 0)
        xb_set_pod(gpu, fabric.physical_pod, fabric.virtual_pod);
    if (read_metrics(smi, gpu, &metrics)) {
        card->seen[0] = card->seen[1] = metrics.residency;
        gpu->ports = read_ports(smi, card->processor);
    } else {
        card->seen[0].rounds = card->seen[1].rounds = UINT64_MAX;
    }
}

/* As in amd-smi's own report of violations, a reason counts if it held for 1% of the rounds. */
static uint32_t throttles_since(struct xb_smi_residency *seen, const struct xb_smi_residency *now)
{
    static const enum xb_throttle meanings[XB_SMI_REASONS] = {
        [XB_SMI_PROCHOT] = XB_THROTTLE_HARDWARE_THERMAL,
        [XB_SMI_POWER] = XB_THROTTLE_POWER_CAP,
        [XB_SMI_SOCKET_HEAT] = XB_THROTTLE_THERMAL,
        [XB_SMI_REGULATOR_HEAT] = XB_THROTTLE_THERMAL,
        [XB_SMI_HBM_HEAT] = XB_THROTTLE_THERMAL,
    };
    uint32_t throttles = 0;

    for (int r = 0; r < XB_SMI_REASONS && now->rounds > seen->rounds; r++)
        if (now->limited[r] != UINT64_MAX && now->limited[r] > seen->limited[r] &&
            (now->limited[r] - seen->limited[r]) * 100 >= now->rounds - seen->rounds)
            throttles |= meanings[r];
    *seen = *now;
    return throttles;
}

/* Healthy Radeons list heat among their reasons even when they are cool, so theirs is ignored. */
static uint32_t throttles_of(uint64_t bits, const struct xb_gpu *gpu)
{
    const uint64_t power_and_current = 0x7f00ff;      /* bits 0 to 7, and 16 to 22 */
    const uint64_t heat = UINT64_C(0xfff) << 32;      /* a sensor is at its limit */
    const uint64_t hot_signals = UINT64_C(0xf) << 44; /* VRHOT and PROCHOT */
    const bool is_radeon = strncmp(gpu->architecture, "gfx9", strlen("gfx9")) != 0;

    return (bits & power_and_current ? XB_THROTTLE_POWER_CAP : 0u) |
           (bits & heat && !is_radeon ? XB_THROTTLE_THERMAL : 0u) |
           (bits & hot_signals && !is_radeon ? XB_THROTTLE_HARDWARE_THERMAL : 0u);
}

/* Some dies may idle, as beside a partition, so the fastest is taken. */
static int clock_of(const struct xb_smi_metrics *metrics)
{
    int mhz = metrics->clock_mhz != UINT16_MAX ? metrics->clock_mhz : 0;

    for (int d = 0; d < XB_SMI_DIES; d++)
        if (metrics->die_clock_mhz[d] != UINT16_MAX)
            mhz = XB_GREATER(mhz, metrics->die_clock_mhz[d]);
    return mhz;
}

/* Some firmware gives codes of its own instead of these figures, and they are left unknown. */
static struct xb_pcie pcie_of(const struct xb_smi_metrics *metrics)
{
    static const uint16_t speeds[] = {25, 50, 80, 160, 320, 640};
    const int lanes = metrics->pcie_lanes;

    for (size_t s = 0; s < XB_COUNT(speeds); s++)
        if (metrics->pcie_speed == speeds[s] && lanes <= 16 &&
            __builtin_popcount((unsigned)lanes) == 1)
            return (struct xb_pcie){(int)s + 1, lanes};
    return (struct xb_pcie){0};
}

struct xb_gpu_state xb_smi_state(struct xb_smi *smi, const struct xb_gpu *gpu, bool full)
{
    struct xb_smi_metrics metrics;
    struct xb_gpu_state state = {0};

    if (!read_metrics(smi, gpu, &metrics))
        return state;
    state.pcie = pcie_of(&metrics);
    if (metrics.residency.rounds != UINT64_MAX)
        state.throttles =
            throttles_since(&smi->cards[gpu->physical].seen[full], &metrics.residency);
    else if (metrics.throttle_bits != UINT64_MAX)
        state.throttles = throttles_of(metrics.throttle_bits, gpu);
    else
        return state; /* A known clock would claim that the GPU is not throttled. */
    state.clock_mhz = clock_of(&metrics);
    return state;
}

void xb_smi_add_pcie_errors(const struct xb_smi *smi, const struct xb_gpu *gpu,
                            struct xb_gpu_condition *condition)
{
    struct xb_reading *counters = condition->counters;
    struct xb_smi_metrics metrics;

    if (!read_metrics(smi, gpu, &metrics))
        return;
    if (metrics.pcie_replays != UINT64_MAX)
        counters[XB_PCIE_REPLAYS] = xb_reading_of(metrics.pcie_replays);
    if (metrics.pcie_recoveries != UINT64_MAX)
        counters[XB_PCIE_RECOVERIES] = xb_reading_of(metrics.pcie_recoveries);
    /* Each NAK is a damaged packet, which the link corrects by having it sent again. */
    if (metrics.pcie_naks_sent != UINT32_MAX && metrics.pcie_naks_received != UINT32_MAX)
        counters[XB_PCIE_CORRECTABLE] =
            xb_reading_of((uint64_t)metrics.pcie_naks_sent + metrics.pcie_naks_received);
}
