#include "analysis/health/paths.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/health/storage_work.h"
#include "model/gpu_pairs.h"
#include "result/limits.h"
#include "settings/op_options.h"

const char *const xb_path_kind_names[XB_PATH_KINDS] = {
    "host_memory", "gpu_memory",     "upload",          "download",      "both_ways",
    "peer",        "peer_both_ways", "upload_together", "peer_together", "far_upload",
    "other",       "gpu_read",       "gpu_write",       "gpu_add"};

static bool exists(const struct xb_machine *machine, struct xb_memory memory)
{
    return memory.index <
           xb_machine_device_count(machine, xb_memory_class(memory.kind)->indexed_by);
}

/*
 * Whether a copy is one that the thresholds were measured for: CPU threads within host memory, or a
 * GPU's copy between a GPU and a GPU or the host. Any other is judged only as XB_OTHER_PATH.
 */
static bool has_thresholds(enum xb_executor_kind executor, enum xb_memory_kind from,
                           enum xb_memory_kind to)
{
    const int on_host = xb_memory_on_host(from) + xb_memory_on_host(to);
    const int on_gpus = xb_memory_on_gpu(from) + xb_memory_on_gpu(to);

    switch (xb_executor_class(executor)->device) {
    case XB_DEVICE_NODE:
        return on_host == 2 && xb_executor_has(executor, XB_CAP_THREADS);
    case XB_DEVICE_GPU:
        return on_gpus > 0 && on_gpus + on_host == 2;
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    return false;
}

/* The path that a transfer would be if it were alone in its test. */
static struct xb_measured_path classify(const struct xb_machine *machine,
                                        const struct xb_transfer *transfer)
{
    struct xb_measured_path path = {XB_OTHER_PATH, XB_NOWHERE, XB_NOWHERE, XB_NOWHERE,
                                    .transfer = transfer};
    const struct xb_memory from = transfer->sources[0];
    const struct xb_memory to = transfer->destinations[0];

    if (transfer->op != XB_OP_STREAM || transfer->options.stream.pace_gb_per_s > 0 ||
        transfer->source_count != 1 || transfer->destination_count != 1 || !exists(machine, from) ||
        !exists(machine, to))
        return path;
    /* A baseline may hold the transfers of other ranks, whose devices it does not describe. */
    if (transfer->ranks.executor != 0 || !xb_stays_in_rank(transfer))
        return path;

    const bool from_host = xb_memory_on_host(from.kind);
    const bool to_host = xb_memory_on_host(to.kind);

    if (!has_thresholds(transfer->executor.kind, from.kind, to.kind))
        return path;
    if (from_host || to_host)
        path.node = xb_machine_node_of(machine, from_host ? from : to);
    if (from_host && to_host) {
        if (path.node == xb_machine_node_of(machine, to) && path.node == transfer->executor.index)
            path.kind = XB_HOST_MEMORY;
        return path;
    }
    path.gpu = from_host ? to.index : from.index;
    if (from_host)
        path.kind = path.node == machine->gpu_node[path.gpu] ? XB_UPLOAD : XB_REMOTE_NODE_UPLOAD;
    else if (to_host)
        path.kind = path.node == machine->gpu_node[path.gpu] ? XB_DOWNLOAD : XB_OTHER_PATH;
    else
        path.kind = from.index == to.index ? XB_GPU_MEMORY : XB_PEER;
    if (path.kind == XB_PEER)
        path.peer = to.index;
    return path;
}

/*
 * The kind of a lone read, write or sum of two within a GPU; otherwise XB_OTHER_PATH. The
 * thresholds are for the healthcheck's own kernels, and presets such as hbm try slower ones on
 * purpose.
 */
static enum xb_path_kind kind_of_memory_check(const struct xb_result *result,
                                              const struct xb_test_result *test)
{
    const struct xb_transfer *transfer = &test->transfers[0].transfer;

    if (test->transfer_count != 1 ||
        strcmp(xb_or_empty(transfer->name), XB_MEMORY_CHECK_NAME) != 0 ||
        transfer->op != XB_OP_STREAM || !xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS) ||
        transfer->ranks.executor != 0 || !xb_stays_in_rank(transfer))
        return XB_OTHER_PATH;
    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, e);

        if (!xb_memory_on_gpu(memory.kind) || memory.index != transfer->executor.index ||
            !exists(result->machine, memory))
            return XB_OTHER_PATH;
    }
    if (xb_transfer_endpoint_count(transfer) == 1)
        return transfer->source_count == 1 ? XB_GPU_READ : XB_GPU_WRITE;
    return transfer->source_count == 2 && transfer->destination_count == 1 ? XB_GPU_ADD
                                                                           : XB_OTHER_PATH;
}

