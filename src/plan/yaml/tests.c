/* Reading a plan's `tests`. */
#include <string.h>

#include "plan/check/check.h"
#include "plan/generators/generator.h"
#include "plan/yaml/matrix.h"
#include "settings/types.h"

enum { MOST_GENERATORS = 64 };

/* These include `tests` and `generator`, so that a typo of either gets a suggestion. */
static const char *const test_keys[] = {"name",     "line",   "transfers", "matrix",
                                        "settings", "expect", "cell",      "partial",
                                        "skip",     "tests",  "generator", NULL};
static const char *const group_keys[] = {"tests", "matrix", "settings", "expect", "partial", NULL};
static const char *const generator_keys[] = {"generator", "name", "matrix",  "settings",
                                             "expect",    "cell", "partial", NULL};

/* What a group passes down, beside its variables and settings. */
struct inherited {
    struct xb_limits each;
    struct xb_limits total;
    bool partial;
};

static xb_status read_list(const struct xb_yaml_context *context, const struct xb_yaml *holder,
                           struct inherited *inherited);

/* Reads all of a test but its transfers. The name is left NULL unless the entry has one. */
static xb_status read_template(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                               const struct inherited *inherited, struct xb_test *test_template)
{
    struct xb_arena *arena = &context->reader->builder.plan->arena;
    const char *name = NULL;

    XB_TRY(xb_yaml_text(context, entry, "name", &name));
    *test_template = (struct xb_test){.name = xb_arena_string(arena, name),
                                      .has_yaml_name = !context->reader->builder.plan->preset,
                                      .position = entry->position,
                                      .settings = context->settings,
                                      .has_no_device = context->lack && !context->empty_axis,
                                      .partial = inherited->partial,
                                      .transfer_limit = inherited->each,
                                      .expect_total = inherited->total};
    if (arena->failed)
        return XB_OUT_OF_MEMORY(context->error);
    return xb_yaml_test_cells(context, entry, test_template);
}

static xb_status name_by_default(const struct xb_yaml_context *context, const char *stem,
                                 struct xb_test *test_template)
{
    struct xb_arena *arena = &context->reader->builder.plan->arena;

    if (!test_template->name)
        test_template->name = context->label[0]
                                  ? xb_arena_printf(arena, "%s (%s)", stem, context->label)
                                  : xb_arena_string(arena, stem);
    return test_template->name ? XB_OK : XB_OUT_OF_MEMORY(context->error);
}

/* A skipped test's transfers are expanded for reports, but may name devices that are missing. */
static xb_status add_skipped(struct xb_builder *builder, struct xb_test test_template,
                             const struct xb_yaml_transfers *transfers, const char *reason,
                             xb_error *error)
{
    struct xb_plan *plan = builder->plan;
    const xb_error unavailable = builder->unavailable;

    test_template.skip_reason = xb_arena_string(&plan->arena, reason);
    if (transfers->count == 0)
        return xb_builder_add_unchecked(builder, test_template, error);
    XB_TRY(xb_builder_add(builder, test_template, transfers->entries, transfers->count, error));

    struct xb_test *stored = &plan->tests[plan->test_count - 1];

    stored->skip_reason = test_template.skip_reason;
    if (stored->is_shared)
        stored->sweep_bytes = 0;
    builder->unavailable = unavailable;
    return XB_OK;
}

static xb_status add_test(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                          const struct inherited *inherited)
{
    struct xb_builder *builder = &context->reader->builder;
    struct xb_yaml_transfers transfers;
    struct xb_test test_template;
    const char *skip = NULL;
    bool skips = true;

    XB_TRY(read_template(context, entry, inherited, &test_template));
    XB_TRY(xb_yaml_text(context, entry, "skip", &skip));
    if (skip && xb_parse_switch(skip, &skips) && !skips)
        skip = NULL;
    XB_TRY(xb_yaml_transfers(context, entry, inherited->each, &transfers));
    if (xb_has_limit(transfers.limit))
        test_template.transfer_limit = transfers.limit;
    XB_TRY(
        name_by_default(context, transfers.name[0] ? transfers.name : "skipped", &test_template));
    if (skip && (!context->lack || strcmp(skip, xb_yaml_unknown) != 0))
        return add_skipped(builder, test_template, &transfers, skip, context->error);
    if (transfers.count > 0 && !transfers.limit_left_out)
        return xb_builder_add(builder, test_template, transfers.entries, transfers.count,
                              context->error);
    if (transfers.count == 0 && transfers.empty_axis)
        return xb_matrix_refuse_empty(context, transfers.empty_axis);
    if (!transfers.name[0] && !skip)
        return XB_YAML_FAIL(context->error, entry, "for example, line: 1 4 (G0->G0->G1)",
                            "a test needs a line or transfers");
    test_template.skip_lack = context->lack ? context->lack_word : transfers.lack_word;
    test_template.has_no_device |= transfers.count == 0 && transfers.lack;
    return xb_builder_add_unavailable(
        builder, test_template, context->lack ? context->lack : transfers.lack, context->error);
}

