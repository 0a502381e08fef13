/*
 * The runners that the engine knows. A new one is a file that defines a struct xb_runner_class,
 * which registry.c declares `extern` and lists. It runs the executors whose rows in
 * model/executors.c name its `id`. A runner on XB_DEVICE_NODE must pin its own threads to the node.
 */
#ifndef XB_ENGINE_EXECUTORS_REGISTRY_H
#define XB_ENGINE_EXECUTORS_REGISTRY_H

#include "engine/jobs.h"
#include "engine/memory/pool.h"
#include "engine/ranks/comm.h"

/* What runners and transports see of a test, beside their own jobs. It outlives them. */
struct xb_executor_context {
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    struct xb_pool *pool;
    struct xb_comm *comm; /* NULL if the process is alone */
    struct xb_interrupt *interrupt;
    const struct xb_test *test;
    struct xb_notes *notes;            /* for transports; a runner uses those of its parameters */
    struct xb_connection *connections; /* of every transport, in the order of their jobs */
    size_t connection_count;
};

/* One runner in one test. The scheduler fills the first two fields, and `open` the others. */
struct xb_runner_slot {
    const struct xb_runner_class *class;
    struct xb_runner_params params;
    struct xb_runner runner;
    /*
     * Its `work` does the job on the scheduling thread. This reserves no CPU. The other runners'
     * work and polling wait meanwhile, so their host-clock times run long.
     */
    bool occupies_caller;
    /* The note to give if another runner occupies the caller; or NULL. */
    const char *late_poll_note;
};

/* Only `id` and `open` are required. */
struct xb_runner_class {
    enum xb_runner_id id;
    /*
     * Opens a runner for slot->params, which has at least one job. An executor with XB_CAP_NETWORK
     * also gets the jobs that other ranks execute, and these need no `seen`. All ranks have armed
     * before any is released, and all have finished before any destination is checked. If the
     * runner has no `record`, each sub-executor is given its job's span.
     */
    xb_status (*open)(const struct xb_executor_context *context, struct xb_runner_slot *slot,
                      xb_error *error);
    /* How its jobs reach another rank's buffers; NULL for IPC, which serves only GPUs. */
    const struct xb_transport *transport;
    /* Refuses tuning settings that it cannot obey. Called for every plan, as that is made. */
    xb_status (*check_tuning)(const struct xb_tuning *tuning, xb_error *error);
    /* Refuses a machine on which its jobs can be listed by a dry run, but not run. */
    xb_status (*check_machine)(const struct xb_machine *machine, xb_error *error);
    /*
     * Its work is queued on a device, behind a gate. Such work starts some microseconds after the
     * release, cannot be cancelled, and gives no usable times if the process was stopped meanwhile.
     * Only the first runner may be gated.
     */
    bool is_gated;
    /*
     * It has worker threads, and pins the scheduling thread too. It is opened last, so that threads
     * which other runners start do not inherit that pinning. Its work never hangs, and
     * closing the runner cancels it.
     */
    bool pins_threads;
    /*
     * Returns a count that rises while the work goes on. Once no other runner is busy, each rise
     * starts the time-out anew, and the scheduling thread sleeps between polls. So only the last
     * runner may have this, and its threads must record when they ended.
     */
    uint64_t (*progress)(const void *runner);
};

/* Returns the runners in the order that they are released, for positions below XB_RUNNERS. */
const struct xb_runner_class *xb_runner_at(size_t position);

/* Returns NULL only if the executor's runner lacks a row, which fails a unit test. */
const struct xb_runner_class *xb_runner_for(enum xb_executor_kind kind);

#endif
