#include "analysis/health/components.h"

#include <string.h>

/* The fraction of a component's paths that must miss. A marginal fault lets a few of them pass. */
static const double SUSPECT_FRACTION = 0.6;

static bool is_to_host(const struct xb_measured_path *path)
{
    return path->gpu != XB_NOWHERE && path->node != XB_NOWHERE;
}

bool xb_passes_through(const struct xb_measured_paths *paths, const struct xb_measured_path *path,
                       struct xb_component component)
{
    const bool starts = (component.gpus & xb_gpu_bit(path->gpu)) != 0;
    const bool ends = (component.gpus & xb_gpu_bit(path->peer)) != 0;

    switch (component.kind) {
    case XB_COMPONENT_HOST_MEMORY:
        return path->kind == XB_HOST_MEMORY &&
               (component.index == XB_EVERY_NODE || (size_t)path->node == component.index);
    case XB_COMPONENT_LINK:
    case XB_COMPONENT_FABRIC:
        return starts && ends;
    case XB_COMPONENT_GPU_MEMORY:
        return starts && xb_is_within_gpu(path);
    case XB_COMPONENT_HOST_LINK:
    case XB_COMPONENT_HOST_LINKS:
        return (starts || ends) && xb_uses_host_link(path) && component.index != XB_HIDDEN_SLOT;
    case XB_COMPONENT_PEER_LINKS:
        return (starts || ends) && path->peer != XB_NOWHERE;
    case XB_COMPONENT_GPU:
    case XB_COMPONENT_ALL_GPUS:
        return starts || ends;
    case XB_COMPONENT_UPLINK:
        return starts != ends && xb_uses_host_link(path);
    case XB_COMPONENT_NODE:
        return (size_t)path->node == component.index;
    case XB_COMPONENT_PCIE_PEERS:
        return path->route == component.index;
    case XB_COMPONENT_PATH:
    case XB_COMPONENT_KINDS:
        break;
    }
    return path == &paths->items[component.index];
}

/* A fault that slows a path by itself also slows it under more load, but not the reverse. */
enum load { ONE_WAY, PAIR_BOTH_WAYS, ALL_AT_ONCE, LOADS };

static enum load load_of(const struct xb_measured_path *path)
{
    if (xb_is_concurrent(path))
        return ALL_AT_ONCE;
    return path->kind == XB_PEER_BOTH_WAYS ? PAIR_BOTH_WAYS : ONE_WAY;
}

enum sort { IN_GPU = 1, TO_HOST = 2, TO_PEER = 4, IN_HOST = 8 };

static unsigned sort_of(const struct xb_measured_path *path)
{
    if (path->peer != XB_NOWHERE)
        return TO_PEER;
    if (path->gpu == XB_NOWHERE)
        return IN_HOST;
    return is_to_host(path) ? TO_HOST : IN_GPU;
}

/* The paths of one kind that pass through a component in one direction. */
struct bucket {
    size_t paths;
    size_t misses;
    const struct xb_measured_path *miss;
};

/* What the paths say of a component. */
struct suspicion {
    enum load load;       /* the least under which most paths of some kind miss; LOADS if none do */
    unsigned sorts;       /* enum sort, of those kinds */
    unsigned any_sorts;   /* the same of all its misses */
    uint64_t measured;    /* the GPUs that have a path through it */
    uint64_t missed;      /* those that have a miss */
    uint64_t well_inside; /* those that pass with a peer over PCIe, without leaving it */
    uint64_t well_pairs;  /* those of the one-way pairs that pass */
    size_t passes;        /* how many of its paths that ran one way and alone pass */
    bool has_other_host_link; /* some host link avoids it */
};

enum { LINKS = XB_MAX_GPUS * XB_MAX_GPUS };

struct search {
    const struct xb_measured_paths *paths;
    const bool *pending;
    /* A list of the paths between each two GPUs, in order. The count of all paths ends a list. */
    size_t *first_on_link;
    size_t *next_on_link;
};

static size_t *first_between(const struct search *search, uint64_t two_gpus)
{
    return &search->first_on_link[xb_lowest_gpu(two_gpus) * XB_MAX_GPUS +
                                  xb_lowest_gpu(two_gpus & (two_gpus - 1))];
}

