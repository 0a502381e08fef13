/* The peer scenarios that move no data: calls that must be refused, each with its own code. */
#include "plugins/gpu/peercheck/peercheck.h"

/*
 * For access to the device itself or to an unreachable peer, CUDA documents the error "invalid
 * device". CUDA 13 returns this one, "unsupported".
 */
#define PEER_ACCESS_UNSUPPORTED ((rt_error)217)

static xb_status expect(const char *call, rt_error code, rt_error wanted, xb_error *error)
{
    /* The runtime would otherwise report this error again, for a later call. */
    (void)RT(GetLastError)();
    if (code == wanted)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_DEVICE, RT_NAME "%s returned %s (%d), and should return %s (%d)",
                   call, RT(GetErrorName)(code), (int)code, RT(GetErrorName)(wanted), (int)wanted);
}

/* Enabling access to `device` must fail with `wanted` or with `tolerated`. */
static xb_status expect_refusal(struct xb_peer_run *run, int device, unsigned flags,
                                rt_error wanted, rt_error tolerated, xb_error *error)
{
    const rt_error code = RT(DeviceEnablePeerAccess)(device, flags);

    if (code == RT(Success) && device == run->devices[XB_SIDE_PEER])
        run->enabled[XB_SIDE_GPU] = true;
    return expect("DeviceEnablePeerAccess", code, code == tolerated ? tolerated : wanted, error);
}

static bool has_one_device(const struct xb_peer_run *run)
{
    return run->devices[XB_SIDE_GPU] == run->devices[XB_SIDE_PEER];
}

static xb_status query_self(struct xb_peer_run *run, xb_error *error)
{
    const int device = run->devices[XB_SIDE_GPU];
    int possible = -1;

    XB_TRY(RT_CALL(DeviceCanAccessPeer, &possible, device, device));
    if (possible != 0)
        return XB_FAIL(error, XB_ERROR_DEVICE,
                       RT_NAME "DeviceCanAccessPeer answered %d, and should answer 0", possible);
    return XB_OK;
}

static xb_status enable_refused(struct xb_peer_run *run, xb_error *error)
{
    return expect_refusal(run, run->devices[XB_SIDE_PEER], 0, RT(ErrorInvalidDevice),
                          PEER_ACCESS_UNSUPPORTED, error);
}

static xb_status enable_absent(struct xb_peer_run *run, xb_error *error)
{
    const rt_error wanted = RT(ErrorInvalidDevice);

    XB_TRY(expect_refusal(run, run->device_count, 0, wanted, wanted, error));
    return expect_refusal(run, -1, 0, wanted, wanted, error);
}

/*
 * With only one device, the peer is invalid as well as the flags. No runtime documents which of the
 * two errors it reports.
 */
static xb_status enable_bad_flags(struct xb_peer_run *run, xb_error *error)
{
    return expect_refusal(run, run->devices[XB_SIDE_PEER], 1, RT(ErrorInvalidValue),
                          has_one_device(run) ? RT(ErrorInvalidDevice) : RT(ErrorInvalidValue),
                          error);
}

static xb_status enable_twice(struct xb_peer_run *run, xb_error *error)
{
    const rt_error wanted = RT(ErrorPeerAccessAlreadyEnabled);

    XB_TRY(xb_peer_enable(run, XB_SIDE_GPU, error));
    return expect_refusal(run, run->devices[XB_SIDE_PEER], 0, wanted, wanted, error);
}

static xb_status disable_twice(struct xb_peer_run *run, xb_error *error)
{
    XB_TRY(xb_peer_enable(run, XB_SIDE_GPU, error));
    XB_TRY(xb_peer_disable(run, XB_SIDE_GPU, error));
    return expect("DeviceDisablePeerAccess",
                  RT(DeviceDisablePeerAccess)(run->devices[XB_SIDE_PEER]),
                  RT(ErrorPeerAccessNotEnabled), error);
}

xb_status xb_peer_check_codes(struct xb_peer_run *run, xb_error *error)
{
    static xb_peer_step *const checks[] = {
        [XB_PEER_QUERY_SELF] = query_self,       [XB_PEER_ENABLE_REFUSED] = enable_refused,
        [XB_PEER_ENABLE_ABSENT] = enable_absent, [XB_PEER_ENABLE_BAD_FLAGS] = enable_bad_flags,
        [XB_PEER_ENABLE_TWICE] = enable_twice,   [XB_PEER_DISABLE_TWICE] = disable_twice,
    };

    XB_TRY(xb_peer_select(run, XB_SIDE_GPU, error));
    return checks[run->scenario.action](run, error);
}
