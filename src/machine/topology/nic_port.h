/* What sysfs says of one RDMA device: its port, that port's fabric, and what it is good for. */
#ifndef XB_MACHINE_TOPOLOGY_NIC_PORT_H
#define XB_MACHINE_TOPOLOGY_NIC_PORT_H

#include "base/sysfs.h"
#include "machine/machine.h"

/* The device's folder in /sys/class/infiniband. */
struct xb_path xb_nic_folder(const char *name);

/* Whether the port with that folder is active. */
bool xb_port_is_active(const char *folder);

/*
 * Fills the `port` of a NIC that has its name and PCI address. That is port `preferred` if it is
 * active, and else the first active one. Returns false if none is, and then describes port 1.
 */
bool xb_read_nic_port(struct xb_nic *nic, int preferred);

enum xb_nic_file {
    XB_NIC_FILE_OPENS,
    XB_NIC_FILE_LACKING,
    XB_NIC_FILE_STORED /* the tree is a copy of some host's, whose devices cannot be tried */
};

/* Looks for the file in /dev/infiniband through which libibverbs reaches the NIC. */
enum xb_nic_file xb_find_nic_file(const char *name);

#endif
