/* The back end's calls on memory. abi/gpu.h has their contracts. */
#ifndef XB_PLUGINS_GPU_MEMORY_MEMORY_H
#define XB_PLUGINS_GPU_MEMORY_MEMORY_H

#include "plugins/gpu/devices.h"

xb_status xb_gpu_allocate(struct xb_backend *backend, enum xb_memory_kind kind, int gpu,
                          size_t bytes, void **data, xb_error *error);
/* Accepts NULL. */
void xb_gpu_free(struct xb_backend *backend, enum xb_memory_kind kind, int gpu, void *data);
xb_status xb_gpu_pin(struct xb_backend *backend, int gpu, void *pages, size_t bytes,
                     xb_error *error);
void xb_gpu_unpin(struct xb_backend *backend, int gpu, void *pages);

xb_status xb_gpu_write_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                               const struct xb_pattern *pattern, xb_error *error);
xb_status xb_gpu_compare_pattern(struct xb_backend *backend, struct xb_gpu_words buffer,
                                 const struct xb_pattern *pattern,
                                 struct xb_pattern_match *comparison, xb_error *error);

/* The back end's optional sub-tables. The simulator defines its own table for IPC. */
extern const struct xb_ipc_ops xb_gpu_ipc_ops;
extern const struct xb_fabric_ops xb_gpu_fabric_ops;
extern const struct xb_pinning_ops xb_gpu_pinning_ops;

/* ---- GDRCopy, an optional library. Only one thread at a time may use it. ---- */

struct xb_gdrcopy;

/* May return NULL, which the next two calls accept. */
struct xb_gdrcopy *xb_gdrcopy_open(void);
void xb_gdrcopy_close(struct xb_gdrcopy *gdrcopy);
/* Why GDRCopy cannot be used, or NULL if it can. */
const char *xb_gdrcopy_why_unavailable(const struct xb_gdrcopy *gdrcopy);

/* The steps of mapping and then unmapping a range, in order. */
enum xb_gdr_step { XB_GDR_PIN, XB_GDR_MAP, XB_GDR_GET_INFO, XB_GDR_UNMAP, XB_GDR_UNPIN };

/* The caller fills the first two fields, with whole GPU pages of one allocation. */
struct xb_gdr_range {
    void *data;
    size_t bytes;
    unsigned long handle;
    void *mapping;
};

xb_status xb_gdrcopy_step(const struct xb_gdrcopy *gdrcopy, struct xb_gdr_range *range,
                          enum xb_gdr_step step, xb_error *error);

#endif
