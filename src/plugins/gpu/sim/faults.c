/* The part of model.h that reads the list of faults. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "plugins/gpu/sim/model.h"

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

/* -1 if it names none. */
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

static bool mark(struct sim_model *model, enum sim_fault fault, char *cards, int card_count)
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

static bool plant(struct sim_model *model, char *fault, int card_count)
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
            return mark(model, kinds[k].fault, argument, card_count);
    return false;
}

xb_status sim_plant_faults(const struct xb_gpu_options *options, struct sim_model *model,
                           xb_error *error)
{
    const char *separators = ", \t";
    const int card_count = (int)options->sim_gpus;

    for (const char *at = options->sim_faults; *(at += strspn(at, separators));) {
        const int length = (int)strcspn(at, separators);
        char fault[64];

        if (!plant(model, xb_format(fault, sizeof fault, "%.*s", length, at), card_count)) {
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
