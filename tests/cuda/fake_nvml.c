#include "fake_nvml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fake_nvml fake_nvml;

#define CALL(name, ...)                                                                            \
    int name(__VA_ARGS__);                                                                         \
    int name(__VA_ARGS__)

/* Answers `value` through the last parameter. */
#define OF_GPU(name, value)                                                                        \
    CALL(name, const struct fake_gpu *gpu, unsigned *answer)                                       \
    {                                                                                              \
        (void)gpu;                                                                                 \
        *answer = (value);                                                                         \
        return SUCCESS;                                                                            \
    }

#define TEXT_OF_GPU(name, member)                                                                  \
    CALL(name, const struct fake_gpu *gpu, char *text, unsigned size)                              \
    {                                                                                              \
        return answer_text(gpu->member, text, size);                                               \
    }

#define OF_LINK(name, value)                                                                       \
    CALL(name, const struct fake_gpu *gpu, unsigned link, unsigned *answer)                        \
    {                                                                                              \
        const int code = code_of_link(gpu, link);                                                  \
                                                                                                   \
        if (code == SUCCESS)                                                                       \
            *answer = (value);                                                                     \
        return code;                                                                               \
    }

static int answer_text(const char *answer, char *text, unsigned size)
{
    if (!answer)
        return NOT_SUPPORTED;
    return (unsigned)snprintf(text, size, "%s", answer) < size ? SUCCESS : INSUFFICIENT_SIZE;
}

static int code_of_link(const struct fake_gpu *gpu, unsigned link)
{
    if (link >= FAKE_LINKS)
        return INVALID_ARGUMENT;
    return gpu->links[link].exists ? gpu->links[link].code : NOT_SUPPORTED;
}

OF_GPU(nvmlDeviceGetMaxPcieLinkGeneration, 5)
OF_GPU(nvmlDeviceGetMaxPcieLinkWidth, 16)
OF_GPU(nvmlDeviceGetIndex, (unsigned)(gpu - fake_nvml.gpus))
OF_GPU(nvmlDeviceGetModuleId, gpu->module_id)
OF_GPU(nvmlDeviceGetC2cModeInfoV, gpu->has_c2c)
TEXT_OF_GPU(nvmlDeviceGetUUID, uuid)
TEXT_OF_GPU(nvmlDeviceGetSerial, serial)
TEXT_OF_GPU(nvmlDeviceGetVbiosVersion, vbios)
OF_LINK(nvmlDeviceGetNvLinkState, gpu->links[link].state == ACTIVE)
OF_LINK(nvmlDeviceGetNvLinkRemoteDeviceType, gpu->links[link].remote_type)
OF_LINK(nvmlDeviceGetNvLinkVersion, gpu->link_version)

CALL(nvmlInit_v2, void)
{
    return fake_nvml.starts ? SUCCESS : DRIVER_NOT_LOADED;
}

CALL(nvmlShutdown, void)
{
    return SUCCESS;
}

CALL(nvmlDeviceGetCount_v2, unsigned *count)
{
    *count = FAKE_GPUS;
    return SUCCESS;
}

CALL(nvmlDeviceGetHandleByIndex_v2, unsigned index, struct fake_gpu **gpu)
{
    if (index >= FAKE_GPUS)
        return INVALID_ARGUMENT;
    *gpu = &fake_nvml.gpus[index];
    return SUCCESS;
}

struct pci {
    char legacy[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
};

/* A domain may have four digits or eight. */
static struct pci parse_address(const char *address)
{
    struct pci pci = {0};
    char *end = NULL;

    snprintf(pci.address, sizeof pci.address, "%s", address);
    pci.domain = (unsigned)strtoul(address, &end, 16);
    if (*end)
        pci.bus = (unsigned)strtoul(end + 1, &end, 16);
    return pci;
}

CALL(nvmlDeviceGetHandleByPciBusId_v2, const char *address, struct fake_gpu **gpu)
{
    const struct pci wanted = parse_address(address);

    for (*gpu = fake_nvml.gpus; *gpu < fake_nvml.gpus + FAKE_GPUS; ++*gpu)
        if ((*gpu)->address && parse_address((*gpu)->address).bus == wanted.bus)
            return SUCCESS;
    return NOT_FOUND;
}

CALL(nvmlDeviceGetHandleByUUID, const char *uuid, struct fake_gpu **gpu)
{
    *gpu = &fake_nvml.mig_instance;
    return (*gpu)->uuid && strcmp((*gpu)->uuid, uuid) == 0 ? SUCCESS : NOT_FOUND;
}

CALL(nvmlDeviceGetMigMode, const struct fake_gpu *gpu, unsigned *current, unsigned *pending)
{
    *current = *pending = gpu->in_mig_mode;
    return SUCCESS;
}

CALL(nvmlDeviceGetNvLinkRemotePciInfo_v2, const struct fake_gpu *gpu, unsigned link,
     struct pci *pci)
{
    if (code_of_link(gpu, link) != SUCCESS || !gpu->links[link].remote)
        return NOT_SUPPORTED;
    *pci = parse_address(gpu->links[link].remote);
    return SUCCESS;
}

struct field_value {
    unsigned id, scope;
    long long timestamp, latency;
    int type, code;
    unsigned char value[8];
};

static struct fake_field field_of(const struct fake_gpu *gpu, unsigned id, unsigned scope)
{
    enum { NVLINK_GET_STATE = 165 };

