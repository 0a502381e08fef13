/* Describing a node's CPUs, in the order that threads should take them. */
#ifndef XB_MACHINE_TOPOLOGY_CPUS_H
#define XB_MACHINE_TOPOLOGY_CPUS_H

#include <hwloc.h>

#include "machine/machine.h"

/* Fills the node's `cpus` and both its counts from `set`. False if memory ran out. */
bool xb_cpus_describe(hwloc_topology_t topology, hwloc_const_cpuset_t set, struct xb_arena *arena,
                      struct xb_node *node);

#endif
