/*
 * Lets a GPU's kernels and DMA engines reach another rank's GPU memory. Within a host, the owner
 * exports its pool's buffer by IPC. Across hosts, where IPC is forbidden, or with `fabric_handles`,
 * it makes fabric memory.
 */
#include <stdlib.h>
#include <string.h>

#include "engine/executors/connection.h"

/* The struct xb_conn_info of the side that owns the buffer. */
struct export_info {
    bool by_fabric;
    struct xb_ipc_handle handle;
    uint64_t bytes;  /* of fabric memory */
    uint64_t offset; /* of the region, in the allocation that the handle names */
    char pci_address[16];
};

_Static_assert(sizeof(struct export_info) <= XB_CONN_INFO_BYTES, "it must fit a connection");

/* What a side must close when it disconnects. */
struct handles {
    void *opened; /* by IPC */
    struct xb_fabric_memory fabric;
};

static bool share_a_host(const struct xb_machine *machine, int peer)
{
    return strcmp(machine->ranks[peer].host, machine->ranks[machine->rank].host) == 0;
}

static struct xb_region *region_of(const struct xb_connection *connection)
{
    return xb_job_endpoint(connection->job, connection->endpoint);
}

/* Fabric memory must be allocated as such, so the pool's buffers cannot serve another host. */
static bool needs_fabric(const struct xb_machine *machine, const struct xb_settings *settings,
                         const struct xb_transfer *transfer, uint32_t endpoint)
{
    return xb_is_accessed_remotely(transfer, endpoint) &&
           (settings->fabric_handles ||
            !share_a_host(machine, xb_accessing_rank(transfer, endpoint)));
}

/* No executor can stand in for a ping-pong, whose presets skip a pair that cannot connect. */
static xb_status with_hint(const struct xb_connection *connection, xb_status status,
                           xb_error *error)
{
    if (status != XB_ERROR_UNAVAILABLE || connection->job->op == XB_OP_PINGPONG)
        return status;
    error->lack = XB_LACK_PEER_ACCESS;
    xb_error_hint(error, "executor M moves data between any two ranks, through MPI");
    return status;
}

static xb_status export_by_ipc(const struct xb_executor_context *context,
                               const struct xb_region *region, struct export_info *exported,
                               xb_error *error)
{
    const struct xb_pool *pool = context->pool;

    XB_TRY(xb_plugin_require(context->plugin, XB_PLUGIN_IPC, error));
    for (size_t b = 0; b < pool->count; b++) {
        exported->offset = (uintptr_t)region->data - (uintptr_t)pool->buffers[b].data;
        if (exported->offset < pool->buffers[b].bytes)
            return pool->plugin->ops->ipc->export_memory(
                pool->plugin->backend, region->memory.index, pool->buffers[b].data,
                &exported->handle, error);
    }
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "this op's buffers cannot be exported to another rank");
}

static xb_status export_by_fabric(const struct xb_executor_context *context,
                                  struct xb_connection *connection, struct export_info *exported,
                                  xb_error *error)
{
    const struct xb_plugin *plugin = context->plugin;
    const struct xb_job *job = connection->job;
    struct xb_region *region = region_of(connection);
    struct handles *handles = connection->state;

    XB_TRY(xb_plugin_require(plugin, XB_PLUGIN_FABRIC, error));
    if (!xb_memory_has(region->memory.kind, XB_MEMORY_EXPORTS))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "only G memory can be made for a fabric");
    exported->by_fabric = true;
    exported->offset = job->op == XB_OP_STREAM ? (uint64_t)context->test->settings->byte_offset : 0;
    XB_TRY(plugin->ops->fabric->create(plugin->backend, region->memory.index,
                                       exported->offset + job->bytes, &handles->fabric,
                                       &exported->handle, error));
    exported->bytes = handles->fabric.bytes;
    region->data = (char *)handles->fabric.data + exported->offset;
    return XB_OK;
}

