/* Describing a machine to the other ranks, and dividing a host among its ranks. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/random.h"
#include "base/text.h"
#include "machine/machine.h"
#include "machine/network_namespace.h"

/* Adds a figure to the hash, to a precision of 1 MB/s if it is a rate. */
static void mix(uint64_t *hash, double figure)
{
    *hash = xb_random(hash) ^ (uint64_t)(int64_t)(figure * 1000);
}

static void mix_gpu(uint64_t *hash, const struct xb_gpu *gpu)
{
    const int figures[] = {gpu->memory_clock_khz, gpu->memory_beats, gpu->memory_bus_bits,
                           gpu->pcie_generation,  gpu->pcie_lanes,   gpu->upstream.generation,
                           gpu->upstream.lanes,   gpu->bypasses_pcie};

    for (size_t f = 0; f < XB_COUNT(figures); f++)
        mix(hash, figures[f]);
}

/* Writes 16 hex digits: a hash of every figure behind the peaks of the GPUs, links and NICs. */
static void digest_rates(const struct xb_machine *machine, char *text, size_t size)
{
    const struct xb_gpu_set *gpus = &machine->gpus;
    uint64_t hash = 0;

    for (int from = 0; from < gpus->count; from++) {
        mix_gpu(&hash, &gpus->gpus[from]);
        for (int to = 0; to < gpus->count; to++) {
            mix(&hash, gpus->links[from][to].kind);
            mix(&hash, gpus->links[from][to].gb_per_s);
        }
    }
    for (int n = 0; n < machine->nic_count; n++)
        mix(&hash, machine->nics[n].port.gb_per_s);
    xb_format(text, size, "%016" PRIx64, xb_random(&hash));
}

static void list_nics(const struct xb_nic *nics, int count, int *nodes, char *names, size_t size)
{
    size_t used = 0;

    for (int n = 0; n < count; n++)
        nodes[n] = nics[n].node;
    for (int n = 0; n < count && used + strlen(nics[n].name) + 1 < size; n++)
        used +=
            strlen(xb_format(names + used, size - used, "%s%s", n > 0 ? " " : "", nics[n].name));
}

/* Returns the model's index in the rank's list, to which it is added if it is new and fits. */
static int add_gpu_model(struct xb_rank *rank, const char *name)
{
    int model = 0;

    while (model < rank->gpu_model_count && strcmp(rank->gpu_models[model], name) != 0)
        model++;
    if (model == rank->gpu_model_count && model < XB_RANK_GPU_MODELS)
        xb_format(rank->gpu_models[rank->gpu_model_count++], sizeof rank->gpu_models[0], "%s",
                  name);
    return model;
}

struct xb_rank xb_rank_of(const struct xb_machine *machine)
{
    const struct xb_gpu_set *gpus = &machine->gpus;
    const char *cpu = machine->cpu_model[0] ? machine->cpu_model : "unknown CPU";
    struct xb_rank rank;

    /* The struct's padding is sent to other ranks too, so it must be initialised. */
    memset(&rank, 0, sizeof rank);
    rank.node_count = machine->node_count;
    rank.gpu_count = gpus->count;
    rank.nic_count = machine->nic_count;
    rank.inactive_nic_count = machine->inactive_nic_count;
    rank.storage_count = machine->storage_count;
    rank.network_namespace = xb_network_namespace();
    xb_format(rank.host, sizeof rank.host, "%s", machine->host);
    xb_format(rank.cpu, sizeof rank.cpu, "%s", cpu);
    xb_format(rank.pod, sizeof rank.pod, "%s", machine->is_one_pod ? "forced" : gpus->gpus[0].pod);
    digest_rates(machine, rank.rates_digest, sizeof rank.rates_digest);
    if (gpus->count > 0)
        xb_format(rank.hardware, sizeof rank.hardware, "%d x %s, %s", gpus->count,
                  gpus->gpus[0].name, cpu);
    else
        xb_format(rank.hardware, sizeof rank.hardware, "no GPU, %s", cpu);
    rank.gpu_features = gpus->features;
    xb_format(rank.gpu_name, sizeof rank.gpu_name, "%s", gpus->gpus[0].name);
    for (int g = 0; g < gpus->count; g++) {
        struct xb_rank_gpu *gpu = &rank.gpus[g];

        xb_format(gpu->pci_address, sizeof gpu->pci_address, "%s", gpus->gpus[g].pci_address);
        xb_format(gpu->uuid, sizeof gpu->uuid, "%s", gpus->gpus[g].identity.uuid);
        for (int peer = 0; peer < gpus->count; peer++)
            if (peer == g || gpus->links[g][peer].peer_access)
                rank.gpu_peers[g] |= xb_gpu_bit(peer);
        rank.gpu_model[g] = add_gpu_model(&rank, gpus->gpus[g].name);
        rank.gpu_compute_units[g] = gpus->gpus[g].compute_units;
        rank.gpu_node[g] = machine->gpu_node[g];
        rank.gpu_nic[g] = machine->nic_count > 0 ? machine->gpu_nic[g] : XB_NO_NIC;
    }
    for (int n = 0; n < XB_LESSER(machine->node_count, XB_RANK_NODES); n++)
        rank.node_cpus[n] = machine->nodes[n].cpu_count;
    for (int n = 0; n < machine->nic_count; n++)
        rank.nic_ports[n] = machine->nics[n].port;
    for (int n = 0; n < machine->inactive_nic_count; n++)
        rank.inactive_nic_ports[n] = machine->inactive_nics[n].port;
    list_nics(machine->nics, machine->nic_count, rank.nic_node, rank.nic_names,
              sizeof rank.nic_names);
    list_nics(machine->inactive_nics, machine->inactive_nic_count, rank.inactive_nic_node,
              rank.inactive_nic_names, sizeof rank.inactive_nic_names);
    return rank;
}

