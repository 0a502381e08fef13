/* Applies the plan's dialect to the parameters of a preset. */
#include <stdlib.h>
#include <string.h>

#include "plan/compat/compat.h"
#include "plan/lines/line.h"
#include "settings/provenance.h"

/* What may stand between the words of routes. */
#define ROUTE_MARKS " \t()->,"

static bool is_preset_among(const struct xb_plan *plan, const char *const *presets)
{
    for (; plan->preset && presets && *presets; presets++)
        if (strcmp(plan->preset, *presets) == 0)
            return true;
    return false;
}

/* Whether the plan is of that preset, in a dialect that has TransferBench's variables for it. */
static bool has_variables_of(const struct xb_plan *plan, const char *preset)
{
    return xb_dialect_of(plan->settings)->notes_preset_variables && plan->preset &&
           strcmp(plan->preset, preset) == 0;
}

static long long level_of(struct xb_plan *plan, const char *variable)
{
    const char *text = xb_settings_claim_variable(plan->settings, variable);

    return text ? strtoll(text, NULL, 10) : 0;
}

static struct xb_setting_record *find(struct xb_setting_record *parameters, size_t count,
                                      const char *key)
{
    for (size_t p = 0; p < count; p++)
        if (strcmp(parameters[p].key, key) == 0)
            return &parameters[p];
    return NULL;
}

void xb_dialect_default_parameters(const struct xb_plan *plan, struct xb_setting_record *parameters,
                                   size_t count)
{
    const struct xb_preset_default *row = xb_dialect_of(plan->settings)->preset_defaults;

    for (; plan->preset && row && row->preset; row++) {
        struct xb_setting_record *parameter = find(parameters, count, row->key);

        if (parameter && strcmp(plan->preset, row->preset) == 0)
            parameter->value = row->value;
    }
}

xb_status xb_dialect_default_settings(struct xb_plan *plan, xb_error *error)
{
    const struct xb_preset_default *row = xb_dialect_of(plan->settings)->preset_defaults;

    for (; plan->preset && row && row->preset; row++)
        if (strcmp(plan->preset, row->preset) == 0 &&
            !xb_recorded_value(plan->parameters, plan->parameter_count, row->key, NULL))
            XB_TRY(xb_settings_apply(plan->settings, row->key, row->value, XB_ORIGIN_PRESET,
                                     plan->preset, error));
    /* Many programs read VERBOSE, so a health check in another dialect leaves it alone. */
    if (has_variables_of(plan, "healthcheck") && level_of(plan, "VERBOSE") != 0)
        XB_TRY(xb_settings_apply(plan->settings, "show_details", "on", XB_ORIGIN_ENVIRONMENT,
                                 "VERBOSE", error));
    return XB_OK;
}

bool xb_dialect_shows_parameter(const struct xb_plan *plan, const char *key)
{
    if (has_variables_of(plan, "wallclock"))
        return strcmp(key, "raw") == 0;
    return has_variables_of(plan, "hbm") &&
           (strcmp(key, "kernel_clock") == 0 || strcmp(key, "show_extra") == 0);
}

static void note_what_cannot_act(struct xb_plan *plan, const struct xb_setting_record *sweep_file)
{
    if (has_variables_of(plan, "hbm") && level_of(plan, "SHOW_DETAILS") > 1)
        xb_note(&plan->notes, "SHOW_DETAILS is read as 1: the JSON has the rate of each iteration");
    if (plan->preset && sweep_file && sweep_file->origin != XB_ORIGIN_DEFAULT &&
        xb_settings_origin(plan->settings, "dump_config") > XB_ORIGIN_PRESET)
        xb_note(&plan->notes, "%s has no effect: %s overrides it", sweep_file->source,
                xb_settings_label(plan->settings, "dump_config"));
}

/* The length of the word of a route that starts here. A wildcard's brackets may hold anything. */
static size_t word_length(const char *word)
{
    size_t length = 0;

    for (bool in_brackets = false;
         word[length] && (in_brackets || !strchr(ROUTE_MARKS, word[length])); length++)
        in_brackets = word[length] == '[' || (in_brackets && word[length] != ']');
    return length;
}

/*
 * TransferBench's NUM_TRANSFERS counts the routes that its variable holds, one after another. They
 * become a comma list that runs once. A lone route keeps our meaning, and runs that many times.
 */
