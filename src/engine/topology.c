/* The result of a topology: the session's machine, with the facts that are too slow for a run. */
#include "engine/run.h"
#include "engine/session_nics.h"
#include "machine/topology/nics.h"

static void find_storage_library(const struct xb_plugin *plugin, struct xb_machine *machine)
{
    xb_error why;

    if (xb_plugin_require(plugin, XB_PLUGIN_STORAGE, &why) != XB_OK ||
        plugin->ops->storage->find_library(machine->storage_library,
                                           sizeof machine->storage_library, &why) != XB_OK)
        xb_format(machine->no_storage_library_reason, sizeof machine->no_storage_library_reason,
                  "%s", why.message);
}

xb_status xb_topology(const xb_session *session, xb_result **result, xb_error *error)
{
    bool has_tried;

    XB_TRY(xb_session_check_driver(session, error));
    XB_TRY(xb_session_try_nics(session, true, &has_tried, error));
    XB_TRY(xb_result_for_plan(XB_RESULT_TOPOLOGY, session->machine, NULL, result, error));
    xb_machine_find_gids((*result)->machine, &session->rdma);
    if (session->machine->storage_count > 0)
        find_storage_library(&session->plugin, (*result)->machine);
    return XB_OK;
}
