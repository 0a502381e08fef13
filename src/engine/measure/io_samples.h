/* Adding up what executor F saw in the timed iterations. */
#ifndef XB_ENGINE_MEASURE_IO_SAMPLES_H
#define XB_ENGINE_MEASURE_IO_SAMPLES_H

#include "result/result.h"

/* Adds an iteration to *total, which starts NULL and is for free(). False if memory ran out. */
bool xb_io_samples_add(struct xb_io_observation **total, const struct xb_io_observation *seen);

/* Sets the row's `storage`, `latency_ns` and `cache`. False if memory ran out. */
bool xb_io_samples_report(const struct xb_io_observation *total, struct xb_transfer_result *row,
                          struct xb_notes *notes, struct xb_arena *arena);

#endif
