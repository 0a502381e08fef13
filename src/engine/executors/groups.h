/* Joining the members of a test's collectives into their groups, within a rank and across ranks. */
#ifndef XB_ENGINE_EXECUTORS_GROUPS_H
#define XB_ENGINE_EXECUTORS_GROUPS_H

#include "engine/executors/registry.h"

/*
 * Collective in a test that ranks share. The jobs must have their buffers, whose contents this
 * overwrites. Joining is slow, so a group lasts until one of its GPUs joins another.
 */
xb_status xb_groups_join(const struct xb_executor_context *context, const struct xb_jobs *jobs,
                         xb_error *error);

#endif
