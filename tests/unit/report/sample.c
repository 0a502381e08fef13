#include "sample.h"

#include "engine/test_result.h"
#include "plan/plan.h"
#include "unit.h"

static void describe_nodes(struct xb_machine *machine)
{
    static const struct xb_cpu cpus[] = {
        {.id = 0, .core = 0, .cache = 0, .cache_bytes = 32 << 20},
        {.id = 8, .core = 2, .cache = 1, .cache_bytes = 32 << 20},
        {.id = 1, .core = 1, .cache = 0, .cache_bytes = 32 << 20},
        {.id = 2, .core = 0, .cache = 0, .cache_bytes = 32 << 20},
    };
    static const int distances[2][2] = {{10, 21}, {22, 10}};
    const struct xb_node nodes[] = {
        {.id = 0,
         .memory_bytes = UINT64_C(64) << 30,
         .core_count = 3,
         .cpu_count = 4,
         .cpus = cpus,
         .distances = distances[0]},
        {.id = 4, .memory_bytes = UINT64_C(16) << 30, .distances = distances[1]},
    };

    machine->node_count = 2;
    machine->nodes = xb_arena_copy(&machine->arena, nodes, 2, sizeof *nodes);
    require(machine->nodes);
}

static void describe_gpus(struct xb_machine *machine)
{
    struct xb_gpu_set *set = &machine->gpus;

    xb_format(set->backend, sizeof set->backend, "cuda");
    xb_format(set->runtime, sizeof set->runtime, "12.4");
    set->count = 2;
    set->gpus[0] = (struct xb_gpu){"Model X",
                                   "sm_90",
                                   "0000:1b:00.0",
                                   .compute_units = 132,
                                   .memory_bytes = UINT64_C(80) << 30,
                                   .pcie_generation = 5,
                                   .pcie_lanes = 16};
    set->gpus[1] = (struct xb_gpu){"Model X", .physical = 1, .compute_units = 132};
    set->links[0][1] =
        (struct xb_link){XB_LINK_NVLINK, .hops = 1, .count = 18, .peer_access = true};
    set->links[1][0] = (struct xb_link){XB_LINK_PCIE, .hops = 2};
    machine->gpu_node[1] = 1;
}

struct xb_result *sample_result(enum xb_result_kind kind)
{
    struct xb_result *result = NULL;
    xb_error error;

    require(xb_result_create(kind, NULL, NULL, &result, &error) == XB_OK);
    result->version = "1.2.3";
    result->elapsed_s = 1.5;
    result->machine = calloc(1, sizeof *result->machine);
    require(result->machine);
    xb_format(result->machine->host, sizeof result->machine->host, "node7");
    xb_format(result->machine->cpu_model, sizeof result->machine->cpu_model, "Model C");
    describe_nodes(result->machine);
    describe_gpus(result->machine);
    return result;
}

struct xb_test_result *sample_add_test(struct xb_result *result, const char *name, size_t count)
{
    const struct xb_memory c0 = {XB_MEMORY_PINNED, 0};
    const struct xb_memory g0 = {XB_MEMORY_DEVICE, 0};
    const struct xb_memory g1 = {XB_MEMORY_DEVICE, 1};
    const struct xb_executor cpu = {XB_EXECUTOR_CPU, 0, XB_NO_SUB_INDEX};
    const struct xb_executor gpu = {XB_EXECUTOR_GPU, 0, XB_NO_SUB_INDEX};
    const struct xb_transfer transfers[] = {
        {.executor = gpu,
         .sub_executors = 4,
         .source_count = 1,
         .sources = {g0},
         .destination_count = 1,
         .destinations = {g1},
         .bytes = 1 << 20},
        {.executor = gpu,
         .sub_executors = 1,
         .source_count = 2,
         .sources = {g0, g1},
         .bytes = 1 << 20},
        {.executor = cpu,
         .sub_executors = 2,
         .source_count = 1,
         .sources = {c0},
         .destination_count = 1,
         .destinations = {c0},
         .bytes = 1 << 20},
    };
    const struct xb_test test = {.name = name, .transfers = transfers, .transfer_count = count};
    struct xb_test_result *row = xb_result_add_test(result, &test);

    require(row);
    return row;
}

static void set_times(struct xb_result *result, struct xb_measure *measure, double unit_ns)
{
    static const double multiples[] = {3, 1, 2, 5, 4};
    struct xb_series series = {0};

    for (size_t s = 0; s < XB_COUNT(multiples); s++)
        require(xb_series_add(&series, multiples[s] * unit_ns));
    require(xb_measure_set(measure, &series, &result->arena));
    xb_series_free(&series);
}

void sample_measure(struct xb_result *result, struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        set_times(result, &test->transfers[t].measure, 1024);
        test->transfers[t].verdict = XB_VERIFIED;
        test->transfers[t].kernel = "plain copy";
    }
    for (size_t e = 0; e < test->executor_count; e++)
        set_times(result, &test->executors[e].measure, 1024);
    set_times(result, &test->aggregate, 2048);
    test->overlap = 0.75;
}

struct xb_result *sample_run(void)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);

    sample_measure(result, sample_add_test(result, "mixed", 3));
    return result;
}

char *sample_render(struct xb_result *result, const char *format)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    xb_error error;

    require(stream);
    assert_int_equal(xb_report_write(result, format, 0, stream, &error), XB_OK);
    fclose(stream);
    xb_result_destroy(result);
    require(text);
    return text;
}
