/* One NVSHMEM PE, with one symmetric buffer. Each call returns NULL, or what went wrong. */
#ifndef XB_PROGRAMS_NVSHMEM_PE_H
#define XB_PROGRAMS_NVSHMEM_PE_H

#include <stddef.h>

#include "model/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

#define XB_PE_ID_BYTES 128

const char *xb_pe_make_id(int gpu, void *id);
/* These two wait for the other PE to make the same call. A new buffer replaces the old one. */
const char *xb_pe_join(int gpu, int rank, const void *id);
const char *xb_pe_allocate(size_t bytes);

/* These two copy between the host and the whole of this PE's buffer. */
const char *xb_pe_write(const void *from);
const char *xb_pe_read(void *to);

/* One block fetches the other PE's buffer into its own, `gets` times. */
const char *xb_pe_get(enum xb_get_scope scope, uint32_t threads, uint64_t gets, double *ns);

#ifdef __cplusplus
}
#endif

#endif
