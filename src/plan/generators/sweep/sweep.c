/* The generators sweep and rsweep: their inputs, and how many tests they will make. */
#include "plan/generators/sweep/sweep.h"

#include <inttypes.h>
#include <math.h>

#include "plan/check/check.h"

/* At ten tests a second, more than eleven days. */
#define MOST_PRACTICAL_TESTS 10000000

#define ASK_FOR_LIMIT "set SWEEP_TEST_LIMIT or SWEEP_TIME_LIMIT, or stop it with Ctrl-C"

/* `show` writes the inputs in this order. */
static const struct xb_generator_input inputs[] = {
    {"gpu_sub_executors", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, blocks), .min = 1,
     .max = XB_MAX_SUB_EXECUTORS},
    {"cpu_sub_executors", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, threads), .min = 1,
     .max = XB_MAX_TEST_THREADS},
    {"sources", XB_INPUT_MEMORIES, XB_INTO(struct xb_sweep_spec, sources), .variable = "SWEEP_SRC"},
    {"executors", XB_INPUT_EXECUTORS, XB_INTO(struct xb_sweep_spec, executors),
     .variable = "SWEEP_EXE"},
    {"destinations", XB_INPUT_MEMORIES, XB_INTO(struct xb_sweep_spec, destinations),
     .variable = "SWEEP_DST"},
    {"min_transfers", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, fewest), .min = 1,
     .max = XB_MAX_TEST_TRANSFERS},
    {"max_transfers", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, most),
     .max = XB_MAX_TEST_TRANSFERS},
    {"test_limit", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, test_limit), .max = INT64_MAX},
    {"time_limit", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, time_limit), .max = INT32_MAX},
    {"min_xgmi_hops", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, min_hops), .max = INT32_MAX},
    {"max_xgmi_hops", XB_INPUT_INTEGER, XB_INTO(struct xb_sweep_spec, max_hops), .min = -1,
     .max = INT32_MAX},
    {"random_bytes", XB_INPUT_SWITCH, XB_INTO(struct xb_sweep_spec, random_bytes)},
    {0},
};

/* ---- Counting the tests ---- */

/* n choose k; 0 if that needs more than 64 bits. */
static uint64_t binomial(uint64_t n, uint64_t k)
{
    uint64_t value = 1;

    for (uint64_t i = 1; i <= XB_LESSER(k, n - k); i++) {
        /* value * factor / i, without a product larger than the result */
        const uint64_t factor = n - i + 1;
        const uint64_t rest = value % i * factor / i;

        if (__builtin_mul_overflow(value / i, factor, &value) ||
            __builtin_add_overflow(value, rest, &value))
            return 0;
    }
    return value;
}

/* The number of tests of an ordered sweep; 0 if that needs more than 64 bits. */
static uint64_t count_combinations(const struct xb_sweep_spec *spec)
{
    uint64_t total = 0;

    for (size_t k = spec->fewest; k <= spec->most; k++) {
        const uint64_t count = binomial(spec->candidate_count, k);

        if (count == 0 || __builtin_add_overflow(total, count, &total))
            return 0;
    }
    return total;
}

/* Works in logarithms throughout, since the count may be beyond a double too. */
static double log10_combinations(const struct xb_sweep_spec *spec)
{
    double term = 0;
    double total = -INFINITY;

    for (size_t k = 1; k <= spec->most; k++) {
        term += log10((double)(spec->candidate_count - k + 1) / (double)k);
        if (k >= spec->fewest)
            total = fmax(total, term) + log10(1 + pow(10, -fabs(total - term)));
    }
    return total;
}

static const char *describe_extent(struct xb_test_builder *builder,
                                   const struct xb_sweep_spec *spec, uint64_t total)
{
    const char *choice = XB_LABEL(builder, "%zu from %zu transfer%s", spec->most,
                                  spec->candidate_count, xb_plural(spec->candidate_count));

    if (spec->fewest < spec->most)
        choice = XB_LABEL(builder, "%zu to %s", spec->fewest, choice);
    if (spec->random_order)
        return XB_LABEL(builder, "no last test: each is a random choice of %s", choice);
    if (total > 0)
        return XB_LABEL(builder, "%" PRIu64 " test%s: every choice of %s", total, xb_plural(total),
                        choice);
    return XB_LABEL(builder, "about 10^%.0f tests: every choice of %s", log10_combinations(spec),
                    choice);
}

/*
 * Notes how many tests there are and what will stop them, and sets `unending`. Returns the count
 * for struct xb_lazy_tests.
 */
static uint64_t count_tests(struct xb_test_builder *builder, struct xb_sweep_spec *spec)
{
    struct xb_notes *notes = &builder->plan->notes;
    const uint64_t total = spec->random_order ? 0 : count_combinations(spec);
    const bool is_cut = spec->test_limit > 0 && (total == 0 || spec->test_limit < total);
    const char *text = describe_extent(builder, spec, total);

    spec->unending = spec->test_limit == 0 && (total == 0 || total > MOST_PRACTICAL_TESTS);
    if (is_cut)
        text = XB_LABEL(builder, "%s; SWEEP_TEST_LIMIT stops it after %" PRIu64 " test%s", text,
                        spec->test_limit, xb_plural(spec->test_limit));
    if (spec->time_limit > 0)
        text = XB_LABEL(builder, "%s%s SWEEP_TIME_LIMIT stops it after %" PRId64 " s", text,
                        is_cut ? ", unless" : ";", spec->time_limit);
    else if (spec->unending)
        text = XB_LABEL(builder, "%s; it will not end%s: " ASK_FOR_LIMIT, text,
                        spec->random_order ? "" : " in practice");
    xb_note(notes, "the sweep has %s", text);
    if (spec->random_order || spec->random_bytes)
        xb_note(notes, "SWEEP_SEED=%" PRIu64 " repeats the sweep's random choices", spec->seed);
    if (spec->time_limit > 0)
        return 0;
    return is_cut ? spec->test_limit : total;
}

