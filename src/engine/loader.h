/*
 * Loading plug-ins, and choosing the GPU plug-in that suits this machine. Plug-ins come from the
 * library's own folder, and never from a search path.
 */
#ifndef XB_ENGINE_LOADER_H
#define XB_ENGINE_LOADER_H

#include "abi/gpu.h"
#include "machine/machine.h"
#include "settings/settings.h"

/* A plug-in's file, and the table that it must export. */
struct xb_module {
    const char *name;    /* as in libxferbench-NAME.so */
    const char *toolkit; /* what building it needs */
    const char *symbol;  /* the name of its table, whose first field is a uint32_t */
    uint32_t abi;        /* what that field must hold */
};

/* Fails with XB_ERROR_UNAVAILABLE. The caller prefixes the message with what it wanted. */
xb_status xb_module_load(const struct xb_module *module, const void **table, xb_error *error);

/* The open GPU plug-in. Both fields are NULL when there is no GPU. */
struct xb_plugin {
    const struct xb_backend_ops *ops;
    struct xb_backend *backend;
};

/*
 * Adds the GPUs to the machine, or records there why there are none. Having none is an error only
 * if the `backend` setting names a plug-in, or the driver has not started when the clock reaches
 * `stop_ns`. The machine then records why too.
 */
xb_status xb_plugin_open(const struct xb_settings *settings, int64_t stop_ns,
                         struct xb_machine *machine, struct xb_plugin *plugin, xb_error *error);
xb_status xb_plugin_close(struct xb_plugin *plugin, xb_error *error);

/* Finds the table of the back end of that name, and opens no GPU. */
xb_status xb_plugin_load(const char *backend, const struct xb_backend_ops **ops, xb_error *error);

/* The optional sub-tables of struct xb_backend_ops. */
enum xb_plugin_part {
    XB_PLUGIN_IPC,
    XB_PLUGIN_FABRIC,
    XB_PLUGIN_PINNING,
    XB_PLUGIN_PEERCHECK,
    XB_PLUGIN_STORAGE
};

/* Call this before using a sub-table. Returns XB_ERROR_UNAVAILABLE if the plug-in lacks it. */
xb_status xb_plugin_require(const struct xb_plugin *plugin, enum xb_plugin_part part,
                            xb_error *error);

static inline bool xb_plugin_is_stuck(const struct xb_plugin *plugin)
{
    return plugin->backend && plugin->ops->is_stuck(plugin->backend);
}

#endif
