#include "plan/generators/cluster/cluster.h"

#include "plan/check/devices.h"
#include "plan/generators/inputs.h"

enum { NO_GPU = -1 };

/* What the ports' sources, or their destinations, are to be. */
struct side {
    bool on_host;
    enum xb_memory_kind host;
    enum xb_memory_kind gpu;
};

struct survey {
    struct xb_test_builder *builder;
    struct xb_cluster *cluster;
    struct xb_rank lone;
    const struct xb_rank *ranks;
    struct side source;
    struct side destination;
};

static int gpus_of(const struct survey *survey, int rank)
{
    const struct xb_test_builder *builder = survey->builder;

    return xb_devices_on(builder->plan_builder->machine, builder->settings, true, rank).visible;
}

static xb_status start(struct survey *survey, struct xb_test_builder *builder,
                       struct xb_cluster *cluster, xb_error *error)
{
    const struct xb_machine *machine = builder->plan_builder->machine;
    size_t most = 0;

    *survey = (struct survey){.builder = builder, .cluster = cluster, .lone = xb_rank_of(machine)};
    *cluster = (struct xb_cluster){.rank_count = XB_GREATER(machine->rank_count, 1)};
    survey->ranks = machine->rank_count > 0 ? machine->ranks : &survey->lone;
    for (int rank = 0; rank < cluster->rank_count; rank++)
        most += (size_t)(survey->ranks[rank].gpu_count + survey->ranks[rank].nic_count + 1);
    cluster->devices = xb_arena_alloc(&builder->arena, most, sizeof *cluster->devices);
    cluster->first =
        xb_arena_alloc(&builder->arena, (size_t)cluster->rank_count + 1, sizeof *cluster->first);
    if (!cluster->devices || !cluster->first)
        return XB_OUT_OF_MEMORY(error);
    cluster->first[0] = 0;
    return xb_input_switch(builder->scope, "remote_read", &cluster->remote_read, error);
}

static struct xb_memory memory_at(const struct side *side, int gpu, int node)
{
    return side->on_host || gpu == NO_GPU ? (struct xb_memory){side->host, node}
                                          : (struct xb_memory){side->gpu, gpu};
}

/* `letter` says which of the NIC (I), the GPU (G) and the node (C) names it. */
static void add_device(const struct survey *survey, int rank, char letter, int nic, int gpu,
                       int node)
{
    struct xb_cluster *cluster = survey->cluster;
    struct xb_cluster_device *device = &cluster->devices[cluster->device_count++];
    const int index = letter == 'G' ? gpu : node;

    *device = (struct xb_cluster_device){.rank = rank,
                                         .nic = nic,
                                         .source = memory_at(&survey->source, gpu, node),
                                         .destination = memory_at(&survey->destination, gpu, node)};
    xb_format(device->name.text, sizeof device->name.text, "%c%d", letter,
              letter == 'I' ? nic : index);
    xb_format(device->label.text, sizeof device->label.text, "R%d%s", rank, device->name.text);
}

/* Without a NIC, a GPU is given the first, so that the plan's check says what is missing. */
static void add_gpus(const struct survey *survey, int rank)
{
    const struct xb_rank *facts = &survey->ranks[rank];

    for (int gpu = 0; gpu < gpus_of(survey, rank); gpu++)
        add_device(survey, rank, 'G', XB_GREATER(facts->gpu_nic[gpu], 0), gpu,
                   facts->gpu_node[gpu]);
}

/* One whose nearest NIC this is, or else one on its node, or else any. */
static int gpu_near(const struct xb_rank *facts, int gpus, int nic)
{
    for (int gpu = 0; gpu < gpus; gpu++)
        if (facts->gpu_nic[gpu] == nic)
            return gpu;
    for (int step = 0; step < gpus; step++)
        if (facts->gpu_node[(nic + step) % gpus] == facts->nic_node[nic])
            return (nic + step) % gpus;
    return gpus > 0 ? nic % gpus : NO_GPU;
}

static void add_nics(const struct survey *survey, int rank, bool by_nic)
{
    const struct xb_rank *facts = &survey->ranks[rank];
    const bool on_host = survey->source.on_host && survey->destination.on_host;
    const int gpus = on_host ? 0 : gpus_of(survey, rank);

    if (by_nic)
        for (int nic = 0; nic < facts->nic_count; nic++)
            add_device(survey, rank, 'I', nic, gpu_near(facts, gpus, nic), facts->nic_node[nic]);
    else if (gpus > 0)
        add_gpus(survey, rank);
    else
        add_device(survey, rank, 'C', 0, NO_GPU, facts->nic_count > 0 ? facts->nic_node[0] : 0);
}

static xb_status read_side(const struct xb_scope *scope, const char *memory, const char *on_host,
                           struct side *side, xb_error *error)
{
    static const enum xb_memory_kind of_host[] = {XB_MEMORY_PINNED, XB_MEMORY_PINNED_COHERENT,
                                                  XB_MEMORY_PINNED_NONCOHERENT,
                                                  XB_MEMORY_PINNED_UNCACHED, XB_MEMORY_UNPINNED};
    static const enum xb_memory_kind of_gpu[] = {XB_MEMORY_DEVICE, XB_MEMORY_DEVICE_FINE,
                                                 XB_MEMORY_DEVICE_UNCACHED, XB_MEMORY_MANAGED};
    int64_t type;

