/* Whether this MPI accepts pointers to GPU memory. An MPI that does not would crash on them. */
#ifndef XB_PLUGINS_MPI_GPU_SUPPORT_H
#define XB_PLUGINS_MPI_GPU_SUPPORT_H

#include "abi/mpi.h"

/* Sets `gpu_aware` for each vendor. It is false unless the MPI says that it has the support. */
void xb_mpi_query_gpu_support(struct xb_mpi_facts *facts);

#endif
