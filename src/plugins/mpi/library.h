/* What kind of MPI this is. These calls may come before MPI has started. */
#ifndef XB_PLUGINS_MPI_LIBRARY_H
#define XB_PLUGINS_MPI_LIBRARY_H

#include "abi/mpi.h"

bool xb_mpi_is_cray(void);

/* These two are entries of the plug-in's table. */
struct xb_mpi_library xb_mpi_library(void);
bool xb_mpi_may_join_srun(void);

#endif
