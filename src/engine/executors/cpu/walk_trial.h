/*
 * A walk is an order of going through the buffers. The fastest is found by trial, as CPUs differ
 * too much for a rule: XB_WALK_LANES copied 35% faster than a straight walk on a Xeon, and 30%
 * slower on an EPYC.
 */
#ifndef XB_ENGINE_EXECUTORS_CPU_WALK_TRIAL_H
#define XB_ENGINE_EXECUTORS_CPU_WALK_TRIAL_H

#include "engine/executors/cpu/worker.h"
#include "machine/machine.h"

struct xb_walk_trial {
    const struct xb_machine *machine;
    struct xb_worker *workers; /* of all the test's jobs */
    size_t worker_count;
    bool beyond_caches; /* the placement's */
    /* Has all workers do their `turn` together, and returns once each has replied. */
    xb_status (*run_turn)(void *runner, xb_error *error);
    void *runner;
};

/*
 * Sets the walk of each worker whose job is large enough for it to matter, unless `cpu_walk` names
 * one. Jobs of one kind share a walk. Each kind is tried only once in a process, and the trial
 * overwrites the destinations. After a cancellation, the remaining kinds keep their guesses.
 */
xb_status xb_choose_walks(const struct xb_walk_trial *trial, xb_error *error);

#endif
