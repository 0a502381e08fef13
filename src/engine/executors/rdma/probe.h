/* Trying the NICs through libibverbs, so that all ranks know which can be used before they plan. */
#ifndef XB_ENGINE_EXECUTORS_RDMA_PROBE_H
#define XB_ENGINE_EXECUTORS_RDMA_PROBE_H

#include <stdatomic.h>

#include "machine/machine.h"

/*
 * Tries all NICs against which sysfs says nothing, at once. Sets their `data_direct`, and the `use`
 * and `problem` of those that fail. It waits for at most `wait_ns`, and not once `stop` is set.
 */
void xb_rdma_probe(struct xb_machine *machine, int64_t wait_ns, const atomic_bool *stop);

#endif
