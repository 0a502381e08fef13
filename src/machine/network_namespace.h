/* The network namespace that this process is in. */
#ifndef XB_MACHINE_NETWORK_NAMESPACE_H
#define XB_MACHINE_NETWORK_NAMESPACE_H

#include <stdint.h>

/* A number that differs between the namespaces of one host; 0 if it is not known. */
uint64_t xb_network_namespace(void);

/* The bytes that its interfaces have sent, but for the loopback; 0 if that is not known. */
uint64_t xb_interface_bytes_sent(void);

#endif
