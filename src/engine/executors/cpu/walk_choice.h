/*
 * Finding the fastest walk by trial. CPUs differ too much for a rule: several lanes at once copied
 * 35% faster than one on a Xeon, and 30% slower on an EPYC.
 */
#ifndef XB_ENGINE_EXECUTORS_CPU_WALK_CHOICE_H
#define XB_ENGINE_EXECUTORS_CPU_WALK_CHOICE_H

#include "engine/executors/cpu/worker.h"

/* Whether the job's data is in host memory, and enough that each thread can try every walk. */
bool xb_walks_can_be_tried(const struct xb_job *job, bool beyond_caches);

/* Does the worker's task on stretches of its part, untimed, and fills its `walk_ns`. */
void xb_try_walks(struct xb_worker *worker);

/* Once a job's workers have all tried: gives them the walk that took the least time in all. */
void xb_settle_walk(struct xb_worker *workers, size_t count);

#endif
