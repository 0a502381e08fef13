/* GPU memory that a CPU executor can reach only once it has been mapped for it. */
#ifndef XB_ENGINE_MEMORY_GPU_MAPPING_H
#define XB_ENGINE_MEMORY_GPU_MAPPING_H

#include "engine/memory/pool.h"
#include "model/transfer.h"

/* Starts zeroed. */
struct xb_gpu_mappings {
    struct xb_pin_sequence *sequences;
    size_t count;
    size_t capacity;
};

/* Returns the extra bytes that mapping a buffer in whole pages takes; 0 if it is not mapped. */
size_t xb_gpu_mapping_slack(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            struct xb_memory memory);

/* Maps the whole pages of such a buffer of the pool, and points the region at the first. */
xb_status xb_gpu_mapping_open(struct xb_gpu_mappings *mappings, const struct xb_pool *pool,
                              const struct xb_buffer *buffer, struct xb_region *region,
                              struct xb_notes *notes, xb_error *error);
void xb_gpu_mappings_close(struct xb_gpu_mappings *mappings);

#endif