/*
 * With two GPUs, all pairs at once are also one pair both ways. Only a two-way test keeps both
 * directions busy, or has no rate but their sum.
 */
static bool is_two_way_test(const struct xb_test_result *test)
{
    return strcmp(xb_recorded_value(test->settings, test->setting_count, "saturate", ""), "on") ==
               0 ||
           (test->transfers[0].measure.ns.count == 0 && test->combined.ns.count > 0);
}

/* Whether the test's copies between GPUs do not compete, so that each counts as a lone one. */
static bool has_disjoint_pairs(const struct xb_machine *machine, const struct xb_test_result *test)
{
    struct xb_disjoint_pairs pairs = {0};

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_measured_path path = classify(machine, &test->transfers[t].transfer);

        if (!xb_add_disjoint_pair(&pairs, &machine->gpus, path.gpu, path.peer))
            return false;
    }
    return true;
}

/* The kind of path that a test's transfers make together. */
static enum xb_path_kind kind_of_test(const struct xb_machine *machine,
                                      const struct xb_test_result *test)
{
    const struct xb_measured_path first = classify(machine, &test->transfers[0].transfer);

    if (test->transfer_count == 1)
        return first.kind;

    const struct xb_measured_path second = classify(machine, &test->transfers[1].transfer);

    if (test->transfer_count == 2 && first.gpu == second.gpu &&
        ((first.kind == XB_UPLOAD && second.kind == XB_DOWNLOAD) ||
         (first.kind == XB_DOWNLOAD && second.kind == XB_UPLOAD)))
        return XB_BOTH_WAYS;
    if (test->transfer_count == 2 && first.kind == XB_PEER && second.kind == XB_PEER &&
        first.gpu == second.peer && first.peer == second.gpu && is_two_way_test(test))
        return XB_PEER_BOTH_WAYS;
    for (size_t t = 1; t < test->transfer_count; t++)
        if (classify(machine, &test->transfers[t].transfer).kind != first.kind)
            return XB_OTHER_PATH;
    if (first.kind == XB_UPLOAD)
        return XB_UPLOAD_TOGETHER;
    if (first.kind != XB_PEER)
        return XB_OTHER_PATH;
    return has_disjoint_pairs(machine, test) ? XB_PEER : XB_PEER_TOGETHER;
}

static const char *name_of(const struct xb_measured_path *path, const char *test_name,
                           struct xb_arena *arena)
{
    const char *suffix = xb_is_concurrent(path) ? ", with all others" : "";

    if (path->kind == XB_OTHER_PATH)
        return xb_arena_string(arena, test_name);
    if (path->kind == XB_HOST_MEMORY)
        return xb_arena_printf(arena, "within C%d", path->node);
    if (path->kind == XB_GPU_MEMORY)
        return xb_arena_printf(arena, "within G%d", path->gpu);
    if (path->kind == XB_GPU_READ)
        return xb_arena_printf(arena, "reads within G%d", path->gpu);
    if (path->kind == XB_GPU_WRITE)
        return xb_arena_printf(arena, "writes within G%d", path->gpu);
    if (path->kind == XB_GPU_ADD)
        return xb_arena_printf(arena, "additions within G%d", path->gpu);
    if (path->kind == XB_DOWNLOAD)
        return xb_arena_printf(arena, "G%d to host", path->gpu);
    if (path->kind == XB_BOTH_WAYS)
        return xb_arena_printf(arena, "G%d and host, both ways", path->gpu);
    if (path->kind == XB_PEER_BOTH_WAYS)
        return xb_arena_printf(arena, "G%d and G%d, both ways", path->gpu, path->peer);
    if (path->peer != XB_NOWHERE)
        return xb_arena_printf(arena, "G%d to G%d%s", path->gpu, path->peer, suffix);
    return xb_arena_printf(arena, "host to G%d%s", path->gpu, suffix);
}

/* Whether `cold` was turned off, and a cache could then have served the path. */
static bool may_be_cached(const struct xb_result *result, const struct xb_measured_path *path)
{
    const struct xb_test_result *test = &result->tests[path->first_test];
    const char *of_run = xb_recorded_value(result->settings, result->setting_count, "cold", "");

    if (strcmp(xb_recorded_value(test->settings, test->setting_count, "cold", of_run), "off") != 0)
        return false;
    return path->gpu == XB_NOWHERE ||
           path->transfer->bytes <= result->machine->gpus.gpus[path->gpu].cache_bytes;
}

/* These settings say how the work is measured, and not what it is. */
static bool is_method(const char *key)
{
    return strcmp(key, "cold") == 0 || strcmp(key, "saturate") == 0;
}

