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

/*
 * The kernel has one count for all jobs. Those that must be counted have the first claim on it, and
 * what remains is the others'.
 */
static double fraction_for(const struct xb_io_job *own, const struct xb_io_job *jobs, size_t count,
                           double counted)
{
    double required = 0;
    double optional = 0;

    for (const struct xb_io_job *io = jobs; io < jobs + count; io++)
        if (io->transfer.target.writes == own->transfer.target.writes &&
            io->seen.facts.storage.medium != XB_MEDIUM_MEMORY)
            *(must_be_counted(io) ? &required : &optional) +=
                (double)io->job->bytes * io->job->passes;
    if (own->seen.facts.storage.medium == XB_MEDIUM_MEMORY)
        return 0;
    if (must_be_counted(own))
        return (optional > 0 ? fmin(counted, required) : counted) / required;
    return fmax(counted - required, 0) / optional;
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
