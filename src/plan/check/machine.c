/* Checking a well-formed test against the devices that this machine has. */
#include "plan/check/check.h"

#include <inttypes.h>

#include "plan/check/devices.h"
#include "plan/check/load.h"
#include "plan/check/ops.h"
#include "plan/ranks.h"

static xb_status check_index(const struct xb_checker *checker, const char *role,
                             struct xb_name name, enum xb_device_class device, int index)
{
    return xb_devices_check_index(xb_count_devices(checker->machine, checker->settings, device),
                                  role, 0, name, index, checker->error);
}

static xb_status check_memory(const struct xb_checker *checker, struct xb_memory memory)
{
    const struct xb_machine *machine = checker->machine;
    const struct xb_name name = xb_spell_memory(memory, xb_letters_of(checker->settings));

    XB_TRY(check_index(checker, "memory", name, xb_memory_class(memory.kind)->indexed_by,
                       memory.index));
    if (xb_memory_on_gpu(memory.kind) && xb_memory_has(memory.kind, XB_MEMORY_MIGRATES) &&
        !machine->gpus.gpus[memory.index].has_managed)
        return XB_UNAVAILABLE(checker, "memory %s is managed memory, which GPU %d does not offer",
                              name.text, memory.index);
    if (!xb_memory_on_host(memory.kind))
        return XB_OK;

    const int node = xb_machine_node_of(machine, memory);

    if (machine->nodes[node].memory_bytes == 0)
        return XB_UNAVAILABLE(
            checker,
            "memory %s is on NUMA node %d (kernel id %d), which has no memory that "
            "this process may use",
            name.text, node, machine->nodes[node].id);
    return XB_OK;
}

/* Checks a sub-index that selects one of a GPU's units, which `noun` names. */
static xb_status check_gpu_unit(const struct xb_checker *checker, struct xb_executor executor,
                                const char *noun)
{
    const int count = xb_sub_index_count(checker->machine, executor);

    if (executor.sub_index < count)
        return XB_OK;
    return XB_UNAVAILABLE(checker, "executor %s needs %s %d, but GPU %d has %d %s%s",
                          xb_executor_name(executor).text, noun, executor.sub_index, executor.index,
                          count, noun, xb_plural((unsigned)count));
}

static xb_status check_sub_index(const struct xb_checker *checker, struct xb_executor executor)
{
    const struct xb_executor_class *class = xb_executor_class(executor.kind);

    switch (class->sub_index) {
    case XB_SUB_INDEX_IGNORED:
        xb_note(checker->notes, "a sub-index has no effect on %s", class->subject);
        break;
    case XB_SUB_INDEX_XCC:
        XB_TRY(check_gpu_unit(checker, executor, "compute die"));
        if (!checker->settings->tuning.xcc_filter)
            xb_note(checker->notes, "a sub-index has no effect on %s without USE_XCC_FILTER",
                    class->subject);
        break;
    case XB_SUB_INDEX_DMA_ENGINE:
        if (checker->machine->gpus.features & XB_FEATURE_DMA_ENGINES)
            return check_gpu_unit(checker, executor, "DMA engine");
        return XB_LACKS(checker->error, XB_LACK_DMA_ENGINES,
                        "executor %s names a DMA engine, which the %s back end cannot do",
                        xb_executor_name(executor).text, checker->machine->gpus.backend);
    case XB_SUB_INDEX_REFUSED:    /* by xb_check_form */
    case XB_SUB_INDEX_REMOTE_NIC: /* checked by xb_check_on_ranks */
        break;
    }
    return XB_OK;
}

/* `device` is what its index counts. */
static xb_status check_executor(const struct xb_checker *checker, struct xb_executor executor,
                                enum xb_device_class device)
{
    const struct xb_node *nodes = checker->machine->nodes;
    const struct xb_name name = xb_executor_name(executor);

    XB_TRY(check_index(checker, "executor", name, device, executor.index));
    if (device == XB_DEVICE_NODE && nodes[executor.index].cpu_count == 0)
        return XB_UNAVAILABLE(
            checker,
            "executor %s is on NUMA node %d (kernel id %d), which has no CPU that "
            "this process may use",
            name.text, executor.index, nodes[executor.index].id);
    return executor.sub_index == XB_NO_SUB_INDEX ? XB_OK : check_sub_index(checker, executor);
}

/* Why an executor cannot address a memory. `reason` is NULL if it can. */
struct obstacle {
    const char *reason;
    xb_lack lack;
};

static struct obstacle unless(bool can_address, const char *reason)
{
    return (struct obstacle){can_address ? NULL : reason, XB_LACK_OTHER};
}

static struct obstacle gpu_memory_obstacle(const struct xb_gpu_set *set,
                                           struct xb_executor executor, struct xb_memory memory)
{
    const struct xb_gpu *owner = &set->gpus[memory.index];

