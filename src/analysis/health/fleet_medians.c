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

static uint64_t key_of(const struct xb_measured_paths *paths, const struct xb_measured_path *path)
{
    const struct xb_machine *machine = paths->result->machine;

    return mix(mix(mix(UINT64_C(0xcbf29ce484222325), machine->ranks[machine->rank].hardware),
                   path->found.name),
               path->work);
}

static int by_key(const void *left, const void *right)
{
    const uint64_t a = ((const struct xb_fleet_median *)left)->key;
    const uint64_t b = ((const struct xb_fleet_median *)right)->key;

    return (a > b) - (a < b);
}

static int by_key_and_rate(const void *left, const void *right)
{
    const double a = ((const struct xb_fleet_median *)left)->gb_per_s;
    const double b = ((const struct xb_fleet_median *)right)->gb_per_s;
    const int order = by_key(left, right);

    return order != 0 ? order : (a > b) - (a < b);
}

void xb_fleet_medians_pack(const struct xb_measured_paths *paths, struct xb_text *own)
{
    for (const struct xb_measured_path *path = paths->items; path < paths->items + paths->count;
         path++) {
        const struct xb_fleet_median median = {key_of(paths, path), path->found.gb_per_s, 1};

        if (path->kind != XB_REMOTE_NODE_UPLOAD && !isnan(median.gb_per_s))
            xb_text_append(own, (const char *)&median, sizeof median);
    }
}

bool xb_fleet_medians_add(void *medians, int rank, const char *bytes, size_t length)
{
    struct xb_fleet_medians *all = medians;
    const size_t count = length / sizeof *all->items;

    (void)rank;
    if (!XB_RESERVE(all->items, all->capacity, all->count + count + 1))
        return false;
    memcpy(all->items + all->count, bytes, count * sizeof *all->items);
    all->count += count;
    return true;
}

/* Faults only slow a path, so of two middle rates the higher is the healthy one. */
void xb_fleet_medians_reduce(struct xb_fleet_medians *medians)
{
    size_t kept = 0;

    if (medians->count > 0)
        qsort(medians->items, medians->count, sizeof *medians->items, by_key_and_rate);
    for (size_t first = 0, end = 0; first < medians->count; first = end) {
        while (end < medians->count && medians->items[end].key == medians->items[first].key)
            end++;
        medians->items[kept] = medians->items[first + (end - first) / 2];
        medians->items[kept++].ranks = end - first;
    }
    medians->count = kept;
}

const struct xb_fleet_median *xb_fleet_median_of(const struct xb_fleet_medians *medians,
                                                 const struct xb_measured_paths *paths,
                                                 const struct xb_measured_path *path)
{
    if (medians->count == 0)
        return NULL;

    const struct xb_fleet_median wanted = {.key = key_of(paths, path)};
    const struct xb_fleet_median *median =
        bsearch(&wanted, medians->items, medians->count, sizeof wanted, by_key);

    return median && median->ranks > 1 ? median : NULL;
}
