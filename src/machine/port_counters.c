#include "machine/port_counters.h"

#include "base/sysfs.h"

enum { PORT_ACTIVE = 4 };

const char *const xb_port_counter_names[] = {"link_downed",
                                             "excessive_buffer_overrun_errors",
                                             "local_link_integrity_errors",
                                             "rnr_nak_retry_err",
                                             "symbol_error",
                                             "port_rcv_errors",
                                             "link_error_recovery",
                                             "port_xmit_discards",
                                             "local_ack_timeout_err",
                                             "roce_slow_restart",
                                             NULL};
_Static_assert(XB_COUNT(xb_port_counter_names) == XB_PORT_COUNTERS + 1, "each needs a name");

/* InfiniBand's standard counters are in one folder, and the driver's own in another. */
static struct xb_reading read_counter(const char *port, const char *name)
{
    struct xb_reading count = {0};

    count.is_known =
        xb_sysfs_number(port, xb_path("counters/%s", name).text, NULL, &count.value) ||
        xb_sysfs_number(port, xb_path("hw_counters/%s", name).text, NULL, &count.value);
    return count;
}

struct xb_port_reading xb_read_port(const char *nic, int port)
{
    const struct xb_path folder =
        xb_path("%s/sys/class/infiniband/%s/ports/%d", xb_sysfs_root(), nic, port);
    struct xb_port_reading reading = {.sent_packets =
                                          read_counter(folder.text, "port_xmit_packets")};
    uint64_t state = 0;

    if (xb_sysfs_number(folder.text, "state", NULL, &state))
        reading.is_active = xb_reading_of(state == PORT_ACTIVE);
    /* This is soft RoCE's name for it. */
    if (!reading.sent_packets.is_known)
        reading.sent_packets = read_counter(folder.text, "sent_pkts");
    for (int c = 0; c < XB_PORT_COUNTERS; c++)
        reading.errors[c] = read_counter(folder.text, xb_port_counter_names[c]);
    return reading;
}

static struct xb_reading rise_of(struct xb_reading before, struct xb_reading after)
{
    return before.is_known && after.is_known && after.value >= before.value
               ? xb_reading_of(after.value - before.value)
               : (struct xb_reading){0};
}

struct xb_port_reading xb_port_rise(const struct xb_port_reading *before,
                                    const struct xb_port_reading *after)
{
    struct xb_port_reading rise = {
        after->is_active, .sent_packets = rise_of(before->sent_packets, after->sent_packets)};

    /* A device that has left the bus takes its folder with it. */
    if (before->is_active.is_known && !after->is_active.is_known)
        rise.is_active = xb_reading_of(false);
    for (int c = 0; c < XB_PORT_COUNTERS; c++)
        rise.errors[c] = rise_of(before->errors[c], after->errors[c]);
    return rise;
}
