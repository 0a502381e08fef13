/* The back end's part of the peer check. abi/gpu.h has the contracts. */
#ifndef XB_PLUGINS_GPU_PEERCHECK_PEERCHECK_H
#define XB_PLUGINS_GPU_PEERCHECK_PEERCHECK_H

#include "plugins/gpu/devices.h"

extern const struct xb_peercheck_ops xb_gpu_peercheck_ops;

/* The scenario's GPU and its peer, which may be the same device. */
enum xb_side { XB_SIDE_GPU, XB_SIDE_PEER, XB_SIDES };

/*
 * One run of a scenario. It calls the runtime as a plain program would: on the default stream, and
 * with calls that block. A run that hangs may outlive the back end, so it holds no pointer to it.
 */
struct xb_peer_run {
    struct xb_peer_scenario scenario;
    int devices[XB_SIDES]; /* the runtime's own numbers */
    uint32_t compute_units[XB_SIDES];
    int device_count;
    struct xb_peer_finding finding;

    /* The resources that the clean-up releases. */
    bool enabled[XB_SIDES]; /* whether that side has peer access to the other */
    void *memory[XB_SIDES];
    void *pinned;
    uint32_t *pageable;
};

typedef xb_status xb_peer_step(struct xb_peer_run *run, xb_error *error);

/* The two kinds of scenario. The caller cleans up afterwards, whatever they return. */
xb_peer_step xb_peer_move_data;
xb_peer_step xb_peer_check_codes;

/* Each of these calls leaves that side's device current. */
xb_status xb_peer_select(const struct xb_peer_run *run, enum xb_side side, xb_error *error);
xb_status xb_peer_wait(const struct xb_peer_run *run, enum xb_side side, xb_error *error);
xb_status xb_peer_enable(struct xb_peer_run *run, enum xb_side side, xb_error *error);
xb_status xb_peer_disable(struct xb_peer_run *run, enum xb_side side, xb_error *error);

#endif
