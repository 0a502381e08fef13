#include "engine/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/deadline.h"
#include "base/text.h"
#include "base/thread.h"
#include "engine/time_limit.h"
#include "model/vendors.h"

/* A vendor's runtime that is not installed is the usual case, and no fault. */
static void explain_dlopen(const char *message, xb_error *error)
{
    const char *absent = strstr(message, ": cannot open shared object file");

    if (absent)
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "its plug-in needs %.*s, which was not found",
                     (int)(absent - message), message);
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "its plug-in does not load: %s", message);
}

xb_status xb_module_load(const struct xb_module *module, const void **table, xb_error *error)
{
    char name[32];
    char path[PATH_MAX];

    XB_TRY(xb_path_beside_library(xb_format(name, sizeof name, "libxferbench-%s.so", module->name),
                                  path, error));
    if (access(path, F_OK) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "its plug-in was not built, as that needs %s",
                       module->toolkit);

    /* Vendor runtimes leave threads and exit handlers behind, so the code must stay mapped. */
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);

    if (!handle) {
        explain_dlopen(dlerror(), error);
        return XB_ERROR_UNAVAILABLE;
    }

    const uint32_t *abi = dlsym(handle, module->symbol);

    dlclose(handle);
    if (!abi || *abi != module->abi)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s belongs to another release of xferbench",
                       path);
    *table = abi;
    return XB_OK;
}

xb_status xb_plugin_load(const char *backend, const struct xb_backend_ops **ops, xb_error *error)
{
    const struct xb_vendor_class *vendor = xb_vendor_of(backend);

    if (!vendor)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "there is no back end called %s", backend);

    const struct xb_module module = {backend, vendor->toolkit, XB_BACKEND_SYMBOL, XB_BACKEND_ABI};
    const void *table = NULL;

    XB_TRY(xb_module_load(&module, &table, error));
    *ops = table;
    return XB_OK;
}

/* The opening of a back end. It has all that it uses, since its thread may outlive the session. */
struct opening {
    struct xb_settings *settings;
    struct xb_plugin plugin;
    struct xb_gpu_set gpus;
    struct xb_notes notes;
    xb_error error;
    xb_status status;
};

static void *open_driver(void *context)
{
    struct opening *opening = context;

    opening->status = opening->plugin.ops->open(&opening->settings->gpus, &opening->plugin.backend,
                                                &opening->gpus, &opening->notes, &opening->error);
    return NULL;
}

/* Returns XB_ERROR_UNAVAILABLE if the time ran out. A thread then keeps the opening for good. */
static xb_status open_driver_by(int64_t stop_ns, struct opening *opening, xb_error *error)
{
    struct xb_deadline waiting = xb_deadline_start(XB_DRIVER_HANG_S * XB_NS_PER_S, NULL);
    pthread_t thread;

    if (stop_ns == INT64_MAX || xb_thread_start(&thread, open_driver, opening) != 0) {
        open_driver(opening);
        return XB_OK;
    }
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        const bool has_hung = xb_deadline_passed(&waiting);

        if (xb_now_ns() >= stop_ns) {
            pthread_detach(thread);
            return XB_LACKS(error, has_hung ? XB_LACK_WORKING_DRIVER : XB_LACK_TIME,
                            "the driver had not started after %.1f s, when the time limit ran out",
                            (double)waiting.waited_ns / (double)XB_NS_PER_S);
        }
        nanosleep(&(struct timespec){.tv_nsec = XB_NS_PER_S / 1000}, NULL);
    }
    return XB_OK;
}

static xb_status take_opening(struct opening *opening, struct xb_machine *machine,
                              struct xb_plugin *plugin, xb_error *error)
{
    const xb_status status = opening->status;

    if (status == XB_OK) {
        *plugin = opening->plugin;
        xb_machine_add_gpus(machine, &opening->gpus);
    } else {
        *error = opening->error;
    }
    xb_notes_extend(&machine->notes, &opening->notes);
    xb_notes_free(&opening->notes);
    xb_settings_destroy(opening->settings);
    free(opening);
    return status;
}

