/* The two simulated machines, and the parsing of XB_SIM_FAULT. */
#include "plugins/gpu/sim/model.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/random.h"
#include "base/text.h"

static const struct kind {
    const char *name;
    enum sim_fault fault;
} kinds[] = {
    {"narrow", SIM_NARROW},  {"gen", SIM_OLD_GENERATION},
    {"far", SIM_FAR},        {"port", SIM_SLOW_PORT},
    {"weak", SIM_WEAK},      {"memory", SIM_SLOW_MEMORY},
    {"power", SIM_POWER},    {"thermal", SIM_THERMAL},
    {"busy", SIM_BUSY},      {"lost", SIM_LOST},
    {"nopeer", SIM_NO_PEER}, {"slow", SIM_SLOW},
    {"staged", SIM_STAGED},  {"uplink", SIM_SHARED_UPLINK},
    {"flaky", SIM_FLAKY},    {"stray", SIM_STRAY},
};

/* Returns -1 if the text is not the number of a card. */
static int card_named(const char *text, int card_count)
{
    int64_t card = 0;
    xb_error ignored;

    return xb_parse_integer(text, &card, &ignored) == XB_OK && card >= 0 && card < card_count
               ? (int)card
               : -1;
}

static void join_uplinks(struct sim_model *model, int a, int b)
{
    const int kept = XB_LESSER(model->uplinks[a], model->uplinks[b]);
    const int dropped = XB_GREATER(model->uplinks[a], model->uplinks[b]);

    for (int card = 0; card < XB_MAX_GPUS; card++)
        if (model->uplinks[card] == dropped)
            model->uplinks[card] = kept;
}

static bool set_card_fault(struct sim_model *model, enum sim_fault fault, char *cards,
                           int card_count)
{
    char *second = strchr(cards, '-');

    if ((second != NULL) != (fault >= SIM_NO_PEER))
        return false;
    if (second)
        *second++ = '\0';

    const int a = card_named(cards, card_count);

    if (a < 0)
        return false;
    if (!second) {
        model->faults[a] |= fault;
        return true;
    }

    const int b = card_named(second, card_count);

    if (b < 0 || a == b)
        return false;
    model->pair_faults[a][b] |= fault;
    model->pair_faults[b][a] |= fault;
    if (fault == SIM_SHARED_UPLINK)
        join_uplinks(model, a, b);
    return true;
}

static bool parse_fault(struct sim_model *model, char *fault, int card_count)
{
    char *argument = strchr(fault, ':');
    xb_error ignored;

    if (!argument && strcasecmp(fault, "corrupt") == 0)
        return model->corrupts = true;
    if (!argument && strcasecmp(fault, "hang") == 0)
        return model->hangs = true;
    if (!argument && strcasecmp(fault, "noipc") == 0)
        return model->lacks_ipc = true;
    if (!argument && strcasecmp(fault, "nofabric") == 0)
        return model->lacks_fabric = true;
    if (!argument)
        return strcasecmp(fault, "alloc") == 0 && (model->refuses_buffers = true);
    *argument++ = '\0';
    if (strcasecmp(fault, "alloc") == 0)
        return xb_parse_integer(argument, &model->allocations_left, &ignored) == XB_OK &&
               model->allocations_left >= 0;
    if (strcasecmp(fault, "links") == 0)
        return xb_parse_integer(argument, &model->link_count, &ignored) == XB_OK &&
               model->link_count >= 1 && model->link_count <= model->hardware->link_count;
    for (size_t k = 0; k < XB_COUNT(kinds); k++)
        if (strcasecmp(fault, kinds[k].name) == 0)
            return set_card_fault(model, kinds[k].fault, argument, card_count);
    return false;
}

static xb_status parse_faults(const struct xb_gpu_options *options, struct sim_model *model,
                              xb_error *error)
{
    const char *separators = ", \t";
    const int card_count = (int)options->sim_gpus;

    for (const char *at = options->sim_faults; *(at += strspn(at, separators));) {
        const int length = (int)strcspn(at, separators);
        char fault[64];

        if (!parse_fault(model, xb_format(fault, sizeof fault, "%.*s", length, at), card_count)) {
            xb_error_set(error, XB_ERROR_INPUT, "XB_SIM_FAULT: '%.*s' is not a fault", length, at);
            xb_error_hint(error,
                          "the faults are " XB_SIM_FAULT_LIST
                          ". GPUs are below %d, and links at most %d",
                          card_count, model->hardware->link_count);
            return XB_ERROR_INPUT;
        }
        at += length;
    }
    for (int card = 0; card < card_count; card++)
        if ((model->faults[card] & SIM_FAR) && options->node_count < 2)
            return XB_FAIL(error, XB_ERROR_INPUT,
                           "XB_SIM_FAULT: far:%d needs a second NUMA node; set XB_SIM_NODES=2",
                           card);
    return XB_OK;
}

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
    XB_TRY(parse_faults(options, model, error));
    choose_visible(model, (int)options->sim_gpus);
    return XB_OK;
}

bool sim_can_peer(const struct sim_model *model, int device, int peer)
{
    return device != peer &&
           !(model->pair_faults[model->cards[device]][model->cards[peer]] & SIM_NO_PEER);
}

double sim_random_unit(const struct sim_model *model, uint64_t key)
{
    uint64_t state = model->seed;

    state = xb_random(&state) ^ key;
    return (double)(xb_random(&state) >> 11) * 0x1p-53;
}
