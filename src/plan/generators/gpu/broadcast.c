/* One GPU to all the others as a single transfer: by DMA, by batched DMA and by kernel. */
#include "base/number.h"
#include "plan/generators/inputs.h"
#include "plan/generators/test_builder.h"
#include "plan/size_sweep.h"

enum { LABEL_BYTES = 80 };

struct broadcast {
    int root;
    bool local; /* the root is a destination too */
    enum xb_memory_kind memory;
    struct xb_input_list items;
    struct xb_input_list blocks;
};

static xb_status read_inputs(struct xb_test_builder *builder, struct broadcast *broadcast,
                             xb_error *error)
{
    const struct xb_scope *scope = builder->scope;
    int64_t root;

    XB_TRY(xb_input_integer(scope, "gpu", 0, XB_MAX_GPUS - 1, &root, error));
    broadcast->root = (int)root;
    XB_TRY(xb_input_switch(scope, "local", &broadcast->local, error));
    XB_TRY(xb_input_memory(scope, "gpu_memory", false, &broadcast->memory, error));
    XB_TRY(xb_input_list(scope, "item_counts", &builder->arena, &broadcast->items, error));
    return xb_input_list(scope, "block_counts", &builder->arena, &broadcast->blocks, error);
}

static xb_status add_cell(struct xb_test_builder *builder, const struct xb_transfer *copy,
                          const char *column, xb_error *error)
{
    const struct xb_number_text size = xb_size_token(copy->bytes);
    char name[2 * LABEL_BYTES];

    xb_add_transfer(builder, copy);
    xb_add_test_cell(builder, xb_make_cell(builder, "sizes", size.text, column, NULL));
    return xb_commit_test(builder, xb_format(name, sizeof name, "%s by %s", size.text, column),
                          error);
}

static xb_status add_counts(struct xb_test_builder *builder, struct xb_transfer copy,
                            struct xb_input_list counts, const char *label, xb_error *error)
{
    for (size_t c = 0; c < counts.count; c++) {
        const struct xb_scope *item = &counts.items[c];
        char column[LABEL_BYTES];

        if (xb_input_is(item, item->name, "none"))
            continue;
        XB_TRY(xb_input_count(item, item->name, &copy.sub_executors, error));
        xb_format(column, sizeof column, "%s(%s)", label, item->value);
        XB_TRY(add_cell(builder, &copy, column, error));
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
    XB_TRY(add_cell(builder, &copy, "DMA", error));
    copy.executor.kind = XB_EXECUTOR_BATCH;
    XB_TRY(add_counts(builder, copy, broadcast->items, "BMA", error));
    copy.executor.kind = XB_EXECUTOR_GPU;
    return add_counts(builder, copy, broadcast->blocks, "GFX", error);
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *settings = builder->settings;
    struct broadcast broadcast;
    char reason[LABEL_BYTES];

    XB_TRY(read_inputs(builder, &broadcast, error));

    const int needed = XB_GREATER(broadcast.root + 1, broadcast.local ? 1 : 2);

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, "broadcast", needed, error);
    if (builder->gpus - (broadcast.local ? 0 : 1) > XB_MAX_ENDPOINTS) {
        xb_format(reason, sizeof reason,
                  "a transfer can have at most %d destinations: lower NUM_GPU_DEVICES",
                  XB_MAX_ENDPOINTS);
        return xb_commit_unavailable(builder, "broadcast", reason, error);
    }
    if (settings->size > 0)
        return add_row(builder, &broadcast, (uint64_t)settings->size, error);
    for (uint64_t bytes = xb_sweep_first(settings); bytes <= xb_sweep_last(settings);
         bytes = xb_sweep_next(settings, bytes))
        XB_TRY(add_row(builder, &broadcast, bytes, error));
    return XB_OK;
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_broadcast_generator = {"broadcast", generate};