static const char *work_of(const struct xb_result *result, const struct xb_measured_path *path,
                           struct xb_arena *arena)
{
    const struct xb_test_result *test = &result->tests[path->first_test];
    const struct xb_transfer *transfer = path->transfer;
    /* The best count of threads for a drive differs from run to run. */
    const bool was_found =
        test->probe_count > 0 && xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO);
    struct xb_text text = {0};

    xb_text_printf(&text, "%d %d %" PRIu32 " %" PRIu64 " ", (int)path->kind,
                   (int)transfer->executor.kind, was_found ? 0 : transfer->sub_executors,
                   transfer->bytes);
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        xb_text_printf(&text, "%d ", (int)xb_transfer_endpoint(transfer, endpoint).kind);
    xb_print_options(&text, transfer, false);
    for (size_t s = 0; s < test->setting_count; s++)
        if (!is_method(test->settings[s].key))
            xb_text_printf(&text, "\n%s=%s", test->settings[s].key, test->settings[s].value);
    xb_print_storage_work(&text, result, test);
    if (may_be_cached(result, path))
        xb_text_printf(&text, "\ncached");
    if (path->kind == XB_OTHER_PATH)
        xb_text_printf(&text, "\n%s", test->name);
    return xb_arena_take(arena, &text);
}

static double rate_in(const struct xb_measured_path *path, const struct xb_test_result *test)
{
    const bool is_whole_test = path->kind == XB_OTHER_PATH || xb_is_both_ways(path);

    if (test->outcome == XB_OUTCOME_SKIPPED || xb_failed_outright(test) ||
        xb_read_blank_blocks(test) || path->transfer_index >= test->transfer_count)
        return NAN;
    return xb_measure_rate(is_whole_test ? xb_whole_measure(test)
                                         : &test->transfers[path->transfer_index].measure,
                           XB_MEDIAN);
}

static void take_first_attempt(const struct xb_result *result, struct xb_measured_path *path)
{
    struct xb_health_path *found = &path->found;

    found->test = path->first_test;
    found->attempts = 1;
    found->gb_per_s = rate_in(path, &result->tests[found->test]);
    found->first_gb_per_s = NAN;
}

/* A retest that failed counts, however fast the others. */
static void weigh_retest(const struct xb_result *result, struct xb_measured_path *path,
                         size_t index)
{
    const struct xb_test_result *test = &result->tests[index];
    struct xb_health_path *found = &path->found;

    found->attempts++;
    found->first_gb_per_s = rate_in(path, &result->tests[path->first_test]);
    if (test->outcome == XB_OUTCOME_FAILED || rate_in(path, test) > found->gb_per_s) {
        found->test = index;
        found->gb_per_s = rate_in(path, test);
    }
}

/* Retests stand at the end of the result. Test t has the paths from starts[t] to starts[t + 1]. */
static void take_best_attempts(struct xb_measured_paths *paths, const size_t *starts)
{
    const struct xb_result *result = paths->result;

    for (size_t t = result->test_count; t-- > 0 && result->tests[t].retest_of > 0;) {
        const size_t number = result->tests[t].retest_of;

        if (number > result->test_count)
            continue;
        for (size_t p = starts[number - 1]; p < starts[number]; p++)
            weigh_retest(result, &paths->items[p], t);
    }
}

bool xb_points_to_storage(const struct xb_measured_paths *paths,
                          const struct xb_measured_path *path)
{
    const struct xb_test_result *test = xb_test_of(paths, path);
    size_t of_storage = 0;

    for (size_t t = 0; t < test->transfer_count && test->error != XB_ERROR_DEVICE; t++) {
        if (!xb_executor_has(test->transfers[t].transfer.executor.kind, XB_CAP_FILE_IO))
            continue;
        if (test->transfers[t].at_fault ||
            (!xb_failed_outright(test) &&
             xb_misses_a_limit(paths->result->machine, &test->transfers[t])))
            return true;
        of_storage++;
    }
    return of_storage > 0 && of_storage == test->transfer_count;
}

static uint64_t gpus_of_test(const struct xb_machine *machine, const struct xb_test_result *test)
{
    uint64_t gpus = 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t].transfer;

        if (xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU) &&
            transfer->executor.index < machine->gpus.count)
            gpus |= xb_gpu_bit(transfer->executor.index);
        for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
            const struct xb_memory memory = xb_transfer_endpoint(transfer, e);

            if (xb_memory_on_gpu(memory.kind) && exists(machine, memory))
                gpus |= xb_gpu_bit(memory.index);
        }
    }
    return gpus;
}

/* Switches may be unknown, so all paths that pass through a root complex are taken to share it. */
static bool reaches_root_complex(const struct xb_measured_path *path)
{
    return path->route >= XB_WITHIN_NODE;
}

