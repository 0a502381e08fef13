/* Pinning threads. Calls that can fail return 0 or an errno value. */
#ifndef XB_ENGINE_EXECUTORS_CPU_AFFINITY_H
#define XB_ENGINE_EXECUTORS_CPU_AFFINITY_H

#include <pthread.h>
#include <sched.h>

/* `cpu` is the kernel's number. */
int xb_thread_pin(pthread_t thread, int cpu);

/* Where a thread was allowed to run. Starts zeroed. */
struct xb_affinity {
    cpu_set_t *cpus;
    size_t bytes;
};

/* Of the calling thread. */
int xb_affinity_save(struct xb_affinity *affinity);
/* Also frees it. Does nothing if nothing was saved. */
void xb_affinity_restore(struct xb_affinity *affinity);

#endif
