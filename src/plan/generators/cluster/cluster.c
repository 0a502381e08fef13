#include "plan/generators/cluster/cluster.h"

#include "plan/check/devices.h"
#include "plan/ranks.h"

enum { NO_GPU = -1 };

/* The values of the input `via`. */
enum via { VIA_AUTO, VIA_KERNEL, VIA_DMA, VIA_RDMA, VIA_MPI };

static const enum xb_memory_kind host_types[] = {XB_MEMORY_PINNED, XB_MEMORY_PINNED_COHERENT,
                                                 XB_MEMORY_PINNED_NONCOHERENT,
                                                 XB_MEMORY_PINNED_UNCACHED, XB_MEMORY_UNPINNED};
static const enum xb_memory_kind gpu_types[] = {XB_MEMORY_DEVICE, XB_MEMORY_DEVICE_FINE,
                                                XB_MEMORY_DEVICE_UNCACHED, XB_MEMORY_MANAGED};

/* The memory of all the devices' sources, or of all their destinations. */
struct side {
    bool on_host;
    size_t type; /* an index into host_types or gpu_types */
    enum xb_memory_kind host;
    enum xb_memory_kind gpu;
};

/* A cluster while its devices are being listed, with the inputs that only the listing needs. */
struct listing {
    struct xb_cluster cluster;
    struct xb_test_builder *builder;
    enum via via;
    bool single_pod;
    bool dma;
    bool bulk;
    struct side source;
    struct side destination;
};

static const struct xb_generator_input gpu_inputs[] = {
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct listing, cluster.remote_read)},
    {"via", XB_INPUT_CHOICE, XB_INTO(struct listing, via),
     XB_ROW_WORDS({"auto", VIA_AUTO}, {"kernel", VIA_KERNEL}, {"dma", VIA_DMA}, {"mpi", VIA_MPI})},
    {"single_pod", XB_INPUT_SWITCH, XB_INTO(struct listing, single_pod)},
    {"dma", XB_INPUT_SWITCH, XB_INTO(struct listing, dma)},
    {"bulk", XB_INPUT_SWITCH, XB_INTO(struct listing, bulk), .is_optional = true},
    {"sub_executors", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct listing, cluster.sub_executors)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct listing, source.gpu)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct listing, source.gpu)},
    {0},
};

static const struct xb_generator_input nic_inputs[] = {
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct listing, cluster.remote_read)},
    {"via", XB_INPUT_CHOICE, XB_INTO(struct listing, via),
     XB_ROW_WORDS({"auto", VIA_AUTO}, {"rdma", VIA_RDMA}, {"mpi", VIA_MPI})},
    {"queue_pairs", XB_INPUT_INTEGER, XB_INTO(struct listing, cluster.queue_pairs), .min = 1,
     .max = XB_MAX_SUB_EXECUTORS},
    {"source_on_host", XB_INPUT_SWITCH, XB_INTO(struct listing, source.on_host)},
    {"source_memory", XB_INPUT_INTEGER, XB_INTO(struct listing, source.type),
     .max = XB_COUNT(host_types) - 1},
    {"destination_on_host", XB_INPUT_SWITCH, XB_INTO(struct listing, destination.on_host)},
    {"destination_memory", XB_INPUT_INTEGER, XB_INTO(struct listing, destination.type),
     .max = XB_COUNT(host_types) - 1},
    {0},
};

static const struct xb_generator_input kind_inputs[] = {
    {"ports", XB_INPUT_CHOICE, XB_INTO(struct xb_cluster, kind),
     XB_ROW_WORDS({"pod", XB_CLUSTER_POD}, {"nic", XB_CLUSTER_NICS},
                  {"gpu_nic", XB_CLUSTER_GPU_NICS})},
    {0},
};

const struct xb_generator_input xb_nic_ring_inputs[] = {
    {"queue_pairs", XB_INPUT_INTEGER, XB_INTO(struct xb_cluster, ring_queue_pairs),
     .max = XB_MAX_SUB_EXECUTORS, .is_optional = true},
    {0},
};

/* ---- Listing the devices ---- */

static struct xb_memory memory_at(const struct side *side, int gpu, int node)
{
    return side->on_host || gpu == NO_GPU ? (struct xb_memory){side->host, node}
                                          : (struct xb_memory){side->gpu, gpu};
}

