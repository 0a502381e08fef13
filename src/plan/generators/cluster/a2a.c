/* One test: the ranks' ports are cut into planes and then groups, each of which is all to all. */
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/gpu_rings.h"
#include "plan/generators/gpu/pair_mode.h"
#include "plan/generators/inputs.h"
#include "plan/ranks.h"

#define TEST_NAME "all to all"

enum { LABEL_BYTES = 96 };

struct cut {
    int64_t parts;
    int64_t stride;
};

struct exchange {
    struct xb_cluster cluster;
    struct cut planes;
    struct cut groups;
    struct xb_pair_mode mode;
    bool local;
    uint32_t ring_queue_pairs; /* 0 for no ring */
};

static xb_status read_cut(const struct xb_scope *scope, const char *parts, const char *stride,
                          struct cut *cut, xb_error *error)
{
    XB_TRY(xb_input_integer(scope, parts, 1, INT16_MAX, &cut->parts, error));
    return xb_input_integer(scope, stride, -INT32_MAX, INT32_MAX, &cut->stride, error);
}

static xb_status read_inputs(struct xb_draft *draft, struct exchange *exchange, xb_error *error)
{
    const struct xb_cluster *cluster = &exchange->cluster;

    *exchange = (struct exchange){.mode = {1, 1}};
    XB_TRY(xb_cluster_read(draft, &exchange->cluster, error));
    XB_TRY(read_cut(draft->scope, "planes", "plane_stride", &exchange->planes, error));
    XB_TRY(read_cut(draft->scope, "groups", "group_stride", &exchange->groups, error));
    XB_TRY(xb_input_switch(draft->scope, "local", &exchange->local, error));
    if (cluster->is_pod) {
        XB_TRY(xb_pair_mode_read(draft, &exchange->mode, error));
        XB_TRY(xb_input_queue_pairs(draft->scope, &exchange->ring_queue_pairs, error));
    }
    if ((cluster->dma || cluster->via == XB_VIA_MPI) &&
        (exchange->mode.sources != 1 || exchange->mode.destinations != 1)) {
        xb_error_set(error, XB_ERROR_INPUT, "%s can only copy, so it needs the copy mode",
                     cluster->dma ? "DMA" : "MPI");
        xb_error_hint(error, "set A2A_MODE=0, or via=kernel");
        return XB_ERROR_INPUT;
    }
    return xb_draft_refuse_size_sweep(draft, error);
}

static void add_pair(struct xb_draft *draft, const struct exchange *exchange,
                     const struct xb_port *from, const struct xb_port *to, const char *group)
{
    struct xb_transfer transfer = xb_cluster_transfer(&exchange->cluster, from, to);

    if (xb_executor_has(transfer.executor.kind, XB_CAP_DMA))
        transfer.sub_executors = 1;
    xb_pair_mode_apply(exchange->mode, &transfer);
    transfer.cell = xb_draft_cell(draft, "pairs", from->label.text, to->label.text, group);
    xb_draft_add(draft, &transfer);
}

static void add_group(struct xb_draft *draft, const struct exchange *exchange, const int *members,
                      int size, const char *group)
{
    const struct xb_cluster *cluster = &exchange->cluster;
    struct xb_cluster ring = *cluster;

    ring.queue_pairs = exchange->ring_queue_pairs;
    /* Past the limit the test cannot run, so the rest would only fill the memory. */
    for (int i = 0;
         i < size && draft->transfers.count <= xb_most_transfers(draft->builder->machine); i++)
        for (int j = 0; j < size; j++)
            if ((i != j || exchange->local) &&
                xb_cluster_joins(cluster, &cluster->ports[members[i]], &cluster->ports[members[j]]))
                add_pair(draft, exchange, &cluster->ports[members[i]], &cluster->ports[members[j]],
                         group);
    for (int i = 0; ring.queue_pairs > 0 && i < size; i++)
        xb_add_nic_step(draft, &ring, &ring.ports[members[i]], &ring.ports[members[(i + 1) % size]],
                        group);
}

static xb_status add_groups(struct xb_draft *draft, const struct exchange *exchange,
                            xb_error *error)
{
    const int count = exchange->cluster.port_count;
    const int plane_size = count / (int)exchange->planes.parts;
    const int size = plane_size / (int)exchange->groups.parts;
    int *by_plane = xb_arena_alloc(&draft->arena, (size_t)count, sizeof *by_plane);
    int *members = xb_arena_alloc(&draft->arena, (size_t)plane_size, sizeof *members);
    char group[LABEL_BYTES];

    if (!by_plane || !members)
        return XB_OUT_OF_MEMORY(error);
    xb_order_by_stride(by_plane, count, exchange->planes.stride);
    for (int first = 0; first < count; first += plane_size) {
        xb_order_by_stride(members, plane_size, exchange->groups.stride);
        for (int m = 0; m < plane_size; m++)
            members[m] = by_plane[first + members[m]];
        for (int m = 0; m < plane_size; m += size) {
            xb_format(group, sizeof group, "Group %d", (first + m) / size);
            add_group(draft, exchange, &members[m], size, size < count ? group : NULL);
        }
    }
    return XB_OK;
}

static xb_status fill(struct xb_draft *draft, xb_error *error)
{
    struct exchange exchange;
    char reason[LABEL_BYTES];

    XB_TRY(read_inputs(draft, &exchange, error));

    const struct xb_cluster *cluster = &exchange.cluster;
    const int groups = (int)(exchange.planes.parts * exchange.groups.parts);
    const char *shortage = xb_cluster_shortage(draft, cluster, exchange.local ? 1 : 2);

    if (shortage)
        return xb_draft_unavailable(draft, TEST_NAME, shortage, error);
    if (cluster->port_count % groups != 0) {
        xb_format(reason, sizeof reason, "%d devices do not divide into %d groups",
                  cluster->port_count, groups);
        return xb_draft_unavailable(draft, TEST_NAME, reason, error);
    }
    XB_TRY(add_groups(draft, &exchange, error));
    if (draft->transfers.count == 0)
        return xb_draft_unavailable(draft, TEST_NAME,
                                    cluster->port_count == groups
                                        ? "no group has two devices"
                                        : "MPI joins ranks, but no group has devices of two",
                                    error);
    if (draft->transfers.count > xb_most_transfers(draft->builder->machine)) {
        xb_format(reason, sizeof reason,
                  "a test holds %zu transfers, so %d devices need more groups",
                  xb_most_transfers(draft->builder->machine), cluster->port_count);
        draft->transfers.count = 0;
        return xb_draft_unavailable(draft, TEST_NAME, reason, error);
    }
    xb_cluster_title(draft, cluster, "pairs");
    draft->heading.partial = true;
    return xb_draft_commit(draft, TEST_NAME, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_cluster_a2a_generator = {"cluster_a2a", generate};
