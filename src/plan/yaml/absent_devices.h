/* Keeps a preset from listing tests for GPUs and NUMA nodes that the machine does not have. */
#ifndef XB_PLAN_YAML_ABSENT_DEVICES_H
#define XB_PLAN_YAML_ABSENT_DEVICES_H

#include "plan/builder.h"

/*
 * Removes such tests from a preset's plan, unless the user named the device or a GPU is lost. If
 * that would leave no test, the first stays, to give the reason.
 */
void xb_drop_absent_devices(struct xb_builder *builder);

#endif
