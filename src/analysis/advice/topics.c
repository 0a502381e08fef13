/* The table of topics, and the words for each topic's choices. */
#include "analysis/advice/topics.h"

#include <inttypes.h>

#include "base/number.h"

/* A buffer counts as on its node if at least this fraction of its pages was found there. */
#define PLACED 0.9

#define NAME(choice, ...) xb_format((choice)->name, sizeof(choice)->name, __VA_ARGS__)
#define ACTION(choice, ...) xb_format((choice)->action, sizeof(choice)->action, __VA_ARGS__)

/* Users can edit the plan, so a view may hold any test. */
static const char misfit[] = "a test does not fit its view";

const struct xb_memory *xb_host_endpoint(const struct xb_transfer *transfer)
{
    if (transfer->source_count > 0 && xb_memory_on_host(transfer->sources[0].kind))
        return &transfer->sources[0];
    if (transfer->destination_count > 0 && xb_memory_on_host(transfer->destinations[0].kind))
        return &transfer->destinations[0];
    return NULL;
}

/* Whether it moves data to or from host memory. Sets `bytes` to its size. */
static bool moves_host_data(struct xb_choice *choice)
{
    choice->bytes = choice->row->transfer.bytes;
    return xb_host_endpoint(&choice->row->transfer) && choice->gb_per_s.median > 0;
}

static void set_count(struct xb_choice *choice, uint64_t count, const char *noun)
{
    choice->amount = choice->cost = (double)count;
    NAME(choice, "%" PRIu64 " %s%s", count, noun, xb_plural(count));
}

static void set_size(struct xb_choice *choice, uint64_t bytes)
{
    choice->amount = choice->cost = (double)bytes;
    NAME(choice, "%s", xb_size_words(bytes).text);
}

static const char *describe_pinning(struct xb_choice *choice)
{
    const struct xb_transfer *transfer = &choice->row->transfer;
    const struct xb_memory *host = xb_host_endpoint(transfer);
    const char *buffers = host == transfer->sources ? "host buffers" : "download buffers";

    if (!moves_host_data(choice))
        return misfit;
    if (xb_memory_has(host->kind, XB_MEMORY_IS_PAGEABLE)) {
        NAME(choice, "pageable memory");
        ACTION(choice, "Leave %s pageable", buffers);
    } else {
        NAME(choice, "pinned memory");
        ACTION(choice, "Pin %s", buffers);
    }
    return NULL;
}

static const char *describe_pin_cost(struct xb_choice *choice)
{
    choice->bytes = choice->row->transfer.bytes;
    return choice->row->transfer.op == XB_OP_PIN ? NULL : describe_pinning(choice);
}

/* Nodes have the kernel's numbers here, since those are what numactl and libnuma take. */
static const char *describe_node(struct xb_choice *choice)
{
    const struct xb_machine *machine = choice->machine;
    const struct xb_transfer_result *row = choice->row;
    const struct xb_executor executor = row->transfer.executor;
    const bool by_gpu = xb_executor_on(executor.kind, XB_DEVICE_GPU);

    if (!moves_host_data(choice) || !(by_gpu || xb_executor_on(executor.kind, XB_DEVICE_NODE)))
        return misfit;
    if (machine->nodes_are_real &&
        !(row->placement_count > 0 && row->placements->fraction >= PLACED))
        return "the buffers could not be shown to lie on their NUMA nodes";

    const int node = xb_machine_node_of(machine, *xb_host_endpoint(&row->transfer));
    const int id = machine->nodes[node].id;

    choice->amount = id;
    choice->cost = node != (by_gpu ? machine->gpu_node[executor.index] : executor.index);
    NAME(choice, "node %d", id);
    if (by_gpu)
        ACTION(choice, "Put the GPU's host buffers on NUMA node %d", id);
    else
        ACTION(choice, "For threads on NUMA node %d, put the data on node %d",
               machine->nodes[executor.index].id, id);
    return NULL;
}

static const char *describe_chunk(struct xb_choice *choice)
{
    if (!moves_host_data(choice))
        return misfit;
    set_size(choice, choice->bytes);
    choice->bytes = 0;
    ACTION(choice, "Copy %s", choice->name);
    return NULL;
}

static const char *describe_split(struct xb_choice *choice)
{
    const struct xb_transfer *transfer = &choice->row->transfer;

    if (!moves_host_data(choice))
        return misfit;
    set_count(choice, transfer->sub_executors,
              xb_executor_class(transfer->executor.kind)->sub_executor);
    ACTION(choice, "%s with %s",
           xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU) ? "Upload" : "Copy host memory",
           choice->name);
    return NULL;
}

static const char *describe_copier(struct xb_choice *choice)
{
    const bool is_dma = xb_executor_has(choice->row->transfer.executor.kind, XB_CAP_DMA);

    NAME(choice, "%s", is_dma ? "DMA" : "a kernel");
    ACTION(choice, "Upload by %s", choice->name);
    return moves_host_data(choice) ? NULL : misfit;
}

static const char *describe_both_ways(struct xb_choice *choice)
{
    const bool at_once = choice->transfer_count > 1;

    NAME(choice, "%s", at_once ? "both at once" : "one after the other");
    ACTION(choice, "%s",
           at_once ? "Overlap uploads and downloads, in two streams"
                   : "Do not overlap uploads and downloads");
    return moves_host_data(choice) ? NULL : misfit;
}

