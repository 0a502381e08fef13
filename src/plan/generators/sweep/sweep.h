/* Sweeps: combinations of simple transfers, in order or at random, made one test at a time. */
#ifndef XB_PLAN_GENERATORS_SWEEP_SWEEP_H
#define XB_PLAN_GENERATORS_SWEEP_SWEEP_H

#include "plan/generators/generator.h"

extern const struct xb_generator xb_sweep_generator;
extern const struct xb_generator xb_rsweep_generator;

/* A transfer with at most one source and one destination. A large machine has very many. */
struct xb_candidate {
    struct xb_executor executor;
    struct xb_memory source; /* its kind is XB_NO_MEMORY for none */
    struct xb_memory destination;
};

#define XB_NO_MEMORY XB_MEMORY_KINDS

/* All that a walk needs. It and what it points to lie in the plan's arena. */
struct xb_sweep_spec {
    const struct xb_machine *machine; /* only its capacities and its quota */
    const struct xb_candidate *candidates;
    size_t candidate_count;
    uint32_t sub_executors[XB_EXECUTOR_KINDS];
    size_t fewest; /* transfers in a test: 1 <= fewest <= most <= candidate_count */
    size_t most;
    uint64_t test_limit; /* 0 for none */
    int64_t time_limit;  /* seconds; 0 for none */
    uint64_t seed;
    bool random_order;
    bool random_bytes;
    bool unending; /* it has no test limit, and more tests than anyone will wait for */
};

/*
 * Reads the letters and the XGMI bounds, and sets the recipe's candidates. Notes those that this
 * machine cannot run. If there are fewer than `fewest`, that is XB_ERROR_UNAVAILABLE with the
 * reason.
 */
xb_status xb_sweep_find_candidates(const struct xb_generation *generation,
                                   struct xb_sweep_spec *spec, xb_error *error);

/* Its byte count is 0. */
struct xb_transfer xb_sweep_transfer(const struct xb_sweep_spec *spec,
                                     const struct xb_candidate *candidate);

/*
 * Notes how many tests there are and what will stop them, and sets `unending`. Returns the count
 * for struct xb_lazy_tests.
 */
uint64_t xb_sweep_count_tests(struct xb_sweep_spec *spec, struct xb_notes *notes);

/* The functions of struct xb_lazy_tests. */
void *xb_sweep_walk_open(const void *spec);
xb_status xb_sweep_walk_next(void *state, struct xb_test *test, bool *ended, xb_error *error);
const char *xb_sweep_walk_ending(const void *state);
void xb_sweep_walk_close(void *state);

#endif
