/* Notes on figures that may mislead, for the causes that no single runner can see. */
#ifndef XB_ENGINE_MEASURE_CAVEATS_H
#define XB_ENGINE_MEASURE_CAVEATS_H

#include "engine/measure/test_context.h"

/* Call once the stage's result has its figures. */
void xb_add_caveats(const struct xb_test_context *context);

#endif
