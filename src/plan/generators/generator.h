/*
 * Generators: the C code behind a plan's `generator:` entries, which makes the tests that a matrix
 * cannot express. A generator reads its inputs (inputs.h) and adds tests through a test builder.
 */
#ifndef XB_PLAN_GENERATORS_GENERATOR_H
#define XB_PLAN_GENERATORS_GENERATOR_H

#include "plan/builder.h"

/*
 * Collects the transfers and cells of one test at a time. Each xb_commit_* call hands that test to
 * the plan's builder, reports any allocation that failed meanwhile, and starts an empty test.
 */
struct xb_test_builder {
    struct xb_builder *plan_builder;
    struct xb_plan *plan;
    const struct xb_machine *machine;
    const struct xb_scope *scope; /* the variables that hold the generator's inputs */
    const struct xb_settings *settings;
    /* Every test starts as a copy of this. Its name is NULL unless the plan's entry has one. */
    struct xb_test test_template;
    int gpus;              /* how many the plan may use */
    int nodes;             /* how many NUMA nodes the plan may use */
    bool ignores_gpus;     /* a generator sets this if no lost GPU could have been in its tests */
    struct xb_arena arena; /* is freed when the generator returns */

    /* The test that is being built. */
    struct xb_transfer_list transfers;
    struct xb_cell *cells;
    size_t cell_count;
    size_t cell_capacity;

    /* These three describe all the tests so far. */
    bool has_transfers;
    bool uses_gpus;
    bool was_refused; /* by the plan's builder, whose errors have a position */
};

/* A generator leaves the position out of its own errors. */
typedef xb_status xb_generate(struct xb_test_builder *builder, xb_error *error);

xb_generate xb_generate_a2a, xb_generate_broadcast, xb_generate_cluster_a2a,
    xb_generate_cluster_pairs, xb_generate_collective, xb_generate_concurrent,
    xb_generate_memory_checks, xb_generate_netcheck, xb_generate_nic_rings, xb_generate_nvbandwidth,
    xb_generate_p2p, xb_generate_pingpong, xb_generate_random_sweep, xb_generate_rings,
    xb_generate_smoketest, xb_generate_storage, xb_generate_subsets, xb_generate_sweep;

/* The name that plans call a generator by. NULL past the last generator. */
const char *xb_generator_name(size_t index);

/* Adds that generator's tests to the plan. An error names the preset, or else has a position. */
xb_status xb_generator_run(size_t index, struct xb_builder *plan_builder,
                           const struct xb_scope *scope, struct xb_test test_template,
                           xb_error *error);

/* ---- Filling a test ---- */

static inline struct xb_executor xb_gpu_executor(bool dma, int gpu)
{
    return (struct xb_executor){dma ? XB_EXECUTOR_DMA : XB_EXECUTOR_GPU, gpu, XB_NO_SUB_INDEX};
}

/* The executor that the inputs `dma` and `bulk` ask for. If both are on, DMA wins, with a note. */
enum xb_executor_kind xb_choose_copier(const struct xb_test_builder *builder, bool dma, bool bulk);

/* "G0", as a row or a column of a view. */
static inline struct xb_name xb_gpu_label(int gpu)
{
    return xb_executor_name(xb_gpu_executor(false, gpu));
}

/* The letter N, in place of an enum xb_memory_kind. */
#define XB_NO_MEMORY XB_MEMORY_KINDS

/* A memory of kind XB_NO_MEMORY is left out, which makes the transfer a fill or a read. */
struct xb_transfer xb_copy_transfer(struct xb_memory from, struct xb_executor executor,
                                    struct xb_memory to, uint32_t sub_executors);

/* Formats a name, a label or a reason in the builder's arena. Never returns NULL. */
#define XB_LABEL(builder, ...) xb_or_empty(xb_arena_printf(&(builder)->arena, __VA_ARGS__))

/* Copies the labels. Returns NULL if the plan has no such view, since a user may remove one. */
struct xb_cell *xb_make_cell(struct xb_test_builder *builder, const char *view, const char *row,
                             const char *column, const char *group);

void xb_add_transfer(struct xb_test_builder *builder, const struct xb_transfer *transfer);

/* Gives the whole test a cell, beside the template's cells. NULL adds nothing. */
void xb_add_test_cell(struct xb_test_builder *builder, const struct xb_cell *cell);

/* Gives the tests that follow a setting of their own. `source` is what reports say it came from. */
xb_status xb_set_for_later_tests(struct xb_test_builder *builder, const char *key,
                                 const char *value, const char *source, xb_error *error);

/*
 * Turns `saturate` on for the tests that follow, so that both directions of a two-way test stay
 * busy. Does nothing if the user has set it, or in the dialect of TransferBench, which makes one
 * pass in each direction.
 */
xb_status xb_saturate_later_tests(struct xb_test_builder *builder, xb_error *error);
/* The same without those exceptions, for tests whose figures are held to thresholds. */
xb_status xb_always_saturate_later_tests(struct xb_test_builder *builder, xb_error *error);

/* ---- Ending a test ---- */

/* Passes on the status of a call that added a test to the plan's builder. */
static inline xb_status xb_record_refusal(struct xb_test_builder *builder, xb_status status)
{
    builder->was_refused = status != XB_OK;
    return status;
}

/* The test must have a transfer. */
xb_status xb_commit_test(struct xb_test_builder *builder, const char *name, xb_error *error);

/* For a test that would make no sense on any machine. Only its cells are kept. */
xb_status xb_commit_skipped(struct xb_test_builder *builder, const char *name, const char *reason,
                            xb_error *error);

/* For a test that needs something that this machine lacks. Only its cells are kept. */
xb_status xb_commit_unavailable(struct xb_test_builder *builder, const char *name,
                                const char *reason, xb_error *error);

/* Adds one unavailable test in place of all that the entry would make, whatever its matrix. */
xb_status xb_commit_too_few_gpus(struct xb_test_builder *builder, const char *name, int64_t needed,
                                 xb_error *error);

/* "it needs 2 GPUs, but this machine has 1 GPU", in the builder's arena. */
const char *xb_gpu_shortage(struct xb_test_builder *builder, int64_t needed);

/* Refuses a `size` of 0. For generators whose views have no room for several sizes. */
xb_status xb_refuse_size_sweep(const struct xb_test_builder *builder, xb_error *error);

#endif