/* Leaves *index past the last generator if the name depends on an axis that is empty here. */
static xb_status find_generator(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                                size_t *index)
{
    const char *names[MOST_GENERATORS + 1] = {0};
    const struct xb_yaml *name = xb_yaml_get(entry, "generator");

    for (size_t g = 0; g < MOST_GENERATORS; g++)
        names[g] = xb_generator_name(g);
    *index = MOST_GENERATORS;
    XB_TRY(xb_yaml_word(context, name, "generator", names, index));
    if (!names[*index] && !context->lack)
        return XB_YAML_FAIL(context->error, name, "", "the generator has no name");
    return XB_OK;
}

/* The builder checked the test before its transfers had limits. */
static xb_status check_generated(const struct xb_yaml_context *context, struct xb_test *test)
{
    const struct xb_builder *builder = &context->reader->builder;
    struct xb_position where;

    if (test->skip_reason ||
        xb_check_limits(builder->machine, test, &where, context->error) == XB_OK)
        return XB_OK;
    if (!test->settings->skip_unavailable) {
        xb_error_locate(context->error, where);
        return XB_ERROR_UNAVAILABLE;
    }
    test->skip_reason = xb_arena_string(&builder->plan->arena, context->error->message);
    return test->skip_reason ? XB_OK : XB_OUT_OF_MEMORY(context->error);
}

/* A generator knows nothing of limits on transfers, so they are added to its tests here. */
static xb_status limit_generated(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                                 size_t first, struct xb_limits limits)
{
    const struct xb_plan *plan = context->reader->builder.plan;

    for (size_t t = first; t < plan->test_count && xb_has_limit(limits); t++) {
        struct xb_transfer *transfers = (struct xb_transfer *)plan->tests[t].transfers;

        if (plan->tests[t].lazy)
            return XB_YAML_FAIL(context->error, entry,
                                "use min_total_gb_per_s or max_total_gb_per_s",
                                "a sweep cannot have limits on each transfer");
        for (size_t i = 0; i < plan->tests[t].transfer_count; i++) {
            transfers[i].expect = limits;
            XB_TRY(xb_check_form(&transfers[i], context->error));
        }
        XB_TRY(check_generated(context, &plan->tests[t]));
    }
    return XB_OK;
}

static xb_status generate(const struct xb_yaml_context *context, const struct xb_yaml *entry,
                          const struct inherited *inherited)
{
    struct xb_builder *builder = &context->reader->builder;
    const size_t first = builder->plan->test_count;
    struct xb_test test_template;
    size_t index;

    XB_TRY(find_generator(context, entry, &index));
    XB_TRY(read_template(context, entry, inherited, &test_template));
    if (context->lack) {
        const char *name = xb_generator_name(index);

        XB_TRY(name_by_default(context, name ? name : xb_yaml_unknown, &test_template));
        test_template.skip_lack = context->lack_word;
        return xb_builder_add_unavailable(builder, test_template, context->lack, context->error);
    }
    XB_TRY(xb_generator_run(index, builder, context->scope, test_template, context->error));
    return limit_generated(context, entry, first, inherited->each);
}

static xb_status read_combination(const struct xb_yaml_context *outside,
                                  const struct xb_yaml *entry, void *data)
{
    struct inherited inherited = *(const struct inherited *)data;
    struct xb_yaml_context context = *outside;

    if (context.empty_axis)
        return xb_matrix_refuse_empty(&context, context.empty_axis);
    XB_TRY(xb_yaml_test_settings(&context, entry));
    XB_TRY(xb_yaml_limits(&context, entry, &inherited.each, &inherited.total));
    XB_TRY(xb_yaml_switch(&context, entry, "partial", &inherited.partial));
    if (xb_yaml_get(entry, "tests"))
        return read_list(&context, entry, &inherited);
    return xb_yaml_get(entry, "generator") ? generate(&context, entry, &inherited)
                                           : add_test(&context, entry, &inherited);
}

static xb_status check_keys(const struct xb_yaml *entry, xb_error *error)
{
    if (entry->kind == XB_YAML_SCALAR)
        return XB_OK;
    if (xb_yaml_get(entry, "tests"))
        return xb_yaml_check_keys(entry, group_keys, "a group of tests", error);
    if (xb_yaml_get(entry, "generator"))
        return xb_yaml_check_keys(entry, generator_keys, "a generator's entry", error);
    return xb_yaml_check_keys(entry, test_keys, "a test", error);
}

/* Groups recurse through xb_matrix_walk, and the document's depth limit bounds that. */
static xb_status read_list(const struct xb_yaml_context *context, const struct xb_yaml *holder,
                           struct inherited *inherited)
{
    const struct xb_yaml *list = xb_yaml_get(holder, "tests");

    XB_TRY(xb_yaml_expect(list, XB_YAML_LIST, "tests", context->error));
    for (size_t t = 0; t < list->count; t++) {
        XB_TRY(check_keys(list->items[t], context->error));
        XB_TRY(xb_matrix_walk(context, list->items[t], read_combination, inherited));
    }
    return XB_OK;
}

xb_status xb_yaml_tests(const struct xb_yaml_context *context, const struct xb_yaml *root)
{
    XB_TRY(xb_yaml_require(context, root, "tests", "a plan"));
    return read_list(context, root, &(struct inherited){0});
}
