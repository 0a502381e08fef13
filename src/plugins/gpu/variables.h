/*
 * The runtime's own environment variables, where their defaults would falsify a measurement. A
 * runtime reads them once, as it starts, and has no call that does the same.
 */
#ifndef XB_PLUGINS_GPU_VARIABLES_H
#define XB_PLUGINS_GPU_VARIABLES_H

#include <stdbool.h>
#include <stdint.h>

/* It must be static, since the runtime outlives a session. */
struct xb_rt_variable {
    const char *name;
    int64_t wanted;
    bool was_unset; /* at the latest xb_rt_variable_offer */
    bool is_late;   /* the runtime may have started before it was set */
};

/*
 * Sets the variable, unless it is set. Call it before the runtime's first call. `may_have_started`
 * says that MPI, or the program that links this library, may have made such a call.
 */
void xb_rt_variable_offer(struct xb_rt_variable *variable, bool may_have_started);

/* Undoes the latest offer, for a runtime that turned out to have no GPU. */
void xb_rt_variable_withdraw(const struct xb_rt_variable *variable);

/* The value that the runtime is known to have read, or else `otherwise`. */
int64_t xb_rt_variable_value(const struct xb_rt_variable *variable, int64_t otherwise);

#endif
