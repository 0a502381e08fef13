/* Flushing host memory out of the caches of every CPU. This is never timed. */
#ifndef XB_ENGINE_EXECUTORS_CPU_FLUSH_H
#define XB_ENGINE_EXECUTORS_CPU_FLUSH_H

#include "abi/runner.h"

/*
 * Flushes `part` of each of the job's host sources, and of its destinations too if asked, in every
 * slot that the next iteration uses. Returns once the lines have reached memory. Any thread may
 * call it, since a flush acts on the caches of all CPUs.
 */
void xb_cpu_flush(const struct xb_job *job, struct xb_part part, bool with_destinations);

#endif
