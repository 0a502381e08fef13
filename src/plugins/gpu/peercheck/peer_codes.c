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

xb_status xb_peer_check_codes(struct xb_peer_run *run, xb_error *error)
{
    const int peer = run->devices[XB_SIDE_PEER];
    const rt_error bad_device = RT(ErrorInvalidDevice);
    const rt_error bad_value = RT(ErrorInvalidValue);
    const rt_error enabled = RT(ErrorPeerAccessAlreadyEnabled);

    XB_TRY(xb_peer_select(run, XB_SIDE_GPU, error));
    switch (run->scenario.action) {
    case XB_PEER_QUERY_SELF:
        return query_self(run, error);
    case XB_PEER_ENABLE_REFUSED:
        return expect_refusal(run, peer, 0, bad_device, PEER_ACCESS_UNSUPPORTED, error);
    case XB_PEER_ENABLE_ABSENT:
        XB_TRY(expect_refusal(run, run->device_count, 0, bad_device, bad_device, error));
        return expect_refusal(run, -1, 0, bad_device, bad_device, error);
    case XB_PEER_ENABLE_BAD_FLAGS:
        /* With one device the peer is invalid too, and no runtime says which error comes first. */
        return expect_refusal(run, peer, 1, bad_value,
                              peer == run->devices[XB_SIDE_GPU] ? bad_device : bad_value, error);
    case XB_PEER_ENABLE_TWICE:
        XB_TRY(xb_peer_enable(run, XB_SIDE_GPU, error));
        return expect_refusal(run, peer, 0, enabled, enabled, error);
    case XB_PEER_DISABLE_TWICE:
        XB_TRY(xb_peer_enable(run, XB_SIDE_GPU, error));
        XB_TRY(xb_peer_disable(run, XB_SIDE_GPU, error));
        return expect("DeviceDisablePeerAccess", RT(DeviceDisablePeerAccess)(peer),
                      RT(ErrorPeerAccessNotEnabled), error);
    default:
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the GPU plug-in has no such scenario");
    }
}
