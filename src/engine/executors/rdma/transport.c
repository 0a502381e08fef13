/* Joins the two sides of an RDMA transfer: each registers its buffer, and they connect. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engine/executors/rdma/rdma.h"
#include "engine/module.h"
#include "engine/test_context.h"

struct card {
    struct xb_link_address address;
    uint32_t queue_pairs;
    char nic[64];
};

_Static_assert(sizeof(struct card) <= XB_CONN_INFO_BYTES, "a card must fit");

static struct card read_card(const struct xb_conn_info *from)
{
    struct card card;

    memcpy(&card, from->bytes, sizeof card);
    return card;
}

static bool borrow_port(const struct xb_stage *stage, const struct xb_connection *connection,
                        struct xb_rdma_side *side)
{
    for (const struct xb_connection *other = stage->connections.items; other < connection;
         other++) {
        const struct xb_rdma_side *earlier = other->state;

        if (stage->jobs[other->job].executor.kind == XB_EXECUTOR_NIC && earlier->nic == side->nic) {
            side->ops = earlier->ops;
            side->port = earlier->port;
            return true;
        }
    }
    return false;
}

static xb_status open_port(const struct xb_stage *stage, struct xb_rdma_side *side, xb_error *error)
{
    static const struct xb_module module = {"verbs", "libibverbs-dev", XB_VERBS_SYMBOL,
                                            XB_VERBS_ABI};
    const struct xb_machine *machine = stage->session->machine;
    const void *table;

    if (side->nic < 0 || side->nic >= machine->nic_count)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "there is no NIC %d", side->nic);
    if (machine->nics[side->nic].simulated)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "NIC %d is simulated, and moves no data; it serves only for dryrun",
                       side->nic);
    if (xb_module_load(&module, &table, error) != XB_OK) {
        xb_error_prefix(error, "RDMA is not available");
        return XB_ERROR_UNAVAILABLE;
    }
    side->ops = table;
    XB_TRY(side->ops->open_port(machine->nics[side->nic].name, &stage->settings->rdma, &side->port,
                                error));
    side->owns_port = true;
    return XB_OK;
}

static bool is_on_gpu(struct xb_memory memory)
{
    return xb_memory_on_gpu(memory.kind);
}

static xb_status open_link(struct xb_stage *stage, struct xb_connection *connection,
                           xb_error *error)
{
    const struct xb_plugin *plugin = &stage->session->plugin;
    struct xb_job *job = &stage->jobs[connection->job];
    struct xb_rdma_side *side = connection->state;
    const struct xb_region *region = xb_job_endpoint(job, side->end);
    struct card card = {.queue_pairs = side->queue_pairs};
    struct xb_link_request request = {
        .data = region->data,
        .bytes = job->bytes,
        .on_gpu = is_on_gpu(region->memory),
        .dmabuf = -1,
        .executes = connection->executes,
        .is_source = side->end == 0,
        .queue_pairs = side->queue_pairs,
    };

    if (request.on_gpu)
        XB_TRY(plugin->ops->pinning->export_to_nic(plugin->backend, region->memory.index,
                                                   request.data, request.bytes, &request.dmabuf,
                                                   error));

    const xb_status status =
        side->ops->open_link(side->port, &request, &side->link, &card.address, error);

    if (request.dmabuf >= 0)
        close(request.dmabuf);
    xb_format(card.nic, sizeof card.nic, "%s", stage->session->machine->nics[side->nic].name);
    memcpy(connection->mine.bytes, &card, sizeof card);
    return status;
}

static xb_status offer(struct xb_stage *stage, struct xb_connection *connection, xb_error *error)
{
    const struct xb_job *job = &stage->jobs[connection->job];
    struct xb_rdma_side *side = calloc(1, sizeof *side);

    if (!side)
        return XB_OUT_OF_MEMORY(error);
    connection->state = side;
    side->nic = connection->executes ? job->executor.index : job->executor.sub_index;
    side->end = xb_near_end(connection);
    side->queue_pairs = job->sub_executors;
    if (side->queue_pairs < 1 || side->queue_pairs > XB_MOST_QUEUE_PAIRS)
        return XB_FAIL(error, XB_ERROR_INPUT, "an RDMA transfer has 1 to %d queue pairs, not %u",
                       XB_MOST_QUEUE_PAIRS, side->queue_pairs);
    if (!borrow_port(stage, connection, side))
        XB_TRY(open_port(stage, side, error));
    return open_link(stage, connection, error);
}

static const char *registration(struct xb_memory memory, const struct card *card)
{
    if (!is_on_gpu(memory))
        return "";
    return card->address.by_dmabuf ? " (DMA-BUF)" : " (peer memory)";
}

static void describe(const struct xb_transfer *transfer, struct xb_rdma_side *side,
                     const struct card *mine, const struct card *theirs)
{
    static const char *const protocols[] = {"InfiniBand", "RoCE v1", "RoCE v2"};
    const struct card *from = side->end == 0 ? mine : theirs;
    const struct card *to = side->end == 0 ? theirs : mine;

    xb_format(side->description, sizeof side->description, "RDMA %s, %s%s to %s%s, %s, MTU %u",
              side->end == 0 ? "write" : "read", from->nic,
              registration(transfer->sources[0], from), to->nic,
              registration(transfer->destinations[0], to), protocols[mine->address.roce_version],
              side->terms.mtu_bytes);
}

static xb_status accept_card(struct xb_stage *stage, struct xb_connection *connection,
                             xb_error *error)
{
    struct xb_rdma_side *side = connection->state;
    const struct card mine = read_card(&connection->mine);
    const struct card theirs = read_card(&connection->theirs);

    if (mine.queue_pairs != theirs.queue_pairs)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "it has %u queue pairs on this rank, but %u on the other", mine.queue_pairs,
                       theirs.queue_pairs);
    XB_TRY(side->ops->connect(side->link, &theirs.address, &side->terms, error));
    describe(&stage->test->transfers[connection->job], side, &mine, &theirs);
    return XB_OK;
}

static void withdraw(struct xb_stage *stage, struct xb_connection *connection)
{
    struct xb_rdma_side *side = connection->state;

    (void)stage;
    if (side && side->link)
        side->ops->close_link(side->link);
    if (side && side->owns_port)
        side->ops->close_port(side->port);
    free(side);
}

const struct xb_transport xb_rdma_transport = {offer, accept_card, withdraw, xb_rdma_runner_open};
