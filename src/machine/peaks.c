#include "machine/peaks.h"

#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "machine/gpu_models.h"

double xb_pcie_peak(struct xb_pcie pcie)
{
    /* GT/s times the coding's yield: 8b/10b, then 128b/130b, then flits of 242 in 256 bytes. */
    static const double lane_bits[] = {2.5 * 0.8,        5 * 0.8,          8 * 128.0 / 130,
                                       16 * 128.0 / 130, 32 * 128.0 / 130, 64 * 242.0 / 256,
                                       128 * 242.0 / 256};

    if (pcie.generation < 1 || pcie.generation > (int)XB_COUNT(lane_bits) || pcie.lanes < 1)
        return NAN;
    return lane_bits[pcie.generation - 1] * pcie.lanes / 8;
}

static double if_known(double gb_per_s)
{
    return gb_per_s > 0 ? gb_per_s : NAN;
}

double xb_host_link_peak(const struct xb_gpu *gpu)
{
    const double own = xb_pcie_peak((struct xb_pcie){gpu->pcie_generation, gpu->pcie_lanes});

    if (!gpu->bypasses_pcie)
        return isnan(own) ? NAN : fmin(own, xb_pcie_peak(gpu->upstream));

    const struct xb_gpu_model *model = xb_gpu_model_of(gpu);

    /* The driver counts only the links that are up, and a model's row has its slowest wiring. */
    return if_known(fmax(gpu->coherent_gb_per_s, model ? model->coherent_gb_per_s : 0));
}

double xb_reported_memory_peak(const struct xb_gpu *gpu)
{
    return if_known(xb_gpu_memory_rate(gpu));
}

double xb_gpu_memory_peak(const struct xb_gpu *gpu)
{
    const double reported = xb_reported_memory_peak(gpu);
    const struct xb_gpu_model *model = isnan(reported) ? xb_gpu_model_of(gpu) : NULL;

    return model ? if_known(model->memory_gb_per_s) : reported;
}

double xb_peer_peak(const struct xb_gpu_set *gpus, int from, int to)
{
    const struct xb_link *link = &gpus->links[from][to];
    const struct xb_gpu *here = &gpus->gpus[from];
    const struct xb_gpu *there = &gpus->gpus[to];

    /* Between coherent GPUs with no link of their own, the link between the CPUs is the limit. */
    if (link->kind == XB_LINK_PCIE) {
        const double out = xb_host_link_peak(here);
        const double in = xb_host_link_peak(there);

        return isnan(out) || isnan(in) || here->bypasses_pcie ? NAN : fmin(out, in);
    }

    const struct xb_gpu_model *model = link->count > 0 ? xb_gpu_model_of(here) : NULL;

    /* AMD's driver gives one rate for the links of every model. */
    if (model && model->link_gb_per_s > 0)
        return link->count * (double)model->link_gb_per_s;
    return if_known(link->gb_per_s);
}

/* A location is a GPU's index, or one of these. */
enum { HOST = -1, UNKNOWN = -2 };

/* Logical GPUs on one card have one memory, so they all get the index of the first. */
static int location_of(const struct xb_gpu_set *gpus, enum xb_device_class device, int index)
{
    switch (device) {
    case XB_DEVICE_NODE:
        return HOST;
    case XB_DEVICE_GPU:
        for (int first = 0; index < gpus->count; first++)
            if (gpus->gpus[first].physical == gpus->gpus[index].physical)
                return first;
        break;
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    return UNKNOWN;
}

static double link_peak(const struct xb_gpu_set *gpus, int from, int to)
{
    if (from == to)
        return INFINITY;
    if (from == HOST || to == HOST)
        return xb_host_link_peak(&gpus->gpus[XB_GREATER(from, to)]);
    return xb_peer_peak(gpus, from, to);
}

/* Only this machine's NICs have a known rate, which is assumed to hold on ranks that are alike. */
static double nic_peak(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    const int nic = transfer->executor.index;
    const double rate = nic < machine->nic_count ? machine->nics[nic].port.gb_per_s : 0;

    return rate > 0 ? rate : NAN;
}

bool xb_is_described(const struct xb_machine *machine, int rank)
{
    if (machine->rank_count == 0)
        return true;

    const struct xb_rank *own = &machine->ranks[machine->rank];

    return rank < machine->rank_count &&
           strcmp(machine->ranks[rank].hardware, own->hardware) == 0 &&
           strcmp(machine->ranks[rank].rates_digest, own->rates_digest) == 0;
}

double xb_transfer_peak(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    const struct xb_executor executor = transfer->executor;
    const uint32_t endpoints = xb_transfer_endpoint_count(transfer);
    int locations[2 * XB_MAX_ENDPOINTS];
    double peak = INFINITY;

    if (!machine || xb_op_class(transfer->op)->has_latency ||
        xb_computes(transfer->op, &transfer->options) ||
        (transfer->ranks.named && !xb_is_described(machine, transfer->ranks.executor)))
        return NAN;
    if (xb_executor_on(executor.kind, XB_DEVICE_NIC))
        return nic_peak(machine, transfer);

    const struct xb_gpu_set *gpus = &machine->gpus;
    const int runs_at = location_of(gpus, xb_executor_class(executor.kind)->device, executor.index);

    if (runs_at == UNKNOWN || !xb_stays_in_rank(transfer))
        return NAN;
    for (uint32_t endpoint = 0; endpoint < endpoints; endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        locations[endpoint] = location_of(gpus, xb_memory_class(memory.kind)->device, memory.index);
        if (locations[endpoint] == UNKNOWN || xb_memory_has(memory.kind, XB_MEMORY_MIGRATES))
            return NAN;
    }

    /* All data passes through the hub. For DMA that is the source, whichever GPU was named. */
    const int hub =
        xb_executor_has(executor.kind, XB_CAP_DMA) && endpoints > 0 ? locations[0] : runs_at;

    for (uint32_t endpoint = 0; endpoint < endpoints; endpoint++) {
        const bool reads = endpoint < transfer->source_count;
        const double link =
            link_peak(gpus, reads ? locations[endpoint] : hub, reads ? hub : locations[endpoint]);
        unsigned in_memory = 0;
        unsigned on_link = 0;

        for (uint32_t other = 0; other < endpoints; other++) {
            in_memory += locations[other] == locations[endpoint];
            on_link += locations[other] == locations[endpoint] &&
                       (other < transfer->source_count) == reads;
        }

        const double memory = locations[endpoint] == HOST
                                  ? INFINITY
                                  : xb_gpu_memory_peak(&gpus->gpus[locations[endpoint]]);

        /* A memory of unknown rate is assumed to be faster than any link that leads to it. */
        if (isnan(link) || (isnan(memory) && isinf(link) && in_memory == endpoints))
            return NAN;
        peak = fmin(peak, fmin(link / on_link, memory / in_memory));
    }
    return isinf(peak) ? NAN : peak;
}