static void add_device(struct listing *listing, int rank, struct xb_name name, int nic, int gpu,
                       int node)
{
    const struct xb_machine *machine = listing->builder->machine;
    struct xb_cluster_device *device = &listing->cluster.devices[listing->cluster.device_count++];

    *device = (struct xb_cluster_device){
        .rank = rank,
        .nic = nic,
        .fabric = nic < xb_nic_count_at(machine, rank) ? &xb_nic_port_at(machine, rank, nic)->fabric
                                                       : NULL,
        .source = memory_at(&listing->source, gpu, node),
        .destination = memory_at(&listing->destination, gpu, node),
        .name = name,
    };
    xb_format(device->label.text, sizeof device->label.text, "R%d%s", rank, name.text);
}

/* Returns a GPU whose nearest NIC this is, or else a GPU on the NIC's node, or else any GPU. */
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

/* Adds a rank's data NICs, or else its GPUs, or else its host memory. */
static void add_devices(struct listing *listing, int rank)
{
    const struct xb_rank facts = xb_rank_at(listing->builder->machine, rank);
    const struct xb_devices own = xb_count_rank_devices(
        listing->builder->machine, listing->builder->settings, XB_DEVICE_GPU, rank);
    const int gpus = listing->source.on_host && listing->destination.on_host ? 0 : own.visible;
    const uint64_t nics = xb_data_nics(listing->builder->machine, rank);

    if (listing->cluster.lists_nics) {
        for (uint64_t left = nics; left; left &= left - 1) {
            const int nic = __builtin_ctzll(left);

            add_device(
                listing, rank,
                xb_executor_name((struct xb_executor){XB_EXECUTOR_NIC, nic, XB_NO_SUB_INDEX}), nic,
                gpu_near(&facts, gpus, nic), facts.nic_node[nic]);
        }
    } else if (gpus > 0 || listing->cluster.kind == XB_CLUSTER_POD) {
        /* A GPU without a NIC is given NIC 0, so that the plan's check says what is missing. */
        for (int gpu = 0; gpu < gpus; gpu++)
            add_device(listing, rank, xb_gpu_label(gpu), XB_GREATER(facts.gpu_nic[gpu], 0), gpu,
                       facts.gpu_node[gpu]);
    } else {
        const int nic = nics ? __builtin_ctzll(nics) : 0;
        const int node = facts.nic_count > 0 ? facts.nic_node[nic] : 0;

        add_device(listing, rank, xb_memory_name((struct xb_memory){XB_MEMORY_PINNED, node}), nic,
                   NO_GPU, node);
    }
}

/* Turns the number of a memory type, as TransferBench counts them, into kinds of memory. */
static xb_status choose_memory(struct side *side, xb_error *error)
{
    if (!side->on_host && side->type >= XB_COUNT(gpu_types))
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "memory type 4 is unpinned host memory; a GPU's types are 0 to 3");
    /* A type that was meant for a GPU says nothing of the host memory that stands in for one. */
    side->host = side->on_host ? host_types[side->type] : XB_MEMORY_PINNED;
    side->gpu = side->on_host ? XB_MEMORY_DEVICE : gpu_types[side->type];
    return XB_OK;
}

/* Whether RDMA can join some ranks, though it cannot join all. */
static bool joins_some_ranks(const struct xb_machine *machine)
{
    xb_error ignored;

    if (xb_check_data_nics(machine, &ignored) != XB_OK)
        return false;
    for (int rank = 0; rank < machine->rank_count; rank++)
        for (int peer = 0; peer < rank; peer++)
            if (xb_ranks_share_fabric(machine, rank, peer))
                return true;
    return false;
}

