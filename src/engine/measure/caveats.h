/* Notes on figures that may mislead, for the causes that no single runner can see. */
#ifndef XB_ENGINE_MEASURE_CAVEATS_H
#define XB_ENGINE_MEASURE_CAVEATS_H

#include "engine/jobs.h"
#include "engine/loader.h"
#include "result/result.h"

/* Call this once the result has its figures. */
void xb_add_caveats(const struct xb_jobs *jobs, const struct xb_gpu_set *gpus,
                    const struct xb_plugin *plugin, struct xb_test_result *test);

#endif
