/* Putting what the peer check finds into its result. */
#ifndef XB_WORKFLOW_PEER_FINDINGS_H
#define XB_WORKFLOW_PEER_FINDINGS_H

#include "abi/gpu.h"
#include "result/result.h"

/* Lists every ordered pair of the first `gpus` GPUs, as not reached. False if memory ran out. */
bool xb_peers_lay_out(struct xb_result *result, int gpus);

/* Records a finding on a test of one transfer. XB_ERROR_MISMATCH, described, if it is wrong. */
xb_status xb_peers_judge(struct xb_test_result *test, const struct xb_peer_finding *finding,
                         xb_error *error);

/*
 * Sums up a pair from its tests, which are the result's from `first_test` on. Unless `complete`
 * says that these are all of them, it can fail but not pass.
 */
void xb_peers_sum_up(struct xb_result *result, struct xb_peer_result *pair, size_t first_test,
                     bool complete);

#endif
