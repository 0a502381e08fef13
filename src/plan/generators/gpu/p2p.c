/* A copy between each ordered pair of devices: alone, then beside the copy back. */
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "plan/generators/gpu/contention.h"
#include "plan/generators/inputs.h"

enum ways { BOTH_PASSES, ONE_WAY, TWO_WAY };
enum { LABEL_BYTES = 80 };

/* Devices are numbered through the NUMA nodes, then the GPUs. */
struct p2p {
    int nodes;
    int ways; /* enum ways */
    bool dma;
    bool remote_read;
    uint32_t threads;
    uint32_t gpu_sub_executors;
    enum xb_memory_kind host_memory;
    enum xb_memory_kind gpu_memory;
};

static xb_status read_inputs(const struct xb_scope *scope, struct p2p *p2p, xb_error *error)
{
    static const char *const ways[] = {"both", "one_way", "two_way", NULL};
    bool fine_grain;

    XB_TRY(xb_input_choice(scope, "mode", ways, &p2p->ways, error));
    XB_TRY(xb_input_switch(scope, "dma", &p2p->dma, error));
    XB_TRY(xb_input_switch(scope, "remote_read", &p2p->remote_read, error));
    XB_TRY(xb_input_count(scope, "cpu_sub_executors", &p2p->threads, error));
    XB_TRY(xb_input_count(scope, "gpu_sub_executors", &p2p->gpu_sub_executors, error));
    XB_TRY(xb_input_gpu_memory(scope, &p2p->gpu_memory, error));
    XB_TRY(xb_input_memory(scope, "cpu_memory", true, &p2p->host_memory, error));
    XB_TRY(xb_input_switch(scope, "fine_grain", &fine_grain, error));
    if (fine_grain && p2p->host_memory == XB_MEMORY_PINNED)
        p2p->host_memory = XB_MEMORY_PINNED_COHERENT;
    return XB_OK;
}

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

/* "CPU->GPU" */
static struct xb_name group_of(const struct p2p *p2p, int from, const char *arrow, int to)
{
    const char *here = from < p2p->nodes ? "CPU" : "GPU";
    struct xb_name group;

    if (from == to)
        xb_format(group.text, sizeof group.text, "within a %s", here);
    else
        xb_format(group.text, sizeof group.text, "%s%s%s", here, arrow,
                  to < p2p->nodes ? "CPU" : "GPU");
    return group;
}

/* A mapping through GDRCopy or DMA-BUF does not count, since it is far slower than the link. */
static bool can_execute(const struct xb_machine *machine, struct xb_executor executor,
                        struct xb_memory memory)
{
    xb_error ignored;

    if (executor.kind == XB_EXECUTOR_CPU && memory.kind != XB_MEMORY_MANAGED &&
        xb_memory_on_gpu(memory.kind))
        return machine->gpus.gpus[memory.index].host_accessible;
    return xb_check_reach(machine, executor, memory, &ignored) == XB_OK;
}

static struct xb_executor usual_executor(const struct p2p *p2p, int from, int to)
{
    const int worker = p2p->remote_read ? to : from;

    return worker < p2p->nodes ? (struct xb_executor){XB_EXECUTOR_CPU, worker, XB_NO_SUB_INDEX}
                               : xb_gpu_executor(p2p->dma, worker - p2p->nodes);
}

/* Between the host and a GPU, DMA stands in. TransferBench's dialect shows N/A there instead. */
static bool needs_dma(const struct xb_test_builder *builder, const struct p2p *p2p, int from,
                      int to)
{
    const struct xb_machine *machine = builder->plan_builder->machine;
    const struct xb_executor executor = usual_executor(p2p, from, to);

    return (from < p2p->nodes) != (to < p2p->nodes) &&
           builder->settings->dialect != XB_DIALECT_TRANSFERBENCH &&
           !(can_execute(machine, executor, memory_of(p2p, from)) &&
             can_execute(machine, executor, memory_of(p2p, to)));
}

static void add_copy(struct xb_test_builder *builder, const struct p2p *p2p, int from, int to,
                     bool by_dma, struct xb_cell *cell)
{
    const struct xb_executor usual = usual_executor(p2p, from, to);
    struct xb_transfer copy =
        xb_copy_transfer(memory_of(p2p, from), usual, memory_of(p2p, to),
                         usual.kind == XB_EXECUTOR_CPU ? p2p->threads : p2p->gpu_sub_executors);

    if (by_dma && usual.kind != XB_EXECUTOR_DMA) {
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
    char name[LABEL_BYTES];

    add_copy(builder, p2p, from, to, needs_dma(builder, p2p, from, to),
             xb_make_cell(builder, "one_way", here.text, there.text,
                          group_of(p2p, from, "->", to).text));
    return xb_commit_test(builder, xb_format(name, sizeof name, "%s -> %s", here.text, there.text),
                          error);
}

static struct xb_cell *two_way_cell(struct xb_test_builder *builder, const struct p2p *p2p,
                                    int from, const char *arrow, int to, struct xb_name group)
{
    char row[LABEL_BYTES];

    xb_format(row, sizeof row, "%s %s", name_of(p2p, from).text, arrow);
    return xb_make_cell(builder, "two_way", row, name_of(p2p, to).text, group.text);
}

static xb_status add_two_way(struct xb_test_builder *builder, const struct p2p *p2p, int here,
                             int there, xb_error *error)
{
    const struct xb_name sums =
        group_of(p2p, XB_LESSER(here, there), "<->", XB_GREATER(here, there));
    struct xb_cell *sum = two_way_cell(builder, p2p, here, "<->", there, sums);
    /* A kernel's writes to the host would starve DMA the other way, so both go by DMA. */
    const bool by_dma =
        needs_dma(builder, p2p, here, there) || needs_dma(builder, p2p, there, here);
    char name[LABEL_BYTES];

    add_copy(builder, p2p, here, there, by_dma,
             two_way_cell(builder, p2p, here, "->", there, group_of(p2p, here, "->", there)));
    add_copy(builder, p2p, there, here, by_dma,
             two_way_cell(builder, p2p, here, "<-", there, group_of(p2p, there, "->", here)));
    if (sum)
        sum->figure = XB_FIGURE_SUM;
    xb_add_test_cell(builder, sum);
    xb_format(name, sizeof name, "%s <-> %s", name_of(p2p, here).text, name_of(p2p, there).text);
    if (here == there)
        return xb_commit_skipped(builder, name, "a two-way copy needs two devices", error);
    return xb_commit_test(builder, name, error);
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    struct p2p p2p = {
        .nodes = xb_devices_of(builder->plan_builder->machine, builder->settings, false).visible,
    };
    const int devices = p2p.nodes + builder->gpus;

    XB_TRY(read_inputs(builder->scope, &p2p, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    if (devices == 0)
        return xb_commit_unavailable(builder, "device pairs",
                                     "there is no GPU to use, and NUM_CPU_DEVICES is 0", error);
    for (int pair = 0; p2p.ways != TWO_WAY && pair < devices * devices; pair++)
        XB_TRY(add_one_way(builder, &p2p, pair / devices, pair % devices, error));
    XB_TRY(xb_saturate_later_tests(builder, error));
    for (int pair = 0; p2p.ways != ONE_WAY && pair < devices * devices; pair++)
        XB_TRY(add_two_way(builder, &p2p, pair / devices, pair % devices, error));
    return XB_OK;
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_p2p_generator = {"p2p", generate};
