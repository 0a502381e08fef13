/*
 * The ranks of a job that a launcher started. Every wait has a deadline. Once one has passed, or
 * MPI has failed, the comm is broken: every call then fails at once, in the same words.
 */
#ifndef XB_ENGINE_RANKS_COMM_H
#define XB_ENGINE_RANKS_COMM_H

#include <stdatomic.h>

#include "abi/mpi.h"
#include "base/text.h"
#include "machine/machine.h"

/* What the ranks put to each other. Each word comes back as the greatest that any rank gave. */
enum xb_reduce_slot {
    XB_REDUCE_BUSY,
    XB_REDUCE_FLAG,
    XB_REDUCE_TEST_HASH,
    XB_REDUCE_NEGATED_TEST_HASH,
    XB_REDUCE_TIMEOUT,
    XB_REDUCE_DEPTH,
    XB_REDUCE_SLOTS
};

/* Of the control channel's messages. */
enum xb_control_tag { XB_TAG_MESSAGE, XB_TAG_ROLL_CALL, XB_TAG_INTERRUPT };

/* If more ranks than this fall silent at once, the fault is hardly theirs. */
enum { XB_MOST_ABSENT = 8 };

struct xb_comm {
    const struct xb_mpi_ops *ops;
    struct xb_mpi *mpi;
    struct xb_mpi_facts facts;
    const struct xb_machine *machine; /* for the hosts' names; NULL until they are known */
    int64_t timeout_ns;
    bool independent;  /* ranks keep in step, but each keeps its own failures and results */
    bool all_know;     /* the last agreement failed, so every rank has that error */
    xb_error breakage; /* its status is XB_OK while the comm is whole */
    /* On rank 0, after a time-out: how many ranks missed the roll call, and the first of them. */
    int absent_count;
    int absent[XB_MOST_ABSENT];
    /* For relay.h. */
    atomic_bool *interrupted; /* the session's; NULL until it is open */
    uint64_t agreements;      /* how many are over */
    struct xb_relay_peer *relay_peers;
};

static inline bool xb_comm_is_broken(const struct xb_comm *comm)
{
    return comm->breakage.status != XB_OK;
}

/*
 * Waits for every rank. If any gave a status other than XB_OK, with its `error`, all get the error
 * of the first such rank, with its name; a time-out yields to any other error, which is its likely
 * cause, and an interrupt yields to all. `votes` may be NULL.
 */
xb_status xb_comm_agree(struct xb_comm *comm, xb_status status, int64_t slots[XB_REDUCE_SLOTS],
                        xb_error *error);

/* Between two ranks. Messages from one to another arrive in order, and must be of the size
 * expected. */
xb_status xb_comm_send(struct xb_comm *comm, int to, const void *data, size_t bytes,
                       xb_error *error);
xb_status xb_comm_receive(struct xb_comm *comm, int from, void *data, size_t bytes,
                          xb_error *error);

/* Of all ranks: copies rank 0's bytes to the others. */
xb_status xb_comm_broadcast(struct xb_comm *comm, void *data, size_t bytes, xb_error *error);

/* Takes one rank's bytes, which last only for the call. False if memory ran out. */
typedef bool xb_gather_fn(void *context, int rank, const char *bytes, size_t length);

/* Of all ranks: on rank 0, calls `take` with each one's text in turn, its own first. */
xb_status xb_comm_gather(struct xb_comm *comm, const struct xb_text *own, xb_gather_fn *receive,
                         void *context, xb_error *error);

#endif
