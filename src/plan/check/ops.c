#include "plan/check/ops.h"

#include <inttypes.h>

#include "plan/check/devices.h"
#include "plan/check/load.h"
#include "plan/collectives.h"
#include "plan/lines/pingpong.h"

/* The op's one memory may be written as a source or as a destination. */
static xb_status check_one_memory(const struct xb_transfer *transfer, xb_error *error)
{
    if (xb_transfer_endpoint_count(transfer) == 1)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_INPUT, "%s works on one memory, not %u",
                   xb_op_name(transfer->op), xb_transfer_endpoint_count(transfer));
}

/* Whether the memory is what a GPU runtime's ordinary allocator gives. */
static bool is_plain_gpu_memory(struct xb_memory memory)
{
    return xb_memory_stays_on_gpu(memory.kind) && !xb_memory_has(memory.kind, XB_MEMORY_HAS_FLAGS);
}

/* For an op whose one memory is a counter that its kernels keep on their own GPU. */
static xb_status check_counter(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor executor = transfer->executor;

    if (xb_runs_compute_kernels(executor.kind) && executor.sub_index == XB_NO_SUB_INDEX &&
        transfer->source_count == 0 && transfer->destination_count == 1 &&
        is_plain_gpu_memory(transfer->destinations[0]) &&
        transfer->destinations[0].index == executor.index)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_INPUT,
                   "%s needs a GPU executor and a counter in its own memory, as in N->G0->G0",
                   xb_op_name(transfer->op));
}

/* The rules that follow from a stream's executor are in form.c and machine.c. */
static xb_status check_stream_form(const struct xb_transfer *transfer, xb_error *error)
{
    if (transfer->options.stream.pace_gb_per_s > 0 &&
        !xb_executor_has(transfer->executor.kind, XB_CAP_COMPUTE) &&
        !xb_executor_has(transfer->executor.kind, XB_CAP_DMA) &&
        !xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO))
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "only the executors C, G, D, B and F can keep a pace");
    return XB_OK;
}

static xb_status check_access_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_access_options *access = &transfer->options.access;

    XB_TRY(check_one_memory(transfer, error));
    if (access->tile > 1 &&
        (access->pattern != XB_RANDOM || !xb_runs_compute_kernels(transfer->executor.kind)))
        return XB_FAIL(error, XB_ERROR_INPUT, "only a GPU's random accesses come in tiles");
    if (access->block_size % access->tile != 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "block_size must be a multiple of the tile");
    return XB_OK;
}

static xb_status check_access(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_access_options *access = &transfer->options.access;
    const struct xb_memory memory = xb_transfer_endpoint(transfer, 0);
    const enum xb_executor_kind kind = transfer->executor.kind;
    const bool is_cas = access->operation == XB_ACCESS_CAS;

    if (is_cas && xb_executor_on(kind, XB_DEVICE_GPU) && access->item_bytes == 16)
        return XB_UNAVAILABLE(checker, "kernels have no 16-byte compare-and-swap");
    if (is_cas && xb_executor_on(kind, XB_DEVICE_NODE) && xb_memory_stays_on_gpu(memory.kind))
        return XB_UNAVAILABLE(checker, "a CPU's compare-and-swap on GPU memory would lock the bus");
    return xb_check_access_size(access, transfer->bytes, checker->error);
}

xb_status xb_check_access_size(const struct xb_access_options *access, uint64_t bytes,
                               xb_error *error)
{
    const uint64_t unit = (uint64_t)(access->item_bytes * access->tile);

    if (bytes % unit != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "its size, %s, is not a multiple of %s",
                       xb_size_words(bytes).text, xb_size_words(unit).text);
    if (access->pattern == XB_RANDOM && (bytes & (bytes - 1)) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "random accesses need a size that is a power of two, not %s",
                       xb_size_words(bytes).text);
    return XB_OK;
}

xb_status xb_check_chase_size(const struct xb_chase_options *chase, uint64_t bytes, xb_error *error)
{
    const uint64_t elements = bytes / (uint64_t)chase->stride;

    if (elements >= 2 && elements <= UINT32_MAX)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   "a ring needs 2 to 4 billion strides of %s, which %s does not give",
                   xb_size_words((uint64_t)chase->stride).text, xb_size_words(bytes).text);
}

static xb_status check_chase_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_chase_options *chase = &transfer->options.chase;

    if (chase->bulk && (!xb_runs_compute_kernels(transfer->executor.kind) ||
                        chase->stride % XB_BULK_LOAD_BYTES != 0))
        return XB_FAIL(
            error, XB_ERROR_INPUT,
            "a chase by bulk copies needs executor G, and a stride that is a multiple of %d",
            XB_BULK_LOAD_BYTES);
    return check_one_memory(transfer, error);
}

