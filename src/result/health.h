/* What a healthcheck concluded, as plain data in the result's arena. */
#ifndef XB_RESULT_HEALTH_H
#define XB_RESULT_HEALTH_H

#include "result/fleet.h"
#include "result/network.h"

enum xb_basis {
    XB_BASIS_PEAK,
    XB_BASIS_SIBLINGS,
    XB_BASIS_BASELINE,
    XB_BASIS_LIMIT,
    XB_BASIS_FLEET,
    XB_BASIS_FLOOR, /* what the links call for, where a path has no peak of its own */
    XB_BASES
};

/* The words of JSON, in the order of their enumeration. NULL ends each list. */
extern const char *const xb_health_names[]; /* of xb_health: "not_judged", "pass", ... */
extern const char *const xb_basis_names[];

/* A path's rate against one reference. Its figures are NaN if that reference does not apply. */
struct xb_judgement {
    xb_health verdict;
    double reference_gb_per_s; /* the peak, a median, the saved rate or the limit */
    double warn_below_gb_per_s;
    double fail_below_gb_per_s; /* 0 if this reference only warns */
};

struct xb_health_path {
    const char *name; /* "G2 to G5" */
    const char *kind; /* "peer" */
    size_t test;      /* the attempt that counts, which is the best */
    uint32_t attempts;
    double gb_per_s;       /* NaN if it was not measured */
    double first_gb_per_s; /* of the first attempt if there were several; otherwise NaN */
    xb_health verdict;     /* the worst of its judgements, or the verdict on its test's failure */
    const char *reason;    /* why it did not pass; NULL if it did */
    struct xb_judgement judgements[XB_BASES];
    /* Its rates elsewhere, or NaN. They are kept even if this run did not measure the path. */
    double baseline_gb_per_s;
    double fleet_gb_per_s;
    uint64_t fleet_ranks; /* how many ranks that median is of */
};

/* The `rank` of a finding on a network as a whole. */
#define XB_NO_MEMBER (-1)

/* One fault, on the component that explains it, or one reason why something was not judged. */
struct xb_finding {
    xb_health verdict; /* fail, warn, or not judged */
    int rank;          /* the index of a fleet's member, or XB_NO_MEMBER */
    bool is_by_fleet;  /* only other members, or earlier dates, show it */
    const char *part;  /* "GPU 3's host link", with the number that the vendor's tool shows */
    const char *brief; /* "GPU3 0000:13:00.0 PCIe x8 of x16", without a host; NULL if not saved */
    const char *cause; /* a word for scripts, such as "link_width" */
    const struct xb_card *cards;
    size_t card_count;
    const char **observed;
    size_t observed_count;
    const char *inferred;
    const char *next; /* a shell command that can be pasted */
    const size_t *paths;
    size_t path_count;
};

/* What a verdict needs of its baseline, apart from each path's rate. */
struct xb_baseline_summary {
    const char *started_utc;
    int gpus;
    uint64_t first_bytes;           /* the size of its first transfer */
    const char *storage_difference; /* how its storage work differs from the run's; or NULL */
    bool failed;
};

/* What a verdict rests on that neither the machine, the settings nor the tests show. */
struct xb_health_inputs {
    bool is_implied; /* nobody asked for a verdict, but a limit or a baseline needed one */
    /* In such a run, the keys of the site-wide limits, for which it need not have paths. */
    const char **optional_limits;
    size_t optional_limit_count;
    struct xb_baseline_summary *baseline; /* or NULL */
    const char *ended_early;              /* why the run did not reach its end; NULL if it did */
    bool interrupted;                     /* it was stopped, and did not break down */
};

/* A fleet's verdict and findings cover all its members. Any paths are those of rank 0. */
struct xb_health_report {
    xb_health verdict;
    struct xb_health_path *paths;
    size_t path_count;
    struct xb_finding *findings; /* the gravest first */
    size_t finding_count;
    const struct xb_fleet_member *members; /* of a fleet; under a launcher, one for each rank */
    size_t member_count;
    const struct xb_fleet_path *fleet_paths;
    size_t fleet_path_count;
    const struct xb_omitted_file *omitted;
    size_t omitted_count;
    struct xb_network *network; /* of a netcheck; otherwise NULL */
    struct xb_health_inputs inputs;
    /* Judging works these three out, so they are not saved. */
    const char *unjudged;   /* if a limit judged nothing, so that the run cannot even warn, why */
    const char *too_small;  /* if the size kept a path from being judged, the reason to give */
    const char *incomplete; /* if something may hide a fault, so that the run cannot pass, what */
};

#endif
