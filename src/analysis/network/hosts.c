/* The findings on each host. A port has one cause, and ports that share it have one finding. */
#include <inttypes.h>
#include <string.h>

#include "analysis/network/findings.h"

#define FIRST_CAUSE XB_CAUSE_PORT_DOWN
#define LAST_CAUSE XB_CAUSE_PORT_ERRORS

/* The rise that a minute allows, from NVSentinel's monitor of NICs. A shorter run gets as much. */
static const struct {
    double per_minute;
    xb_health verdict;
    bool is_of_both_ends; /* a fault of the partner's raises it too */
} counter_rules[XB_PORT_COUNTERS] = {
    [XB_PORT_LINK_DOWNED] = {0, XB_HEALTH_FAIL, false},
    [XB_PORT_BUFFER_OVERRUNS] = {0, XB_HEALTH_FAIL, false},
    [XB_PORT_INTEGRITY_ERRORS] = {0, XB_HEALTH_FAIL, false},
    [XB_PORT_RNR_RETRIES_EXCEEDED] = {0, XB_HEALTH_FAIL, true},
    [XB_PORT_SYMBOL_ERRORS] = {2, XB_HEALTH_WARN, false},
    [XB_PORT_RECEIVE_ERRORS] = {600, XB_HEALTH_WARN, false},
    [XB_PORT_RECOVERIES] = {5, XB_HEALTH_WARN, false},
    [XB_PORT_DISCARDS] = {6000, XB_HEALTH_WARN, false},
    [XB_PORT_ACK_TIMEOUTS] = {60, XB_HEALTH_WARN, true},
    [XB_PORT_SLOW_RESTARTS] = {600, XB_HEALTH_WARN, true},
};

/* A host's ports, and what it is held to. */
struct host {
    int rank;
    uint32_t first;
    uint32_t end;
    size_t data_nics;
};

struct host_review {
    struct xb_network_review *review;
    const struct xb_network_standing *standing;
    struct host *hosts;
    size_t host_count;
    struct xb_network_draft drafts[LAST_CAUSE - FIRST_CAUSE + 1];
};

/* The gravest fault of a port. Of equally grave ones, the first explains the rest. */
struct fault {
    xb_health verdict;
    enum xb_cause cause;
    const char *figure;
    const char *observed[XB_ASPECTS + XB_PORT_COUNTERS + 3];
    size_t observed_count;
};

static struct xb_network_draft *draft_of(struct host_review *all, enum xb_cause cause)
{
    return &all->drafts[cause - FIRST_CAUSE];
}

static void add_fault(struct fault *fault, xb_health verdict, enum xb_cause cause,
                      const char *figure, const char *observed)
{
    fault->observed[fault->observed_count++] = observed;
    if (verdict <= fault->verdict)
        return;
    fault->verdict = verdict;
    fault->cause = cause;
    fault->figure = figure;
}

static bool carries_data(const struct xb_network_port *port)
{
    return port->nic && (port->state == XB_PORT_ACTIVE || port->state == XB_PORT_WENT_DOWN);
}

/* ---- What the rates show ---- */

static bool is_slow(const struct xb_port_standing *port, enum xb_aspect aspect)
{
    return port->grades[aspect] == XB_GRADE_SLOW;
}

static const char *last_error(const struct xb_port_standing *port)
{
    for (size_t m = port->meeting_count; m-- > 0;)
        if (port->meetings[m]->error)
            return port->meetings[m]->error;
    return "";
}

static enum xb_cause cause_of_slowness(const struct host_review *all, uint32_t port,
                                       enum xb_aspect aspect)
{
    const struct xb_port_standing *own = &all->standing->ports[port];
    const bool by_rdma = all->review->network->by_rdma;

    if (aspect >= XB_GPU_SENDING)
        return XB_CAUSE_GPU_NIC_PATH;
    if (own->grades[aspect + XB_GPU_SENDING] == XB_GRADE_GOOD && by_rdma &&
        own->best[aspect + XB_GPU_SENDING] >= xb_rail_of(all->standing, port)->warn_below[aspect])
        return XB_CAUSE_HOST_NIC_PATH;
    if (own->best[aspect] == 0)
        return XB_CAUSE_NIC_DEAD;
    return by_rdma ? XB_CAUSE_NIC_SLOW : XB_CAUSE_HOST_NETWORK_SLOW;
}