static xb_status check_chase(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const int gpu = transfer->executor.index;

    if (transfer->options.chase.bulk && !checker->machine->gpus.gpus[gpu].has_bulk_copies)
        return XB_UNAVAILABLE(checker, "GPU %d has no bulk copies", gpu);
    return xb_check_chase_size(&transfer->options.chase, transfer->bytes, checker->error);
}

static xb_status check_get_form(const struct xb_transfer *transfer, xb_error *error)
{
    const int64_t via = transfer->options.get.via;

    if (!xb_runs_compute_kernels(transfer->executor.kind) || transfer->source_count != 1 ||
        transfer->destination_count != 1)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "a get needs one source, a GPU executor and one destination");
    if (via != XB_VIA_POINTER && !xb_memory_has(transfer->sources[0].kind, XB_MEMORY_EXPORTS))
        return XB_FAIL(error, XB_ERROR_INPUT, "another process can share only G memory");
    return XB_OK;
}

static xb_status check_get(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_memory to = transfer->destinations[0];

    if (transfer->options.get.via == XB_VIA_NVSHMEM &&
        (!is_plain_gpu_memory(to) || to.index != transfer->executor.index))
        return XB_UNAVAILABLE(checker, "NVSHMEM gets into the executor's own memory, which is G%d",
                              transfer->executor.index);
    return XB_OK;
}

static const char *exclusive_get(const struct xb_transfer *transfer)
{
    return transfer->options.get.via == XB_VIA_NVSHMEM ? "get through NVSHMEM" : NULL;
}

static xb_status check_pingpong_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor partner = transfer->options.pingpong.partner.executor;

    /* A partner that was never given is all zeros, so its sub-index of 0 gets it refused. */
    if (partner.sub_index != XB_NO_SUB_INDEX || transfer->executor.sub_index != XB_NO_SUB_INDEX ||
        !xb_executor_has(partner.kind, XB_CAP_COMPUTE))
        xb_error_set(error, XB_ERROR_INPUT,
                     "a ping-pong needs an executor and a partner, each like C0 or G1");
    else if (transfer->source_count != 1 || transfer->destination_count != 1)
        xb_error_set(error, XB_ERROR_INPUT,
                     "a ping-pong needs two flags: a source, which its partner stores, and a "
                     "destination");
    else
        return XB_OK;
    xb_error_hint(error, XB_PINGPONG_EXAMPLE
                  ", or {op: pingpong, executor: G0, partner: G1, src: G0, dst: G1}");
    return XB_ERROR_INPUT;
}

static xb_status check_pingpong(const struct xb_checker *checker,
                                const struct xb_transfer *transfer)
{
    const struct xb_executor partner = transfer->options.pingpong.partner.executor;

    if (xb_has_cpu_partner(transfer) && xb_executor_has(transfer->executor.kind, XB_CAP_THREADS) &&
        partner.index == transfer->executor.index &&
        checker->machine->nodes[partner.index].cpu_count < 2)
        return XB_UNAVAILABLE(checker, "both halves must run at once, but C%d has one CPU",
                              partner.index);
    return XB_OK;
}

static xb_status check_pin_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_pin_options *pin = &transfer->options.pin;
    const struct xb_memory memory = xb_transfer_endpoint(transfer, 0);
    const bool of_host = pin->method == XB_PIN_MLOCK || pin->method == XB_PIN_REGISTER;

    XB_TRY(check_one_memory(transfer, error));
    if (!xb_executor_has(transfer->executor.kind, XB_CAP_THREADS))
        return XB_FAIL(error, XB_ERROR_INPUT, "pinning is done by a CPU executor, such as C0");
    if (of_host ? !xb_memory_has(memory.kind, XB_MEMORY_IS_PAGEABLE) : !is_plain_gpu_memory(memory))
        return XB_FAIL(error, XB_ERROR_INPUT, "this method pins %s",
                       of_host ? "unpinned host memory, such as H0" : "GPU memory, such as G0");
    if (pin->allocator != XB_ALLOCATOR_MALLOC && pin->method != XB_PIN_DMABUF &&
        pin->method != XB_PIN_GDRCOPY)
        return XB_FAIL(error, XB_ERROR_INPUT, "only dmabuf and gdrcopy have a choice of allocator");
    if (pin->gpu != 0 && pin->method != XB_PIN_REGISTER)
        return XB_FAIL(error, XB_ERROR_INPUT, "only register has a choice of gpu");
    return XB_OK;
}

static xb_status check_pin(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_pin_options *pin = &transfer->options.pin;
    const struct xb_devices gpus =
        xb_count_devices(checker->machine, checker->settings, XB_DEVICE_GPU);

    if (pin->method == XB_PIN_REGISTER && pin->gpu >= gpus.visible)
        return xb_devices_refuse(&gpus, checker->error, "registration needs GPU %" PRId64 ", but ",
                                 pin->gpu);
    if (pin->method == XB_PIN_MLOCK &&
        (checker->settings->paging.locked || checker->settings->paging.kind >= XB_PAGES_2M))
        return XB_UNAVAILABLE(checker, "the mlock or pages setting has locked the memory already");
    return XB_OK;
}

