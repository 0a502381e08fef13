/* One GPU copies to all the others in a single transfer: by DMA, batched DMA and kernel. */
#include "plan/generators/inputs.h"

enum { NO_TEST = -1 };

struct broadcast {
    int root;
    bool local; /* the root is a destination too */
    enum xb_memory_kind memory;
    struct xb_input_list items;
    struct xb_input_list blocks;
};

static const struct xb_generator_input inputs[] = {
    {"gpu", XB_INPUT_INTEGER, XB_INTO(struct broadcast, root), .max = XB_MAX_GPUS - 1},
    {"local", XB_INPUT_SWITCH, XB_INTO(struct broadcast, local)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct broadcast, memory)},
    {"item_counts", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct broadcast, items), .is_list = true,
     XB_ROW_WORDS({"none", NO_TEST})},
    {"block_counts", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct broadcast, blocks), .is_list = true,
     XB_ROW_WORDS({"none", NO_TEST})},
    {0},
};

static xb_status add_test(struct xb_test_builder *builder, const struct xb_transfer *copy,
                          const char *column, xb_error *error)
{
    const struct xb_number_text size = xb_size_token(copy->bytes);

    xb_add_transfer(builder, copy);
    xb_add_test_cell(builder, xb_make_cell(builder, "sizes", size.text, column, NULL));
    return xb_commit_test(builder, XB_LABEL(builder, "%s by %s", size.text, column), error);
}

static xb_status add_counts(struct xb_test_builder *builder, struct xb_transfer copy,
                            struct xb_input_list counts, const char *label, xb_error *error)
{
    for (size_t c = 0; c < counts.count; c++) {
        const struct xb_input_item *item = &counts.items[c];

        if (item->value == NO_TEST)
            continue;
        copy.sub_executors = (uint32_t)item->value;
        XB_TRY(add_test(builder, &copy, XB_LABEL(builder, "%s(%s)", label, item->text), error));
    }
    return XB_OK;
}

static xb_status add_row(struct xb_test_builder *builder, const struct broadcast *broadcast,
                         uint64_t bytes, xb_error *error)
{
    struct xb_transfer copy = {
        .executor = xb_gpu_executor(true, broadcast->root),
        .sub_executors = 1,
        .sources = {{broadcast->memory, broadcast->root}},
        .source_count = 1,
        .bytes = bytes,
    };

    for (int gpu = 0; gpu < builder->gpus; gpu++)
        if (broadcast->local || gpu != broadcast->root)
            copy.destinations[copy.destination_count++] =
                (struct xb_memory){broadcast->memory, gpu};
    XB_TRY(add_test(builder, &copy, "DMA", error));
    copy.executor.kind = XB_EXECUTOR_BATCH;
    XB_TRY(add_counts(builder, copy, broadcast->items, "BMA", error));
    copy.executor.kind = XB_EXECUTOR_GPU;
    return add_counts(builder, copy, broadcast->blocks, "GFX", error);
}

xb_status xb_generate_broadcast(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *settings = builder->settings;
    struct broadcast broadcast;

    XB_TRY(xb_read_inputs(builder, inputs, &broadcast, error));

    const int needed = XB_GREATER(broadcast.root + 1, broadcast.local ? 1 : 2);

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, "broadcast", needed, error);
    if (builder->gpus - (broadcast.local ? 0 : 1) > XB_MAX_ENDPOINTS)
        return xb_commit_unavailable(
            builder, "broadcast",
            XB_LABEL(builder, "a transfer can have at most %d destinations: lower NUM_GPU_DEVICES",
                     XB_MAX_ENDPOINTS),
            error);
    if (settings->size > 0)
        return add_row(builder, &broadcast, (uint64_t)settings->size, error);
    for (uint64_t bytes = xb_sweep_first(settings); bytes <= xb_sweep_last(settings);
         bytes = xb_sweep_next(settings, bytes))
        XB_TRY(add_row(builder, &broadcast, bytes, error));
    return XB_OK;
}