/* `sending` is that aspect of host or of GPU memory. */
static void look_at_rates(const struct host_review *all, uint32_t port, enum xb_aspect sending,
                          struct fault *fault)
{
    static const char *const directions[] = {NULL, "sending", "receiving", "both ways"};
    struct xb_network_review *review = all->review;
    const struct xb_port_standing *own = &all->standing->ports[port];
    const enum xb_aspect receiving = xb_partner_aspect(sending);
    /* A NIC that is slow from host memory is slow from a GPU's too. */
    const bool by_gpu = sending == XB_GPU_SENDING;
    const bool sends = is_slow(own, sending) && !(by_gpu && is_slow(own, XB_SENDING));
    const bool receives = is_slow(own, receiving) && !(by_gpu && is_slow(own, XB_RECEIVING));

    if (!sends && !receives)
        return;

    const char *direction = directions[sends + 2 * receives];
    const enum xb_aspect worst =
        sends && !(receives && own->best[receiving] < own->best[sending]) ? sending : receiving;
    const double reference = xb_rail_of(all->standing, port)->reference[worst];
    const char *memory =
        by_gpu ? XB_WORDS(review, "GPU %d", review->network->ports[port].gpu) : "host memory";

    if (own->best[worst] == 0)
        add_fault(fault, XB_HEALTH_FAIL, cause_of_slowness(all, port, worst),
                  XB_WORDS(review, " %s%s", direction, by_gpu ? ": transfers fail" : ""),
                  XB_WORDS(review, "failed with %s, %s: %s", memory, direction, last_error(own)));
    else
        add_fault(
            fault, xb_severity_of(all->standing, port, worst), cause_of_slowness(all, port, worst),
            XB_WORDS(review, " %s, %.3g of %.3g GB/s", direction, own->best[worst], reference),
            XB_WORDS(review,
                     "sent %.3g and received %.3g GB/s with %s, at best in %zu rounds; its "
                     "equals reach %.3g",
                     own->best[sending], own->best[receiving], memory, own->meeting_count,
                     reference));
}

static void look_at_latency(const struct host_review *all, uint32_t port, struct fault *fault)
{
    const struct xb_port_standing *own = &all->standing->ports[port];

    if (!is_slow(own, XB_ROUND_TRIPS) || own->best[XB_ROUND_TRIPS] == 0)
        return;

    const double us = 1 / own->best[XB_ROUND_TRIPS];
    const double usual_us = 1 / xb_rail_of(all->standing, port)->reference[XB_ROUND_TRIPS];

    add_fault(fault, xb_severity_of(all->standing, port, XB_ROUND_TRIPS), XB_CAUSE_NIC_LATENCY,
              XB_WORDS(all->review, ", %.1f us against %.1f", us, usual_us),
              XB_WORDS(all->review, "took %.1f us for a round trip at best; its equals take %.1f",
                       us, usual_us));
}

/* ---- What the port reports ---- */

static void look_at_port_rate(const struct host_review *all, uint32_t port, struct fault *fault)
{
    const struct xb_network *network = all->review->network;
    const struct xb_rail_standing *rail = xb_rail_of(all->standing, port);
    const double own = network->ports[port].gb_per_s;
    size_t at_rate = 0;

    if (own == 0 || own >= rail->port_gb_per_s)
        return;
    for (size_t p = 0; p < rail->count; p++)
        at_rate += network->ports[rail->ports[p]].gb_per_s >= rail->port_gb_per_s;
    /* If no port has the rate that the user expects, the fault is not one host's. */
    if (at_rate == 0)
        return;
    add_fault(fault,
              2 * at_rate >= rail->count || network->expected_gb_per_s > 0 ? XB_HEALTH_FAIL
                                                                           : XB_HEALTH_WARN,
              XB_CAUSE_PORT_RATE,
              XB_WORDS(all->review, " %g of %g Gb/s", 8 * own, 8 * rail->port_gb_per_s),
              XB_WORDS(all->review, "has a port rate of %g Gb/s, where %zu of its equals have %g",
                       8 * own, at_rate, 8 * rail->port_gb_per_s));
}

