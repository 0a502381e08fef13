#include "report/common/gpu_labels.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/health/paths.h"

struct rank_gpu {
    int rank;
    int index;
};

/* Distinct GPUs, in the order in which they were met. A third stands for all further ones. */
struct gpu_list {
    struct rank_gpu items[3];
    size_t count;
};

static void include(struct gpu_list *list, int rank, int index)
{
    for (size_t g = 0; g < list->count; g++)
        if (list->items[g].rank == rank && list->items[g].index == index)
            return;
    if (list->count < XB_COUNT(list->items))
        list->items[list->count++] = (struct rank_gpu){rank, index};
}

/* NULL unless the machine describes it. */
static const struct xb_gpu *gpu_at(const struct xb_machine *machine, struct rank_gpu at)
{
    return machine && at.rank == machine->rank && at.index >= 0 && at.index < machine->gpus.count
               ? &machine->gpus.gpus[at.index]
               : NULL;
}

/* Without the vendor's management library, only the runtime's number is known. */
static struct xb_gpu_labels labels_of(const struct xb_gpu_identity *identity,
                                      const struct xb_gpu *gpu, struct xb_arena *arena)
{
    struct xb_gpu_labels labels = {.uuid = identity->uuid[0] ? identity->uuid : NULL};

    if (identity->index.is_known)
        labels.gpu = xb_arena_printf(arena, "%" PRIu64, identity->index.value);
    else if (gpu)
        labels.gpu = xb_arena_printf(arena, "%d", gpu->physical);
    return labels;
}

static struct xb_gpu_labels labels_of_list(const struct xb_machine *machine,
                                           const struct gpu_list *list, struct xb_arena *arena)
{
    struct xb_gpu_labels each[2] = {0};

    for (size_t g = 0; list->count <= XB_COUNT(each) && g < list->count; g++) {
        const struct xb_gpu *gpu = gpu_at(machine, list->items[g]);

        if (gpu)
            each[g] = labels_of(&gpu->identity, gpu, arena);
    }
    each[0].peer = each[1].gpu;
    return each[0];
}

static void include_executor(struct gpu_list *list, int rank, struct xb_executor executor)
{
    if (xb_executor_on(executor.kind, XB_DEVICE_GPU))
        include(list, rank, executor.index);
}

static void include_endpoints(struct gpu_list *list, const struct xb_transfer *transfer,
                              uint32_t first, uint32_t end)
{
    for (uint32_t e = first; e < end; e++)
        if (xb_memory_on_gpu(xb_transfer_endpoint(transfer, e).kind))
            include(list, xb_rank_of_endpoint(transfer, e),
                    xb_transfer_endpoint(transfer, e).index);
}

struct xb_gpu_labels xb_transfer_gpu_labels(const struct xb_machine *machine,
                                            const struct xb_transfer_result *rows, size_t count,
                                            struct xb_arena *arena)
{
    struct gpu_list all = {0};
    struct gpu_list executors = {0};

    for (size_t t = 0; t < count; t++) {
        const struct xb_transfer *transfer = &rows[t].transfer;
        const int rank = transfer->ranks.executor;

        include_endpoints(&all, transfer, 0, transfer->source_count);
        include_executor(&all, rank, transfer->executor);
        include_endpoints(&all, transfer, transfer->source_count,
                          xb_transfer_endpoint_count(transfer));
        if (transfer->op == XB_OP_PINGPONG)
            include_executor(&all, xb_rank_of_partner(transfer),
                             transfer->options.pingpong.partner.executor);
        include_executor(&executors, rank, transfer->executor);
    }
    return labels_of_list(machine, all.count > 2 && executors.count == 1 ? &executors : &all,
                          arena);
}

struct xb_gpu_labels xb_finding_gpu_labels(const struct xb_machine *machine,
                                           const struct xb_finding *finding, struct xb_arena *arena)
{
    struct xb_gpu_labels each[2] = {0};

    for (size_t c = 0; finding->card_count <= XB_COUNT(each) && c < finding->card_count; c++) {
        const struct xb_card *card = &finding->cards[c];

        each[c] = labels_of(&card->identity,
                            gpu_at(machine, (struct rank_gpu){finding->rank, card->gpu}), arena);
    }
    each[0].peer = each[1].gpu;
    return each[0];
}

/* A verdict keeps no GPUs. Its paths are those of the tests, in order, less any never judged. */
const struct xb_gpu_labels *xb_path_gpu_labels(const struct xb_result *result,
                                               struct xb_arena *arena)
{
    const struct xb_health_report *health = result->health;
    struct xb_gpu_labels *labels = xb_arena_alloc(arena, health->path_count, sizeof *labels);
    struct xb_measured_paths measured;

    if (!labels || !xb_measured_paths_find(result, arena, &measured))
        return NULL;
    for (size_t m = 0, p = 0; m < measured.count && p < health->path_count; m++) {
        const struct xb_measured_path *path = &measured.items[m];
        const struct xb_test_result *test = &result->tests[path->first_test];
        const bool is_whole_test = path->kind == XB_OTHER_PATH;

        if (strcmp(path->found.name, health->paths[p].name) == 0 &&
            strcmp(path->found.kind, health->paths[p].kind) == 0)
            labels[p++] =
                xb_transfer_gpu_labels(result->machine, &test->transfers[path->transfer_index],
                                       is_whole_test ? test->transfer_count : 1, arena);
    }
    return labels;
}
