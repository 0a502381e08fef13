/* The CPU executor: pinned threads that live for the whole test. */
#ifndef XB_ENGINE_EXECUTORS_CPU_RUNNER_H
#define XB_ENGINE_EXECUTORS_CPU_RUNNER_H

#include "abi/runner.h"
#include "machine/machine.h"

/*
 * Starts one thread for each sub-executor of each job, on the CPUs of the job's node, in the node's
 * order. The calling thread is pinned too until the runner is dismissed: to a core that no worker
 * uses if there is one, and otherwise it serves as one of the workers, in `work`, so that its
 * polling steals no time from them. *caller_works says which.
 *
 * Notes when threads outnumber cores.
 */
xb_status xb_cpu_runner_open(const struct xb_machine *machine,
                             const struct xb_runner_params *params, struct xb_runner *runner,
                             bool *caller_works, xb_error *error);

/* XB_ERROR_UNAVAILABLE if `cpu_kernel` names instructions that this CPU lacks. */
xb_status xb_cpu_check_tuning(const struct xb_tuning *tuning, xb_error *error);

#endif
