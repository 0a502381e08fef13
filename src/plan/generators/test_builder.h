/* A test that a generator is putting together. */
#ifndef XB_PLAN_GENERATORS_TEST_BUILDER_H
#define XB_PLAN_GENERATORS_TEST_BUILDER_H

#include "plan/generators/generator.h"

/* Each call that ends a test empties the draft for the next, and reports any want of memory. */
struct xb_test_builder {
    struct xb_builder *plan_builder;
    const struct xb_scope *scope;
    const struct xb_settings *settings;
    struct xb_test test_template; /* of every test */
    int gpus;                     /* that the plan may use */
    struct xb_arena arena;        /* for the generator too; it lasts until the generator returns */
    struct xb_transfer_list transfers;
    struct xb_cell *cells;
    size_t cell_count;
    size_t cell_capacity;
    bool has_transfers; /* these two speak of all the tests so far */
    bool uses_gpus;
};

/* Gives `fill` a draft, and releases it afterwards. */
xb_status xb_draft_tests(const struct xb_generation *generation,
                         xb_status (*fill)(struct xb_test_builder *builder, xb_error *error),
                         xb_error *error);

static inline struct xb_executor xb_gpu_executor(bool dma, int gpu)
{
    return (struct xb_executor){dma ? XB_EXECUTOR_DMA : XB_EXECUTOR_GPU, gpu, XB_NO_SUB_INDEX};
}

struct xb_transfer xb_copy_transfer(struct xb_memory from, struct xb_executor executor,
                                    struct xb_memory to, uint32_t sub_executors);

/* Copies the labels. NULL if the plan has no such view, since a user may take one out. */
struct xb_cell *xb_make_cell(struct xb_test_builder *builder, const char *view, const char *row,
                             const char *column, const char *group);

void xb_add_transfer(struct xb_test_builder *builder, const struct xb_transfer *transfer);

/* Gives the whole test a cell, beside those of the heading. NULL adds nothing. */
void xb_add_test_cell(struct xb_test_builder *builder, const struct xb_cell *cell);

/* Ends the test, which must have a transfer. */
xb_status xb_commit_test(struct xb_test_builder *builder, const char *name, xb_error *error);

/* Ends it as one that would make no sense on any machine. Only its cells are kept. */
xb_status xb_commit_skipped(struct xb_test_builder *builder, const char *name, const char *reason,
                            xb_error *error);

/* Ends it as one for which this machine lacks something. Only its cells are kept. */
xb_status xb_commit_unavailable(struct xb_test_builder *builder, const char *name,
                                const char *reason, xb_error *error);

/* "it needs 2 GPUs, but this machine has 1 GPU". Valid as long as the draft. */
const char *xb_gpu_shortage(struct xb_test_builder *builder, int64_t needed);

/* Adds one unavailable test in place of all that the entry would make, whatever its matrix. */
xb_status xb_commit_too_few_gpus(struct xb_test_builder *builder, const char *name, int64_t needed,
                                 xb_error *error);

/* For generators whose cells have no room for several sizes. */
xb_status xb_refuse_size_sweep(const struct xb_test_builder *builder, xb_error *error);

#endif
