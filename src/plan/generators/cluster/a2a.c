/* One test in which the ranks' devices are cut into planes and then groups, each all to all. */
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/rings.h"
#include "plan/ranks.h"

#define TEST_NAME "all to all"

/* The devices are put in order by the stride, and that order is cut into equal parts. */
struct cut {
    int parts;
    int64_t stride;
};

struct exchange {
    struct xb_cluster cluster;
    struct cut planes;
    struct cut groups;
    bool local;
    struct xb_pair_mode mode;
};

static const struct xb_generator_input inputs[] = {
    {"planes", XB_INPUT_INTEGER, XB_INTO(struct exchange, planes.parts), .min = 1,
     .max = INT16_MAX},
    {"plane_stride", XB_INPUT_INTEGER, XB_INTO(struct exchange, planes.stride), .min = -INT32_MAX,
     .max = INT32_MAX},
    {"groups", XB_INPUT_INTEGER, XB_INTO(struct exchange, groups.parts), .min = 1,
     .max = INT16_MAX},
    {"group_stride", XB_INPUT_INTEGER, XB_INTO(struct exchange, groups.stride), .min = -INT32_MAX,
     .max = INT32_MAX},
    {"local", XB_INPUT_SWITCH, XB_INTO(struct exchange, local)},
    {0},
};

static const struct xb_generator_input pod_inputs[] = {
    {"mode", XB_INPUT_PAIR_MODE, XB_INTO(struct exchange, mode)},
    {0},
};

static xb_status read_inputs(struct xb_test_builder *builder, struct exchange *exchange,
                             xb_error *error)
{
    const struct xb_cluster *cluster = &exchange->cluster;

    *exchange = (struct exchange){.mode = {1, 1}};
    XB_TRY(xb_cluster_read(builder, &exchange->cluster, error));
    XB_TRY(xb_read_inputs(builder, inputs, exchange, error));
    if (cluster->kind == XB_CLUSTER_POD) {
        XB_TRY(xb_read_inputs(builder, pod_inputs, exchange, error));
        XB_TRY(xb_read_inputs(builder, xb_nic_ring_inputs, &exchange->cluster, error));
    }

    const bool only_copies = !xb_executor_has(cluster->copier, XB_CAP_COMPUTE);

    if ((only_copies || cluster->transport == XB_TRANSPORT_MPI) &&
        (exchange->mode.sources != 1 || exchange->mode.destinations != 1))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "set A2A_MODE=0, or via=kernel",
                                 "%s can only copy, so it needs the copy mode",
                                 only_copies ? xb_executor_class(cluster->copier)->subject : "MPI");
    return xb_refuse_size_sweep(builder, error);
}

static void add_pair(struct xb_test_builder *builder, const struct exchange *exchange,
                     const struct xb_cluster_device *from, const struct xb_cluster_device *to,
                     const char *group)
{
    struct xb_transfer transfer = xb_cluster_transfer(&exchange->cluster, from, to);

    if (xb_executor_has(transfer.executor.kind, XB_CAP_DMA))
        transfer.sub_executors = 1;
    xb_pair_mode_apply(exchange->mode, &transfer);
    transfer.cell = xb_make_cell(builder, "pairs", from->label.text, to->label.text, group);
    xb_add_transfer(builder, &transfer);
}

static void add_group(struct xb_test_builder *builder, const struct exchange *exchange,
                      const int *members, int size, const char *group)
{
    const struct xb_cluster *cluster = &exchange->cluster;
    struct xb_cluster ring = *cluster;

    /* As in a2a, the ring of NICs writes, whichever end executes the copies. */
    ring.remote_read = false;
    /* A test with too many transfers cannot run, so adding the rest would only waste memory. */
    for (int i = 0; i < size && builder->transfers.count <= xb_most_transfers(builder->machine);
         i++) {
        const struct xb_cluster_device *from = &cluster->devices[members[i]];

        for (int j = 0; j < size; j++)
            if ((i != j || exchange->local) &&
                xb_cluster_joins(cluster, from, &cluster->devices[members[j]]))
                add_pair(builder, exchange, from, &cluster->devices[members[j]], group);
        if (cluster->ring_queue_pairs > 0)
            xb_add_nic_step(builder, &ring, from, &cluster->devices[members[(i + 1) % size]],
                            group);
    }
}

static xb_status add_groups(struct xb_test_builder *builder, const struct exchange *exchange,
                            xb_error *error)
{
    const int count = exchange->cluster.device_count;
    const int plane_size = count / exchange->planes.parts;
    const int size = plane_size / exchange->groups.parts;
    int *by_plane = xb_arena_alloc(&builder->arena, (size_t)count, sizeof *by_plane);
    int *members = xb_arena_alloc(&builder->arena, (size_t)plane_size, sizeof *members);

    if (!by_plane || !members)
        return XB_OUT_OF_MEMORY(error);
    xb_order_by_stride(by_plane, count, exchange->planes.stride);
    for (int first = 0; first < count; first += plane_size) {
        xb_order_by_stride(members, plane_size, exchange->groups.stride);
        for (int m = 0; m < plane_size; m++)
            members[m] = by_plane[first + members[m]];
        for (int m = 0; m < plane_size; m += size)
            add_group(builder, exchange, &members[m], size,
                      size < count ? XB_LABEL(builder, "Group %d", (first + m) / size) : NULL);
    }
    return XB_OK;
}

xb_status xb_generate_cluster_a2a(struct xb_test_builder *builder, xb_error *error)
{
    struct exchange exchange;

    XB_TRY(read_inputs(builder, &exchange, error));

    const struct xb_cluster *cluster = &exchange.cluster;
    const int groups = exchange.planes.parts * exchange.groups.parts;
    const char *shortage = xb_cluster_shortage(builder, cluster, exchange.local ? 1 : 2);

    if (shortage)
        return xb_commit_unavailable(builder, TEST_NAME, shortage, error);
    if (cluster->device_count % groups != 0)
        return xb_commit_unavailable(builder, TEST_NAME,
                                     XB_LABEL(builder, "%d devices do not divide into %d groups",
                                              cluster->device_count, groups),
                                     error);
    XB_TRY(add_groups(builder, &exchange, error));
    if (builder->transfers.count == 0)
        return xb_commit_unavailable(builder, TEST_NAME,
                                     cluster->device_count == groups ? "no group has two devices"
                                     : cluster->transport == XB_TRANSPORT_RDMA
                                         ? "no group has two NICs of one fabric"
                                         : "MPI joins ranks, but no group has devices of two",
                                     error);
    if (builder->transfers.count > xb_most_transfers(builder->machine)) {
        builder->transfers.count = 0;
        return xb_commit_unavailable(
            builder, TEST_NAME,
            XB_LABEL(builder, "a test holds %zu transfers, so %d devices need more groups",
                     xb_most_transfers(builder->machine), cluster->device_count),
            error);
    }
    xb_cluster_title(builder, cluster, "pairs");
    builder->test_template.partial = true;
    return xb_commit_test(builder, TEST_NAME, error);
}
