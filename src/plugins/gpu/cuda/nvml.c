/* Loading NVML, reading its fields, and what it says of a card's identity and clocks. */
#include <stdlib.h>

#include "base/symbols.h"
#include "base/text.h"
#include "plugins/gpu/cuda/nvml_calls.h"

enum { CLOCK_SM = 1 };

/* nvmlValueType_t. An unsigned long has 64 bits wherever CUDA runs on Linux. */
enum { TYPE_DOUBLE, TYPE_U32, TYPE_LONG, TYPE_U64, TYPE_I64, TYPE_I32, TYPE_U16 };

/* Of two names for one call, the newer comes last and wins. */
static const struct xb_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(struct xb_nvml, init)},
    {"nvmlShutdown", offsetof(struct xb_nvml, shutdown)},
    {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(struct xb_nvml, device_at)},
    {"nvmlDeviceGetHandleByUUID", offsetof(struct xb_nvml, device_by_uuid)},
    {"nvmlDeviceGetHandleByIndex_v2", offsetof(struct xb_nvml, device_by_index)},
    {"nvmlDeviceGetCount_v2", offsetof(struct xb_nvml, device_count)},
    {"nvmlSystemGetDriverVersion", offsetof(struct xb_nvml, driver_version)},
    {"nvmlSystemGetConfComputeSettings", offsetof(struct xb_nvml, confidential)},
    {"nvmlSystemGetProcessName", offsetof(struct xb_nvml, process_name)},
    {"nvmlDeviceGetUUID", offsetof(struct xb_nvml, uuid)},
    {"nvmlDeviceGetSerial", offsetof(struct xb_nvml, serial)},
    {"nvmlDeviceGetVbiosVersion", offsetof(struct xb_nvml, vbios)},
    {"nvmlDeviceGetIndex", offsetof(struct xb_nvml, index)},
    {"nvmlDeviceGetModuleId", offsetof(struct xb_nvml, module_id)},
    {"nvmlDeviceGetC2cModeInfoV", offsetof(struct xb_nvml, c2c_mode)},
    {"nvmlDeviceGetMaxPcieLinkGeneration", offsetof(struct xb_nvml, pcie_generation)},
    {"nvmlDeviceGetMaxPcieLinkWidth", offsetof(struct xb_nvml, pcie_lanes)},
    {"nvmlDeviceGetCurrPcieLinkGeneration", offsetof(struct xb_nvml, trained_generation)},
    {"nvmlDeviceGetCurrPcieLinkWidth", offsetof(struct xb_nvml, trained_lanes)},
    {"nvmlDeviceGetComputeRunningProcesses_v2", offsetof(struct xb_nvml, processes)},
    {"nvmlDeviceGetComputeRunningProcesses_v3", offsetof(struct xb_nvml, processes)},
    {"nvmlDeviceGetMPSComputeRunningProcesses_v2", offsetof(struct xb_nvml, mps_clients)},
    {"nvmlDeviceGetMPSComputeRunningProcesses_v3", offsetof(struct xb_nvml, mps_clients)},
    {"nvmlDeviceGetMigMode", offsetof(struct xb_nvml, mig_mode)},
    {"nvmlDeviceGetNvLinkState", offsetof(struct xb_nvml, link_state)},
    {"nvmlDeviceGetNvLinkRemoteDeviceType", offsetof(struct xb_nvml, link_remote_type)},
    {"nvmlDeviceGetNvLinkRemotePciInfo_v2", offsetof(struct xb_nvml, link_remote_pci)},
    {"nvmlDeviceGetNvLinkVersion", offsetof(struct xb_nvml, link_version)},
    {"nvmlDeviceGetFieldValues", offsetof(struct xb_nvml, fields)},
    {"nvmlDeviceGetMemoryInfo", offsetof(struct xb_nvml, memory)},
    {"nvmlDeviceGetGpuFabricInfoV", offsetof(struct xb_nvml, fabric)},
    {"nvmlDeviceGetGpuFabricInfo", offsetof(struct xb_nvml, registration)},
    {"nvmlDeviceGetClockInfo", offsetof(struct xb_nvml, clock)},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(struct xb_nvml, throttle_reasons)},
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(struct xb_nvml, throttle_reasons)},
};

