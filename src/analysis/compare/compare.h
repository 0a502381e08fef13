/* Two results side by side, as plain data. docs/compare.md has the method. */
#ifndef XB_ANALYSIS_COMPARE_COMPARE_H
#define XB_ANALYSIS_COMPARE_COMPARE_H

#include "result/result.h"

enum { XB_OLD, XB_NEW, XB_SIDES };

enum xb_trend {
    XB_TREND_REGRESSED,   /* worse, beyond both the margin and the threshold */
    XB_TREND_BROKEN,      /* the test passed before, and does not now */
    XB_TREND_GONE,        /* the old result measured it, and the new result lacks it */
    XB_TREND_WORSE,       /* beyond the margin, but not the threshold */
    XB_TREND_CANNOT_TELL, /* worse beyond the threshold, but not the margin */
    XB_TREND_SAME,
    XB_TREND_BETTER,
    XB_TREND_FIXED,
    XB_TREND_NOT_COMPARED, /* no figure exists on both sides */
    XB_TREND_ONLY_OLD,     /* only the old result has it, and did not measure it */
    XB_TREND_ONLY_NEW,
    XB_TRENDS
};

enum xb_quantity { XB_QUANTITY_STATUS, XB_QUANTITY_RATE, XB_QUANTITY_LATENCY, XB_QUANTITY_FLOPS };

/* Whether more is better. */
static inline bool xb_is_rate(enum xb_quantity quantity)
{
    return quantity == XB_QUANTITY_RATE || quantity == XB_QUANTITY_FLOPS;
}

static inline bool xb_is_regression(enum xb_trend trend)
{
    return trend == XB_TREND_REGRESSED || trend == XB_TREND_BROKEN || trend == XB_TREND_GONE;
}

/* The words of JSON and CSV. XB_TREND_GONE is "only_old" there too. */
extern const char *const xb_trend_names[XB_TRENDS];
extern const char *const xb_quantity_names[]; /* "status", "gb_per_s", ... */

/* Zeroed, apart from `median`, on a side that lacks the test. */
struct xb_change_side {
    size_t test; /* from 1 */
    const char *name;
    xb_outcome outcome;
    const char *reason;
    double median;           /* NaN for a status */
    enum xb_cache_use cache; /* whether a cache could serve the figure */
};

/*
 * The change of one figure, or of a status. A status is that of a test or a transfer; if neither
 * side has a test, it is that of the run, a GPU or a rank. The last four fields are fractions of
 * the old figure, and NaN for a status.
 */
struct xb_change {
    enum xb_trend trend;
    enum xb_quantity quantity;
    const char *subject; /* a transfer, GPU or rank, or "total"; NULL for a whole test or run */
    struct xb_change_side sides[XB_SIDES];
    double change;
    double low; /* the bounds of the interval around the change; no less than -1 */
    double high;
    double noise; /* the floor of the margin on either side */
};

/* The change as a loss, which is negative for a gain. */
static inline double xb_loss_of(const struct xb_change *change)
{
    return xb_is_rate(change->quantity) ? -change->change : change->change;
}

struct xb_difference {
    const char *area; /* "tool", "setting", "test_setting", "parameter" or "hardware" */
    const char *key;
    const char *values[XB_SIDES]; /* "" for none */
};

struct xb_compared_run {
    const char *host; /* or NULL */
    const char *started_utc;
    xb_outcome outcome;
    const char *reason; /* or NULL */
};

/* A comparison owns its two arrays, and through the arena all their text. */
struct xb_comparison {
    struct xb_arena arena; /* its `failed` records any failed allocation */
    xb_outcome outcome;
    const char *reason;       /* why the outcome is SKIPPED; otherwise NULL */
    const char *incomparable; /* why the figures of some pair of tests were left out; or NULL */
    bool simulated;
    bool show_details;
    double threshold;       /* a fraction */
    double noise;           /* a fraction; 0 to use the floor of each kind of path */
    double latency_scatter; /* xb_latency_scatter of the new run */
    struct xb_compared_run runs[XB_SIDES];
    size_t matched_tests;
    size_t counts[XB_TRENDS];
    struct xb_change *changes;
    size_t change_count;
    size_t change_capacity;
    struct xb_difference *differences;
    size_t difference_count;
    size_t difference_capacity;
};

#define XB_UNPAIRED SIZE_MAX

/* A test that one result has, or a pair of tests that do the same in both. */
struct xb_match {
    const struct xb_test_result *tests[XB_SIDES]; /* the attempt that counts; or NULL */
    /* For a pair: each transfer's index in the other side's test, or XB_UNPAIRED. */
    const size_t *partners[XB_SIDES];
    size_t paired_count;
};

/* Pairs the tests. Lists, in the arena, the old result's in order, then those only in the new. */
const struct xb_match *xb_match_tests(const struct xb_result *const results[XB_SIDES],
                                      struct xb_arena *arena, size_t *count);

/* Returns "G0->G0->G1 x4 64M", with any op and options. The count is "*" if `any_count`. */
const char *xb_transfer_content(const struct xb_transfer *transfer, bool any_count,
                                struct xb_arena *arena);

void xb_list_differences(const struct xb_result *const results[XB_SIDES],
                         struct xb_comparison *comparison);

/* Lists how the settings and storage of a pair's tests differ, unless that is listed already. */
void xb_list_test_differences(const struct xb_match *match, struct xb_comparison *comparison);

/* Says, in the arena, why the figures of a pair's tests are not of one thing; or returns NULL. */
const char *xb_why_incomparable(const struct xb_match *match, struct xb_arena *arena);

/* A collective has a latency too, but its figure is its bus bandwidth. */
bool xb_is_compared_by_latency(const struct xb_transfer *transfer);
/* The figure that a transfer is compared by: that latency, or else its rate. */
struct xb_summary xb_figure_of(const struct xb_transfer_result *row);

/* The greatest scatter, as a fraction, among the latencies that other work on the host can slow. */
double xb_latency_scatter(const struct xb_result *result);

/* What may move a figure while the machine stays the same. Starts zeroed. */
struct xb_noise {
    double floor;              /* a fraction */
    bool depends_on_host_load; /* other work on the host's CPUs can slow it */
    bool has_more_traffic;     /* the new test has transfers that the old one lacks */
};

/* Widens the noise to cover a transfer that the figure depends on. */
void xb_noise_include(struct xb_noise *noise, const struct xb_transfer_result *row);

/* Sets the figures and trend of a change whose quantity is set. Both medians must be positive. */
void xb_judge_change(const struct xb_comparison *comparison, struct xb_noise noise,
                     const struct xb_summary *before, const struct xb_summary *after,
                     struct xb_change *change);

/*
 * Names, in the arena, the GPUs and ranks that the old run measured and the new one lacks. Pairing
 * tests cannot find these, since the devices that remain are numbered anew.
 */
const char *const *xb_missing_devices(const struct xb_result *const results[XB_SIDES],
                                      struct xb_arena *arena, size_t *count);

#endif
