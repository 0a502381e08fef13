#include "plan/check/devices.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

/*
 * Returns a bit for each missing GPU that would be among the first `asked` GPUs. A missing GPU has
 * no index, but runtimes number GPUs of one model in the order of their PCI addresses.
 */
static uint64_t missing_among_first(const struct xb_machine *machine, int64_t asked)
{
    uint64_t missing = 0;

    for (int l = 0; l < machine->missing_gpu_count; l++) {
        int before = 0;

        for (int g = 0; g < machine->gpus.count; g++)
            before +=
                strcmp(machine->gpus.gpus[g].pci_address, machine->missing_gpus[l].pci_address) < 0;
        if (asked == XB_AUTO || before < asked)
            missing |= UINT64_C(1) << l;
    }
    return missing;
}

/* `owner` is the rank whose devices are counted, or NULL for this process's own. */
static struct xb_devices count_devices(const struct xb_machine *machine,
                                       const struct xb_settings *settings,
                                       enum xb_device_class device, const struct xb_rank *owner)
{
    const int own = xb_machine_device_count(machine, device);
    struct xb_devices devices = {.present = own, .asked = XB_AUTO};

    switch (device) {
    case XB_DEVICE_NODE:
        devices.noun = "NUMA node";
        devices.present = owner ? owner->node_count : own;
        devices.variable = "NUM_CPU_DEVICES";
        devices.asked = settings->cpu_devices;
        break;
    case XB_DEVICE_GPU:
        devices.noun = "GPU";
        devices.present = owner ? owner->gpu_count : own;
        devices.variable = "NUM_GPU_DEVICES";
        devices.asked = settings->gpu_devices;
        devices.lack = XB_LACK_GPU;
        devices.why_none = owner ? NULL : machine->no_gpu_reason;
        devices.missing = missing_among_first(machine, settings->gpu_devices);
        break;
    case XB_DEVICE_NIC:
        devices.noun = "RDMA NIC";
        devices.present = owner ? owner->nic_count : own;
        devices.inactive = owner ? owner->inactive_nic_count : machine->inactive_nic_count;
        break;
    case XB_DEVICE_RANK:
        devices.noun = "process";
        break;
    case XB_DEVICE_STORAGE:
        devices.noun = "storage path";
        devices.present = owner ? owner->storage_count : own;
        devices.why_none = "name a folder with --storage-paths or TB_STORAGE_PATHS";
        break;
    }
    devices.visible =
        devices.asked == XB_AUTO ? devices.present : (int)XB_LESSER(devices.asked, devices.present);
    return devices;
}

struct xb_devices xb_count_devices(const struct xb_machine *machine,
                                   const struct xb_settings *settings, enum xb_device_class device)
{
    return count_devices(machine, settings, device, NULL);
}

struct xb_devices xb_count_rank_devices(const struct xb_machine *machine,
                                        const struct xb_settings *settings,
                                        enum xb_device_class device, int rank)
{
    const struct xb_rank *owner = machine->rank_count > 0 ? &machine->ranks[rank] : NULL;
    struct xb_devices devices = count_devices(machine, settings, device, owner);

    devices.host = owner ? owner->host : NULL;
    devices.rank = rank;
    if (owner && rank != machine->rank)
        devices.missing = 0;
    return devices;
}

struct xb_devices_text xb_describe_devices(const struct xb_devices *devices)
{
    const char *plural = xb_plural((unsigned)devices->present);
    char owner[288] = "this machine";
    struct xb_devices_text description;

    if (devices->host)
        xb_format(owner, sizeof owner, "rank %d (%s)", devices->rank, devices->host);
    if (devices->present == 0)
        xb_format(description.text, sizeof description.text, "%s has no %s%s%s", owner,
                  devices->noun, devices->why_none ? ": " : "",
                  devices->why_none ? devices->why_none : "");
    else if (devices->visible < devices->present)
        xb_format(description.text, sizeof description.text, "%s has %d %s%s, and %s=%d hides %d",
                  owner, devices->present, devices->noun, plural, devices->variable,
                  devices->visible, devices->present - devices->visible);
    else
        xb_format(description.text, sizeof description.text, "%s has %d %s%s", owner,
                  devices->present, devices->noun, plural);
    if (devices->inactive > 0) {
        const size_t used = strlen(description.text);

        xb_format(description.text + used, sizeof description.text - used,
                  " with an active port, and %d without", devices->inactive);
    }
    if (devices->missing && !devices->host) {
        const int missing = __builtin_popcountll(devices->missing);
        const size_t used = strlen(description.text);

        xb_format(description.text + used, sizeof description.text - used,
                  "; %d on its PCI bus %s lost", missing, missing == 1 ? "is" : "are");
    }
    return description;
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
                    xb_describe_devices(devices).text);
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
    static const enum xb_device_class limited[] = {XB_DEVICE_NODE, XB_DEVICE_GPU};

    for (size_t d = 0; d < XB_COUNT(limited); d++) {
        const struct xb_devices devices = xb_count_devices(machine, settings, limited[d]);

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

int xb_highest_gpu(const struct xb_transfer *transfer)
{
    int highest = xb_executor_indexed_by(transfer) == XB_DEVICE_GPU ? transfer->executor.index : -1;

    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (xb_memory_class(memory.kind)->indexed_by == XB_DEVICE_GPU)
            highest = XB_GREATER(highest, memory.index);
    }
    return highest;
}

/* A skipped test may name any index. */
static uint64_t gpu_bit(bool is_gpu, int index)
{
    return is_gpu && index >= 0 && index < XB_MAX_GPUS ? UINT64_C(1) << index : 0;
}

static uint64_t executor_bit(struct xb_executor executor)
{
    return gpu_bit(xb_executor_on(executor.kind, XB_DEVICE_GPU), executor.index);
}

uint64_t xb_gpus_of_transfer(const struct xb_transfer *transfer)
{
    uint64_t gpus = 0;

    if (!transfer->remote_executor)
        gpus |= executor_bit(transfer->executor);
    if (transfer->op == XB_OP_PINGPONG && !transfer->remote_partner)
        gpus |= executor_bit(transfer->options.pingpong.partner.executor);
    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, e);

        gpus |= gpu_bit(xb_memory_on_gpu(memory.kind) && !xb_is_remote(transfer, e), memory.index);
    }
    return gpus;
}

uint64_t xb_gpus_of_test(const struct xb_test *test)
{
    uint64_t gpus = 0;

    for (size_t t = 0; t < test->transfer_count; t++)
        gpus |= xb_gpus_of_transfer(&test->transfers[t]);
    return gpus;
}

int xb_sub_index_count(const struct xb_machine *machine, struct xb_executor executor)
{
    const struct xb_gpu_set *set = &machine->gpus;

    /* A GPU that is not there counts 1, so that the check of its index reports it. */
    if (!xb_executor_on(executor.kind, XB_DEVICE_GPU) || executor.index >= set->count)
        return 1;
    switch (xb_executor_class(executor.kind)->sub_index) {
    case XB_SUB_INDEX_XCC:
        return XB_GREATER(set->gpus[executor.index].xcc_count, 1);
    case XB_SUB_INDEX_DMA_ENGINE:
        return set->features & XB_FEATURE_DMA_ENGINES ? set->gpus[executor.index].dma_engines : 0;
    case XB_SUB_INDEX_REFUSED:
    case XB_SUB_INDEX_IGNORED:
    case XB_SUB_INDEX_REMOTE_NIC:
        break;
    }
    return 1;
}
