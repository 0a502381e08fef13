#include "engine/executors/cpu/placement.h"

#include <stdlib.h>

#include "base/text.h"

/* Stands in for a cache of unknown size when the kind of store is chosen. */
#define TYPICAL_CACHE_BYTES (UINT64_C(32) << 20)

/*
 * What the threads placed so far use. An array of these is indexed by the number of a CPU, a core
 * or a cache, and not by node, because simulated nodes share CPUs.
 */
struct usage {
    uint32_t threads; /* on the CPU of this number */
    bool core;
    bool cache;
};

struct totals {
    struct usage *by_number;
    size_t cores;
    uint64_t cache_bytes;
};

static size_t highest_number(const struct xb_machine *machine)
{
    int highest = 0;

    for (int n = 0; n < machine->node_count; n++) {
        for (int c = 0; c < machine->nodes[n].cpu_count; c++) {
            const struct xb_cpu *cpu = &machine->nodes[n].cpus[c];

            highest = XB_GREATER(highest, cpu->id);
            highest = XB_GREATER(highest, cpu->core);
            highest = XB_GREATER(highest, cpu->cache);
        }
    }
    return (size_t)highest;
}

static xb_status count_threads(const struct xb_machine *machine,
                               const struct xb_runner_params *params, size_t *count,
                               xb_error *error)
{
    for (size_t j = 0; j < params->job_count; j++) {
        const struct xb_job *job = params->jobs[j];
        const int node = job->executor.index;

        if (node >= machine->node_count || machine->nodes[node].cpu_count == 0)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s has no CPU that this process may use",
                           xb_executor_name(job->executor).text);
        *count += job->sub_executors;
    }
    return XB_OK;
}

/* The first of the node's CPUs among those with the fewest threads. */
static const struct xb_cpu *least_used(const struct xb_node *node, const struct usage *by_number)
{
    const struct xb_cpu *best = &node->cpus[0];

    for (int c = 1; c < node->cpu_count && by_number[best->id].threads > 0; c++)
        if (by_number[node->cpus[c].id].threads < by_number[best->id].threads)
            best = &node->cpus[c];
    return best;
}

/*
 * A thread takes its entry of `cpu_list`, if there is a list. The plan's check has made sure that
 * the list has an entry for every thread that the plan names.
 */
static const struct xb_cpu *choose_cpu(const struct xb_machine *machine,
                                       const struct xb_runner_params *params, int node,
                                       size_t thread, const struct usage *by_number)
{
    const struct xb_integer_list *list = &params->tuning->cpu_list;
    int listed_node = node;
    const struct xb_cpu *listed =
        thread < list->count ? xb_machine_find_cpu(machine, list->items[thread], &listed_node)
                             : NULL;

    if (listed && listed_node != node && machine->nodes_are_real)
        xb_note(params->notes, "cpu_list puts threads of C%d on node %d", node, listed_node);
    return listed ? listed : least_used(&machine->nodes[node], by_number);
}

static void place_thread(const struct xb_cpu *cpu, struct totals *totals,
                         struct xb_cpu_placement *placement)
{
    struct usage *by_number = totals->by_number;

    placement->cpus[placement->thread_count++] = *cpu;
    if (++by_number[cpu->id].threads > 1)
        placement->oversubscribed = true;
    if (!by_number[cpu->core].core)
        totals->cores++;
    if (!by_number[cpu->cache].cache)
        totals->cache_bytes += cpu->cache_bytes > 0 ? cpu->cache_bytes : TYPICAL_CACHE_BYTES;
    by_number[cpu->core].core = true;
    by_number[cpu->cache].cache = true;
}

static const struct xb_cpu *find_spare(const struct xb_machine *machine, int preferred_node,
                                       const struct usage *by_number)
{
    for (int n = 0; n < machine->node_count; n++) {
        const struct xb_node *node = &machine->nodes[(preferred_node + n) % machine->node_count];

        for (int c = 0; c < node->cpu_count; c++)
            if (!by_number[node->cpus[c].core].core)
                return &node->cpus[c];
    }
    return NULL;
}

/*
 * A simulated GPU runs only while the scheduling thread polls it. So in a ping-pong with one, that
 * thread cannot also be a worker.
 */
