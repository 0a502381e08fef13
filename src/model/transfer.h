/* A transfer as planned: sources -> executor -> destinations. */
#ifndef XB_MODEL_TRANSFER_H
#define XB_MODEL_TRANSFER_H

#include "base/error.h"
#include "base/text.h"
#include "model/ops.h"
#include "model/view.h"

/* Counts of sub-executors that the builder resolves, once it knows the executor. */
#define XB_USUAL_SUB_EXECUTORS UINT32_MAX     /* one stream, every SM or CU, or up to 4 threads */
#define XB_ALL_SUB_EXECUTORS (UINT32_MAX - 1) /* the same, but every core of the node */

#define XB_MAX_NAME_CHARACTERS 64

/* What a plan expects of a transfer. A test's total has only the first two. 0 for no limit. */
struct xb_limits {
    double min; /* of the median rate, in GB/s */
    double max;
    double min_share_of_peak;
    double max_latency_us; /* of the median */
    double max_p99_latency_us;
};

static inline bool xb_has_rate_limit(struct xb_limits limits)
{
    return limits.min > 0 || limits.max > 0;
}

static inline bool xb_has_latency_limit(struct xb_limits limits)
{
    return limits.max_latency_us > 0 || limits.max_p99_latency_us > 0;
}

static inline bool xb_has_limit(struct xb_limits limits)
{
    return xb_has_rate_limit(limits) || xb_has_latency_limit(limits) ||
           limits.min_share_of_peak > 0;
}

static inline bool xb_limits_missed(struct xb_limits limits, double gb_per_s)
{
    return gb_per_s < limits.min || (limits.max > 0 && gb_per_s > limits.max);
}

/* The ranks of a transfer's executor and endpoints. All are 0 unless `named` is set. */
struct xb_ranks {
    bool named;
    int executor;
    int sources[XB_MAX_ENDPOINTS];
    int destinations[XB_MAX_ENDPOINTS];
};

struct xb_ranks xb_ranks_all(int rank);

/* The name that has a read, a write or a sum within a GPU judged as the healthcheck's own. */
#define XB_MEMORY_CHECK_NAME "memory check"

struct xb_transfer {
    const char *name; /* the user's text; or NULL */
    enum xb_op op;
    struct xb_executor executor;
    uint32_t sub_executors; /* 0: find the best count */
    uint32_t source_count;
    uint32_t destination_count;
    uint32_t number; /* its index in the whole of a test that ranks share */
    struct xb_memory sources[XB_MAX_ENDPOINTS];
    struct xb_memory destinations[XB_MAX_ENDPOINTS];
    uint64_t bytes; /* 0 in a stored test: the `size` setting. Never 0 once a cursor yields it. */
    uint64_t reserve_bytes; /* in a size sweep, its last size: such buffers serve every step */
    union xb_op_options options;
    struct xb_limits expect;
    struct xb_ranks ranks;
    /* In a shared test, a rank has only the transfers that it executes or holds memory for. */
    uint32_t remote_endpoints; /* a bit for each endpoint that another rank owns */
    bool remote_executor;      /* another rank executes it */
    bool remote_partner;       /* it is a ping-pong, and another rank runs its partner */
    /* These two belong to a stored test: a cursor moves them to the test's cells. */
    const struct xb_cell *cell; /* or NULL */
    const char *left_out;       /* why a partial test runs without it; or NULL */
    struct xb_position position;
};

/* Sources first, then destinations: for code that treats every buffer alike. */
static inline uint32_t xb_transfer_endpoint_count(const struct xb_transfer *transfer)
{
    return transfer->source_count + transfer->destination_count;
}

/* What is read plus written to move `bytes`. Only its library knows that of a collective. */
static inline uint64_t xb_traffic_bytes(const struct xb_transfer *transfer, uint64_t bytes)
{
    return transfer->op == XB_OP_COLLECTIVE ? 0 : bytes * xb_transfer_endpoint_count(transfer);
}

static inline struct xb_memory xb_transfer_endpoint(const struct xb_transfer *transfer,
                                                    uint32_t endpoint)
{
    return endpoint < transfer->source_count
               ? transfer->sources[endpoint]
               : transfer->destinations[endpoint - transfer->source_count];
}

/* Whether a transfer of executor F writes to storage, rather than reads from it. */
static inline bool xb_writes_storage(const struct xb_transfer *transfer)
{
    return transfer->destination_count > 0 && xb_memory_on_storage(transfer->destinations[0].kind);
}

/* The endpoint of a well-formed transfer of executor F that is not storage. */
static inline struct xb_memory xb_io_memory(const struct xb_transfer *transfer)
{
    return xb_writes_storage(transfer) ? transfer->sources[0] : transfer->destinations[0];
}

/* Its other endpoint. */
static inline struct xb_memory xb_io_storage(const struct xb_transfer *transfer)
{
    return xb_writes_storage(transfer) ? transfer->destinations[0] : transfer->sources[0];
}

/* Whether the transfer has a request size, a queue depth or an order of its own. */
static inline bool xb_has_io_options(const struct xb_transfer *transfer)
{
    const struct xb_io_options *io = &transfer->options.stream.io;

    return transfer->op == XB_OP_STREAM && (io->request_bytes || io->queue_depth || io->order);
}

