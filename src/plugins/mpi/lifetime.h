/*
 * Starting and ending MPI within a time-out. MPI_Init and MPI_Finalize wait for every rank without
 * end, so a thread of their own calls them, and is left behind if one does not return.
 */
#ifndef XB_PLUGINS_MPI_LIFETIME_H
#define XB_PLUGINS_MPI_LIFETIME_H

#include <mpi.h>

#include "abi/mpi.h"

/* Turns the return code of an MPI call into a status. */
xb_status xb_mpi_check(const char *call, int code, xb_error *error);

/*
 * Collective. Starts MPI, and fills in a communicator for each channel. An MPI that the calling
 * program has started may allow no other thread, so it is used at once, and without a time-out.
 */
xb_status xb_mpi_start(int64_t timeout_ns, MPI_Comm channels[XB_CHANNELS], xb_error *error);

/* Collective. Frees the channels, and ends MPI if xb_mpi_start started it. */
xb_status xb_mpi_end(int64_t timeout_ns, MPI_Comm channels[XB_CHANNELS], xb_error *error);

#endif
