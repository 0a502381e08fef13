#include "engine/executors/storage/io_job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/thread.h"
#include "engine/executors/cpu/placement.h"
#include "machine/pages/pages.h"

static xb_status choose_host_engine(struct xb_io_job *io, int64_t asked, struct xb_notes *notes,
                                    xb_error *error)
{
    const int refusal = asked == XB_IO_THREADS ? 0 : xb_uring_refusal();

    if (refusal && asked == XB_IO_URING)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                                 "leave io_engine unset to use threads",
                                 "this process cannot use io_uring: %s", strerror(refusal));
    if (refusal)
        xb_note(notes,
                "this process cannot use io_uring (%s), so threads make the requests to storage",
                strerror(refusal));
    io->seen.facts.engine = refusal || asked == XB_IO_THREADS ? XB_IO_THREADS : XB_IO_URING;
    return XB_OK;
}

static xb_status open_library(struct xb_io_job *io, struct xb_memory memory, bool skip_register,
                              xb_error *error)
{
    struct xb_io_transfer *transfer = &io->transfer;
    struct xb_io_target *target = &transfer->target;
    const struct xb_gpu_file_request request = {.gpu = transfer->gpu,
                                                .descriptor = target->descriptor,
                                                .data = transfer->memory,
                                                .bytes = io->job->bytes,
                                                .skip_register = skip_register};

    if (!xb_memory_stays_on_gpu(memory.kind))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the GPU's storage library does not take managed memory");
    XB_TRY(target->gpu_ops->open_file(transfer->backend, &request, &target->gpu_file, error));
    io->seen.facts.engine = XB_IO_LIBRARY;
    io->seen.facts.path = XB_DATA_PATH_UNKNOWN;
    io->seen.facts.library = target->gpu_ops->library(target->gpu_file);
    return XB_OK;
}

static xb_status choose_gpu_path(struct xb_io_job *io, const struct xb_executor_context *context,
                                 struct xb_memory memory, struct xb_notes *notes, xb_error *error)
{
    const struct xb_storage_settings *settings = &context->test->settings->storage;

    XB_TRY(xb_plugin_require(context->plugin, XB_PLUGIN_STORAGE, error));
    io->transfer.backend = context->plugin->backend;
    io->transfer.gpu = memory.index;
    io->transfer.target.gpu_ops = context->plugin->ops->storage;
    io->seen.facts.path = XB_DATA_PATH_STAGED;
    if (settings->gpu_io == XB_GPU_IO_STAGED)
        return XB_OK;

    const xb_status status = open_library(io, memory, settings->skip_register, error);

    if (status != XB_ERROR_UNAVAILABLE || settings->gpu_io == XB_GPU_IO_LIBRARY)
        return status;
    xb_note(notes, "storage is staged through pinned host buffers, because %s", error->message);
    return XB_OK;
}

static xb_status choose_path(struct xb_io_job *io, const struct xb_executor_context *context,
                             struct xb_memory memory, struct xb_notes *notes, xb_error *error)
{
    static const struct xb_io_queue_type *const queue_types[] = {[XB_IO_URING] = &xb_uring_queue,
                                                                 [XB_IO_THREADS] = &xb_pread_queue,
                                                                 [XB_IO_LIBRARY] =
                                                                     &xb_library_queue};

    if (xb_memory_on_gpu(memory.kind)) {
        XB_TRY(choose_gpu_path(io, context, memory, notes, error));
    } else if ((uintptr_t)io->transfer.memory % XB_IO_ALIGNMENT != 0) {
        io->seen.facts.path = XB_DATA_PATH_STAGED;
        xb_note(notes,
                "the data of %s goes through a bounce buffer, as direct I/O needs 4 KiB alignment",
                xb_memory_name(memory).text);
    }
    if (!io->transfer.target.gpu_file)
        XB_TRY(choose_host_engine(io, context->test->settings->storage.engine, notes, error));
    io->transfer.queue_type = queue_types[io->seen.facts.engine];
    return XB_OK;
}

static enum xb_io_style style_of(const struct xb_io_transfer *transfer)
{
    if (transfer->queue_type->is_blocking)
        return XB_IO_BLOCKING;
    return transfer->backend ? XB_IO_QUEUED_AND_COPIED : XB_IO_QUEUED;
}

