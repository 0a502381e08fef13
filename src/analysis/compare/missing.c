/* The GPUs and ranks that one run measured and the next has lost. */
#include <string.h>

#include "analysis/compare/compare.h"
#include "analysis/ranks.h"

static bool is_on_gpu(struct xb_executor executor, int gpu)
{
    return xb_executor_on(executor.kind, XB_DEVICE_GPU) && executor.index == gpu;
}

/* A result describes the GPUs of rank 0 only. */
static bool uses_gpu(const struct xb_transfer *transfer, int gpu)
{
    for (uint32_t end = 0; end < xb_transfer_endpoint_count(transfer); end++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, end);

        if (xb_rank_of_endpoint(transfer, end) == 0 && xb_memory_on_gpu(memory.kind) &&
            memory.index == gpu)
            return true;
    }
    return transfer->ranks.executor == 0 && is_on_gpu(transfer->executor, gpu);
}

static bool ran_on_gpu(const struct xb_result *result, int gpu)
{
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        for (size_t r = 0; test->outcome != XB_OUTCOME_SKIPPED && r < test->transfer_count; r++)
            if (uses_gpu(&test->transfers[r].transfer, gpu))
                return true;
    }
    return false;
}

static const char *lost_gpu(const struct xb_result *before, const struct xb_machine *after, int gpu,
                            struct xb_arena *arena)
{
    const char *address = before->machine->gpus.gpus[gpu].pci_address;

    for (int l = 0; l < after->lost_gpu_count; l++)
        if (strcmp(after->lost_gpus[l].pci_address, address) == 0 && ran_on_gpu(before, gpu))
            return xb_arena_printf(arena, "GPU %d (%s): %s", gpu, address,
                                   after->lost_gpus[l].reason);
    return NULL;
}

/* A healthcheck keeps the tests of rank 0, and of the others only a count of their paths. */
static const char *lost_rank(const struct xb_result *before, const struct xb_result *after,
                             size_t rank, struct xb_arena *arena)
{
    const size_t had = before->health->members[rank].paths;
    const bool took_part = after->health && rank < after->health->member_count;
    const size_t has = took_part ? after->health->members[rank].paths : 0;

    if (has >= had)
        return NULL;
    if (!took_part)
        return xb_arena_printf(arena, "rank %zu", rank);
    return xb_arena_printf(arena, "%zu of the %zu paths of rank %zu (%s)", had - has, had, rank,
                           xb_host_of(after->machine, (int)rank));
}

const char *const *xb_lost_parts(const struct xb_result *const results[XB_SIDES],
                                 struct xb_arena *arena, size_t *count)
{
    const struct xb_result *before = results[XB_OLD];
    const struct xb_result *after = results[XB_NEW];
    const int gpus = before->machine && after->machine ? before->machine->gpus.count : 0;
    const size_t ranks = before->health ? before->health->member_count : 0;
    const char **parts = (const char **)xb_arena_alloc(arena, (size_t)gpus + ranks, sizeof *parts);

    *count = 0;
    for (int g = 0; parts && g < gpus; g++) {
        parts[*count] = lost_gpu(before, after->machine, g, arena);
        *count += parts[*count] != NULL;
    }
    for (size_t r = 1; parts && r < ranks; r++) {
        parts[*count] = lost_rank(before, after, r, arena);
        *count += parts[*count] != NULL;
    }
    return parts;
}
