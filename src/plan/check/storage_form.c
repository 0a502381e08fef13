/* The rules of memory S and executor F that hold on any machine. */
#include "plan/check/check.h"

xb_status xb_check_storage_form(const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor_class *class = xb_executor_class(transfer->executor.kind);
    const struct xb_position at = transfer->position;
    uint32_t on_storage = 0;

    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++)
        on_storage += xb_memory_on_storage(xb_transfer_endpoint(transfer, e).kind);
    if (xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO)) {
        if (on_storage == 1 && transfer->source_count == 1 && transfer->destination_count == 1)
            return XB_OK;
        return XB_FAIL_AT_WITH_HINT(
            error, at, "(S0->F0->C0) reads, and (C0->F0->S0) writes",
            "%s needs one source and one destination, of which one is storage (S)", class->subject);
    }
    if (on_storage > 0)
        return XB_FAIL_AT_WITH_HINT(error, at, "use executor F, as in (S0->F0->C0)",
                                    "%s cannot reach storage", class->subject);
    if (xb_has_io_options(transfer))
        return XB_FAIL_AT_WITH_HINT(error, at, "they belong to executor F",
                                    "%s has no request_bytes, queue_depth or io_order",
                                    class->subject);
    return XB_OK;
}

xb_status xb_check_storage_gpus(const struct xb_test *test, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        if (!xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO))
            continue;

        const struct xb_memory memory = xb_io_memory(transfer);

        if (xb_memory_on_gpu(memory.kind) && memory.index != transfer->executor.index)
            return XB_FAIL_AT_WITH_HINT(
                error, transfer->position,
                "F has the index of the memory's GPU, as in (S0->F1->G1) or (S0->F*->G*)",
                "executor %s cannot reach memory %s, which is on another GPU",
                xb_executor_name(transfer->executor).text,
                xb_spell_memory(memory, xb_letters_of(test->settings)).text);
    }
    return XB_OK;
}

uint32_t xb_storage_threads(const struct xb_settings *settings, const struct xb_transfer *transfer)
{
    const struct xb_storage_settings *storage = &settings->storage;
    const uint32_t count =
        transfer->sub_executors ? transfer->sub_executors : XB_MOST_SEARCHED_IO_THREADS;
    const bool may_use_library =
        xb_memory_stays_on_gpu(xb_io_memory(transfer).kind) && storage->gpu_io != XB_GPU_IO_STAGED;

    if (storage->engine != XB_IO_THREADS && !may_use_library)
        return count;
    return count * (uint32_t)xb_io_options_for(transfer->options.stream.io, storage->io, count,
                                               XB_IO_BLOCKING)
                       .queue_depth;
}
