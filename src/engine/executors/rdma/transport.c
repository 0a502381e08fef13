/* Joins the two sides of an RDMA transfer: each registers its buffer, and they connect. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "engine/executors/rdma/rdma.h"

/* The struct xb_conn_info of either side. */
struct rdma_info {
    struct xb_verbs_address address;
    uint32_t queue_pairs;
    char nic[64];
};

_Static_assert(sizeof(struct rdma_info) <= XB_CONN_INFO_BYTES, "it must fit a connection");

static struct rdma_info read_info(const struct xb_conn_info *from)
{
    struct rdma_info info;

    memcpy(&info, from->bytes, sizeof info);
    return info;
}

static bool share_port(const struct xb_executor_context *context,
                       const struct xb_connection *connection, struct xb_rdma_side *side)
{
    for (const struct xb_connection *other = context->connections; other < connection; other++) {
        const struct xb_rdma_side *earlier = other->state;

        if (other->transport == connection->transport && earlier->nic == side->nic) {
            side->ops = earlier->ops;
            side->port = earlier->port;
            return true;
        }
    }
    return false;
}

static xb_status open_port(const struct xb_executor_context *context, struct xb_rdma_side *side,
                           xb_error *error)
{
    const struct xb_machine *machine = context->machine;

    if (side->nic < 0 || side->nic >= machine->nic_count)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "there is no NIC %d", side->nic);
    if (machine->nics[side->nic].simulated)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "NIC %d is simulated, and moves no data; it serves only for dryrun",
                       side->nic);
    XB_TRY(xb_rdma_load(&side->ops, error));
    XB_TRY(side->ops->open_port(machine->nics[side->nic].name, &context->test->settings->rdma,
                                &side->port, error));
    side->owns_port = true;
    return XB_OK;
}

/* Exports the buffer of that GPU, if the request is for one, and registers it. */
static xb_status open_as(const struct xb_plugin *plugin, int gpu, struct xb_verbs_request request,
                         struct xb_rdma_side *side, struct xb_verbs_address *address,
                         xb_error *error)
{
    if (request.on_gpu) {
        XB_TRY(xb_plugin_require(plugin, XB_PLUGIN_PINNING, error));
        XB_TRY(plugin->ops->pinning->export_to_nic(plugin->backend, gpu, request.data,
                                                   request.bytes, request.by_data_direct,
                                                   &request.dmabuf, error));
    }
    if (request.by_data_direct && request.dmabuf < 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the GPU's driver gave no DMA-BUF for its PCIe link");

    const xb_status status =
        side->ops->open_connection(side->port, &request, &side->connection, address, error);

    if (request.dmabuf >= 0)
        close(request.dmabuf);
    return status;
}

static xb_status open_connection(const struct xb_executor_context *context,
                                 struct xb_connection *connection, xb_error *error)
{
    struct xb_rdma_side *side = connection->state;
    const struct xb_nic *nic = &context->machine->nics[side->nic];
    const struct xb_region *region = xb_job_endpoint(connection->job, side->endpoint);
    const int gpu = region->memory.index;
    struct rdma_info info = {.queue_pairs = side->queue_pairs};
    struct xb_verbs_request request = {
        .data = region->data,
        .bytes = connection->job->bytes,
        .on_gpu = xb_memory_on_gpu(region->memory.kind),
        .dmabuf = -1,
        .executes = connection->executes,
        .is_source = side->endpoint == 0,
        .queue_pairs = side->queue_pairs,
    };

    /* Only the NICs of a stored tree can be as unreal as the GPU. */
    if (request.on_gpu && context->machine->gpus.simulated && !xb_sysfs_root()[0])
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "a NIC cannot reach the memory of a simulated GPU");
    request.by_data_direct = request.on_gpu && (nic->data_direct_gpus & xb_gpu_bit(gpu));

    xb_error first;
    xb_status status = open_as(context->plugin, gpu, request, side, &info.address, &first);

    if (status != XB_OK && request.by_data_direct) {
        request.by_data_direct = false;
        status = open_as(context->plugin, gpu, request, side, &info.address, error);
        if (status == XB_OK)
            xb_note(context->notes,
                    "NIC %s offers Data Direct, but reached the GPU without it, which may be "
                    "slower: %s",
                    nic->name, first.message);
    } else if (status != XB_OK) {
        *error = first;
    }
    xb_format(info.nic, sizeof info.nic, "%s", nic->name);
    memcpy(connection->local.bytes, &info, sizeof info);
    return status;
}

