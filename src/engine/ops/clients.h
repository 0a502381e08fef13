/*
 * The engine's side of its two helper programs. Their processes are slow to start, so each starts
 * when first needed and lasts as long as the session. One thread at a time may use each client.
 */
#ifndef XB_ENGINE_OPS_CLIENTS_H
#define XB_ENGINE_OPS_CLIENTS_H

#include "abi/helper.h"
#include "abi/nvshmem.h"
#include "base/child.h"

struct xb_nvshmem_client {
    struct xb_child children[2]; /* one for each PE */
    int gpus[2];
};

/* Starts zeroed. */
struct xb_clients {
    struct xb_child helper;
    struct xb_nvshmem_client nvshmem;
};

static inline bool xb_clients_are_running(const struct xb_clients *clients)
{
    return clients->helper.pid > 0 || clients->nvshmem.children[0].pid > 0;
}

/*
 * Has xferbench-helper carry out the request on GPU `gpu` of the set. This call fills the request's
 * `gpu`, `backend` and `timeout_ns`. Returns XB_ERROR_UNAVAILABLE if the system has no IPC.
 */
xb_status xb_helper_ask(struct xb_child *helper, const struct xb_gpu_set *gpus, int gpu,
                        struct xb_helper_request request, struct xb_deadline deadline,
                        struct xb_helper_reply *reply, xb_error *error);

/*
 * Has the two PEs run on those physical GPUs, with buffers of that size. Returns
 * XB_ERROR_UNAVAILABLE if NVSHMEM is not installed or cannot start.
 */
xb_status xb_nvshmem_prepare(struct xb_nvshmem_client *nvshmem, const int gpus[2], bool simulated,
                             uint64_t bytes, struct xb_deadline *deadline, xb_error *error);
/* Sends the request to PE 0. After a failure both PEs have been stopped. */
xb_status xb_nvshmem_ask(struct xb_nvshmem_client *nvshmem, struct xb_pe_request request,
                         struct xb_deadline *deadline, struct xb_pe_reply *reply, xb_error *error);
void xb_nvshmem_stop(struct xb_nvshmem_client *nvshmem);

#endif
