#include "plan/check/check.h"

#include <inttypes.h>

#include "plan/check/devices.h"
#include "plan/ops/rules.h"
#include "plan/ranks.h"
#include "plan/size_sweep.h"

#define UNAVAILABLE(checker, ...) XB_FAIL((checker)->error, XB_ERROR_UNAVAILABLE, __VA_ARGS__)

struct checker {
    const struct xb_machine *machine;
    const struct xb_settings *settings;
    struct xb_notes *notes;
    xb_error *error;
};

static xb_status check_index(const struct checker *checker, const char *role, struct xb_name name,
                             bool on_gpu, int index)
{
    return xb_devices_check_index(xb_devices_of(checker->machine, checker->settings, on_gpu), role,
                                  0, name, index, checker->error);
}

static xb_status check_memory(const struct checker *checker, struct xb_memory memory)
{
    const struct xb_machine *machine = checker->machine;
    const struct xb_memory_class *traits = xb_memory_class(memory.kind);
    const struct xb_name name = xb_memory_name(memory);

    XB_TRY(check_index(checker, "memory", name, traits->indexed_by == XB_DEVICE_GPU, memory.index));
    if (memory.kind == XB_MEMORY_MANAGED && !machine->gpus.gpus[memory.index].has_managed)
        return UNAVAILABLE(checker, "memory %s is managed memory, which GPU %d does not offer",
                           name.text, memory.index);
    if (traits->device != XB_DEVICE_NODE)
        return XB_OK;

    const int node = xb_machine_node_of(machine, memory);

    if (machine->nodes[node].memory_bytes == 0)
        return UNAVAILABLE(checker,
                           "memory %s is on NUMA node %d (kernel id %d), which has no memory that "
                           "this process may use",
                           name.text, node, machine->nodes[node].id);
    return XB_OK;
}

static xb_status check_sub_index(const struct checker *checker, struct xb_executor executor)
{
    const bool is_dma = executor.kind == XB_EXECUTOR_DMA;
    const int count = xb_sub_index_count(checker->machine, executor);
    const char *part = is_dma ? "DMA engine" : "compute die";

    if (executor.kind == XB_EXECUTOR_CPU) {
        xb_note(checker->notes, "a sub-index has no effect on a CPU executor");
        return XB_OK;
    }
    if (is_dma && !(checker->machine->gpus.features & XB_FEATURE_DMA_ENGINES))
        return XB_LACKS(checker->error, XB_LACK_DMA_ENGINES,
                        "executor %s names a DMA engine, which the %s back end cannot do",
                        xb_executor_name(executor).text, checker->machine->gpus.backend);
    if (executor.sub_index >= count)
        return UNAVAILABLE(checker, "executor %s needs %s %d, but GPU %d has %d %s%s",
                           xb_executor_name(executor).text, part, executor.sub_index,
                           executor.index, count, part, xb_plural((unsigned)count));
    if (!is_dma && !checker->settings->tuning.xcc_filter)
        xb_note(checker->notes, "a sub-index has no effect on a GPU kernel without USE_XCC_FILTER");
    return XB_OK;
}

static xb_status check_executor(const struct checker *checker, struct xb_executor executor)
{
    const struct xb_node *nodes = checker->machine->nodes;
    const struct xb_name name = xb_executor_name(executor);
    const bool on_gpu = xb_executor_on(executor.kind, XB_DEVICE_GPU);

    XB_TRY(check_index(checker, "executor", name, on_gpu, executor.index));
    if (!on_gpu && nodes[executor.index].cpu_count == 0)
        return UNAVAILABLE(checker,
                           "executor %s is on NUMA node %d (kernel id %d), which has no CPU that "
                           "this process may use",
                           name.text, executor.index, nodes[executor.index].id);
    return executor.sub_index == XB_NO_SUB_INDEX ? XB_OK : check_sub_index(checker, executor);
}

static const char no_peer_access[] = "there is no peer access from the one GPU to the other";

/* Why the executor cannot address the memory, or NULL if it can. */
static const char *obstacle(const struct xb_gpu_set *set, struct xb_executor executor,
                            struct xb_memory memory)
{
    if (xb_memory_on_host(memory.kind)) {
        const bool out_of_reach = memory.kind == XB_MEMORY_UNPINNED &&
                                  xb_executor_has(executor.kind, XB_CAP_BLOCKS) &&
                                  !set->gpus[executor.index].reaches_unpinned;

        return out_of_reach ? "this GPU's kernels cannot address unpinned host memory" : NULL;
    }