static bool start(struct xb_nvml *nvml)
{
    xb_bind_symbols(nvml->library, symbols, XB_COUNT(symbols), nvml);
    return nvml->init && nvml->shutdown && nvml->device_at && nvml->init() == NVML_OK;
}

struct xb_nvml *xb_nvml_open(void)
{
    struct xb_nvml *nvml = calloc(1, sizeof *nvml);

    if (!nvml)
        return NULL;
    nvml->library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (nvml->library && start(nvml))
        return nvml;
    if (nvml->library)
        dlclose(nvml->library);
    free(nvml);
    return NULL;
}

void xb_nvml_close(struct xb_nvml *nvml)
{
    if (!nvml)
        return;
    nvml->shutdown();
    dlclose(nvml->library);
    free(nvml);
}

nvml_device nvml_card_at(const struct xb_nvml *nvml, const char *pci_address)
{
    nvml_device card = NULL;

    return nvml && nvml->device_at(pci_address, &card) == NVML_OK ? card : NULL;
}

bool nvml_is_in_mig_mode(const struct xb_nvml *nvml, nvml_device card)
{
    unsigned current = 0;
    unsigned pending = 0;

    return nvml->mig_mode && nvml->mig_mode(card, &current, &pending) == NVML_OK && current;
}

void nvml_read_fields(const struct xb_nvml *nvml, nvml_device card, struct nvml_field *fields,
                      int count)
{
    if (count == 0)
        return;

    const int code = nvml->fields ? nvml->fields(card, count, fields) : NVML_NOT_SUPPORTED;

    for (int f = 0; f < count && code != NVML_OK; f++)
        fields[f].code = code;
}

static struct xb_reading unless_negative(long long value)
{
    return value >= 0 ? xb_reading_of((uint64_t)value) : (struct xb_reading){0};
}

struct xb_reading nvml_value_of(const struct nvml_field *field)
{
    if (field->code != NVML_OK)
        return (struct xb_reading){0};
    switch (field->type) {
    case TYPE_DOUBLE:
        if (field->value.real >= 0 && field->value.real < (double)UINT64_MAX)
            return xb_reading_of((uint64_t)field->value.real);
        return (struct xb_reading){0};
    case TYPE_U16:
        return xb_reading_of(field->value.u16);
    case TYPE_U32:
        return xb_reading_of(field->value.u32);
    case TYPE_LONG:
    case TYPE_U64:
        return xb_reading_of(field->value.u64);
    case TYPE_I32:
        return unless_negative(field->value.i32);
    case TYPE_I64:
        return unless_negative(field->value.i64);
    default:
        return (struct xb_reading){0};
    }
}

struct xb_reading nvml_read_field(const struct xb_nvml *nvml, nvml_device card, unsigned id,
                                  unsigned scope)
{
    struct nvml_field field = {.id = id, .scope = scope};

    nvml_read_fields(nvml, card, &field, 1);
    return nvml_value_of(&field);
}

static struct xb_reading read_number(nvml_number_call *call, nvml_device card)
{
    unsigned number = 0;

    return call && call(card, &number) == NVML_OK ? xb_reading_of(number) : (struct xb_reading){0};
}

/* NVML refuses a buffer that is smaller than it likes, which is 96 bytes at most. */
enum { TEXT_BYTES = 96 };

static void read_text(nvml_text_call *call, nvml_device card, char *text, size_t size)
{
    char answer[TEXT_BYTES];

    if (call && call(card, answer, sizeof answer) == NVML_OK)
        xb_format(text, size, "%s", answer);
}

