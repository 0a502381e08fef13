#include "plan/caches.h"

#include "settings/dialects.h"

enum {
    /* Caches do not strictly evict the oldest line, so a rotation must be far larger. */
    CACHES_TO_FILL = 3,
    /* A flush takes no memory, so its margin is wider: some caches keep part of a large buffer. */
    CACHES_TO_FLUSH = 8,
    UNKNOWN_CACHE_BYTES = 64 << 20
};

/* Slots start on a page, where prefetchers stop, so that reading one never fetches the next. */
static uint64_t slot_stride(uint64_t bytes)
{
    const uint64_t page_bytes = 4096;

    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

/* Adds up a node's last-level caches. Its first CPUs each have a different one. */
static uint64_t node_cache_bytes(const struct xb_node *node)
{
    uint64_t bytes = 0;

    for (int c = 0; c < node->cpu_count && (c == 0 || node->cpus[c].cache != node->cpus[0].cache);
         c++)
        bytes += node->cpus[c].cache_bytes;
    return bytes;
}

/* The device's last-level cache; 0 if it has none, or its size is not known. */
static uint64_t device_cache_bytes(const struct xb_machine *machine, enum xb_device_class device,
                                   int index)
{
    switch (device) {
    case XB_DEVICE_NODE:
        return node_cache_bytes(&machine->nodes[index]);
    case XB_DEVICE_GPU:
        return machine->gpus.gpus[index].cache_bytes;
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    return 0;
}

static bool is_moved_by_cpus(const struct xb_transfer *transfer)
{
    return xb_executor_has(transfer->executor.kind, XB_CAP_CPU_CACHES);
}

/* The index of the device that holds the memory. */
static int holder_of(const struct xb_machine *machine, struct xb_memory memory)
{
    return xb_memory_on_host(memory.kind) ? xb_machine_node_of(machine, memory) : memory.index;
}

/* The larger of two caches: that of the endpoint's device, and that of the executor's. */
static uint64_t cache_bytes(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            uint32_t endpoint)
{
    const struct xb_executor executor = transfer->executor;
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    uint64_t of_executor = 0;
    uint64_t of_memory = 0;

    if (!transfer->remote_executor)
        of_executor =
            device_cache_bytes(machine, xb_executor_class(executor.kind)->device, executor.index);
    if (!xb_is_remote(transfer, endpoint))
        of_memory = device_cache_bytes(machine, xb_memory_class(memory.kind)->device,
                                       holder_of(machine, memory));
    return of_executor > 0 || of_memory > 0 ? XB_GREATER(of_executor, of_memory)
                                            : UNKNOWN_CACHE_BYTES;
}

static bool leaves_the_rank(const struct xb_transfer *transfer)
{
    return transfer->remote_executor || transfer->remote_endpoints != 0 ||
           xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK);
}

/*
 * Whether the data crosses PCIe or leaves the rank. Such a link is far slower than any memory, so
 * it sets the rate whatever a cache holds. Not for a transfer that CPUs move.
 */
static bool crosses_slow_link(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    if (leaves_the_rank(transfer) || !xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU))
        return true;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const enum xb_memory_kind kind = xb_transfer_endpoint(transfer, endpoint).kind;

        if (!xb_memory_on_gpu(kind) &&
            !(xb_memory_on_host(kind) &&
              machine->gpus.gpus[transfer->executor.index].bypasses_pcie))
            return true;
    }
    return false;
}

/* Whether a cache in front of this endpoint could raise the transfer's rate. */
static bool is_behind_cache(const struct xb_machine *machine, const struct xb_transfer *transfer,
                            uint32_t endpoint, bool has_passes)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

    if (is_moved_by_cpus(transfer))
        return !xb_is_remote(transfer, endpoint) &&
               (xb_memory_on_host(memory.kind) || xb_memory_has(memory.kind, XB_MEMORY_MIGRATES));
    if (!crosses_slow_link(machine, transfer))
        return true;
    /*
     * Each launch of a kernel fetches a source across a link again, but each pass need not. A
     * gather or a scatter has a launch for each pass.
     */
    return has_passes && !xb_moves_blocks(transfer->op) && !transfer->remote_executor &&
           xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS) &&
           endpoint < transfer->source_count &&
           (xb_memory_on_host(memory.kind) || xb_is_remote(transfer, endpoint));
}

static bool lie_on_one_device(const struct xb_machine *machine, const struct xb_transfer *transfer,
                              uint32_t endpoint, uint32_t other)
{
    const struct xb_memory a = xb_transfer_endpoint(transfer, endpoint);
    const struct xb_memory b = xb_transfer_endpoint(transfer, other);

    if (xb_is_remote(transfer, endpoint) || xb_is_remote(transfer, other))
        return endpoint == other;
    return xb_memory_class(a.kind)->device == xb_memory_class(b.kind)->device &&
           holder_of(machine, a) == holder_of(machine, b);
}

