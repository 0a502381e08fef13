#include "analysis/views/numbering.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

static int compare(const struct xb_key *a, const struct xb_key *b)
{
    for (size_t p = 0; p < XB_COUNT(a->parts); p++)
        if (a->parts[p] != b->parts[p])
            return a->parts[p] < b->parts[p] ? -1 : 1;
    return strcmp(a->text ? a->text : "", b->text ? b->text : "");
}

static int by_key_and_index(const void *left, const void *right, void *keys)
{
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    const int order = compare((struct xb_key *)keys + a, (struct xb_key *)keys + b);

    return order != 0 ? order : (a > b) - (a < b);
}

bool xb_number_keys(struct xb_key *keys, size_t count, size_t *distinct)
{
    size_t *order = calloc(count + 1, sizeof *order);

    if (!order)
        return false;
    for (size_t k = 0; k < count; k++)
        order[k] = k;
    qsort_r(order, count, sizeof *order, by_key_and_index, keys);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare(&keys[order[start]], &keys[order[end]]) == 0)
            end++;
        for (size_t k = start; k < end; k++) {
            keys[order[k]].first = order[start];
            keys[order[k]].repeat = k - start;
            keys[order[k]].group_size = end - start;
        }
    }
    free(order);
    *distinct = 0;
    for (size_t k = 0; k < count; k++)
        keys[k].number = keys[k].repeat == 0 ? (*distinct)++ : keys[keys[k].first].number;
    return true;
}
