/* The devices that a plan may name: the first `cpu_devices` nodes and `gpu_devices` GPUs. */
#ifndef XB_PLAN_CHECK_DEVICES_H
#define XB_PLAN_CHECK_DEVICES_H

#include "machine/machine.h"
#include "model/ops.h"
#include "settings/settings.h"

struct xb_devices {
    const char *noun; /* "GPU", "NUMA node" or "RDMA NIC" */
    xb_lack lack;     /* what the machine lacks if none is present */
    const char *variable;
    const char *why_none; /* or NULL */
    const char *host;     /* of their rank, in a job of several; or NULL */
    int rank;
    int present;
    int64_t asked; /* or XB_AUTO */
    int visible;
    /* A bit for each of machine->lost_gpus that would be visible. Only this rank's are known. */
    uint64_t lost;
};

/* The GPUs, or else the NUMA nodes. */
struct xb_devices xb_devices_of(const struct xb_machine *machine,
                                const struct xb_settings *settings, bool gpus);

/* The same for a rank that exists, in words that are the same on all ranks. */
struct xb_devices xb_devices_on(const struct xb_machine *machine,
                                const struct xb_settings *settings, bool gpus, int rank);
struct xb_devices xb_nics_on(const struct xb_machine *machine, int rank);

struct xb_census {
    char text[640];
};

/* "this machine has 2 GPUs", with why there are none, which setting hides some, or any lost. */
struct xb_census xb_devices_census(const struct xb_devices *devices);

/* Sets XB_ERROR_UNAVAILABLE and returns it. The message is the formatted text, then the census. */
xb_status xb_devices_refuse(const struct xb_devices *devices, xb_error *error, const char *format,
                            ...) XB_PRINTF(3, 4);

/* Refuses an index past the visible devices. `role`, `rank` and `name` say what needs it. */
xb_status xb_devices_check_index(struct xb_devices devices, const char *role, int rank,
                                 struct xb_name name, int index, xb_error *error);

/*
 * A setting that asks for more devices than there are is XB_ERROR_UNAVAILABLE, or only a note under
 * `skip_unavailable`.
 */
xb_status xb_devices_check(const struct xb_machine *machine, const struct xb_settings *settings,
                           struct xb_notes *notes, xb_error *error);

/* How many sub-indices an executor has: its GPU's dies or named DMA engines; 1 for a CPU. */
int xb_sub_index_count(const struct xb_machine *machine, struct xb_executor executor);

#endif
