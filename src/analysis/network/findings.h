/* A network's findings while they are made. */
#ifndef XB_ANALYSIS_NETWORK_FINDINGS_H
#define XB_ANALYSIS_NETWORK_FINDINGS_H

#include "analysis/health/next_step.h"
#include "analysis/network/standing.h"

/* A finding lists this many observations, and counts the rest. */
enum { XB_MOST_OBSERVED = 4 };

struct xb_network_review {
    const struct xb_network *network;
    const struct xb_machine *machine;
    struct xb_network_standing standing;
    struct xb_arena *arena; /* the result's */
    struct xb_arena scratch;
    struct xb_finding *findings; /* on the heap. A host's `part` does not yet name it. */
    size_t count;
    size_t capacity;
};

/* One finding on all the ports or rails that have a cause. Start it with only that cause set. */
struct xb_network_draft {
    enum xb_cause cause;
    xb_health verdict;  /* XB_HEALTH_NOT_JUDGED while nothing has the cause */
    const char *name;   /* of the gravest: "mlx5_3" */
    const char *figure; /* that follows the cause's symptom in the brief */
    size_t count;
    const char *observed[XB_MOST_OBSERVED];
    size_t observed_count; /* those that did not fit too */
    struct xb_card card;   /* of the gravest, if it has an address */
};

/* Counts one more thing that has the cause. Returns whether it is the gravest so far. */
bool xb_draft_add(struct xb_network_draft *draft, xb_health verdict, const char *name,
                  const char *figure);

void xb_draft_observe(struct xb_network_review *review, struct xb_network_draft *draft,
                      const char *format, ...) XB_PRINTF(3, 4);

/* Adds the finding, if anything has the cause. `plural` is what several of them are: "NICs". */
void xb_draft_finish(struct xb_network_review *review, const struct xb_network_draft *draft,
                     int rank, const char *plural);

void xb_add_network_finding(struct xb_network_review *review, struct xb_finding finding);

/* Formats text in the review's scratch arena. Never returns NULL. */
#define XB_WORDS(review, ...) xb_or_empty(xb_arena_printf(&(review)->scratch, __VA_ARGS__))

/* "mlx5_3", or "network" for MPI's way. */
static inline const char *xb_port_name(const struct xb_network_port *port)
{
    return port->nic ? port->nic : "network";
}

/* "node7 mlx5_3", or "node7" for MPI's way. */
const char *xb_port_title(struct xb_network_review *review, uint32_t port);

/* How slow the port's best figure is: XB_HEALTH_WARN or XB_HEALTH_FAIL. */
xb_health xb_severity_of(const struct xb_network_standing *standing, uint32_t port,
                         enum xb_aspect aspect);

/* Whether data was wrong with two of its partners, on a rail where most of it arrives intact. */
bool xb_corrupts_data(const struct xb_network_standing *standing, uint32_t port);

/* The steps. The first makes the findings on hosts, and the others those on the whole. */
void xb_review_hosts(struct xb_network_review *review);
void xb_review_fabric(struct xb_network_review *review);
/* Call it last, since it needs to know whether the links are healthy. */
void xb_review_all_reduce(struct xb_network_review *review);

/* The bus bandwidth that the links allow: the least that a host's GPUs can send; or NaN. */
double xb_all_reduce_reference(const struct xb_network_standing *standing);
/*
 * The all-reduce against that, or against PCIe if that joins the machine's GPUs and is slower. NaN
 * if it has no figure, or was too small to be judged.
 */
double xb_all_reduce_fraction(const struct xb_network_standing *standing,
                              const struct xb_machine *machine);

#endif
