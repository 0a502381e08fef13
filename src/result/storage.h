/* What a run found about a transfer of executor F, beyond its rate. */
#ifndef XB_RESULT_STORAGE_H
#define XB_RESULT_STORAGE_H

#include "model/storage.h"

/* The transfer's `latency_ns` summarises the same times as the percentiles here. */
struct xb_storage_result {
    struct xb_storage storage; /* on the host of the transfer's rank */
    struct xb_io_options io;   /* as they were used: none is 0 */
    enum xb_io_engine engine;
    enum xb_data_path path;
    const char *library; /* "cuFile 1.17" if the engine is the library; otherwise NULL */
    bool is_direct;      /* O_DIRECT was in effect */
    bool flush_is_timed; /* it writes, and its time includes fdatasync */
    bool is_blank; /* it read blocks of a device that hold no data, so the figures are too good */
    uint64_t requests; /* in one pass, so that operations a second follow from the measure */
    /* Of one request, from its submission until its data has arrived, in all timed iterations. */
    double p90_ns;
    double p99_ns;
    double p999_ns;
    /* Of its bytes, in the worst timed iteration. NaN if the kernel does not count them. */
    double block_layer_fraction;
};

/* The library's name and version, or else the engine's name. */
static inline const char *xb_engine_of(const struct xb_storage_result *found)
{
    return found->library ? found->library : xb_io_engine_names[found->engine];
}

#endif