static xb_status translate_routes(struct xb_plan *plan, struct xb_setting_record *routes,
                                  struct xb_setting_record *copies, xb_error *error)
{
    enum { ROUTE_WORDS = 3 };
    const long long wanted = strtoll(copies->value, NULL, 10) * ROUTE_WORDS;
    struct xb_text list = {0};
    long long words = 0;

    for (const char *word = routes->value; *(word += strspn(word, ROUTE_MARKS)); words++) {
        if (words < wanted)
            xb_text_printf(&list, "%s%.*s",
                           words == 0                 ? ""
                           : words % ROUTE_WORDS == 0 ? ","
                                                      : "->",
                           (int)word_length(word), word);
        word += word_length(word);
    }

    const char *value = xb_arena_take(&plan->arena, &list);

    if (!value)
        return XB_OUT_OF_MEMORY(error);
    if (words <= ROUTE_WORDS)
        return XB_OK;
    if (words < wanted)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is %s, but %s has fewer transfers",
                       copies->source, copies->value, routes->source);
    if (words > wanted)
        xb_note(&plan->notes, "%s has more transfers than NUM_TRANSFERS (%s); the rest are skipped",
                routes->source, copies->value);
    routes->value = value;
    copies->value = "1";
    return XB_OK;
}

/* A mistake in a route must be quoted as it was typed, so it is looked for before any respelling.
 */
static xb_status check_typed_routes(struct xb_plan *plan, const struct xb_setting_record *routes,
                                    xb_error *error)
{
    for (const char *route = routes->value; *route;) {
        const char *end = route;
        struct xb_line line;

        while (*end && *end != ',')
            end += XB_GREATER(word_length(end), 1);

        const char *typed = xb_arena_printf(&plan->arena, "1 1 %.*s", (int)(end - route), route);

        if (!typed)
            return XB_OUT_OF_MEMORY(error);
        if (end > route &&
            xb_parse_dialect_line(xb_dialect_of(plan->settings),
                                  xb_scan_open(typed, strlen(typed), (struct xb_position){0}),
                                  &plan->arena, &line, error) != XB_OK) {
            xb_error_prefix(error, "%s", routes->source);
            return error->status;
        }
        route = end + (*end == ',');
    }
    return XB_OK;
}

static void translate_fine_grain(struct xb_setting_record *fine, struct xb_setting_record *memory,
                                 struct xb_notes *notes)
{
    if (!fine || !memory || fine->origin == XB_ORIGIN_DEFAULT)
        return;

    const bool uncached = strcmp(fine->value, "on") == 0;

    fine->value = "off";
    if (memory->origin >= fine->origin) {
        xb_note(notes, "USE_FINE_GRAIN has no effect: %s overrides it", memory->source);
        return;
    }
    memory->value = uncached ? "X" : "G";
    memory->source = fine->source;
    memory->origin = fine->origin;
    xb_note(notes, "USE_FINE_GRAIN is deprecated, and is read as MEM_TYPE=%d", uncached ? 2 : 0);
}

xb_status xb_dialect_translate_parameters(struct xb_plan *plan,
                                          struct xb_setting_record *parameters, size_t count,
                                          xb_error *error)
{
    static const char *const with_letters[] = {"sources", "destinations", "transfer"};
    const struct xb_dialect_class *dialect = xb_dialect_of(plan->settings);
    struct xb_setting_record *routes = find(parameters, count, "transfer");

    if (is_preset_among(plan, dialect->fine_grain_presets))
        translate_fine_grain(find(parameters, count, "fine_grain"),
                             find(parameters, count, "gpu_memory"), &plan->notes);
    note_what_cannot_act(plan, find(parameters, count, "file"));
    if (has_variables_of(plan, "wallclock") && level_of(plan, "SHOW_ITERATIONS") > 1)
        find(parameters, count, "raw")->value = "on";
    if (has_variables_of(plan, "gfxsweep") || has_variables_of(plan, "tdmsweep"))
        XB_TRY(translate_routes(plan, routes, find(parameters, count, "copies"), error));
    if (plan->preset && routes && dialect->letters != XB_OWN_LETTERS)
        XB_TRY(check_typed_routes(plan, routes, error));
    for (size_t k = 0; plan->preset && k < XB_COUNT(with_letters); k++) {
        struct xb_setting_record *parameter = find(parameters, count, with_letters[k]);

        if (parameter)
            parameter->value = xb_canonical_letters(dialect, parameter->value, &plan->arena);
    }
    return plan->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

bool xb_dialect_needs_peer_access(const struct xb_plan *plan)
{
    return is_preset_among(plan, xb_dialect_of(plan->settings)->peer_access_presets);
}
