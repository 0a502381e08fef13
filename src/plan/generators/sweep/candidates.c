/* The transfers that a sweep chooses from. */
#include <stdlib.h>

#include "base/array.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "plan/generators/sweep/sweep.h"

enum { MOST_CANDIDATES = 1000000, MOST_CAUSES = 4, NOT_XGMI = -1 };

/* The routes that were dropped for one reason: how many, and the error of the first. */
struct cause {
    xb_error first;
    size_t count;
};

struct search {
    struct xb_test_builder *builder;
    const struct xb_sweep_spec *spec;
    bool needs_peer_access; /* a transfer without it ends the search, and is not left out */

    struct xb_candidate *found;
    size_t count;
    size_t capacity;
    size_t out_of_bounds;
    size_t dropped;
    struct cause causes[MOST_CAUSES];
    size_t cause_count;
};

struct xb_transfer xb_sweep_transfer(const struct xb_sweep_spec *spec,
                                     const struct xb_candidate *candidate)
{
    const enum xb_executor_kind kind = candidate->executor.kind;
    const uint32_t count = xb_executor_has(kind, XB_CAP_BLOCKS)    ? spec->blocks
                           : xb_executor_has(kind, XB_CAP_THREADS) ? spec->threads
                                                                   : 1;

    return xb_copy_transfer(candidate->source, candidate->executor, candidate->destination, count);
}

/* ---- Which routes qualify ---- */

static int xgmi_hops(const struct xb_gpu_set *set, struct xb_executor executor,
                     struct xb_memory memory)
{
    if (!xb_executor_on(executor.kind, XB_DEVICE_GPU))
        return NOT_XGMI;
    if (memory.kind == XB_NO_MEMORY)
        return 0;
    if (!xb_memory_on_gpu(memory.kind))
        return NOT_XGMI;

    const struct xb_link *link = &set->links[executor.index][memory.index];

    if (executor.index == memory.index || link->kind == XB_LINK_SELF)
        return 0;
    return link->kind == XB_LINK_XGMI ? XB_GREATER(link->hops, 1) : NOT_XGMI;
}

static bool within_bounds(const struct search *search, const struct xb_candidate *route)
{
    const int in = xgmi_hops(&search->builder->machine->gpus, route->executor, route->source);
    const int out = xgmi_hops(&search->builder->machine->gpus, route->executor, route->destination);
    const int hops = XB_GREATER(in, 0) + XB_GREATER(out, 0);
    const bool xgmi_only = search->spec->min_hops > 0 || search->spec->max_hops > 0;

    if (xgmi_only && (in == NOT_XGMI || out == NOT_XGMI))
        return false;
    return hops >= search->spec->min_hops &&
           (search->spec->max_hops < 0 || hops <= search->spec->max_hops);
}

static bool same_but_for_numbers(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static void drop(struct search *search, const xb_error *why)
{
    size_t c = 0;

    while (c < search->cause_count &&
           !same_but_for_numbers(search->causes[c].first.message, why->message))
        c++;
    if (c == search->cause_count && c < MOST_CAUSES)
        search->causes[search->cause_count++].first = *why;
    if (c < search->cause_count)
        search->causes[c].count++;
    search->dropped++;
}

static xb_status consider(struct search *search, const struct xb_candidate *route, xb_error *error)
{
    const struct xb_transfer transfer = xb_sweep_transfer(search->spec, route);
    struct xb_test_builder *builder = search->builder;
    xb_error why;

    if (!within_bounds(search, route)) {
        search->out_of_bounds++;
        return XB_OK;
    }
    if (xb_check_form(&transfer, &why) != XB_OK ||
        xb_check_transfer(builder->machine, builder->settings, &transfer, &builder->plan->notes,
                          &why) != XB_OK) {
        if (search->needs_peer_access && why.lack == XB_LACK_PEER_ACCESS) {
            *error = why;
            return why.status;
        }
        drop(search, &why);
        return XB_OK;
    }
    if (!XB_RESERVE(search->found, search->capacity, search->count + 1))
        return XB_OUT_OF_MEMORY(error);
    search->found[search->count++] = *route;
    return XB_OK;
}

/* ---- Listing the routes ---- */

static struct xb_devices devices_of(const struct search *search, enum xb_device_class device)
{
    return xb_count_devices(search->builder->machine, search->builder->settings, device);
}

/* Sets the memory at `position` among these kinds, by letter and then by index. False if none. */
static bool memory_at(const struct search *search, const struct xb_kind_list *kinds, int position,
                      struct xb_memory *memory)
{
    for (size_t k = 0; k < kinds->count; k++) {
        const enum xb_memory_kind kind = (enum xb_memory_kind)kinds->items[k];
        const int count = kind == XB_NO_MEMORY
                              ? 1
                              : devices_of(search, xb_memory_class(kind)->indexed_by).visible;

        *memory = (struct xb_memory){kind, position};
        if (position < count)
            return true;
        position -= count;
    }
    return false;
}

static xb_status search_executor(struct search *search, struct xb_executor executor,
                                 xb_error *error)
{
    struct xb_candidate route = {.executor = executor};

    for (int s = 0; memory_at(search, &search->spec->sources, s, &route.source); s++)
        for (int d = 0; memory_at(search, &search->spec->destinations, d, &route.destination); d++)
            XB_TRY(consider(search, &route, error));
    if (search->count <= MOST_CANDIDATES)
        return XB_OK;
    return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "use fewer letters, or lower NUM_GPU_DEVICES",
                             "a sweep can choose from at most %d transfers", MOST_CANDIDATES);
}

