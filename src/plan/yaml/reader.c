#include "plan/yaml/reader.h"

#include <string.h>

#include "input/decode.h"
#include "plan/presets/parameters.h"
#include "plan/yaml/absent_devices.h"
#include "plan/yaml/overrides.h"
#include "plan/yaml/tests.h"
#include "plan/yaml/views.h"

#define VERSION_HINT "start the file with version: 1"
#define STEPS_PER_SHOWN_BYTE 4

static const char *const plan_keys[] = {"version",  "description", "parameters", "arguments",
                                        "settings", "views",       "tests",      NULL};

/* The version comes before the keys, since another version may have other keys. */
static xb_status check_root(const struct xb_yaml *root, xb_error *error)
{
    const struct xb_yaml *version = xb_yaml_get(root, "version");

    if (root->kind != XB_YAML_MAP)
        return XB_YAML_FAIL(error, root, VERSION_HINT ", and list the tests under tests:",
                            root->kind == XB_YAML_NULL ? "the plan is empty"
                                                       : "a plan must be a map of keys and values");
    if (version && strcmp(version->text, "1") != 0)
        return XB_YAML_FAIL(error, version, "the only version known is 1", "unknown version %s",
                            xb_typed_quote(xb_typed_of(version->text)).text);
    XB_TRY(xb_yaml_check_keys(root, plan_keys, "a plan", error));
    return version ? XB_OK : XB_YAML_FAIL(error, root, VERSION_HINT, "the plan has no version");
}

static xb_status read_description(const struct xb_yaml *root, struct xb_plan *plan, xb_error *error)
{
    const struct xb_yaml *yaml_node = xb_yaml_section(root, "description");

    if (!yaml_node)
        return XB_OK;
    XB_TRY(xb_yaml_expect(yaml_node, XB_YAML_SCALAR, "description", error));

    const struct xb_typed text = xb_typed_of(yaml_node->text);

    plan->description =
        xb_arena_printf(&plan->arena, "%.*s", (int)xb_typed_length(text), text.start);
    return plan->description ? XB_OK : XB_OUT_OF_MEMORY(error);
}

/* The size is known only once the plan's own settings have been applied. */
static xb_status read_views_and_tests(struct xb_yaml_context context, const struct xb_yaml *root)
{
    const struct xb_scope size = {context.scope, "size", xb_settings_get(context.settings, "size"),
                                  NULL};

    if (!xb_scope_find(context.scope, "size"))
        context.scope = &size;
    XB_TRY(xb_yaml_views(&context, root));
    return xb_yaml_tests(&context, root);
}

static xb_status read_plan(struct xb_yaml_context *context, const struct xb_plan_source *source)
{
    struct xb_builder *builder = &context->reader->builder;
    struct xb_plan *plan = builder->plan;
    const char *name = xb_arena_string(&plan->arena, source->name);
    const struct xb_yaml *root;

    if (!name)
        return XB_OUT_OF_MEMORY(context->error);
    context->settings = plan->settings;
    plan->preset = xb_arena_string(&plan->arena, source->preset);
    /* The tree can be larger than the plan, and so does not stay with it. */
    XB_TRY(xb_yaml_load(name, source->text, context->arena, &root, context->error));
    XB_TRY(check_root(root, context->error));
    XB_TRY(read_description(root, plan, context->error));
    XB_TRY(xb_parameters_bind(root, source, plan, &context->scope, context->error));
    XB_TRY(xb_yaml_plan_settings(context, root));
    XB_TRY(xb_builder_check_settings(builder, plan->settings, context->error));
    XB_TRY(read_views_and_tests(*context, root));
    xb_drop_absent_devices(builder);
    if (plan->test_count == 0)
        xb_note(&plan->notes, "%s holds no tests", source->name);
    return XB_OK;
}

/* Reading what `show` spelled out expands nothing, and so is paid for by its length. */
static size_t most_steps(const char *text)
{
    return XB_YAML_MAX_STEPS + (xb_is_shown_plan(text) ? STEPS_PER_SHOWN_BYTE * strlen(text) : 0);
}

xb_status xb_plan_parse_yaml(const struct xb_machine *machine, const struct xb_settings *settings,
                             const struct xb_plan_source *source, struct xb_plan **plan,
                             xb_error *error)
{
    struct xb_yaml_reader reader = {.most_steps = most_steps(source->text)};
    struct xb_arena arena = {0};
    struct xb_yaml_context context = {
        .reader = &reader, .error = error, .arena = &arena, .label = ""};
    xb_status status = xb_builder_open(&reader.builder, machine, settings, error);

    if (status == XB_OK)
        status = read_plan(&context, source);
    if (status == XB_OK)
        status = xb_builder_finish(&reader.builder, plan, error);
    xb_builder_close(&reader.builder);
    xb_dictionary_free(&reader.test_settings);
    xb_arena_free(&arena);
    return status;
}
