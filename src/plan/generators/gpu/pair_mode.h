/* How many sources and destinations each pair of an all-to-all has. */
#ifndef XB_PLAN_GENERATORS_GPU_PAIR_MODE_H
#define XB_PLAN_GENERATORS_GPU_PAIR_MODE_H

#include "plan/generators/test_builder.h"

struct xb_pair_mode {
    uint32_t sources;
    uint32_t destinations;
};

/* From the input `mode`: copy, read, write or S:D. */
xb_status xb_pair_mode_read(struct xb_test_builder *builder, struct xb_pair_mode *mode,
                            xb_error *error);

/* Gives a copy those ends. All but its first destination lie where its source does. */
void xb_pair_mode_apply(struct xb_pair_mode mode, struct xb_transfer *copy);

#endif
