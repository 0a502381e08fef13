/* GDRCopy's library, which is optional. It is not safe for several threads at once. */
#ifndef XB_PLUGINS_GPU_MEMORY_GDRCOPY_H
#define XB_PLUGINS_GPU_MEMORY_GDRCOPY_H

#include "base/error.h"

struct xb_gdrcopy;

/* May be NULL, which the next two calls accept. */
struct xb_gdrcopy *xb_gdrcopy_open(void);
void xb_gdrcopy_close(struct xb_gdrcopy *gdrcopy);
/* Why it cannot be used, or NULL if it can. */
const char *xb_gdrcopy_absence(const struct xb_gdrcopy *gdrcopy);

/* In the order that they are taken. */
enum xb_gdr_step { XB_GDR_PIN, XB_GDR_MAP, XB_GDR_GET_INFO, XB_GDR_UNMAP, XB_GDR_UNPIN };

/* The caller fills the first two fields, with whole GPU pages of one allocation. */
struct xb_gdr_range {
    void *data;
    size_t bytes;
    unsigned long handle;
    void *mapping;
};

xb_status xb_gdrcopy_take(const struct xb_gdrcopy *gdrcopy, struct xb_gdr_range *range,
                          enum xb_gdr_step step, xb_error *error);

#endif
