/*
 * Counting the devices that a plan may name, and refusing an index beyond them. The settings
 * `cpu_devices` and `gpu_devices` can hide all but the first few NUMA nodes and GPUs.
 */
#ifndef XB_PLAN_CHECK_DEVICES_H
#define XB_PLAN_CHECK_DEVICES_H

#include "plan/plan.h"

/* One rank's devices of one class, with the words that a message about them needs. */
struct xb_devices {
    const char *noun;     /* "GPU", "NUMA node", "RDMA NIC" or "storage path" */
    xb_lack lack;         /* what the machine lacks if none is present */
    const char *variable; /* the variable that can hide some, or NULL */
    const char *why_none; /* why none is present, or NULL */
    const char *host;     /* their host, if messages are to name the rank; otherwise NULL */
    int rank;
    int present;
    int inactive;  /* NICs without an active port, whose indices follow those present */
    int64_t asked; /* the value of `variable`, or XB_AUTO */
    int visible;   /* the lesser of `present` and `asked` */
    /* A bit for each of machine->missing_gpus that would be visible. Only this rank's are known. */
    uint64_t missing;
};

/* Counts this process's devices of one class. */
struct xb_devices xb_count_devices(const struct xb_machine *machine,
                                   const struct xb_settings *settings, enum xb_device_class device);

/* Counts those of a rank, which must exist. Messages about them read the same on every rank. */
struct xb_devices xb_count_rank_devices(const struct xb_machine *machine,
                                        const struct xb_settings *settings,
                                        enum xb_device_class device, int rank);

struct xb_devices_text {
    char text[640];
};

/* Says "this machine has 2 GPUs", adding why it has none, what hides some, or how many are lost. */
struct xb_devices_text xb_describe_devices(const struct xb_devices *devices);

/* Sets XB_ERROR_UNAVAILABLE and returns it. xb_describe_devices ends the formatted message. */
xb_status xb_devices_refuse(const struct xb_devices *devices, xb_error *error, const char *format,
                            ...) XB_PRINTF(3, 4);

/* Refuses an index beyond the visible devices, for `role`, `rank` and `name`: "memory R1G4". */
xb_status xb_devices_check_index(struct xb_devices devices, const char *role, int rank,
                                 struct xb_name name, int index, xb_error *error);

/*
 * Checks `cpu_devices` and `gpu_devices` themselves. Asking for more devices than there are is
 * XB_ERROR_UNAVAILABLE, or only a note under `skip_unavailable`.
 */
xb_status xb_devices_check(const struct xb_machine *machine, const struct xb_settings *settings,
                           struct xb_notes *notes, xb_error *error);

/* The highest index of a GPU that the transfer's executor or memories name; -1 if they name none.
 */
int xb_highest_gpu(const struct xb_transfer *transfer);

/* A bit for each of this rank's GPUs that executes some of the test, or holds its memory. */
uint64_t xb_gpus_of_test(const struct xb_test *test);
uint64_t xb_gpus_of_transfer(const struct xb_transfer *transfer);

/* How many XCCs or DMA engines the executor's sub-index can choose from; 1 if it names neither. */
int xb_sub_index_count(const struct xb_machine *machine, struct xb_executor executor);

#endif
