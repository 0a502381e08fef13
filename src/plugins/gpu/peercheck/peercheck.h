/* The back end's part of the peer check. engine/backend.h has the contracts. */
#ifndef XB_PLUGINS_GPU_PEERCHECK_PEERCHECK_H
#define XB_PLUGINS_GPU_PEERCHECK_PEERCHECK_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_reset(struct xb_backend *backend, int count, xb_error *error);
xb_status xb_gpu_check_peers(struct xb_backend *backend, const struct xb_peer_scenario *scenario,
                             struct xb_peer_finding *finding, xb_error *error);

#endif
