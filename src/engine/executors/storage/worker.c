#include "engine/executors/storage/worker.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/runner.h"
#include "base/random.h"

/* A worker that waits for its pace looks this often for a reason to stop. */
#define LONGEST_NAP_NS (XB_NS_PER_S / 200)
/* A worker that waits for others to end a pass looks this often whether they have. */
#define PASS_POLL_NS 10000

/*
 * A request takes two steps if it is staged: the file's and a copy. A read starts with the file and
 * a write with the copy. The request holds its slot of the staging buffer through both.
 */
struct pipeline {
    struct xb_io_worker *worker;
    struct xb_io_transfer *transfer;
    struct xb_io_queue queue;
    struct xb_io_request *slots;
    uint32_t *free_slots; /* a stack */
    uint32_t free_count;
    uint32_t *copying; /* a ring of slots, in the order that their copies will end */
    uint32_t first_copy;
    uint32_t copy_count;
    uint32_t queued; /* the requests that are in `queue` */
    /* The next request. It has been claimed, and may start at `due_ns`. */
    bool has_next;
    struct xb_io_request next;
    int64_t due_ns;
    uint64_t earlier_requests; /* of its part, in the passes before its own */
};

static bool must_stop(const struct xb_io_control *control)
{
    return atomic_load(&control->quit) || atomic_load(&control->stop) ||
           xb_is_cancelled(control->cancel);
}

static void nap(int64_t ns)
{
    nanosleep(&(struct timespec){0, XB_LESSER(ns, LONGEST_NAP_NS)}, NULL);
}

/* When the pace allows the bytes that follow these. */
static int64_t paced_time_ns(const struct xb_io_transfer *transfer, uint64_t bytes)
{
    return transfer->control->released_ns +
           (int64_t)fmin((double)bytes / transfer->pace_gb_per_s, 1e18);
}

static void claim_next(struct pipeline *pipeline)
{
    struct xb_io_transfer *transfer = pipeline->transfer;
    struct xb_io_part *part = pipeline->worker->part;
    const uint64_t size = (uint64_t)transfer->io.request_bytes;
    const uint64_t number = atomic_fetch_add(&part->next, 1);
    uint64_t index = number % part->requests;

    pipeline->has_next = number < part->requests * transfer->passes;
    if (!pipeline->has_next)
        return;
    pipeline->earlier_requests = number - index;
    if (transfer->io.order == XB_IO_RANDOM)
        index = xb_shuffled(transfer->order_key + part->range.offset, part->requests, index);
    pipeline->next = (struct xb_io_request){
        .offset = part->range.offset + index * size,
        .bytes = (uint32_t)XB_LESSER(size, part->range.bytes - index * size)};
    if (transfer->pace_gb_per_s > 0)
        pipeline->due_ns =
            paced_time_ns(transfer, atomic_fetch_add(&transfer->paced_bytes, pipeline->next.bytes));
}

/* Passes must not overlap, or two requests for the same bytes could be in flight at once. */
static bool awaits_earlier_pass(const struct pipeline *pipeline)
{
    return atomic_load(&pipeline->worker->part->finished) < pipeline->earlier_requests;
}

static void finish(struct pipeline *pipeline, const struct xb_io_request *request, int64_t now_ns)
{
    struct xb_io_worker *worker = pipeline->worker;

    worker->end_ns = now_ns;
    xb_log_histogram_add(&worker->latency_ns, (uint64_t)(worker->end_ns - request->began_ns));
    pipeline->free_slots[pipeline->free_count++] = (uint32_t)(request - pipeline->slots);
    atomic_fetch_add(&worker->part->finished, 1);
}

static void enqueue(struct pipeline *pipeline, struct xb_io_request *request)
{
    pipeline->transfer->queue_type->add(&pipeline->queue, request);
    pipeline->queued++;
}

static void end_copy(struct pipeline *pipeline, struct xb_io_request *request)
{
    if (pipeline->transfer->target.writes)
        enqueue(pipeline, request);
    else
        finish(pipeline, request, xb_now_ns());
}

static xb_status start_copy(struct pipeline *pipeline, struct xb_io_request *request,
                            xb_error *error)
{
    const struct xb_io_target *target = &pipeline->transfer->target;
    const struct xb_io_worker *worker = pipeline->worker;
    const uint32_t slot = (uint32_t)(request - pipeline->slots);
    char *memory = pipeline->transfer->memory + request->offset;
    char *to = target->writes ? request->data : memory;
    const char *from = target->writes ? memory : request->data;

    if (!worker->copier) {
        memcpy(to, from, request->bytes);
        end_copy(pipeline, request);
        return XB_OK;
    }
    pipeline->copying[(pipeline->first_copy + pipeline->copy_count++) % worker->depth] = slot;
    return target->gpu_ops->start_copy(worker->copier, slot, to, from, request->bytes, error);
}

