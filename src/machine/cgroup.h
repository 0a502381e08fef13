/* Finding the folders of the process's control group, and of the groups above it. */
#ifndef XB_MACHINE_CGROUP_H
#define XB_MACHINE_CGROUP_H

#include <stdbool.h>

#include "machine/sysfs.h"

struct xb_cgroup {
    struct xb_path folder;
    size_t mount_length; /* of the part of `folder` that is the top visible group */
};

/*
 * The process's own group in the version 1 hierarchy of `controller`, or in version 2 if that is
 * "". False if there is no such hierarchy. `root` is "" for this host.
 */
bool xb_cgroup_find(const char *root, const char *controller, struct xb_cgroup *group);

/* Moves to the group above. False if none is visible. */
bool xb_cgroup_ascend(struct xb_cgroup *group);

#endif
