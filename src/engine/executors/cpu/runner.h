/* The CPU runner: pinned threads that live for the whole test. */
#ifndef XB_ENGINE_EXECUTORS_CPU_RUNNER_H
#define XB_ENGINE_EXECUTORS_CPU_RUNNER_H

#include "abi/runner.h"
#include "machine/machine.h"

/*
 * Starts one worker thread for each sub-executor of each job, on the CPUs of the job's node, in the
 * node's order. Adds a note if threads outnumber cores.
 *
 * The calling thread is pinned too, until the runner is closed. It takes a core that no worker
 * uses, if there is one. Otherwise it does one worker's part itself, in `work`, so that its polling
 * takes no time from the workers. *caller_works is set in that case.
 */
xb_status xb_cpu_runner_open(const struct xb_machine *machine,
                             const struct xb_runner_params *params, struct xb_runner *runner,
                             bool *caller_works, xb_error *error);

/* Returns XB_ERROR_UNAVAILABLE if `cpu_kernel` names instructions that this CPU lacks. */
xb_status xb_cpu_check_tuning(const struct xb_tuning *tuning, xb_error *error);

#endif
