/* The healthcheck's tests of each GPU's memory besides its copy: a read, a write and a sum. */
#include "plan/generators/inputs.h"

static const struct work {
    const char *row;
    uint32_t sources;
    uint32_t destinations;
} works[] = {{"Read within it", 1, 0}, {"Write within it", 0, 1}, {"Add within it", 2, 1}};

struct memory_checks {
    bool all;
};

static const struct xb_generator_input inputs[] = {
    {"memory_checks", XB_INPUT_CHOICE, XB_INTO(struct memory_checks, all),
     XB_ROW_WORDS({"copy", false}, {"all", true})},
    {0},
};

static xb_status add_test(struct xb_test_builder *builder, const struct work *work, int gpu,
                          xb_error *error)
{
    const struct xb_memory memory = {XB_MEMORY_DEVICE, gpu};
    struct xb_transfer transfer =
        xb_copy_transfer(memory, xb_gpu_executor(false, gpu), memory, XB_ALL_SUB_EXECUTORS);

    xb_pair_mode_apply((struct xb_pair_mode){work->sources, work->destinations}, &transfer);
    /* A lone buffer gets the traffic of a copy, so that start-up time and caches count no more. */
    if (work->sources + work->destinations == 1)
        transfer.bytes = 2 * (uint64_t)builder->settings->size;
    transfer.name = XB_MEMORY_CHECK_NAME;
    transfer.cell = xb_make_cell(builder, "gpus", work->row, xb_gpu_label(gpu).text, NULL);
    xb_add_transfer(builder, &transfer);
    return xb_commit_test(builder, NULL, error);
}

xb_status xb_generate_memory_checks(struct xb_test_builder *builder, xb_error *error)
{
    struct memory_checks checks = {0};

    XB_TRY(xb_read_inputs(builder, inputs, &checks, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    for (size_t w = 0; checks.all && w < XB_COUNT(works); w++)
        for (int gpu = 0; gpu < builder->gpus; gpu++)
            XB_TRY(add_test(builder, &works[w], gpu, error));
    return XB_OK;
}
