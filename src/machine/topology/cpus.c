#include "machine/topology/cpus.h"

#include <stdlib.h>

struct ranked_cpu {
    struct xb_cpu cpu;
    int thread; /* 0 for the first usable CPU of its core, 1 for the second */
    int turn;   /* its place among the CPUs of its cache that have the same `thread` */
};

static int core_of(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    const struct hwloc_obj *core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);

    if (core)
        return (int)core->logical_index;
    return hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) + (int)cpu->logical_index;
}

/* Hybrid processors end at different levels, so the numbers run on from one level to the next. */
static void find_cache(hwloc_topology_t topology, hwloc_obj_t cpu, int node_id, struct xb_cpu *out)
{
    int first_number = 0;

    for (int depth = 0; depth < cpu->depth; depth++) {
        if (!hwloc_obj_type_is_dcache(hwloc_get_depth_type(topology, depth)))
            continue;

        const struct hwloc_obj *cache = hwloc_get_ancestor_obj_by_depth(topology, depth, cpu);

        if (cache && cache->depth == depth) {
            out->cache = first_number + (int)cache->logical_index;
            out->cache_bytes = cache->attr->cache.size;
            return;
        }
        first_number += (int)hwloc_get_nbobjs_by_depth(topology, depth);
    }
    out->cache = first_number + node_id;
}

static void rank(struct ranked_cpu *cpu, const struct ranked_cpu *earlier, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cpu->thread += earlier[i].cpu.core == cpu->cpu.core;
    for (size_t i = 0; i < count; i++)
        cpu->turn += earlier[i].cpu.cache == cpu->cpu.cache && earlier[i].thread == cpu->thread;
}

static int by_rank(const void *left, const void *right)
{
    const struct ranked_cpu *a = left;
    const struct ranked_cpu *b = right;

    if (a->thread != b->thread)
        return a->thread - b->thread;
    return a->turn != b->turn ? a->turn - b->turn : a->cpu.cache - b->cpu.cache;
}

static size_t list_ranked(hwloc_topology_t topology, hwloc_const_cpuset_t set, int node_id,
                          struct ranked_cpu *ranked)
{
    hwloc_obj_t cpu = NULL;
    size_t count = 0;

    while ((cpu = hwloc_get_next_obj_inside_cpuset_by_type(topology, set, HWLOC_OBJ_PU, cpu))) {
        struct ranked_cpu *next = &ranked[count];

        next->cpu.id = (int)cpu->os_index;
        next->cpu.core = core_of(topology, cpu);
        find_cache(topology, cpu, node_id, &next->cpu);
        rank(next, ranked, count++);
    }
    qsort(ranked, count, sizeof *ranked, by_rank);
    return count;
}

bool xb_cpus_describe(hwloc_topology_t topology, hwloc_const_cpuset_t set, struct xb_arena *arena,
                      struct xb_node *node)
{
    struct xb_arena scratch = {0};
    const size_t most = (size_t)hwloc_bitmap_weight(set);
    struct ranked_cpu *ranked = xb_arena_alloc(&scratch, most, sizeof *ranked);
    struct xb_cpu *cpus = xb_arena_alloc(arena, most, sizeof *cpus);
    const bool allocated = ranked && cpus;

    if (allocated) {
        node->cpu_count = (int)list_ranked(topology, set, node->id, ranked);
        node->cpus = cpus;
        for (int i = 0; i < node->cpu_count; i++) {
            cpus[i] = ranked[i].cpu;
            node->core_count += ranked[i].thread == 0;
        }
    }
    xb_arena_free(&scratch);
    return allocated;
}
