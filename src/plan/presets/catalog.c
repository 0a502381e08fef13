#include "plan/presets/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/typed.h"

enum { MOST_HINTED = 6 };

struct description {
    const char *fields[XB_SETTING_PLACEHOLDER + 1];
};

struct xb_preset {
    struct xb_arena arena;
    const char *name;
    const char *keywords;
    const struct xb_yaml *settings; /* or NULL */
    const char *fields[XB_PRESET_EXAMPLES + 1];
    struct xb_declarations declared;
    struct description *parameters; /* one for each that is declared */
};

const char *xb_preset_name(size_t index)
{
    const struct xb_plan_source *source = xb_preset_sources;

    for (; source->preset && index > 0; index--)
        source++;
    return source->preset;
}

static xb_status load(const struct xb_plan_source *source, struct xb_arena *arena,
                      const struct xb_yaml **root, struct xb_declarations *declarations,
                      xb_error *error)
{
    XB_TRY(xb_yaml_load(source->name, source->text, arena, root, error));
    XB_TRY(xb_yaml_expect(*root, XB_YAML_MAP, "a plan", error));
    return xb_declarations_read(*root, arena, declarations, error);
}

xb_status xb_preset_load(const char *name, struct xb_arena *arena, const struct xb_yaml **root,
                         struct xb_declarations *declarations, xb_error *error)
{
    struct xb_plan_source source = {0};

    XB_TRY(xb_preset_source(name, &source, error));
    return load(&source, arena, root, declarations, error);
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
        [XB_SETTING_PLACEHOLDER] = "",
    }};
}

/* `map` may be NULL. */
static const char *text_of(const struct xb_yaml *map, const char *key, const char *otherwise)
{
    const struct xb_yaml *value = map ? xb_yaml_get(map, key) : NULL;

    return value ? value->text : otherwise;
}

static xb_status fill(struct xb_preset *preset, const struct xb_plan_source *source,
                      xb_error *error)
{
    struct xb_arena *arena = &preset->arena;
    struct xb_declarations declared;
    const struct xb_yaml *root;

    XB_TRY(load(source, arena, &root, &declared, error));

    const struct xb_yaml *help = xb_yaml_section(root, "help");
    const char *text = text_of(root, "description", "");
    const char *line_end = strchrnul(text, '\n');

    preset->name = source->preset;
    preset->keywords = text_of(help, "keywords", "");
    preset->settings = xb_yaml_section(root, "settings");
    preset->fields[XB_PRESET_QUESTION] = text_of(help, "question", "");
    preset->fields[XB_PRESET_FLAGS] = text_of(help, "flags", "");
    preset->fields[XB_PRESET_EXAMPLES] = text_of(help, "examples", "");
    preset->fields[XB_PRESET_SUMMARY] = xb_typed_copy(xb_typed_between(text, line_end), arena);
    preset->fields[XB_PRESET_DETAILS] = xb_typed_copy(xb_typed_of(line_end), arena);
    preset->fields[XB_PRESET_USAGE] = xb_declarations_usage(&declared, preset->name, arena);
    preset->parameters = xb_arena_alloc(arena, declared.count, sizeof *preset->parameters);
    preset->declared = declared;
    for (size_t p = 0; preset->parameters && p < declared.count; p++)
        preset->parameters[p] = describe(&declared.parameters[p], arena);
    return arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static xb_status open_source(const struct xb_plan_source *source, xb_preset **preset,
                             xb_error *error)
{
    struct xb_preset *opened = calloc(1, sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = fill(opened, source, error);

    if (status == XB_OK)
        *preset = opened;
    else
        xb_preset_close(opened);
    return status;
}

/* Lists the presets that the words fit, with commas between them. Returns their number. */
static size_t list_fitting(const char *words, struct xb_text *names)
{
    size_t count = 0;

    for (const struct xb_plan_source *known = xb_preset_sources; known->preset; known++) {
        xb_preset *preset = NULL;
        xb_error ignored;

        if (open_source(known, &preset, &ignored) == XB_OK && xb_preset_fits(preset, words))
            xb_text_printf(names, "%s%s", count++ > 0 ? ", " : "", known->preset);
        xb_preset_close(preset);
    }
    return count;
}

/* A name that is nearly right leads to one preset. Any other word is taken for a subject. */
static void hint_at_presets(const char *name, xb_error *error)
{
    struct xb_suggestion suggestion = {.typed = name};
    struct xb_text names = {0};

    for (const struct xb_plan_source *known = xb_preset_sources; known->preset; known++)
        xb_suggest(&suggestion, known->preset);

    const size_t count =
        xb_likeness(&suggestion) < XB_PART_OF_NAME ? 0 : list_fitting(name, &names);

    if (count > MOST_HINTED)
        xb_error_hint(error, "%zu presets fit: xferbench presets %s lists them", count,
                      xb_typed_quote(xb_typed_of(name)).text);
    else if (count > 1)
        xb_error_hint(error, "did you mean one of the presets %s?", xb_text_string(&names));
    else
        xb_hint_nearest(count == 1 ? xb_text_string(&names) : suggestion.best, error);
    xb_text_free(&names);
}

xb_status xb_preset_source(const char *name, struct xb_plan_source *source, xb_error *error)
{
    for (const struct xb_plan_source *known = xb_preset_sources; known->preset; known++) {
        if (strcmp(name, known->preset) == 0) {
            *source = *known;
            return XB_OK;
        }
    }
    xb_error_set(error, XB_ERROR_INPUT, "unknown preset %s",
                 xb_typed_quote(xb_typed_of(name)).text);
    hint_at_presets(name, error);
    return XB_ERROR_INPUT;
}

xb_status xb_preset_open(const char *name, xb_preset **preset, xb_error *error)
{
    struct xb_plan_source source = {0};

    XB_TRY(xb_preset_source(name, &source, error));
    return open_source(&source, preset, error);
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
    if (index >= preset->declared.count || (size_t)field > XB_SETTING_PLACEHOLDER)
        return NULL;
    return preset->parameters[index].fields[field];
}

const char *xb_preset_setting(const xb_preset *preset, const char *key)
{
    return text_of(preset->settings, key, NULL);
}

static bool mentions(const xb_preset *preset, const struct xb_term *word)
{
    const char *const texts[] = {preset->keywords, preset->fields[XB_PRESET_QUESTION],
                                 preset->fields[XB_PRESET_SUMMARY]};
    struct xb_terms terms;

    for (size_t t = 0; t < XB_COUNT(texts); t++) {
        xb_terms_read(texts[t], &terms);
        if (xb_terms_resemble(&terms, word))
            return true;
    }
    /* A misspelt name is an error with a hint, and no search. */
    xb_terms_read(preset->name, &terms);
    return xb_terms_have(&terms, word);
}

bool xb_preset_fits(const xb_preset *preset, const char *words)
{
    struct xb_terms wanted;

    xb_terms_read(words, &wanted);
    for (size_t w = 0; w < wanted.count; w++)
        if (!mentions(preset, &wanted.items[w]))
            return false;
    return wanted.count > 0;
}

bool xb_hint_at_flag(const xb_preset *preset, const char *name, xb_error *error)
{
    const struct xb_declarations none = {0};
    const struct xb_guess guess =
        xb_declarations_guess(preset ? &preset->declared : &none, name, XB_KEY_AS_FLAG);

    if (preset && guess.parameter)
        xb_error_hint(error, "did you mean %s=VALUE? It is a parameter of %s, and takes no dashes",
                      guess.parameter, preset->name);
    else if (guess.text[0])
        xb_error_hint(error, "%s", guess.text);
    return guess.text[0] != '\0';
}
