/*
 * The communicator, which joins the ranks of an MPI job. Every wait has a deadline. Once one has
 * passed, or MPI has failed, the communicator is broken, and every later call fails at once with
 * the same error. Every rank must make a call that is marked "Collective". A process that is alone
 * has a NULL communicator, which only the first three calls accept.
 */
#ifndef XB_ENGINE_RANKS_COMM_H
#define XB_ENGINE_RANKS_COMM_H

#include <stdatomic.h>

#include "abi/mpi.h"
#include "base/text.h"
#include "machine/machine.h"

/* The words of xb_comm_agree. Each comes back as the maximum that any rank gave. */
enum xb_reduce_slot {
    XB_REDUCE_BUSY, /* the rank has a test to run */
    XB_REDUCE_FLAG,
    XB_REDUCE_VALUE,
    XB_REDUCE_NEGATED_VALUE, /* yields the minimum, which shows whether all values are equal */
    XB_REDUCE_TIMEOUT,
    XB_REDUCE_DEPTH, /* how deep within a test the rank's barrier lies */
    XB_REDUCE_SLOTS
};

/* The tags of the control channel's messages. */
enum xb_control_tag {
    XB_TAG_MESSAGE,
    XB_TAG_ROLL_CALL,
    XB_TAG_INTERRUPT,
    XB_TAG_REPORT,
    XB_TAG_RELEASE
};

struct xb_comm {
    const struct xb_mpi_ops *ops;
    struct xb_mpi *mpi;
    struct xb_mpi_facts facts;
    const struct xb_machine *machine; /* for the hosts' names; NULL until they are known */
    int64_t timeout_ns;
    /* Under a time limit: the longest time-out of a judged run, and when its waits end; or 0. */
    int64_t most_judged_timeout_ns;
    int64_t end_ns;
    struct xb_takeover *takeover; /* is told that a wait for ranks is not a blocked call; or NULL */
    bool independent;             /* ranks keep in step, but do not share failures or results */
    /* In a soak, each rank keeps its own row and failure, unless the ranks share the test. */
    bool is_soak;
    bool in_shared_test;
    bool error_is_shared; /* the latest xb_comm_agree failed, so every rank has its error */
    xb_error breakage;    /* what broke the communicator; its status is XB_OK until then */
    /* On rank 0, after a time-out: how many ranks missed the roll call, and the first of them. */
    int absent_count;
    int absent[XB_MOST_ABSENT];
    /* What MPI is given. A request that has timed out may yet write here, and nowhere else. */
    int64_t words[XB_REDUCE_SLOTS + 1];
    struct xb_text message;
    /* The relay's state. */
    atomic_bool *interrupted; /* the session's; NULL until it is open */
    uint64_t agreements;      /* how many calls of xb_comm_agree have completed */
    struct xb_relay_peer *relay_peers;
};

static inline bool xb_comm_is_broken(const struct xb_comm *comm)
{
    return comm && comm->breakage.status != XB_OK;
}

/* Independent ranks go on alone without the communicator, since each has its own verdict. */
static inline bool xb_comm_ends_run(const struct xb_comm *comm)
{
    return xb_comm_is_broken(comm) && !comm->independent;
}

/*
 * Collective. Waits for every rank, and reduces `slots`, which may be NULL. If any rank gives a
 * `status` other than XB_OK, all get the `error` of the lowest such rank, prefixed with its name. A
 * time-out yields to any other error, which is its likely cause, and an interrupt yields to all.
 */
xb_status xb_comm_agree(struct xb_comm *comm, xb_status status, int64_t slots[XB_REDUCE_SLOTS],
                        xb_error *error);

/* Messages from one rank to another arrive in order. The receiver must give the exact size. */
xb_status xb_comm_send(struct xb_comm *comm, int to, const void *data, size_t bytes,
                       xb_error *error);
xb_status xb_comm_receive(struct xb_comm *comm, int from, void *data, size_t bytes,
                          xb_error *error);

/* Collective. Copies rank 0's bytes to the other ranks. */
xb_status xb_comm_broadcast(struct xb_comm *comm, void *data, size_t bytes, xb_error *error);

/* Receives one rank's bytes, which last only for the call. Returns false if memory ran out. */
typedef bool xb_gather_fn(void *context, int rank, const char *bytes, size_t length);

/* Collective. On rank 0, calls `receive` with each rank's text, in the order of the ranks. */
xb_status xb_comm_gather(struct xb_comm *comm, const struct xb_text *own, xb_gather_fn *receive,
                         void *context, xb_error *error);

/*
 * Like xb_comm_gather, but it works on a broken communicator, and `receive` gets NULL for a rank
 * that sent nothing. It waits for the time-out and `slack_ns`. Returns false,
 * and breaks the communicator, if rank 0 did not hear this rank, or on rank 0 any rank.
 */
bool xb_comm_collect(struct xb_comm *comm, const struct xb_text *own, int64_t slack_ns,
                     xb_gather_fn *receive, void *context);

/* Collective. Fills `all` on every rank with one record of `bytes` from each. */
xb_status xb_comm_allgather(struct xb_comm *comm, const void *own, size_t bytes, void *all,
                            xb_error *error);

/*
 * Relays an interrupt to ranks that are waiting for a device, and so do not reach the agreement
 * that would report it. Sends it if *interrupted is set, and sets *interrupted if another rank has
 * sent it. Never blocks.
 */
void xb_relay_exchange(struct xb_comm *comm, atomic_bool *interrupted);

/* Cancels the relay's pending receives. Call it before MPI is closed. */
void xb_relay_close(struct xb_comm *comm);

#endif
