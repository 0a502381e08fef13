/*
 * Lets a GPU's kernels and DMA engines reach another rank's GPU memory. Within a host, the owner
 * exports its pool's buffer by IPC. Across hosts, or where IPC is forbidden, it makes fabric
 * memory.
 */
#include <stdlib.h>
#include <string.h>

#include "engine/measure/test_context.h"

/* The owner's card. */
struct export_info {
    bool by_fabric;
    struct xb_ipc_handle handle;
    uint64_t bytes;  /* of fabric memory */
    uint64_t offset; /* of the region, in the allocation that the handle names */
    char pci_address[16];
};

_Static_assert(sizeof(struct export_info) <= XB_CONN_INFO_BYTES, "a loan must fit a card");

/* What a side must give back. */
struct handles {
    void *opened; /* by IPC */
    struct xb_fabric_memory fabric;
};

static bool share_a_host(const struct xb_test_context *context, int peer)
{
    const struct xb_machine *machine = context->session->machine;

    return strcmp(machine->ranks[peer].host, machine->ranks[machine->rank].host) == 0;
}

static struct xb_region *region_of(const struct xb_test_context *context,
                                   const struct xb_connection *connection)
{
    return xb_job_endpoint(&context->jobs[connection->job], connection->endpoint);
}

bool xb_needs_fabric(const struct xb_test_context *context, const struct xb_transfer *transfer)
{
    return transfer->remote_executor && !xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK) &&
           !share_a_host(context, transfer->ranks.executor);
}

static xb_status with_hint(xb_status status, xb_error *error)
{
    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    error->lack = XB_LACK_PEER_ACCESS;
    xb_error_hint(error, "executor M moves data between any two ranks, through MPI");
    return status;
}

static xb_status export_by_ipc(const struct xb_test_context *context,
                               const struct xb_region *region, struct export_info *exported,
                               xb_error *error)
{
    const struct xb_pool *pool = &context->session->pool;

    for (size_t b = 0; b < pool->count; b++) {
        exported->offset = (uintptr_t)region->data - (uintptr_t)pool->buffers[b].data;
        if (exported->offset < pool->buffers[b].bytes)
            return pool->plugin->ops->ipc->export_memory(
                pool->plugin->backend, region->memory.index, pool->buffers[b].data,
                &exported->handle, error);
    }
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "this op's buffers cannot be lent to another rank");
}

static xb_status export_by_fabric(struct xb_test_context *context, struct xb_connection *connection,
                                  struct export_info *exported, xb_error *error)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    const struct xb_job *job = &context->jobs[connection->job];
    struct xb_region *region = region_of(context, connection);
    struct handles *handles = connection->state;

    if (region->memory.kind != XB_MEMORY_DEVICE)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "only G memory can be made for a fabric");
    exported->by_fabric = true;
    exported->offset = job->op == XB_OP_STREAM ? (uint64_t)context->settings->byte_offset : 0;
    XB_TRY(plugin->ops->fabric->create(plugin->backend, region->memory.index,
                                       exported->offset + job->bytes, &handles->fabric,
                                       &exported->handle, error));
    exported->bytes = handles->fabric.bytes;
    region->data = (char *)handles->fabric.data + exported->offset;
    return XB_OK;
}

static xb_status export_memory(struct xb_test_context *context, struct xb_connection *connection,
                               struct export_info *exported, xb_error *error)
{
    xb_error without_ipc = {.message = "its executor is on another host"};

    if (share_a_host(context, connection->peer)) {
        const xb_status status =
            export_by_ipc(context, region_of(context, connection), exported, error);

        if (status != XB_ERROR_UNAVAILABLE)
            return status;
        without_ipc = *error;
    }

    const xb_status status = export_by_fabric(context, connection, exported, error);

    if (status != XB_OK)
        xb_error_prefix(error, "%s, and a fabric cannot serve", without_ipc.message);
    return status;
}

static xb_status export_side(struct xb_test_context *context, struct xb_connection *connection,
                             xb_error *error)
{
    const struct xb_memory memory = region_of(context, connection)->memory;
    struct export_info exported = {0};

    if (!xb_executor_on(context->jobs[connection->job].executor.kind, XB_DEVICE_GPU) ||
        xb_memory_on_host(memory.kind) || memory.kind == XB_MEMORY_MANAGED)
        return with_hint(XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                                 "only a GPU can reach into another rank, and only its GPU memory"),
                         error);
    connection->state = calloc(1, sizeof(struct handles));
    if (!connection->state)
        return XB_OUT_OF_MEMORY(error);
    if (connection->executes)
        return XB_OK;
    XB_TRY(with_hint(export_memory(context, connection, &exported, error), error));
    memcpy(exported.pci_address, context->session->machine->gpus.gpus[memory.index].pci_address,
           sizeof exported.pci_address);
    memcpy(connection->local.bytes, &exported, sizeof exported);
    return XB_OK;
}

static xb_status import_memory(const struct xb_plugin *plugin, int gpu,
                               const struct export_info *exported, struct handles *handles,
                               xb_error *error)
{
    if (exported->by_fabric)
        return plugin->ops->fabric->open(plugin->backend, gpu, exported->bytes, &exported->handle,
                                         &handles->fabric, error);
    return plugin->ops->ipc->open(plugin->backend, gpu, &exported->handle, &handles->opened, error);
}

static xb_status connect_side(struct xb_test_context *context, struct xb_connection *connection,
                              xb_error *error)
{
    const struct xb_gpu_set *set = &context->session->machine->gpus;
    const int gpu = context->jobs[connection->job].executor.index;
    struct xb_region *region = region_of(context, connection);
    struct handles *handles = connection->state;
    struct export_info exported;

    if (!connection->executes)
        return XB_OK;
    memcpy(&exported, connection->remote.bytes, sizeof exported);
    XB_TRY(
        with_hint(import_memory(&context->session->plugin, gpu, &exported, handles, error), error));
    region->data =
        (char *)(exported.by_fabric ? handles->fabric.data : handles->opened) + exported.offset;
    region->memory.index = gpu;
    region->on_remote_gpu = set->simulated || !share_a_host(context, connection->peer) ||
                            strcmp(exported.pci_address, set->gpus[gpu].pci_address) != 0;
    xb_note(&context->result->notes, "another rank's GPU memory is reached by %s",
            exported.by_fabric ? "a fabric handle" : "IPC");
    if (!region->on_remote_gpu)
        xb_note(&context->result->notes,
                "two ranks share the card that is both ends of a transfer, so its figure says "
                "nothing about any link, and their kernels take turns on it");
    return XB_OK;
}

/* The pool keeps what was lent by IPC until the ranks have next agreed, and so all have closed. */
static void disconnect(struct xb_test_context *context, struct xb_connection *connection)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    struct handles *handles = connection->state;
    xb_error ignored;

    if (handles && handles->opened)
        plugin->ops->ipc->close(plugin->backend, context->jobs[connection->job].executor.index,
                                handles->opened, &ignored);
    if (handles && handles->fabric.data)
        plugin->ops->fabric->close(plugin->backend, &handles->fabric);
    free(handles);
}

const struct xb_transport xb_ipc_transport = {
    .export_side = export_side, .connect = connect_side, .disconnect = disconnect};
