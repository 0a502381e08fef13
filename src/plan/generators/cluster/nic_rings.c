/* One test with a ring over the ranks for each rail: each position of a NIC, or of a GPU. */
#include "plan/generators/cluster/cluster.h"
#include "plan/ranks.h"

#define TEST_NAME "NIC rings"

struct nic_rings {
    bool for_each_gpu;
};

static const struct xb_generator_input inputs[] = {
    {"ring_for", XB_INPUT_CHOICE, XB_INTO(struct nic_rings, for_each_gpu),
     XB_ROW_WORDS({"nic", false}, {"gpu", true}), .is_optional = true},
    {0},
};

static void note_idle_nics(struct xb_test_builder *builder, const struct xb_cluster *cluster)
{
    for (int rank = 0; rank < cluster->rank_count; rank++) {
        uint64_t used = 0;

        for (int d = cluster->first[rank]; d < cluster->first[rank + 1]; d++)
            used |= UINT64_C(1) << cluster->devices[d].nic;
        if (xb_data_nics(builder->machine, rank) & ~used)
            xb_note(&builder->plan->notes, "some NICs are in no ring, since they are no GPU's "
                                           "nearest: USE_CPU_MEM=1 or ring_for=nic tests them all");
    }
}

/* Host memory has a ring for each NIC in either case, since each NIC is nearest to one node. */
static xb_status list_devices(struct xb_test_builder *builder, struct xb_cluster *cluster,
                              xb_error *error)
{
    struct nic_rings rings = {0};

    XB_TRY(xb_read_inputs(builder, inputs, &rings, error));
    XB_TRY(xb_cluster_list(builder, XB_CLUSTER_NICS, cluster, error));
    for (int d = 0; d < cluster->device_count; d++)
        rings.for_each_gpu &= xb_memory_on_gpu(cluster->devices[d].source.kind);
    if (!rings.for_each_gpu)
        return XB_OK;
    XB_TRY(xb_cluster_list(builder, XB_CLUSTER_GPU_NICS, cluster, error));
    if (cluster->transport == XB_TRANSPORT_RDMA && !cluster->lack)
        note_idle_nics(builder, cluster);
    return XB_OK;
}

static bool is_alike(const struct xb_cluster *cluster, const struct xb_cluster_device *a,
                     const struct xb_cluster_device *b)
{
    return cluster->transport != XB_TRANSPORT_RDMA || xb_cluster_joins(cluster, a, b);
}

/*
 * The device of the next rank that has as many before it on the same fabric. That is the device
 * itself if no other rank has one.
 */
static const struct xb_cluster_device *successor(const struct xb_cluster *cluster,
                                                 const struct xb_cluster_device *from)
{
    const struct xb_cluster_device *devices = cluster->devices;
    int rail = 0;

    for (int d = cluster->first[from->rank]; &devices[d] < from; d++)
        rail += is_alike(cluster, from, &devices[d]);
    for (int step = 1; step < cluster->rank_count; step++) {
        const int rank = (from->rank + step) % cluster->rank_count;
        int before = 0;

        for (int d = cluster->first[rank]; d < cluster->first[rank + 1]; d++)
            if (is_alike(cluster, from, &devices[d]) && before++ == rail)
                return &devices[d];
    }
    return from;
}

static void add_step(struct xb_test_builder *builder, const struct xb_cluster *cluster, int rank,
                     int index)
{
    const struct xb_cluster_device *from = &cluster->devices[cluster->first[rank] + index];
    const struct xb_cluster_device *to = successor(cluster, from);

    if (to == from && cluster->rank_count > 1) {
        xb_note(&builder->plan->notes, "%s is in no ring, since no other rank has as many%s",
                from->label.text, cluster->transport == XB_TRANSPORT_RDMA ? " on its fabric" : "");
        return;
    }

    struct xb_transfer copy = xb_cluster_transfer(cluster, from, to);

    copy.cell =
        xb_make_cell(builder, "steps", XB_LABEL(builder, "R%d", rank), from->name.text, NULL);
    xb_add_transfer(builder, &copy);
}

/* The index of a ring's memory on its lowest rank; -1 if no rank has a device of this index. */
static int memory_of_ring(const struct xb_cluster *cluster, int index)
{
    for (int rank = 0; rank < cluster->rank_count; rank++)
        if (index < xb_cluster_devices_on(cluster, rank))
            return cluster->devices[cluster->first[rank] + index].source.index;
    return -1;
}

/* As in TransferBench, the rings follow one another by their memory, and then by their NIC. */
static void add_rings(struct xb_test_builder *builder, const struct xb_cluster *cluster)
{
    int last_memory = 0;

    for (int d = 0; d < cluster->device_count; d++)
        last_memory = XB_GREATER(last_memory, cluster->devices[d].source.index);
    for (int memory = 0; memory <= last_memory; memory++) {
        for (int index = 0; memory_of_ring(cluster, index) >= 0; index++) {
            if (memory_of_ring(cluster, index) != memory)
                continue;
            for (int rank = 0; rank < cluster->rank_count; rank++)
                if (index < xb_cluster_devices_on(cluster, rank))
                    add_step(builder, cluster, rank, index);
        }
    }
}

xb_status xb_generate_nic_rings(struct xb_test_builder *builder, xb_error *error)
{
    struct xb_cluster cluster;

    XB_TRY(list_devices(builder, &cluster, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (cluster.lack)
        return xb_commit_unavailable(builder, TEST_NAME, cluster.lack, error);
    add_rings(builder, &cluster);
    xb_cluster_title(builder, &cluster, "steps");
    return xb_commit_test(builder, TEST_NAME, error);
}