    XB_TRY(xb_input_switch(scope, on_host, &side->on_host, error));
    XB_TRY(xb_input_integer(scope, memory, 0, (int64_t)XB_COUNT(of_host) - 1, &type, error));
    if (!side->on_host && type >= (int64_t)XB_COUNT(of_gpu))
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "memory type 4 is unpinned host memory; a GPU's types are 0 to 3");
    /* A type that was meant for a GPU says nothing of the host memory that stands in for one. */
    side->host = side->on_host ? of_host[type] : XB_MEMORY_PINNED;
    side->gpu = side->on_host ? XB_MEMORY_DEVICE : of_gpu[type];
    return XB_OK;
}

xb_status xb_cluster_of_nics(struct xb_test_builder *builder, bool by_gpu,
                             struct xb_cluster *cluster, xb_error *error)
{
    enum { AUTO, RDMA, MPI };
    static const char *const ways[] = {"auto", "rdma", "mpi", NULL};
    const struct xb_scope *scope = builder->scope;
    struct survey survey;
    int64_t queue_pairs;
    int way;
    int bare = 0; /* the first rank without a NIC */

    XB_TRY(start(&survey, builder, cluster, error));
    XB_TRY(xb_input_choice(scope, "via", ways, &way, error));
    XB_TRY(xb_input_integer(scope, "queue_pairs", 1, XB_MAX_SUB_EXECUTORS, &queue_pairs, error));
    XB_TRY(read_side(scope, "source_memory", "source_on_host", &survey.source, error));
    XB_TRY(
        read_side(scope, "destination_memory", "destination_on_host", &survey.destination, error));
    while (bare < cluster->rank_count && survey.ranks[bare].nic_count > 0)
        bare++;

    const bool have_nics = bare == cluster->rank_count;

    cluster->queue_pairs = (uint32_t)queue_pairs;
    cluster->transport =
        way == RDMA || (way == AUTO && have_nics) ? XB_TRANSPORT_RDMA : XB_TRANSPORT_MPI;
    if (cluster->transport == XB_TRANSPORT_RDMA && !have_nics)
        cluster->lack = xb_arena_printf(&builder->arena,
                                        "it needs an RDMA NIC on every rank, but rank %d (%s) "
                                        "has none",
                                        bare, survey.ranks[bare].host);
    else if (cluster->transport == XB_TRANSPORT_MPI && cluster->rank_count == 1)
        cluster->lack = way == AUTO ? "it needs RDMA NICs or 2 ranks, but there is one rank and no "
                                      "NIC; mpirun starts several"
                                    : "MPI needs 2 ranks, but there is one; mpirun starts several";
    for (int rank = 0; rank < cluster->rank_count; rank++) {
        add_nics(&survey, rank, have_nics && !by_gpu);
        cluster->first[rank + 1] = cluster->device_count;
    }
    return builder->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static xb_status choose_pod_transport(const struct survey *survey, xb_error *error)
{
    enum { AUTO, KERNEL, DMA, MPI };
    static const char *const ways[] = {"auto", "kernel", "dma", "mpi", NULL};
    const struct xb_scope *scope = survey->builder->scope;
    struct xb_cluster *cluster = survey->cluster;
    bool is_forced;
    const bool share_a_host = xb_ranks_share_a_host(survey->builder->plan_builder->machine);
    int way;

    XB_TRY(xb_input_choice(scope, "via", ways, &way, error));
    XB_TRY(xb_input_switch(scope, "single_pod", &is_forced, error));
    XB_TRY(xb_input_switch(scope, "dma", &cluster->dma, error));
    if (way == KERNEL && cluster->dma)
        return XB_FAIL(error, XB_ERROR_INPUT, "via=kernel and dma=on contradict each other");
    cluster->dma = cluster->dma || way == DMA;
    cluster->transport = way == MPI || (way == AUTO && !share_a_host && !is_forced)
                             ? XB_TRANSPORT_MPI
                             : XB_TRANSPORT_DIRECT;
    return XB_OK;
}

xb_status xb_cluster_of_gpus(struct xb_test_builder *builder, struct xb_cluster *cluster,
                             xb_error *error)
{
    struct survey survey;

    XB_TRY(start(&survey, builder, cluster, error));
    XB_TRY(choose_pod_transport(&survey, error));
    XB_TRY(xb_input_count(builder->scope, "sub_executors", &cluster->sub_executors, error));
    XB_TRY(xb_input_gpu_memory(builder->scope, &survey.source.gpu, error));
    survey.destination = survey.source;
    cluster->is_pod = true;
    cluster->queue_pairs = 1;
    if (cluster->sub_executors == 0)
        cluster->sub_executors = XB_ALL_SUB_EXECUTORS;
    for (int rank = 0; rank < cluster->rank_count; rank++) {
        add_gpus(&survey, rank);
        cluster->first[rank + 1] = cluster->device_count;
    }
    return XB_OK;
}

xb_status xb_cluster_read(struct xb_test_builder *builder, struct xb_cluster *cluster,
                          xb_error *error)
{
    enum { GPUS, NICS, GPU_NICS };
    static const char *const kinds[] = {"pod", "nic", "gpu_nic", NULL};
    int kind;

    XB_TRY(xb_input_choice(builder->scope, "ports", kinds, &kind, error));
    return kind == GPUS ? xb_cluster_of_gpus(builder, cluster, error)
                        : xb_cluster_of_nics(builder, kind == GPU_NICS, cluster, error);
}
