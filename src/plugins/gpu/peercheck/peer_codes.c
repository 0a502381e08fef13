/* The peer scenarios that move no data: calls that must be refused, each with its own code. */
#include "plugins/gpu/peercheck/peercheck.h"

/* CUDA documents "invalid device" for itself or a peer out of reach. CUDA 13 says "unsupported". */
#define PEER_ACCESS_UNSUPPORTED ((rt_error)217)

static xb_status expect(const char *call, rt_error code, rt_error wanted, xb_error *error)
{
    /* Left in place, it would be taken for the result of a later call. */
    (void)RT(GetLastError)();
    if (code == wanted)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_DEVICE, RT_NAME "%s returned %s (%d), and should return %s (%d)",
                   call, RT(GetErrorName)(code), (int)code, RT(GetErrorName)(wanted), (int)wanted);
}

/* Either code will do. */
static xb_status expect_refusal(struct xb_trial *trial, int device, unsigned flags, rt_error wanted,
                                rt_error tolerated, xb_error *error)
{
    const rt_error code = RT(DeviceEnablePeerAccess)(device, flags);

    if (code == RT(Success) && device == trial->devices[XB_THERE])
        trial->enabled[XB_HERE] = true;
    return expect("DeviceEnablePeerAccess", code, code == tolerated ? tolerated : wanted, error);
}

static bool is_alone(const struct xb_trial *trial)
{
    return trial->devices[XB_HERE] == trial->devices[XB_THERE];
}

static xb_status query_self(struct xb_trial *trial, xb_error *error)
{
    const int device = trial->devices[XB_HERE];
    int possible = -1;

    XB_TRY(RT_CALL(DeviceCanAccessPeer, &possible, device, device));
    if (possible != 0)
        return XB_FAIL(error, XB_ERROR_DEVICE,
                       RT_NAME "DeviceCanAccessPeer answered %d, and should answer 0", possible);
    return XB_OK;
}

static xb_status enable_refused(struct xb_trial *trial, xb_error *error)
{
    return expect_refusal(trial, trial->devices[XB_THERE], 0, RT(ErrorInvalidDevice),
                          PEER_ACCESS_UNSUPPORTED, error);
}

static xb_status enable_absent(struct xb_trial *trial, xb_error *error)
{
    const rt_error wanted = RT(ErrorInvalidDevice);

    XB_TRY(expect_refusal(trial, trial->device_count, 0, wanted, wanted, error));
    return expect_refusal(trial, -1, 0, wanted, wanted, error);
}

/* With no peer to name, the device is wrong too, and no runtime says which fault comes first. */
static xb_status enable_bad_flags(struct xb_trial *trial, xb_error *error)
{
    return expect_refusal(trial, trial->devices[XB_THERE], 1, RT(ErrorInvalidValue),
                          is_alone(trial) ? RT(ErrorInvalidDevice) : RT(ErrorInvalidValue), error);
}

static xb_status enable_twice(struct xb_trial *trial, xb_error *error)
{
    const rt_error wanted = RT(ErrorPeerAccessAlreadyEnabled);

    XB_TRY(xb_trial_enable(trial, XB_HERE, error));
    return expect_refusal(trial, trial->devices[XB_THERE], 0, wanted, wanted, error);
}

static xb_status disable_twice(struct xb_trial *trial, xb_error *error)
{
    XB_TRY(xb_trial_enable(trial, XB_HERE, error));
    XB_TRY(xb_trial_disable(trial, XB_HERE, error));
    return expect("DeviceDisablePeerAccess", RT(DeviceDisablePeerAccess)(trial->devices[XB_THERE]),
                  RT(ErrorPeerAccessNotEnabled), error);
}

xb_status xb_trial_check_codes(struct xb_trial *trial, xb_error *error)
{
    static xb_trial_work *const checks[] = {
        [XB_PEER_QUERY_SELF] = query_self,       [XB_PEER_ENABLE_REFUSED] = enable_refused,
        [XB_PEER_ENABLE_ABSENT] = enable_absent, [XB_PEER_ENABLE_BAD_FLAGS] = enable_bad_flags,
        [XB_PEER_ENABLE_TWICE] = enable_twice,   [XB_PEER_DISABLE_TWICE] = disable_twice,
    };

    XB_TRY(xb_trial_select(trial, XB_HERE, error));
    return checks[trial->scenario.action](trial, error);
}
