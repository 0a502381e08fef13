/* Rings of GPUs, and the test in which the GPUs of all ranks each send to their successor. */
#include "plan/generators/gpu/rings.h"

#include "plan/generators/cluster/cluster.h"

#define TEST_NAME "rings"

enum { ONE_RING = 0 };

static const struct xb_generator_input ring_inputs[] = {
    {"ring_size", XB_INPUT_INTEGER, XB_INTO(struct xb_gpu_rings, size), .min = 1, .max = INT32_MAX,
     XB_ROW_WORDS({"all", ONE_RING})},
    {"stride", XB_INPUT_INTEGER, XB_INTO(struct xb_gpu_rings, stride), .min = -INT32_MAX,
     .max = INT32_MAX},
    {"ring_of_one", XB_INPUT_SWITCH, XB_INTO(struct xb_gpu_rings, ring_of_one),
     .is_optional = true},
    {0},
};

xb_status xb_gpu_rings_read(struct xb_test_builder *builder, int gpus, struct xb_gpu_rings *rings,
                            xb_error *error)
{
    *rings = (struct xb_gpu_rings){.gpus = gpus};
    XB_TRY(xb_read_inputs(builder, ring_inputs, rings, error));
    if (rings->size == ONE_RING)
        rings->size = XB_GREATER(gpus, rings->ring_of_one ? 1 : 2);
    if (gpus == 0)
        return XB_OK;
    rings->order = xb_arena_alloc(&builder->arena, (size_t)gpus, sizeof *rings->order);
    if (!rings->order)
        return XB_OUT_OF_MEMORY(error);
    xb_order_by_stride(rings->order, gpus, rings->stride);
    return XB_OK;
}

xb_status xb_gpu_rings_refuse(struct xb_test_builder *builder, const struct xb_gpu_rings *rings,
                              const char *name, xb_error *error)
{
    /* This machine's count of GPUs explains nothing about rings that span ranks. */
    if (rings->gpus < rings->size && rings->gpus == builder->gpus)
        return xb_commit_too_few_gpus(builder, name, rings->size, error);
    return xb_commit_unavailable(
        builder, name,
        XB_LABEL(builder, "%d GPUs do not divide into rings of %d", rings->gpus, rings->size),
        error);
}

static void add_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_gpu_rings *rings, int position)
{
    const struct xb_cluster_device *from = &cluster->devices[rings->order[position]];
    const struct xb_cluster_device *to = &cluster->devices[xb_gpu_rings_successor(rings, position)];
    struct xb_transfer copy = xb_cluster_transfer(cluster, from, to);
    const char *group = XB_LABEL(builder, "Ring %d", position / rings->size);

    copy.cell = xb_make_cell(
        builder, "steps",
        XB_LABEL(builder, "%s: %s -> %s", group, from->label.text, to->label.text), "", group);
    xb_add_transfer(builder, &copy);
    if (cluster->ring_queue_pairs > 0)
        xb_add_nic_step(builder, cluster, from, to, group);
}

xb_status xb_generate_rings(struct xb_test_builder *builder, xb_error *error)
{
    struct xb_cluster cluster;
    struct xb_gpu_rings rings;

    XB_TRY(xb_cluster_list(builder, XB_CLUSTER_POD, &cluster, error));
    XB_TRY(xb_gpu_rings_read(builder, cluster.device_count, &rings, error));
    XB_TRY(xb_read_inputs(builder, xb_nic_ring_inputs, &cluster, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (cluster.rank_count > 1 && rings.gpus < rings.size)
        return xb_commit_unavailable(builder, TEST_NAME,
                                     xb_cluster_shortage(builder, &cluster, rings.size), error);
    if (!xb_gpu_rings_fit(&rings))
        return xb_gpu_rings_refuse(builder, &rings, TEST_NAME, error);
    if (cluster.rank_count > 1)
        xb_cluster_title(builder, &cluster, "steps");
    for (int p = 0; cluster.rank_count == 1 && p < cluster.device_count; p++)
        cluster.devices[p].label = cluster.devices[p].name;
    for (int position = 0; position < rings.gpus; position++)
        add_step(builder, &cluster, &rings, position);
    builder->test_template.partial = true;
    return xb_commit_test(builder, TEST_NAME, error);
}
