/* What all queues share, and the two whose calls block. */
#include "engine/executors/storage/io_queue.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

uint32_t xb_io_remainder(const struct xb_io_target *target, const struct xb_io_request *request)
{
    const uint32_t left = request->bytes - request->moved;

    return target->is_direct ? (uint32_t)xb_io_aligned(left) : left;
}

xb_status xb_io_advance(const struct xb_io_target *target, struct xb_io_request *request,
                        int64_t answer, xb_error *error)
{
    const char *verb = target->writes ? "write" : "read";

    if (answer == -EINTR || answer == -EAGAIN)
        return XB_OK;
    if (answer > 0)
        request->moved += (uint32_t)answer;

    const uint64_t at = target->offset + request->offset + request->moved;

    if (answer < 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot %s at byte %" PRIu64 ": %s", verb, at,
                       strerror((int)-answer));
    /* Direct I/O could not go on from within a block. */
    if (request->moved < request->bytes &&
        (answer == 0 || (target->is_direct && answer % XB_IO_ALIGNMENT != 0)))
        return XB_FAIL(error, XB_ERROR_SYSTEM,
                       "short %s: %u bytes are missing from byte %" PRIu64 " on", verb,
                       request->bytes - request->moved, at);
    return XB_OK;
}

static void hold(struct xb_io_queue *queue, struct xb_io_request *request)
{
    queue->state = request;
}

static struct xb_io_request *take_held(struct xb_io_queue *queue)
{
    struct xb_io_request *request = queue->state;

    queue->state = NULL;
    return request;
}

static xb_status take_by_pread(struct xb_io_queue *queue, struct xb_io_request **ended,
                               xb_error *error)
{
    const struct xb_io_target *target = queue->target;
    struct xb_io_request *request = *ended = take_held(queue);

    while (request && request->moved < request->bytes) {
        char *data = request->data + request->moved;
        const size_t length = xb_io_remainder(target, request);
        const off_t at = (off_t)(target->offset + request->offset + request->moved);
        const ssize_t count = target->writes ? pwrite(target->descriptor, data, length, at)
                                             : pread(target->descriptor, data, length, at);

        XB_TRY(xb_io_advance(target, request, count < 0 ? -errno : count, error));
    }
    return XB_OK;
}

const struct xb_io_queue_type xb_pread_queue = {
    .is_blocking = true, .add = hold, .take = take_by_pread};

static xb_status take_by_library(struct xb_io_queue *queue, struct xb_io_request **ended,
                                 xb_error *error)
{
    const struct xb_io_target *target = queue->target;
    const struct xb_io_request *request = *ended = take_held(queue);

    if (!request)
        return XB_OK;
    return target->gpu_ops->transfer(target->gpu_file, target->writes,
                                     target->offset + request->offset, request->offset,
                                     request->bytes, error);
}

const struct xb_io_queue_type xb_library_queue = {
    .is_blocking = true, .add = hold, .take = take_by_library};
