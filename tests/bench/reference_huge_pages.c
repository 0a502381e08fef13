/*
 * Preloaded into fio, this gives its buffers transparent huge pages, as xferbench's have. A request
 * then has few segments, which makes some disks several times as fast. fio's own options need a
 * reserved pool, and glibc's tunable for this silently fails in some programs.
 */
#include <malloc.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, SMALLEST_BUFFER_BYTES = 64 << 10, USUAL_ALIGNMENT = 16 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved. */
__attribute__((visibility("default"))) void *malloc(size_t bytes)
{
    const size_t whole = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;

    if (bytes < SMALLEST_BUFFER_BYTES || whole < bytes)
        return memalign(USUAL_ALIGNMENT, bytes);

    void *buffer = memalign(HUGE_PAGE_BYTES, whole);

    if (buffer)
        madvise(buffer, whole, MADV_HUGEPAGE);
    return buffer;
}