static xb_status export_side(const struct xb_executor_context *context,
                             struct xb_connection *connection, xb_error *error)
{
    const struct xb_job *job = connection->job;
    struct xb_rdma_side *side = calloc(1, sizeof *side);

    if (!side)
        return XB_OUT_OF_MEMORY(error);
    connection->state = side;
    side->nic = connection->executes ? job->executor.index : job->executor.sub_index;
    side->endpoint = xb_local_endpoint(connection);
    side->queue_pairs = job->sub_executors;
    if (side->queue_pairs < 1 || side->queue_pairs > XB_MOST_QUEUE_PAIRS)
        return XB_FAIL(error, XB_ERROR_INPUT, "an RDMA transfer has 1 to %d queue pairs, not %u",
                       XB_MOST_QUEUE_PAIRS, side->queue_pairs);
    if (!share_port(context, connection, side))
        XB_TRY(open_port(context, side, error));
    return open_connection(context, connection, error);
}

static const char *registration(struct xb_memory memory, const struct rdma_info *info)
{
    static const char *const words[] = {[XB_VERBS_BY_ADDRESS] = " (peer memory)",
                                        [XB_VERBS_BY_DMABUF] = " (DMA-BUF)",
                                        [XB_VERBS_BY_DATA_DIRECT] = " (Data Direct)"};

    return xb_memory_on_gpu(memory.kind) ? words[info->address.registration] : "";
}

static void describe(const struct xb_transfer *transfer, struct xb_rdma_side *side,
                     const struct rdma_info *local, const struct rdma_info *remote)
{
    static const char *const protocols[] = {"InfiniBand", "RoCE v1", "RoCE v2"};
    const struct rdma_info *from = side->endpoint == 0 ? local : remote;
    const struct rdma_info *to = side->endpoint == 0 ? remote : local;

    xb_format(side->description, sizeof side->description, "RDMA %s, %s%s to %s%s, %s, MTU %u",
              side->endpoint == 0 ? "write" : "read", from->nic,
              registration(transfer->sources[0], from), to->nic,
              registration(transfer->destinations[0], to), protocols[local->address.roce_version],
              side->limits.mtu_bytes);
}

static xb_status connect_side(const struct xb_executor_context *context,
                              struct xb_connection *connection, xb_error *error)
{
    struct xb_rdma_side *side = connection->state;
    const struct rdma_info local = read_info(&connection->local);
    const struct rdma_info remote = read_info(&connection->remote);

    if (local.queue_pairs != remote.queue_pairs)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "it has %u queue pairs on this rank, but %u on the other", local.queue_pairs,
                       remote.queue_pairs);
    XB_TRY(side->ops->connect(side->connection, &remote.address, &side->limits, error));
    describe(&context->test->transfers[connection->job->transfer], side, &local, &remote);
    return XB_OK;
}

static void disconnect(const struct xb_executor_context *context, struct xb_connection *connection)
{
    struct xb_rdma_side *side = connection->state;

    (void)context;
    if (side && side->connection)
        side->ops->close_connection(side->connection);
    if (side && side->owns_port)
        side->ops->close_port(side->port);
    free(side);
}

const struct xb_transport xb_rdma_transport = {
    .export_side = export_side, .connect = connect_side, .disconnect = disconnect};