static xb_status search_all(struct search *search, xb_error *error)
{
    for (size_t k = 0; k < search->spec->executors.count; k++) {
        const enum xb_executor_kind kind = (enum xb_executor_kind)search->spec->executors.items[k];

        for (int i = 0; i < devices_of(search, xb_executor_class(kind)->device).visible; i++)
            XB_TRY(search_executor(search, (struct xb_executor){kind, i, XB_NO_SUB_INDEX}, error));
    }
    return XB_OK;
}

/* ---- Saying what is missing ---- */

static void note_dropped(const struct search *search)
{
    const char *causes = "";
    size_t others = search->dropped;

    for (size_t c = 0; c < search->cause_count; c++) {
        const struct cause *cause = &search->causes[c];

        causes = XB_LABEL(search->builder, "%s%s%zu like \"%s\"", causes, c > 0 ? "; " : "",
                          cause->count, cause->first.message);
        others -= cause->count;
    }
    if (others > 0)
        causes = XB_LABEL(search->builder, "%s; and %zu more", causes, others);
    xb_note(&search->builder->plan->notes,
            "the sweep leaves out %zu transfer%s that cannot run here: %s", search->dropped,
            xb_plural(search->dropped), causes);
}

static xb_status refuse_too_few(const struct search *search, xb_error *error)
{
    const struct xb_devices gpus = devices_of(search, XB_DEVICE_GPU);
    const struct xb_devices nodes = devices_of(search, XB_DEVICE_NODE);

    if (search->count > 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "min_transfers (SWEEP_MIN) is %zu, but the sweep has only %zu transfer%s to "
                       "choose from",
                       search->spec->fewest, search->count, xb_plural(search->count));
    if (search->dropped > 0)
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "%s", search->causes[0].first.message);
    else if (search->out_of_bounds > 0)
        xb_error_set(error, XB_ERROR_UNAVAILABLE,
                     "none is within the bounds on XGMI hops (SWEEP_XGMI_MIN and SWEEP_XGMI_MAX)");
    else
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "%s",
                     xb_describe_devices(gpus.visible == 0 ? &gpus : &nodes).text);
    xb_error_prefix(error, "the sweep has no transfer to choose from");
    return XB_ERROR_UNAVAILABLE;
}

xb_status xb_sweep_find_candidates(struct xb_test_builder *builder, struct xb_sweep_spec *spec,
                                   xb_error *error)
{
    const bool needs_peer_access =
        xb_builder_needs_peer_access(builder->plan_builder, &builder->test_template);
    struct search search = {builder, spec, .needs_peer_access = needs_peer_access};
    xb_status status = search_all(&search, error);

    if (status == XB_OK && search.dropped > 0)
        note_dropped(&search);
    if (status == XB_OK && search.count < spec->fewest)
        status = refuse_too_few(&search, error);
    if (status == XB_OK) {
        spec->candidates =
            xb_arena_copy(&builder->plan->arena, search.found, search.count, sizeof *search.found);
        spec->candidate_count = search.count;
        if (!spec->candidates)
            status = XB_OUT_OF_MEMORY(error);
    }
    free(search.found);
    return status;
}
