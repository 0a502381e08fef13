/*
 * The table that the MPI plug-in exports. No call blocks but `open` and `close`, which take a
 * time-out, so that every wait has a deadline. One thread makes all calls.
 */
#ifndef XB_ABI_MPI_H
#define XB_ABI_MPI_H

#include <stdint.h>

#include "base/error.h"
#include "model/vendors.h"

/* Raise it whenever this table, or a struct that it passes, changes. */
#define XB_MPI_ABI 6
#define XB_MPI_SYMBOL "xb_mpi_table"

#define XB_MOST_MESSAGE_BYTES ((size_t)1 << 30)

/* The plug-in's own state. */
struct xb_mpi;

/* For telling the user how to start the ranks. The strings are static. */
struct xb_mpi_library {
    const char *name;
    const char *srun_mpi; /* the value of srun's --mpi that it usually needs */
};

struct xb_mpi_facts {
    int rank;
    int size;
    bool gpu_aware[XB_VENDORS]; /* it takes pointers to the memory of that vendor's GPUs */
    bool takes_several_gpus;    /* one process may give it the memory of several NVIDIA GPUs */
};

/* Messages of one channel never match those of another. */
enum xb_channel { XB_CHANNEL_CONTROL, XB_CHANNEL_DATA, XB_CHANNELS };

struct xb_message {
    enum xb_channel channel;
    int peer;
    int tag; /* 0 to 32767 */
    void *data;
    size_t bytes;        /* up to XB_MOST_MESSAGE_BYTES */
    bool is_synchronous; /* a send that ends only once its receive has begun */
};

struct xb_request {
    uint64_t opaque[2];
};

struct xb_mpi_ops {
    uint32_t abi;

    /* These two may come before `open`. The second is false if that would abort under this srun. */
    struct xb_mpi_library (*library)(void);
    bool (*may_join_srun)(void);

    /* Collective. XB_ERROR_TIMEOUT leaves a thread in MPI, which then cannot be used again. */
    xb_status (*open)(int64_t timeout_ns, struct xb_mpi **mpi, struct xb_mpi_facts *facts,
                      xb_error *error);
    /* An `orderly` close waits for every rank, as `open` does. Any other makes no MPI call. */
    xb_status (*close)(struct xb_mpi *mpi, bool orderly, int64_t timeout_ns, xb_error *error);

    /* These four start a request, whose memory must last until `test` says that it is done. */
    xb_status (*send)(struct xb_mpi *mpi, struct xb_message message, struct xb_request *request,
                      xb_error *error);
    xb_status (*receive)(struct xb_mpi *mpi, struct xb_message message, struct xb_request *request,
                         xb_error *error);
    /* Collective. Replaces each word with the maximum that any rank gave. */
    xb_status (*allreduce_max)(struct xb_mpi *mpi, int64_t *words, int count,
                               struct xb_request *request, xb_error *error);
    /* Collective. Copies the data of rank `message.peer` to all the others. */
    xb_status (*broadcast)(struct xb_mpi *mpi, struct xb_message message,
                           struct xb_request *request, xb_error *error);

    /* Makes progress on every request. A request that is done may be tested again. */
    xb_status (*test)(struct xb_mpi *mpi, struct xb_request *request, bool *done, xb_error *error);
    /* Asks that a send or a receive be given up. It must still be tested until it is done. */
    void (*cancel)(struct xb_mpi *mpi, struct xb_request *request);
};

#endif
