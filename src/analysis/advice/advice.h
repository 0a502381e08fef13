/* Advice for programmers, from the views of preset `advise`. docs/advise.md has the rules. */
#ifndef XB_ANALYSIS_ADVICE_ADVICE_H
#define XB_ANALYSIS_ADVICE_ADVICE_H

#include "result/result.h"

/* In the order in which advice is listed. */
enum xb_advice_kind {
    XB_ADVICE_GAIN,          /* one choice is faster beyond the noise */
    XB_ADVICE_NO_DIFFERENCE, /* the medians lie within the path's noise floor of each other */
    XB_ADVICE_UNCLEAR,       /* they lie further apart, but the samples scatter too much */
    XB_ADVICE_NOT_MEASURED
};

/* The words of JSON, in the order of the enumeration. */
extern const char *const xb_advice_kind_names[];

/* One of the two choices that a sentence compares. */
struct xb_advice_side {
    const char *name; /* "pageable memory"; NULL if nothing was compared */
    double amount;    /* the bytes, count or kernel's node number in the name; or NaN */
    double gb_per_s;
    size_t test; /* the index of the test that measured it */
};

/* What was found about one topic. A figure that the sentence does not give is NaN. */
struct xb_advice {
    const char *topic;   /* "pinning" */
    const char *subject; /* what a list of topics calls it */
    enum xb_advice_kind kind;
    const char *sentence;
    const char *reason; /* why it was not measured; otherwise NULL */
    struct xb_advice_side faster;
    struct xb_advice_side slower;
    double gain;             /* the faster rate over the slower */
    uint64_t bytes;          /* of the copy, block or request that both were measured with; or 0 */
    double fraction_of_best; /* of the topic's best rate, which the advised amounts all reach */
    /* For the cost of pinning. */
    double pin_ns;   /* to pin and unpin the buffer */
    double saved_ns; /* by each copy */
    double copies;   /* the fewest that save more than pinning costs */
};

/* Whether the result is of a run whose plan has a view of some topic. */
bool xb_has_advice(const struct xb_result *result);

/*
 * Lists one item for each topic that has a view: by kind, and the greatest gain first. Under a
 * launcher the figures are rank 0's. The list lies in the arena; check arena->failed.
 */
size_t xb_list_advice(const struct xb_result *result, struct xb_arena *arena,
                      struct xb_advice **list);

#endif
