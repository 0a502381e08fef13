/* The kinds of memory and executor that a sweep combines, as in SWEEP_SRC=CG. */
#ifndef XB_PLAN_GENERATORS_SWEEP_LETTERS_H
#define XB_PLAN_GENERATORS_SWEEP_LETTERS_H

#include "plan/generators/sweep/sweep.h"

/* In the order typed. At least one, and none twice. */
struct xb_sweep_kinds {
    int items[XB_MEMORY_KINDS + 1];
    size_t count;
};

struct xb_sweep_letters {
    struct xb_sweep_kinds sources; /* enum xb_memory_kind, or XB_NO_MEMORY */
    struct xb_sweep_kinds executors;
    struct xb_sweep_kinds destinations;
};

xb_status xb_sweep_read_letters(const struct xb_scope *scope, struct xb_sweep_letters *letters,
                                xb_error *error);

/* Gives the plan the lost GPUs that its letters should have taken. */
xb_status xb_sweep_add_lost_gpus(const struct xb_generation *generation, xb_error *error);

#endif
