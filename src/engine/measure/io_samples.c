#include "engine/measure/io_samples.h"

#include <stdlib.h>

#include "engine/executors/storage/observation.h"

bool xb_io_samples_add(struct xb_io_observation **total, const struct xb_io_observation *seen)
{
    struct xb_io_observation *sum = *total;

    if (!sum) {
        *total = malloc(sizeof **total);
        if (*total)
            **total = *seen;
        return *total != NULL;
    }
    xb_log_histogram_merge(&sum->latency_ns, &seen->latency_ns);
    sum->library_requests.direct += seen->library_requests.direct;
    sum->library_requests.fallback += seen->library_requests.fallback;
    sum->facts.block_layer_fraction =
        fmin(sum->facts.block_layer_fraction, seen->facts.block_layer_fraction);
    return true;
}

static enum xb_data_path library_path(struct xb_gpu_io_counts requests)
{
    if (requests.direct > 0)
        return requests.fallback > 0 ? XB_DATA_PATH_MIXED : XB_DATA_PATH_DIRECT;
    return requests.fallback > 0 ? XB_DATA_PATH_FALLBACK : XB_DATA_PATH_UNKNOWN;
}

static enum xb_cache_use cache_use(const struct xb_storage_result *facts)
{
    if (facts->storage.medium == XB_MEDIUM_MEMORY)
        return XB_CACHED;
    /* The page cache takes writes at once, so their latency is not the drive's. */
    if (!facts->is_direct)
        return XB_CACHE_UNKNOWN;
    return facts->path == XB_DATA_PATH_DIRECT ||
                   facts->block_layer_fraction >= XB_LEAST_BLOCK_LAYER_FRACTION
               ? XB_COLD
               : XB_CACHE_UNKNOWN;
}

bool xb_io_samples_report(const struct xb_io_observation *total, struct xb_transfer_result *row,
                          struct xb_notes *notes, struct xb_arena *arena)
{
    struct xb_storage_result *facts = xb_arena_copy(arena, &total->facts, 1, sizeof *facts);

    if (!facts)
        return false;
    facts->storage.path = xb_arena_string(arena, facts->storage.path);
    facts->storage.file_system = xb_arena_string(arena, facts->storage.file_system);
    facts->storage.device = xb_arena_string(arena, facts->storage.device);
    if (facts->engine == XB_IO_LIBRARY) {
        facts->library = xb_arena_string(arena, facts->library);
        facts->path = library_path(total->library_requests);
    }
    facts->p90_ns = xb_log_histogram_quantile(&total->latency_ns, 0.90);
    facts->p99_ns = xb_log_histogram_quantile(&total->latency_ns, 0.99);
    facts->p999_ns = xb_log_histogram_quantile(&total->latency_ns, 0.999);
    row->storage = facts;
    row->latency_ns = xb_log_histogram_summary(&total->latency_ns);
    row->cache = cache_use(facts);
    if (row->cache == XB_CACHE_UNKNOWN && facts->is_direct)
        xb_note(notes,
                "the kernel did not see all the bytes of %s reach a drive, so a cache may have "
                "served some",
                total->facts.storage.path);
    return !arena->failed;
}
