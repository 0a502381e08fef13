/* The access-csv format: each run of `access`, as the fast-interconnects microbenchmark has it. */
#include <string.h>

#include "analysis/ranks.h"
#include "machine/peaks.h"
#include "report/csv/csv.h"
#include "report/format.h"

/* A transfer, and the cells that are the same in all its rows. */
struct subject {
    const struct xb_transfer *transfer;
    const char *host;
    bool on_gpu;
    char codename[320];
    double cpu_node;
    const char *memory_type;
    double memory_node;
    const char *page_type;
};

static const char *page_type(const char *pages)
{
    static const char *const names[][2] = {{"small", "Small"},
                                           {"transparent", "TransparentHuge"},
                                           {"2M", "Huge2MB"},
                                           {"1G", "Huge1GB"}};

    for (size_t n = 0; n < XB_COUNT(names); n++)
        if (strcmp(pages, names[n][0]) == 0)
            return names[n][1];
    return "Default";
}

static const char *memory_type(const struct xb_machine *machine, enum xb_memory_kind kind,
                               bool is_paged)
{
    if (xb_memory_has(kind, XB_MEMORY_MIGRATES))
        return "Unified";
    if (xb_memory_on_gpu(kind))
        return "Device";
    if (!xb_memory_on_host(kind))
        return xb_memory_class(kind)->description;
    if (xb_memory_has(kind, XB_MEMORY_IS_PAGEABLE) || machine->gpus.count == 0)
        return "Numa";
    return is_paged ? "NumaPinned" : "Pinned";
}

/* The kernel's number for a NUMA node. It is known only for the rank that the machine describes. */
static double node_id(const struct xb_machine *machine, int rank, int node)
{
    return rank == machine->rank ? (double)machine->nodes[node].id : NAN;
}

static const char *model_of(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    const bool on_gpu = xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU);

    if (!xb_is_described(machine, transfer->ranks.executor) ||
        (on_gpu && transfer->executor.index >= machine->gpus.count))
        return machine->ranks[transfer->ranks.executor].hardware;
    return on_gpu ? machine->gpus.gpus[transfer->executor.index].name : machine->cpu_model;
}

static struct subject describe(const struct xb_result *result, const struct xb_test_result *test,
                               const struct xb_transfer_result *row)
{
    const struct xb_machine *machine = result->machine;
    const struct xb_executor executor = row->transfer.executor;
    const enum xb_memory_kind kind = xb_transfer_endpoint(&row->transfer, 0).kind;
    const int rank = row->transfer.ranks.executor;
    const bool on_gpu = xb_executor_on(executor.kind, XB_DEVICE_GPU);
    const char *pages = xb_setting_of(result, test, "pages", "default");
    const bool is_paged = strcmp(pages, "default") != 0 ||
                          strcmp(xb_setting_of(result, test, "mlock", "off"), "on") == 0;
    struct subject subject = {
        .transfer = &row->transfer,
        .host = xb_host_of(machine, rank),
        .on_gpu = on_gpu,
        .cpu_node = on_gpu ? NAN : node_id(machine, rank, executor.index),
        .memory_type = memory_type(machine, kind, is_paged),
        .memory_node =
            row->placement_count > 0 ? node_id(machine, rank, row->placements[0].node) : NAN,
        .page_type = xb_memory_on_host(kind) ? page_type(pages) : NULL,
    };

    xb_format(subject.codename, sizeof subject.codename, "%s%s", model_of(machine, &row->transfer),
              xb_simulation_mark(result));
    return subject;
}

static void write_row(struct xb_sink *sink, bool header, const struct subject *subject,
                      const struct xb_op_run *run)
{
    static const char *const patterns[] = {
        [XB_SEQUENTIAL] = "Sequential", [XB_RANDOM] = "LinearCongruentialGenerator"};
    static const char *const operations[] = {
        [XB_ACCESS_READ] = "Read", [XB_ACCESS_WRITE] = "Write", [XB_ACCESS_CAS] = "CompareAndSwap"};
    const struct xb_transfer *transfer = subject->transfer;
    const struct xb_access_options *access = &transfer->options.access;
    const bool on_gpu = subject->on_gpu;
    struct xb_csv csv = {.sink = sink, .header = header};
    struct xb_text throttles = {0};

    xb_print_known_throttles(&throttles, &run->counts);
    xb_csv_text(&csv, "hostname", subject->host);
    xb_csv_text(&csv, "device_type", on_gpu ? "GPU" : "CPU");
    xb_csv_text(&csv, "device_codename", subject->codename);
    xb_csv_text(&csv, "benchmark", patterns[access->pattern]);
    xb_csv_text(&csv, "memory_operation", operations[access->operation]);
    xb_csv_number(&csv, "cpu_node", subject->cpu_node);
    xb_csv_text(&csv, "memory_type", subject->memory_type);
    xb_csv_number(&csv, "memory_node", subject->memory_node);
    xb_csv_text(&csv, "page_type", subject->page_type);
    xb_csv_truth(&csv, "warm_up", true, run->warm_up);
    xb_csv_number(&csv, "range_bytes", (double)transfer->bytes);
    xb_csv_number(&csv, "item_bytes", (double)access->item_bytes);
    xb_csv_number(&csv, "tile_size", on_gpu ? (double)access->tile : NAN);
    xb_csv_number(&csv, "threads", on_gpu ? NAN : (double)transfer->sub_executors);
    xb_csv_number(&csv, "grid_size", on_gpu ? (double)transfer->sub_executors : NAN);
    xb_csv_number(&csv, "block_size", on_gpu ? (double)access->block_size : NAN);
    xb_csv_truth(&csv, "warp_aligned", on_gpu, access->tile == 1 || !access->misaligned);
    xb_csv_built(&csv, "throttle_reasons", &throttles);
    xb_csv_number(&csv, "clock_rate_mhz", on_gpu ? xb_known(run->counts.clock_mhz) : 0);
    xb_csv_number(&csv, "memory_accesses", (double)run->counts.operations);
    xb_csv_number(&csv, "cycles", xb_known((double)run->counts.cycles));
    xb_csv_number(&csv, "ns", round(isfinite(run->event_ns) ? run->event_ns : run->ns));
    xb_sink_put(sink, "\n");
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    (void)result;
    write_row(&report->sink, true, &(struct subject){.transfer = &(struct xb_transfer){0}},
              &(struct xb_op_run){0});
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    const struct xb_test_result *test = &result->tests[index];

    for (size_t t = 0; result->machine && t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const enum xb_executor_kind kind = row->transfer.executor.kind;

        /* The columns can describe neither wrong data nor a device other than a CPU or a GPU. */
        if (row->transfer.op != XB_OP_ACCESS || row->run_count == 0 || row->verdict == XB_WRONG ||
            !(xb_executor_on(kind, XB_DEVICE_NODE) || xb_executor_on(kind, XB_DEVICE_GPU)))
            continue;

        const struct subject subject = describe(result, test, row);

        for (size_t r = 0; r < row->run_count; r++)
            write_row(&report->sink, false, &subject, &row->runs[r]);
    }
}

const struct xb_format xb_access_csv_format = {
    .name = "access-csv",
    .extensions = {".access.csv"},
    .in_parts = true,
    .begin = begin,
    .test = write_test,
};
