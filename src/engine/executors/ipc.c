/*
 * Lets a GPU's kernels and DMA engines reach another rank's GPU memory. Within a host, the owner
 * exports its pool's buffer by IPC. Across hosts, or where IPC is forbidden, it makes fabric
 * memory.
 */
#include <stdlib.h>
#include <string.h>

#include "engine/test_context.h"

/* The owner's card. */
struct loan {
    bool by_fabric;
    struct xb_ipc_handle handle;
    uint64_t bytes;  /* of fabric memory */
    uint64_t offset; /* of the region, in the allocation that the handle names */
    char pci_address[16];
};

_Static_assert(sizeof(struct loan) <= XB_CONN_INFO_BYTES, "a loan must fit a card");

/* What a side must give back. */
struct hold {
    void *opened; /* by IPC */
    struct xb_fabric_memory fabric;
};

static bool share_a_host(const struct xb_stage *stage, int peer)
{
    const struct xb_machine *machine = stage->session->machine;

    return strcmp(machine->ranks[peer].host, machine->ranks[machine->rank].host) == 0;
}

static struct xb_region *region_of(const struct xb_stage *stage,
                                   const struct xb_connection *connection)
{
    return xb_job_endpoint(&stage->jobs[connection->job], connection->end);
}

bool xb_needs_fabric(const struct xb_stage *stage, const struct xb_transfer *transfer)
{
    return transfer->remote_executor && !xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK) &&
           !share_a_host(stage, transfer->ranks.executor);
}

static xb_status with_hint(xb_status status, xb_error *error)
{
    if (status != XB_ERROR_UNAVAILABLE)
        return status;
    error->lack = XB_LACK_PEER_ACCESS;
    xb_error_hint(error, "executor M moves data between any two ranks, through MPI");
    return status;
}

static xb_status lend_by_ipc(const struct xb_stage *stage, const struct xb_region *region,
                             struct loan *loan, xb_error *error)
{
    const struct xb_pool *pool = &stage->session->pool;

    for (size_t b = 0; b < pool->count; b++) {
        loan->offset = (uintptr_t)region->data - (uintptr_t)pool->buffers[b].data;
        if (loan->offset < pool->buffers[b].bytes)
            return pool->plugin->ops->ipc->export_memory(
                pool->plugin->backend, region->memory.index, pool->buffers[b].data, &loan->handle,
                error);
    }
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "this op's buffers cannot be lent to another rank");
}

static xb_status lend_by_fabric(struct xb_stage *stage, struct xb_connection *connection,
                                struct loan *loan, xb_error *error)
{
    const struct xb_plugin *plugin = &stage->session->plugin;
    const struct xb_job *job = &stage->jobs[connection->job];
    struct xb_region *region = region_of(stage, connection);
    struct hold *hold = connection->state;

    if (region->memory.kind != XB_MEMORY_DEVICE)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "only G memory can be made for a fabric");
    loan->by_fabric = true;
    loan->offset = job->op == XB_OP_STREAM ? (uint64_t)stage->settings->byte_offset : 0;
    XB_TRY(plugin->ops->fabric->create(plugin->backend, region->memory.index,
                                       loan->offset + job->bytes, &hold->fabric, &loan->handle,
                                       error));
    loan->bytes = hold->fabric.bytes;
    region->data = (char *)hold->fabric.data + loan->offset;
    return XB_OK;
}

static xb_status lend(struct xb_stage *stage, struct xb_connection *connection, struct loan *loan,
                      xb_error *error)
{
    xb_error without_ipc = {.message = "its executor is on another host"};

    if (share_a_host(stage, connection->peer)) {
        const xb_status status = lend_by_ipc(stage, region_of(stage, connection), loan, error);

        if (status != XB_ERROR_UNAVAILABLE)
            return status;
        without_ipc = *error;
    }

    const xb_status status = lend_by_fabric(stage, connection, loan, error);

    if (status != XB_OK)
        xb_error_prefix(error, "%s, and a fabric cannot serve", without_ipc.message);
    return status;
}

static xb_status offer(struct xb_stage *stage, struct xb_connection *connection, xb_error *error)
{
    const struct xb_memory memory = region_of(stage, connection)->memory;
    struct loan loan = {0};

    if (!xb_executor_on(stage->jobs[connection->job].executor.kind, XB_DEVICE_GPU) ||
        xb_memory_on_host(memory.kind) || memory.kind == XB_MEMORY_MANAGED)
        return with_hint(XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                                 "only a GPU can reach into another rank, and only its GPU memory"),
                         error);
    connection->state = calloc(1, sizeof(struct hold));
    if (!connection->state)
        return XB_OUT_OF_MEMORY(error);
    if (connection->executes)
        return XB_OK;
    XB_TRY(with_hint(lend(stage, connection, &loan, error), error));
    memcpy(loan.pci_address, stage->session->machine->gpus.gpus[memory.index].pci_address,
           sizeof loan.pci_address);
    memcpy(connection->mine.bytes, &loan, sizeof loan);
    return XB_OK;
}

static xb_status borrow(const struct xb_plugin *plugin, int gpu, const struct loan *loan,
                        struct hold *hold, xb_error *error)
{
    if (loan->by_fabric)
        return plugin->ops->fabric->open(plugin->backend, gpu, loan->bytes, &loan->handle,
                                         &hold->fabric, error);
    return plugin->ops->ipc->open(plugin->backend, gpu, &loan->handle, &hold->opened, error);
}

static xb_status accept_loan(struct xb_stage *stage, struct xb_connection *connection,
                             xb_error *error)
{
    const struct xb_gpu_set *set = &stage->session->machine->gpus;
    const int gpu = stage->jobs[connection->job].executor.index;
    struct xb_region *region = region_of(stage, connection);
    struct hold *hold = connection->state;
    struct loan loan;

    if (!connection->executes)
        return XB_OK;
    memcpy(&loan, connection->theirs.bytes, sizeof loan);
    XB_TRY(with_hint(borrow(&stage->session->plugin, gpu, &loan, hold, error), error));
    region->data = (char *)(loan.by_fabric ? hold->fabric.data : hold->opened) + loan.offset;
    region->memory.index = gpu;
    region->on_remote_gpu = set->simulated || !share_a_host(stage, connection->peer) ||
                            strcmp(loan.pci_address, set->gpus[gpu].pci_address) != 0;
    xb_note(&stage->result->notes, "another rank's GPU memory is reached by %s",
            loan.by_fabric ? "a fabric handle" : "IPC");
    if (!region->on_remote_gpu)
        xb_note(&stage->result->notes,
                "two ranks share the card that is both ends of a transfer, so its figure says "
                "nothing about any link, and their kernels take turns on it");
    return XB_OK;
}

/* The pool keeps what was lent by IPC until the ranks have next agreed, and so all have closed. */
static void withdraw(struct xb_stage *stage, struct xb_connection *connection)
{
    const struct xb_plugin *plugin = &stage->session->plugin;
    struct hold *hold = connection->state;
    xb_error ignored;

    if (hold && hold->opened)
        plugin->ops->ipc->close(plugin->backend, stage->jobs[connection->job].executor.index,
                                hold->opened, &ignored);
    if (hold && hold->fabric.data)
        plugin->ops->fabric->close(plugin->backend, &hold->fabric);
    free(hold);
}

const struct xb_transport xb_ipc_transport = {
    .offer = offer, .accept = accept_loan, .withdraw = withdraw};
