/* The one method of the presets' two-way tests: both directions stay busy for the whole time. */
#ifndef XB_PLAN_GENERATORS_GPU_CONTENTION_H
#define XB_PLAN_GENERATORS_GPU_CONTENTION_H

#include "plan/generators/test_builder.h"

/*
 * Gives the draft's later tests the `saturate` setting, unless the user has chosen it either way.
 * TransferBench's dialect keeps that program's method, which is one pass in each direction.
 */
xb_status xb_saturate_later_tests(struct xb_test_builder *builder, xb_error *error);

#endif
