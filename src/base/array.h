/* Growing a heap array. */
#ifndef XB_BASE_ARRAY_H
#define XB_BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

#include "base/macros.h"

/* Returns the array, moved if need be. On failure the array and *capacity are unchanged. */
static inline void *xb_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;

    const size_t doubled = XB_GREATER(*capacity * 2, 4);
    const size_t wanted = XB_GREATER(needed, doubled);
    void *grown = reallocarray(items, wanted, item_size);

    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}

/*
 * Makes room for `needed` items in the malloc'ed array `items`, whose size_t `capacity` it updates.
 * New items are not initialised. False if memory ran out. Evaluates its arguments twice.
 */
#define XB_RESERVE(items, capacity, needed)                                                        \
    ((items) = xb_array_grow(items, &(capacity), needed, sizeof *(items)),                         \
     (items) != NULL && (capacity) >= (needed))

#endif
