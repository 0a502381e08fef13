/*
 * Everything a run found, as plain data. Reports see nothing else. A member is saved, and sent to
 * rank 0, only if it has a row in result/schema/.
 */
#ifndef XB_RESULT_RESULT_H
#define XB_RESULT_RESULT_H

#include "abi/runner.h"
#include "base/stats.h"
#include "machine/machine.h"
#include "model/transfer.h"
#include "result/health.h"
#include "result/soak.h"
#include "result/storage.h"
#include "settings/settings.h"

/* The version of the JSON form. Adding keys does not change it. */
#define XB_RESULT_SCHEMA 1

/* The significant digits of a figure in the formats that programs read. */
#define XB_FIGURE_DIGITS 12

/*
 * Bytes over time. `ns.count` is 0 if it was not measured; `bytes` is set even then. Work that has
 * only a latency has no bytes, and `gb_per_s.count` is 0.
 */
struct xb_measure {
    uint64_t bytes;              /* of one pass */
    struct xb_summary ns;        /* of one pass: an iteration's time over its sub-iterations */
    struct xb_summary gb_per_s;  /* `mean` is bytes over the mean time; `spread` is that of `ns` */
    const double *samples_ns;    /* in the order they were taken */
    size_t sample_count;         /* below ns.count only in a very long run */
    uint64_t sample_stride;      /* such a run keeps one sample in this many; otherwise 1 */
    const double *samples_bytes; /* beside samples_ns, if they vary: `bytes` is then their mean */
};

enum xb_verdict { XB_NOT_CHECKED, XB_VERIFIED, XB_WRONG };

/* Whether a cache could serve a figure. It is not known if it was not measured, or not saved. */
enum xb_cache_use { XB_CACHE_UNKNOWN, XB_COLD, XB_CACHED };

enum xb_mismatch_location { XB_IN_DESTINATION, XB_IN_SOURCE, XB_IN_CHECKSUM };

/* The first wrong word of a transfer. For a checksum, only `expected` and `found` have meaning. */
struct xb_mismatch {
    enum xb_mismatch_location location;
    uint32_t buffer; /* which destination or source */
    uint64_t offset_bytes;
    uint64_t wrong_words;
    uint32_t expected;
    uint32_t found;
    bool found_unknown; /* a kernel misread the word, and could not say as what */
};

/* Where a host buffer's pages were found. */
struct xb_placement {
    struct xb_memory memory;
    int node;        /* the index of the node asked for */
    double fraction; /* of its pages that lie there; NaN if that could not be checked */
    struct xb_pages_found pages;
};

#define XB_MAX_OP_RUNS 100000

/* One iteration of an op other than `stream`, with all its passes. */
struct xb_op_run {
    bool warm_up;
    double ns;
    double event_ns; /* NaN without events */
    struct xb_counts counts;
    const uint64_t *xcc_ticks; /* as in struct xb_observation */
    size_t xcc_count;
};

/* The distinct SMs or CUs, ascending, on which a kernel ran from one timed iteration on. */
struct xb_unit_change {
    uint64_t iteration; /* from 1 */
    const int *units;
    size_t unit_count;
};

struct xb_transfer_result {
    struct xb_transfer transfer; /* with the count that was chosen; it has no position or cell */
    /* A stream's time includes its wait behind the other transfers of its executor. */
    struct xb_measure measure;
    struct xb_measure busy; /* the same without that wait; not measured if it never waited */
    /* In one iteration: the sub-iterations, or more under `saturate`; 0 if not run. */
    uint32_t passes;
    uint32_t buffers;       /* the sets that it rotated through; 0 if not run */
    uint64_t traffic_bytes; /* read plus written in one pass */
    enum xb_cache_use cache;
    enum xb_verdict verdict;
    struct xb_mismatch mismatch; /* if the verdict is XB_WRONG */
    /* The test failed, or was skipped as it ran, and this transfer is known to be a cause. */
    bool at_fault;
    const char *kernel;  /* the code that ran; NULL if none did */
    struct xb_span span; /* medians, since the release; if measured */
    const int *units;    /* the distinct CPUs, SMs or CUs of the last iteration, ascending */
    size_t unit_count;
    /* With `show_iterations`, of a kernel: the first sample, and each that ran on other units. */
    struct xb_unit_change *unit_changes;
    size_t unit_change_count;
    const struct xb_placement *placements; /* one for each host buffer, sources first */
    size_t placement_count;
    /* One for each sub-executor with `show_sub_executors`; or NULL. */
    const struct xb_sub_executor_record *sub_executor_records;

