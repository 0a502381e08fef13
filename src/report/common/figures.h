/* What the formats derive from a result, so that they agree. NaN means not measured. */
#ifndef XB_REPORT_COMMON_FIGURES_H
#define XB_REPORT_COMMON_FIGURES_H

#include <math.h>
#include <string.h>

#include "analysis/views/failures.h"
#include "result/distribution.h"
#include "result/result.h"

/* Reports count tests and iterations from 1, and transfers from 0, as TransferBench does. */
static inline uint64_t xb_iteration_number(const struct xb_measure *measure, size_t sample)
{
    return sample * measure->sample_stride + 1;
}

static inline bool xb_is_measured(const struct xb_measure *measure)
{
    return measure->ns.count > 0;
}

/* Every table's heading has this mark, so that an excerpt cannot pass for a measurement. */
static inline const char *xb_simulation_mark(const struct xb_result *result)
{
    return xb_result_is_simulated(result) ? " [simulated]" : "";
}

static inline bool xb_is_healthcheck(const struct xb_result *result)
{
    return result->preset && strcmp(result->preset, "healthcheck") == 0;
}

/* Nobody timed the run of a result that holds another tool's figures. */
static inline bool xb_has_duration(const struct xb_result *result)
{
    return xb_result_has_run(result) && !result->measured_by;
}

/* These marks stand before a figure, and a line under the table says what they mean. */
#define XB_CACHED_MARK "^"
#define XB_CACHED_MEANING "Cached: a cache could serve this data, so the figure is not the device's"
#define XB_CACHED_LEGEND XB_CACHED_MARK " " XB_CACHED_MEANING
#define XB_NOTE_MARK "+"

static inline const char *xb_cached_mark(bool is_cached)
{
    return is_cached ? XB_CACHED_MARK : "";
}

static inline bool xb_path_is_cached(const struct xb_result *result,
                                     const struct xb_health_path *path)
{
    return xb_test_cache(&result->tests[path->test]) == XB_CACHED && !isnan(path->gb_per_s);
}

/* Where a setting was given, as exactly as that is known. */
static inline const char *xb_source_of(const struct xb_setting_record *record)
{
    return record->source ? record->source : xb_origin_name(record->origin);
}

/* The text of a setting for one test: its own, or the run's, or `otherwise` if none was given. */
const char *xb_setting_of(const struct xb_result *result, const struct xb_test_result *test,
                          const char *key, const char *otherwise);

size_t xb_count_tests(const struct xb_result *result, xb_outcome outcome);

/* "direct" or "staged"; NULL if it is not known. */
const char *xb_peer_path_name(enum xb_peer_path path);

/* Turns 0, which a description or a count holds for "not known", into NaN. */
static inline double xb_known(double figure)
{
    return figure > 0 ? figure : NAN;
}

static inline double xb_sample_bytes(const struct xb_measure *measure, size_t sample)
{
    return xb_known(measure->samples_bytes ? measure->samples_bytes[sample]
                                           : (double)measure->bytes);
}

/* The summary, with NaN for every figure if it has no samples. */
struct xb_summary xb_summary_or_nan(const struct xb_summary *summary);

/* Bytes read plus bytes written, over the median time. */
double xb_traffic_gb_per_s(const struct xb_transfer_result *transfer);

/* The median rate of a gather or a scatter, in blocks a second; NaN for any other transfer. */
double xb_blocks_per_s(const struct xb_transfer_result *row);

/* Requests to storage a second, over the median time; NaN for any other transfer. */
double xb_requests_per_s(const struct xb_transfer_result *row);

/*
 * As xb_distribute_step, but empty for an op with no latency. A whole operation's figures, apart
 * from p99 and the histogram, cover every iteration and not only the runs that were kept.
 */
bool xb_op_times(const struct xb_transfer_result *row, size_t step, struct xb_distribution *times);

/* The time at each of the display's percentiles, to free(). NULL if memory ran out. */
double *xb_percentiles_ns(const struct xb_measure *measure, const struct xb_display *display);

/* The size of the last-level caches that a node's CPUs use, together. */
uint64_t xb_node_cache_bytes(const struct xb_node *node);

/* One iteration of a transfer. Zero it, and then call xb_next_sample until that returns false. */
struct xb_sample {
    bool warm_up;
    uint64_t number;             /* from 1; warm-ups have a count of their own */
    double bytes;                /* of one pass; NaN if the op has no rate */
    double ns;                   /* of one pass */
    const struct xb_op_run *run; /* NULL for `stream`, or if it was not kept */
    size_t taken;
    size_t warm_ups;
};

/* Yields any warm-ups that were kept, and then the timed iterations. */
bool xb_next_sample(const struct xb_transfer_result *row, struct xb_sample *sample);

/*
 * Returns the mean operations and cycles of the timed runs, their lowest known clock, and every
 * throttle. All are 0 if there was no timed run.
 */
struct xb_counts xb_typical_counts(const struct xb_transfer_result *row);

/* Appends the names of the throttles; nothing if the clock is not known. */
void xb_print_known_throttles(struct xb_text *text, const struct xb_counts *counts);

#endif