/*
 * Whether a figure that a cache could serve misses the transfer's limits. Only a limit in GB/s on
 * memory takes such a figure, since a plan may set out to measure a cache's rate.
 */
static inline bool xb_limits_refuse_cache(const struct xb_transfer *transfer)
{
    return xb_has_latency_limit(transfer->expect) || transfer->expect.min_share_of_peak > 0 ||
           (xb_has_rate_limit(transfer->expect) &&
            xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO));
}

/* What the index of a well-formed transfer's executor counts. */
static inline enum xb_device_class xb_executor_indexed_by(const struct xb_transfer *transfer)
{
    return xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO)
               ? xb_memory_class(xb_io_memory(transfer).kind)->indexed_by
               : xb_executor_class(transfer->executor.kind)->device;
}

static inline int xb_rank_of_endpoint(const struct xb_transfer *transfer, uint32_t endpoint)
{
    return endpoint < transfer->source_count
               ? transfer->ranks.sources[endpoint]
               : transfer->ranks.destinations[endpoint - transfer->source_count];
}

static inline bool xb_is_remote(const struct xb_transfer *transfer, uint32_t endpoint)
{
    return transfer->remote_endpoints >> endpoint & 1;
}

/* The endpoint that a network executor does not hold itself. It holds the source if it can. */
static inline uint32_t xb_other_endpoint(const struct xb_transfer *transfer)
{
    return transfer->ranks.sources[0] == transfer->ranks.executor ? 1 : 0;
}

/* The rank of a ping-pong's partner. For any other op, that of the executor. */
static inline int xb_rank_of_partner(const struct xb_transfer *transfer)
{
    return transfer->op == XB_OP_PINGPONG && transfer->options.pingpong.partner.rank != XB_SAME_RANK
               ? transfer->options.pingpong.partner.rank
               : transfer->ranks.executor;
}

static inline void xb_set_rank_of_partner(struct xb_transfer *pingpong, int rank)
{
    pingpong->options.pingpong.partner.rank =
        rank == pingpong->ranks.executor ? XB_SAME_RANK : rank;
}

/* Whether it is a ping-pong whose halves are on two ranks. */
static inline bool xb_has_far_partner(const struct xb_transfer *transfer)
{
    return xb_rank_of_partner(transfer) != transfer->ranks.executor;
}

/*
 * The rank that must reach into the endpoint's, unless it is that one: the executor's, or the
 * partner's for a flag on the executor's rank.
 */
static inline int xb_accessing_rank(const struct xb_transfer *transfer, uint32_t endpoint)
{
    return xb_rank_of_endpoint(transfer, endpoint) == transfer->ranks.executor
               ? xb_rank_of_partner(transfer)
               : transfer->ranks.executor;
}

/* Whether the executor or its partner reaches the endpoint over a network, or in another rank. */
static inline bool xb_is_accessed_remotely(const struct xb_transfer *transfer, uint32_t endpoint)
{
    if (xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK))
        return endpoint == xb_other_endpoint(transfer);
    return xb_rank_of_endpoint(transfer, endpoint) != xb_accessing_rank(transfer, endpoint);
}

/* Whether all parts of a transfer are one rank's, with no network between them. */
static inline bool xb_stays_in_rank(const struct xb_transfer *transfer)
{
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        if (xb_is_accessed_remotely(transfer, endpoint))
            return false;
    return !xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK);
}

static inline bool xb_has_cpu_partner(const struct xb_transfer *transfer)
{
    return transfer->op == XB_OP_PINGPONG &&
           xb_executor_has(transfer->options.pingpong.partner.executor.kind, XB_CAP_THREADS);
}

/* What the size must be a multiple of: a block, or a part for each member of a group. Or 0. */
uint64_t xb_size_unit(const struct xb_transfer *transfer);

/*
 * Rounds the size down to whole units, and to the count of blocks of a gather or a scatter. Leaves
 * a size alone that holds no unit.
 */
void xb_fit_size(struct xb_transfer *transfer);

/* Appends "G0G1", or "N" for none. */
void xb_print_memories(struct xb_text *text, const struct xb_memory *memories, uint32_t count);

/* Appends "G0->G0->G1". */
void xb_print_route(struct xb_text *text, const struct xb_transfer *transfer);

/* Appends "upload: P0->D0->G0", or the route alone if the transfer has no name. */
void xb_print_named_route(struct xb_text *text, const struct xb_transfer *transfer);

/* Returned by value, so that it can stand in a printf argument list. */
struct xb_transfer_title {
    char text[128];
};

/* What messages call a transfer: "transfer 1", or "transfer 1 'upload'" if `name` is not NULL. */
struct xb_transfer_title xb_transfer_title(size_t number, const char *name);

/* Appends the title and the route, for a message: "transfer 1 'upload' (P0->D0->G0)". */
void xb_print_transfer_label(struct xb_text *text, const struct xb_transfer *transfer,
                             size_t number, enum xb_letters letters);

/* Whether a config line can express the transfer. */
bool xb_fits_a_line(const struct xb_transfer *transfer);

/* Appends the advanced config line that parses back to these transfers, which must fit one. */
void xb_print_line(struct xb_text *text, const struct xb_transfer *transfers, size_t count);

#endif