/* Adds each GPU's count to the entry in `by_node` of every GPU that has the same nearest node. */
static void add_up_by_node(const struct xb_machine *machine, const int *by_gpu, int *by_node)
{
    for (int g = 0; g < machine->gpus.count; g++)
        for (int other = 0; other < machine->gpus.count && by_gpu[g] > 0; other++)
            by_node[other] += machine->gpu_node[other] == machine->gpu_node[g] ? by_gpu[g] : 0;
}

/* Sets `competition` for the paths from `first` on, which ran at once. */
static void count_competition(struct xb_measured_paths *paths, struct xb_measured_path *first)
{
    const struct xb_measured_path *end = paths->items + paths->count;
    int senders[XB_MAX_GPUS] = {0};
    int receivers[XB_MAX_GPUS] = {0};
    int to_root[XB_MAX_GPUS] = {0};
    int on_node[XB_MAX_GPUS] = {0};
    int on_pcie[XB_MAX_GPUS] = {0};
    bool has_relayed = false;

    for (const struct xb_measured_path *path = first; path < end; path++) {
        const struct xb_link *link = xb_link_of(paths, path);

        senders[path->gpu]++;
        to_root[path->gpu] += reaches_root_complex(path);
        if (link)
            receivers[path->peer]++;
        has_relayed |= link && link->hops > 1 && xb_is_gpu_link(link);
    }
    add_up_by_node(paths->result->machine, senders, on_node);
    add_up_by_node(paths->result->machine, to_root, on_pcie);
    for (struct xb_measured_path *path = first; path < end; path++)
        path->competition = (struct xb_competition){
            .senders = senders[path->gpu],
            .receivers = path->peer == XB_NOWHERE ? 0 : receivers[path->peer],
            .on_node = on_node[path->gpu],
            .on_pcie = reaches_root_complex(path) ? on_pcie[path->gpu] : 0,
            .has_relayed = has_relayed,
        };
}

static void add_test(struct xb_measured_paths *paths, size_t index, struct xb_arena *arena)
{
    const struct xb_result *result = paths->result;
    const struct xb_test_result *test = &result->tests[index];
    const enum xb_path_kind check = kind_of_memory_check(result, test);
    const enum xb_path_kind kind =
        check != XB_OTHER_PATH ? check : kind_of_test(result->machine, test);
    const size_t count = kind == XB_UPLOAD_TOGETHER || kind == XB_PEER_TOGETHER || kind == XB_PEER
                             ? test->transfer_count
                             : 1;
    const uint64_t test_gpus = gpus_of_test(result->machine, test);

    for (size_t t = 0; t < count; t++) {
        struct xb_measured_path *path = &paths->items[paths->count++];

        *path = classify(result->machine, &test->transfers[t].transfer);
        path->kind = kind;
        path->first_test = index;
        path->transfer_index = t;
        path->test_gpus =
            kind == XB_PEER ? xb_gpu_bit(path->gpu) | xb_gpu_bit(path->peer) : test_gpus;
        path->shares_test = count > 1;
        if (check != XB_OTHER_PATH)
            path->gpu = path->transfer->executor.index;
        if (kind == XB_OTHER_PATH)
            path->gpu = path->peer = path->node = XB_NOWHERE;
        if (path->peer != XB_NOWHERE)
            path->route = xb_pcie_route_of(result->machine, &paths->wiring, path->gpu, path->peer);
        path->found.name = name_of(path, test->name, arena);
        path->work = work_of(result, path, arena);
        path->found.kind = xb_path_kind_names[kind];
        take_first_attempt(result, path);
    }
    if (count > 1 && kind != XB_PEER)
        count_competition(paths, &paths->items[paths->count - count]);
}

bool xb_measured_paths_find(const struct xb_result *result, struct xb_arena *arena,
                            struct xb_measured_paths *paths)
{
    size_t *starts = xb_arena_alloc(arena, result->test_count + 1, sizeof *starts);
    size_t most = 0;

    for (size_t t = 0; t < result->test_count; t++)
        most += result->tests[t].transfer_count;
    *paths = (struct xb_measured_paths){result, xb_arena_alloc(arena, most, sizeof *paths->items),
                                        .count = 0};
    if (!starts || !paths->items || !result->machine)
        return !arena->failed;
    paths->wiring = xb_wiring_of(&result->machine->gpus);
    for (size_t t = 0; t < result->test_count; t++) {
        if (result->tests[t].transfer_count > 0 && result->tests[t].retest_of == 0)
            add_test(paths, t, arena);
        starts[t + 1] = paths->count;
    }
    take_best_attempts(paths, starts);
    xb_gather_gpu_states(paths);
    return !arena->failed;
}
