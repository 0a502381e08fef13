#include "analysis/health/components.h"

#include <string.h>

/* A marginal fault leaves a few of its paths just above their limits. */
static const double SUSPECT_SHARE = 0.6;

static bool share_uplink(const struct xb_gpu_set *gpus, int a, int b)
{
    return gpus->gpus[a].uplink[0] && strcmp(gpus->gpus[a].uplink, gpus->gpus[b].uplink) == 0;
}

bool xb_passes_through(const struct xb_measured_paths *routes, const struct xb_measured_path *route,
                       struct xb_suspect part)
{
    const struct xb_link *link = xb_link_of(routes, route);
    const bool touches = route->gpu == part.first || route->peer == part.first;
    const bool to_host = route->gpu != XB_NOWHERE && route->node != XB_NOWHERE;

    switch (part.kind) {
    case XB_PART_PATH:
        return route == &routes->items[part.first];
    case XB_PART_HOST_MEMORY:
        return route->kind == XB_HOST_MEMORY && route->node == part.first;
    case XB_PART_LINK:
        return link && touches && (route->gpu == part.second || route->peer == part.second);
    case XB_PART_MEMORY:
        return touches && route->kind == XB_GPU_MEMORY;
    case XB_PART_PCIE:
        return touches && to_host;
    case XB_PART_PORT:
        return touches && link;
    case XB_PART_GPU:
        return touches;
    case XB_PART_UPLINK:
        return route->kind == XB_UPLOAD_TOGETHER &&
               share_uplink(&routes->result->machine->gpus, part.first, route->gpu);
    case XB_PART_NODE:
        return route->node == part.first;
    case XB_PART_HOST_LINKS:
        return to_host;
    default:
        return link != NULL;
    }
}

/* The judged paths through a part. Each pair counts those that ran alone, and then the crowded. */
struct census {
    size_t paths[2];
    size_t misses[2];
    size_t unexplained;
    uint64_t gpus;  /* a bit for each with a miss */
    bool in_memory; /* which sorts of path miss */
    bool to_host;
    bool to_peer;
    bool in_host_memory;
    bool spares_a_host_link; /* one that was judged does not pass through the part */
};

static struct census take_census(const struct xb_measured_paths *routes, const bool *explained,
                                 struct xb_suspect part)
{
    struct census census = {0};

    for (size_t r = 0; r < routes->count; r++) {
        const struct xb_measured_path *route = &routes->items[r];

        if (route->found.verdict == XB_HEALTH_NOT_JUDGED)
            continue;
        if (!xb_passes_through(routes, route, part)) {
            census.spares_a_host_link |= route->gpu != XB_NOWHERE && route->node != XB_NOWHERE;
            continue;
        }
        census.paths[xb_is_crowded(route)]++;
        if (!xb_is_miss(route))
            continue;
        census.misses[xb_is_crowded(route)]++;
        census.unexplained += !explained[r];
        if (route->gpu != XB_NOWHERE)
            census.gpus |= UINT64_C(1) << route->gpu;
        census.in_memory |= route->kind == XB_GPU_MEMORY;
        census.in_host_memory |= route->kind == XB_HOST_MEMORY;
        census.to_peer |= route->peer != XB_NOWHERE;
        census.to_host |= route->node != XB_NOWHERE;
    }
    return census;
}

static bool is_suspect(struct xb_suspect part, const struct census *census)
{
    const size_t crowded = census->misses[0] == 0;
    const int gpus = __builtin_popcountll(census->gpus);
    /* One direction of a link can be slow by itself, and a GPU has only three paths to the host. */
    const double needed = part.kind <= XB_PART_PCIE ? 0 : SUSPECT_SHARE;

    if (census->unexplained == 0 ||
        (double)census->misses[crowded] < needed * (double)census->paths[crowded])
        return false;
    if (part.kind == XB_PART_GPU)
        return census->in_memory + census->to_host + census->to_peer >= 2;
    /* Nothing then points at the node, and every host link explains as much. */
    if (part.kind == XB_PART_NODE && !census->in_host_memory && !census->spares_a_host_link)
        return false;
    /* Where one GPU's own part explains as much, that is the smaller claim. */
    return part.kind < XB_PART_UPLINK || gpus != 1;
}

static int firsts_of(const struct xb_measured_paths *routes, enum xb_component_kind kind)
{
    const struct xb_machine *machine = routes->result->machine;

    if (kind == XB_PART_PATH)
        return (int)routes->count;
    if (kind == XB_PART_NODE || kind == XB_PART_HOST_MEMORY)
        return machine->node_count;
    return kind < XB_PART_NODE ? machine->gpus.count : 1;
}

bool xb_next_suspect(const struct xb_measured_paths *routes, const bool *explained,
                     struct xb_suspect *part)
{
    size_t most = 0;

    /* From the smallest parts up, so that the smallest of equals wins; a bare path is the last
     * resort. */
    for (int turn = 1; turn <= XB_PART_KINDS && !(turn == XB_PART_KINDS && most > 0); turn++) {
        struct xb_suspect next = {(enum xb_component_kind)(turn % XB_PART_KINDS), 0, 0};

        for (; next.first < firsts_of(routes, next.kind); next.first++) {
            const int end =
                next.kind == XB_PART_LINK ? firsts_of(routes, next.kind) : next.first + 2;

            for (next.second = next.first + 1; next.second < end; next.second++) {
                const struct census census = take_census(routes, explained, next);

                if (is_suspect(next, &census) && census.unexplained > most) {
                    most = census.unexplained;
                    *part = next;
                }
            }
        }
    }
    return most > 0;
}

static const char *uplink_name(const struct xb_gpu_set *gpus, int gpu, struct xb_arena *arena)
{
    const char *list = "";

    for (int g = 0; g < gpus->count && list; g++)
        if (share_uplink(gpus, gpu, g))
            list = xb_arena_printf(arena, "%s%s%d", list, list[0] ? " and " : "", g);
    return list ? xb_arena_printf(arena, "the uplink of GPUs %s", list) : NULL;
}

const char *xb_suspect_name(const struct xb_measured_paths *routes, struct xb_suspect part,
                            struct xb_arena *arena)
{
    static const char *const of_gpu[] = {[XB_PART_MEMORY] = "'s memory",
                                         [XB_PART_PCIE] = "'s host link",
                                         [XB_PART_PORT] = "'s links to its peers",
                                         [XB_PART_GPU] = ""};

    switch (part.kind) {
    case XB_PART_PATH:
        return routes->items[part.first].found.name;
    case XB_PART_LINK:
        return xb_arena_printf(arena, "the link between GPUs %d and %d", part.first, part.second);
    case XB_PART_UPLINK:
        return uplink_name(&routes->result->machine->gpus, part.first, arena);
    case XB_PART_HOST_MEMORY:
        return xb_arena_printf(arena, "NUMA node %d's memory", part.first);
    case XB_PART_NODE:
        return xb_arena_printf(arena, "NUMA node %d", part.first);
    case XB_PART_HOST_LINKS:
        return "every host link";
    case XB_PART_FABRIC:
        return "every link between GPUs";
    default:
        return xb_arena_printf(arena, "GPU %d%s", part.first, of_gpu[part.kind]);
    }
}
