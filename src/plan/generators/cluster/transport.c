/* The transfers between a cluster's ports, and the words for them. */
#include "plan/generators/cluster/cluster.h"

static struct xb_transfer between(const struct xb_cluster *cluster,
                                  const struct xb_cluster_device *from, struct xb_executor executor,
                                  const struct xb_cluster_device *to, uint32_t sub_executors)
{
    struct xb_transfer copy =
        xb_copy_transfer(from->source, executor, to->destination, sub_executors);

    if (cluster->rank_count > 1)
        copy.ranks = (struct xb_ranks){.named = true,
                                       .executor = cluster->remote_read ? to->rank : from->rank,
                                       .sources = {from->rank},
                                       .destinations = {to->rank}};
    return copy;
}

static struct xb_transfer by_rdma(const struct xb_cluster *cluster,
                                  const struct xb_cluster_device *from,
                                  const struct xb_cluster_device *to)
{
    const struct xb_executor executor = {XB_EXECUTOR_NIC,
                                         cluster->remote_read ? to->nic : from->nic,
                                         cluster->remote_read ? from->nic : to->nic};

    return between(cluster, from, executor, to, cluster->queue_pairs);
}

struct xb_transfer xb_cluster_transfer(const struct xb_cluster *cluster,
                                       const struct xb_cluster_device *from,
                                       const struct xb_cluster_device *to)
{
    const struct xb_executor mpi = {XB_EXECUTOR_MPI, 0, XB_NO_SUB_INDEX};
    const int gpu = cluster->remote_read ? to->destination.index : from->source.index;

    if (cluster->transport == XB_TRANSPORT_RDMA)
        return by_rdma(cluster, from, to);
    if (cluster->transport == XB_TRANSPORT_MPI && from->rank != to->rank)
        return between(cluster, from, mpi, to, cluster->queue_pairs);
    return between(cluster, from, xb_gpu_executor(cluster->dma, gpu), to, cluster->sub_executors);
}

void xb_add_nic_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_cluster_device *from, const struct xb_cluster_device *to,
                     const char *group)
{
    struct xb_transfer copy = by_rdma(cluster, from, to);
    char row[3 * sizeof from->label.text];

    xb_format(row, sizeof row, "%s -> %s", from->label.text, to->label.text);
    copy.cell = xb_make_cell(builder, "nic_ring", row, "", group);
    xb_add_transfer(builder, &copy);
}

static const char *transport_words(const struct xb_cluster *cluster)
{
    if (cluster->transport == XB_TRANSPORT_RDMA)
        return cluster->remote_read ? "by RDMA reads" : "by RDMA writes";
    if (cluster->transport == XB_TRANSPORT_MPI && cluster->rank_count > 1)
        return cluster->is_pod ? "by MPI between ranks" : "by MPI";
    return cluster->dma ? "by DMA" : "by kernel";
}

void xb_cluster_title(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                      const char *view)
{
    struct xb_plan *plan = builder->plan_builder->plan;
    size_t index;

    if (!xb_builder_find_view(builder->plan_builder, view, &index) ||
        strstr(plan->views[index].title, transport_words(cluster)))
        return;

    const char *title =
        xb_arena_printf(&plan->arena, "%s, %s", plan->views[index].title, transport_words(cluster));

    if (title)
        plan->views[index].title = title;
}

const char *xb_cluster_shortage(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                                int needed)
{
    if (cluster->lack || cluster->device_count >= needed)
        return cluster->lack;
    if (cluster->rank_count == 1 && (cluster->is_pod || cluster->devices->name.text[0] != 'I'))
        return xb_gpu_shortage(builder, needed);

    const char *reason =
        xb_arena_printf(&builder->arena, "it needs %d %s%s, but there %s %d in all", needed,
                        cluster->is_pod ? "GPU" : "NIC", xb_plural((unsigned)needed),
                        cluster->device_count == 1 ? "is" : "are", cluster->device_count);

    return reason ? reason : "";
}
