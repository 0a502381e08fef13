/* What the runner of executor F saw of one job in one iteration, beyond its times. */
#ifndef XB_ENGINE_EXECUTORS_STORAGE_OBSERVATION_H
#define XB_ENGINE_EXECUTORS_STORAGE_OBSERVATION_H

#include "abi/gpu_storage.h"
#include "base/log_histogram.h"
#include "result/storage.h"

struct xb_io_observation {
    /* Without the percentiles. Its text belongs to the session. */
    struct xb_storage_result facts;
    struct xb_log_histogram latency_ns;
    struct xb_gpu_io_counts library_requests;
};

/* Below this fraction of the bytes at the block layer, a cache or a hole served some. */
#define XB_LEAST_BLOCK_LAYER_FRACTION 0.99

#endif