/* Gives each sub-executor its part, and lowers the options to what the longest part can use. */
static xb_status divide(struct xb_io_job *io, xb_error *error)
{
    struct xb_io_options *options = &io->transfer.io;
    const uint32_t count = io->job->sub_executors;
    const uint64_t longest = xb_io_aligned((io->job->bytes + count - 1) / count);
    const uint64_t size = XB_LESSER((uint64_t)options->request_bytes, longest);
    uint64_t deepest = 1;

    io->parts = calloc(count, sizeof *io->parts);
    if (!io->parts)
        return XB_OUT_OF_MEMORY(error);
    for (uint32_t p = 0; p < count; p++) {
        struct xb_io_part *part = &io->parts[p];

        part->range = xb_split(io->job->bytes, XB_IO_ALIGNMENT, count, p);
        part->requests = (part->range.bytes + size - 1) / size;
        io->seen.facts.requests += part->requests;
        deepest = XB_GREATER(deepest, part->requests);
    }
    options->request_bytes = (int64_t)size;
    options->queue_depth = XB_LESSER(options->queue_depth, (int64_t)deepest);
    return XB_OK;
}

/*
 * Behind a virtio disk, one thread of the hypervisor copies every request. It is faster with a few
 * buffers that stay in its cache, while our threads have time to copy the rest of the way. Two
 * hosts gained 3 to 5% with requests of 4 KiB. One gained 4% with 16 KiB and lost 5% with 64 KiB.
 */
static bool gains_from_staging(const struct xb_storage_result *facts, bool writes)
{
    return !writes && facts->engine == XB_IO_URING && facts->io.order == XB_IO_RANDOM &&
           facts->io.request_bytes <= 16 << 10 && facts->io.queue_depth > 1 &&
           facts->storage.medium == XB_MEDIUM_BLOCK_DEVICE &&
           strncmp(facts->storage.device, "vd", 2) == 0;
}

static xb_status assign_workers(struct xb_io_job *io, xb_error *error)
{
    const uint32_t depth = (uint32_t)io->transfer.io.queue_depth;
    const uint32_t threads = io->transfer.queue_type->is_blocking ? depth : 1;
    const uint32_t count =
        (uint32_t)XB_LESSER(io->job->sub_executors, io->seen.facts.requests) * threads;

    io->workers = calloc(XB_GREATER(count, 1), sizeof *io->workers);
    if (!io->workers)
        return XB_OUT_OF_MEMORY(error);
    io->worker_count = count;
    for (uint32_t w = 0; w < count; w++) {
        io->workers[w].transfer = &io->transfer;
        io->workers[w].part = &io->parts[w / threads];
        io->workers[w].depth = depth / threads;
    }
    return XB_OK;
}

static xb_status open_staging(struct xb_io_job *io, const struct xb_executor_context *context,
                              int node, xb_error *error)
{
    const struct xb_io_transfer *transfer = &io->transfer;
    const size_t each = io->workers[0].depth * (size_t)transfer->io.request_bytes;
    const struct xb_page_request request = {.node = node, .bytes = each * io->worker_count};

    XB_TRY(xb_pages_map_as(context->machine, &request, &io->staging, error));
    io->staging_bytes = request.bytes;
    for (uint32_t w = 0; w < io->worker_count; w++)
        io->workers[w].staging = (char *)io->staging + w * each;
    if (!transfer->backend)
        return XB_OK;
    XB_TRY(context->plugin->ops->pin(transfer->backend, transfer->gpu, io->staging, request.bytes,
                                     error));
    io->staging_is_pinned = true;
    for (uint32_t w = 0; w < io->worker_count; w++)
        XB_TRY(transfer->target.gpu_ops->open_copier(
            transfer->backend, transfer->gpu, io->workers[w].depth, &io->workers[w].copier, error));
    return XB_OK;
}

