/*
 * How many NVLinks or xGMI links each GPU has, and should have. The standard is the wiring of its
 * model that fits best, or for an unknown model that of most of its equals.
 */
#ifndef XB_ANALYSIS_HEALTH_LINK_FORMS_H
#define XB_ANALYSIS_HEALTH_LINK_FORMS_H

#include "analysis/health/paths.h"
#include "machine/gpu_models.h"

struct xb_link_census {
    struct xb_link_form form; /* `gpus` is 0 if nothing says how they should be wired */
    uint64_t counted;         /* the GPUs whose links could be counted */
    uint64_t stale;           /* those whose pairs still list links that are down */
    int have[XB_MAX_GPUS];
    int expected[XB_MAX_GPUS];
    int unplaced;     /* links that the whole group lacks, though no GPU has too few */
    bool is_doubtful; /* the missing links may be left out by design */
};

/* `gpus` are the cards of one model. */
struct xb_link_census xb_count_links(const struct xb_measured_paths *paths, uint64_t gpus);

/* The direct links between two GPUs. Those that the driver could not count are taken as whole. */
int xb_pair_links(const struct xb_link *link, const struct xb_link_form *form);

/* Whether every two GPUs of a group have the same number of links. */
static inline bool xb_form_is_regular(const struct xb_link_form *form)
{
    return form->gpus == XB_SWITCHED || form->links == form->pair_links * (form->gpus - 1);
}

#endif
