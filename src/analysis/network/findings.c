#include "analysis/network/findings.h"

#include "base/array.h"

bool xb_draft_add(struct xb_network_draft *draft, xb_health verdict, const char *name,
                  const char *figure)
{
    draft->count++;
    if (verdict <= draft->verdict)
        return false;
    draft->verdict = verdict;
    draft->name = name;
    draft->figure = figure;
    return true;
}

void xb_draft_observe(struct xb_network_review *review, struct xb_network_draft *draft,
                      const char *format, ...)
{
    struct xb_text text = {0};
    va_list args;

    if (draft->observed_count++ >= XB_MOST_OBSERVED)
        return;
    va_start(args, format);
    xb_text_vprintf(&text, format, args);
    va_end(args);
    draft->observed[draft->observed_count - 1] = xb_or_empty(xb_arena_take(review->arena, &text));
}

void xb_add_network_finding(struct xb_network_review *review, struct xb_finding finding)
{
    if (XB_RESERVE(review->findings, review->capacity, review->count + 1))
        review->findings[review->count++] = finding;
    else
        review->arena->failed = true;
}

void xb_draft_finish(struct xb_network_review *review, const struct xb_network_draft *draft,
                     int rank, const char *plural)
{
    if (draft->count == 0)
        return;

    struct xb_arena *arena = review->arena;
    const size_t shown = XB_LESSER(draft->observed_count, XB_MOST_OBSERVED);
    const char *part =
        draft->count > 1 ? XB_WORDS(review, "%zu %s", draft->count, plural) : draft->name;
    struct xb_finding finding = {
        .verdict = draft->verdict,
        .rank = rank,
        .part = xb_arena_string(arena, part),
        .brief =
            xb_arena_printf(arena, "%s %s%s", part, xb_symptom_of(draft->cause), draft->figure),
        .cards = xb_arena_copy(arena, &draft->card, 1, sizeof draft->card),
        .card_count = draft->card.pci_address[0] != '\0',
        .observed = (const char **)xb_arena_copy(arena, (const void *)draft->observed, shown,
                                                 sizeof *draft->observed),
        .observed_count = shown};

    if (arena->failed)
        return;
    if (shown < draft->observed_count)
        finding.observed[shown - 1] =
            xb_arena_printf(arena, "and %zu more like these", draft->observed_count - shown + 1);
    xb_set_cause(&finding, draft->cause, review->machine, arena);
    xb_add_network_finding(review, finding);
}

const char *xb_port_title(struct xb_network_review *review, uint32_t port)
{
    const struct xb_network_port *own = &review->network->ports[port];
    const char *host = review->machine->ranks[own->host].host;

    if (xb_ranks_share_a_host(review->machine))
        host = XB_WORDS(review, "%s (rank %d)", host, own->host);
    return own->nic ? XB_WORDS(review, "%s %s", host, own->nic) : host;
}

xb_health xb_severity_of(const struct xb_network_standing *standing, uint32_t port,
                         enum xb_aspect aspect)
{
    return standing->ports[port].best[aspect] < xb_rail_of(standing, port)->fail_below[aspect]
               ? XB_HEALTH_FAIL
               : XB_HEALTH_WARN;
}

/* Whether the port has had a meeting in which all its data arrived. */
static bool has_clean_meeting(const struct xb_port_standing *port)
{
    for (size_t m = 0; m < port->meeting_count; m++)
        if (!port->meetings[m]->error)
            return true;
    return false;
}

bool xb_corrupts_data(const struct xb_network_standing *standing, uint32_t port)
{
    const struct xb_port_standing *own = &standing->ports[port];
    uint32_t witness = port;

    for (size_t m = 0; m < own->meeting_count; m++) {
        const uint32_t partner = xb_partner_in(own->meetings[m], port);

        if (!own->meetings[m]->has_wrong_data || !has_clean_meeting(&standing->ports[partner]))
            continue;
        if (witness != port && witness != partner)
            return true;
        witness = partner;
    }
    return false;
}
