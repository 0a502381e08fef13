/* The topics of advice, and the steps from a topic's view to its sentence. */
#ifndef XB_ANALYSIS_ADVICE_TOPICS_H
#define XB_ANALYSIS_ADVICE_TOPICS_H

#include "analysis/advice/advice.h"
#include "analysis/compare/compare.h"

/* One way to do what a topic is about, as a test has measured it. */
struct xb_choice {
    const struct xb_machine *machine;
    size_t test;
    const struct xb_transfer_result *row; /* the test's first transfer */
    size_t transfer_count;
    struct xb_summary gb_per_s;
    struct xb_noise noise;

    /* The topic sets these, from the transfer alone. Labels of cells play no part. */
    char name[64];   /* "4 MiB"; two choices with one name are the same choice */
    char action[80]; /* "Copy 4 MiB" */
    double amount;   /* as in struct xb_advice_side */
    double cost;     /* of choices that are about as fast, the one with the least is advised */
    uint64_t bytes;  /* the size that ends the topic's `scope`; 0 for none */
};

struct xb_choices {
    struct xb_choice *items;
    size_t count;
    const char *failure; /* why the topic can give no advice at all; or NULL */
    const char *gap;     /* why the first test that is left out gives no choice; or NULL */
};

struct xb_topic;

struct xb_adviser {
    const struct xb_result *result;
    const struct xb_topic *topic;
    struct xb_arena *arena;
};

/* What a topic cannot be measured without. */
enum xb_topic_need { XB_NEEDS_GPU = 1 << 0, XB_NEEDS_NODES = 1 << 1, XB_NEEDS_STORAGE = 1 << 2 };

struct xb_topic {
    const char *name; /* its view is named "advice_" and this */
    const char *subject;
    /* Names the choice. Returns NULL, or else why the test is no choice of this topic. */
    const char *(*describe)(struct xb_choice *choice);
    /* Fills in the advice. Returns false if the choices are too few to compare. */
    bool (*advise)(const struct xb_adviser *adviser, const struct xb_choices *choices,
                   struct xb_advice *advice);
    const char *scope; /* what the rates are of: "uploads of" */
    /* If its choices are amounts, the words that follow an action: " at a time"; else NULL. */
    const char *after_amount;
    const char *if_alone; /* why there may be only one choice; or NULL */
    unsigned needs;       /* enum xb_topic_need */
    bool follows;         /* its gain is listed after that of the topic above, whatever its size */
};

extern const struct xb_topic xb_topics[];
extern const size_t xb_topic_count;

/* The usable tests of a view, in the arena. */
struct xb_choices xb_collect_choices(const struct xb_adviser *adviser, size_t view);

/* Whether `faster` is faster beyond the noise, and if not, whether the two are alike. */
enum xb_advice_kind xb_compare_choices(const struct xb_choice *faster,
                                       const struct xb_choice *slower);

/* The values of `advise`. The first recommends the cheapest choice that is near the best. */
bool xb_advise_fastest(const struct xb_adviser *adviser, const struct xb_choices *choices,
                       struct xb_advice *advice);
bool xb_advise_both_ways(const struct xb_adviser *adviser, const struct xb_choices *choices,
                         struct xb_advice *advice);
bool xb_advise_pin_cost(const struct xb_adviser *adviser, const struct xb_choices *choices,
                        struct xb_advice *advice);

/* The transfer's first endpoint in host memory; NULL if it has none. */
const struct xb_memory *xb_host_endpoint(const struct xb_transfer *transfer);

#endif
