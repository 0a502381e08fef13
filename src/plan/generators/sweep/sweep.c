#include "plan/generators/sweep/sweep.h"

#include "plan/check/check.h"
#include "plan/generators/inputs.h"
#include "plan/generators/sweep/letters.h"

static const char *const input_names[] = {
    "gpu_sub_executors", "cpu_sub_executors", "sources",       "executors",
    "destinations",      "min_transfers",     "max_transfers", "test_limit",
    "time_limit",        "min_xgmi_hops",     "max_xgmi_hops", "random_bytes",
};

static xb_status read_sub_executors(const struct xb_scope *scope, struct xb_sweep_spec *recipe,
                                    xb_error *error)
{
    int64_t blocks;
    int64_t threads;

    XB_TRY(xb_input_integer(scope, "gpu_sub_executors", 1, XB_MAX_SUB_EXECUTORS, &blocks, error));
    XB_TRY(xb_input_integer(scope, "cpu_sub_executors", 1, XB_MAX_TEST_THREADS, &threads, error));
    recipe->sub_executors[XB_EXECUTOR_GPU] = (uint32_t)blocks;
    recipe->sub_executors[XB_EXECUTOR_CPU] = (uint32_t)threads;
    recipe->sub_executors[XB_EXECUTOR_DMA] = 1;
    recipe->sub_executors[XB_EXECUTOR_BATCH] = 1;
    recipe->sub_executors[XB_EXECUTOR_BULK] = (uint32_t)blocks;
    return XB_OK;
}

static xb_status read_limits(const struct xb_scope *scope, struct xb_sweep_spec *recipe,
                             xb_error *error)
{
    int64_t fewest;
    int64_t most;
    int64_t tests;

    XB_TRY(xb_input_integer(scope, "min_transfers", 1, XB_MAX_TEST_TRANSFERS, &fewest, error));
    XB_TRY(xb_input_integer(scope, "max_transfers", 0, XB_MAX_TEST_TRANSFERS, &most, error));
    XB_TRY(xb_input_integer(scope, "test_limit", 0, INT64_MAX, &tests, error));
    XB_TRY(xb_input_integer(scope, "time_limit", 0, INT32_MAX, &recipe->time_limit, error));
    recipe->fewest = (size_t)fewest;
    recipe->most = most > 0 ? (size_t)most : XB_MAX_TEST_TRANSFERS;
    recipe->test_limit = (uint64_t)tests;
    if (recipe->fewest > recipe->most)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "min_transfers (SWEEP_MIN) is %zu, above max_transfers (SWEEP_MAX), which "
                       "is %zu",
                       recipe->fewest, recipe->most);
    return XB_OK;
}

static xb_status read_spec(const struct xb_generation *generation, struct xb_sweep_spec *recipe,
                           xb_error *error)
{
    if (generation->test_template.settings->size == 0) {
        xb_error_set(error, XB_ERROR_INPUT,
                     "a sweep of combinations needs one size, but size 0 asks for every size");
        xb_error_hint(error, "give a size, such as 64M; SWEEP_RAND_BYTES=1 varies it");
        return XB_ERROR_INPUT;
    }
    recipe->seed = (uint64_t)generation->test_template.settings->tuning.seed;
    XB_TRY(read_sub_executors(generation->scope, recipe, error));
    XB_TRY(read_limits(generation->scope, recipe, error));
    XB_TRY(xb_input_switch(generation->scope, "random_bytes", &recipe->random_bytes, error));
    XB_TRY(xb_sweep_add_lost_gpus(generation, error));
    XB_TRY(xb_sweep_find_candidates(generation, recipe, error));
    recipe->most = XB_LESSER(recipe->most, recipe->candidate_count);
    return XB_OK;
}

/* The plan may outlive the machine. */
static const struct xb_machine *keep_capacities(struct xb_arena *arena,
                                                const struct xb_machine *machine)
{
    struct xb_machine *copy = xb_arena_copy(arena, machine, 1, sizeof *copy);
    struct xb_node *nodes = xb_arena_alloc(arena, (size_t)machine->node_count, sizeof *nodes);

    if (!copy || !nodes)
        return NULL;
    for (int n = 0; n < machine->node_count; n++) {
        nodes[n].id = machine->nodes[n].id;
        nodes[n].memory_bytes = machine->nodes[n].memory_bytes;
    }
    copy->nodes = nodes;
    copy->arena = (struct xb_arena){0};
    copy->notes = (struct xb_notes){0};
    copy->no_gpu_reason = NULL;
    return copy;
}

static const struct xb_scope *keep_inputs(struct xb_arena *arena, const struct xb_scope *scope)
{
    struct xb_scope *inputs = xb_arena_alloc(arena, XB_COUNT(input_names), sizeof *inputs);

    if (!inputs)
        return NULL;
    for (size_t i = 0; i < XB_COUNT(input_names); i++)
        inputs[i] = (struct xb_scope){
            .outer = i + 1 < XB_COUNT(input_names) ? &inputs[i + 1] : NULL,
            .name = input_names[i],
            .value = xb_arena_string(arena, xb_scope_find(scope, input_names[i])),
        };
    return inputs;
}

static xb_status add_sweep(const struct xb_generation *generation, const char *generator,
                           struct xb_sweep_spec *recipe, xb_error *error)
{
    struct xb_builder *builder = generation->builder;
    struct xb_arena *arena = &builder->plan->arena;
    struct xb_test test_template = generation->test_template;
    const xb_status status = read_spec(generation, recipe, error);

    if (test_template.cell_count > 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "a sweep cannot have a cell");
    if (!test_template.name)
        test_template.name = generator;
    if (status == XB_ERROR_UNAVAILABLE) {
        const xb_error cause = *error;

        return xb_builder_add_skipped(builder, test_template, &cause, test_template.position,
                                      error);
    }
    XB_TRY(status);
    recipe->machine = keep_capacities(arena, builder->machine);

    struct xb_lazy_tests lazy = {
        .generator = generator,
        .inputs = keep_inputs(arena, generation->scope),
        .count = xb_sweep_count_tests(recipe, &builder->plan->notes),
        .open = xb_sweep_walk_open,
        .next = xb_sweep_walk_next,
        .ending = xb_sweep_walk_ending,
        .close = xb_sweep_walk_close,
    };

    lazy.recipe = xb_arena_copy(arena, recipe, 1, sizeof *recipe);
    test_template.lazy = xb_arena_copy(arena, &lazy, 1, sizeof lazy);
    if (arena->failed)
        return XB_OUT_OF_MEMORY(error);
    /* What a recipe keeps counts towards the plan's limit, or a matrix of sweeps has no bound. */
    builder->transfer_count +=
        (sizeof *recipe->machine + recipe->candidate_count * sizeof *recipe->candidates) /
        sizeof(struct xb_transfer);
    return xb_builder_add_unchecked(builder, test_template, error);
}

static xb_status generate_in_order(const struct xb_generation *generation, xb_error *error)
{
    struct xb_sweep_spec recipe = {.random_order = false};

    return add_sweep(generation, xb_sweep_generator.name, &recipe, error);
}

static xb_status generate_at_random(const struct xb_generation *generation, xb_error *error)
{
    struct xb_sweep_spec recipe = {.random_order = true};

    return add_sweep(generation, xb_rsweep_generator.name, &recipe, error);
}

const struct xb_generator xb_sweep_generator = {"sweep", generate_in_order};
const struct xb_generator xb_rsweep_generator = {"rsweep", generate_at_random};
