/* A GPU's error counters, the state of its memory, and its registration with the fabric. */
#include "base/macros.h"
#include "plugins/gpu/cuda/nvml_calls.h"

enum {
    FIELD_ECC_SINGLE_BIT = 3, /* this and the next count since the driver was loaded */
    FIELD_ECC_DOUBLE_BIT = 4,
    FIELD_RETIREMENT_PENDING = 31,
    FIELD_ALL_LINKS_FLIT_CRC = 38,
    FIELD_ALL_LINKS_DATA_CRC = 45,
    FIELD_ALL_LINKS_REPLAYS = 52,
    FIELD_ALL_LINKS_RECOVERIES = 59,
    FIELD_PCIE_REPLAYS = 94,
    FIELD_PCIE_REPLAY_ROLLOVERS = 95,
    FIELD_REMAP_PENDING = 144,
    FIELD_REMAP_FAILED = 145,
    FIELD_LINK_REPLAYS = 161,
    FIELD_LINK_RECOVERIES = 162,
    FIELD_LINK_CRC = 163,
    FIELD_PCIE_RECOVERIES = 169,
    FIELD_PCIE_CORRECTABLE = 173,
    FIELD_PCIE_NONFATAL = 179,
    FIELD_PCIE_FATAL = 180,
    FIELD_LINK_INTEGRITY_ERRORS = 211,
    FIELD_LINK_GOOD_RECOVERIES = 213,
    FIELD_LINK_FAILED_RECOVERIES = 214,
    FIELD_LINK_EFFECTIVE_ERRORS = 219,
    FIELD_LINK_SYMBOL_ERRORS = 221,
    FIELD_RECOVERY_ACTION = 230
};

enum { MAX_TERMS = 3 };

/* A counter is the sum of some fields. Its first row that the GPU supports is used. */
static const struct sum {
    enum xb_counter counter;
    bool per_link;
    unsigned fields[MAX_TERMS];
} sums[] = {
    {XB_PCIE_CORRECTABLE, false, {FIELD_PCIE_CORRECTABLE}},
    {XB_PCIE_NONFATAL, false, {FIELD_PCIE_NONFATAL}},
    {XB_PCIE_FATAL, false, {FIELD_PCIE_FATAL}},
    {XB_PCIE_REPLAYS, false, {FIELD_PCIE_REPLAYS}},
    {XB_PCIE_RECOVERIES, false, {FIELD_PCIE_RECOVERIES}},
    /* A rollover is no overflow of the count. It is four replays in a row, and retrains the link.
     */
    {XB_PCIE_RECOVERIES, false, {FIELD_PCIE_REPLAY_ROLLOVERS}},
    {XB_ECC_CORRECTABLE, false, {FIELD_ECC_SINGLE_BIT}},
    {XB_ECC_UNCORRECTABLE, false, {FIELD_ECC_DOUBLE_BIT}},
    /*
     * Blackwell's links correct errors all the time, so its raw counts are left out. DCGM tolerates
     * some effective errors, and only warns of a recovery that succeeded.
     */
    {XB_LINK_CRC_ERRORS, true, {FIELD_LINK_EFFECTIVE_ERRORS, FIELD_LINK_GOOD_RECOVERIES}},
    {XB_LINK_UNCORRECTABLE,
     true,
     {FIELD_LINK_SYMBOL_ERRORS, FIELD_LINK_FAILED_RECOVERIES, FIELD_LINK_INTEGRITY_ERRORS}},
    /* These are for GPUs up to Hopper. */
    {XB_LINK_REPLAYS, true, {FIELD_LINK_REPLAYS}},
    {XB_LINK_CRC_ERRORS, true, {FIELD_LINK_CRC}},
    {XB_LINK_UNCORRECTABLE, true, {FIELD_LINK_RECOVERIES}},
    {XB_LINK_REPLAYS, false, {FIELD_ALL_LINKS_REPLAYS}},
    {XB_LINK_CRC_ERRORS, false, {FIELD_ALL_LINKS_FLIT_CRC, FIELD_ALL_LINKS_DATA_CRC}},
    {XB_LINK_UNCORRECTABLE, false, {FIELD_ALL_LINKS_RECOVERIES}},
};

/*
 * Returns whether the GPU supports the sum. If any term of it could not be read, the total is
 * unknown, because that term's lifetime count would look like a rise when it is next read.
 */
static bool read_sum(const struct xb_nvml *nvml, nvml_device card, const struct nvml_links *links,
                     const struct sum *sum, struct xb_reading *total)
{
    struct nvml_field fields[MAX_TERMS * NVML_MAX_LINKS];
    int count = 0;
    bool supported = false;
    bool is_whole = true;
    uint64_t value = 0;

    for (int t = 0; t < MAX_TERMS && sum->fields[t]; t++)
        for (int l = 0; l < (sum->per_link ? links->count : 1); l++)
            fields[count++] = (struct nvml_field){.id = sum->fields[t],
                                                  .scope = sum->per_link ? links->numbers[l] : 0};
    nvml_read_fields(nvml, card, fields, count);
    for (int f = 0; f < count; f++) {
        const struct xb_reading term = nvml_value_of(&fields[f]);

        if (nvml_lacks(fields[f].code))
            continue;
        supported = true;
        is_whole &= term.is_known;
        value += term.value;
    }
    if (supported && is_whole)
        *total = xb_reading_of(value);
    return supported;
}

