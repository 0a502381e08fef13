/* Measuring the meetings of one round, on rank 0. */
#ifndef XB_WORKFLOW_NETCHECK_ROUND_H
#define XB_WORKFLOW_NETCHECK_ROUND_H

#include "workflow/netcheck/steps.h"

/*
 * Fills in each figure that the meetings want. `ends` has the host memory and the NIC of each of
 * the network's ports. After an error, the meetings are to be dropped.
 */
xb_status xb_measure_round(struct xb_stepper *stepper, const struct xb_network *network,
                           const struct xb_step_endpoint *ends, struct xb_meeting *meetings,
                           size_t count, xb_error *error);

#endif
