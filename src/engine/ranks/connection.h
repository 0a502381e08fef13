/*
 * Transfers whose executor and buffers are on different ranks. Each such buffer is a crossing on
 * both ranks, and a carrier joins the two: MPI, RDMA, or the GPU runtime's IPC.
 */
#ifndef XB_ENGINE_RANKS_CONNECTION_H
#define XB_ENGINE_RANKS_CONNECTION_H

#include "abi/runner.h"

struct xb_stage;
struct xb_transfer;

#define XB_CARD_BYTES 2048

/* What one side must know of the other: a handle, or keys and addresses. */
struct xb_card {
    _Alignas(8) unsigned char bytes[XB_CARD_BYTES];
};

/* A network transfer within one rank has both its crossings there. */
struct xb_crossing {
    size_t job;
    uint32_t end; /* the buffer that the executor reaches across for */
    int peer;
    bool executes; /* otherwise this side owns that buffer */
    struct xb_card mine;
    struct xb_card theirs;
    void *state; /* the carrier's own */
};

/* The end of the transfer that is on this side of the crossing. */
static inline uint32_t xb_near_end(const struct xb_crossing *crossing)
{
    return crossing->executes ? 1 - crossing->end : crossing->end;
}

struct xb_carrier {
    /* Once the buffers are there: fills `mine`. */
    xb_status (*offer)(struct xb_stage *stage, struct xb_crossing *crossing, xb_error *error);
    /* Once every rank has offered: takes `theirs`. */
    xb_status (*accept)(struct xb_stage *stage, struct xb_crossing *crossing, xb_error *error);
    /* After any call of `offer`, even one that failed. */
    void (*withdraw)(struct xb_stage *stage, struct xb_crossing *crossing);
    /*
     * A crew for its executor's jobs, those of other ranks included, which need no `seen`. All
     * ranks have armed before any is released, and have ended before any destination is checked.
     * NULL if the GPUs' crew does the work.
     */
    xb_status (*hire)(const struct xb_stage *stage, const struct xb_assignment *assignment,
                      struct xb_crew *crew, xb_error *error);
};

/* Starts zeroed. */
struct xb_crossings {
    struct xb_crossing *items;
    size_t count; /* those that have been offered */
    size_t capacity;
};

const struct xb_carrier *xb_carrier_of(enum xb_executor_kind kind);

/* Whether this rank's ends of it are fabric memory, which the carrier makes and the pool does not.
 */
bool xb_needs_fabric(const struct xb_stage *stage, const struct xb_transfer *transfer);

/* Of all ranks, in a test that they share. Close them either way. */
xb_status xb_crossings_open(struct xb_stage *stage, xb_error *error);
void xb_crossings_close(struct xb_stage *stage);

#endif
