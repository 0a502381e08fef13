/* Dividing a transfer into one contiguous part for each sub-executor. */
#ifndef XB_MODEL_SPLIT_H
#define XB_MODEL_SPLIT_H

#include <stdint.h>

#include "base/macros.h"

struct xb_part {
    uint64_t offset;
    uint64_t bytes;
};

/*
 * Part `index` of `count`, in whole units, as TransferBench divides: spare units go to the last
 * parts, and if there are fewer units than parts, the parts at the end are empty.
 */
XB_SHARED_INLINE struct xb_part xb_split(uint64_t bytes, uint64_t unit, uint64_t count,
                                         uint64_t index)
{
    const uint64_t units = (bytes + unit - 1) / unit;
    const uint64_t working = XB_LESSER(count, units);
    struct xb_part part = {bytes, 0};

    if (index < working) {
        const uint64_t each = units / working;
        const uint64_t plain = working - units % working;
        const uint64_t length = (each + (index >= plain ? 1 : 0)) * unit;

        part.offset = (index * each + (index > plain ? index - plain : 0)) * unit;
        part.bytes = XB_LESSER(length, bytes - part.offset);
    }
    return part;
}

#endif