static xb_status collect_copies(struct pipeline *pipeline, xb_error *error)
{
    const struct xb_io_worker *worker = pipeline->worker;

    while (pipeline->copy_count > 0) {
        const uint32_t slot = pipeline->copying[pipeline->first_copy];
        bool has_ended = false;

        XB_TRY(
            pipeline->transfer->target.gpu_ops->poll_copy(worker->copier, slot, &has_ended, error));
        if (!has_ended)
            break;
        pipeline->first_copy = (pipeline->first_copy + 1) % worker->depth;
        pipeline->copy_count--;
        end_copy(pipeline, &pipeline->slots[slot]);
    }
    return XB_OK;
}

static xb_status start_requests(struct pipeline *pipeline, xb_error *error)
{
    const struct xb_io_transfer *transfer = pipeline->transfer;
    char *staging = pipeline->worker->staging;
    const int64_t now_ns = xb_now_ns();

    while (pipeline->free_count > 0) {
        /* Claiming no sooner than this leaves the request to any thread that is free. */
        if (!pipeline->has_next)
            claim_next(pipeline);
        if (!pipeline->has_next || now_ns < pipeline->due_ns || awaits_earlier_pass(pipeline))
            break;

        const uint32_t slot = pipeline->free_slots[--pipeline->free_count];
        struct xb_io_request *request = &pipeline->slots[slot];

        *request = pipeline->next;
        pipeline->has_next = false;
        request->began_ns = now_ns;
        request->data = staging ? staging + slot * (uint64_t)transfer->io.request_bytes
                                : transfer->memory + request->offset;
        if (staging && transfer->target.writes)
            XB_TRY(start_copy(pipeline, request, error));
        else
            enqueue(pipeline, request);
    }
    return XB_OK;
}

static xb_status submit(struct pipeline *pipeline, int64_t wait_ns, xb_error *error)
{
    const struct xb_io_queue_type *type = pipeline->transfer->queue_type;

    return type->submit ? type->submit(&pipeline->queue, wait_ns, error) : XB_OK;
}

static xb_status take(struct pipeline *pipeline, struct xb_io_request **request, xb_error *error)
{
    const xb_status status = pipeline->transfer->queue_type->take(&pipeline->queue, request, error);

    pipeline->queued -= *request != NULL;
    return status;
}

/* Requests that end together share one reading of the clock, which can be slow in a VM. */
static xb_status collect_requests(struct pipeline *pipeline, xb_error *error)
{
    int64_t now_ns = 0;

    for (struct xb_io_request *request; pipeline->queued > 0;) {
        XB_TRY(take(pipeline, &request, error));
        if (!request)
            break;
        now_ns = now_ns ? now_ns : xb_now_ns();
        if (pipeline->worker->staging && !pipeline->transfer->target.writes)
            XB_TRY(start_copy(pipeline, request, error));
        else
            finish(pipeline, request, now_ns);
    }
    return XB_OK;
}

/* How long the worker may sleep. The end of a GPU's copy would not wake it. */
static int64_t idle_ns(const struct pipeline *pipeline)
{
    if (pipeline->copy_count > 0)
        return 0;
    if (!pipeline->has_next)
        return XB_WAIT_FOREVER;
    if (awaits_earlier_pass(pipeline))
        return pipeline->queued > 0 ? XB_WAIT_FOREVER : PASS_POLL_NS;

    const int64_t left_ns = pipeline->due_ns - xb_now_ns();

    return XB_GREATER(left_ns, 0);
}

static xb_status move_part(struct pipeline *pipeline, xb_error *error)
{
    for (unsigned turns = 0; !must_stop(pipeline->transfer->control);) {
        XB_TRY(collect_copies(pipeline, error));
        XB_TRY(start_requests(pipeline, error));
        if (!pipeline->has_next && pipeline->free_count == pipeline->worker->depth)
            return XB_OK;

        const int64_t wait_ns = idle_ns(pipeline);

        if (pipeline->queued > 0)
            XB_TRY(submit(pipeline, wait_ns, error));
        else if (wait_ns > 0)
            nap(wait_ns);
        XB_TRY(collect_requests(pipeline, error));
        if (wait_ns == 0)
            xb_relax(&turns);
    }
    return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
}

/* After a failure, the kernel must be done with the buffers before the engine reuses them. */
static void drain(struct pipeline *pipeline)
{
    struct xb_io_request *request;
    xb_error ignored;

    while (pipeline->queued > 0 && submit(pipeline, XB_WAIT_FOREVER, &ignored) == XB_OK)
        (void)take(pipeline, &request, &ignored);
}

