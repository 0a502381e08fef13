/* Whether this MPI takes pointers to GPU memory. One that does not crashes on them. */
#ifndef XB_PLUGINS_MPI_GPU_SUPPORT_H
#define XB_PLUGINS_MPI_GPU_SUPPORT_H

#include "abi/mpi.h"

/* Sets `gpu_aware` for each vendor, each to false unless the MPI
 * says otherwise. */
void xb_mpi_query_gpu_support(struct xb_mpi_facts *facts);

#endif
