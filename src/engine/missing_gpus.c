#include "engine/missing_gpus.h"

#include <inttypes.h>

#include "plan/check/devices.h"
#include "settings/judging.h"

/* The note names the host, since notes that are alike on several ranks are shown only once. */
void xb_note_lost_gpus(const struct xb_machine *machine, uint64_t lost, struct xb_notes *notes)
{
    for (int g = 0; g < machine->lost_gpu_count; g++)
        if (lost >> g & 1)
            xb_note(notes, "%s has lost the GPU at %s, which is left out: %s", machine->host,
                    machine->lost_gpus[g].pci_address, machine->lost_gpus[g].reason);
}

xb_status xb_check_gpus_present(const struct xb_machine *machine,
                                const struct xb_settings *settings, uint64_t lost, xb_error *error)
{
    const struct xb_devices gpus = xb_count_devices(machine, settings, XB_DEVICE_GPU);
    const int count = __builtin_popcountll(lost);

    if (count == 1)
        return XB_FAIL(error, XB_ERROR_DEVICE, "the GPU at %s is lost",
                       machine->lost_gpus[__builtin_ctzll(lost)].pci_address);
    if (count > 1)
        return XB_FAIL(error, XB_ERROR_DEVICE, "%d GPUs are lost, the first at %s", count,
                       machine->lost_gpus[__builtin_ctzll(lost)].pci_address);
    if (gpus.visible < settings->min_gpus && xb_settings_demand(settings, "min_gpus"))
        return XB_FAIL(error, XB_ERROR_DEVICE, "min_gpus asks for %" PRId64 ", but %s",
                       settings->min_gpus, xb_devices_census(&gpus).text);
    return XB_OK;
}

void xb_fail_for_missing_gpus(struct xb_result *result, const xb_error *cause)
{
    result->outcome = XB_OUTCOME_FAILED;
    result->reason = xb_arena_printf(&result->arena, "%s%s%s", result->reason ? result->reason : "",
                                     result->reason ? "; " : "", cause->message);
}
