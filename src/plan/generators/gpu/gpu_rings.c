#include "plan/generators/gpu/gpu_rings.h"

#include "plan/generators/inputs.h"

void xb_order_by_stride(int *order, int count, int64_t stride)
{
    const int step = (int)((stride % count + count) % count);
    int start = 0;
    int next = 0;

    for (int position = 0; position < count; position++) {
        order[position] = next;
        next = (next + step) % count;
        if (next == start)
            next = ++start;
    }
}

xb_status xb_gpu_rings_read(struct xb_test_builder *builder, int gpus, struct xb_gpu_rings *rings,
                            xb_error *error)
{
    int64_t size = XB_GREATER(gpus, 2);
    int64_t stride;

    if (!xb_input_is(builder->scope, "ring_size", "all"))
        XB_TRY(xb_input_integer(builder->scope, "ring_size", 1, INT32_MAX, &size, error));
    XB_TRY(xb_input_integer(builder->scope, "stride", -INT32_MAX, INT32_MAX, &stride, error));
    *rings = (struct xb_gpu_rings){.gpus = gpus, .size = (int)size};
    if (gpus == 0)
        return XB_OK;
    rings->order = xb_arena_alloc(&builder->arena, (size_t)gpus, sizeof *rings->order);
    if (!rings->order)
        return XB_OUT_OF_MEMORY(error);
    xb_order_by_stride(rings->order, gpus, stride);
    return XB_OK;
}

xb_status xb_gpu_rings_refuse(struct xb_test_builder *builder, const struct xb_gpu_rings *rings,
                              const char *name, xb_error *error)
{
    char reason[80];

    if (rings->gpus < rings->size)
        return xb_commit_too_few_gpus(builder, name, rings->size, error);
    xb_format(reason, sizeof reason, "%d GPUs do not divide into rings of %d", rings->gpus,
              rings->size);
    return xb_commit_unavailable(builder, name, reason, error);
}
