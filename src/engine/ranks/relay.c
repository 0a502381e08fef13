#include "engine/ranks/relay.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/deadline.h"

#define CLOSING_NS XB_NS_PER_S

/*
 * A message holds the number of the agreement that its sender is at or is coming to. A rank that is
 * past that agreement ignores it, so that an interrupt cannot reach into a later run.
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

static int peer_count(const struct xb_world *world)
{
    return world->facts.rank == 0 ? world->facts.size - 1 : 1;
}

static struct xb_message message_for(const struct xb_world *world, int peer, struct mailbox *box)
{
    return (struct xb_message){.channel = XB_CHANNEL_CONTROL,
                               .peer = world->facts.rank == 0 ? peer + 1 : 0,
                               .tag = XB_TAG_INTERRUPT,
                               .data = &box->agreement,
                               .bytes = sizeof box->agreement};
}

/* A failure of MPI is left for the next agreement to report. */
static bool is_free(const struct xb_world *world, struct mailbox *box)
{
    bool done = false;
    xb_error ignored;

    if (box->is_posted && world->ops->test(world->mpi, &box->request, &done, &ignored) == XB_OK)
        box->is_posted = !done;
    return !box->is_posted;
}

static bool has_heard(const struct xb_world *world, int peer)
{
    struct mailbox *box = &world->relay_peers[peer].in;
    bool heard = false;
    xb_error ignored;

    while (is_free(world, box)) {
        heard |= box->agreement > world->agreements;
        if (world->ops->receive(world->mpi, message_for(world, peer, box), &box->request,
                                &ignored) != XB_OK)
            break;
        box->is_posted = true;
    }
    return heard;
}

static void tell(const struct xb_world *world, int peer)
{
    struct mailbox *box = &world->relay_peers[peer].out;
    xb_error ignored;

    if (!is_free(world, box) || box->agreement > world->agreements)
        return;
    box->agreement = world->agreements + 1;
    box->is_posted = world->ops->send(world->mpi, message_for(world, peer, box), &box->request,
                                      &ignored) == XB_OK;
}

void xb_relay_exchange(struct xb_world *world, atomic_bool *interrupted)
{
    if (!world->relay_peers)
        world->relay_peers = calloc((size_t)peer_count(world), sizeof *world->relay_peers);
    if (!world->relay_peers || xb_world_is_broken(world))
        return;
    for (int peer = 0; peer < peer_count(world); peer++)
        if (has_heard(world, peer))
            atomic_store(interrupted, true);
    for (int peer = 0; peer < peer_count(world) && atomic_load(interrupted); peer++)
        tell(world, peer);
}

void xb_relay_close(struct xb_world *world)
{
    struct xb_deadline deadline = xb_deadline_start(CLOSING_NS, NULL);

    /* MPI may still write to the mailboxes of a broken world, which calls it no more. */
    if (!world->relay_peers || xb_world_is_broken(world))
        return;
    for (int peer = 0; peer < peer_count(world); peer++) {
        struct xb_relay_peer *boxes = &world->relay_peers[peer];

        if (boxes->in.is_posted)
            world->ops->cancel(world->mpi, &boxes->in.request);
        while (!is_free(world, &boxes->in) || !is_free(world, &boxes->out))
            if (xb_deadline_passed(&deadline))
                return;
    }
    free(world->relay_peers);
    world->relay_peers = NULL;
}
