/* Turning hwloc's tree into the machine's list of nodes. */
#ifndef XB_MACHINE_TOPOLOGY_NODES_H
#define XB_MACHINE_TOPOLOGY_NODES_H

#include <hwloc.h>

#include "machine/machine.h"

/*
 * Fills `nodes` and `node_count`, leaving out nodes that offer the process nothing. The topology
 * must include what the process may not use. `has_sysfs` says that the files under xb_sysfs_root
 * describe the same machine.
 */
xb_status xb_nodes_describe(hwloc_topology_t topology, bool has_sysfs, struct xb_machine *machine,
                            xb_error *error);

#endif