    const struct xb_storage_result *storage; /* NULL unless executor F ran it */
    struct xb_summary latency_ns; /* of one operation or request; count 0 if it has none */

    /* For the ops other than `stream`. */
    struct xb_summary gflop_per_s; /* of a compute load; otherwise its count is 0 */
    const struct xb_op_run *runs;  /* the first XB_MAX_OP_RUNS, warm-ups included */
    size_t run_count;
    const char *step_names[XB_MAX_STEPS];
    size_t step_count;
};

/* Returns the measure that runs from the transfer's own start to its end. */
static inline const struct xb_measure *xb_busy_measure(const struct xb_transfer_result *row)
{
    return row->busy.ns.count > 0 ? &row->busy : &row->measure;
}

/* An executor's time runs from its first transfer's start to its last one's end. */
struct xb_executor_result {
    struct xb_executor executor; /* without a sub-index */
    int rank;
    struct xb_measure measure;
    struct xb_summary event_ns; /* the same by the runtime's events; count 0 for a CPU */
    struct xb_summary wall_ns;  /* from the release until the host saw it end */
};

/* Whether the transfer is one of that executor's. */
static inline bool xb_executor_row_has(const struct xb_executor_result *row,
                                       const struct xb_transfer *transfer)
{
    return row->rank == transfer->ranks.executor && row->executor.kind == transfer->executor.kind &&
           row->executor.index == transfer->executor.index;
}

/* One trial of the search for the best number of sub-executors. */
struct xb_probe {
    uint32_t sub_executors;
    double gb_per_s;
};

/* A GPU's state while it worked in a test: its lowest clock, every throttle, its best link. */
struct xb_gpu_state_record {
    int rank;
    int gpu;
    struct xb_gpu_state state;
};

struct xb_test_result {
    const char *name;
    const char *group;      /* the family that a summary counts it under; or NULL */
    bool ends_group;        /* it is the last test of one of nvbandwidth's testcases */
    const char *echo;       /* or NULL */
    const char *reason;     /* NULL if OK */
    xb_outcome outcome;     /* OK, FAILED or SKIPPED; in a dry run, OK means that it would run */
    xb_status error;        /* of the failure that ended it; XB_OK if none did */
    xb_lack lack;           /* what it failed or was skipped for want of, if that has a word */
    bool reason_names_rank; /* the ranks agreed on the failure, and named the one that had it */
    bool is_lower_bound;    /* another tool's figures, which the true rates may exceed */
    struct xb_notes notes;
    struct xb_transfer_result *transfers;
    size_t transfer_count;
    struct xb_executor_result *executors; /* by kind, then index */
    size_t executor_count;
    struct xb_measure combined;  /* every transfer's bytes, from the first start to the last end */
    struct xb_measure aggregate; /* every transfer's bytes over the wall clock */
    double overlap;       /* median fraction of the span in which all transfers ran; or NaN */
    double start_skew_ns; /* median gap between the first and last executor's start; or NaN */
    /* The fraction of the time that its CPU threads waited for a core; 0 if it is not known. */
    double cpu_wait;
    /* The downloads' pace over the uploads' rate, if `saturate` chose one; otherwise 0. */
    double link_split;
    const struct xb_gpu_state_record *gpu_states;
    size_t gpu_state_count;
    size_t retest_of; /* the number, from 1, of the test that it repeats; otherwise 0 */
    const struct xb_probe *probes;
    size_t probe_count;
    struct xb_limits expect_total;
    bool has_limits;         /* the plan gave limits, on the total or on a transfer */
    bool limits_are_excused; /* they were missed with too few threads to judge */
    const struct xb_cell *cells;
    size_t cell_count;
    const struct xb_setting_record *settings; /* those that apply to this test alone */
    size_t setting_count;
    struct xb_soak_series *soak; /* if it ran in a soak; its other figures are then round 1's */
};

/* XB_CACHED if any of the test's transfers is. */
static inline enum xb_cache_use xb_test_cache(const struct xb_test_result *test)
{
    enum xb_cache_use cache = XB_CACHE_UNKNOWN;

    for (size_t t = 0; t < test->transfer_count; t++)
        cache = XB_GREATER(cache, test->transfers[t].cache);
    return cache;
}