static const char *describe_blocks(struct xb_choice *choice)
{
    const struct xb_transfer *transfer = &choice->row->transfer;
    const bool is_dma = xb_executor_has(transfer->executor.kind, XB_CAP_DMA);
    const bool is_batched = xb_executor_has(transfer->executor.kind, XB_CAP_BATCHED);

    if (!moves_host_data(choice) || !xb_moves_blocks(transfer->op))
        return misfit;
    choice->bytes = (uint64_t)transfer->options.blocks.block_bytes;
    /* A kernel takes compute units from the job, and has to be written. */
    choice->cost = is_dma ? is_batched : 2;
    NAME(choice, "%s", !is_dma ? "a kernel" : is_batched ? "one batched call" : "one call each");
    ACTION(choice, "%s scattered blocks by %s",
           xb_host_endpoint(transfer) == transfer->sources ? "Upload" : "Download", choice->name);
    return NULL;
}

/* NULL unless the choice reads storage. Sets `bytes` to the size of its requests. */
static const struct xb_storage_result *read_of(struct xb_choice *choice)
{
    const struct xb_storage_result *storage = choice->row->storage;

    if (!storage || xb_writes_storage(&choice->row->transfer) || !(choice->gb_per_s.median > 0))
        return NULL;
    choice->bytes = (uint64_t)storage->io.request_bytes;
    return storage;
}

static const char *describe_request(struct xb_choice *choice)
{
    if (!read_of(choice))
        return misfit;
    set_size(choice, choice->bytes);
    choice->bytes = 0;
    ACTION(choice, "With O_DIRECT, read %s", choice->name);
    return NULL;
}

static const char *describe_depth(struct xb_choice *choice)
{
    const struct xb_storage_result *read = read_of(choice);

    if (!read)
        return misfit;
    set_count(choice, (uint64_t)read->io.queue_depth * choice->row->transfer.sub_executors, "read");
    ACTION(choice, "With O_DIRECT, keep %s", choice->name);
    return NULL;
}

static const char *describe_gpu_io(struct xb_choice *choice)
{
    static const char *const paths[] = {
        [XB_DATA_PATH_DIRECT] = "direct path",
        [XB_DATA_PATH_FALLBACK] = "fallback through the host",
        [XB_DATA_PATH_MIXED] = "mix of direct path and fallback",
        [XB_DATA_PATH_UNKNOWN] = "calls",
    };
    const struct xb_storage_result *read = read_of(choice);

    if (!read || read->path == XB_DATA_PATH_HOST)
        return misfit;
    if (read->path == XB_DATA_PATH_STAGED)
        NAME(choice, "a pipeline of pinned buffers");
    else
        NAME(choice, "%s's %s", read->library ? read->library : "the library", paths[read->path]);
    ACTION(choice, "Read files into the GPU by %s", choice->name);
    return NULL;
}

#define FASTEST(describe_) .describe = (describe_), .advise = xb_advise_fastest

const struct xb_topic xb_topics[] = {
    {"pinning", "pinning for uploads", FASTEST(describe_pinning), .scope = "in uploads of",
     .needs = XB_NEEDS_GPU},
    {"pin_cost", "the cost of pinning", .describe = describe_pin_cost, .advise = xb_advise_pin_cost,
     .needs = XB_NEEDS_GPU, .follows = true},
    {"download_pinning", "pinning for downloads", FASTEST(describe_pinning),
     .scope = "in downloads of", .needs = XB_NEEDS_GPU},
    {"gpu_node", "the NUMA node of the GPU's buffers", FASTEST(describe_node),
     .scope = "in uploads of", .needs = XB_NEEDS_GPU | XB_NEEDS_NODES},
    {"chunk_size", "the size of a copy", FASTEST(describe_chunk),
     .scope = "in uploads that are each waited for", .after_amount = " at a time",
     .needs = XB_NEEDS_GPU},
    {"streams", "streams", FASTEST(describe_split), .scope = "in uploads of", .after_amount = "",
     .needs = XB_NEEDS_GPU},
    {"copier", "DMA or kernel", FASTEST(describe_copier), .scope = "in uploads of",
     .needs = XB_NEEDS_GPU},
    {"both_ways", "overlapping both directions", .describe = describe_both_ways,
     .advise = xb_advise_both_ways, .scope = "in total, for two copies of", .needs = XB_NEEDS_GPU},
    {"upload_blocks", "uploading scattered blocks", FASTEST(describe_blocks),
     .scope = "for blocks of", .needs = XB_NEEDS_GPU},
    {"download_blocks", "downloading scattered blocks", FASTEST(describe_blocks),
     .scope = "for blocks of", .needs = XB_NEEDS_GPU},
    {"cpu_node", "the NUMA node of the threads' data", FASTEST(describe_node),
     .scope = "in reads of", .needs = XB_NEEDS_NODES},
    {"threads", "threads", FASTEST(describe_split), .scope = "in copies of", .after_amount = "",
     .if_alone = "only one core may be used"},
    {"request_size", "the size of a direct read", FASTEST(describe_request),
     .scope = "in reads that are each waited for", .after_amount = " at a time",
     .needs = XB_NEEDS_STORAGE},
    {"queue_depth", "direct reads in flight", FASTEST(describe_depth), .scope = "in reads of",
     .after_amount = " in flight", .needs = XB_NEEDS_STORAGE},
    {"gpu_io", "reading into the GPU", FASTEST(describe_gpu_io), .scope = "in reads of",
     .if_alone = "neither cuFile nor hipFile could read the path",
     .needs = XB_NEEDS_STORAGE | XB_NEEDS_GPU},
};

const size_t xb_topic_count = XB_COUNT(xb_topics);