    const struct xb_gpu *owner = &set->gpus[memory.index];

    if (executor.kind != XB_EXECUTOR_CPU && executor.index == memory.index)
        return NULL;
    if (memory.kind == XB_MEMORY_MANAGED)
        return owner->shares_managed ? NULL
                                     : "that GPU does not share managed memory while it runs";
    if (executor.kind == XB_EXECUTOR_CPU)
        return owner->host_accessible || owner->maps_by_gdrcopy || owner->maps_by_dmabuf
                   ? NULL
                   : "CPUs cannot address that GPU's memory";
    return set->links[executor.index][memory.index].peer_access ? NULL : no_peer_access;
}

static xb_status check_dma(const struct checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_gpu_set *set = &checker->machine->gpus;
    const struct xb_memory source = transfer->sources[0];

    if (transfer->executor.kind == XB_EXECUTOR_BATCH && !(set->features & XB_FEATURE_BATCHED_DMA))
        return UNAVAILABLE(checker,
                           "executor %s needs batched DMA, which this build or its driver lacks: "
                           "it came with CUDA 12.8 and HIP 7.1",
                           xb_executor_name(transfer->executor).text);
    for (uint32_t d = 0; d < transfer->destination_count; d++) {
        const struct xb_memory destination = transfer->destinations[d];

        if (xb_memory_on_host(source.kind) && xb_memory_on_host(destination.kind)) {
            xb_error_set(checker->error, XB_ERROR_UNAVAILABLE,
                         "DMA needs GPU memory at one end: a copy from %s to %s would be done by "
                         "the CPU",
                         xb_memory_name(source).text, xb_memory_name(destination).text);
            xb_error_hint(checker->error, "use a CPU executor, such as C0");
            return XB_ERROR_UNAVAILABLE;
        }
    }
    return XB_OK;
}

static xb_status check_xcc_table(const struct checker *checker, int gpu)
{
    const struct xb_gpu_set *set = &checker->machine->gpus;
    const struct xb_integer_list *table = &checker->settings->tuning.xcc_table;
    const int dies = set->gpus[gpu].xcc_count;

    if (table->count == 0 || !checker->settings->tuning.xcc_filter || dies < 2)
        return XB_OK;
    if (table->count != (size_t)set->count * (size_t)set->count)
        return UNAVAILABLE(checker, "XCC_PREF_TABLE has %zu items, but %d GPUs need %d",
                           table->count, set->count, set->count * set->count);
    for (int to = 0; to < set->count; to++)
        if (table->items[gpu * set->count + to] >= dies)
            return UNAVAILABLE(checker,
                               "XCC_PREF_TABLE names XCC %" PRId64 " of GPU %d, which has %d",
                               table->items[gpu * set->count + to], gpu, dies);
    return XB_OK;
}

static xb_status check_kernel(const struct checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_tuning *tuning = &checker->settings->tuning;
    const enum xb_shape shape = xb_shape_of(transfer->source_count, transfer->destination_count);
    const int gpu = transfer->executor.index;
    const int most_shared = checker->machine->gpus.gpus[gpu].shared_bytes_per_block;

    if (tuning->gpu_kernel == XB_KERNEL_COPY && shape != XB_SHAPE_COPY)
        return UNAVAILABLE(checker,
                           "GFX_KERNEL selects the copy-only kernel, but this transfer is a %s",
                           xb_shape_name(shape));
    if (most_shared > 0 && tuning->shared_mem_bytes > most_shared)
        return UNAVAILABLE(checker,
                           "SHARED_MEM_BYTES is %" PRId64 ", but a block of GPU %d can reserve at "
                           "most %d bytes",
                           tuning->shared_mem_bytes, gpu, most_shared);
    return check_xcc_table(checker, gpu);
}

static xb_status check_bulk(const struct checker *checker, struct xb_executor executor)
{
    const struct xb_gpu *gpu = &checker->machine->gpus.gpus[executor.index];
    const int64_t asked = checker->settings->tuning.bulk_shared_bytes;
    const int most = gpu->shared_bytes_per_block - XB_BULK_HEAD_BYTES;

    if (!gpu->has_bulk_copies)
        return UNAVAILABLE(checker,
                           "executor %s needs bulk copies, which GPU %d lacks: they need a GPU and "
                           "a build for sm_90 or later",
                           xb_executor_name(executor).text, executor.index);
    if (asked > 0 && asked > most)
        return UNAVAILABLE(checker,
                           "TDM_LDS_BYTES is %" PRId64
                           ", but a block of GPU %d can stage at most %d bytes",
                           asked, executor.index, most);
    return XB_OK;
}

