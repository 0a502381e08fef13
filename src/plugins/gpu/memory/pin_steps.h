/* The steps of each way to pin memory. They act on a struct xb_pinning. */
#ifndef XB_PLUGINS_GPU_MEMORY_PIN_STEPS_H
#define XB_PLUGINS_GPU_MEMORY_PIN_STEPS_H

#include "plugins/gpu/devices.h"

struct xb_pinning {
    struct xb_backend *backend;
    int gpu;
    void *data; /* at the top, a kernel can reach the memory here */
    size_t bytes;
    void *view; /* and a CPU here, unless it is NULL */
    int descriptor;
    struct xb_virtual range;
    struct xb_gdr_range gdr;
    /* Memory of its own. */
    void *allocation;
    bool has_range;
    uint32_t probes;
};

/* Only their steps, `count` and `top` are set. */
extern const struct xb_pin_sequence xb_register_sequence;
extern const struct xb_pin_sequence xb_virtual_sequence;
extern const struct xb_pin_sequence xb_gdrcopy_sequence;
extern const struct xb_pin_sequence xb_dmabuf_sequence;
extern const struct xb_pin_sequence
    xb_dmabuf_export_sequence; /* for a driver that cannot mmap one */

#endif