static void list_by_link(const struct search *search)
{
    for (size_t link = 0; link < LINKS; link++)
        search->first_on_link[link] = search->paths->count;
    for (size_t p = search->paths->count; p-- > 0;) {
        const struct xb_measured_path *path = &search->paths->items[p];

        if (path->peer == XB_NOWHERE)
            continue;

        size_t *first = first_between(search, xb_gpu_bit(path->gpu) | xb_gpu_bit(path->peer));

        search->next_on_link[p] = *first;
        *first = p;
    }
}

/*
 * These two go through the paths that bear on a component. A link is judged by its own paths alone,
 * which matters because there are nearly as many links as paths.
 */
static size_t first_path(const struct search *search, struct xb_component component)
{
    return component.kind == XB_COMPONENT_LINK ? *first_between(search, component.gpus) : 0;
}

static size_t next_path(const struct search *search, struct xb_component component, size_t path)
{
    return component.kind == XB_COMPONENT_LINK ? search->next_on_link[path] : path + 1;
}

static bool counts(const struct search *search, size_t index)
{
    const struct xb_measured_path *path = &search->paths->items[index];

    return search->pending[index] || path->found.verdict == XB_HEALTH_PASS || path->is_too_small;
}

static void weigh_buckets(const struct bucket *buckets, size_t count, struct xb_component component,
                          struct suspicion *suspicion)
{
    /* One direction of a link can be slow by itself, so one miss is enough for the smallest. */
    const double needed = component.kind <= XB_COMPONENT_HOST_LINK ? 0 : SUSPECT_FRACTION;

    for (const struct bucket *bucket = buckets; bucket < buckets + count; bucket++) {
        if (!bucket->miss || (double)bucket->misses < needed * (double)bucket->paths ||
            (component.kind == XB_COMPONENT_NODE && bucket->miss->kind == XB_HOST_MEMORY))
            continue;
        suspicion->load = XB_LESSER(suspicion->load, load_of(bucket->miss));
        suspicion->sorts |= sort_of(bucket->miss);
    }
}

static struct suspicion suspect(const struct search *search, struct xb_component component)
{
    struct bucket buckets[2 * XB_PATH_KINDS] = {0};
    struct suspicion suspicion = {.load = LOADS};

    for (size_t p = first_path(search, component); p < search->paths->count;
         p = next_path(search, component, p)) {
        const struct xb_measured_path *path = &search->paths->items[p];
        const uint64_t ends = xb_gpu_bit(path->gpu) | xb_gpu_bit(path->peer);

        if (!counts(search, p))
            continue;
        if (!xb_passes_through(search->paths, path, component)) {
            suspicion.has_other_host_link |= is_to_host(path);
            if (!search->pending[p] && path->route != XB_NOT_PCIE && !(ends & ~component.gpus))
                suspicion.well_inside |= ends;
            continue;
        }

        /* A two-way test has no direction, so it makes no difference which GPU it names first. */
        const bool is_inward = path->kind != XB_PEER_BOTH_WAYS && path->peer != XB_NOWHERE &&
                               !(component.gpus & xb_gpu_bit(path->gpu));
        struct bucket *bucket = &buckets[2 * path->kind + is_inward];

        bucket->paths++;
        suspicion.measured |= ends;
        if (!search->pending[p]) {
            suspicion.passes += load_of(path) == ONE_WAY;
            suspicion.well_pairs |= path->kind == XB_PEER ? ends : 0;
            continue;
        }
        bucket->misses++;
        bucket->miss = path;
        suspicion.missed |= ends;
        suspicion.any_sorts |= sort_of(path);
    }
    weigh_buckets(buckets, XB_COUNT(buckets), component, &suspicion);
    return suspicion;
}

/* A few bad GPUs spoil most pairs. The rest, if they are half or more, then all pass together. */
static bool are_few_gpus_at_fault(const struct suspicion *suspicion)
{
    const size_t well = (size_t)xb_gpus_in(suspicion->well_pairs);
    const size_t all = (size_t)xb_gpus_in(suspicion->measured);

    return well < all && 2 * well >= all && suspicion->passes >= well * (well - 1);
}

