/* Whether this MPI accepts pointers to GPU memory. An MPI that does not would crash on them. */
#ifndef XB_PLUGINS_MPI_GPU_SUPPORT_H
#define XB_PLUGINS_MPI_GPU_SUPPORT_H

#include "abi/mpi.h"

/* Sets `gpu_aware` and `takes_several_gpus`, each only if it is known. Call it after MPI_Init. */
void xb_mpi_query_gpu_support(struct xb_mpi_facts *facts);

#endif
