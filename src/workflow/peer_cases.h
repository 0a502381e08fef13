/* The scenarios of the peer check: which there are, what they are called, and what each needs. */
#ifndef XB_WORKFLOW_PEER_CASES_H
#define XB_WORKFLOW_PEER_CASES_H

#include "abi/gpu.h"
#include "model/transfer.h"

/* Enough for one GPU, or for one ordered pair. */
enum { XB_MAX_PEER_CASES = 40 };

struct xb_peer_case {
    char name[96];
    const char *group;                /* static */
    const char *skip_reason;          /* static; NULL if the link allows it */
    struct xb_peer_scenario scenario; /* without its seed, size and damage */
};

/*
 * Lists the cases of an ordered pair, or of one GPU if `gpu` and `peer` are equal, and returns
 * their count. A GPU that the set lacks is taken to have peer access.
 */
size_t xb_peer_cases(const struct xb_gpu_set *gpus, int gpu, int peer,
                     struct xb_peer_case cases[XB_MAX_PEER_CASES]);

/* False if the scenario moves no data. */
bool xb_peer_transfer(const struct xb_peer_scenario *scenario, struct xb_transfer *transfer);

#endif
