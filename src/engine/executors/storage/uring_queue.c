/* A queue of requests through io_uring. */
#include <errno.h>
#include <liburing.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "engine/executors/storage/io_queue.h"

/* The kernel's limit on one registered buffer. */
#define MOST_BUFFER_BYTES (UINT64_C(1) << 30)

/* Completions then wait until the thread asks for them, and never interrupt it (Linux 6.1). */
#ifdef IORING_SETUP_DEFER_TASKRUN
#define QUIET_COMPLETIONS                                                                          \
    (IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_TASKRUN_FLAG)
#else
#define QUIET_COMPLETIONS 0
#endif

int xb_uring_refusal(void)
{
    struct io_uring_params params = {0};
    struct io_uring ring;
    const int failure = -io_uring_queue_init_params(1, &ring, &params);

    if (failure)
        return failure;
    io_uring_queue_exit(&ring);
    /* This feature came in Linux 5.6, with the plain read and write operations. */
    return params.features & IORING_FEAT_RW_CUR_POS ? 0 : ENOSYS;
}

/* No request may lie in two registered buffers. */
static uint64_t buffer_bytes(const struct xb_io_queue *queue)
{
    return MOST_BUFFER_BYTES / queue->request_bytes * queue->request_bytes;
}

/* This spares each request the pinning of its pages, but RLIMIT_MEMLOCK may not allow it. */
static bool register_memory(struct xb_io_queue *queue)
{
    const uint64_t each = buffer_bytes(queue);
    const uint64_t count = (queue->memory_bytes + each - 1) / each;
    struct iovec *buffers = calloc(count, sizeof *buffers);

    for (uint64_t b = 0; buffers && b < count; b++)
        buffers[b] = (struct iovec){queue->memory + b * each,
                                    XB_LESSER(each, queue->memory_bytes - b * each)};

    const bool registered =
        buffers && io_uring_register_buffers(queue->state, buffers, (unsigned)count) == 0;

    free(buffers);
    return registered;
}

static xb_status open_queue(struct xb_io_queue *queue, xb_error *error)
{
    struct io_uring *ring = malloc(sizeof *ring);

    if (!ring)
        return XB_OUT_OF_MEMORY(error);

    int failure = -io_uring_queue_init(queue->depth, ring, QUIET_COMPLETIONS);

    if (failure == EINVAL)
        failure = -io_uring_queue_init(queue->depth, ring, 0);
    if (failure) {
        free(ring);
        return XB_FAIL_WITH_HINT(error, XB_ERROR_SYSTEM,
                                 "raise ulimit -l and ulimit -n, or use --io-engine threads",
                                 "cannot set up io_uring: %s", strerror(failure));
    }
    queue->state = ring;
    queue->has_registered_memory = register_memory(queue);
    return XB_OK;
}

static void add(struct xb_io_queue *queue, struct xb_io_request *request)
{
    const struct xb_io_target *target = queue->target;
    const int plain = target->writes ? IORING_OP_WRITE : IORING_OP_READ;
    const int fixed = target->writes ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED;
    struct io_uring_sqe *entry = io_uring_get_sqe(queue->state);

    io_uring_prep_rw(queue->has_registered_memory ? fixed : plain, entry, target->descriptor,
                     request->data + request->moved, xb_io_remainder(target, request),
                     target->offset + request->offset + request->moved);
    if (queue->has_registered_memory)
        entry->buf_index =
            (uint16_t)((uint64_t)(request->data - queue->memory) / buffer_bytes(queue));
    io_uring_sqe_set_data(entry, request);
    /*
     * A batch saves CPU time and lets neighbours merge, but the drive can run idle while it is
     * prepared. If this call fails, the request stays in the ring, and `submit` gets the error.
     */
    if (queue->is_random && queue->awaits_drive)
        (void)io_uring_submit(queue->state);
}

static xb_status submit(struct xb_io_queue *queue, int64_t wait_ns, xb_error *error)
{
    struct __kernel_timespec limit = {wait_ns / XB_NS_PER_S, wait_ns % XB_NS_PER_S};
    struct io_uring_cqe *completion;
    int answer = io_uring_submit(queue->state);

    queue->awaits_drive = io_uring_peek_cqe(queue->state, &completion) != 0;
    if (answer >= 0 && wait_ns > 0)
        answer = io_uring_wait_cqe_timeout(queue->state, &completion,
                                           wait_ns == XB_WAIT_FOREVER ? NULL : &limit);
    if (answer >= 0 || answer == -ETIME || answer == -EINTR || answer == -EAGAIN)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot submit to io_uring: %s", strerror(-answer));
}

static xb_status take(struct xb_io_queue *queue, struct xb_io_request **ended, xb_error *error)
{
    struct io_uring_cqe *completion;

    while (io_uring_peek_cqe(queue->state, &completion) == 0) {
        struct xb_io_request *request = *ended = io_uring_cqe_get_data(completion);
        const int answer = completion->res;

        io_uring_cqe_seen(queue->state, completion);
        XB_TRY(xb_io_advance(queue->target, request, answer, error));
        if (request->moved >= request->bytes)
            return XB_OK;
        add(queue, request);
    }
    *ended = NULL;
    return XB_OK;
}

static void close_queue(struct xb_io_queue *queue)
{
    /* The kernel frees a ring late, and the next test needs the allowance of locked memory. */
    if (queue->has_registered_memory)
        io_uring_unregister_buffers(queue->state);
    if (queue->state)
        io_uring_queue_exit(queue->state);
    free(queue->state);
}

const struct xb_io_queue_type xb_uring_queue = {
    .open = open_queue, .add = add, .submit = submit, .take = take, .close = close_queue};
