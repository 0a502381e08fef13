/* The scheduler's part in making loads last as long as the rest of their test. */
#ifndef XB_ENGINE_MEASURE_LOADS_H
#define XB_ENGINE_MEASURE_LOADS_H

#include "engine/measure/scheduler.h"

/* Call it before any runner is closed too, since freeing memory may wait for an idle GPU. */
void xb_stop_loads(const struct xb_scheduler *scheduler);

/*
 * Once every runner has been collected, makes each load's figure its rate from the first start of
 * the other jobs to their last end.
 */
void xb_count_loads(const struct xb_scheduler *scheduler);

#endif
