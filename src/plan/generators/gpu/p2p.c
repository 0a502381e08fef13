/* A copy between each ordered pair of NUMA nodes and GPUs: alone, then beside the copy back. */
#include "plan/check/check.h"
#include "plan/generators/inputs.h"

struct p2p {
    int nodes; /* devices below this number are NUMA nodes, and the GPUs follow */
    enum xb_passes passes;
    bool dma;
    bool bulk;
    enum xb_executor_kind copier; /* of the GPUs */
    bool remote_read;
    uint32_t threads;
    uint32_t gpu_sub_executors;
    enum xb_memory_kind gpu_memory;
    enum xb_memory_kind host_memory;
};

static const struct xb_generator_input inputs[] = {
    {"mode", XB_INPUT_CHOICE, XB_INTO(struct p2p, passes), .words = xb_pass_words},
    {"dma", XB_INPUT_SWITCH, XB_INTO(struct p2p, dma)},
    {"bulk", XB_INPUT_SWITCH, XB_INTO(struct p2p, bulk), .is_optional = true},
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct p2p, remote_read)},
    {"cpu_sub_executors", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct p2p, threads)},
    {"gpu_sub_executors", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct p2p, gpu_sub_executors)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct p2p, gpu_memory)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct p2p, gpu_memory)},
    {"cpu_memory", XB_INPUT_HOST_MEMORY, XB_INTO(struct p2p, host_memory)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct p2p, host_memory)},
    {0},
};

static struct xb_memory memory_of(const struct p2p *p2p, int device)
{
    return device < p2p->nodes ? (struct xb_memory){p2p->host_memory, device}
                               : (struct xb_memory){p2p->gpu_memory, device - p2p->nodes};
}

static struct xb_name name_of(const struct p2p *p2p, int device)
{
    struct xb_name name;

    xb_format(name.text, sizeof name.text, "%c%d", device < p2p->nodes ? 'C' : 'G',
              memory_of(p2p, device).index);
    return name;
}

/* The group that a view's summary counts the pair under, such as "CPU->GPU". */
static const char *group_of(struct xb_test_builder *builder, int from, const char *arrow, int to)
{
    const char *here = from < builder->nodes ? "CPU" : "GPU";

    if (from == to)
        return XB_LABEL(builder, "within a %s", here);
    return XB_LABEL(builder, "%s%s%s", here, arrow, to < builder->nodes ? "CPU" : "GPU");
}

/* A mapping through GDRCopy or DMA-BUF does not count, since it is far slower than the link. */
static bool can_execute(const struct xb_machine *machine, struct xb_executor executor,
                        struct xb_memory memory)
{
    xb_error ignored;

    if (xb_executor_on(executor.kind, XB_DEVICE_NODE) && xb_memory_stays_on_gpu(memory.kind))
        return machine->gpus.gpus[memory.index].host_accessible;
    return xb_check_reach(machine, executor, memory, XB_OWN_LETTERS, &ignored) == XB_OK;
}

static struct xb_executor usual_executor(const struct p2p *p2p, int from, int to)
{
    const int device = p2p->remote_read ? to : from;

    return device < p2p->nodes
               ? (struct xb_executor){XB_EXECUTOR_CPU, device, XB_NO_SUB_INDEX}
               : (struct xb_executor){p2p->copier, device - p2p->nodes, XB_NO_SUB_INDEX};
}

/*
 * Whether DMA must replace the usual executor between the host and a GPU, because that executor
 * cannot address both memories. TransferBench's dialect shows N/A for such a pair instead.
 */
static bool needs_dma(const struct xb_test_builder *builder, const struct p2p *p2p, int from,
                      int to)
{
    const struct xb_machine *machine = builder->machine;
    const struct xb_executor executor = usual_executor(p2p, from, to);

    return (from < p2p->nodes) != (to < p2p->nodes) &&
           !xb_dialect_of(builder->settings)->never_substitutes &&
           !(can_execute(machine, executor, memory_of(p2p, from)) &&
             can_execute(machine, executor, memory_of(p2p, to)));
}

