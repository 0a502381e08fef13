/* Machines and jobs for the CPU runner's tests. */
#ifndef XB_TESTS_CPU_FIXTURE_H
#define XB_TESTS_CPU_FIXTURE_H

#include "abi/runner.h"
#include "machine/machine.h"

enum { TOY_NODES = 2, TOY_CPUS = 4, TOY_JOBS = 3, TOY_CACHE_BYTES = 1 << 20 };

/* A toy points into itself, so it must not be moved. */
struct toy {
    struct xb_machine machine;
    struct xb_node nodes[TOY_NODES];
    struct xb_cpu cpus[TOY_NODES][TOY_CPUS];
    struct xb_tuning tuning;
    struct xb_notes notes;
    struct xb_runner_params params;
    struct xb_job jobs[TOY_JOBS];
    struct xb_job *job_list[TOY_JOBS];
};

/* Nodes with no CPUs yet, default tuning, and no jobs. */
void toy_start(struct toy *toy);
void toy_add_cpu(struct toy *toy, int node, struct xb_cpu cpu);
/* Gives node 0 up to `most` CPUs that this thread may use: a core each, under one cache. */
int toy_add_real_cpus(struct toy *toy, int most);
/* One pass over host memory, with no buffers yet. */
struct xb_job *toy_add_job(struct toy *toy, int node, uint32_t threads, uint32_t sources,
                           uint32_t destinations, uint64_t bytes);
bool toy_noted(const struct toy *toy, const char *words);

#endif