static void choose_nic_transport(struct listing *listing)
{
    struct xb_cluster *cluster = &listing->cluster;
    struct xb_test_builder *builder = listing->builder;
    const bool is_auto = listing->via == VIA_AUTO;
    xb_error why;

    /* Neither the other NICs nor MPI may give a figure that hides the fault. */
    if (listing->via != VIA_MPI && xb_check_no_faulty_nic(builder->machine, &why) != XB_OK) {
        cluster->transport = XB_TRANSPORT_RDMA;
        cluster->lack = XB_LABEL(builder, "%s; nic_filter can leave it out", why.message);
        return;
    }

    const bool has_rdma = xb_check_rdma(builder->machine, &why) == XB_OK;

    if (listing->via == VIA_RDMA || (is_auto && has_rdma)) {
        cluster->transport = XB_TRANSPORT_RDMA;
        cluster->lists_nics = cluster->kind == XB_CLUSTER_NICS;
        if (!has_rdma && !joins_some_ranks(builder->machine))
            cluster->lack = XB_LABEL(builder, "%s; via=mpi joins ranks by MPI", why.message);
        return;
    }
    cluster->transport = XB_TRANSPORT_MPI;
    if (cluster->rank_count > 1)
        xb_note(
            &builder->plan->notes,
            "MPI chooses its own way: shared memory within a host, and often only one or two NICs "
            "for a rank. So no figure is a given NIC's, and no total is that of a host's NICs");
    if (cluster->rank_count > 1 && is_auto)
        xb_note(&builder->plan->notes, "MPI stands in for RDMA: %s", why.message);
    else if (is_auto)
        cluster->lack = XB_LABEL(
            builder,
            "it needs RDMA NICs or 2 ranks, but there is one rank and %s; mpirun starts several",
            builder->machine->nic_count > 0 ? why.message : "no NIC");
    else if (cluster->rank_count == 1)
        cluster->lack = "MPI needs 2 ranks, but there is one; mpirun starts several";
}

static xb_status read_nic_inputs(struct listing *listing, xb_error *error)
{
    XB_TRY(xb_read_inputs(listing->builder, nic_inputs, listing, error));
    XB_TRY(choose_memory(&listing->source, error));
    XB_TRY(choose_memory(&listing->destination, error));
    choose_nic_transport(listing);
    return XB_OK;
}

static xb_status read_gpu_inputs(struct listing *listing, xb_error *error)
{
    struct xb_cluster *cluster = &listing->cluster;

    XB_TRY(xb_read_inputs(listing->builder, gpu_inputs, listing, error));
    if (listing->via == VIA_KERNEL && listing->dma)
        return XB_FAIL(error, XB_ERROR_INPUT, "via=kernel and dma=on contradict each other");

    const bool is_one_pod = listing->single_pod || xb_ranks_share_a_host(listing->builder->machine);

    cluster->transport = listing->via == VIA_MPI || (listing->via == VIA_AUTO && !is_one_pod)
                             ? XB_TRANSPORT_MPI
                             : XB_TRANSPORT_DIRECT;
    cluster->copier =
        xb_choose_copier(listing->builder, listing->dma || listing->via == VIA_DMA, listing->bulk);
    cluster->queue_pairs = 1;
    if (cluster->sub_executors == 0)
        cluster->sub_executors = XB_ALL_SUB_EXECUTORS;
    listing->destination = listing->source;
    return XB_OK;
}

static void note_what_is_left_out(struct xb_test_builder *builder, const struct xb_cluster *cluster)
{
    const struct xb_machine *machine = builder->machine;
    unsigned noted = 1U << XB_NIC_DATA;

    /* The first NIC of each kind stands for the rest, since a cluster may have thousands. */
    for (int rank = 0; cluster->lists_nics && rank < cluster->rank_count; rank++) {
        for (int nic = 0; nic < xb_nic_count_at(machine, rank); nic++) {
            const enum xb_nic_use use = xb_nic_port_at(machine, rank, nic)->use;

            if (!(noted & 1U << use))
                xb_note(&builder->plan->notes,
                        "%s of rank %d and any like it are left out: it %s%s",
                        xb_nic_name_at(machine, rank, nic).text, rank, xb_nic_use_words(use),
                        use == XB_NIC_OTHER_FABRIC ? "; nic_filter can select it" : "");
            noted |= 1U << use;
        }
    }
    for (int d = 1; d < cluster->device_count; d++) {
        const struct xb_cluster_device *first = cluster->devices;

        if (xb_cluster_joins(cluster, first, first + d))
            continue;
        xb_note(&builder->plan->notes,
                "only NICs of one fabric are paired: %s is on %s, and %s on %s", first->label.text,
                xb_fabric_words(first->fabric).text, first[d].label.text,
                xb_fabric_words(first[d].fabric).text);
        break;
    }
}

xb_status xb_cluster_list(struct xb_test_builder *builder, enum xb_cluster_kind kind,
                          struct xb_cluster *cluster, xb_error *error)
{
    const struct xb_machine *machine = builder->machine;
    const int ranks = xb_ranks_present(machine);
    struct listing listing = {
        .cluster = {.kind = kind, .copier = XB_EXECUTOR_GPU, .rank_count = ranks},
        .builder = builder};
    size_t most = 0;