static void add_copy(struct xb_test_builder *builder, const struct p2p *p2p, int from, int to,
                     bool by_dma, struct xb_cell *cell)
{
    const struct xb_executor usual = usual_executor(p2p, from, to);
    struct xb_transfer copy = xb_copy_transfer(
        memory_of(p2p, from), usual, memory_of(p2p, to),
        xb_executor_has(usual.kind, XB_CAP_THREADS) ? p2p->threads : p2p->gpu_sub_executors);

    if (by_dma && !xb_executor_has(usual.kind, XB_CAP_DMA)) {
        copy.executor = xb_gpu_executor(true, XB_GREATER(from, to) - p2p->nodes);
        copy.sub_executors = 1;
        if (cell)
            cell->note =
                "Copied by the GPU's DMA, since one side cannot address the other's memory";
    }
    copy.cell = cell;
    xb_add_transfer(builder, &copy);
}

static xb_status add_one_way(struct xb_test_builder *builder, const struct p2p *p2p, int from,
                             int to, xb_error *error)
{
    const struct xb_name here = name_of(p2p, from);
    const struct xb_name there = name_of(p2p, to);

    add_copy(
        builder, p2p, from, to, needs_dma(builder, p2p, from, to),
        xb_make_cell(builder, "one_way", here.text, there.text, group_of(builder, from, "->", to)));
    return xb_commit_test(builder, XB_LABEL(builder, "%s -> %s", here.text, there.text), error);
}

static struct xb_cell *two_way_cell(struct xb_test_builder *builder, const struct p2p *p2p,
                                    int from, const char *arrow, int to, const char *group)
{
    return xb_make_cell(builder, "two_way",
                        XB_LABEL(builder, "%s %s", name_of(p2p, from).text, arrow),
                        name_of(p2p, to).text, group);
}

static xb_status add_two_way(struct xb_test_builder *builder, const struct p2p *p2p, int here,
                             int there, xb_error *error)
{
    const char *sums = group_of(builder, XB_LESSER(here, there), "<->", XB_GREATER(here, there));
    struct xb_cell *sum = two_way_cell(builder, p2p, here, "<->", there, sums);
    /* A kernel's writes to the host would starve DMA the other way, so both go by DMA. */
    const bool by_dma =
        needs_dma(builder, p2p, here, there) || needs_dma(builder, p2p, there, here);
    const char *name =
        XB_LABEL(builder, "%s <-> %s", name_of(p2p, here).text, name_of(p2p, there).text);

    add_copy(builder, p2p, here, there, by_dma,
             two_way_cell(builder, p2p, here, "->", there, group_of(builder, here, "->", there)));
    add_copy(builder, p2p, there, here, by_dma,
             two_way_cell(builder, p2p, here, "<-", there, group_of(builder, there, "->", here)));
    if (sum)
        sum->figure = XB_FIGURE_SUM;
    xb_add_test_cell(builder, sum);
    if (here == there)
        return xb_commit_skipped(builder, name, "a two-way copy needs two devices", error);
    return xb_commit_test(builder, name, error);
}

xb_status xb_generate_p2p(struct xb_test_builder *builder, xb_error *error)
{
    struct p2p p2p = {.nodes = builder->nodes};
    const int devices = p2p.nodes + builder->gpus;

    XB_TRY(xb_read_inputs(builder, inputs, &p2p, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    p2p.copier = xb_choose_copier(builder, p2p.dma, p2p.bulk);
    if (devices == 0)
        return xb_commit_unavailable(builder, "device pairs",
                                     "there is no GPU to use, and NUM_CPU_DEVICES is 0", error);
    for (int pair = 0; p2p.passes != XB_TWO_WAY && pair < devices * devices; pair++)
        XB_TRY(add_one_way(builder, &p2p, pair / devices, pair % devices, error));
    XB_TRY(xb_saturate_later_tests(builder, error));
    for (int pair = 0; p2p.passes != XB_ONE_WAY && pair < devices * devices; pair++)
        XB_TRY(add_two_way(builder, &p2p, pair / devices, pair % devices, error));
    return XB_OK;
}
