/* Taking host memory out of the caches of every CPU. Never timed. */
#ifndef XB_ENGINE_EXECUTORS_CPU_FLUSH_H
#define XB_ENGINE_EXECUTORS_CPU_FLUSH_H

#include "abi/runner.h"

/*
 * Flushes `part` of each of the job's host sources, in every slot that its next iteration uses, and
 * of its destinations too if asked. Returns once the lines have reached memory. Any thread may call
 * it, since a flush acts on the caches of all.
 */
void xb_cpu_flush(const struct xb_job *job, struct xb_part part, bool with_destinations);

#endif
