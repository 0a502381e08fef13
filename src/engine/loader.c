#include "engine/loader.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engine/module.h"

/* In the order that `auto` tries them. */
static const struct candidate {
    const char *name;
    const char *toolkit;
    bool only_by_name;
} candidates[] = {
    {"cuda", "the CUDA toolkit", false},
    {"hip", "hipcc", false},
    {"sim", "a C++ compiler", true},
};

static xb_status load(const struct candidate *candidate, const struct xb_backend_ops **ops,
                      xb_error *error)
{
    const struct xb_module module = {candidate->name, candidate->toolkit, XB_BACKEND_SYMBOL,
                                     XB_BACKEND_ABI};
    const void *table = NULL;

    XB_TRY(xb_module_load(&module, &table, error));
    *ops = table;
    return XB_OK;
}

xb_status xb_plugin_load(const char *name, const struct xb_backend_ops **ops, xb_error *error)
{
    for (size_t c = 0; c < XB_COUNT(candidates); c++)
        if (strcmp(name, candidates[c].name) == 0)
            return load(&candidates[c], ops, error);
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "there is no back end called %s", name);
}

static xb_status try_candidate(const struct candidate *candidate,
                               const struct xb_settings *settings, struct xb_machine *machine,
                               struct xb_plugin *plugin, xb_error *error)
{
    const struct xb_backend_ops *ops = NULL;

    XB_TRY(load(candidate, &ops, error));

    struct xb_gpu_set *gpus = calloc(1, sizeof *gpus);

    if (!gpus)
        return XB_OUT_OF_MEMORY(error);

    struct xb_gpu_options options = settings->gpus;

    options.sim_seed = settings->tuning.seed;
    options.node_count = machine->node_count;

    const xb_status status = ops->open(&options, &plugin->backend, gpus, &machine->notes, error);

    if (status == XB_OK) {
        plugin->ops = ops;
        xb_machine_add_gpus(machine, gpus);
    }
    if (status == XB_OK)
        xb_machine_find_lost_gpus(machine, candidate->name, NULL);
    else if (status == XB_ERROR_UNAVAILABLE && options.map.count == 0 &&
             error->lack != XB_LACK_DRIVER)
        xb_machine_find_lost_gpus(machine, candidate->name, error->message);
    free(gpus);
    return status;
}

static xb_status explain_absence(struct xb_machine *machine, const char *reason, xb_error *error)
{
    machine->no_gpu_reason = xb_arena_string(&machine->arena, reason);
    return machine->no_gpu_reason ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status open_first_that_works(const struct xb_settings *settings,
                                       struct xb_machine *machine, struct xb_plugin *plugin,
                                       xb_error *error)
{
    struct xb_text reasons = {0};
    xb_status status = XB_ERROR_UNAVAILABLE;

    for (size_t c = 0; c < XB_COUNT(candidates) && status == XB_ERROR_UNAVAILABLE; c++) {
        if (candidates[c].only_by_name)
            continue;
        status = try_candidate(&candidates[c], settings, machine, plugin, error);
        if (status == XB_ERROR_UNAVAILABLE)
            xb_text_printf(&reasons, "%s%s: %s", c > 0 ? "; " : "", candidates[c].name,
                           error->message);
    }
    if (status == XB_ERROR_UNAVAILABLE)
        status = explain_absence(machine, xb_text_string(&reasons), error);
    xb_text_free(&reasons);
    return status;
}

xb_status xb_plugin_open(const struct xb_settings *settings, struct xb_machine *machine,
                         struct xb_plugin *plugin, xb_error *error)
{
    if (strcmp(settings->backend, "none") == 0)
        return explain_absence(machine, "the backend setting is none", error);
    for (size_t c = 0; c < XB_COUNT(candidates); c++) {
        if (strcmp(settings->backend, candidates[c].name) != 0)
            continue;

        const xb_status status = try_candidate(&candidates[c], settings, machine, plugin, error);

        if (status == XB_ERROR_UNAVAILABLE)
            xb_error_prefix(error, "cannot use the %s back end", candidates[c].name);
        return status;
    }
    return open_first_that_works(settings, machine, plugin, error);
}

xb_status xb_plugin_close(struct xb_plugin *plugin, xb_error *error)
{
    const struct xb_plugin open = *plugin;

    *plugin = (struct xb_plugin){0};
    return open.backend ? open.ops->close(open.backend, error) : XB_OK;
}