/* Whatever a rank does not use is zeroed, so equal layouts have equal bytes. */
static bool have_one_layout(const struct xb_rank *a, const struct xb_rank *b)
{
    const size_t start = offsetof(struct xb_rank, cpu);

    return a->node_count == b->node_count && a->gpu_count == b->gpu_count &&
           a->nic_count == b->nic_count &&
           memcmp((const char *)a + start, (const char *)b + start, sizeof *a - start) == 0;
}

void xb_ranks_match_layouts(struct xb_rank *ranks, int count)
{
    for (int r = 0; r < count; r++) {
        int first = 0;

        while (first < r &&
               (ranks[first].layout_rank != first || !have_one_layout(&ranks[first], &ranks[r])))
            first++;
        ranks[r].layout_rank = first;
    }
}

static const char *bare_uuid(const char *uuid)
{
    return uuid + (strncasecmp(uuid, "GPU-", 4) == 0 ? 4 : 0);
}

bool xb_is_same_uuid(const char *a, const char *b)
{
    return bare_uuid(a)[0] && strcasecmp(bare_uuid(a), bare_uuid(b)) == 0;
}

int xb_rank_find_gpu(const struct xb_rank *rank, const char *uuid)
{
    for (int g = 0; g < rank->gpu_count; g++)
        if (xb_is_same_uuid(uuid, rank->gpus[g].uuid))
            return g;
    return -1;
}

int xb_rank_choose_gpu(const struct xb_machine *machine, int rank, const char *uuid)
{
    const struct xb_rank *own = &machine->ranks[rank];
    const int named = xb_rank_find_gpu(own, uuid);
    int local_rank = 0;

    for (const struct xb_rank *other = machine->ranks; other < own; other++)
        local_rank += strcmp(other->host, own->host) == 0;
    return named >= 0 ? named : local_rank % XB_GREATER(own->gpu_count, 1);
}

bool xb_ranks_share_a_host(const struct xb_machine *machine)
{
    for (int rank = 1; rank < machine->rank_count; rank++)
        if (strcmp(machine->ranks[rank].host, machine->ranks->host) != 0)
            return false;
    return true;
}

/* How many of the node's cores have a lower number. Its first CPUs are one from each core. */
static int position_of(const struct xb_node *node, int core)
{
    int position = 0;

    for (int c = 0; c < node->core_count; c++)
        position += node->cpus[c].core < core;
    return position;
}

xb_status xb_machine_divide_cores(struct xb_machine *machine, struct xb_local_rank local_rank,
                                  xb_error *error)
{
    if (machine->quota_threads > 0 && local_rank.count > 1)
        machine->quota_threads = XB_GREATER(machine->quota_threads / local_rank.count, 1);
    for (int n = 0; n < machine->node_count && local_rank.count > 1; n++) {
        struct xb_node *node = &machine->nodes[n];

        if (node->cpu_count == 0)
            continue;

        const struct xb_index_range range = xb_range_for_rank(node->core_count, local_rank);
        struct xb_cpu *kept =
            xb_arena_alloc(&machine->arena, (size_t)node->cpu_count, sizeof *kept);
        int count = 0;

        if (!kept)
            return XB_OUT_OF_MEMORY(error);
        if (node->core_count < local_rank.count)
            xb_note(&machine->notes,
                    "%d ranks have only %d core%s of NUMA node %d between them, so some share one",
                    local_rank.count, node->core_count, xb_plural((unsigned)node->core_count),
                    node->id);
        for (int c = 0; c < node->cpu_count; c++) {
            const int position = position_of(node, node->cpus[c].core);

            if (position >= range.first && position < range.first + range.count)
                kept[count++] = node->cpus[c];
        }
        node->cpus = kept;
        node->cpu_count = count;
        node->core_count = range.count;
    }
    return XB_OK;
}
