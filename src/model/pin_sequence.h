/*
 * A way of making memory reachable, as a list of steps: the first ones climb to where it can be
 * used, and the rest climb down again. `pin` times them, and a CPU executor climbs to GPU memory.
 */
#ifndef XB_MODEL_PIN_SEQUENCE_H
#define XB_MODEL_PIN_SEQUENCE_H

#include <stdbool.h>

#include "base/error.h"

struct xb_pin_step {
    const char *name;
    /* Sets *ns only if another process did the work, and timed it. */
    xb_status (*take)(void *context, double *ns, xb_error *error);
    size_t undoes; /* for a step down: the index of the step up that it takes back */
};

struct xb_pin_sequence {
    const struct xb_pin_step *steps;
    size_t count;
    size_t setup_count; /* how many of the steps go up */
    void *context;
    /* Readies the calling thread for a climb. May be NULL. */
    xb_status (*enter)(void *context, xb_error *error);
    /* At the top: whether the memory really is what the steps claim. NULL if nothing can tell. */
    xb_status (*probe)(void *context, bool *reached, xb_error *error);
    /* At the top: where a CPU finds the memory. NULL if it does not. */
    void *(*view)(void *context);
    void (*close)(void *context);
};

/* Both time each step into step_ns[its index]. A climb that fails takes back what it had done. */
xb_status xb_pin_setup(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error);
xb_status xb_pin_teardown(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error);

#endif
