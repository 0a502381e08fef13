/*
 * The calls beneath a runtime's allocator: virtual memory, and handing memory to other drivers.
 * Devices are named by the runtime's own numbers, and the device must be current.
 */
#ifndef XB_PLUGINS_GPU_DRIVER_H
#define XB_PLUGINS_GPU_DRIVER_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct xb_driver;

/* May be NULL, which the first three calls below accept. */
struct xb_driver *xb_driver_open(void);
void xb_driver_close(struct xb_driver *driver);

enum xb_offer {
    XB_OFFER_VIRTUAL_MEMORY,
    XB_OFFER_RDMA,
    XB_OFFER_DMABUF,
    XB_OFFER_DMABUF_MMAP,
    XB_OFFER_FABRIC
};

/* Needs no current device. The calls that follow need their offer. */
bool xb_driver_offers(const struct xb_driver *driver, int device, enum xb_offer offer);

/* In the order that they are taken. */
enum xb_virtual_step {
    XB_VIRTUAL_RESERVE,
    XB_VIRTUAL_CREATE,
    XB_VIRTUAL_MAP,
    XB_VIRTUAL_SET_ACCESS,
    XB_VIRTUAL_UNMAP,
    XB_VIRTUAL_RELEASE,
    XB_VIRTUAL_FREE
};

/* The caller fills the first four fields. */
struct xb_virtual {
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

xb_status xb_driver_granularity(const struct xb_driver *driver, const struct xb_virtual *range,
                                size_t *bytes, xb_error *error);
xb_status xb_driver_take(const struct xb_driver *driver, struct xb_virtual *range,
                         enum xb_virtual_step step, xb_error *error);

#define XB_FABRIC_HANDLE_BYTES 64

/* Of a range that is `for_fabric`. Importing takes the place of XB_VIRTUAL_CREATE. */
xb_status xb_driver_export_fabric(const struct xb_driver *driver, const struct xb_virtual *range,
                                  void *handle, xb_error *error);
xb_status xb_driver_import_fabric(const struct xb_driver *driver, struct xb_virtual *range,
                                  const void *handle, xb_error *error);

/* Makes the runtime's copies to an ordinary allocation end before they return, as RDMA needs. */
xb_status xb_driver_ready_for_rdma(const struct xb_driver *driver, void *data, xb_error *error);

/* Sets *descriptor to a DMA-BUF of whole pages, which the caller closes. */
xb_status xb_driver_export(const struct xb_driver *driver, void *data, size_t bytes,
                           int *descriptor, xb_error *error);

#endif