static xb_status flush(const struct xb_io_target *target, xb_error *error)
{
    if (fdatasync(target->descriptor) != 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot flush what was written: %s",
                       strerror(errno));
    return XB_OK;
}

/* The last worker of a transfer does this. A paced transfer lasts as long as its pace implies. */
static xb_status conclude(struct xb_io_worker *worker, xb_error *error)
{
    const struct xb_io_transfer *transfer = worker->transfer;

    if (transfer->times_flush) {
        XB_TRY(flush(&transfer->target, error));
        worker->end_ns = xb_now_ns();
    }
    if (transfer->pace_gb_per_s > 0) {
        const int64_t due_ns = paced_time_ns(transfer, atomic_load(&transfer->paced_bytes));

        for (int64_t left_ns; (left_ns = due_ns - xb_now_ns()) > 0; nap(left_ns))
            if (must_stop(transfer->control))
                return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        worker->end_ns = XB_GREATER(worker->end_ns, due_ns);
    }
    return XB_OK;
}

static xb_status open_pipeline(struct pipeline *pipeline, xb_error *error)
{
    struct xb_io_worker *worker = pipeline->worker;
    const struct xb_io_transfer *transfer = pipeline->transfer;
    const struct xb_part range = worker->part->range;
    const uint64_t request_bytes = (uint64_t)transfer->io.request_bytes;

    pipeline->slots = calloc(worker->depth, sizeof *pipeline->slots);
    pipeline->free_slots = calloc(worker->depth, sizeof *pipeline->free_slots);
    pipeline->copying = calloc(worker->depth, sizeof *pipeline->copying);
    if (!pipeline->slots || !pipeline->free_slots || !pipeline->copying)
        return XB_OUT_OF_MEMORY(error);
    for (; pipeline->free_count < worker->depth; pipeline->free_count++)
        pipeline->free_slots[pipeline->free_count] = pipeline->free_count;
    pipeline->queue = (struct xb_io_queue){
        .target = &transfer->target,
        .depth = worker->depth,
        .memory = worker->staging ? worker->staging : transfer->memory + range.offset,
        .memory_bytes =
            worker->staging ? worker->depth * request_bytes : xb_io_aligned(range.bytes),
        .request_bytes = (uint32_t)request_bytes,
        .is_random = transfer->io.order == XB_IO_RANDOM,
    };
    if (transfer->backend)
        XB_TRY(transfer->target.gpu_ops->enter(transfer->backend, transfer->gpu, error));
    if (transfer->queue_type->open)
        XB_TRY(transfer->queue_type->open(&pipeline->queue, error));
    worker->has_registered_memory = pipeline->queue.has_registered_memory;
    return XB_OK;
}

static void close_pipeline(struct pipeline *pipeline)
{
    if (pipeline->transfer->queue_type->close)
        pipeline->transfer->queue_type->close(&pipeline->queue);
    free(pipeline->slots);
    free(pipeline->free_slots);
    free(pipeline->copying);
}

static bool is_last_to_finish(struct xb_io_transfer *transfer)
{
    return atomic_fetch_sub(&transfer->working, 1) == 1;
}

static uint64_t block_layer_bytes(bool writes)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)(writes ? usage.ru_oublock : usage.ru_inblock) * S_BLKSIZE;
}

static void run_iteration(struct pipeline *pipeline)
{
    struct xb_io_worker *worker = pipeline->worker;
    struct xb_io_transfer *transfer = pipeline->transfer;
    const uint64_t counted = block_layer_bytes(transfer->target.writes);

    worker->start_ns = worker->end_ns = xb_now_ns();
    worker->status = move_part(pipeline, &worker->failure);
    worker->block_layer_bytes = block_layer_bytes(transfer->target.writes) - counted;
    worker->cpu = sched_getcpu();
    if (worker->status != XB_OK) {
        atomic_store(&transfer->control->stop, true);
        drain(pipeline);
    }
    if (!is_last_to_finish(transfer))
        return;
    if (!atomic_load(&transfer->control->stop))
        worker->status = conclude(worker, &worker->failure);
    atomic_store(&transfer->has_ended, true);
}

void *xb_io_worker_main(void *context)
{
    struct xb_io_worker *worker = context;
    struct xb_io_transfer *transfer = worker->transfer;
    struct pipeline pipeline = {.worker = worker, .transfer = transfer};

    worker->status = open_pipeline(&pipeline, &worker->failure);
    if (is_last_to_finish(transfer))
        atomic_store(&transfer->has_ended, true);
    for (unsigned iteration = 0;;) {
        iteration = xb_beacon_await(&transfer->control->iteration, iteration, 0);
        if (atomic_load(&transfer->control->quit))
            break;
        run_iteration(&pipeline);
    }
    close_pipeline(&pipeline);
    return NULL;
}