static inline bool xb_read_blank_blocks(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].storage && test->transfers[t].storage->is_blank)
            return true;
    return false;
}

/* Whether an error ended the test. A test that was measured and only missed a limit has none. */
static inline bool xb_failed_outright(const struct xb_test_result *test)
{
    return test->outcome == XB_OUTCOME_FAILED && test->error != XB_OK;
}

enum xb_peer_path {
    XB_PATH_UNKNOWN,
    XB_PATH_DIRECT, /* a kernel read and wrote the peer's memory */
    XB_PATH_STAGED  /* there is no peer access, and copies arrived through the host */
};

/* What the peer check found for one ordered pair of GPUs. */
struct xb_peer_result {
    int from;
    int to;
    enum xb_peer_path path;
    enum xb_verdict verdict; /* of all the data that was checked */
    xb_outcome outcome;      /* OK, FAILED, or SKIPPED if not all of its scenarios ran */
    const char *reason;      /* its first failure, or why it was skipped; NULL if OK */
};

struct xb_pair {
    int from;
    int to;
};

/* Pair `index` of all the ordered pairs of `count` different GPUs, by `from` and then `to`. */
static inline struct xb_pair xb_ordered_pair(size_t index, int count)
{
    const size_t others = (size_t)XB_GREATER(count - 1, 1);
    const int from = (int)(index / others);
    const int to = (int)(index % others);

    return (struct xb_pair){from, to + (to >= from)};
}

enum xb_result_kind {
    XB_RESULT_RUN,
    XB_RESULT_DRY_RUN,
    XB_RESULT_TOPOLOGY,
    XB_RESULT_PEERCHECK,
    XB_RESULT_FLEET /* of saved results: it has a verdict, but no machine and no tests */
};

/* A result owns its machine, its notes, its tests' notes, and through the arena all the rest. */
struct xb_result {
    struct xb_arena arena;
    enum xb_result_kind kind;
    xb_outcome outcome;
    const char *reason; /* why it is invalid or ended early; or NULL */
    bool cut_short;     /* it was interrupted or broke down, whatever its outcome */
    bool out_of_time;   /* the time limit is why it was cut short */
    const char *version;
    const char *measured_by; /* the tool and the source of figures that are not ours; or NULL */
    const char *started_utc; /* "2026-01-31T12:00:00Z" */
    double elapsed_s;
    struct xb_machine *machine;               /* NULL in a result made from an error */
    const struct xb_setting_record *settings; /* those that were given */
    size_t setting_count;
    const char *preset;                         /* its name, or NULL */
    const char *plan_id;                        /* the same for each run of a command; or NULL */
    const char *description;                    /* of the plan, or NULL */
    const struct xb_setting_record *parameters; /* of the plan: all of them, defaults too */
    size_t parameter_count;
    const struct xb_view *views;
    size_t view_count;
    struct xb_display display;
    struct xb_notes notes;
    uint64_t planned_tests; /* more than test_count if the run ended early; 0 if not known */
    /* The GPUs of copies that were planned to run beside others, but lack peer access. */
    const int *gpus_without_access;
    size_t gpus_without_access_count;
    struct xb_test_result *tests;
    size_t test_count;
    size_t test_capacity;
    const char *last_echo;        /* or NULL */
    struct xb_peer_result *peers; /* of a peer check, by `from` and then `to` */
    size_t peer_count;
    struct xb_health_report *health; /* of a healthcheck; otherwise NULL */
    struct xb_soak_report *soak;     /* of a soak; otherwise NULL */

    /*
     * What xb_result_get_* keep between calls: the strings that they have returned, and derived
     * values. Those are valid while `elapsed_s` and `test_count` stay the same, so a run must
     * update `elapsed_s` before it shows an observer a result that has changed.
     */
    struct json_t *kept_strings;
    struct json_t *kept_derived;
    double kept_elapsed_s;
    size_t kept_test_count;
};

/* Whether its verdict is on several ranks, or on saved results. */
static inline bool xb_is_fleet(const struct xb_result *result)
{
    return result->health && (result->health->member_count > 0 || result->kind == XB_RESULT_FLEET);
}

/* What a netcheck measured; NULL for any other result. */
static inline const struct xb_network *xb_network_of(const struct xb_result *result)
{
    return result->health ? result->health->network : NULL;
}

