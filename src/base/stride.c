#include "base/stride.h"

void xb_order_by_stride(int *order, int count, int64_t stride)
{
    const int step = (int)((stride % count + count) % count);
    int start = 0;
    int next = 0;

    for (int position = 0; position < count; position++) {
        order[position] = next;
        next = (next + step) % count;
        if (next == start)
            next = ++start;
    }
}
