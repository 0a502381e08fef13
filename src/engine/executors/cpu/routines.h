/* What a CPU thread does for the ops other than `stream`. Each is an xb_work's routine. */
#ifndef XB_ENGINE_EXECUTORS_CPU_ROUTINES_H
#define XB_ENGINE_EXECUTORS_CPU_ROUTINES_H

#include "abi/runner.h"

xb_status xb_cpu_access(struct xb_thread_task *task, xb_error *error);
xb_status xb_cpu_chase(struct xb_thread_task *task, xb_error *error);
xb_status xb_cpu_pingpong(struct xb_thread_task *task, xb_error *error);

/* The time-stamp counter, which runs at a constant rate. Where there is none, nanoseconds. */
static inline uint64_t xb_cpu_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)xb_now_ns();
#endif
}

/* The buffer of an op that has only one. */
static inline char *xb_task_memory(const struct xb_thread_task *task)
{
    const struct xb_job *job = task->job;

    return xb_region_for_cpu(job->source_count > 0 ? &job->sources[0] : &job->destinations[0]);
}

#endif
