#include "plan/caches.h"

#include "plan/size_sweep.h"
#include "settings/dialects.h"

enum {
    /* Caches do not evict strictly the oldest line, so a ring must be well beyond their size. */
    CACHES_TO_FILL = 3,
    /* Some CPU caches keep a part of a larger buffer, and a flush takes no memory. */
    CACHES_TO_FLUSH = 8,
    UNKNOWN_CACHE_BYTES = 64 << 20
};

/* A node's CPUs go round its caches in turn, so each cache is listed before any is repeated. */
static uint64_t node_cache_bytes(const struct xb_node *node)
{
    uint64_t bytes = 0;

    for (int c = 0; c < node->cpu_count && (c == 0 || node->cpus[c].cache != node->cpus[0].cache);
         c++)
        bytes += node->cpus[c].cache_bytes;
    return bytes;
}

static bool is_on_host(struct xb_memory memory)
{
    return xb_memory_on_host(memory.kind);
}

/* MPI copies within a host by CPU. */
static bool is_moved_by_cpus(const struct xb_transfer *transfer)
{
    return transfer->executor.kind == XB_EXECUTOR_CPU || transfer->executor.kind == XB_EXECUTOR_MPI;
}

/* Of the memory's own device or the executor, whichever is larger. */
static uint64_t cache_bytes(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            uint32_t endpoint)
{
    const struct xb_executor executor = transfer->executor;
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    uint64_t near = 0;
    uint64_t far = 0;

    if (!transfer->remote_executor && !xb_executor_has(executor.kind, XB_CAP_NETWORK))
        near = executor.kind == XB_EXECUTOR_CPU ? node_cache_bytes(&machine->nodes[executor.index])
                                                : machine->gpus.gpus[executor.index].cache_bytes;
    if (!xb_is_remote(transfer, endpoint))
        far = is_on_host(memory)
                  ? node_cache_bytes(&machine->nodes[xb_machine_node_of(machine, memory)])
                  : machine->gpus.gpus[memory.index].cache_bytes;
    return near > 0 || far > 0 ? XB_GREATER(near, far) : UNKNOWN_CACHE_BYTES;
}

static bool leaves_the_rank(const struct xb_transfer *transfer)
{
    return transfer->remote_executor || transfer->remote_endpoints != 0 ||
           xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK);
}

/* PCIe, or the way to another rank, is far slower than any memory, and so sets the figure. */
static bool crosses_slow_link(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    if (leaves_the_rank(transfer))
        return true;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        if (is_on_host(xb_transfer_endpoint(transfer, endpoint)))
            return !machine->gpus.gpus[transfer->executor.index].bypasses_pcie;
    return false;
}

/* Whether a cache before this buffer could raise the transfer's figure. */
static bool is_behind_cache(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            uint32_t endpoint, bool has_passes)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

    if (is_moved_by_cpus(transfer))
        return !xb_is_remote(transfer, endpoint) &&
               (is_on_host(memory) || memory.kind == XB_MEMORY_MANAGED);
    if (!crosses_slow_link(machine, transfer))
        return true;
    /* What lies across a link is fetched again by each launch, but not by each pass of one. */
    return has_passes && !transfer->remote_executor &&
           xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS) &&
           endpoint < transfer->source_count &&
           (is_on_host(memory) || xb_is_remote(transfer, endpoint));
}

static bool share_a_home(const struct xb_machine *machine, const struct xb_transfer *transfer,
                         uint32_t endpoint, uint32_t other)
{
    const struct xb_memory a = xb_transfer_endpoint(transfer, endpoint);
    const struct xb_memory b = xb_transfer_endpoint(transfer, other);

    if (xb_is_remote(transfer, endpoint) || xb_is_remote(transfer, other))
        return endpoint == other;
    if (is_on_host(a) != is_on_host(b))
        return false;
    return is_on_host(a) ? xb_machine_node_of(machine, a) == xb_machine_node_of(machine, b)
                         : a.index == b.index;
}

/* What one pass moves in that buffer's device. Other transfers may run behind other caches. */
static uint64_t own_bytes(const struct xb_machine *machine, const struct xb_transfer *transfer,
                          uint32_t endpoint)
{
    uint64_t bytes = 0;

    for (uint32_t other = 0; other < xb_transfer_endpoint_count(transfer); other++)
        if (share_a_home(machine, transfer, endpoint, other))
            bytes += xb_slot_stride(transfer->bytes);
    return XB_GREATER(bytes, 1);
}

/* What goes through that buffer's cache between two passes. A GPU has one cache for all. */
static uint64_t bytes_between_uses(const struct xb_caches *caches,
                                   const struct xb_transfer *transfer, uint32_t endpoint,
                                   bool has_passes)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    const uint64_t own = own_bytes(caches->machine, transfer, endpoint);

    if (has_passes || is_on_host(memory) || is_moved_by_cpus(transfer))
        return own;
    return XB_GREATER(own, caches->gpu_bytes[caches->machine->gpus.gpus[memory.index].physical]);
}

static bool has_managed_memory(const struct xb_transfer *transfer)
{
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        if (xb_transfer_endpoint(transfer, endpoint).kind == XB_MEMORY_MANAGED)
            return true;
    return false;
}

static void count_gpu_bytes(struct xb_caches *caches, const struct xb_transfer *transfer,
                            uint64_t bytes)
{
    if (transfer->left_out || transfer->op != XB_OP_STREAM || is_moved_by_cpus(transfer) ||
        has_managed_memory(transfer) || crosses_slow_link(caches->machine, transfer))
        return;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (!is_on_host(memory))
            caches->gpu_bytes[caches->machine->gpus.gpus[memory.index].physical] +=
                xb_slot_stride(bytes);
    }
}

