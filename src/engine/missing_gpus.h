/* The GPUs that a run should have had, and lacks. The others are still measured. */
#ifndef XB_ENGINE_MISSING_GPUS_H
#define XB_ENGINE_MISSING_GPUS_H

#include "result/result.h"

/* `lost` has a bit for each of the machine's lost GPUs that matters, as in struct xb_devices. */
void xb_note_lost_gpus(const struct xb_machine *machine, uint64_t lost, struct xb_notes *notes);

/* Returns XB_ERROR_DEVICE if any GPU is lost, or this run demands more GPUs than are in use. */
xb_status xb_check_gpus_present(const struct xb_machine *machine,
                                const struct xb_settings *settings, uint64_t lost, xb_error *error);

/* Fails a run that has been concluded, for the `cause` that such a check gave. */
void xb_fail_for_missing_gpus(struct xb_result *result, const xb_error *cause);

#endif
