/* The causes that a finding can name: each one's word, what follows from it, and what to run. */
#ifndef XB_ANALYSIS_HEALTH_NEXT_STEP_H
#define XB_ANALYSIS_HEALTH_NEXT_STEP_H

#include "result/result.h"

enum xb_cause {
#define CAUSE(name, word, symptom, inferred, nvidia, amd) XB_CAUSE_##name,
#include "analysis/health/causes.def"
#undef CAUSE
};

/*
 * Sets the finding's cause, inference and command. The command is for the first of its cards, which
 * must be set already, or for all GPUs if it has none.
 */
void xb_set_cause(struct xb_finding *finding, enum xb_cause cause, const struct xb_machine *machine,
                  struct xb_arena *arena);

const char *xb_symptom_of(enum xb_cause cause);

/* The finding on a rank that has died or stalled. */
struct xb_finding xb_absence(const struct xb_machine *machine, struct xb_arena *arena);

#endif
