/*
 * A diagnosis in progress. Its steps add findings, first from what the hardware reports and then
 * from the paths that remain unexplained. A component has at most one finding.
 */
#ifndef XB_ANALYSIS_HEALTH_FINDINGS_H
#define XB_ANALYSIS_HEALTH_FINDINGS_H

#include "analysis/health/components.h"
#include "analysis/health/next_step.h"

struct xb_draft_finding {
    struct xb_finding finding;
    struct xb_component component; /* its kind is XB_COMPONENT_KINDS if it is about none */
    enum xb_cause cause;
    char figure[48];                      /* what shows that cause, such as "x8 of x16"; or "" */
    const struct xb_measured_path *worst; /* the most severe of its misses, or NULL */
};

struct xb_diagnosis {
    const struct xb_measured_paths *paths;
    const struct xb_machine *machine;
    const struct xb_expectations *expect;
    uint64_t cards; /* the first GPU of each card that is in use */
    struct xb_draft_finding *drafts;
    size_t count;
    size_t capacity;
    struct xb_draft_finding spare; /* what callers fill in after memory has run out */
    struct xb_arena *arena;
};

/*
 * These return a finding to fill in, which is never NULL, and is valid until the next call. The
 * first returns the component's finding if it has one already.
 */
struct xb_draft_finding *xb_finding_on(struct xb_diagnosis *diagnosis,
                                       struct xb_component component);
struct xb_draft_finding *xb_new_finding(struct xb_diagnosis *diagnosis, const char *part,
                                        uint64_t gpus);

/* A component that belongs to the card of one GPU. */
static inline struct xb_component xb_card_component(const struct xb_diagnosis *diagnosis,
                                                    enum xb_component_kind kind, int gpu)
{
    return (struct xb_component){kind, diagnosis->paths->wiring.card[gpu], 0};
}

/* Replaces the cards that a finding names. */
void xb_set_cards(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, uint64_t gpus);

/* Adds an observation, unless the finding has a screenful already. */
void xb_observe(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, const char *format,
                ...) XB_PRINTF(3, 4);

/* Raises the finding's verdict. The first cause to reach the highest verdict is the one named. */
void xb_conclude(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft, xb_health verdict,
                 enum xb_cause cause);

/* The same, with a figure that follows the cause's symptom in the finding's brief. */
void xb_conclude_with(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                      xb_health verdict, enum xb_cause cause, const char *figure, ...)
    XB_PRINTF(5, 6);

/* The finished finding in a few words: "GPU3 0000:13:00.0 PCIe x8 of x16, 24 of 46 GB/s". */
const char *xb_brief_of(const struct xb_diagnosis *diagnosis, const struct xb_draft_finding *draft);

/* The number by which the vendor's tool, and so a technician, knows the GPU. */
int xb_gpu_number(const struct xb_machine *machine, int gpu);

/* "GPU 3", or "GPUs 0, 1 and 2", by those numbers. */
const char *xb_name_gpus(const struct xb_diagnosis *diagnosis, uint64_t gpus);

/*
 * The GPUs below one of a GPU's hops above its own link. Raises the hop's trained link to the best
 * that any of them saw.
 */
uint64_t xb_gpus_below(const struct xb_diagnosis *diagnosis, int gpu, struct xb_pcie_hop *hop);

/* The steps. These three take their findings from what the hardware reports, whatever the rates. */
void xb_check_pcie_links(struct xb_diagnosis *diagnosis);
void xb_check_peer_links(struct xb_diagnosis *diagnosis);
void xb_check_conditions(struct xb_diagnosis *diagnosis);
/* The driver asks for a reset because of some other fault, whose finding then carries this too. */
void xb_check_resets(struct xb_diagnosis *diagnosis);

/* Adds a finding for each lost GPU, or for a driver or a build that can start none. */
void xb_report_missing_gpus(struct xb_diagnosis *diagnosis);

/* Adds a finding for each reason why paths were not judged, such as another process. */
void xb_report_obstacles(struct xb_diagnosis *diagnosis);

/* Observes and names the cause of a component's misses, of which `worst` is the most severe. */
void xb_find_cause(struct xb_diagnosis *diagnosis, struct xb_draft_finding *draft,
                   const struct xb_measured_path *worst);

#endif
