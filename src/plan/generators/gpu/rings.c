/* One test in which the GPUs of all ranks form rings, and each sends to its successor. */
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/gpu_rings.h"
#include "plan/generators/inputs.h"

#define TEST_NAME "rings"

enum { LABEL_BYTES = 80 };

static void add_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_gpu_rings *rings, int position, bool by_nic)
{
    const struct xb_cluster_device *from = &cluster->devices[rings->order[position]];
    const struct xb_cluster_device *to = &cluster->devices[xb_gpu_rings_successor(rings, position)];
    struct xb_transfer copy = xb_cluster_transfer(cluster, from, to);
    char group[LABEL_BYTES];
    char row[2 * LABEL_BYTES];

    xb_format(group, sizeof group, "Ring %d", position / rings->size);
    if (by_nic) {
        xb_add_nic_step(builder, cluster, from, to, group);
        return;
    }
    xb_format(row, sizeof row, "%s: %s -> %s", group, from->label.text, to->label.text);
    copy.cell = xb_make_cell(builder, "steps", row, "", group);
    xb_add_transfer(builder, &copy);
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    struct xb_cluster cluster;
    struct xb_gpu_rings rings;
    uint32_t queue_pairs;

    XB_TRY(xb_cluster_of_gpus(builder, &cluster, error));
    XB_TRY(xb_gpu_rings_read(builder, cluster.device_count, &rings, error));
    XB_TRY(xb_input_queue_pairs(builder->scope, &queue_pairs, error));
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
        add_step(builder, &cluster, &rings, position, false);
    cluster.queue_pairs = queue_pairs;
    for (int position = 0; queue_pairs > 0 && position < rings.gpus; position++)
        add_step(builder, &cluster, &rings, position, true);
    builder->test_template.partial = true;
    return xb_commit_test(builder, TEST_NAME, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_rings_generator = {"rings", generate};
