/* The all-reduce that ends a netcheck, on rank 0. */
#ifndef XB_WORKFLOW_NETCHECK_ALL_REDUCE_H
#define XB_WORKFLOW_NETCHECK_ALL_REDUCE_H

#include "workflow/netcheck/steps.h"

/*
 * Fills in the network's all-reduce, or says there why it was not run or failed. Only an interrupt
 * or a broken communicator is an error.
 */
xb_status xb_measure_all_reduce(struct xb_stepper *stepper, xb_error *error);

#endif
