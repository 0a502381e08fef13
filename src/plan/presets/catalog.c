#include "plan/presets/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/typed.h"
#include "plan/compat/compat.h"

struct description {
    const char *fields[XB_SETTING_HELP + 1];
};

struct xb_preset {
    struct xb_arena arena;
    const char *fields[XB_PRESET_USAGE + 1];
    struct description *parameters;
    size_t parameter_count;
};

const char *xb_preset_name(size_t index)
{
    const struct xb_plan_source *source = xb_preset_sources;

    for (; source->preset && index > 0; index--)
        source++;
    return source->preset;
}

xb_status xb_preset_source(const char *name, struct xb_plan_source *source, xb_error *error)
{
    struct xb_suggestion suggestion = {.typed = name};

    for (const struct xb_plan_source *known = xb_preset_sources; known->preset; known++) {
        if (strcmp(name, known->preset) == 0) {
            *source = *known;
            return XB_OK;
        }
    }
    for (const struct xb_plan_source *known = xb_preset_sources; known->preset; known++)
        xb_suggest(&suggestion, known->preset);
    xb_error_set(error, XB_ERROR_INPUT, "unknown preset %s",
                 xb_typed_quote(xb_typed_of(name)).text);
    xb_hint_nearest(suggestion.best, error);
    if (xb_unsupported_preset(name))
        xb_error_hint(error, "TransferBench's %s needs %s, which xferbench does not have", name,
                      xb_unsupported_preset(name));
    return XB_ERROR_INPUT;
}

xb_status xb_preset_load(const char *name, struct xb_arena *arena, const struct xb_yaml **root,
                         struct xb_declarations *declarations, xb_error *error)
{
    struct xb_plan_source source;

    XB_TRY(xb_preset_source(name, &source, error));
    XB_TRY(xb_yaml_load(source.name, source.text, arena, root, error));
    XB_TRY(xb_yaml_expect(*root, XB_YAML_MAP, "a plan", error));
    return xb_declarations_read(*root, arena, declarations, error);
}

static const char *whole_help(const struct xb_parameter *parameter, struct xb_arena *arena)
{
    const char *help = xb_typed_copy(xb_typed_of(parameter->row.help), arena);
    const char *why = parameter->unsupported ? parameter->unsupported : parameter->ignored;

    if (!help || !why)
        return help;
    return xb_arena_printf(arena, "%s%s%s: %s", help, help[0] ? ". " : "",
                           parameter->unsupported ? "Not supported" : "Has no effect", why);
}

static struct description describe(const struct xb_parameter *parameter, struct xb_arena *arena)
{
    const char *const *variables = parameter->variables;
    const char *aliases = "";

    for (size_t v = 1; variables[0] && variables[v] && aliases; v++)
        aliases = xb_arena_printf(arena, "%s%s%s", aliases, v > 1 ? ", " : "", variables[v]);
    return (struct description){{
        [XB_SETTING_KEY] = parameter->row.key,
        [XB_SETTING_VARIABLE] = variables[0] ? variables[0] : "",
        [XB_SETTING_ALIAS] = aliases,
        [XB_SETTING_TYPE] = parameter->kind->name,
        [XB_SETTING_VALUES] = parameter->row.values,
        [XB_SETTING_DEFAULT] = parameter->row.initial,
        [XB_SETTING_GROUP] = "",
        [XB_SETTING_HELP] = whole_help(parameter, arena),
    }};
}

static xb_status fill(struct xb_preset *preset, const char *name, xb_error *error)
{
    struct xb_arena *arena = &preset->arena;
    struct xb_declarations declared;
    const struct xb_yaml *root;

    XB_TRY(xb_preset_load(name, arena, &root, &declared, error));

    const struct xb_yaml *description = xb_yaml_get(root, "description");
    const char *text = description ? description->text : "";
    const char *line_end = strchrnul(text, '\n');

    preset->fields[XB_PRESET_SUMMARY] = xb_typed_copy(xb_typed_between(text, line_end), arena);
    preset->fields[XB_PRESET_DETAILS] = xb_typed_copy(xb_typed_of(line_end), arena);
    preset->fields[XB_PRESET_USAGE] = xb_declarations_usage(&declared, name, arena);
    preset->parameters = xb_arena_alloc(arena, declared.count, sizeof *preset->parameters);
    preset->parameter_count = declared.count;
    for (size_t p = 0; preset->parameters && p < declared.count; p++)
        preset->parameters[p] = describe(&declared.parameters[p], arena);
    return arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_preset_open(const char *name, xb_preset **preset, xb_error *error)
{
    struct xb_preset *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = fill(opened, name, error);

    if (status == XB_OK)
        *preset = opened;
    else
        xb_preset_close(opened);
    return status;
}

void xb_preset_close(xb_preset *preset)
{
    if (preset)
        xb_arena_free(&preset->arena);
    free(preset);
}

const char *xb_preset_describe(const xb_preset *preset, xb_preset_field field)
{
    return (size_t)field < XB_COUNT(preset->fields) ? preset->fields[field] : NULL;
}

const char *xb_preset_parameter(const xb_preset *preset, size_t index, xb_setting_field field)
{
    if (index >= preset->parameter_count || (size_t)field > XB_SETTING_HELP)
        return NULL;
    return preset->parameters[index].fields[field];
}
