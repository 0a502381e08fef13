/* The parsing of XB_SIM_FAULT. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "plugins/gpu/sim/model.h"

/* What follows a fault's name. */
enum form { NOTHING, CARD, PAIR };

/* The machines that have the part that a fault needs. */
static const struct machines {
    unsigned bits;
    const char *names;
} with_nvlink = {1 << XB_SIM_SWITCH | 1 << XB_SIM_COHERENT, "switch or coherent"},
  with_links = {1 << XB_SIM_SWITCH | 1 << XB_SIM_MESH | 1 << XB_SIM_COHERENT,
                "switch, mesh or coherent"},
  with_pcie = {1 << XB_SIM_SWITCH | 1 << XB_SIM_MESH | 1 << XB_SIM_PCIE, "switch, mesh or pcie"},
  with_own_ports = {1 << XB_SIM_SWITCH | 1 << XB_SIM_MESH, "switch or mesh"},
  with_pcie_switches = {1 << XB_SIM_PCIE, "pcie"}, with_kfd = {1 << XB_SIM_MESH, "mesh"};

static const struct kind {
    const char *name;
    enum form form;
    unsigned fault;               /* of the form's own enumeration */
    const struct machines *needs; /* NULL if any machine can have it */
} kinds[] = {
    {"corrupt", NOTHING, SIM_CORRUPT, NULL},
    {"noipc", NOTHING, SIM_NO_IPC, NULL},
    {"nofabric", NOTHING, SIM_NO_FABRIC, NULL},
    {"nonccl", NOTHING, SIM_NO_NCCL, NULL},
    {"alloc", NOTHING, SIM_NO_BUFFERS, NULL},
    {"noimage", NOTHING, SIM_NO_IMAGE, NULL},
    {"nostart", NOTHING, SIM_NO_START, NULL},
    {"blocked", NOTHING, SIM_BLOCKED_START, NULL},
    {"guest", NOTHING, SIM_GUEST, NULL},
    {"confidential", NOTHING, SIM_CONFIDENTIAL, NULL},
    {"acs", NOTHING, SIM_ACS, &with_pcie_switches},
    {"oldkfd", NOTHING, SIM_OLD_KFD, &with_kfd},
    {"skew", NOTHING, SIM_SKEW, &with_kfd},
    {"narrow", CARD, SIM_NARROW, &with_pcie},
    {"gen", CARD, SIM_OLD_GENERATION, &with_pcie},
    {"far", CARD, SIM_FAR, NULL},
    {"port", CARD, SIM_SLOW_PORT, NULL},
    {"weak", CARD, SIM_WEAK, NULL},
    {"memory", CARD, SIM_SLOW_MEMORY, NULL},
    {"atomics", CARD, SIM_SLOW_ATOMICS, NULL},
    {"power", CARD, SIM_POWER, NULL},
    {"thermal", CARD, SIM_THERMAL, NULL},
    {"busy", CARD, SIM_BUSY, NULL},
    {"lost", CARD, SIM_LOST, NULL},
    {"stray", CARD, SIM_STRAY, NULL},
    {"hang", CARD, SIM_HANG, NULL},
    {"blocked", CARD, SIM_BLOCKED_CALL, NULL},
    {"full", CARD, SIM_FULL, NULL},
    {"exclusive", CARD, SIM_EXCLUSIVE, NULL},
    {"hostlink", CARD, SIM_SLOW_HOST_LINK, NULL},
    {"slowswitch", CARD, SIM_SLOW_SWITCH, &with_pcie_switches},
    {"linkdown", CARD, SIM_LINK_DOWN, &with_links},
    {"unlinked", CARD, SIM_UNLINKED, &with_links},
    {"unregistered", CARD, SIM_UNREGISTERED, &with_nvlink},
    {"replays", CARD, SIM_REPLAYS, &with_pcie},
    {"crc", CARD, SIM_LINK_CRC, &with_nvlink},
    {"recovery", CARD, SIM_LINK_RECOVERY, &with_links},
    {"ecc", CARD, SIM_ECC, NULL},
    {"badecc", CARD, SIM_BAD_ECC, NULL},
    {"remap", CARD, SIM_REMAP_PENDING, NULL},
    {"remapfail", CARD, SIM_REMAP_FAILED, NULL},
    {"nopeer", PAIR, SIM_NO_PEER, NULL},
    {"slow", PAIR, SIM_SLOW, NULL},
    {"staged", PAIR, SIM_STAGED, &with_pcie},
    {"uplink", PAIR, SIM_SHARED_UPLINK, &with_own_ports},
    {"flaky", PAIR, SIM_FLAKY, NULL},
};

