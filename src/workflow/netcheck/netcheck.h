/* The run of a plan that has the generator `netcheck`. */
#ifndef XB_WORKFLOW_NETCHECK_NETCHECK_H
#define XB_WORKFLOW_NETCHECK_NETCHECK_H

#include "xferbench.h"

/*
 * Collective. Rank 0 chooses each round, and its result has the figures and the verdict of all. The
 * other ranks' results have neither.
 */
xb_status xb_netcheck(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                      xb_result **result, xb_error *error);

#endif
