#include "engine/executors/storage/block_layer.h"

#include <fcntl.h>

#include "base/sysfs.h"

static struct xb_block_counts read_counts(void)
{
    struct xb_block_counts counts = {0};
    struct xb_text text = {0};

    counts.are_known = xb_sysfs_read("/proc/self", "io", &text) &&
                       xb_sysfs_number_in(xb_text_string(&text), "read_bytes", &counts.bytes[0]) &&
                       xb_sysfs_number_in(xb_text_string(&text), "write_bytes", &counts.bytes[1]);
    xb_text_free(&text);
    return counts;
}

/* Even with O_DIRECT, some file systems and a library's fallback go through the page cache. */
struct xb_block_counts xb_block_layer_begin(const struct xb_io_job *jobs, size_t count)
{
    for (size_t j = 0; j < count; j++)
        (void)posix_fadvise(jobs[j].transfer.target.descriptor,
                            (off_t)jobs[j].transfer.target.offset,
                            (off_t)xb_io_aligned(jobs[j].job->bytes), POSIX_FADV_DONTNEED);
    return read_counts();
}

/* No cache lies on a library's direct path, and its driver need not count for the process. */
static bool must_be_counted(const struct xb_io_job *io)
{
    return io->seen.facts.storage.medium == XB_MEDIUM_BLOCK_DEVICE &&
           (io->seen.facts.engine != XB_IO_LIBRARY ||
            (io->seen.library_requests.fallback > 0 && io->seen.library_requests.direct == 0));
}

static double counted_for(const struct xb_io_job *io)
{
    uint64_t bytes = 0;

    for (uint32_t w = 0; w < io->worker_count; w++)
        bytes += io->workers[w].block_layer_bytes;
    return (double)bytes;
}

/*
 * The kernel or a library may hand requests to threads of its own. What the process counted beyond
 * all workers may therefore be any job's, up to what that job lacks.
 */
static double fraction_for(const struct xb_io_job *own, const struct xb_io_job *jobs, size_t count,
                           double of_process)
{
    const double moved = (double)own->job->bytes * own->job->passes;
    double unclaimed = of_process;

    if (own->seen.facts.storage.medium == XB_MEDIUM_MEMORY)
        return counted_for(own) / moved;
    for (const struct xb_io_job *io = jobs; io < jobs + count; io++)
        if (io->transfer.target.writes == own->transfer.target.writes)
            unclaimed -= counted_for(io);
    return fmax(counted_for(own), fmin(counted_for(own) + unclaimed, moved)) / moved;
}

xb_status xb_block_layer_end(struct xb_block_counts before, struct xb_io_job *jobs, size_t count,
                             const struct xb_io_job **culprit, xb_error *error)
{
    const struct xb_block_counts after = read_counts();

    for (struct xb_io_job *io = jobs; io < jobs + count; io++) {
        const bool writes = io->transfer.target.writes;
        const double fraction =
            before.are_known && after.are_known
                ? fraction_for(io, jobs, count,
                               (double)(after.bytes[writes] - before.bytes[writes]))
                : NAN;

        io->seen.facts.block_layer_fraction = fraction;
        if (must_be_counted(io) && fraction < XB_LEAST_BLOCK_LAYER_FRACTION) {
            *culprit = io;
            return XB_FAIL_WITH_HINT(error, XB_ERROR_SYSTEM,
                                     "use a file system that does direct I/O, and a file that is "
                                     "neither compressed nor mapped by another process",
                                     "only %.0f%% of the bytes that were %s reached the block "
                                     "layer, so the figure would not be the drive's",
                                     floor(fraction * 100), writes ? "written" : "read");
        }
    }
    return XB_OK;
}
