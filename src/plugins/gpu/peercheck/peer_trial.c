#include "plugins/gpu/peercheck/peer_trial.h"

#include <stdlib.h>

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
