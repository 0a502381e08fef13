/* Which CPU each of a test's threads takes, and what follows from that for the caches. */
#ifndef XB_ENGINE_EXECUTORS_CPU_PLACEMENT_H
#define XB_ENGINE_EXECUTORS_CPU_PLACEMENT_H

#include <pthread.h>
#include <sched.h>

#include "abi/runner.h"
#include "machine/machine.h"

struct xb_cpu_placement {
    size_t thread_count;
    struct xb_cpu *cpus; /* one a thread, job by job; free it with free() */
    /* The scheduling thread's: a free core, unless crowded. NULL if it must work too. */
    const struct xb_cpu *spare;
    bool oversubscribed; /* some CPU has several threads */
    bool beyond_caches;  /* the jobs' data exceeds the last-level caches of the seats */
};

/* Notes when threads outnumber cores. */
xb_status xb_cpu_place(const struct xb_machine *machine, const struct xb_runner_params *params,
                       struct xb_cpu_placement *placement, xb_error *error);

/* How many of the regions a CPU can cache. It does not cache what it reaches over a GPU's link. */
uint32_t xb_cacheable_regions(const struct xb_region *regions, uint32_t count);

/* Pinning threads. Calls that can fail return 0 or an errno value. */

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