    if (xb_executor_on(executor.kind, XB_DEVICE_GPU) && executor.index == memory.index)
        return (struct obstacle){0};
    if (xb_memory_has(memory.kind, XB_MEMORY_MIGRATES))
        return unless(owner->shares_managed,
                      "that GPU does not share managed memory while it runs");
    switch (xb_executor_class(executor.kind)->device) {
    case XB_DEVICE_NODE:
        return unless(owner->host_accessible || owner->maps_by_gdrcopy || owner->maps_by_dmabuf,
                      "CPUs cannot address that GPU's memory");
    case XB_DEVICE_GPU:
        if (set->links[executor.index][memory.index].peer_access)
            return (struct obstacle){0};
        return (struct obstacle){"there is no peer access from the one GPU to the other",
                                 XB_LACK_PEER_ACCESS};
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    /* A transport finds out whether it can use GPU memory only when it connects. */
    return unless(xb_executor_has(executor.kind, XB_CAP_NETWORK),
                  "it cannot address a GPU's memory");
}

static struct obstacle find_obstacle(const struct xb_gpu_set *set, struct xb_executor executor,
                                     struct xb_memory memory)
{
    if (xb_executor_has(executor.kind, XB_CAP_FILE_IO))
        return (struct obstacle){0};
    switch (xb_memory_class(memory.kind)->device) {
    case XB_DEVICE_NODE:
        return unless(!xb_memory_has(memory.kind, XB_MEMORY_IS_PAGEABLE) ||
                          !xb_executor_has(executor.kind, XB_CAP_BLOCKS) ||
                          set->gpus[executor.index].reaches_unpinned,
                      "this GPU's kernels cannot address unpinned host memory");
    case XB_DEVICE_GPU:
        return gpu_memory_obstacle(set, executor, memory);
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    return unless(false, "it is neither host memory nor a GPU's");
}

xb_status xb_check_reach(const struct xb_machine *machine, struct xb_executor executor,
                         struct xb_memory memory, enum xb_letters letters, xb_error *error)
{
    const struct obstacle obstacle = find_obstacle(&machine->gpus, executor, memory);

