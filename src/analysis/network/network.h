/*
 * Finding the slow parts of a network. All of it is a pure function of what has been measured:
 *
 *     ports -> xb_assign_rails -> xb_next_round, measured, until it is empty -> xb_judge_network
 */
#ifndef XB_ANALYSIS_NETWORK_NETWORK_H
#define XB_ANALYSIS_NETWORK_NETWORK_H

#include "result/result.h"

/* For each rank, the first rank of its host. NULL if memory ran out. */
int *xb_first_ranks(const struct xb_machine *machine, struct xb_arena *arena);

/*
 * Gives a rail to each active port of the network's transport that has a partner. A rail has at
 * most one port of each host: those of one fabric and name, on like hardware if enough hosts have
 * it. Returns how many hosts have a port on a rail. Check scratch->failed.
 */
size_t xb_assign_rails(struct xb_network *network, const struct xb_machine *machine,
                       struct xb_arena *scratch);

/*
 * Lists the meetings of the next round in the arena, and returns their count, which is 0 once all
 * is known. Each figure that is to be measured is XB_WANTED, and the others are NaN. Except under
 * load, a host is in at most one meeting of a round.
 */
size_t xb_next_round(const struct xb_network *network, struct xb_arena *arena,
                     struct xb_meeting **meetings);

#define XB_WANTED (-1.0)

/*
 * Gives a result whose `health` has a network and its inputs a member for each rank, the findings,
 * the verdict and the outcome. Check result->arena.failed.
 */
void xb_judge_network(struct xb_result *result);

#endif
