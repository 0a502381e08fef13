/*
 * The GPU driver's calls that lie beneath the runtime's allocator: virtual memory, and exporting
 * memory to other drivers. Each runtime's folder implements them. Devices are named by the
 * runtime's own numbers, and the device must be current.
 */
#ifndef XB_PLUGINS_GPU_DRIVER_H
#define XB_PLUGINS_GPU_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct xb_driver;

/* May return NULL, which xb_driver_close and xb_driver_supports accept. */
struct xb_driver *xb_driver_open(void);
void xb_driver_close(struct xb_driver *driver);

enum xb_driver_feature {
    XB_DRIVER_VIRTUAL_MEMORY,
    XB_DRIVER_RDMA,
    XB_DRIVER_DMABUF,
    XB_DRIVER_DMABUF_MMAP,
    XB_DRIVER_FABRIC
};

/* Needs no current device. Make the calls below only for a feature that is supported. */
bool xb_driver_supports(const struct xb_driver *driver, int device, enum xb_driver_feature feature);

/* The steps of mapping and then unmapping a range, in order. */
enum xb_virtual_step {
    XB_VIRTUAL_RESERVE,
    XB_VIRTUAL_CREATE,
    XB_VIRTUAL_MAP,
    XB_VIRTUAL_SET_ACCESS,
    XB_VIRTUAL_UNMAP,
    XB_VIRTUAL_RELEASE,
    XB_VIRTUAL_FREE
};

/* A range of GPU virtual memory. The caller fills the first four fields. */
struct xb_virtual_range {
    int device;
    bool for_rdma;
    bool for_fabric;
    size_t bytes; /* a multiple of the granularity */
    void *address;
    union {
        uint64_t number;
        void *pointer;
    } handle;
};

xb_status xb_driver_granularity(const struct xb_driver *driver,
                                const struct xb_virtual_range *range, size_t *bytes,
                                xb_error *error);
xb_status xb_driver_virtual_step(const struct xb_driver *driver, struct xb_virtual_range *range,
                                 enum xb_virtual_step step, xb_error *error);

#define XB_FABRIC_HANDLE_BYTES 64

/* Both need a range that is `for_fabric`. Importing replaces the step XB_VIRTUAL_CREATE. */
xb_status xb_driver_export_fabric(const struct xb_driver *driver,
                                  const struct xb_virtual_range *range, void *handle,
                                  xb_error *error);
xb_status xb_driver_import_fabric(const struct xb_driver *driver, struct xb_virtual_range *range,
                                  const void *handle, xb_error *error);

/* Makes the runtime's copies to an ordinary allocation end before they return, as RDMA needs. */
xb_status xb_driver_prepare_for_rdma(const struct xb_driver *driver, void *data, xb_error *error);

/*
 * Sets *descriptor to a DMA-BUF of whole pages, which the caller closes. `over_pcie` asks for a
 * mapping through the GPU's PCIe link, which not every driver and GPU can give.
 */
xb_status xb_driver_export_dmabuf(const struct xb_driver *driver, void *data, size_t bytes,
                                  bool over_pcie, int *descriptor, xb_error *error);

#endif