static bool has_met_a_fault(const struct host_review *all, uint32_t port)
{
    const struct xb_port_standing *own = &all->standing->ports[port];

    for (size_t m = 0; m < own->meeting_count; m++)
        if (xb_has_grade(all->standing, xb_partner_in(own->meetings[m], port), XB_GRADE_SLOW))
            return true;
    return false;
}

static void look_at_counters(const struct host_review *all, uint32_t port, struct fault *fault)
{
    const struct xb_network *network = all->review->network;
    const struct xb_network_port *own = &network->ports[port];
    const double minutes = fmax(network->seconds / 60, 1);

    for (size_t r = 0; r < XB_LESSER(own->rise_count, XB_PORT_COUNTERS); r++) {
        const struct xb_counter_rise *rise = &own->rises[r];
        const char *name = xb_port_counter_names[rise->counter];

        if ((double)rise->rise <= counter_rules[rise->counter].per_minute * minutes ||
            (counter_rules[rise->counter].is_of_both_ends && has_met_a_fault(all, port)))
            continue;
        add_fault(fault, counter_rules[rise->counter].verdict, XB_CAUSE_PORT_ERRORS,
                  XB_WORDS(all->review, " %" PRIu64 " %s", rise->rise, name),
                  XB_WORDS(all->review, "had %s rise by %" PRIu64 " in %.0f s", name, rise->rise,
                           network->seconds));
    }
}

static void name_gpu(const struct host_review *all, const struct xb_network_port *port,
                     struct xb_card *card)
{
    const struct xb_rank_gpu *gpu = &all->review->machine->ranks[port->rank].gpus[port->gpu];

    card->gpu = port->gpu;
    xb_format(card->pci_address, sizeof card->pci_address, "%s", gpu->pci_address);
    xb_format(card->identity.uuid, sizeof card->identity.uuid, "%s", gpu->uuid);
}

static void review_port(struct host_review *all, uint32_t port)
{
    const struct xb_network_port *own = &all->review->network->ports[port];
    struct fault fault = {0};

    if (own->state == XB_PORT_WENT_DOWN)
        add_fault(&fault, XB_HEALTH_FAIL, XB_CAUSE_PORT_DOWN, "", "went down during the run");
    if (own->rail != XB_NO_RAIL) {
        if (xb_corrupts_data(all->standing, port))
            add_fault(&fault, XB_HEALTH_FAIL, XB_CAUSE_NIC_WRONG_DATA, "",
                      "had wrong data with two partners that have none with others");
        look_at_port_rate(all, port, &fault);
        look_at_rates(all, port, XB_SENDING, &fault);
        look_at_rates(all, port, XB_GPU_SENDING, &fault);
        look_at_latency(all, port, &fault);
    }
    look_at_counters(all, port, &fault);
    if (fault.observed_count == 0)
        return;

    struct xb_network_draft *draft = draft_of(all, fault.cause);

    if (xb_draft_add(draft, fault.verdict, xb_port_name(own), fault.figure) &&
        fault.cause == XB_CAUSE_GPU_NIC_PATH)
        name_gpu(all, own, &draft->card);
    for (size_t o = 0; o < fault.observed_count; o++)
        xb_draft_observe(all->review, draft, "%s %s", own->nic ? own->nic : "it",
                         fault.observed[o]);
}

/* ---- Ports that like hosts have, and this one lacks ---- */

static bool are_alike(const struct host_review *all, const struct host *a, const struct host *b)
{
    const struct xb_rank *ranks = all->review->machine->ranks;

    return strcmp(ranks[a->rank].hardware, ranks[b->rank].hardware) == 0;
}

static bool uses_nic(const struct host_review *all, const struct host *host, const char *nic)
{
    const struct xb_network_port *ports = all->review->network->ports;

    for (uint32_t p = host->first; p < host->end; p++)
        if (carries_data(&ports[p]) && strcmp(ports[p].nic, nic) == 0)
            return true;
    return false;
}

/* To lack what half of like hosts have is a failure. Anything less may be by design. */
static xb_health verdict_by_share(size_t having, size_t like)
{
    return having > 1 && 2 * having >= like ? XB_HEALTH_FAIL : XB_HEALTH_WARN;
}