    if (id >= FAKE_FIELDS || scope >= FAKE_LINKS)
        return (struct fake_field){true, INVALID_ARGUMENT, 0, 0};
    if (id == NVLINK_GET_STATE && gpu->has_state_field)
        return (struct fake_field){true, code_of_link(gpu, scope), UNSIGNED_INT,
                                   gpu->links[scope].state};
    return gpu->fields[id][scope];
}

/* The bytes that a value does not fill are left undefined, as are all those of a failed field. */
static void answer_field(struct fake_field field, struct field_value *answer)
{
    const double real = (double)field.value;
    const uint32_t word = (uint32_t)field.value;
    const uint16_t half = (uint16_t)field.value;

    memset(answer->value, 0x5a, sizeof answer->value);
    answer->type = field.type;
    answer->code = field.exists ? field.code : NOT_SUPPORTED;
    if (answer->code != SUCCESS)
        return;
    if (field.type == DOUBLE)
        memcpy(answer->value, &real, sizeof real);
    else if (field.type == UNSIGNED_INT || field.type == INT)
        memcpy(answer->value, &word, sizeof word);
    else if (field.type == UNSIGNED_SHORT)
        memcpy(answer->value, &half, sizeof half);
    else
        memcpy(answer->value, &field.value, sizeof field.value);
}

CALL(nvmlDeviceGetFieldValues, const struct fake_gpu *gpu, int count, struct field_value *values)
{
    for (int v = 0; v < count; v++)
        answer_field(field_of(gpu, values[v].id, values[v].scope), &values[v]);
    return SUCCESS;
}

CALL(nvmlDeviceGetMemoryInfo, const struct fake_gpu *gpu, uint64_t total_free_used[3])
{
    if (gpu->in_mig_mode)
        return NO_PERMISSION;
    total_free_used[0] = gpu->free_bytes + 1;
    total_free_used[1] = gpu->free_bytes;
    total_free_used[2] = 1;
    return SUCCESS;
}

struct process {
    unsigned pid;
    uint64_t memory;
    unsigned gpu_instance, compute_instance;
};

static int list_processes(const unsigned *pids, unsigned more, unsigned *count,
                          struct process *list)
{
    const unsigned room = *count;
    unsigned named = 0;

    while (named < FAKE_PROCESSES && pids[named])
        named++;
    *count = named + more;
    if (*count > room)
        return INSUFFICIENT_SIZE;
    for (unsigned p = 0; p < *count; p++)
        list[p] = (struct process){p < named ? pids[p] : 5000 + p, 1 << 20, ~0U, ~0U};
    return SUCCESS;
}

CALL(nvmlDeviceGetComputeRunningProcesses_v3, const struct fake_gpu *gpu, unsigned *count,
     struct process *list)
{
    return gpu->in_mig_mode ? NO_PERMISSION
                            : list_processes(gpu->processes, gpu->more_processes, count, list);
}

CALL(nvmlDeviceGetMPSComputeRunningProcesses_v3, const struct fake_gpu *gpu, unsigned *count,
     struct process *list)
{
    return list_processes(gpu->mps_clients, 0, count, list);
}

CALL(nvmlSystemGetProcessName, unsigned pid, char *name, unsigned size)
{
    return pid == fake_nvml.mps_server ? answer_text("/usr/bin/nvidia-cuda-mps-server", name, size)
                                       : NOT_FOUND;
}

/* The first form of the struct has no version, so each of its members lies 4 bytes earlier. */
CALL(nvmlDeviceGetGpuFabricInfo, const struct fake_gpu *gpu, unsigned char *info)
{
    memcpy(info + 16, &gpu->fabric.status, sizeof gpu->fabric.status);
    memcpy(info, gpu->fabric.cluster, sizeof gpu->fabric.cluster);
    memcpy(info + 20, &gpu->fabric.clique, sizeof gpu->fabric.clique);
    info[24] = gpu->fabric.state;
    return gpu->fabric.code;
}

CALL(nvmlDeviceGetGpuFabricInfoV, const struct fake_gpu *gpu, unsigned char *info)
{
    enum { V2 = 0x02000024, V3 = 0x03000028 };
    unsigned version = 0;

    memcpy(&version, info, sizeof version);
    if ((version != V2 && version != V3) || version >> 24 > fake_nvml.fabric_version)
        return VERSION_MISMATCH;
    memcpy(info + 32, &gpu->fabric.health, sizeof gpu->fabric.health);
    if (version == V3)
        info[36] = gpu->fabric.summary;
    return nvmlDeviceGetGpuFabricInfo(gpu, info + 4);
}

CALL(nvmlSystemGetConfComputeSettings, unsigned *settings)
{
    if (settings[0] != 0x01000014)
        return VERSION_MISMATCH;
    settings[2] = fake_nvml.confidential_feature;
    settings[4] = fake_nvml.multi_gpu_mode;
    return SUCCESS;
}
