/*
 * Data Direct: a second PCI function of some ConnectX NICs, which lies beside a GPU and reaches its
 * memory without passing the CPU. Its calls are in libmlx5, which is loaded at run time.
 */
#ifndef XB_PLUGINS_VERBS_DATA_DIRECT_H
#define XB_PLUGINS_VERBS_DATA_DIRECT_H

#include "plugins/verbs/port.h"

/* Writes the PCI address of that function, or nothing if the NIC has none. */
void xb_data_direct_find(struct ibv_context *context, struct xb_verbs_facts *facts);

/* Registers the request's DMA-BUF for that function. Returns NULL with errno set if it fails. */
struct ibv_mr *xb_data_direct_register(struct ibv_pd *domain,
                                       const struct xb_verbs_request *request, unsigned access);

#endif