static xb_status start_threads(struct xb_io_job *io, const struct xb_node *node, xb_error *error)
{
    atomic_store(&io->transfer.working, io->worker_count);
    for (uint32_t w = 0; w < io->worker_count; w++) {
        struct xb_io_worker *worker = &io->workers[w];
        const int failure = xb_thread_start(&worker->thread, xb_io_worker_main, worker);

        if (failure)
            return XB_FAIL_WITH_HINT(
                error, XB_ERROR_SYSTEM, "lower the queue depth, or raise the limit (ulimit -u)",
                "cannot start thread %u of %u: %s", w + 1, io->worker_count, strerror(failure));
        worker->has_thread = true;
        /* If the node has no CPU for this process, the thread stays free to use any. */
        (void)xb_thread_confine(worker->thread, node);
    }
    return XB_OK;
}

xb_status xb_io_job_open(struct xb_io_job *io, const struct xb_executor_context *context,
                         struct xb_notes *notes, xb_error *error)
{
    const struct xb_job *job = io->job;
    const struct xb_storage_settings *settings = &context->test->settings->storage;
    const bool writes = job->destinations[0].file != NULL;
    const struct xb_file_region *file = writes ? job->destinations[0].file : job->sources[0].file;
    const struct xb_region *memory = writes ? &job->sources[0] : &job->destinations[0];
    /* The executor's index counts what the memory's does. */
    const int node = xb_machine_node_of(
        context->machine, (struct xb_memory){memory->memory.kind, job->executor.index});
    struct xb_io_transfer *transfer = &io->transfer;

    transfer->target =
        (struct xb_io_target){.descriptor = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0),
                              .offset = file->offset,
                              .is_direct = file->is_direct,
                              .writes = writes};
    transfer->memory = memory->data;
    transfer->pace_gb_per_s = job->options.stream.pace_gb_per_s;
    transfer->times_flush = writes && settings->timed_sync;
    io->seen.facts = (struct xb_storage_result){.storage = *file->storage,
                                                .is_direct = file->is_direct,
                                                .flush_is_timed = transfer->times_flush};
    if (transfer->target.descriptor < 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot duplicate its descriptor: %s",
                       strerror(errno));
    XB_TRY(choose_path(io, context, memory->memory, notes, error));
    transfer->io = xb_io_options_for(job->options.stream.io, settings->io, job->sub_executors,
                                     style_of(transfer));
    XB_TRY(divide(io, error));
    io->seen.facts.io = transfer->io;
    if (gains_from_staging(&io->seen.facts, writes))
        io->seen.facts.path = XB_DATA_PATH_STAGED;
    XB_TRY(assign_workers(io, error));
    if (io->seen.facts.path == XB_DATA_PATH_STAGED)
        XB_TRY(open_staging(io, context, node, error));
    return start_threads(io, &context->machine->nodes[node], error);
}

void xb_io_job_close(struct xb_io_job *io, const struct xb_plugin *plugin)
{
    const struct xb_io_target *target = &io->transfer.target;

    for (uint32_t w = 0; w < io->worker_count; w++)
        if (io->workers[w].copier)
            target->gpu_ops->close_copier(io->workers[w].copier);
    if (target->gpu_file)
        target->gpu_ops->close_file(target->gpu_file);
    if (io->staging_is_pinned)
        plugin->ops->unpin(plugin->backend, io->transfer.gpu, io->staging);
    /* A stuck GPU may still write to it. */
    if (io->staging && !(io->staging_is_pinned && xb_plugin_is_stuck(plugin)))
        xb_pages_unmap_as(io->staging, io->staging_bytes, (struct xb_paging){0});
    if (target->descriptor >= 0)
        close(target->descriptor);
    free(io->workers);
    free(io->parts);
}

void xb_io_job_describe(const struct xb_io_job *io, char *text, size_t size)
{
    const struct xb_storage_result *facts = &io->seen.facts;
    const bool writes = io->transfer.target.writes;
    const char *engine = facts->engine == XB_IO_URING ? "io_uring" : writes ? "pwrite" : "pread";
    bool all_registered = true;

    for (uint32_t w = 0; w < io->worker_count; w++)
        all_registered &= io->workers[w].has_registered_memory;
    xb_format(text, size, "%s, %s %s of %s, depth %d%s%s", facts->library ? facts->library : engine,
              facts->io.order == XB_IO_RANDOM ? "random" : "sequential",
              writes ? "writes" : "reads", xb_size_words((uint64_t)facts->io.request_bytes).text,
              (int)facts->io.queue_depth, io->staging ? ", staged" : "",
              all_registered ? ", registered buffers" : "");
}
