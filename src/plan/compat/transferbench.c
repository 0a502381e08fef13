#include "plan/compat/transferbench.h"

#include <string.h>

#include "plan/lines/line.h"

/* The key is a parameter's if the preset has one of that name, and otherwise a setting's. */
static const struct {
    const char *preset;
    const char *key;
    const char *value; /* canonical */
} defaults[] = {
    {"a2a", "sub_executors", "8"},
    {"a2a", "gpu_memory", "X"},
    {"a2a", "local", "off"},
    {"a2a", "gpu_unroll", "2"},
    {"a2asweep", "local", "off"},
    {"a2asweep", "gpu_memory", "X"},
    {"a2a_n", "memory", "2"},
    {"nicp2p", "source_memory", "2"},
    {"nicp2p", "destination_memory", "2"},
    {"podp2p", "ranks_at_once", "off"},
    {"smoketest", "single_pod", "on"},
};

/* tdmsweep shows N/A for what cannot run. */
static const char *const needing_peer_access[] = {
    "a2a",    "a2a_latency", "a2asweep", "bmasweep", "gfxsweep",  "one2all",      "one2all_latency",
    "p2p",    "p2p_latency", "pcopy",    "poda2a",   "podp2p",    "ring_latency", "rings",
    "rsweep", "rwrite",      "scaling",  "schmoo",   "smoketest", "sweep",        "healthcheck",
};

static bool is_later(const struct xb_plan *plan, const char *preset)
{
    return plan->settings->dialect == XB_DIALECT_TRANSFERBENCH && plan->preset &&
           strcmp(plan->preset, preset) == 0;
}

static struct xb_setting_record *find(struct xb_setting_record *parameters, size_t count,
                                      const char *key)
{
    for (size_t p = 0; p < count; p++)
        if (strcmp(parameters[p].key, key) == 0)
            return &parameters[p];
    return NULL;
}

xb_status xb_transferbench_apply_defaults(struct xb_plan *plan,
                                          struct xb_setting_record *parameters, size_t count,
                                          xb_error *error)
{
    for (size_t d = 0; d < XB_COUNT(defaults); d++) {
        struct xb_setting_record *parameter = find(parameters, count, defaults[d].key);

        if (!is_later(plan, defaults[d].preset))
            continue;
        if (parameter)
            parameter->value = defaults[d].value;
        else
            XB_TRY(xb_settings_apply(plan->settings, defaults[d].key, defaults[d].value,
                                     XB_ORIGIN_PRESET, plan->preset, error));
    }
    return XB_OK;
}

void xb_transferbench_fine_grain(struct xb_plan *plan, struct xb_setting_record *parameters,
                                 size_t count)
{
    struct xb_setting_record *fine = find(parameters, count, "fine_grain");
    struct xb_setting_record *memory = find(parameters, count, "gpu_memory");

    if ((!is_later(plan, "a2a") && !is_later(plan, "a2asweep")) || !fine || !memory ||
        fine->origin == XB_ORIGIN_DEFAULT)
        return;

    const bool uncached = strcmp(fine->value, "on") == 0;

    fine->value = "off";
    if (memory->origin >= fine->origin) {
        xb_note(&plan->notes, "USE_FINE_GRAIN has no effect: %s overrides it", memory->source);
        return;
    }
    memory->value = uncached ? "X" : "G";
    memory->source = fine->source;
    memory->origin = fine->origin;
    xb_note(&plan->notes, "USE_FINE_GRAIN is deprecated, and is read as MEM_TYPE=%d",
            uncached ? 2 : 0);
}

xb_status xb_transferbench_letters(struct xb_plan *plan, struct xb_setting_record *parameters,
                                   size_t count, xb_error *error)
{
    static const char *const keys[] = {"sources", "destinations", "transfer"};

    for (size_t k = 0; k < XB_COUNT(keys) && is_later(plan, plan->preset); k++) {
        struct xb_setting_record *parameter = find(parameters, count, keys[k]);

        if (parameter)
            parameter->value = xb_spell_uncached(&plan->arena, parameter->value);
    }
    return plan->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

bool xb_transferbench_needs_peer_access(const struct xb_plan *plan)
{
    for (size_t p = 0; p < XB_COUNT(needing_peer_access); p++)
        if (is_later(plan, needing_peer_access[p]))
            return true;
    return false;
}
