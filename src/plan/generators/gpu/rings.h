/* GPUs that are put in order by a stride, and then cut into rings of one size. */
#ifndef XB_PLAN_GENERATORS_GPU_RINGS_H
#define XB_PLAN_GENERATORS_GPU_RINGS_H

#include "base/stride.h"
#include "plan/generators/generator.h"

struct xb_gpu_rings {
    int gpus;
    int size; /* of each ring */
    int64_t stride;
    bool ring_of_one; /* "all" can be a lone GPU, which then sends to itself */
    int *order;       /* in the builder's arena */
};

/* Reads the inputs `ring_size` and `stride`, and `ring_of_one` if it is given. */
xb_status xb_gpu_rings_read(struct xb_test_builder *builder, int gpus, struct xb_gpu_rings *rings,
                            xb_error *error);

static inline bool xb_gpu_rings_fit(const struct xb_gpu_rings *rings)
{
    return rings->gpus >= rings->size && rings->gpus % rings->size == 0;
}

/* For rings that do not fit: commits the test as unavailable, with the reason. */
xb_status xb_gpu_rings_refuse(struct xb_test_builder *builder, const struct xb_gpu_rings *rings,
                              const char *name, xb_error *error);

/* The GPU that follows order[position] in its ring. */
static inline int xb_gpu_rings_successor(const struct xb_gpu_rings *rings, int position)
{
    return rings->order[position / rings->size * rings->size + (position + 1) % rings->size];
}

#endif