/* The back end, GDRCopy and the helper process can each serve only one thread. */
static const char *exclusive_pin(const struct xb_transfer *transfer)
{
    return transfer->options.pin.method == XB_PIN_MLOCK ? NULL : "pin that involves a GPU";
}

static xb_status check_clocks_form(const struct xb_transfer *transfer, xb_error *error)
{
    if (transfer->options.clocks.blocks == 1)
        return XB_FAIL(error, XB_ERROR_INPUT, "clocks are compared between 2 blocks or more");
    return check_counter(transfer, error);
}

static xb_status check_clocks(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const struct xb_gpu *gpu = &checker->machine->gpus.gpus[transfer->executor.index];
    const uint32_t blocks = xb_clocks_blocks(&transfer->options.clocks, gpu);

    if (blocks > (uint32_t)gpu->compute_units)
        return XB_UNAVAILABLE(
            checker, "%" PRIu32 " blocks must run at once, but GPU %d has %d compute units", blocks,
            transfer->executor.index, gpu->compute_units);
    return XB_OK;
}

static xb_status check_blocks_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor executor = transfer->executor;
    const char *op = xb_op_name(transfer->op);

    if (!xb_executor_has(executor.kind, XB_CAP_DMA) && !xb_runs_compute_kernels(executor.kind))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                 "use D for a call for each block, B for one batched call, or G "
                                 "for a kernel",
                                 "%s cannot %s", xb_executor_class(executor.kind)->subject, op);
    if (executor.sub_index != XB_NO_SUB_INDEX)
        return XB_FAIL(error, XB_ERROR_INPUT, "the executor of a %s takes no sub-index", op);
    if (transfer->source_count != 1 || transfer->destination_count != 1)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "a %s needs one source and one destination, not %u and %u", op,
                       transfer->source_count, transfer->destination_count);
    if (xb_executor_has(executor.kind, XB_CAP_BATCHED) && transfer->sub_executors > 1 &&
        transfer->sub_executors < XB_ALL_SUB_EXECUTORS)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "each block is an item of the batch",
                                 "a batched %s has one sub-executor, not %u", op,
                                 transfer->sub_executors);
    return XB_OK;
}

static xb_status check_blocks(const struct xb_checker *checker, const struct xb_transfer *transfer)
{
    const uint64_t block_bytes = (uint64_t)transfer->options.blocks.block_bytes;
    const uint64_t bytes = transfer->bytes;
    xb_error *error = checker->error;

    if (bytes < block_bytes)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                                 "use a larger size, or a smaller block_bytes",
                                 "its size, %s, is less than one block of %s",
                                 xb_size_words(bytes).text, xb_size_words(block_bytes).text);
    if (bytes / block_bytes > XB_MAX_BLOCKS)
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_UNAVAILABLE, "use a smaller size, or a larger block_bytes",
            "a transfer can have at most %d blocks, but %s makes %" PRIu64 " blocks of %s",
            XB_MAX_BLOCKS, xb_size_words(bytes).text, bytes / block_bytes,
            xb_size_words(block_bytes).text);
    return XB_OK;
}

static const struct xb_op_rules rules[] = {
    [XB_OP_STREAM] = {.check_form = check_stream_form},
    [XB_OP_ACCESS] = {.check_form = check_access_form, .check = check_access},
    [XB_OP_CHASE] = {.single_sub_executor = true,
                     .check_form = check_chase_form,
                     .check = check_chase},
    [XB_OP_GET] = {.single_sub_executor = true,
                   .check_form = check_get_form,
                   .check = check_get,
                   .exclusive_name = exclusive_get},
    [XB_OP_PINGPONG] = {.single_sub_executor = true,
                        .check_form = check_pingpong_form,
                        .check = check_pingpong},
    [XB_OP_PIN] = {.single_sub_executor = true,
                   .needs_no_reach = true,
                   .check_form = check_pin_form,
                   .check = check_pin,
                   .exclusive_name = exclusive_pin},
    [XB_OP_LAUNCH] = {.check_form = check_counter},
    [XB_OP_CLOCKS] = {.single_sub_executor = true,
                      .check_form = check_clocks_form,
                      .check = check_clocks},
    [XB_OP_GATHER] = {.check_form = check_blocks_form, .check = check_blocks},
    [XB_OP_SCATTER] = {.check_form = check_blocks_form, .check = check_blocks},
    [XB_OP_LOAD] = {.check_form = xb_check_load_form, .check = xb_check_load},
    [XB_OP_COLLECTIVE] = {.single_sub_executor = true, .check_form = xb_check_collective_form},
};

_Static_assert(XB_COUNT(rules) == XB_OPS, "each op needs a row");

const struct xb_op_rules *xb_op_rules(enum xb_op op)
{
    return &rules[op];
}
