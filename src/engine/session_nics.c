#include "engine/session_nics.h"

#include <string.h>

#include "engine/executors/rdma/probe.h"
#include "engine/ranks/bootstrap.h"
#include "engine/ranks/sync.h"
#include "machine/fabric.h"
#include "machine/topology/main_fabric.h"
#include "machine/topology/nics.h"

static bool any_rank_has_nics(const struct xb_machine *machine)
{
    for (int rank = 0; rank < XB_GREATER(machine->rank_count, 1); rank++)
        if (xb_nic_count_at(machine, rank) > 0)
            return true;
    return false;
}

/* The ranks describe themselves to each other again only if some rank has news. */
static xb_status apply_uses(const struct xb_session *session, xb_error *error)
{
    struct xb_machine *machine = session->machine;

    xb_machine_pair_nics(machine);
    if (!session->comm)
        return XB_OK;

    const struct xb_rank now = xb_rank_of(machine);
    const struct xb_rank *before = &machine->ranks[machine->rank];
    bool has_news = memcmp(now.gpu_nic, before->gpu_nic, sizeof now.gpu_nic) != 0;

    for (int n = 0; n < machine->nic_count; n++)
        has_news |= now.nic_ports[n].use != before->nic_ports[n].use;
    XB_TRY(xb_sync_any(session->comm, &has_news, error));
    return has_news ? xb_comm_introduce(session->comm, XB_OK, machine, error) : XB_OK;
}

xb_status xb_session_agree_on_fabric(const struct xb_session *session, xb_error *error)
{
    if (!any_rank_has_nics(session->machine))
        return XB_OK;
    xb_follow_main_fabric(session->machine);
    return apply_uses(session, error);
}

xb_status xb_session_try_nics(const struct xb_session *session, bool needs, bool *has_tried,
                              xb_error *error)
{
    struct xb_machine *machine = session->machine;

    *has_tried = false;
    if (machine->nics_were_tried || session->is_finished || !any_rank_has_nics(machine))
        return XB_OK;
    XB_TRY(xb_sync_any(session->comm, &needs, error));
    if (!needs)
        return XB_OK;
    /* The other ranks wait a whole time-out for this one. */
    xb_rdma_probe(machine, session->timeout_ns / 2, &session->interrupted);
    machine->nics_were_tried = *has_tried = true;
    return apply_uses(session, error);
}