xb_status xb_check_reach(const struct xb_machine *machine, struct xb_executor executor,
                         struct xb_memory memory, xb_error *error)
{
    const char *why = obstacle(&machine->gpus, executor, memory);

    if (why)
        return XB_LACKS(error, why == no_peer_access ? XB_LACK_PEER_ACCESS : XB_LACK_OTHER,
                        "executor %s cannot reach memory %s: %s", xb_executor_name(executor).text,
                        xb_memory_name(memory).text, why);
    return XB_OK;
}

static xb_status check_op(const struct checker *checker, struct xb_transfer transfer)
{
    const struct xb_settings *settings = checker->settings;

    if (transfer.bytes == 0)
        transfer.bytes = settings->size > 0 ? (uint64_t)settings->size : xb_sweep_last(settings);
    if (transfer.op == XB_OP_PINGPONG)
        XB_TRY(check_executor(checker, transfer.options.pingpong.partner));
    return xb_op_rules(transfer.op)->check(checker->machine, settings, &transfer, checker->error);
}

static xb_status check_transfer(const struct checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_executor executor = transfer->executor;
    const bool has_own_check = xb_op_rules(transfer->op)->check != NULL;
    const bool runs_here =
        !transfer->remote_executor && !xb_executor_has(executor.kind, XB_CAP_NETWORK);

    if (transfer->ranks.named || xb_executor_has(executor.kind, XB_CAP_NETWORK))
        XB_TRY(xb_check_on_ranks(checker->machine, checker->settings, transfer, checker->error));
    if (runs_here)
        XB_TRY(check_executor(checker, executor));
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (xb_is_remote(transfer, endpoint))
            continue;
        XB_TRY(check_memory(checker, memory));
        if (runs_here && !has_own_check)
            XB_TRY(xb_check_reach(checker->machine, executor, memory, checker->error));
    }
    if (!runs_here)
        return XB_OK;
    if (transfer->op != XB_OP_STREAM)
        return has_own_check ? check_op(checker, *transfer) : XB_OK;
    if (xb_executor_has(executor.kind, XB_CAP_DMA))
        return check_dma(checker, transfer);
    if (executor.kind == XB_EXECUTOR_BULK)
        return check_bulk(checker, executor);
    return executor.kind == XB_EXECUTOR_GPU ? check_kernel(checker, transfer) : XB_OK;
}

xb_status xb_check_transfer(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, struct xb_notes *notes,
                            xb_error *error)
{
    const struct checker checker = {machine, settings, notes, error};

    return check_transfer(&checker, transfer);
}

static xb_status check_cpu_list(const struct xb_machine *machine, const struct xb_test *test,
                                xb_error *error)
{
    const struct xb_integer_list *list = &test->settings->tuning.cpu_list;
    size_t threads = 0;
    int node;

    for (size_t t = 0; t < test->transfer_count && list->count > 0; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        if (!transfer->left_out && transfer->executor.kind == XB_EXECUTOR_CPU)
            threads += transfer->sub_executors;
        threads += !transfer->left_out && xb_has_cpu_partner(transfer);
    }
    if (threads > list->count)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cpu_list names %zu CPU%s, for %zu threads",
                       list->count, xb_plural(list->count), threads);
    for (size_t t = 0; t < threads; t++)
        if (!xb_machine_find_cpu(machine, list->items[t], &node))
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "cpu_list names CPU %" PRId64 ", which this process may not use",
                           list->items[t]);
    return XB_OK;
}

static xb_status check_exclusive_ops(const struct xb_test *test, xb_error *error)
{
    bool has_one[XB_OPS] = {0};

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];
        const struct xb_op_rules *rules = xb_op_rules(transfer->op);
        const char *kind =
            rules->exclusive_name && !transfer->left_out ? rules->exclusive_name(transfer) : NULL;

        if (kind && has_one[transfer->op])
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "a test can have one %s", kind);
        has_one[transfer->op] |= kind != NULL;
    }
    return XB_OK;
}

xb_status xb_check_test(const struct xb_machine *machine, const struct xb_test *test,
                        struct xb_notes *notes, struct xb_position *where, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        *where = test->transfers[t].position;
        if (!test->transfers[t].left_out)
            XB_TRY(xb_check_transfer(machine, test->settings, &test->transfers[t], notes, error));
    }
    *where = test->position;
    XB_TRY(check_exclusive_ops(test, error));
    XB_TRY(check_cpu_list(machine, test, error));
    return xb_check_capacity(machine, test, error);
}
