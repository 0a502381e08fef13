/* Reading a profile: a site's settings, with a general section and one for each preset. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/typed.h"
#include "input/decode.h"
#include "plan/presets/catalog.h"
#include "plan/presets/ini_line.h"
#include "settings/provenance.h"

#define GENERAL "general"

struct loaded_preset {
    const struct loaded_preset *next;
    const char *name;
    struct xb_declarations declared;
};

struct profile {
    struct xb_arena arena;
    const char *section;             /* GENERAL, or a preset's name */
    struct xb_declarations declared; /* by that preset */
    const struct loaded_preset *loaded;
    struct xb_section_entry *entries;
    size_t count;
    size_t capacity;
};

static bool is_general(const char *section)
{
    return strcmp(section, GENERAL) == 0;
}

/* Completes an error about the name on a line. */
static xb_status refuse_name(const struct xb_ini_line *line, const char *near,
                             const char *otherwise, xb_error *error)
{
    xb_error_locate(error, line->name_position);
    if (near)
        xb_error_hint(error, "did you mean %s?", near);
    else
        xb_error_hint(error, "%s", otherwise);
    return XB_ERROR_INPUT;
}

/* A section may come any number of times, but its preset is loaded once. */
static xb_status enter_preset(struct profile *profile, const char *name, xb_error *error)
{
    const struct xb_yaml *root;

    profile->section = name;
    for (const struct loaded_preset *known = profile->loaded; known; known = known->next) {
        if (strcmp(known->name, name) == 0) {
            profile->declared = known->declared;
            return XB_OK;
        }
    }
    XB_TRY(xb_preset_load(name, &profile->arena, &root, &profile->declared, error));

    const struct loaded_preset loaded = {profile->loaded, name, profile->declared};

    profile->loaded = xb_arena_copy(&profile->arena, &loaded, 1, sizeof loaded);
    return profile->loaded ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status enter_section(struct profile *profile, const struct xb_ini_line *line,
                               xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(line->name);
    struct xb_suggestion suggestion = {.typed = line->name};

    profile->section = GENERAL;
    profile->declared = (struct xb_declarations){0};
    if (xb_typed_is(typed, GENERAL))
        return XB_OK;
    xb_suggest(&suggestion, GENERAL);
    for (const struct xb_plan_source *source = xb_preset_sources; source->preset; source++) {
        if (xb_typed_is(typed, source->preset))
            return enter_preset(profile, source->preset, error);
        xb_suggest(&suggestion, source->preset);
    }
    xb_error_set(error, XB_ERROR_INPUT, "unknown section %s", xb_typed_quote(typed).text);
    return refuse_name(line, suggestion.best, "a section is [general], or has a preset's name",
                       error);
}

static const struct xb_setting_row *find_setting(const char *word)
{
    const struct xb_typed typed = xb_typed_of(word);

    for (size_t i = 0; i < xb_setting_count; i++) {
        const struct xb_setting_row *row = &xb_setting_rows[i];

        if (xb_typed_is(typed, row->key) || xb_typed_is(typed, row->variable) ||
            (row->alias && xb_typed_is(typed, row->alias)))
            return row;
    }
    return NULL;
}

/* The first preset that has this parameter, or NULL. */
static const char *find_owner(const char *word, struct xb_arena *arena)
{
    for (const struct xb_plan_source *source = xb_preset_sources; source->preset; source++) {
        struct xb_declarations declared;
        const struct xb_yaml *root;
        xb_error ignored;

        if (xb_preset_load(source->preset, arena, &root, &declared, &ignored) == XB_OK &&
            xb_declarations_find(&declared, word))
            return source->preset;
    }
    return NULL;
}

static xb_status refuse_key(struct profile *profile, const struct xb_ini_line *line,
                            xb_error *error)
{
    const struct xb_setting_row *nearest = xb_setting_nearest(line->name);
    const char *owner = find_owner(line->name, &profile->arena);
    struct xb_suggestion suggestion = {.typed = line->name};
    char advice[256] = "a key is a setting, or in a preset's section one of its parameters";

    if (!owner && (xb_typed_is(xb_typed_of(line->name), "output") ||
                   xb_typed_is(xb_typed_of(line->name), "format"))) {
        xb_format(advice, sizeof advice, "--output and --format are flags, and not settings");
        nearest = NULL;
    }
    xb_declarations_suggest(&profile->declared, &suggestion);
    if (nearest) {
        xb_suggest(&suggestion, nearest->key);
        xb_suggest(&suggestion, nearest->variable);
    }
    if (owner)
        xb_format(advice, sizeof advice,
                  "it belongs in the section of a preset that has this parameter, such as [%s]",
                  owner);
    xb_error_set(error, XB_ERROR_INPUT, "unknown key %s in [%s]",
                 xb_typed_quote(xb_typed_of(line->name)).text, profile->section);
    return refuse_name(line, owner && is_general(profile->section) ? NULL : suggestion.best, advice,
                       error);
}

static xb_status check_new(const struct profile *profile, const struct xb_section_entry *entry,
                           const struct xb_ini_line *line, xb_error *error)
{
    for (size_t e = 0; e < profile->count; e++) {
        const struct xb_section_entry *earlier = &profile->entries[e];

        if (strcmp(earlier->preset, entry->preset) == 0 && strcmp(earlier->key, entry->key) == 0 &&
            earlier->is_parameter == entry->is_parameter) {
            xb_error_set(error, XB_ERROR_INPUT, "%s is repeated in [%s]: %s has set it", line->name,
                         entry->preset, earlier->source);
            return refuse_name(line, NULL, "remove one of the two", error);
        }
    }
    return XB_OK;
}

/* Either `parameter` or `row` is NULL. */
static xb_status read_value(struct profile *profile, const struct xb_ini_line *line,
                            const struct xb_parameter *parameter, const struct xb_setting_row *row,
                            const char **text, xb_error *error)
{
    const enum xb_origin origin =
        is_general(profile->section) ? XB_ORIGIN_PROFILE : XB_ORIGIN_PROFILE_SECTION;
    struct xb_setting_value value = {0};

    if (row && xb_settings_check_reach(row, line->name, origin, error) != XB_OK) {
        xb_error_locate(error, line->name_position);
        return XB_ERROR_INPUT;
    }

    const xb_status status =
        row ? xb_setting_read(row, line->name, line->value, &profile->arena, &value, error)
            : xb_parameter_read(parameter, line->name, line->value, &profile->arena, &value.text,
                                error);

    *text = value.text;
    if (status == XB_ERROR_INPUT)
        xb_error_locate(error, line->value_position);
    return status;
}

static xb_status add_pair(struct profile *profile, const struct xb_ini_line *line, xb_error *error)
{
    const struct xb_parameter *parameter = xb_declarations_find(&profile->declared, line->name);
    const struct xb_setting_row *row = parameter ? NULL : find_setting(line->name);

    if (!parameter && !row)
        return refuse_key(profile, line, error);

    struct xb_section_entry entry = {
        .preset = profile->section,
        .key = parameter ? parameter->row.key : row->key,
        .source = xb_arena_printf(&profile->arena, "%s:%u", line->name_position.file,
                                  line->name_position.line),
        .is_parameter = parameter != NULL,
    };

    XB_TRY(check_new(profile, &entry, line, error));
    XB_TRY(read_value(profile, line, parameter, row, &entry.value, error));
    if (!entry.source || !XB_RESERVE(profile->entries, profile->capacity, profile->count + 1))
        return XB_OUT_OF_MEMORY(error);
    profile->entries[profile->count++] = entry;
    return XB_OK;
}

static xb_status read_lines(struct profile *profile, const char *name, const char *text,
                            xb_error *error)
{
    for (struct xb_position position = {name, 1, 1}; *text; position.line++) {
        const char *end = strchrnul(text, '\n');
        struct xb_ini_line line;

        XB_TRY(xb_ini_read_line(text, end, position, &profile->arena, &line, error));
        if (line.kind == XB_INI_SECTION)
            XB_TRY(enter_section(profile, &line, error));
        if (line.kind == XB_INI_PAIR)
            XB_TRY(add_pair(profile, &line, error));
        text = end + (*end == '\n');
    }
    return XB_OK;
}

static xb_status apply(struct profile *profile, struct xb_settings *settings, xb_error *error)
{
    size_t waiting = 0;

    for (size_t e = 0; e < profile->count; e++) {
        const struct xb_section_entry entry = profile->entries[e];

        if (is_general(entry.preset))
            XB_TRY(xb_settings_apply(settings, entry.key, entry.value, XB_ORIGIN_PROFILE,
                                     entry.source, error));
        else
            profile->entries[waiting++] = entry;
    }
    xb_settings_keep_sections(settings, profile->entries, waiting);
    return settings->provenance->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_settings_read_profile(xb_settings *settings, xb_error *error)
{
    const char *path = settings->profile;
    struct profile profile = {.section = GENERAL};
    struct xb_text text = {0};

    if (path[0] == '\0')
        return XB_OK;

    xb_status status = xb_input_read(path, &text, error);

    /* A variable that was set long ago is easily forgotten. */
    if (status == XB_ERROR_INPUT && !error->hint[0])
        xb_error_hint(error, "it is the profile that %s names",
                      xb_settings_entry(settings, xb_setting_find("profile"))->source);
    if (status == XB_OK)
        status = read_lines(&profile, xb_input_name(path), xb_text_string(&text), error);
    if (status == XB_OK)
        status = apply(&profile, settings, error);
    free(profile.entries);
    xb_arena_free(&profile.arena);
    xb_text_free(&text);
    return status;
}