/* The bytes that one pass of this transfer alone moves in the endpoint's device. */
static uint64_t own_bytes(const struct xb_machine *machine, const struct xb_transfer *transfer,
                          uint32_t endpoint)
{
    uint64_t bytes = 0;

    for (uint32_t other = 0; other < xb_transfer_endpoint_count(transfer); other++)
        if (lie_on_one_device(machine, transfer, endpoint, other))
            bytes += slot_stride(transfer->bytes);
    return XB_GREATER(bytes, 1);
}

/*
 * The bytes that go through the endpoint's cache between two uses of its buffer. A GPU has one
 * cache, so the test's other transfers count there. On a node they may run behind other caches.
 */
static uint64_t bytes_between_uses(const struct xb_caches *caches,
                                   const struct xb_transfer *transfer, uint32_t endpoint,
                                   bool has_passes)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    const uint64_t own = own_bytes(caches->machine, transfer, endpoint);

    if (has_passes || !xb_memory_on_gpu(memory.kind) || is_moved_by_cpus(transfer))
        return own;
    return XB_GREATER(own, caches->gpu_bytes[caches->machine->gpus.gpus[memory.index].physical]);
}

static bool has_managed_memory(const struct xb_transfer *transfer)
{
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        if (xb_memory_has(xb_transfer_endpoint(transfer, endpoint).kind, XB_MEMORY_MIGRATES))
            return true;
    return false;
}

static void count_gpu_bytes(struct xb_caches *caches, const struct xb_transfer *transfer,
                            uint64_t bytes)
{
    if (transfer->left_out || !xb_moves_buffers(transfer->op) || is_moved_by_cpus(transfer) ||
        has_managed_memory(transfer) || crosses_slow_link(caches->machine, transfer))
        return;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (xb_memory_on_gpu(memory.kind))
            caches->gpu_bytes[caches->machine->gpus.gpus[memory.index].physical] +=
                slot_stride(bytes);
    }
}

static bool is_cold(const struct xb_settings *settings)
{
    if (xb_settings_get(settings, "cold")[0])
        return settings->cold;
    /* A dialect may reuse its buffers, but a run that is judged is cold in every dialect. */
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

/* A cached store stops in the CPU's cache, unless earlier stores have already filled it. */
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

/* How many slots a stream must rotate through to be cold; 1 if it need not rotate. */
static uint64_t cold_slots(const struct xb_caches *caches, const struct xb_transfer *transfer)
{
    const bool was_asked = caches->settings->cold;
    uint64_t slots = 1;

    /* The other rank knows of only one buffer for each endpoint. */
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
    /* The simulator's times do not model a cache, and it is slow to fill many slots. */
    if (!was_asked && caches->machine->gpus.simulated && !is_moved_by_cpus(transfer))
        return slots > CACHES_TO_FILL ? 2 : 1;
    return slots;
}

struct xb_rotation xb_rotation_for(const struct xb_caches *caches,
                                   const struct xb_transfer *transfer)
{
    /* A drive sets the rate of its transfers, whatever a cache holds of their memory. */
    if (!xb_moves_buffers(transfer->op) || xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO))
        return (struct xb_rotation){.slots = 1};

    const uint64_t cold = cold_slots(caches, transfer);
    const uint64_t spread = xb_moves_blocks(transfer->op) ? XB_PLACES_PER_BLOCK : 1;

    return (struct xb_rotation){
        .stride = slot_stride(spread * transfer->bytes),
        .slots = (uint32_t)XB_GREATER(cold, (uint64_t)caches->settings->buffers),
    };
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

/*
 * How many waves a kernel's blocks run in. One wave makes all its passes before the next starts, so
 * only that wave's data has to fit in the cache.
 */
static uint64_t waves_of_blocks(const struct xb_machine *machine,
                                const struct xb_transfer *transfer)
{
    if (!xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS) || xb_moves_blocks(transfer->op))
        return 1;

    const int units = machine->gpus.gpus[transfer->executor.index].compute_units;

    return XB_GREATER(transfer->sub_executors / (uint32_t)XB_GREATER(units, 1), 1);
}

/* These ops go over the same buffer again and again, so a cache serves any buffer that fits. */
static bool op_may_be_cached(const struct xb_machine *machine, const struct xb_transfer *transfer)
{
    /* A memory load's threads each go round a part of their own, which some caches keep well. */
    if (transfer->op == XB_OP_LOAD)
        return !xb_computes(transfer->op, &transfer->options) && !machine->gpus.simulated &&
               transfer->bytes < CACHES_TO_FILL * cache_bytes(machine, transfer, 0);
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

    if (!xb_moves_buffers(transfer->op))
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
