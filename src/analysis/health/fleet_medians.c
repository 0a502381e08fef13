#include "analysis/health/fleet_medians.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* FNV-1a, with the terminator, so that neighbouring texts cannot run together. */
static uint64_t mix(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

static uint64_t key_of(const struct xb_routes *routes, const struct xb_route *route)
{
    const struct xb_machine *machine = routes->result->machine;

    return mix(mix(mix(UINT64_C(0xcbf29ce484222325), machine->ranks[machine->rank].hardware),
                   route->found.name),
               route->work);
}

static int by_key(const void *left, const void *right)
{
    const uint64_t a = ((const struct xb_norm *)left)->key;
    const uint64_t b = ((const struct xb_norm *)right)->key;

    return (a > b) - (a < b);
}

static int by_key_and_rate(const void *left, const void *right)
{
    const double a = ((const struct xb_norm *)left)->gb_per_s;
    const double b = ((const struct xb_norm *)right)->gb_per_s;
    const int order = by_key(left, right);

    return order != 0 ? order : (a > b) - (a < b);
}

void xb_norms_pack(const struct xb_routes *routes, struct xb_text *own)
{
    for (const struct xb_route *route = routes->items; route < routes->items + routes->count;
         route++) {
        const struct xb_norm norm = {key_of(routes, route), route->found.gb_per_s, 1};

        if (route->kind != XB_FAR_UPLOAD && !isnan(norm.gb_per_s))
            xb_text_append(own, (const char *)&norm, sizeof norm);
    }
}

bool xb_norms_take(void *norms, int rank, const char *bytes, size_t length)
{
    struct xb_norms *all = norms;
    const size_t count = length / sizeof *all->items;

    (void)rank;
    if (!XB_RESERVE(all->items, all->capacity, all->count + count + 1))
        return false;
    memcpy(all->items + all->count, bytes, count * sizeof *all->items);
    all->count += count;
    return true;
}

/* Faults only slow a path, so of two middle rates the higher is the healthy one. */
void xb_norms_reduce(struct xb_norms *norms)
{
    size_t kept = 0;

    if (norms->count > 0)
        qsort(norms->items, norms->count, sizeof *norms->items, by_key_and_rate);
    for (size_t first = 0, end = 0; first < norms->count; first = end) {
        while (end < norms->count && norms->items[end].key == norms->items[first].key)
            end++;
        norms->items[kept] = norms->items[first + (end - first) / 2];
        norms->items[kept++].ranks = end - first;
    }
    norms->count = kept;
}

const struct xb_norm *xb_norm_of(const struct xb_norms *norms, const struct xb_routes *routes,
                                 const struct xb_route *route)
{
    if (norms->count == 0)
        return NULL;

    const struct xb_norm wanted = {.key = key_of(routes, route)};
    const struct xb_norm *norm =
        bsearch(&wanted, norms->items, norms->count, sizeof wanted, by_key);

    return norm && norm->ranks > 1 ? norm : NULL;
}