static xb_status open_backend(const char *backend, const struct xb_settings *settings,
                              int64_t stop_ns, struct xb_machine *machine, struct xb_plugin *plugin,
                              xb_error *error)
{
    const struct xb_backend_ops *ops = NULL;

    XB_TRY(xb_plugin_load(backend, &ops, error));

    struct opening *opening = calloc(1, sizeof *opening);

    if (!opening || !(opening->settings = xb_settings_clone(settings))) {
        free(opening);
        return XB_OUT_OF_MEMORY(error);
    }
    opening->plugin.ops = ops;
    opening->settings->gpus.sim_seed = settings->tuning.seed;
    opening->settings->gpus.node_count = machine->node_count;

    xb_status status = open_driver_by(stop_ns, opening, error);

    if (status == XB_OK)
        status = take_opening(opening, machine, plugin, error);
    if (status == XB_OK) {
        xb_machine_find_missing_gpus(machine, backend, NULL);
    } else if (status == XB_ERROR_UNAVAILABLE) {
        xb_machine_add_gpu_lack(machine, backend, error->lack);
        if (settings->gpus.map.count == 0 && error->lack != XB_LACK_DRIVER &&
            error->lack != XB_LACK_TIME)
            xb_machine_find_missing_gpus(machine, backend, error->message);
    }
    return status;
}

static xb_status explain_absence(struct xb_machine *machine, const char *reason, xb_error *error)
{
    machine->no_gpu_reason = xb_arena_string(&machine->arena, reason);
    return machine->no_gpu_reason ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status open_first_that_works(const struct xb_settings *settings, int64_t stop_ns,
                                       struct xb_machine *machine, struct xb_plugin *plugin,
                                       xb_error *error)
{
    struct xb_text reasons = {0};
    xb_status status = XB_ERROR_UNAVAILABLE;

    for (int v = 0; v < XB_VENDORS && status == XB_ERROR_UNAVAILABLE; v++) {
        const char *backend = xb_vendor_class((enum xb_vendor_id)v)->backend;

        if (!xb_vendor_has(backend, XB_VENDOR_IS_REAL))
            continue;
        status = open_backend(backend, settings, stop_ns, machine, plugin, error);
        if (status == XB_ERROR_UNAVAILABLE)
            xb_text_printf(&reasons, "%s%s: %s", reasons.length > 0 ? "; " : "", backend,
                           error->message);
    }
    if (status == XB_ERROR_UNAVAILABLE)
        status = explain_absence(machine, xb_text_string(&reasons), error);
    xb_text_free(&reasons);
    if (status == XB_OK && machine->no_gpu_lack == XB_LACK_TIME)
        return XB_LACKS(error, XB_LACK_TIME, "%s", machine->no_gpu_reason);
    return status;
}

xb_status xb_plugin_open(const struct xb_settings *settings, int64_t stop_ns,
                         struct xb_machine *machine, struct xb_plugin *plugin, xb_error *error)
{
    if (strcmp(settings->backend, "none") == 0)
        return explain_absence(machine, "the backend setting is none", error);
    if (!xb_vendor_of(settings->backend))
        return open_first_that_works(settings, stop_ns, machine, plugin, error);

    const xb_status status =
        open_backend(settings->backend, settings, stop_ns, machine, plugin, error);

    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    xb_error_prefix(error, "cannot use the %s back end", settings->backend);
    XB_TRY(explain_absence(machine, error->message, error));
    return status;
}

xb_status xb_plugin_close(struct xb_plugin *plugin, xb_error *error)
{
    const struct xb_plugin open = *plugin;

    *plugin = (struct xb_plugin){0};
    return open.backend ? open.ops->close(open.backend, error) : XB_OK;
}

xb_status xb_plugin_require(const struct xb_plugin *plugin, enum xb_plugin_part part,
                            xb_error *error)
{
    if (!plugin->ops)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "there is no GPU");

    const struct {
        const void *table;
        const char *purpose;
    } parts[] = {
        [XB_PLUGIN_IPC] = {plugin->ops->ipc, "sharing GPU memory between processes (IPC)"},
        [XB_PLUGIN_STORAGE] = {plugin->ops->storage, "moving data between storage and a GPU"},
        [XB_PLUGIN_FABRIC] = {plugin->ops->fabric, "sharing GPU memory over a fabric"},
        [XB_PLUGIN_PINNING] = {plugin->ops->pinning, "pinning or mapping memory step by step"},
        [XB_PLUGIN_PEERCHECK] = {plugin->ops->peercheck, "the peer check"},
    };

    if (parts[part].table)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "this GPU back end does not support %s",
                   parts[part].purpose);
}