static struct xb_reading flag_of(struct xb_reading reading)
{
    return (struct xb_reading){reading.value > 0, reading.is_known};
}

static void read_repairs(const struct xb_nvml *nvml, nvml_device card,
                         struct xb_gpu_condition *condition)
{
    /* Actions 1 to 4 are steps of a reset or a reboot. The next concerns other hosts. */
    enum { LAST_RESET_ACTION = 4 };
    struct nvml_field fields[] = {
        {.id = FIELD_REMAP_PENDING}, {.id = FIELD_REMAP_FAILED}, {.id = FIELD_RECOVERY_ACTION}};

    nvml_read_fields(nvml, card, fields, (int)XB_COUNT(fields));
    condition->remap_pending = flag_of(nvml_value_of(&fields[0]));
    condition->remap_failed = flag_of(nvml_value_of(&fields[1]));
    /* Cards before Ampere retire pages instead. */
    if (nvml_lacks(fields[0].code))
        condition->remap_pending =
            flag_of(nvml_read_field(nvml, card, FIELD_RETIREMENT_PENDING, 0));
    if (nvml_value_of(&fields[2]).value <= LAST_RESET_ACTION)
        condition->needs_reset = flag_of(nvml_value_of(&fields[2]));
    for (size_t f = 0; f < XB_COUNT(fields); f++)
        if (fields[f].code == NVML_RESET_REQUIRED)
            condition->needs_reset = xb_reading_of(1);
}

/* The mask starts with four answers of two bits: less bandwidth, and three faults of routes. */
static bool is_degraded(const struct nvml_fabric *fabric)
{
    enum { ANSWERS = 4, YES = 1, CONFIGURED_RIGHT = 1, SUMMARY_HEALTHY = 1 };
    const unsigned configuration = fabric->health >> (2 * ANSWERS) & 0xf;

    for (int a = 0; a < ANSWERS; a++)
        if ((fabric->health >> (2 * a) & 3) == YES)
            return true;
    return configuration > CONFIGURED_RIGHT || fabric->summary > SUMMARY_HEALTHY;
}

/* A struct's version holds its size. Each older form has less of the fabric's health. */
static int ask_fabric(const struct xb_nvml *nvml, nvml_device card, struct nvml_fabric *fabric)
{
    const unsigned versions[] = {3U << 24 | sizeof *fabric,
                                 2U << 24 | offsetof(struct nvml_fabric, summary)};

    for (size_t v = 0; v < XB_COUNT(versions) && nvml->fabric; v++) {
        *fabric = (struct nvml_fabric){.version = versions[v]};

        const int code = nvml->fabric(card, fabric);

        if (code != NVML_WRONG_VERSION && code != NVML_INVALID_ARGUMENT)
            return code;
    }
    *fabric = (struct nvml_fabric){0};
    return nvml->registration ? nvml->registration(card, &fabric->registration)
                              : NVML_UNKNOWN_ERROR;
}

enum { NO_FABRIC, NOT_STARTED, IN_PROGRESS, COMPLETED };

void nvml_describe_pod(const struct xb_nvml *nvml, nvml_device card, struct xb_gpu *gpu)
{
    struct nvml_fabric fabric;
    const struct nvml_registration *registration = &fabric.registration;

    if (ask_fabric(nvml, card, &fabric) == NVML_OK && registration->state == COMPLETED &&
        registration->status == NVML_OK)
        xb_set_pod(gpu, registration->cluster, registration->clique);
}

static enum xb_fabric_state read_fabric(const struct xb_nvml *nvml, nvml_device card)
{
    struct nvml_fabric fabric;
    const int code = ask_fabric(nvml, card, &fabric);

    if (code != NVML_OK)
        return code == NVML_NOT_SUPPORTED ? XB_FABRIC_NONE : XB_FABRIC_UNKNOWN;
    switch (fabric.registration.state) {
    case NO_FABRIC:
        return XB_FABRIC_NONE;
    case NOT_STARTED:
    case IN_PROGRESS:
        return XB_FABRIC_NOT_READY;
    case COMPLETED:
        if (fabric.registration.status != NVML_OK)
            return XB_FABRIC_FAILED;
        return is_degraded(&fabric) ? XB_FABRIC_DEGRADED : XB_FABRIC_READY;
    default:
        return XB_FABRIC_UNKNOWN;
    }
}

struct xb_gpu_condition xb_nvml_condition(const struct xb_nvml *nvml, const struct xb_gpu *gpu,
                                          struct xb_own_use own)
{
    nvml_device card = nvml_card_at(nvml, gpu->pci_address);
    struct xb_gpu_condition condition = {0};
    bool supported[XB_COUNTERS] = {false};
    struct nvml_memory memory;

    if (!card)
        return condition;

    nvml_device instance = nvml->instances[gpu->physical];

    for (const struct sum *sum = sums; sum < sums + XB_COUNT(sums); sum++)
        if (!supported[sum->counter])
            supported[sum->counter] = read_sum(nvml, card, &nvml->links[gpu->physical], sum,
                                               &condition.counters[sum->counter]);
    read_repairs(nvml, card, &condition);
    condition.fabric = read_fabric(nvml, card);
    condition.other_processes = nvml_other_processes(nvml, gpu, own);
    if (instance && nvml->memory && nvml->memory(instance, &memory) == NVML_OK)
        condition.free_bytes = xb_reading_of(memory.free);
    return condition;
}
