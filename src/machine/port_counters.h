/* What an RDMA port reports of itself in sysfs: its state, and its counts of errors. */
#ifndef XB_MACHINE_PORT_COUNTERS_H
#define XB_MACHINE_PORT_COUNTERS_H

#include "model/evidence.h"

enum xb_port_counter {
    XB_PORT_LINK_DOWNED,
    XB_PORT_BUFFER_OVERRUNS,
    XB_PORT_INTEGRITY_ERRORS,
    XB_PORT_RNR_RETRIES_EXCEEDED,
    XB_PORT_SYMBOL_ERRORS,
    XB_PORT_RECEIVE_ERRORS,
    XB_PORT_RECOVERIES,
    XB_PORT_DISCARDS,
    XB_PORT_ACK_TIMEOUTS,
    XB_PORT_SLOW_RESTARTS,
    XB_PORT_COUNTERS
};

/* The counters' files, in the order of their enumeration. NULL ends the list. */
extern const char *const xb_port_counter_names[];

/* Each driver has only some of the counters. Ranks exchange this as raw bytes. */
struct xb_port_reading {
    struct xb_reading is_active;
    struct xb_reading sent_packets;
    struct xb_reading errors[XB_PORT_COUNTERS];
};

struct xb_port_reading xb_read_port(const char *nic, int port);

/*
 * The counts from one reading to a later one, with the later state. A count is unknown unless both
 * have it, and also if it fell, since someone has then reset it.
 */
struct xb_port_reading xb_port_rise(const struct xb_port_reading *before,
                                    const struct xb_port_reading *after);

#endif
