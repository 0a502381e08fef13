#include "machine/rates_digest.h"

#include <inttypes.h>

#include "base/random.h"
#include "base/text.h"

/* Rates count to the nearest MB/s. */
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

void xb_digest_rates(const struct xb_machine *machine, char *text, size_t size)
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
        mix(&hash, machine->nics[n].gb_per_s);
    xb_format(text, size, "%016" PRIx64, xb_random(&hash));
}
