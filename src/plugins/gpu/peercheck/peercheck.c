/*
 * Running the scenarios of the peer check, and cleaning up after them. A blocking runtime call
 * cannot be given a deadline, so each run has a thread, which is abandoned if it overruns.
 */
#include "plugins/gpu/peercheck/peercheck.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/thread.h"

static int other_device(const struct xb_peer_run *run, enum xb_side side)
{
    return run->devices[side == XB_SIDE_GPU ? XB_SIDE_PEER : XB_SIDE_GPU];
}

xb_status xb_peer_select(const struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    return RT_CALL(SetDevice, run->devices[side]);
}

xb_status xb_peer_wait(const struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_peer_select(run, side, error));
    return xb_rt_status(RT(DeviceSynchronize)(), RT_NAME "DeviceSynchronize", error);
}

static xb_status reset_side(const struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_peer_select(run, side, error));
    XB_TRY(xb_rt_status(RT(DeviceReset)(), RT_NAME "DeviceReset", error));
    /* The wait creates the new context, so that a device that cannot start fails here. */
    return xb_peer_wait(run, side, error);
}

xb_status xb_peer_enable(struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_peer_select(run, side, error));
    XB_TRY(RT_CALL(DeviceEnablePeerAccess, other_device(run, side), 0));
    run->enabled[side] = true;
    return XB_OK;
}

xb_status xb_peer_disable(struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    run->enabled[side] = false;
    XB_TRY(xb_peer_select(run, side, error));
    return RT_CALL(DeviceDisablePeerAccess, other_device(run, side));
}

/* The first wait may report an error of earlier work. Only a sticky error fails the second too. */
static bool is_usable(const struct xb_peer_run *run, enum xb_side side)
{
    xb_error ignored;

    (void)xb_peer_wait(run, side, &ignored);
    return xb_peer_wait(run, side, &ignored) == XB_OK;
}

/* A reset frees what was allocated with that device current. */
static xb_status reset_both(struct xb_peer_run *run, xb_error *error)
{
    XB_TRY(reset_side(run, XB_SIDE_GPU, error));
    if (run->devices[XB_SIDE_PEER] == run->devices[XB_SIDE_GPU])
        return XB_OK;
    return reset_side(run, XB_SIDE_PEER, error);
}

static xb_status release_side(struct xb_peer_run *run, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_peer_select(run, side, error));
    if (run->memory[side])
        xb_vendor_free(XB_MEMORY_DEVICE, run->memory[side]);
    if (side == XB_SIDE_GPU && run->pinned)
        xb_vendor_free(XB_MEMORY_PINNED, run->pinned);
    return run->enabled[side] ? xb_peer_disable(run, side, error) : XB_OK;
}

/* Frees the buffers and disables peer access; or resets the devices, if one is unusable. */
static xb_status clean_up(struct xb_peer_run *run, xb_error *error)
{
    xb_status status = XB_OK;

    if (!is_usable(run, XB_SIDE_GPU) || !is_usable(run, XB_SIDE_PEER)) {
        status = reset_both(run, error);
    } else {
        for (enum xb_side side = XB_SIDE_GPU; side < XB_SIDES; side++)
            if (release_side(run, side, error) != XB_OK)
                status = error->status;
    }
    free(run->pageable);
    return status;
}

enum { POLL_NS = 50000 };

/*
 * All that a run's thread touches. The thread and its caller each set `released` when they have
 * finished with the task, and the second to do so frees it.
 */
struct task {
    xb_peer_step *work;
    struct xb_peer_run run;
    xb_status status;
    xb_error error;
    atomic_bool released;
};

static void *run_task(void *context)
{
    struct task *task = context;

    task->status = task->work(&task->run, &task->error);
    if (atomic_exchange(&task->released, true))
        free(task);
    return NULL;
}

/* Returns false if the task overran. Its thread then owns it. */
static bool await_task(struct task *task, struct xb_deadline *deadline)
{
    while (!atomic_load(&task->released) && !xb_deadline_passed(deadline))
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    return atomic_exchange(&task->released, true);
}

static xb_status run_with_deadline(struct xb_backend *backend, xb_peer_step *work,
                                   struct xb_peer_run *run, xb_error *error)
{
    XB_TRY(xb_devices_check_not_stuck(backend, error));

    struct task *task = malloc(sizeof *task);
    pthread_t thread;

    if (!task)
        return XB_OUT_OF_MEMORY(error);
    *task = (struct task){.work = work, .run = *run};

    const int failure = xb_thread_start(&thread, run_task, task);

    if (failure) {
        free(task);
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }

    struct xb_deadline deadline = xb_device_deadline(backend);

    if (!await_task(task, &deadline)) {
        pthread_detach(thread);
        backend->stuck = true;
        return xb_deadline_fail(&deadline, error);
    }
    pthread_join(thread, NULL);

    const xb_status status = task->status;

    *run = task->run;
    if (status != XB_OK)
        *error = task->error;
    free(task);
    return status;
}

static xb_status reset_gpus(struct xb_backend *backend, int count, xb_error *error)
{
    bool done[XB_MAX_GPUS] = {false};

    xb_devices_disable_peers(backend);
    xb_devices_stop(backend);
    for (int g = 0; g < count; g++) {
        const int physical = backend->gpus.gpus[g].physical;
        struct xb_peer_run run = {.devices = {physical, physical}};

        if (!done[physical] && run_with_deadline(backend, reset_both, &run, error) != XB_OK) {
            xb_error_prefix(error, "cannot reset GPU %d", g);
            return error->status;
        }
        done[physical] = true;
    }
    return XB_OK;
}

static xb_status run_scenario(struct xb_peer_run *run, xb_error *error)
{
    const bool moves_data = run->scenario.action < XB_PEER_QUERY_SELF;
    const xb_status status =
        moves_data ? xb_peer_move_data(run, error) : xb_peer_check_codes(run, error);
    xb_error second_error;
    const xb_status cleaned = clean_up(run, status == XB_OK ? error : &second_error);

    return status != XB_OK ? status : cleaned;
}

static xb_status check_peers(struct xb_backend *backend, const struct xb_peer_scenario *scenario,
                             struct xb_peer_finding *finding, xb_error *error)
{
    const struct xb_gpu *gpu = &backend->gpus.gpus[scenario->gpu];
    const struct xb_gpu *peer = &backend->gpus.gpus[scenario->peer];
    struct xb_peer_run run = {
        .scenario = *scenario,
        .devices = {gpu->physical, peer->physical},
        .compute_units = {(uint32_t)gpu->compute_units, (uint32_t)peer->compute_units},
        .device_count = backend->physical_count,
    };
    const xb_status status = run_with_deadline(backend, run_scenario, &run, error);

    *finding = run.finding;
    return status;
}

const struct xb_peercheck_ops xb_gpu_peercheck_ops = {reset_gpus, check_peers};
