/* A transfer's iterations one by one, and what its op counted in them. */
#ifndef XB_REPORT_COMMON_SAMPLES_H
#define XB_REPORT_COMMON_SAMPLES_H

#include "result/result.h"

/* Starts zeroed. */
struct xb_sample {
    bool warm_up;
    uint64_t number;             /* from 1; warm-ups have a count of their own */
    double bytes;                /* of one pass; NaN if the op has no rate */
    double ns;                   /* of one pass */
    const struct xb_op_run *run; /* NULL for `stream`, or if it was not kept */
    size_t taken;
    size_t warm_ups;
};

/* Moves to the next: any warm-ups that were kept, and then the timed ones. False after the last. */
bool xb_next_sample(const struct xb_transfer_result *row, struct xb_sample *sample);

/*
 * Over the timed runs: the mean operations and cycles, the lowest clock that is known, and every
 * throttle. All 0 if there are none.
 */
struct xb_counts xb_typical_counts(const struct xb_transfer_result *row);

/* Appends the names of the throttles; nothing if the clock is not known. */
void xb_print_known_throttles(struct xb_text *text, const struct xb_counts *counts);

#endif
