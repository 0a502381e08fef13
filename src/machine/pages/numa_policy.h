/* The kernel's NUMA calls, and what it means when they fail. */
#ifndef XB_MACHINE_PAGES_NUMA_POLICY_H
#define XB_MACHINE_PAGES_NUMA_POLICY_H

#include "machine/machine.h"

/* A name is returned by value, so that a call can stand as an argument of printf. */
struct xb_node_name {
    char text[48];
};

/* "NUMA node 1", followed by "(kernel id 8)" where the two differ. */
struct xb_node_name xb_node_name(const struct xb_machine *machine, int node);

/* Returns XB_ERROR_UNAVAILABLE if the node has no memory that the process may use. */
xb_status xb_policy_check_node(const struct xb_machine *machine, int node, xb_error *error);

/* Binds a mapping to the node for good, which also keeps automatic NUMA balancing away from it. */
xb_status xb_policy_bind(const struct xb_machine *machine, int node, void *pages, size_t bytes,
                         xb_error *error);

/* The errno with which the kernel refuses all binding, or 0 if it allows it. */
int xb_policy_refusal(void);

#endif