static bool needs_polling(const struct xb_machine *machine, const struct xb_runner_params *params)
{
    for (size_t j = 0; j < params->job_count && machine->gpus.simulated; j++) {
        const struct xb_job *job = params->jobs[j];

        if (job->op == XB_OP_PINGPONG &&
            xb_executor_on(job->options.pingpong.partner.executor.kind, XB_DEVICE_GPU))
            return true;
    }
    return false;
}

uint32_t xb_cacheable_regions(const struct xb_region *regions, uint32_t count)
{
    uint32_t cacheable = 0;

    for (uint32_t r = 0; r < count; r++) {
        const enum xb_memory_kind kind = regions[r].memory.kind;

        /* Managed pages move to the host when a CPU touches them. */
        cacheable += xb_memory_on_host(kind) || xb_memory_has(kind, XB_MEMORY_MIGRATES);
    }
    return cacheable;
}

static uint64_t cacheable_bytes(const struct xb_runner_params *params)
{
    uint64_t bytes = 0;

    for (size_t j = 0; j < params->job_count; j++) {
        const struct xb_job *job = params->jobs[j];
        const uint32_t cacheable = xb_cacheable_regions(job->sources, job->source_count) +
                                   xb_cacheable_regions(job->destinations, job->destination_count);

        if (xb_op_class(job->op)->has_rate)
            bytes += xb_job_footprint(job) * cacheable;
    }
    return bytes;
}

xb_status xb_cpu_place(const struct xb_machine *machine, const struct xb_runner_params *params,
                       struct xb_cpu_placement *placement, xb_error *error)
{
    size_t count = 0;

    XB_TRY(count_threads(machine, params, &count, error));

    struct totals totals = {.by_number = calloc(highest_number(machine) + 1, sizeof(struct usage))};
    struct xb_cpu_placement placed = {.cpus = calloc(XB_GREATER(count, 1), sizeof(struct xb_cpu))};
    int node = 0;

    if (!totals.by_number || !placed.cpus) {
        free(totals.by_number);
        free(placed.cpus);
        return XB_OUT_OF_MEMORY(error);
    }
    for (size_t j = 0; j < params->job_count; j++) {
        node = params->jobs[j]->executor.index;
        for (uint32_t t = 0; t < params->jobs[j]->sub_executors; t++)
            place_thread(choose_cpu(machine, params, node, placed.thread_count, totals.by_number),
                         &totals, &placed);
    }
    /* The scheduling thread spins, so it uses as much of a quota as a worker does. */
    if (machine->quota_threads == 0 || count < (size_t)machine->quota_threads)
        placed.spare = find_spare(machine, node, totals.by_number);
    if (!placed.spare && needs_polling(machine, params)) {
        placed.spare = least_used(&machine->nodes[node], totals.by_number);
        placed.oversubscribed = true;
    }
    placed.beyond_caches = cacheable_bytes(params) > totals.cache_bytes;
    if (count > totals.cores)
        xb_note(params->notes, "%zu CPU threads share %zu core%s, so they slow each other", count,
                totals.cores, xb_plural(totals.cores));
    free(totals.by_number);
    *placement = placed;
    return XB_OK;
}

int xb_thread_pin(pthread_t thread, int cpu)
{
    cpu_set_t cpus[XB_MAX_CPUS / CPU_SETSIZE] = {0};

    CPU_SET_S((size_t)cpu, sizeof cpus, cpus);
    return pthread_setaffinity_np(thread, sizeof cpus, cpus);
}

int xb_thread_confine(pthread_t thread, const struct xb_node *node)
{
    cpu_set_t cpus[XB_MAX_CPUS / CPU_SETSIZE] = {0};

    for (int c = 0; c < node->cpu_count; c++)
        CPU_SET_S((size_t)node->cpus[c].id, sizeof cpus, cpus);
    return pthread_setaffinity_np(thread, sizeof cpus, cpus);
}

int xb_affinity_save(struct xb_affinity *affinity)
{
    const int failure =
        pthread_getaffinity_np(pthread_self(), sizeof affinity->cpus, affinity->cpus);

    affinity->is_saved = failure == 0;
    return failure;
}

void xb_affinity_restore(const struct xb_affinity *affinity)
{
    if (affinity->is_saved)
        pthread_setaffinity_np(pthread_self(), sizeof affinity->cpus, affinity->cpus);
}
