/* The ports of all hosts, and the readings of their counters. */
#ifndef XB_WORKFLOW_NETCHECK_PORTS_H
#define XB_WORKFLOW_NETCHECK_PORTS_H

#include "workflow/netcheck/steps.h"

/* Whether all ranks have one host name, but each a network namespace, which stands for a host. */
bool xb_namespaces_are_hosts(const struct xb_machine *machine);

/*
 * For rank 0. Lists the ports in the result's network, chooses the transport and assigns the rails,
 * or else says why nothing can be measured. Returns the host memory and the NIC of each port.
 * Check result->arena.failed.
 */
const struct xb_step_endpoint *xb_list_ports(struct xb_result *result,
                                             const struct xb_netcheck_options *options);

/* Reads each of this rank's active NICs. */
void xb_read_ports(const struct xb_machine *machine, struct xb_port_reading readings[XB_MAX_NICS]);

/*
 * Collective, even on a broken communicator. Reads the ports again. On rank 0, whose `ends` are not
 * NULL, the network gains every port's rise and the ranks that gave no answer.
 */
void xb_collect_readings(struct xb_stepper *stepper, const struct xb_port_reading *before,
                         const struct xb_step_endpoint *ends);

#endif
