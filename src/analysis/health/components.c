#include "analysis/health/components.h"

#include <string.h>

/* The fraction of a component's paths that must miss. A marginal fault lets a few of them pass. */
static const double SUSPECT_FRACTION = 0.6;

static bool share_uplink(const struct xb_gpu_set *gpus, int a, int b)
{
    return gpus->gpus[a].uplink[0] && strcmp(gpus->gpus[a].uplink, gpus->gpus[b].uplink) == 0;
}

bool xb_passes_through(const struct xb_measured_paths *paths, const struct xb_measured_path *path,
                       struct xb_component component)
{
    const struct xb_link *link = xb_link_of(paths, path);
    const bool touches = path->gpu == component.first || path->peer == component.first;
    const bool to_host = path->gpu != XB_NOWHERE && path->node != XB_NOWHERE;

    switch (component.kind) {
    case XB_COMPONENT_PATH:
        return path == &paths->items[component.first];
    case XB_COMPONENT_HOST_MEMORY:
        return path->kind == XB_HOST_MEMORY && path->node == component.first;
    case XB_COMPONENT_LINK:
        return link && touches && (path->gpu == component.second || path->peer == component.second);
    case XB_COMPONENT_GPU_MEMORY:
        return touches && path->kind == XB_GPU_MEMORY;
    case XB_COMPONENT_HOST_LINK:
        return touches && to_host;
    case XB_COMPONENT_PEER_LINKS:
        return touches && link;
    case XB_COMPONENT_GPU:
        return touches;
    case XB_COMPONENT_UPLINK:
        return path->kind == XB_UPLOAD_TOGETHER &&
               share_uplink(&paths->result->machine->gpus, component.first, path->gpu);
    case XB_COMPONENT_NODE:
        return path->node == component.first;
    case XB_COMPONENT_HOST_LINKS:
        return to_host;
    default:
        return link != NULL;
    }
}

/* The judged paths through a component. The arrays count lone paths, and then concurrent ones. */
struct path_counts {
    size_t paths[2];
    size_t misses[2];
    size_t unexplained;
    uint64_t gpus;  /* a bit for each GPU that has a miss */
    bool in_memory; /* these four say which sorts of path miss */
    bool to_host;
    bool to_peer;
    bool in_host_memory;
    bool has_other_host_link; /* some judged host link avoids the component */
};

static struct path_counts count_paths(const struct xb_measured_paths *paths, const bool *explained,
                                      struct xb_component component)
{
    struct path_counts path_counts = {0};

    for (size_t r = 0; r < paths->count; r++) {
        const struct xb_measured_path *path = &paths->items[r];

        if (path->found.verdict == XB_HEALTH_NOT_JUDGED)
            continue;
        if (!xb_passes_through(paths, path, component)) {
            path_counts.has_other_host_link |= path->gpu != XB_NOWHERE && path->node != XB_NOWHERE;
            continue;
        }
        path_counts.paths[xb_is_concurrent(path)]++;
        if (!xb_is_miss(path))
            continue;
        path_counts.misses[xb_is_concurrent(path)]++;
        path_counts.unexplained += !explained[r];
        if (path->gpu != XB_NOWHERE)
            path_counts.gpus |= UINT64_C(1) << path->gpu;
        path_counts.in_memory |= path->kind == XB_GPU_MEMORY;
        path_counts.in_host_memory |= path->kind == XB_HOST_MEMORY;
        path_counts.to_peer |= path->peer != XB_NOWHERE;
        path_counts.to_host |= path->node != XB_NOWHERE;
    }
    return path_counts;
}

static bool is_faulty(struct xb_component component, const struct path_counts *path_counts)
{
    const size_t concurrent = path_counts->misses[0] == 0;
    const int gpus = __builtin_popcountll(path_counts->gpus);
    /*
     * One miss is enough for the smallest components: one direction of a link can be slow by
     * itself, and a GPU has only three paths to the host.
     */
    const double needed = component.kind <= XB_COMPONENT_HOST_LINK ? 0 : SUSPECT_FRACTION;

    if (path_counts->unexplained == 0 ||
        (double)path_counts->misses[concurrent] < needed * (double)path_counts->paths[concurrent])
        return false;
    if (component.kind == XB_COMPONENT_GPU)
        return path_counts->in_memory + path_counts->to_host + path_counts->to_peer >= 2;
    /* If all host links go through the node and its memory is well, they are the likelier cause. */
    if (component.kind == XB_COMPONENT_NODE && !path_counts->in_host_memory &&
        !path_counts->has_other_host_link)
        return false;
    /* If only one GPU has misses, a component of that GPU explains them with a smaller claim. */
    return component.kind < XB_COMPONENT_UPLINK || gpus != 1;
}

static int instance_count(const struct xb_measured_paths *paths, enum xb_component_kind kind)
{
    const struct xb_machine *machine = paths->result->machine;

    if (kind == XB_COMPONENT_PATH)
        return (int)paths->count;
    if (kind == XB_COMPONENT_NODE || kind == XB_COMPONENT_HOST_MEMORY)
        return machine->node_count;
    return kind < XB_COMPONENT_NODE ? machine->gpus.count : 1;
}

bool xb_next_faulty_component(const struct xb_measured_paths *paths, const bool *explained,
                              struct xb_component *component)
{
    size_t most = 0;

    /* Smaller components come first, and so win a tie. A single path is the last resort. */
    for (int k = 1; k <= XB_COMPONENT_KINDS && !(k == XB_COMPONENT_KINDS && most > 0); k++) {
        struct xb_component next = {(enum xb_component_kind)(k % XB_COMPONENT_KINDS), 0, 0};

        for (; next.first < instance_count(paths, next.kind); next.first++) {
            const int end =
                next.kind == XB_COMPONENT_LINK ? instance_count(paths, next.kind) : next.first + 2;

            for (next.second = next.first + 1; next.second < end; next.second++) {
                const struct path_counts path_counts = count_paths(paths, explained, next);

                if (is_faulty(next, &path_counts) && path_counts.unexplained > most) {
                    most = path_counts.unexplained;
                    *component = next;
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

const char *xb_component_name(const struct xb_measured_paths *paths, struct xb_component component,
                              struct xb_arena *arena)
{
    static const char *const of_gpu[] = {[XB_COMPONENT_GPU_MEMORY] = "'s memory",
                                         [XB_COMPONENT_HOST_LINK] = "'s host link",
                                         [XB_COMPONENT_PEER_LINKS] = "'s links to its peers",
                                         [XB_COMPONENT_GPU] = ""};

    switch (component.kind) {
    case XB_COMPONENT_PATH:
        return paths->items[component.first].found.name;
    case XB_COMPONENT_LINK:
        return xb_arena_printf(arena, "the link between GPUs %d and %d", component.first,
                               component.second);
    case XB_COMPONENT_UPLINK:
        return uplink_name(&paths->result->machine->gpus, component.first, arena);
    case XB_COMPONENT_HOST_MEMORY:
        return xb_arena_printf(arena, "NUMA node %d's memory", component.first);
    case XB_COMPONENT_NODE:
        return xb_arena_printf(arena, "NUMA node %d", component.first);
    case XB_COMPONENT_HOST_LINKS:
        return "every host link";
    case XB_COMPONENT_FABRIC:
        return "every link between GPUs";
    default:
        return xb_arena_printf(arena, "GPU %d%s", component.first, of_gpu[component.kind]);
    }
}
