/* Relaying an interrupt. Each rank sends it to rank 0, and rank 0 sends it to all. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/deadline.h"
#include "engine/ranks/comm.h"

#define CLOSING_NS XB_NS_PER_S

/*
 * A message holds the number of the xb_comm_agree that its sender has reached or will reach next.
 * A rank that has completed that call ignores the message, so that an interrupt cannot reach into a
 * later run.
 */
struct mailbox {
    struct xb_request request;
    uint64_t agreement;
    bool is_posted;
};

struct xb_relay_peer {
    struct mailbox in;
    struct mailbox out;
};

static int peer_count(const struct xb_comm *comm)
{
    return comm->facts.rank == 0 ? comm->facts.size - 1 : 1;
}

static struct xb_message message_for(const struct xb_comm *comm, int peer, struct mailbox *box)
{
    return (struct xb_message){.channel = XB_CHANNEL_CONTROL,
                               .peer = comm->facts.rank == 0 ? peer + 1 : 0,
                               .tag = XB_TAG_INTERRUPT,
                               .data = &box->agreement,
                               .bytes = sizeof box->agreement};
}

/* A failure of MPI is left for the next agreement to report. */
static bool is_free(const struct xb_comm *comm, struct mailbox *box)
{
    bool done = false;
    xb_error ignored;

    if (box->is_posted && comm->ops->test(comm->mpi, &box->request, &done, &ignored) == XB_OK)
        box->is_posted = !done;
    return !box->is_posted;
}

static bool receive_interrupt(const struct xb_comm *comm, int peer)
{
    struct mailbox *box = &comm->relay_peers[peer].in;
    bool received = false;
    xb_error ignored;

    while (is_free(comm, box)) {
        received |= box->agreement > comm->agreements;
        if (comm->ops->receive(comm->mpi, message_for(comm, peer, box), &box->request, &ignored) !=
            XB_OK)
            break;
        box->is_posted = true;
    }
    return received;
}

static void send_interrupt(const struct xb_comm *comm, int peer)
{
    struct mailbox *box = &comm->relay_peers[peer].out;
    xb_error ignored;

    if (!is_free(comm, box) || box->agreement > comm->agreements)
        return;
    box->agreement = comm->agreements + 1;
    box->is_posted =
        comm->ops->send(comm->mpi, message_for(comm, peer, box), &box->request, &ignored) == XB_OK;
}

void xb_relay_exchange(struct xb_comm *comm, atomic_bool *interrupted)
{
    if (!comm->relay_peers)
        comm->relay_peers = calloc((size_t)peer_count(comm), sizeof *comm->relay_peers);
    if (!comm->relay_peers || xb_comm_is_broken(comm))
        return;
    for (int peer = 0; peer < peer_count(comm); peer++)
        if (receive_interrupt(comm, peer))
            atomic_store(interrupted, true);
    for (int peer = 0; peer < peer_count(comm) && atomic_load(interrupted); peer++)
        send_interrupt(comm, peer);
}

void xb_relay_close(struct xb_comm *comm)
{
    struct xb_deadline deadline = xb_deadline_start(CLOSING_NS, NULL);

    /* MPI may still write to the mailboxes of a broken communicator, so they are never freed. */
    if (!comm->relay_peers || xb_comm_is_broken(comm))
        return;
    for (int peer = 0; peer < peer_count(comm); peer++) {
        struct xb_relay_peer *boxes = &comm->relay_peers[peer];

        if (boxes->in.is_posted)
            comm->ops->cancel(comm->mpi, &boxes->in.request);
        while (!is_free(comm, &boxes->in) || !is_free(comm, &boxes->out))
            if (xb_deadline_passed(&deadline))
                return;
    }
    free(comm->relay_peers);
    comm->relay_peers = NULL;
}
