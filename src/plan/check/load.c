#include "plan/check/load.h"

#include <inttypes.h>
#include <math.h>

#include "model/load.h"

/*
 * A memory load's buffer is far larger than the GPU's cache, and than the 256 MiB that some GPUs
 * have behind the one that they report. The simulator models no cache, and is slow to fill memory.
 */
enum { CACHES_TO_READ = 8, FEWEST_BYTES_TO_READ = 1 << 30, SIMULATED_BYTES_TO_READ = 1 << 20 };

xb_status xb_check_load_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor executor = transfer->executor;
    const struct xb_memory source = transfer->sources[0];
    const bool has_own_source = transfer->source_count == 1 && source.kind == XB_MEMORY_DEVICE &&
                                source.index == executor.index;

    if (!xb_runs_compute_kernels(executor.kind) || executor.sub_index != XB_NO_SUB_INDEX ||
        transfer->destination_count > 0 || (transfer->source_count > 0 && !has_own_source))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "write {op: load, executor: G0}",
                                 "a load needs a GPU executor, and reads only that GPU's memory");
    if (transfer->bytes > 0 && xb_computes(transfer->op, &transfer->options))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "leave bytes out, or add work: memory",
                                 "a compute load has no size");
    if (transfer->bytes % XB_LOAD_ITEM_BYTES != 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "a load's bytes must be a multiple of %d",
                       XB_LOAD_ITEM_BYTES);
    return XB_OK;
}

/* Rounds down, so that loads whose percentages add up to 100 fit together. */
static uint32_t units_for(double percent, const struct xb_gpu *gpu)
{
    return (uint32_t)fmax(floor(percent * gpu->compute_units / 100), 1);
}

static uint64_t bytes_to_read(const struct xb_gpu_set *set, const struct xb_gpu *gpu)
{
    if (set->simulated)
        return SIMULATED_BYTES_TO_READ;
    return XB_GREATER(CACHES_TO_READ * gpu->cache_bytes, FEWEST_BYTES_TO_READ);
}

void xb_complete_load(const struct xb_machine *machine, struct xb_transfer *load)
{
    const struct xb_load_options *options = &load->options.load;
    const int index = load->executor.index;
    /* The plan's check refuses a GPU that does not exist. Another rank completes its own load. */
    const struct xb_gpu *gpu = index < machine->gpus.count ? &machine->gpus.gpus[index] : NULL;

    load->source_count = 1;
    load->sources[0] = (struct xb_memory){XB_MEMORY_DEVICE, index};
    load->ranks.sources[0] = load->ranks.executor;
    if (load->bytes == 0)
        load->bytes = gpu && options->work == XB_LOAD_MEMORY ? bytes_to_read(&machine->gpus, gpu)
                                                             : XB_LOAD_ITEM_BYTES;
    if (gpu && options->percent > 0 && load->sub_executors == XB_USUAL_SUB_EXECUTORS)
        load->sub_executors = units_for(options->percent, gpu);
}

xb_status xb_check_load(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_load_options *options = &transfer->options.load;
    const struct xb_gpu *gpu = &checker->machine->gpus.gpus[transfer->executor.index];
    const double seconds =
        options->duration_ms / 1000 * (double)XB_GREATER(checker->settings->sub_iterations, 1);

    if (options->percent > 0 && transfer->sub_executors != units_for(options->percent, gpu))
        return XB_FAIL_WITH_HINT(checker->error, XB_ERROR_UNAVAILABLE, "give only one of the two",
                                 "percent comes to %" PRIu32 " compute units, but sub_executors "
                                 "is %" PRIu32,
                                 units_for(options->percent, gpu), transfer->sub_executors);
    if (seconds >= checker->settings->timeout)
        return XB_UNAVAILABLE(checker,
                              "the load's duration, %g s, is not within the timeout of %g s",
                              seconds, checker->settings->timeout);
    return XB_OK;
}

static bool is_on(const struct xb_gpu_set *set, int gpu, int physical)
{
    return set->gpus[gpu].physical == physical;
}

/* CUDA copies within one GPU, and to or from managed memory, with kernels of its own. */
static bool is_copied_by_kernel(const struct xb_gpu_set *set, const struct xb_transfer *transfer,
                                int physical)
{
    bool has_source_there = false;

    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, e);

        if (!xb_memory_on_gpu(memory.kind) || xb_is_remote(transfer, e))
            continue;

        const bool is_there = is_on(set, memory.index, physical);

        if (xb_memory_has(memory.kind, XB_MEMORY_MIGRATES)
                ? is_there || is_on(set, transfer->executor.index, physical)
                : is_there && has_source_there)
            return true;
        has_source_there |= is_there && e < transfer->source_count;
    }
    return false;
}

static bool needs_a_unit(const struct xb_gpu_set *set, const struct xb_transfer *transfer,
                         int physical)
{
    const struct xb_executor executor = transfer->executor;
    const struct xb_executor *partner = &transfer->options.pingpong.partner.executor;

    if (transfer->op == XB_OP_PINGPONG && !transfer->remote_partner &&
        xb_executor_has(partner->kind, XB_CAP_BLOCKS) && is_on(set, partner->index, physical))
        return true;
    if (transfer->remote_executor)
        return false;
    if (xb_executor_has(executor.kind, XB_CAP_BLOCKS))
        return is_on(set, executor.index, physical);
    return (xb_executor_has(executor.kind, XB_CAP_DMA) ||
            xb_executor_has(executor.kind, XB_CAP_FILE_IO)) &&
           is_copied_by_kernel(set, transfer, physical);
}

/* A load ends only after the transfers beside it, so none of them may have to wait for it. */
static xb_status check_beside(const struct xb_gpu_set *set, const struct xb_test *test, int gpu,
                              bool is_full, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *other = &test->transfers[t];
        const struct xb_op_rules *rules = xb_op_rules(other->op);

        if (other->op == XB_OP_LOAD || other->left_out)
            continue;
        if (rules->exclusive_name && rules->exclusive_name(other))
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "a load cannot run beside a %s, which may wait for the whole GPU",
                           rules->exclusive_name(other));
        if (is_full && needs_a_unit(set, other, set->gpus[gpu].physical))
            return XB_FAIL_WITH_HINT(
                error, XB_ERROR_UNAVAILABLE, "leave it some, as with percent: 90 on a load",
                "its loads take every compute unit of GPU %d, but transfer %zu needs one to run",
                gpu, t);
    }
    return XB_OK;
}

xb_status xb_check_loads_fit(const struct xb_machine *machine, const struct xb_test *test,
                             xb_error *error)
{
    uint64_t taken[XB_MAX_GPUS] = {0};

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *load = &test->transfers[t];

        if (load->op != XB_OP_LOAD || load->left_out)
            continue;

        const struct xb_gpu *gpu = &machine->gpus.gpus[load->executor.index];

        taken[gpu->physical] += load->sub_executors;
        if (taken[gpu->physical] > (uint64_t)gpu->compute_units)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "its loads need %" PRIu64 " compute units, but GPU %d has %d",
                           taken[gpu->physical], load->executor.index, gpu->compute_units);
        XB_TRY(check_beside(&machine->gpus, test, load->executor.index,
                            taken[gpu->physical] == (uint64_t)gpu->compute_units, error));
    }
    return XB_OK;
}
