#include "machine/ranks.h"

#include <string.h>

#include "base/text.h"
#include "machine/machine.h"
#include "machine/rates_digest.h"

struct xb_rank xb_rank_of(const struct xb_machine *machine)
{
    const struct xb_gpu_set *gpus = &machine->gpus;
    const char *cpu = machine->cpu_model[0] ? machine->cpu_model : "unknown CPU";
    struct xb_rank rank;

    /* Its padding is sent to other ranks too. */
    memset(&rank, 0, sizeof rank);
    rank.node_count = machine->node_count;
    rank.gpu_count = gpus->count;
    rank.nic_count = machine->nic_count;
    xb_format(rank.host, sizeof rank.host, "%s", machine->host);
    xb_digest_rates(machine, rank.rates_digest, sizeof rank.rates_digest);
    if (gpus->count > 0)
        xb_format(rank.hardware, sizeof rank.hardware, "%d x %s, %s", gpus->count,
                  gpus->gpus[0].name, cpu);
    else
        xb_format(rank.hardware, sizeof rank.hardware, "no GPU, %s", cpu);
    for (int g = 0; g < gpus->count; g++) {
        rank.gpu_compute_units[g] = gpus->gpus[g].compute_units;
        rank.gpu_node[g] = (int16_t)machine->gpu_node[g];
        rank.gpu_nic[g] = (int16_t)(machine->nic_count > 0 ? machine->gpu_nic[g] : XB_NO_NIC);
    }
    for (int n = 0; n < machine->nic_count; n++)
        rank.nic_node[n] = (int16_t)machine->nics[n].node;
    return rank;
}

bool xb_ranks_share_a_host(const struct xb_machine *machine)
{
    for (int rank = 1; rank < machine->rank_count; rank++)
        if (strcmp(machine->ranks[rank].host, machine->ranks->host) != 0)
            return false;
    return true;
}
