/*
 * The messages between the engine and xferbench-nvshmem. NVSHMEM allows one processing element (PE)
 * in a process, and exits if it cannot start, so each of two PEs is a process of that program. PE 0
 * gets from PE 1. Each request has one reply.
 */
#ifndef XB_ABI_NVSHMEM_H
#define XB_ABI_NVSHMEM_H

#include "base/error.h"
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
    int64_t damage; /* a byte offset at which to flip a bit before comparing; or negative */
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

#endif
