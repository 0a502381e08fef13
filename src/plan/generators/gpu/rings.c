/* One test in which the GPUs of all ranks form rings, and each sends to its successor. */
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/gpu_rings.h"
#include "plan/generators/inputs.h"

#define TEST_NAME "rings"

enum { LABEL_BYTES = 80 };

static void add_step(struct xb_draft *draft, const struct xb_cluster *cluster,
                     const struct xb_gpu_rings *rings, int place, bool by_nic)
{
    const struct xb_port *from = &cluster->ports[rings->order[place]];
    const struct xb_port *to = &cluster->ports[xb_gpu_rings_successor(rings, place)];
    struct xb_transfer copy = xb_cluster_transfer(cluster, from, to);
    char group[LABEL_BYTES];
    char row[2 * LABEL_BYTES];

    xb_format(group, sizeof group, "Ring %d", place / rings->size);
    if (by_nic) {
        xb_add_nic_step(draft, cluster, from, to, group);
        return;
    }
    xb_format(row, sizeof row, "%s: %s -> %s", group, from->label.text, to->label.text);
    copy.cell = xb_draft_cell(draft, "steps", row, "", group);
    xb_draft_add(draft, &copy);
}

static xb_status fill(struct xb_draft *draft, xb_error *error)
{
    struct xb_cluster cluster;
    struct xb_gpu_rings rings;
    uint32_t queue_pairs;

    XB_TRY(xb_cluster_of_gpus(draft, &cluster, error));
    XB_TRY(xb_gpu_rings_read(draft, cluster.port_count, &rings, error));
    XB_TRY(xb_input_queue_pairs(draft->scope, &queue_pairs, error));
    XB_TRY(xb_draft_refuse_size_sweep(draft, error));
    if (cluster.rank_count > 1 && rings.gpus < rings.size)
        return xb_draft_unavailable(draft, TEST_NAME,
                                    xb_cluster_shortage(draft, &cluster, rings.size), error);
    if (!xb_gpu_rings_fit(&rings))
        return xb_gpu_rings_refuse(draft, &rings, TEST_NAME, error);
    if (cluster.rank_count > 1)
        xb_cluster_title(draft, &cluster, "steps");
    for (int p = 0; cluster.rank_count == 1 && p < cluster.port_count; p++)
        cluster.ports[p].label = cluster.ports[p].device;
    for (int place = 0; place < rings.gpus; place++)
        add_step(draft, &cluster, &rings, place, false);
    cluster.queue_pairs = queue_pairs;
    for (int place = 0; queue_pairs > 0 && place < rings.gpus; place++)
        add_step(draft, &cluster, &rings, place, true);
    draft->heading.partial = true;
    return xb_draft_commit(draft, TEST_NAME, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_rings_generator = {"rings", generate};
