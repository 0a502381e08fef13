/* Sweeps: combinations of simple transfers, in order or at random, made one test at a time. */
#ifndef XB_PLAN_GENERATORS_SWEEP_SWEEP_H
#define XB_PLAN_GENERATORS_SWEEP_SWEEP_H

#include "plan/generators/inputs.h"

/* A transfer with at most one source and one destination. It is small, since there can be many. */
struct xb_candidate {
    struct xb_executor executor;
    struct xb_memory source; /* its kind is XB_NO_MEMORY for none */
    struct xb_memory destination;
};

/* All that is needed to make a sweep's tests. It and what it points to lie in the plan's arena. */
struct xb_sweep_spec {
    uint32_t blocks;
    uint32_t threads;
    struct xb_kind_list sources;
    struct xb_kind_list executors;
    struct xb_kind_list destinations;
    size_t fewest; /* transfers in a test: 1 <= fewest <= most <= candidate_count */
    size_t most;
    uint64_t test_limit; /* 0 for none */
    int64_t time_limit;  /* seconds; 0 for none */
    int min_hops;        /* of XGMI, in one transfer */
    int max_hops;        /* -1 for no bound */
    bool random_bytes;

    bool random_order;
    bool unending; /* the sweep has no test limit, and more tests than anyone will wait for */
    uint64_t seed;
    const struct xb_machine *machine; /* a copy that has only capacities and the CPU quota */
    const struct xb_candidate *candidates;
    size_t candidate_count;
};

/*
 * Sets the candidates from the letters and the bounds on hops, and notes those that this machine
 * cannot run. Fewer candidates than `fewest` is XB_ERROR_UNAVAILABLE, with the reason.
 */
xb_status xb_sweep_find_candidates(struct xb_test_builder *builder, struct xb_sweep_spec *spec,
                                   xb_error *error);

/* The transfer's byte count is left 0. */
struct xb_transfer xb_sweep_transfer(const struct xb_sweep_spec *spec,
                                     const struct xb_candidate *candidate);

/* One walk through a sweep's tests. Returns NULL if memory ran out. */
struct xb_sweep_walk *xb_sweep_walk_open(const struct xb_sweep_spec *spec);
/* Chooses the next test's candidates, and returns NULL; or says why there is no such test. */
const char *xb_sweep_walk_advance(struct xb_sweep_walk *walk);
/*
 * Makes the chosen test. `test` comes as a copy of the stored test. The call sets its name, its
 * transfers with their byte counts, and any skip_reason, which all stay valid until the next call.
 */
xb_status xb_sweep_walk_test(struct xb_sweep_walk *walk, struct xb_test *test, xb_error *error);
void xb_sweep_walk_close(struct xb_sweep_walk *walk);

#endif
