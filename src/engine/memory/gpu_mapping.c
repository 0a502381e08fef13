/* Mapping GPU memory for CPUs, by GDRCopy or as a DMA-BUF. */
#include <stdlib.h>

#include "base/array.h"
#include "engine/memory/pool.h"

size_t xb_gpu_mapping_slack(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            struct xb_memory memory)
{
    const bool for_cpu =
        xb_executor_has(transfer->executor.kind, XB_CAP_THREADS) || xb_has_cpu_partner(transfer);

    if (!for_cpu || !xb_memory_stays_on_gpu(memory.kind) ||
        machine->gpus.gpus[memory.index].host_accessible)
        return 0;
    return 2 * XB_GPU_PAGE_BYTES;
}

xb_status xb_gpu_mapping_open(struct xb_gpu_mappings *mappings, const struct xb_pool *pool,
                              const struct xb_buffer *buffer, struct xb_region *region,
                              struct xb_notes *notes, xb_error *error)
{
    const bool by_gdrcopy = pool->machine->gpus.gpus[buffer->memory.index].maps_by_gdrcopy;
    const size_t lead = (0 - (uintptr_t)buffer->data) % XB_GPU_PAGE_BYTES;
    const struct xb_pin_request request = {
        .method = by_gdrcopy ? XB_PIN_GDRCOPY : XB_PIN_DMABUF,
        .gpu = buffer->memory.index,
        .data = (char *)buffer->data + lead,
        .bytes = (buffer->bytes - lead) / XB_GPU_PAGE_BYTES * XB_GPU_PAGE_BYTES,
    };
    double step_ns[XB_MAX_STEPS];
    struct xb_pin_sequence sequence;

    XB_TRY(xb_plugin_require(pool->plugin, XB_PLUGIN_PINNING, error));
    if (!XB_RESERVE(mappings->sequences, mappings->capacity, mappings->count + 1))
        return XB_OUT_OF_MEMORY(error);
    XB_TRY(pool->plugin->ops->pinning->open_sequence(pool->plugin->backend, &request, &sequence,
                                                     error));
    if (xb_pin_setup(&sequence, step_ns, error) != XB_OK) {
        sequence.close(sequence.context);
        xb_error_prefix(error, "cannot map %s for the CPUs",
                        xb_spell_memory(buffer->memory, pool->letters).text);
        return error->status;
    }
    mappings->sequences[mappings->count++] = sequence;
    region->data = request.data;
    region->cpu_data = sequence.view(sequence.context);
    xb_note(notes, "CPUs reach GPU memory through a %s mapping, which is slow to read",
            by_gdrcopy ? "GDRCopy" : "DMA-BUF");
    return XB_OK;
}

void xb_gpu_mappings_close(struct xb_gpu_mappings *mappings)
{
    double step_ns[XB_MAX_STEPS];
    xb_error ignored;

    for (size_t m = 0; m < mappings->count; m++) {
        xb_pin_teardown(&mappings->sequences[m], step_ns, &ignored);
        mappings->sequences[m].close(mappings->sequences[m].context);
    }
    free(mappings->sequences);
    *mappings = (struct xb_gpu_mappings){0};
}
