/*
 * The healthcheck's tests that need several GPUs or NUMA nodes: each pair of GPUs, uploads from
 * remote nodes, and all GPUs at once. Plans call this generator `crowds`.
 */
#include "plan/generators/generator.h"

enum { MOST_BLOCKS_A_PAIR = 16 };

static struct xb_memory memory_of(int gpu)
{
    return (struct xb_memory){XB_MEMORY_DEVICE, gpu};
}

static void add_upload(struct xb_test_builder *builder, struct xb_memory from, int gpu,
                       const char *row)
{
    struct xb_transfer upload =
        xb_copy_transfer(from, xb_gpu_executor(true, gpu), memory_of(gpu), 1);

    upload.cell = xb_make_cell(builder, "gpus", row, xb_gpu_label(gpu).text, NULL);
    xb_add_transfer(builder, &upload);
}

static void add_pair(struct xb_test_builder *builder, int from, int to, uint32_t blocks,
                     const char *view)
{
    struct xb_transfer copy =
        xb_copy_transfer(memory_of(from), xb_gpu_executor(false, from), memory_of(to), blocks);

    copy.cell = xb_make_cell(builder, view, xb_gpu_label(from).text, xb_gpu_label(to).text, NULL);
    xb_add_transfer(builder, &copy);
}

/* These uploads show whether the node that is reported as nearest the GPU really is nearest. */
static xb_status add_remote_uploads(struct xb_test_builder *builder, int gpu, xb_error *error)
{
    const struct xb_machine *machine = builder->machine;

    for (int n = 0; n < builder->nodes; n++) {
        if (n == machine->gpu_node[gpu] || machine->nodes[n].cpu_count == 0 ||
            machine->nodes[n].memory_bytes == 0)
            continue;
        add_upload(builder, (struct xb_memory){XB_MEMORY_PINNED, n}, gpu,
                   XB_LABEL(builder, "From far node %d", n));
        XB_TRY(xb_commit_test(builder, XB_LABEL(builder, "node %d to GPU %d", n, gpu), error));
    }
    return XB_OK;
}

static xb_status add_together(struct xb_test_builder *builder, xb_error *error)
{
    const int units = builder->machine->gpus.gpus[0].compute_units;
    /* All of a GPU's transfers together must fit its compute units. */
    const int blocks = XB_LESSER(XB_GREATER(units / (builder->gpus - 1), 1), MOST_BLOCKS_A_PAIR);

    builder->test_template.partial = true;
    for (int gpu = 0; gpu < builder->gpus; gpu++)
        add_upload(builder, (struct xb_memory){XB_MEMORY_PINNED_NEAR_GPU, gpu}, gpu,
                   "From the host, all at once");
    XB_TRY(xb_commit_test(builder, "host to all", error));
    for (int pair = 0; pair < builder->gpus * builder->gpus; pair++)
        if (pair / builder->gpus != pair % builder->gpus)
            add_pair(builder, pair / builder->gpus, pair % builder->gpus, (uint32_t)blocks,
                     "pairs");
    return xb_commit_test(builder, "all to all", error);
}

xb_status xb_generate_concurrent(struct xb_test_builder *builder, xb_error *error)
{
    XB_TRY(xb_refuse_size_sweep(builder, error));
    for (int from = 0; from < builder->gpus; from++) {
        XB_TRY(add_remote_uploads(builder, from, error));
        for (int to = 0; to < builder->gpus; to++) {
            if (to == from)
                continue;
            add_pair(builder, from, to, XB_ALL_SUB_EXECUTORS, "peers");
            XB_TRY(xb_commit_test(builder, XB_LABEL(builder, "GPU %d to GPU %d", from, to), error));
        }
    }
    return builder->gpus > 1 ? add_together(builder, error) : XB_OK;
}
