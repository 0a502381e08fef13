/* The CPU runner's state, which runner.c sets up, and the calls that take it through iterations. */
#ifndef XB_ENGINE_EXECUTORS_CPU_CYCLE_H
#define XB_ENGINE_EXECUTORS_CPU_CYCLE_H

#include "engine/executors/cpu/affinity.h"
#include "engine/executors/cpu/worker.h"

/* The workers of one job. */
struct xb_cpu_team {
    struct xb_job *job;
    struct xb_worker *workers;
    uint32_t finished; /* how many of the first workers a poll has seen finish */
    int64_t done_ns;
};

struct xb_cpu_runner {
    struct xb_orders orders;
    /* The rest is the scheduling thread's alone. */
    struct xb_cpu_team *teams;
    size_t team_count;
    struct xb_worker *workers;
    size_t worker_count;
    struct xb_worker *caller; /* the worker whose part the scheduling thread does, or NULL */
    struct xb_affinity caller_affinity;
    struct xb_deadline caller_deadline;
    unsigned call;
    int64_t timeout_ns;
    int64_t released_ns;
};

/* Their state is a struct xb_cpu_runner from the heap. `dismiss` also takes a half-made one. */
extern const struct xb_runner_ops xb_cpu_runner_ops;

#endif
