/* The settings: typed values for the engine, and where each came from for the reports. */
#ifndef XB_SETTINGS_SETTINGS_H
#define XB_SETTINGS_SETTINGS_H

#include "base/arena.h"
#include "base/notes.h"
#include "model/executors.h"
#include "model/gpus.h"
#include "model/paging.h"
#include "model/rdma.h"
#include "model/storage.h"
#include "model/tuning.h"
#include "settings/dialects.h"

/* In rising precedence. A value replaces another only if its origin is at least as high. */
enum xb_origin {
    XB_ORIGIN_DEFAULT,
    XB_ORIGIN_PRESET,
    XB_ORIGIN_PROFILE,
    XB_ORIGIN_PROFILE_SECTION,
    XB_ORIGIN_PLAN,
    XB_ORIGIN_ENVIRONMENT,
    XB_ORIGIN_FLAG,
    XB_ORIGIN_TEST
};

enum xb_verify { XB_VERIFY_OFF = -1, XB_VERIFY_LAST, XB_VERIFY_EVERY };

/* The value of a numeric setting that has no default and was not given. */
#define XB_UNSET (-1)

/* How a result is to be shown. A result carries this, so that it renders the same once saved. */
struct xb_display {
    bool hide_settings;
    bool show_iterations;
    bool show_borders;
    bool show_details;
    struct xb_integer_list percentiles;
};

/* What a healthcheck holds each kind of path to, in GB/s. 0 where none was given. */
struct xb_rate_limits {
    double one_way; /* between a GPU and the host */
    double both_ways;
    double all_to_all; /* each pair, while all run */
    double peer;
    double gpu_memory;
    double host_memory;
};

/* What a site says that each GPU has. It replaces what the model and the slot imply. */
struct xb_expectations {
    int64_t links; /* active NVLinks or xGMI links; each is XB_UNSET if it was not given */
    int64_t pcie_generation;
    int64_t pcie_lanes;
};

/* Each field is named after its key. Text is never NULL; unset text and lists are empty. */
struct xb_settings {
    int64_t size;           /* 0 sweeps */
    int64_t iterations;     /* negative: that many seconds; 0: until interrupted */
    int64_t sub_iterations; /* 0: until interrupted */
    int64_t warmups;
    int64_t warmup_ms;
    double precision; /* percent; 0 for a set number of iterations */
    double precision_seconds;
    double soak; /* seconds; 0 goes through the plan once */
    int64_t buffers;
    bool cold; /* also false if unset; see plan/caches.h */
    bool saturate;
    double timeout;    /* seconds that one iteration, or any one wait, may take */
    double time_limit; /* seconds from the start of the process to its end; 0 for no limit */
    int64_t byte_offset;
    struct xb_paging paging;
    int64_t sampling_factor;
    int64_t sweep_min_pow2;
    int64_t sweep_max_pow2;
    int64_t min_sub_executors;
    int64_t max_sub_executors; /* 0: no limit of the user's */
    bool interactive;
    const char *profile;
    int64_t dialect;             /* enum xb_dialect */
    int64_t nvbandwidth_version; /* enum xb_nv_release */

    const char *backend;
    int64_t cpu_devices; /* or XB_AUTO: all */
    int64_t gpu_devices; /* or XB_AUTO: all */
    bool skip_unavailable;
    bool mpi;
    bool share_host;
    bool fabric_handles;
    struct xb_gpu_options gpus;
    int64_t sim_nodes; /* or XB_AUTO: this host's own */
    int64_t sim_nics;  /* or XB_AUTO: this host's own */
    const char *nic_filter;
    struct xb_integer_list closest_nic;
    struct xb_rdma_options rdma;
    struct xb_storage_settings storage;

    int64_t verify; /* enum xb_verify */
    bool verify_sources;
    bool verify_on_device;
    bool verify_direct; /* overrides verify_on_device, unless that was given as on */
    bool fill_on_device;
    bool continue_on_error;
    int64_t damage;                       /* a byte offset, or XB_UNSET */
    const char *fill_pattern;             /* an even number of hex digits */
    struct xb_integer_list fill_compress; /* five percentages that total 100 */

    struct xb_tuning tuning;

    int64_t fail_on; /* xb_health */
    const char *baseline;
    struct xb_rate_limits limits;
    int64_t min_gpus;
    struct xb_expectations expect;

    double threshold; /* percent */
    double noise;     /* percent; 0 for a floor for each kind of path */

    bool judge;
    bool csv;
    bool quiet;
    bool show_sub_executors;
    struct xb_display display;
    const char *dump_config;

    uint64_t plan_hash; /* no setting, but see plan_id.h; 0 if the plan was not identified */
    struct xb_settings_provenance *provenance; /* private: each row's text, origin and source */
};

static inline const struct xb_dialect_class *xb_dialect_of(const struct xb_settings *settings)
{
    return xb_dialect_class((enum xb_dialect)settings->dialect);
}

static inline enum xb_letters xb_letters_of(const struct xb_settings *settings)
{
    return xb_dialect_of(settings)->letters;
}

/* A value that was given, for reports. */
struct xb_setting_record {
    const char *key;
    const char *value;  /* canonical */
    const char *type;   /* as XB_SETTING_TYPE */
    const char *source; /* "NUM_ITERATIONS", "--iterations", "plan.yaml:3" */
    enum xb_origin origin;
};

/* A deep copy, or NULL if memory ran out. */
struct xb_settings *xb_settings_clone(const struct xb_settings *settings);

/*
 * Checks the value, and stores it unless a higher origin has set one. An error gives the legal
 * values, suggests a key, or says why the setting cannot act from that origin. It has no position.
 */
xb_status xb_settings_apply(struct xb_settings *settings, const char *key, const char *value,
                            enum xb_origin origin, const char *source, xb_error *error);

/* Where a setting's value came from. The key must be known. */
enum xb_origin xb_settings_origin(const struct xb_settings *settings, const char *key);

/* A profile may be somebody else's, so no permission to write reaches the paths that it names. */
static inline bool xb_permissions_apply(const struct xb_settings *settings)
{
    return xb_settings_origin(settings, "storage_paths") >= XB_ORIGIN_ENVIRONMENT;
}

/* Whether this origin is read early enough for the setting to act. False for an unknown key. */
bool xb_setting_may_come_from(const char *key, enum xb_origin origin);

/* Refuses values that are legal alone but not together, such as a minimum above its maximum. */
xb_status xb_settings_check(const struct xb_settings *settings, xb_error *error);

/* Notes each value that was given but cannot act with these GPUs, or is overridden by another. */
void xb_settings_note_unused(const struct xb_settings *settings, const struct xb_gpu_set *gpus,
                             struct xb_notes *notes);

/*
 * Lists, in table order and in the arena, the values whose origin is `lowest` or higher. NULL if
 * memory ran out.
 */
const struct xb_setting_record *xb_settings_record(const struct xb_settings *settings,
                                                   enum xb_origin lowest, struct xb_arena *arena,
                                                   size_t *count);
/* The value of the record that has this key, or `otherwise` if there is none. */
const char *xb_recorded_value(const struct xb_setting_record *records, size_t count,
                              const char *key, const char *otherwise);

/* "default", "preset", "profile", "plan", "environment", "flag" or "test". */
const char *xb_origin_name(enum xb_origin origin);

#endif