static bool is_cold(const struct xb_settings *settings)
{
    if (xb_settings_get(settings, "cold")[0])
        return settings->cold;
    /* TransferBench reuses its buffers. A verdict is xferbench's own in either dialect. */
    return settings->sub_iterations == 1 &&
           (!xb_dialect_of(settings)->reuses_buffers || settings->judge);
}

struct xb_caches xb_caches_of(const struct xb_machine *machine, const struct xb_test *test)
{
    const struct xb_settings *settings = test->settings;
    struct xb_caches caches = {
        .machine = machine,
        .settings = settings,
        .is_cold = is_cold(settings),
        .has_passes = settings->sub_iterations > 1 ||
                      (settings->saturate && (test->transfer_count > 1 || test->is_shared)),
    };

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];

        count_gpu_bytes(&caches, transfer,
                        transfer->bytes > 0 ? transfer->bytes : xb_largest_size(test));
    }
    return caches;
}

/* Such stores end in the cache, unless it is already full of earlier ones to write back. */
static bool stores_through_cache(const struct xb_tuning *tuning)
{
#if defined(__x86_64__)
    return tuning->cpu_stores == XB_STORES_CACHED || tuning->cpu_kernel == XB_CPU_PORTABLE ||
           tuning->cpu_walk == XB_WALK_STRINGS;
#else
    /* AArch64's non-temporal store is only a hint. */
    (void)tuning;
    return true;
#endif
}

static bool must_rotate(const struct xb_caches *caches, const struct xb_transfer *transfer,
                        uint32_t endpoint)
{
    /* Each new slot of managed memory would migrate while it is timed. */
    if (has_managed_memory(transfer) ||
        !is_behind_cache(caches->machine, transfer, endpoint, caches->has_passes))
        return false;
    return !is_moved_by_cpus(transfer) || caches->has_passes ||
           (endpoint >= transfer->source_count && stores_through_cache(&caches->settings->tuning));
}

uint64_t xb_cold_slots(const struct xb_caches *caches, const struct xb_transfer *transfer)
{
    const bool was_asked = caches->settings->cold;
    uint64_t slots = 1;

    /* The other rank knows of one buffer at each end. */
    if (!caches->is_cold || leaves_the_rank(transfer))
        return 1;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        if (!was_asked && !must_rotate(caches, transfer, endpoint))
            continue;

        const uint64_t wanted = CACHES_TO_FILL * cache_bytes(caches->machine, transfer, endpoint);
        const uint64_t each =
            bytes_between_uses(caches, transfer, endpoint, was_asked || caches->has_passes);

        slots = XB_GREATER(slots, (wanted + each - 1) / each);
    }
    /* The simulator has no cache in its times, and is slow to fill a long ring. */
    if (!was_asked && caches->machine->gpus.simulated && !is_moved_by_cpus(transfer))
        return slots > CACHES_TO_FILL ? 2 : 1;
    return slots;
}

bool xb_needs_flush(const struct xb_caches *caches, const struct xb_transfer *transfer)
{
    if (!caches->is_cold || transfer->op != XB_OP_STREAM || !is_moved_by_cpus(transfer))
        return false;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        /* A virtual machine may be told of less cache than it has. */
        const uint64_t cache =
            XB_GREATER(cache_bytes(caches->machine, transfer, endpoint), UNKNOWN_CACHE_BYTES);

        if (is_behind_cache(caches->machine, transfer, endpoint, false) &&
            transfer->bytes < CACHES_TO_FLUSH * cache)
            return true;
    }
    return false;
}

/* A block makes all its passes before a block that waits for a compute unit starts. */
static uint64_t waves_of_blocks(const struct xb_machine *machine,
                                const struct xb_transfer *transfer)
{
    if (!xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS))
        return 1;

    const int units = machine->gpus.gpus[transfer->executor.index].compute_units;

    return XB_GREATER(transfer->sub_executors / (uint32_t)XB_GREATER(units, 1), 1);
}

/* Of the ops other than `stream`, these go round their buffer again and again. */
static bool op_may_be_cached(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    return (transfer->op == XB_OP_CHASE || transfer->op == XB_OP_ACCESS ||
            transfer->op == XB_OP_GET) &&
           is_behind_cache(machine, transfer, 0, transfer->op == XB_OP_ACCESS) &&
           transfer->bytes <= cache_bytes(machine, transfer, 0);
}

bool xb_may_be_cached(const struct xb_caches *caches, const struct xb_transfer *transfer,
                      uint32_t slots, uint32_t passes)
{
    const struct xb_machine *machine = caches->machine;
    const uint64_t waves = passes > slots ? waves_of_blocks(machine, transfer) : 1;
    const bool rotates_enough = waves == 1 && !(leaves_the_rank(transfer) && passes > 1) &&
                                (caches->settings->cold || !has_managed_memory(transfer));

    if (transfer->op != XB_OP_STREAM)
        return op_may_be_cached(machine, transfer);
    if (caches->is_cold && rotates_enough)
        return false;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        if (is_behind_cache(machine, transfer, endpoint, passes > 1) &&
            bytes_between_uses(caches, transfer, endpoint, passes > 1) / waves <
                CACHES_TO_FILL * cache_bytes(machine, transfer, endpoint) / slots)
            return true;
    return false;
}