static struct xb_pcie read_pcie(nvml_number_call *generation_call, nvml_number_call *lanes_call,
                                nvml_device card)
{
    const struct xb_reading generation = read_number(generation_call, card);
    const struct xb_reading lanes = read_number(lanes_call, card);

    if (!generation.is_known || !lanes.is_known)
        return (struct xb_pcie){0};
    return (struct xb_pcie){(int)generation.value, (int)lanes.value};
}

void xb_nvml_driver_version(const struct xb_nvml *nvml, char *text, unsigned size)
{
    char version[TEXT_BYTES];

    if (nvml && nvml->driver_version && nvml->driver_version(version, sizeof version) == NVML_OK)
        xb_format(text, size, "%s", version);
}

bool xb_nvml_has_bounce_buffers(const struct xb_nvml *nvml)
{
    enum { FEATURE_ENABLED = 1, PROTECTED_PCIE = 1 };
    struct nvml_confidential state = {.version = 1U << 24 | sizeof state};

    return nvml && nvml->confidential && nvml->confidential(&state) == NVML_OK &&
           (state.feature == FEATURE_ENABLED || state.multi_gpu_mode == PROTECTED_PCIE);
}

static nvml_device find_mig_instance(const struct xb_nvml *nvml, const char uuid[XB_UUID_BYTES])
{
    char name[TEXT_BYTES] = "MIG";
    nvml_device instance = NULL;

    for (int b = 0; b < XB_UUID_BYTES; b++) {
        const bool starts_group = b == 0 || b == 4 || b == 6 || b == 8 || b == 10;
        const size_t length = strlen(name);

        xb_format(name + length, sizeof name - length, "%s%02x", starts_group ? "-" : "",
                  (unsigned char)uuid[b]);
    }
    return nvml->device_by_uuid && nvml->device_by_uuid(name, &instance) == NVML_OK ? instance
                                                                                    : NULL;
}

void xb_nvml_describe(struct xb_nvml *nvml, struct xb_gpu *gpu, const char uuid[XB_UUID_BYTES])
{
    nvml_device card = nvml_card_at(nvml, gpu->pci_address);
    struct xb_gpu_identity *identity = &gpu->identity;

    if (!card)
        return;

    const struct xb_pcie best = read_pcie(nvml->pcie_generation, nvml->pcie_lanes, card);

    gpu->pcie_generation = best.generation;
    gpu->pcie_lanes = best.lanes;
    gpu->bypasses_pcie |= xb_is_set(read_number(nvml->c2c_mode, card));
    gpu->is_partition |= nvml_is_in_mig_mode(nvml, card);
    nvml->instances[gpu->physical] = gpu->is_partition ? find_mig_instance(nvml, uuid) : card;
    identity->index = read_number(nvml->index, card);
    identity->module_id = read_number(nvml->module_id, card);
    read_text(nvml->uuid, card, identity->uuid, sizeof identity->uuid);
    read_text(nvml->serial, card, identity->serial, sizeof identity->serial);
    read_text(nvml->vbios, card, identity->vbios, sizeof identity->vbios);
    nvml_describe_links(nvml, card, gpu);
    nvml_describe_pod(nvml, card, gpu);
}

struct xb_gpu_state xb_nvml_state(const struct xb_nvml *nvml, const struct xb_gpu *gpu,
                                  struct xb_own_use own, bool full)
{
    nvml_device card = nvml_card_at(nvml, gpu->pci_address);
    struct xb_gpu_state state = {0};
    unsigned long long reasons = 0;
    unsigned mhz = 0;

    if (!card)
        return state;
    if (nvml->throttle_reasons && nvml->throttle_reasons(card, &reasons) == NVML_OK &&
        nvml->clock && nvml->clock(card, CLOCK_SM, &mhz) == NVML_OK)
        state = (struct xb_gpu_state){.clock_mhz = (int)mhz, .throttles = (uint32_t)reasons};
    if (full) {
        state.pcie = read_pcie(nvml->trained_generation, nvml->trained_lanes, card);
        state.other_processes = nvml_other_processes(nvml, gpu, own);
    }
    return state;
}