static xb_health verdict_on_down_port(const struct host_review *all, const struct host *host,
                                      const char *nic)
{
    size_t like = 0;
    size_t using = 0;

    for (const struct host *other = all->hosts; other < all->hosts + all->host_count; other++) {
        like += are_alike(all, host, other);
        using += are_alike(all, host, other) && uses_nic(all, other, nic);
    }
    return verdict_by_share(using, like);
}

/* Finds a like host with as many NICs as over a quarter of them have, if this one has fewer. */
static const struct host *fuller_host(const struct host_review *all, const struct host *host,
                                      xb_health *verdict)
{
    const struct host *examples[XB_MAX_NICS + 1] = {0};
    size_t counts[XB_MAX_NICS + 1] = {0};
    size_t like = 0;
    size_t fuller = 0;

    for (const struct host *other = all->hosts; other < all->hosts + all->host_count; other++) {
        if (!are_alike(all, host, other))
            continue;
        like++;
        counts[other->data_nics]++;
        examples[other->data_nics] = other;
    }
    for (size_t nics = XB_MAX_NICS; nics > host->data_nics; nics--) {
        fuller += counts[nics];
        *verdict = verdict_by_share(fuller, like);
        if (4 * fuller > like)
            return examples[nics];
    }
    return NULL;
}

static void review_lacking_ports(struct host_review *all, const struct host *host)
{
    const struct xb_network_port *ports = all->review->network->ports;
    struct xb_network_draft *down = draft_of(all, XB_CAUSE_PORT_DOWN);
    struct xb_network_draft *fewer = draft_of(all, XB_CAUSE_FEWER_NICS);
    xb_health verdict = XB_HEALTH_WARN;
    const struct host *usual = fuller_host(all, host, &verdict);
    size_t found = host->data_nics;

    for (const struct xb_network_port *port = ports + host->first;
         usual && port < ports + host->end; port++) {
        if (!port->nic || carries_data(port) || !uses_nic(all, usual, port->nic))
            continue;
        if (port->state == XB_PORT_UNUSED) {
            xb_draft_observe(all->review, fewer, "%s %s", port->nic, xb_or_empty(port->unused));
            continue;
        }
        found++;
        xb_draft_add(down, verdict_on_down_port(all, host, port->nic), port->nic, "");
        xb_draft_observe(all->review, down, "%s is down, but is active on like hosts", port->nic);
    }
    if (!usual || found >= usual->data_nics)
        return;
    xb_draft_add(fewer, verdict, "RDMA",
                 XB_WORDS(all->review, " %zu of %zu usable", host->data_nics, usual->data_nics));
    xb_draft_observe(all->review, fewer, "it can use %zu, where like hosts have %zu",
                     host->data_nics, usual->data_nics);
}

static void list_hosts(struct host_review *all)
{
    const struct xb_network *network = all->review->network;

    for (uint32_t p = 0; p < network->port_count; p++) {
        if (p == 0 || network->ports[p].host != network->ports[p - 1].host)
            all->hosts[all->host_count++] = (struct host){network->ports[p].host, .first = p};

        struct host *host = &all->hosts[all->host_count - 1];

        host->end = p + 1;
        host->data_nics += carries_data(&network->ports[p]) && host->data_nics < XB_MAX_NICS;
    }
}

void xb_review_hosts(struct xb_network_review *review)
{
    struct host_review all = {
        review, &review->standing,
        .hosts = xb_arena_alloc(&review->scratch, review->network->port_count, sizeof *all.hosts)};

    if (all.hosts)
        list_hosts(&all);
    for (const struct host *host = all.hosts; host && host < all.hosts + all.host_count; host++) {
        for (size_t d = 0; d < XB_COUNT(all.drafts); d++)
            all.drafts[d] = (struct xb_network_draft){.cause = (enum xb_cause)(FIRST_CAUSE + d)};
        review_lacking_ports(&all, host);
        for (uint32_t port = host->first; port < host->end; port++)
            review_port(&all, port);
        for (size_t d = 0; d < XB_COUNT(all.drafts); d++)
            xb_draft_finish(review, &all.drafts[d], host->rank, "NICs");
    }
}