static bool parse_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    xb_error ignored;

    return xb_parse_integer(text, number, &ignored) == XB_OK && *number >= least && *number <= most;
}

static void join_uplinks(struct sim_model *model, int64_t a, int64_t b)
{
    const int kept = XB_LESSER(model->uplinks[a], model->uplinks[b]);
    const int dropped = XB_GREATER(model->uplinks[a], model->uplinks[b]);

    for (int card = 0; card < XB_MAX_GPUS; card++)
        if (model->uplinks[card] == dropped)
            model->uplinks[card] = kept;
}

/* Returns false if `cards` does not have the kind's form. */
static bool set_fault(struct sim_model *model, const struct kind *kind, char *cards)
{
    int64_t a = 0;
    int64_t b = 0;

    if (!cards) {
        model->machine_faults |= kind->fault;
        return true;
    }

    char *second = strchr(cards, '-');

    if ((second != NULL) != (kind->form == PAIR))
        return false;
    if (second)
        *second++ = '\0';
    if (!parse_number(cards, 0, model->card_count - 1, &a))
        return false;
    if (!second) {
        model->faults[a] |= kind->fault;
        return true;
    }
    if (!parse_number(second, 0, model->card_count - 1, &b) || a == b)
        return false;
    model->pair_faults[a][b] |= kind->fault;
    model->pair_faults[b][a] |= kind->fault;
    if (kind->fault == SIM_SHARED_UPLINK)
        join_uplinks(model, a, b);
    return true;
}

/* Sets *needs if only some machines can have the fault. */
static bool parse_fault(struct sim_model *model, char *fault, const struct machines **needs)
{
    char *argument = strchr(fault, ':');

    if (argument)
        *argument++ = '\0';
    if (!argument && strcasecmp(fault, "hang") == 0) {
        for (int card = 0; card < model->card_count; card++)
            model->faults[card] |= SIM_HANG;
        return true;
    }
    if (argument && strcasecmp(fault, "alloc") == 0)
        return parse_number(argument, 0, INT64_MAX, &model->allocations_left);
    if (argument && strcasecmp(fault, "links") == 0)
        return parse_number(argument, 1, model->hardware->link_count, &model->link_count);
    for (size_t k = 0; k < XB_COUNT(kinds); k++) {
        if (strcasecmp(fault, kinds[k].name) == 0 && !argument == (kinds[k].form == NOTHING)) {
            *needs = kinds[k].needs;
            return set_fault(model, &kinds[k], argument);
        }
    }
    return false;
}

xb_status sim_parse_faults(const struct xb_gpu_options *options, struct sim_model *model,
                           xb_error *error)
{
    const char *separators = ", \t";

    for (const char *at = options->sim_faults; *(at += strspn(at, separators));) {
        const int length = (int)strcspn(at, separators);
        const struct machines *needs = NULL;
        char fault[64];

        if (!parse_fault(model, xb_format(fault, sizeof fault, "%.*s", length, at), &needs)) {
            xb_error_set(error, XB_ERROR_INPUT, "XB_SIM_FAULT: '%.*s' is not a fault", length, at);
            xb_error_hint(
                error, "GPUs are below %d, and links at most %d. The faults are " XB_SIM_FAULT_LIST,
                model->card_count, model->hardware->link_count);
            return XB_ERROR_INPUT;
        }
        if (needs && !(needs->bits >> options->sim_machine & 1))
            return XB_FAIL(error, XB_ERROR_INPUT, "XB_SIM_FAULT: %.*s needs XB_SIM_MACHINE=%s",
                           length, at, needs->names);
        at += length;
    }
    for (int card = 0; card < model->card_count; card++)
        if ((model->faults[card] & SIM_FAR) && options->node_count < 2)
            return XB_FAIL(error, XB_ERROR_INPUT,
                           "XB_SIM_FAULT: far:%d needs a second NUMA node; set XB_SIM_NODES=2",
                           card);
    return XB_OK;
}