/* Whether the component is a fair explanation, where a smaller one would say as much or more. */
static bool is_faulty(const struct search *search, struct xb_component component,
                      const struct suspicion *suspicion)
{
    const struct xb_wiring *wiring = &search->paths->wiring;
    const int missed_inside = xb_gpus_in(suspicion->missed & component.gpus);

    if (suspicion->load == LOADS)
        return false;
    switch (component.kind) {
    case XB_COMPONENT_HOST_MEMORY:
        return component.index != XB_EVERY_NODE || suspicion->passes == 0;
    case XB_COMPONENT_GPU_MEMORY:
        return xb_gpus_in(component.gpus & wiring->cards) == 1 ||
               (suspicion->passes == 0 && missed_inside > 2);
    case XB_COMPONENT_FABRIC:
        return !are_few_gpus_at_fault(suspicion);
    case XB_COMPONENT_HOST_LINK:
        return suspicion->sorts & TO_HOST;
    case XB_COMPONENT_PEER_LINKS:
        return xb_gpus_in(suspicion->missed & ~component.gpus) > 1;
    case XB_COMPONENT_GPU:
        return __builtin_popcount(suspicion->sorts) > 1;
    case XB_COMPONENT_UPLINK:
        /* If only one of its GPUs was measured, nothing must point at that GPU itself. */
        return missed_inside > 1 ||
               (xb_gpus_in(suspicion->measured & component.gpus) == 1 &&
                ((suspicion->well_inside & suspicion->missed) || suspicion->any_sorts == TO_PEER));
    case XB_COMPONENT_NODE:
        /* If all host links go through the node and its memory is well, they are the likelier. */
        return missed_inside > 1 &&
               ((suspicion->any_sorts & IN_HOST) || suspicion->has_other_host_link);
    case XB_COMPONENT_HOST_LINKS:
        return xb_gpus_in(suspicion->missed & wiring->cards) > 1 && (suspicion->sorts & TO_HOST);
    case XB_COMPONENT_ALL_GPUS:
        return missed_inside > 1 && (suspicion->sorts & IN_GPU) && suspicion->sorts != IN_GPU;
    default:
        return true;
    }
}

struct candidate {
    struct xb_component component;
    enum load load;
    size_t most; /* it explains no more misses than this */
};

struct candidates {
    struct candidate *items;
    size_t count;
};

static void consider(const struct search *search, struct candidates *list,
                     enum xb_component_kind kind, uint64_t gpus, size_t index)
{
    const struct xb_component component = {kind, gpus, index};
    const struct suspicion suspicion = suspect(search, component);

    if (is_faulty(search, component, &suspicion))
        list->items[list->count++] = (struct candidate){component, suspicion.load, SIZE_MAX};
}

static void consider_links(const struct search *search, struct candidates *list)
{
    uint64_t peers[XB_MAX_GPUS] = {0};

    for (size_t p = 0; p < search->paths->count; p++) {
        const struct xb_measured_path *path = &search->paths->items[p];
        const uint64_t ends = xb_gpu_bit(path->gpu) | xb_gpu_bit(path->peer);
        const int first = XB_LESSER(path->gpu, path->peer);

        if (!search->pending[p] || first == XB_NOWHERE || peers[first] & (ends - xb_gpu_bit(first)))
            continue;
        peers[first] |= ends;
        consider(search, list, XB_COMPONENT_LINK, ends, 0);
    }
}

/*
 * Of two that explain as much, the earlier wins, so smaller components come first. An uplink comes
 * early, since it ties with a smaller one only if nothing points at that one.
 */
