/* Applies the plan's dialect to the parameters of a preset. */
#include <string.h>

#include "plan/compat/compat.h"
#include "plan/lines/line.h"

static bool is_preset_among(const struct xb_plan *plan, const char *const *presets)
{
    for (; plan->preset && presets && *presets; presets++)
        if (strcmp(plan->preset, *presets) == 0)
            return true;
    return false;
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

    if (is_preset_among(plan, dialect->fine_grain_presets))
        translate_fine_grain(find(parameters, count, "fine_grain"),
                             find(parameters, count, "gpu_memory"), &plan->notes);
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
