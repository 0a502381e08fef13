/* The parts of the peer check: listing its scenarios, and recording what they find. */
#ifndef XB_WORKFLOW_PEERCHECK_H
#define XB_WORKFLOW_PEERCHECK_H

#include "abi/gpu.h"
#include "result/result.h"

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

/* Describes the scenario as a transfer. Returns false if it moves no data. */
bool xb_peer_transfer(const struct xb_peer_scenario *scenario, struct xb_transfer *transfer);

/* Lists every ordered pair of the first `gpus` GPUs, as unchecked. False if memory ran out. */
bool xb_peers_lay_out(struct xb_result *result, int gpus);

/* Records a finding in a test's only transfer. Returns XB_ERROR_MISMATCH if the data was wrong. */
xb_status xb_peers_judge(struct xb_test_result *test, const struct xb_peer_finding *finding,
                         xb_error *error);

/*
 * Sums up a pair from its tests, which are the result's from `first_test` on. Unless `complete`
 * says that these are all of them, the pair can fail but not pass.
 */
void xb_peers_sum_up(struct xb_result *result, struct xb_peer_result *pair, size_t first_test,
                     bool complete);

/* What a verdict needs that the result does not hold. Each error's status is XB_OK if none came. */
struct xb_peer_evidence {
    uint64_t *gpus_of_tests; /* for each test, a bit for each GPU that it uses */
    xb_error breakdown;      /* what ended the check early */
    xb_error absence;        /* GPUs are lost, or fewer than was demanded */
    bool has_lost_gpus;
    bool was_interrupted;
};

/*
 * Gives a concluded peer check a verdict on its own GPUs, with a finding for each GPU or pair that
 * failed. It passes only if it has a pair, and all were checked. Check the arena's `failed`.
 */
void xb_peers_give_verdict(struct xb_result *result, const struct xb_peer_evidence *evidence);

#endif
