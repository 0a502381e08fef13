/* The life of one test: set up, warm up, sample, verify, report. */
#ifndef XB_ENGINE_MEASURE_MEASURE_H
#define XB_ENGINE_MEASURE_MEASURE_H

#include "engine/measure/test_context.h"
#include "engine/notifier.h"

/*
 * Takes a stage that is not yet open, and leaves it closed. After XB_ERROR_MISMATCH the result
 * holds the samples taken so far; after any other error it has none. A test with no set number of
 * iterations that is interrupted ends in the ordinary way, and any other with XB_ERROR_INTERRUPTED.
 * One whose GPU does not finish soon after the interrupt fails with XB_ERROR_TIMEOUT.
 */
xb_status xb_measure_test(struct xb_test_context *context, struct xb_notifier *notifier,
                          xb_error *error);

#endif
