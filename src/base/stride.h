/* The order in which a stride visits the members of a circle. */
#ifndef XB_BASE_STRIDE_H
#define XB_BASE_STRIDE_H

#include <stdint.h>

/*
 * Orders 0 to count - 1 as 0, stride, 2 * stride and so on, modulo the count. Whenever that
 * returns to where it began, it begins again from the next number.
 */
void xb_order_by_stride(int *order, int count, int64_t stride);

#endif