/* ---- Adding the sweep to the plan ---- */

static xb_status read_inputs(struct xb_test_builder *builder, struct xb_sweep_spec *spec,
                             xb_error *error)
{
    if (builder->test_template.cell_count > 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "a sweep cannot have a cell");
    if (builder->settings->size == 0)
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_INPUT, "give a size, such as 64M; SWEEP_RAND_BYTES=1 varies it",
            "a sweep of combinations needs one size, but size 0 asks for every size");
    XB_TRY(xb_read_inputs(builder, inputs, spec, error));
    spec->seed = (uint64_t)builder->settings->tuning.seed;
    if (spec->most == 0)
        spec->most = XB_MAX_TEST_TRANSFERS;
    if (spec->fewest > spec->most)
        return XB_FAIL(
            error, XB_ERROR_INPUT,
            "min_transfers (SWEEP_MIN) is %zu, above max_transfers (SWEEP_MAX), which is %zu",
            spec->fewest, spec->most);
    if (spec->max_hops >= 0 && spec->min_hops > spec->max_hops)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "min_xgmi_hops (SWEEP_XGMI_MIN) is %d, above max_xgmi_hops "
                       "(SWEEP_XGMI_MAX), which is %d",
                       spec->min_hops, spec->max_hops);
    return XB_OK;
}

static bool names_gpus(const struct xb_sweep_spec *spec)
{
    const struct xb_kind_list *const memories[] = {&spec->sources, &spec->destinations};
    bool found = false;

    for (size_t m = 0; m < XB_COUNT(memories); m++)
        for (size_t k = 0; k < memories[m]->count; k++)
            found |= memories[m]->items[k] != XB_NO_MEMORY &&
                     xb_memory_class((enum xb_memory_kind)memories[m]->items[k])->indexed_by ==
                         XB_DEVICE_GPU;
    for (size_t k = 0; k < spec->executors.count; k++)
        found |= xb_executor_on((enum xb_executor_kind)spec->executors.items[k], XB_DEVICE_GPU);
    return found;
}

/* Copies what the checks of each test will need, since the plan may outlive the machine. */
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

/* Copies the inputs as text, for `show` to write. */
static const struct xb_scope *keep_inputs(struct xb_arena *arena, const struct xb_scope *scope)
{
    struct xb_scope *kept = xb_arena_alloc(arena, XB_COUNT(inputs), sizeof *kept);

    for (size_t i = 0; kept && inputs[i].name; i++)
        kept[i] = (struct xb_scope){
            .outer = inputs[i + 1].name ? &kept[i + 1] : NULL,
            .name = inputs[i].name,
            .value = xb_arena_string(arena, xb_scope_find(scope, inputs[i].name)),
        };
    return kept;
}

static xb_status add_sweep(struct xb_test_builder *builder, const char *generator,
                           struct xb_sweep_spec *spec, xb_error *error)
{
    struct xb_builder *plan_builder = builder->plan_builder;
    struct xb_arena *arena = &builder->plan->arena;
    struct xb_test test = builder->test_template;

    XB_TRY(read_inputs(builder, spec, error));
    builder->ignores_gpus = !names_gpus(spec);
    if (!test.name)
        test.name = generator;

    const xb_status status = xb_sweep_find_candidates(builder, spec, error);

    if (status == XB_ERROR_UNAVAILABLE) {
        const xb_error cause = *error;

        return xb_record_refusal(
            builder, xb_builder_add_skipped(plan_builder, test, &cause, test.position, error));
    }
    XB_TRY(status);
    spec->most = XB_LESSER(spec->most, spec->candidate_count);
    spec->machine = keep_capacities(arena, builder->machine);

    struct xb_lazy_tests lazy = {
        .generator = generator,
        .inputs = keep_inputs(arena, builder->scope),
        .count = count_tests(builder, spec),
    };

    lazy.spec = xb_arena_copy(arena, spec, 1, sizeof *spec);
    test.lazy = xb_arena_copy(arena, &lazy, 1, sizeof lazy);
    if (arena->failed)
        return XB_OUT_OF_MEMORY(error);
    /* The sweep's memory counts towards the plan's limit, or a matrix of sweeps has no bound. */
    plan_builder->transfer_count +=
        (sizeof *spec->machine + spec->candidate_count * sizeof *spec->candidates) /
        sizeof(struct xb_transfer);
    return xb_record_refusal(builder, xb_builder_add_unchecked(plan_builder, test, error));
}

xb_status xb_generate_sweep(struct xb_test_builder *builder, xb_error *error)
{
    return add_sweep(builder, "sweep", &(struct xb_sweep_spec){.random_order = false}, error);
}

xb_status xb_generate_random_sweep(struct xb_test_builder *builder, xb_error *error)
{
    return add_sweep(builder, "rsweep", &(struct xb_sweep_spec){.random_order = true}, error);
}
