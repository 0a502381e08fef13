/* Choosing a CPU for each of a test's threads, and pinning threads. */
#ifndef XB_ENGINE_EXECUTORS_CPU_PLACEMENT_H
#define XB_ENGINE_EXECUTORS_CPU_PLACEMENT_H

#include <pthread.h>
#include <sched.h>

#include "abi/runner.h"
#include "machine/machine.h"

struct xb_cpu_placement {
    size_t thread_count;
    struct xb_cpu *cpus; /* one for each thread, job by job; free it with free() */
    /*
     * The scheduling thread's CPU, which is on a free core unless `oversubscribed`. NULL if that
     * thread must do a worker's part.
     */
    const struct xb_cpu *spare;
    bool oversubscribed; /* some CPU has several threads */
    bool beyond_caches;  /* the jobs' data exceeds the last-level caches of `cpus` */
};

/* Chooses the CPUs, but pins nothing. Adds a note if threads outnumber cores. */
xb_status xb_cpu_place(const struct xb_machine *machine, const struct xb_runner_params *params,
                       struct xb_cpu_placement *placement, xb_error *error);

/* How many of the regions a CPU can cache. It does not cache what it reaches over a GPU's link. */
uint32_t xb_cacheable_regions(const struct xb_region *regions, uint32_t count);

/* ---- Pinning threads. The calls that can fail return 0 or an errno value. ---- */

/* `cpu` is the kernel's number. */
int xb_thread_pin(pthread_t thread, int cpu);

/* Lets the thread run on any of the node's CPUs, and on no other. */
int xb_thread_confine(pthread_t thread, const struct xb_node *node);

/* The CPUs that a thread was allowed to run on. Zero it before use. */
struct xb_affinity {
    bool is_saved;
    cpu_set_t cpus[XB_MAX_CPUS / CPU_SETSIZE];
};

/* Saves the calling thread's affinity. */
int xb_affinity_save(struct xb_affinity *affinity);
/* Restores the calling thread's affinity, if one was saved. */
void xb_affinity_restore(const struct xb_affinity *affinity);

#endif