    XB_TRY((kind == XB_CLUSTER_POD ? read_gpu_inputs : read_nic_inputs)(&listing, error));
    for (int rank = 0; rank < ranks; rank++)
        most +=
            (size_t)(xb_rank_at(machine, rank).gpu_count + xb_rank_at(machine, rank).nic_count + 1);
    listing.cluster.devices = xb_arena_alloc(&builder->arena, most, sizeof *cluster->devices);
    listing.cluster.first = xb_arena_alloc(&builder->arena, (size_t)ranks + 1, sizeof(int));
    if (builder->arena.failed)
        return XB_OUT_OF_MEMORY(error);
    for (int rank = 0; rank < ranks; rank++) {
        add_devices(&listing, rank);
        listing.cluster.first[rank + 1] = listing.cluster.device_count;
    }
    *cluster = listing.cluster;
    if (cluster->transport == XB_TRANSPORT_RDMA && !cluster->lack)
        note_what_is_left_out(builder, cluster);
    return XB_OK;
}

xb_status xb_cluster_read(struct xb_test_builder *builder, struct xb_cluster *cluster,
                          xb_error *error)
{
    XB_TRY(xb_read_inputs(builder, kind_inputs, cluster, error));
    return xb_cluster_list(builder, cluster->kind, cluster, error);
}

/* ---- Transfers between the devices ---- */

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
                                  const struct xb_cluster_device *to, uint32_t queue_pairs)
{
    const struct xb_executor executor = {XB_EXECUTOR_NIC,
                                         cluster->remote_read ? to->nic : from->nic,
                                         cluster->remote_read ? from->nic : to->nic};

    return between(cluster, from, executor, to, queue_pairs);
}

struct xb_transfer xb_cluster_transfer(const struct xb_cluster *cluster,
                                       const struct xb_cluster_device *from,
                                       const struct xb_cluster_device *to)
{
    const struct xb_executor mpi = {XB_EXECUTOR_MPI, 0, XB_NO_SUB_INDEX};
    const int gpu = cluster->remote_read ? to->destination.index : from->source.index;

    if (cluster->transport == XB_TRANSPORT_RDMA)
        return by_rdma(cluster, from, to, cluster->queue_pairs);
    if (cluster->transport == XB_TRANSPORT_MPI && from->rank != to->rank)
        return between(cluster, from, mpi, to, cluster->queue_pairs);
    return between(cluster, from, (struct xb_executor){cluster->copier, gpu, XB_NO_SUB_INDEX}, to,
                   cluster->sub_executors);
}

void xb_add_nic_step(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                     const struct xb_cluster_device *from, const struct xb_cluster_device *to,
                     const char *group)
{
    struct xb_transfer copy = by_rdma(cluster, from, to, cluster->ring_queue_pairs);
    const char *row = XB_LABEL(builder, "%s -> %s", from->label.text, to->label.text);

    copy.cell = xb_make_cell(builder, "nic_ring", row, "", group);
    xb_add_transfer(builder, &copy);
}

static const char *transport_words(const struct xb_cluster *cluster)
{
    if (cluster->transport == XB_TRANSPORT_RDMA)
        return cluster->remote_read ? "by RDMA reads" : "by RDMA writes";
    if (cluster->transport == XB_TRANSPORT_MPI && cluster->rank_count > 1)
        return cluster->kind == XB_CLUSTER_POD ? "by MPI between ranks" : "by MPI";
    if (xb_executor_has(cluster->copier, XB_CAP_BULK))
        return "by bulk copies";
    return xb_executor_has(cluster->copier, XB_CAP_DMA) ? "by DMA" : "by kernel";
}

void xb_cluster_title(struct xb_test_builder *builder, const struct xb_cluster *cluster,
                      const char *view)
{
    struct xb_plan *plan = builder->plan;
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
    if (cluster->rank_count == 1 && !cluster->lists_nics)
        return xb_gpu_shortage(builder, needed);
    return XB_LABEL(builder, "it needs %d %s%s, but there %s %d in all", needed,
                    cluster->kind == XB_CLUSTER_POD ? "GPU" : "NIC", xb_plural((unsigned)needed),
                    cluster->device_count == 1 ? "is" : "are", cluster->device_count);
}
