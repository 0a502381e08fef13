/* One test with a ring over the ranks for each index of a NIC. */
#include "plan/generators/cluster/cluster.h"

#define TEST_NAME "NIC rings"

/* The next rank that has a device of this index. That is `rank` itself if no other has one. */
static int successor(const struct xb_cluster *cluster, int rank, int index)
{
    do
        rank = (rank + 1) % cluster->rank_count;
    while (index >= xb_cluster_devices_on(cluster, rank));
    return rank;
}

static void add_step(struct xb_test_builder *builder, const struct xb_cluster *cluster, int rank,
                     int index)
{
    const int next = successor(cluster, rank, index);
    const struct xb_cluster_device *from = &cluster->devices[cluster->first[rank] + index];

    if (next == rank && cluster->rank_count > 1) {
        xb_note(&builder->plan->notes, "%s is in no ring, since no other rank has as many",
                from->label.text);
        return;
    }

    struct xb_transfer copy =
        xb_cluster_transfer(cluster, from, &cluster->devices[cluster->first[next] + index]);

    copy.cell =
        xb_make_cell(builder, "steps", XB_LABEL(builder, "R%d", rank), from->name.text, NULL);
    xb_add_transfer(builder, &copy);
}

xb_status xb_generate_nic_rings(struct xb_test_builder *builder, xb_error *error)
{
    struct xb_cluster cluster;

    XB_TRY(xb_cluster_list(builder, XB_CLUSTER_NICS, &cluster, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (cluster.lack)
        return xb_commit_unavailable(builder, TEST_NAME, cluster.lack, error);
    for (int rank = 0; rank < cluster.rank_count; rank++)
        for (int index = 0; index < xb_cluster_devices_on(&cluster, rank); index++)
            add_step(builder, &cluster, rank, index);
    xb_cluster_title(builder, &cluster, "steps");
    return xb_commit_test(builder, TEST_NAME, error);
}
