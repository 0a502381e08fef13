/*
 * A way of making memory reachable, as a list of steps: the first ones set it up for use, and the
 * rest tear it down. The op `pin` times them, and a CPU executor maps GPU memory with them.
 */
#ifndef XB_MODEL_PIN_SEQUENCE_H
#define XB_MODEL_PIN_SEQUENCE_H

#include <stdbool.h>

#include "base/error.h"

struct xb_pin_step {
    const char *name;
    /* Sets *ns only if another process did the work, and timed it. */
    xb_status (*take)(void *context, double *ns, xb_error *error);
    size_t undoes; /* for a teardown step: the index of the setup step that it undoes */
};

struct xb_pin_sequence {
    const struct xb_pin_step *steps;
    size_t count;
    size_t setup_count; /* how many of the steps belong to the setup */
    void *context;
    /* Readies the calling thread for the setup. It may be NULL. */
    xb_status (*enter)(void *context, xb_error *error);
    /* After the setup, checks that the memory really is reachable. NULL if that cannot be told. */
    xb_status (*probe)(void *context, bool *reached, xb_error *error);
    /* After the setup, gives the memory's address for a CPU. NULL if CPUs get none. */
    void *(*view)(void *context);
    void (*close)(void *context);
};

/* Both store each step's time at its index in `step_ns`. A setup that fails undoes its steps. */
xb_status xb_pin_setup(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error);
xb_status xb_pin_teardown(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error);

#endif