    if (!obstacle.reason)
        return XB_OK;
    return XB_LACKS(error, obstacle.lack, "executor %s cannot reach memory %s: %s",
                    xb_executor_name(executor).text, xb_spell_memory(memory, letters).text,
                    obstacle.reason);
}

static xb_status check_dma(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_gpu_set *set = &checker->machine->gpus;
    const struct xb_memory source = transfer->sources[0];

    if (xb_executor_has(transfer->executor.kind, XB_CAP_BATCHED) &&
        !(set->features & XB_FEATURE_BATCHED_DMA))
        return XB_UNAVAILABLE(
            checker,
            "executor %s needs batched DMA, which this build or its driver lacks: "
            "it came with CUDA 12.8 and HIP 7.1",
            xb_executor_name(transfer->executor).text);
    for (uint32_t d = 0; d < transfer->destination_count; d++) {
        const struct xb_memory destination = transfer->destinations[d];

        if (!xb_memory_on_gpu(source.kind) && !xb_memory_on_gpu(destination.kind))
            return XB_FAIL_WITH_HINT(
                checker->error, XB_ERROR_UNAVAILABLE, "use a CPU executor, such as C0",
                "DMA needs GPU memory at one end: a copy from %s to %s would be done by "
                "the CPU",
                xb_memory_name(source).text, xb_memory_name(destination).text);
    }
    return XB_OK;
}

static xb_status check_xcc_table(const struct xb_checker *checker, int gpu)
{
    const struct xb_gpu_set *set = &checker->machine->gpus;
    const struct xb_integer_list *table = &checker->settings->tuning.xcc_table;
    const int dies = set->gpus[gpu].xcc_count;

    if (table->count == 0 || !checker->settings->tuning.xcc_filter || dies < 2)
        return XB_OK;
    if (table->count != (size_t)set->count * (size_t)set->count)
        return XB_UNAVAILABLE(checker, "XCC_PREF_TABLE has %zu items, but %d GPUs need %d",
                              table->count, set->count, set->count * set->count);
    for (int to = 0; to < set->count; to++)
        if (table->items[gpu * set->count + to] >= dies)
            return XB_UNAVAILABLE(checker,
                                  "XCC_PREF_TABLE names XCC %" PRId64 " of GPU %d, which has %d",
                                  table->items[gpu * set->count + to], gpu, dies);
    return XB_OK;
}

static xb_status check_kernel(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_tuning *tuning = &checker->settings->tuning;
    const enum xb_shape shape = xb_shape_of(transfer->source_count, transfer->destination_count);
    const int gpu = transfer->executor.index;
    const int most_shared = checker->machine->gpus.gpus[gpu].shared_bytes_per_block;

    if (tuning->gpu_kernel == XB_KERNEL_COPY && shape != XB_SHAPE_COPY)
        return XB_UNAVAILABLE(checker,
                              "GFX_KERNEL selects the copy-only kernel, but this transfer is a %s",
                              xb_shape_name(shape));
    if (most_shared > 0 && tuning->shared_mem_bytes > most_shared)
        return XB_UNAVAILABLE(checker,
                              "SHARED_MEM_BYTES is %" PRId64
                              ", but a block of GPU %d can reserve at "
                              "most %d bytes",
                              tuning->shared_mem_bytes, gpu, most_shared);
    return check_xcc_table(checker, gpu);
}

static xb_status check_bulk(const struct xb_checker *checker, struct xb_executor executor)
{
    const struct xb_gpu *gpu = &checker->machine->gpus.gpus[executor.index];
    const int64_t asked = checker->settings->tuning.bulk_shared_bytes;
    const int most = gpu->shared_bytes_per_block - XB_BULK_HEAD_BYTES;

    if (!gpu->has_bulk_copies)
        return XB_UNAVAILABLE(
            checker,
            "executor %s needs bulk copies, which GPU %d lacks: they need a GPU and "
            "a build for sm_90 or later",
            xb_executor_name(executor).text, executor.index);
    if (asked > 0 && asked > most)
        return XB_UNAVAILABLE(checker,
                              "TDM_LDS_BYTES is %" PRId64
                              ", but a block of GPU %d can stage at most %d bytes",
                              asked, executor.index, most);
    return XB_OK;
}

static xb_status check_op(const struct xb_checker *checker, struct xb_transfer transfer)
{
    const struct xb_settings *settings = checker->settings;
    const struct xb_op_rules *rules = xb_op_rules(transfer.op);
    const bool has_partner = transfer.op == XB_OP_PINGPONG;
    const struct xb_executor *partner = &transfer.options.pingpong.partner.executor;

    if (transfer.bytes == 0)
        transfer.bytes = settings->size > 0 ? (uint64_t)settings->size : xb_sweep_last(settings);
    if (has_partner)
        XB_TRY(check_executor(checker, *partner, xb_executor_class(partner->kind)->device));
    for (uint32_t e = 0; !rules->needs_no_reach && e < xb_transfer_endpoint_count(&transfer); e++) {
        const struct xb_memory memory = xb_transfer_endpoint(&transfer, e);

        XB_TRY(xb_check_reach(checker->machine, transfer.executor, memory,
                              xb_letters_of(checker->settings), checker->error));
        if (has_partner)
            XB_TRY(xb_check_reach(checker->machine, *partner, memory,
                                  xb_letters_of(checker->settings), checker->error));
    }
    return rules->check ? rules->check(checker, &transfer) : XB_OK;
}

xb_status xb_check_transfer(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, struct xb_notes *notes,
                            xb_error *error)
{
    const struct xb_checker *checker = &(struct xb_checker){machine, settings, notes, error};
    const struct xb_executor executor = transfer->executor;
    /* A transfer that two ranks run is checked alike on all, by xb_check_on_ranks. */
    const bool runs_here = !transfer->remote_executor && !transfer->remote_partner &&
                           !xb_executor_has(executor.kind, XB_CAP_NETWORK);

    if (transfer->ranks.named || xb_executor_has(executor.kind, XB_CAP_NETWORK))
        XB_TRY(xb_check_on_ranks(machine, settings, transfer, error));
    if (runs_here)
        XB_TRY(check_executor(checker, executor, xb_executor_indexed_by(transfer)));
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (xb_is_remote(transfer, endpoint))
            continue;
        XB_TRY(check_memory(checker, memory));
        if (runs_here && transfer->op == XB_OP_STREAM)
            XB_TRY(xb_check_reach(machine, executor, memory, xb_letters_of(settings), error));
    }
    if (!runs_here)
        return XB_OK;
    if (transfer->op != XB_OP_STREAM)
        XB_TRY(check_op(checker, *transfer));
    if (xb_executor_has(executor.kind, XB_CAP_FILE_IO))
        return xb_check_storage(machine, settings, transfer, error);
    if (xb_executor_has(executor.kind, XB_CAP_DMA))
        return check_dma(checker, transfer);
    if (transfer->op != XB_OP_STREAM)
        return XB_OK;
    if (xb_executor_has(executor.kind, XB_CAP_BULK))
        return check_bulk(checker, executor);
    return xb_runs_compute_kernels(executor.kind) ? check_kernel(checker, transfer) : XB_OK;
}

static xb_status check_cpu_list(const struct xb_machine *machine, const struct xb_test *test,
                                xb_error *error)
{
    const struct xb_integer_list *list = &test->settings->tuning.cpu_list;
    size_t threads = 0;
    int node;

    for (size_t t = 0; t < test->transfer_count && list->count > 0; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        if (!transfer->left_out && xb_executor_has(transfer->executor.kind, XB_CAP_THREADS))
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
        const char *name =
            rules->exclusive_name && !transfer->left_out ? rules->exclusive_name(transfer) : NULL;

        if (name && has_one[transfer->op])
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "a test can have one %s", name);
        has_one[transfer->op] |= name != NULL;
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
    XB_TRY(xb_check_limits(machine, test, where, error));
    *where = test->position;
    XB_TRY(check_exclusive_ops(test, error));
    XB_TRY(xb_check_loads_fit(machine, test, error));
    XB_TRY(check_cpu_list(machine, test, error));
    return xb_check_capacity(machine, test, error);
}
