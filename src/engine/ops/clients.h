/*
 * NVSHMEM's two processing elements. Each is a process of the optional xferbench-nvshmem, because
 * NVSHMEM allows one PE a process, and exits if it cannot start. The first gets from the second.
 */
#ifndef XB_ENGINE_OPS_CLIENTS_H
#define XB_ENGINE_OPS_CLIENTS_H

#include "base/child.h"
#include "model/ops.h"

enum xb_pe_action { XB_PE_MAKE_ID, XB_PE_JOIN, XB_PE_ALLOCATE, XB_PE_GET };

struct xb_pe_id {
    char bytes[128];
};

struct xb_pe_request {
    enum xb_pe_action action;
    int rank;
    int gpu; /* the runtime's own number for it */
    struct xb_pe_id id;
    uint64_t bytes; /* to allocate, which every later get fetches */
    enum xb_get_scope scope;
    uint32_t threads;
    uint64_t gets;
    bool checked;   /* poison the destination first, and compare it afterwards */
    int64_t damage; /* a byte offset at which to spoil it before that; or negative */
};

struct xb_pe_reply {
    xb_status status;
    char message[256];
    struct xb_pe_id id;
    double ns; /* of all the gets, by the kernel's clock */
    uint64_t wrong_words;
    uint64_t first_wrong;
    uint32_t expected;
    uint32_t found;
};

/* Starts zeroed. */
struct xb_nvshmem_client {
    struct xb_child children[2];
    int gpus[2];
};

/*
 * Has them on those GPUs, with buffers of that size. Starting them takes seconds, so they are kept
 * for later tests. XB_ERROR_UNAVAILABLE, saying why, if NVSHMEM is not there or cannot start.
 */
xb_status xb_nvshmem_prepare(struct xb_nvshmem_client *nvshmem, const int gpus[2], bool simulated,
                             uint64_t bytes, struct xb_deadline *deadline, xb_error *error);
/* Asks the first. */
xb_status xb_nvshmem_ask(struct xb_nvshmem_client *nvshmem, struct xb_pe_request request,
                         struct xb_deadline *deadline, struct xb_pe_reply *reply, xb_error *error);
void xb_nvshmem_stop(struct xb_nvshmem_client *nvshmem);

#endif
