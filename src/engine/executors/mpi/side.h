/*
 * One side of a transfer by MPI. The data goes one way as a series of messages, which both sides
 * post in the same order. One empty message, the signal, goes the other way in each iteration: an
 * acknowledgement if the sender executes, and a request for the data if the receiver does.
 */
#ifndef XB_ENGINE_EXECUTORS_MPI_SIDE_H
#define XB_ENGINE_EXECUTORS_MPI_SIDE_H

#include "engine/executors/connection.h"

enum xb_mpi_tag { XB_TAG_DATA, XB_TAG_SIGNAL, XB_TAG_SENDER, XB_TAG_RECEIVER, XB_MPI_TAGS };

/* The limit between two ranks in one test, since an MPI need not have more than 32768 tags. */
#define XB_MOST_MPI_TRANSFERS (32768 / XB_MPI_TAGS)

/* How a side's buffer gets to MPI. From XB_MPI_STAGED on, it passes through host memory. */
enum xb_mpi_path {
    XB_MPI_AS_HOST_MEMORY,
    XB_MPI_AS_GPU_MEMORY,
    XB_MPI_STAGED,                 /* this MPI takes no GPU memory */
    XB_MPI_STAGED_FOR_SEVERAL_GPUS /* it may take that of only one GPU in a process */
};

/* The struct xb_conn_info of either side. */
struct xb_mpi_info {
    int first_tag;
    enum xb_mpi_path path;
};

static inline bool xb_mpi_is_staged(const struct xb_mpi_info *info)
{
    return info->path >= XB_MPI_STAGED;
}

/* Messages of one tag, counted over all iterations. */
struct xb_mpi_flow {
    enum xb_mpi_tag tag;
    bool sends;
    uint64_t goal;
    uint64_t posted;
    uint64_t finished;
    uint64_t max_in_flight;
    struct xb_request *requests;
};

/* A side's flows. During a drain, the last two exchange the counts of posted messages. */
enum { XB_FLOW_DATA, XB_FLOW_SIGNAL, XB_FLOW_COUNTS_OUT, XB_FLOW_COUNTS_IN, XB_FLOWS };

struct xb_mpi_side {
    const struct xb_executor_context *context;
    struct xb_job *job;
    const struct xb_region *region; /* this side's */
    int peer;
    bool executes;
    bool is_draining;
    struct xb_mpi_info local;
    struct xb_mpi_info remote;
    uint64_t block_bytes;
    uint64_t piece_bytes; /* the most in a message */
    uint64_t pieces;      /* of each sub-executor's part */
    struct xb_pool staging_pool;
    char *staging; /* a piece for each message in flight; or NULL */
    struct xb_mpi_flow flows[XB_FLOWS];
    uint64_t local_posted[2]; /* how many messages of data, and signals, had been posted */
    uint64_t remote_posted[2];
    int64_t start_ns; /* these two are by xb_now_ns, and 0 until they are known */
    int64_t end_ns;
};

/* Returns the rank of the other side. In a test that ranks do not share, that is this rank. */
int xb_mpi_peer(const struct xb_executor_context *context, const struct xb_connection *connection);

/* Close the side whether or not this succeeds. */
xb_status xb_mpi_side_open(struct xb_mpi_side *side, const struct xb_executor_context *context,
                           const struct xb_connection *connection, xb_error *error);

/* Memory that an unfinished message may still touch is never freed. */
void xb_mpi_side_close(struct xb_mpi_side *side);

/* Posts the receives of an iteration, as many as may be in flight. */
xb_status xb_mpi_side_arm(struct xb_mpi_side *side, xb_error *error);

/* Call it after the release. It makes what progress it can without waiting for the other side. */
xb_status xb_mpi_side_advance(struct xb_mpi_side *side, xb_error *error);

bool xb_mpi_side_is_idle(const struct xb_mpi_side *side);

/*
 * Starts to drain the side: advancing it then ends with no message unmatched. `has_run` says
 * whether it was ever released, in which case the other side must be drained too.
 */
void xb_mpi_side_drain(struct xb_mpi_side *side, bool has_run);

#endif
