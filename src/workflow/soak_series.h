/* Keeping any number of a test's rounds in a fixed space, and remarking on their shape. */
#ifndef XB_WORKFLOW_SOAK_SERIES_H
#define XB_WORKFLOW_SOAK_SERIES_H

#include "base/notes.h"
#include "result/soak.h"

/* The series starts zeroed, apart from `is_latency`. `figure` is NaN if the round gave none. */
void xb_soak_add(struct xb_soak_series *series, double from_s, double to_s, double figure,
                 bool failed);

/* Notes a drift from the start to the end, and the worst round if it stands far from the rest. */
void xb_soak_add_notes(const struct xb_soak_series *series, struct xb_notes *notes);

#endif
