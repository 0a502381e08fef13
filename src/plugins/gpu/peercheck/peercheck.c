/*
 * Running a trial under a deadline. A blocking runtime call cannot be given one, so each trial has
 * a thread, which is left behind if it overruns.
 */
#include "plugins/gpu/peercheck/peercheck.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"

static int other_device(const struct xb_trial *trial, enum xb_side side)
{
    return trial->devices[side == XB_HERE ? XB_THERE : XB_HERE];
}

xb_status xb_trial_select(const struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    return RT_CALL(SetDevice, trial->devices[side]);
}

xb_status xb_trial_wait(const struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_trial_select(trial, side, error));
    return xb_rt_status(RT(DeviceSynchronize)(), RT_NAME "DeviceSynchronize", error);
}

xb_status xb_trial_reset(const struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_trial_select(trial, side, error));
    XB_TRY(xb_rt_status(RT(DeviceReset)(), RT_NAME "DeviceReset", error));
    /* This makes the new context, so that a device that cannot start says so here. */
    return xb_trial_wait(trial, side, error);
}

xb_status xb_trial_enable(struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_trial_select(trial, side, error));
    XB_TRY(RT_CALL(DeviceEnablePeerAccess, other_device(trial, side), 0));
    trial->enabled[side] = true;
    return XB_OK;
}

xb_status xb_trial_disable(struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    trial->enabled[side] = false;
    XB_TRY(xb_trial_select(trial, side, error));
    return RT_CALL(DeviceDisablePeerAccess, other_device(trial, side));
}

/* The first wait may report the error of earlier work. Only one that sticks fails the second. */
static bool settles(const struct xb_trial *trial, enum xb_side side)
{
    xb_error ignored;

    (void)xb_trial_wait(trial, side, &ignored);
    return xb_trial_wait(trial, side, &ignored) == XB_OK;
}

/* A reset frees what was allocated with that device current. */
static xb_status start_afresh(const struct xb_trial *trial, xb_error *error)
{
    XB_TRY(xb_trial_reset(trial, XB_HERE, error));
    if (trial->devices[XB_THERE] == trial->devices[XB_HERE])
        return XB_OK;
    return xb_trial_reset(trial, XB_THERE, error);
}

static xb_status give_back(struct xb_trial *trial, enum xb_side side, xb_error *error)
{
    XB_TRY(xb_trial_select(trial, side, error));
    if (trial->memory[side])
        xb_vendor_free(XB_MEMORY_DEVICE, trial->memory[side]);
    if (side == XB_HERE && trial->pinned)
        xb_vendor_free(XB_MEMORY_PINNED, trial->pinned);
    return trial->enabled[side] ? xb_trial_disable(trial, side, error) : XB_OK;
}

xb_status xb_trial_tidy(struct xb_trial *trial, xb_error *error)
{
    xb_status status = XB_OK;

    if (!settles(trial, XB_HERE) || !settles(trial, XB_THERE)) {
        status = start_afresh(trial, error);
    } else {
        for (enum xb_side side = XB_HERE; side < XB_SIDES; side++)
            if (give_back(trial, side, error) != XB_OK)
                status = error->status;
    }
    free(trial->pageable);
    return status;
}

enum { POLL_NS = 50000 };

/* All that the thread touches. Whichever side lets go of it second frees it. */
struct task {
    xb_trial_work *work;
    struct xb_trial trial;
    xb_status status;
    xb_error error;
    atomic_bool let_go;
};

static void *run_task(void *context)
{
    struct task *task = context;

    task->status = task->work(&task->trial, &task->error);
    if (atomic_exchange(&task->let_go, true))
        free(task);
    return NULL;
}

/* False if the task overran, and now belongs to its thread. */
static bool await_task(struct task *task, struct xb_deadline *deadline)
{
    while (!atomic_load(&task->let_go) && !xb_deadline_passed(deadline))
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    return atomic_exchange(&task->let_go, true);
}

static xb_status supervise(struct xb_backend *backend, xb_trial_work *work, struct xb_trial *trial,
                           xb_error *error)
{
    XB_TRY(xb_devices_check_not_stuck(backend, error));

    struct task *task = malloc(sizeof *task);
    pthread_t thread;

    if (!task)
        return XB_OUT_OF_MEMORY(error);
    *task = (struct task){.work = work, .trial = *trial};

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

    *trial = task->trial;
    if (status != XB_OK)
        *error = task->error;
    free(task);
    return status;
}

static xb_status reset_device(struct xb_trial *trial, xb_error *error)
{
    return xb_trial_reset(trial, XB_HERE, error);
}

xb_status xb_gpu_reset(struct xb_backend *backend, int count, xb_error *error)
{
    bool done[XB_MAX_GPUS] = {false};

    xb_devices_forget_peers(backend);
    xb_devices_stop(backend);
    for (int g = 0; g < count; g++) {
        const int physical = backend->gpus.gpus[g].physical;
        struct xb_trial trial = {.devices = {physical}};

        if (!done[physical] && supervise(backend, reset_device, &trial, error) != XB_OK) {
            xb_error_prefix(error, "cannot reset GPU %d", g);
            return error->status;
        }
        done[physical] = true;
    }
    return XB_OK;
}

static xb_status run_scenario(struct xb_trial *trial, xb_error *error)
{
    const bool moves_data = trial->scenario.action < XB_PEER_QUERY_SELF;
    const xb_status status =
        moves_data ? xb_trial_move_data(trial, error) : xb_trial_check_codes(trial, error);
    xb_error later;
    const xb_status tidied = xb_trial_tidy(trial, status == XB_OK ? error : &later);

    return status != XB_OK ? status : tidied;
}

xb_status xb_gpu_check_peers(struct xb_backend *backend, const struct xb_peer_scenario *scenario,
                             struct xb_peer_finding *finding, xb_error *error)
{
    const struct xb_gpu *here = &backend->gpus.gpus[scenario->gpu];
    const struct xb_gpu *there = &backend->gpus.gpus[scenario->peer];
    struct xb_trial trial = {
        .scenario = *scenario,
        .devices = {here->physical, there->physical},
        .compute_units = {(uint32_t)here->compute_units, (uint32_t)there->compute_units},
        .device_count = backend->physical_count,
    };
    const xb_status status = supervise(backend, run_scenario, &trial, error);

    *finding = trial.finding;
    return status;
}
