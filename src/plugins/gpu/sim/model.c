#include "plugins/gpu/sim/model.h"

#include <stdlib.h>

#include "base/random.h"

static const struct sim_hardware machines[] = {
    [XB_SIM_SWITCH] = {.gpu = {.name = "Simulated GPU on a switch",
                               .compute_units = 132,
                               .warp_threads = 32,
                               .dma_engines = 3,
                               .shared_bytes_per_block = 227 << 10,
                               .memory_bytes = UINT64_C(80) << 30,
                               .cache_bytes = 50 << 20,
                               .memory_clock_khz = 2619000,
                               .memory_beats = 2,
                               .memory_bus_bits = 5120,
                               .has_bulk_copies = true},
                       .link_kind = XB_LINK_NVLINK,
                       .link_count = 18,
                       .has_switch = true,
                       .nominal_peer_rate = 450,
                       .memory_rate = 3000,
                       .host_rate = 50,
                       .peer_rate = 400,
                       .block_rate = 50},
    [XB_SIM_MESH] = {.gpu = {.name = "Simulated GPU in a mesh",
                             .compute_units = 304,
                             .warp_threads = 64,
                             .xcc_count = 8,
                             .dma_engines = 16,
                             .shared_bytes_per_block = 64 << 10,
                             .memory_bytes = UINT64_C(192) << 30,
                             .cache_bytes = 32 << 20,
                             .memory_clock_khz = 1294000,
                             .memory_beats = 4,
                             .memory_bus_bits = 8192,
                             .host_accessible = true},
                     .link_kind = XB_LINK_XGMI,
                     .link_count = 1,
                     .nominal_peer_rate = 64,
                     .memory_rate = 4000,
                     .host_rate = 50,
                     .peer_rate = 50,
                     .block_rate = 25},
};

/* As in the real runtimes, the list ends at its first item that is not a new card's number. */
static void choose_visible(struct sim_model *model, int card_count)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    uint64_t taken = 0;

    if (!model->hardware->has_switch && getenv("HIP_VISIBLE_DEVICES"))
        list = getenv("HIP_VISIBLE_DEVICES");
    for (int item = 0; item < card_count; item++) {
        char *end = NULL;
        const long card = list ? strtol(list, &end, 10) : item;

        if (card < 0 || card >= card_count || (taken >> card & 1) || (list && end == list))
            return;
        taken |= UINT64_C(1) << card;
        if (model->faults[card] & SIM_LOST)
            model->lost_cards |= UINT64_C(1) << card;
        else
            model->cards[model->device_count++] = (int)card;
        list = list ? end + (*end == ',') : NULL;
    }
}

xb_status sim_model_build(const struct xb_gpu_options *options, struct sim_model *model,
                          xb_error *error)
{
    *model = (struct sim_model){.hardware = &machines[options->sim_machine],
                                .link_count = machines[options->sim_machine].link_count,
                                .allocations_left = -1,
                                .noise = XB_GREATER(options->sim_noise, 0) / 100,
                                .seed = (uint64_t)options->sim_seed};
    for (int card = 0; card < XB_MAX_GPUS; card++)
        model->uplinks[card] = card;
    XB_TRY(sim_plant_faults(options, model, error));
    choose_visible(model, (int)options->sim_gpus);
    return XB_OK;
}

bool sim_can_peer(const struct sim_model *model, int device, int peer)
{
    return device != peer &&
           !(model->pair_faults[model->cards[device]][model->cards[peer]] & SIM_NO_PEER);
}

double sim_lot(const struct sim_model *model, uint64_t key)
{
    uint64_t state = model->seed;

    state = xb_random(&state) ^ key;
    return (double)(xb_random(&state) >> 11) * 0x1p-53;
}
