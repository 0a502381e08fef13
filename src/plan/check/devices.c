#include "plan/check/devices.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

/* A lost GPU has no number. Runtimes number a machine's like GPUs by their PCI addresses. */
static uint64_t lost_among_first(const struct xb_machine *machine, int64_t asked)
{
    uint64_t lost = 0;

    for (int l = 0; l < machine->lost_gpu_count; l++) {
        int before = 0;

        for (int g = 0; g < machine->gpus.count; g++)
            before +=
                strcmp(machine->gpus.gpus[g].pci_address, machine->lost_gpus[l].pci_address) < 0;
        if (asked == XB_AUTO || before < asked)
            lost |= UINT64_C(1) << l;
    }
    return lost;
}

struct xb_devices xb_devices_of(const struct xb_machine *machine,
                                const struct xb_settings *settings, bool gpus)
{
    struct xb_devices devices = {
        .noun = gpus ? "GPU" : "NUMA node",
        .lack = gpus ? XB_LACK_GPU : XB_LACK_OTHER,
        .variable = gpus ? "NUM_GPU_DEVICES" : "NUM_CPU_DEVICES",
        .why_none = gpus ? machine->no_gpu_reason : NULL,
        .present = gpus ? machine->gpus.count : machine->node_count,
        .asked = gpus ? settings->gpu_devices : settings->cpu_devices,
        .lost = gpus ? lost_among_first(machine, settings->gpu_devices) : 0,
    };

    devices.visible =
        devices.asked == XB_AUTO ? devices.present : (int)XB_LESSER(devices.asked, devices.present);
    return devices;
}

struct xb_devices xb_devices_on(const struct xb_machine *machine,
                                const struct xb_settings *settings, bool gpus, int rank)
{
    struct xb_devices devices = xb_devices_of(machine, settings, gpus);

    if (machine->rank_count == 0)
        return devices;
    devices.why_none = NULL;
    devices.host = machine->ranks[rank].host;
    devices.rank = rank;
    devices.lost = rank == machine->rank ? devices.lost : 0;
    devices.present = gpus ? machine->ranks[rank].gpu_count : machine->ranks[rank].node_count;
    devices.visible =
        devices.asked == XB_AUTO ? devices.present : (int)XB_LESSER(devices.asked, devices.present);
    return devices;
}

struct xb_devices xb_nics_on(const struct xb_machine *machine, int rank)
{
    const struct xb_rank *owner = machine->rank_count > 0 ? &machine->ranks[rank] : NULL;
    const int count = owner ? owner->nic_count : machine->nic_count;

    return (struct xb_devices){.noun = "RDMA NIC",
                               .host = owner ? owner->host : NULL,
                               .rank = rank,
                               .present = count,
                               .asked = XB_AUTO,
                               .visible = count};
}

struct xb_census xb_devices_census(const struct xb_devices *devices)
{
    const char *plural = xb_plural((unsigned)devices->present);
    char owner[288] = "this machine";
    struct xb_census census;

    if (devices->host)
        xb_format(owner, sizeof owner, "rank %d (%s)", devices->rank, devices->host);
    if (devices->present == 0)
        xb_format(census.text, sizeof census.text, "%s has no %s%s%s", owner, devices->noun,
                  devices->why_none ? ": " : "", devices->why_none ? devices->why_none : "");
    else if (devices->visible < devices->present)
        xb_format(census.text, sizeof census.text, "%s has %d %s%s, and %s=%d hides %d", owner,
                  devices->present, devices->noun, plural, devices->variable, devices->visible,
                  devices->present - devices->visible);
    else
        xb_format(census.text, sizeof census.text, "%s has %d %s%s", owner, devices->present,
                  devices->noun, plural);
    if (devices->lost && !devices->host) {
        const int lost = __builtin_popcountll(devices->lost);
        const size_t used = strlen(census.text);

        xb_format(census.text + used, sizeof census.text - used, "; %d on its PCI bus %s lost",
                  lost, lost == 1 ? "is" : "are");
    }
    return census;
}

xb_status xb_devices_refuse(const struct xb_devices *devices, xb_error *error, const char *format,
                            ...)
{
    char need[256];
    va_list args;

    va_start(args, format);
    xb_vformat(need, sizeof need, format, args);
    va_end(args);
    return XB_LACKS(error, devices->present == 0 ? devices->lack : XB_LACK_OTHER, "%s%s", need,
                    xb_devices_census(devices).text);
}

xb_status xb_devices_check_index(struct xb_devices devices, const char *role, int rank,
                                 struct xb_name name, int index, xb_error *error)
{
    char prefix[16] = "";

    if (index < devices.visible)
        return XB_OK;
    /* Do not blame the setting for a device that is not there anyway. */
    if (index >= devices.present)
        devices.visible = devices.present;
    if (devices.host)
        xb_format(prefix, sizeof prefix, "R%d", rank);
    return xb_devices_refuse(&devices, error, "%s %s%s needs %s %d, but ", role, prefix, name.text,
                             devices.noun, index);
}

xb_status xb_devices_check(const struct xb_machine *machine, const struct xb_settings *settings,
                           struct xb_notes *notes, xb_error *error)
{
    for (int gpus = 0; gpus <= 1; gpus++) {
        const struct xb_devices devices = xb_devices_of(machine, settings, gpus);

        if (devices.asked <= devices.present)
            continue;
        (void)xb_devices_refuse(&devices, error, "%s is %" PRId64 ", but ", devices.variable,
                                devices.asked);
        if (!settings->skip_unavailable) {
            xb_error_hint(error, "lower it, or add --skip-unavailable to use what there is");
            return XB_ERROR_UNAVAILABLE;
        }
        xb_note(notes, "%s", error->message);
    }
    return XB_OK;
}

int xb_sub_index_count(const struct xb_machine *machine, struct xb_executor executor)
{
    const struct xb_gpu_set *set = &machine->gpus;

    if (executor.kind == XB_EXECUTOR_CPU || executor.index >= set->count)
        return 1;
    if (executor.kind == XB_EXECUTOR_GPU)
        return XB_GREATER(set->gpus[executor.index].xcc_count, 1);
    return set->features & XB_FEATURE_DMA_ENGINES ? set->gpus[executor.index].dma_engines : 0;
}
