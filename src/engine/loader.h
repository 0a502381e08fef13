/* Finding and opening the GPU plug-in that suits this machine. */
#ifndef XB_ENGINE_LOADER_H
#define XB_ENGINE_LOADER_H

#include "abi/gpu.h"
#include "machine/machine.h"
#include "settings/settings.h"

/* Both are NULL when there is no GPU. */
struct xb_plugin {
    const struct xb_backend_ops *ops;
    struct xb_backend *backend;
};

/*
 * Adds the GPUs to the machine, or records there why there are none. Having none is an error only
 * if the `backend` setting names a plug-in.
 */
xb_status xb_plugin_open(const struct xb_settings *settings, struct xb_machine *machine,
                         struct xb_plugin *plugin, xb_error *error);
xb_status xb_plugin_close(struct xb_plugin *plugin, xb_error *error);

/* Finds the table of the plug-in of that name, such as "cuda", and opens nothing. */
xb_status xb_plugin_load(const char *name, const struct xb_backend_ops **ops, xb_error *error);

static inline bool xb_plugin_is_stuck(const struct xb_plugin *plugin)
{
    return plugin->backend && plugin->ops->is_stuck(plugin->backend);
}

#endif