/* Whether it is a fleet of saved results, which ran nothing itself. */
static inline bool xb_is_saved_fleet(const struct xb_result *result)
{
    return result->health && result->kind == XB_RESULT_FLEET;
}

/* A fleet of saved results is simulated if any of its members is. */
static inline bool xb_result_is_simulated(const struct xb_result *result)
{
    for (size_t m = 0; !result->machine && result->health && m < result->health->member_count; m++)
        if (result->health->members[m].simulated)
            return true;
    return result->machine && result->machine->gpus.simulated;
}

/* Whether the result comes from a run or a peer check, and so has an elapsed time. */
static inline bool xb_result_has_run(const struct xb_result *result)
{
    return result->machine &&
           (result->kind == XB_RESULT_RUN || result->kind == XB_RESULT_PEERCHECK);
}

/* An empty result with a copy of the machine and the given settings; either may be NULL. */
xb_status xb_result_create(enum xb_result_kind kind, const struct xb_machine *machine,
                           const struct xb_settings *settings, struct xb_result **result,
                           xb_error *error);

/*
 * Appends a copy of the row, which takes over the row's notes. The pointer is valid until the next
 * call. NULL if memory ran out.
 */
struct xb_test_result *xb_result_append_test(struct xb_result *result,
                                             const struct xb_test_result *row);

/*
 * Sets the outcome, reason and elapsed time of a run that has ended. `breakdown` is the failure
 * that ended it early, or NULL. Set `out_of_time` first.
 */
void xb_result_conclude(struct xb_result *result, const xb_error *breakdown, bool interrupted,
                        int64_t began_ns);

/* Why the limits of some test judged nothing, in the result's arena; NULL if all were checked. */
const char *xb_unchecked_limits(struct xb_result *result);

/* Sets `gpus_without_access` from a bit for each GPU. */
void xb_result_set_gpus_without_access(struct xb_result *result, uint64_t gpus);

/* Drops the derived values that xb_result_get_* have kept. Call it after changing a result. */
void xb_result_forget_derived(struct xb_result *result);

/* The executor's index in test->executors, ignoring its sub-index; executor_count if absent. */
size_t xb_executor_index(const struct xb_test_result *test, struct xb_executor executor);

/* Summarises the times of one pass, and copies them into the arena. False if memory ran out. */
bool xb_measure_set(struct xb_measure *measure, const struct xb_series *ns, struct xb_arena *arena);

/* The rates at which `bytes` moved in those times; empty without bytes or without times. */
struct xb_summary xb_rates_of(uint64_t bytes, const struct xb_summary *ns);

/* The rate in GB/s; NaN if it was not measured. */
double xb_measure_rate(const struct xb_measure *measure, xb_statistic statistic);

/* The transfer's median rate over its peak, or NaN. Above 1, a cache has served it. */
double xb_fraction_of_peak(const struct xb_machine *machine, const struct xb_transfer_result *row);

/* The time of one operation; NaN if it was not measured, or the op has no latency. */
double xb_latency_ns(const struct xb_transfer_result *row, xb_statistic statistic);

/* A collective's size over the time of one call; NaN if it was not measured, or for another op. */
double xb_algorithm_gb_per_s(const struct xb_transfer_result *row, xb_statistic statistic);

/* The member of the test's collectives with the lowest bus bandwidth; NULL if it has none. */
const struct xb_transfer_result *xb_slowest_member(const struct xb_test_result *test);

/* What stands for a whole test: `combined`, or the slowest member's if it has only collectives. */
const struct xb_measure *xb_whole_measure(const struct xb_test_result *test);

/* The rate of a compute load; NaN if it was not measured, or for any other transfer. */
double xb_gflop_per_s(const struct xb_transfer_result *row, xb_statistic statistic);

/* "ok", "failed", "invalid", "skipped" or "interrupted". */
const char *xb_outcome_name(xb_outcome outcome);

/* The words of JSON, each list in the order of its enumeration. NULL ends each list. */
extern const char *const xb_outcome_names[];
extern const char *const xb_error_names[]; /* by xb_status: "none", "input", ... */
extern const char *const xb_lack_names[];
extern const char *const xb_result_kind_names[];
extern const char *const xb_peer_path_names[];
extern const char *const xb_mismatch_location_names[];

#endif