static void list_candidates(const struct search *search, struct candidates *list)
{
    const struct xb_machine *machine = search->paths->result->machine;
    const struct xb_wiring *wiring = &search->paths->wiring;
    const uint64_t all = xb_first_gpus(machine->gpus.count);

    for (int n = 0; n < machine->node_count; n++)
        consider(search, list, XB_COMPONENT_HOST_MEMORY, 0, (size_t)n);
    for (int g = 0; g < machine->gpus.count; g++)
        if (wiring->sharing & xb_gpu_bit(g) && xb_lowest_gpu(wiring->uplink[g]) == g)
            consider(search, list, XB_COMPONENT_UPLINK, wiring->uplink[g], 0);
    consider_links(search, list);
    for (int kind = XB_COMPONENT_GPU_MEMORY; kind <= XB_COMPONENT_GPU; kind++)
        for (uint64_t left = wiring->cards; left; left &= left - 1)
            consider(search, list, (enum xb_component_kind)kind, wiring->card[xb_lowest_gpu(left)],
                     0);
    for (int n = 0; n < machine->node_count; n++)
        consider(search, list, XB_COMPONENT_NODE, all, (size_t)n);
    consider(search, list, XB_COMPONENT_HOST_MEMORY, 0, XB_EVERY_NODE);
    consider(search, list, XB_COMPONENT_GPU_MEMORY, all, 0);
    consider(search, list, XB_COMPONENT_FABRIC, all, 0);
    for (size_t route = XB_WITHIN_SWITCH; route < XB_PCIE_ROUTES; route++)
        consider(search, list, XB_COMPONENT_PCIE_PEERS, all, route);
    consider(search, list, XB_COMPONENT_HOST_LINKS, all, 0);
    consider(search, list, XB_COMPONENT_ALL_GPUS, all, 0);
}

static size_t mark_explained(const struct search *search, const struct candidate *candidate,
                             bool *explains)
{
    size_t count = 0;

    memset(explains, 0, search->paths->count * sizeof *explains);
    for (size_t p = first_path(search, candidate->component); p < search->paths->count;
         p = next_path(search, candidate->component, p)) {
        const struct xb_measured_path *path = &search->paths->items[p];

        explains[p] = search->pending[p] && load_of(path) >= candidate->load &&
                      xb_passes_through(search->paths, path, candidate->component);
        count += explains[p];
    }
    return count;
}

/* Counts only fall, so the first candidate whose count is still the highest is the best. */
static const struct candidate *take_best(const struct search *search, struct candidates *list,
                                         bool *explains)
{
    for (;;) {
        struct candidate *best = NULL;

        for (struct candidate *next = list->items; next < list->items + list->count; next++)
            if (next->most > (best ? best->most : 0))
                best = next;
        if (!best)
            return NULL;

        const size_t bound = best->most;

        best->most = mark_explained(search, best, explains);
        if (best->most == bound)
            return best;
    }
}

void xb_find_components(const struct xb_measured_paths *paths, bool *pending,
                        xb_component_visitor visit, void *context, struct xb_arena *arena)
{
    const struct xb_machine *machine = paths->result->machine;
    const size_t gpus = (size_t)machine->gpus.count;
    const size_t room =
        gpus * (gpus + XB_COMPONENT_KINDS) + 2 * (size_t)machine->node_count + XB_COMPONENT_KINDS;
    const struct search search = {paths, pending, xb_arena_alloc(arena, LINKS, sizeof(size_t)),
                                  xb_arena_alloc(arena, paths->count, sizeof(size_t))};
    struct candidates list = {xb_arena_alloc(arena, room, sizeof *list.items), 0};
    bool *explains = xb_arena_alloc(arena, paths->count, sizeof *explains);

    if (!list.items || !explains || !search.first_on_link || !search.next_on_link)
        return;
    list_by_link(&search);
    list_candidates(&search, &list);
    for (const struct candidate *best; (best = take_best(&search, &list, explains));) {
        visit(context, best->component, explains);
        for (size_t p = 0; p < paths->count; p++)
            pending[p] &= !explains[p];
    }
    memset(explains, 0, paths->count * sizeof *explains);
    for (size_t p = 0; p < paths->count; p++) {
        if (!pending[p])
            continue;
        explains[p] = true;

        const struct xb_measured_path *path = &paths->items[p];
        const uint64_t blamed = xb_points_to_storage(paths, path) ? 0 : path->test_gpus;

        visit(context, (struct xb_component){XB_COMPONENT_PATH, blamed, p}, explains);
        explains[p] = pending[p] = false;
    }
}