static xb_status export_memory(const struct xb_executor_context *context,
                               struct xb_connection *connection, struct export_info *exported,
                               xb_error *error)
{
    xb_error without_ipc = {.message = "its executor is on another host"};

    if (context->test->settings->fabric_handles)
        return export_by_fabric(context, connection, exported, error);
    if (share_a_host(context->machine, connection->peer)) {
        const xb_status status = export_by_ipc(context, region_of(connection), exported, error);

        if (status != XB_ERROR_UNAVAILABLE)
            return status;
        without_ipc = *error;
    }

    const xb_status status = export_by_fabric(context, connection, exported, error);

    if (status != XB_OK)
        xb_error_prefix(error, "%s, and a fabric cannot serve", without_ipc.message);
    return status;
}

static xb_status export_side(const struct xb_executor_context *context,
                             struct xb_connection *connection, xb_error *error)
{
    const struct xb_memory memory = region_of(connection)->memory;
    struct export_info exported = {0};

    if (!xb_executor_on(connection->executor.kind, XB_DEVICE_GPU) ||
        !xb_memory_stays_on_gpu(memory.kind))
        return with_hint(connection,
                         XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                                 "only a GPU can reach into another rank, and only its GPU memory"),
                         error);
    connection->state = calloc(1, sizeof(struct handles));
    if (!connection->state)
        return XB_OUT_OF_MEMORY(error);
    if (connection->executes)
        return XB_OK;
    XB_TRY(with_hint(connection, export_memory(context, connection, &exported, error), error));
    memcpy(exported.pci_address, context->machine->gpus.gpus[memory.index].pci_address,
           sizeof exported.pci_address);
    memcpy(connection->local.bytes, &exported, sizeof exported);
    return XB_OK;
}

static xb_status import_memory(const struct xb_plugin *plugin, int gpu,
                               const struct export_info *exported, struct handles *handles,
                               xb_error *error)
{
    XB_TRY(
        xb_plugin_require(plugin, exported->by_fabric ? XB_PLUGIN_FABRIC : XB_PLUGIN_IPC, error));
    if (exported->by_fabric)
        return plugin->ops->fabric->open(plugin->backend, gpu, exported->bytes, &exported->handle,
                                         &handles->fabric, error);
    return plugin->ops->ipc->open(plugin->backend, gpu, &exported->handle, &handles->opened, error);
}

static xb_status connect_side(const struct xb_executor_context *context,
                              struct xb_connection *connection, xb_error *error)
{
    const struct xb_gpu_set *set = &context->machine->gpus;
    const int gpu = connection->executor.index;
    struct xb_region *region = region_of(connection);
    struct handles *handles = connection->state;
    struct export_info exported;

    if (!connection->executes)
        return XB_OK;
    memcpy(&exported, connection->remote.bytes, sizeof exported);
    XB_TRY(with_hint(connection, import_memory(context->plugin, gpu, &exported, handles, error),
                     error));
    region->data =
        (char *)(exported.by_fabric ? handles->fabric.data : handles->opened) + exported.offset;
    region->memory.index = gpu;
    region->on_remote_gpu = set->simulated || !share_a_host(context->machine, connection->peer) ||
                            strcmp(exported.pci_address, set->gpus[gpu].pci_address) != 0;
    xb_note(context->notes, "another rank's GPU memory is reached by %s",
            exported.by_fabric ? "a fabric handle" : "IPC");
    if (!region->on_remote_gpu)
        xb_note(context->notes,
                "two ranks share the card that is both ends of a transfer, so its figure says "
                "nothing about any link, and their kernels take turns on it");
    return XB_OK;
}

/* An exported buffer stays in the pool until the next barrier, by which all have closed it. */
static void disconnect(const struct xb_executor_context *context, struct xb_connection *connection)
{
    const struct xb_plugin *plugin = context->plugin;
    struct handles *handles = connection->state;
    xb_error ignored;

    if (handles && handles->opened)
        plugin->ops->ipc->close(plugin->backend, connection->executor.index, handles->opened,
                                &ignored);
    if (handles && handles->fabric.data)
        plugin->ops->fabric->close(plugin->backend, &handles->fabric);
    free(handles);
}

const struct xb_transport xb_ipc_transport = {.supplies_buffer = needs_fabric,
                                              .export_side = export_side,
                                              .connect = connect_side,
                                              .disconnect = disconnect};
