/*
 * The host pages behind simulated memory. Having the kernel zero new pages for each test would cost
 * more than the test, so the pages of a large allocation pass to later ones. Its addresses do not.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/gpu/sim/state.h"

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

/* Pages move in aligned pieces of this size, so that huge pages stay whole. */
static const size_t PIECE_BYTES = SIM_HUGE_PAGE_BYTES;

/* Replaces a mapping with a fresh one, which gives back its pages, even those of a file. */
static bool map_afresh(char *data, size_t bytes, int access)
{
    return bytes == 0 ||
           mmap(data, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == data;
}

static char *map_aligned(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t slack = bytes >= SIM_LARGE_BYTES ? PIECE_BYTES : 0;
    char *mapped =
        mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (mapped == MAP_FAILED)
        return NULL;
    if (slack == 0)
        return mapped;

    const size_t head = (0 - (uintptr_t)mapped) % slack;

    if (head > 0)
        munmap(mapped, head);
    munmap(mapped + head + (bytes + page - 1) / page * page, slack - head);
    return mapped + head;
}

/* Moves as many spare pages into the new mapping as there are. False if it is no longer whole. */
static bool take_spare_pages(char *data, size_t bytes)
{
    size_t wanted = bytes - bytes % PIECE_BYTES;

    for (size_t q = 0; q < SIM_QUARANTINE; q++) {
        struct sim_allocation *spare = sim.quarantine[q];

        while (wanted > 0 && spare && spare->spare_bytes > 0) {
            wanted -= PIECE_BYTES;
            spare->spare_bytes -= PIECE_BYTES;
            if (mremap(spare->data + spare->spare_bytes, PIECE_BYTES, PIECE_BYTES,
                       MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
                       data + wanted) != MAP_FAILED)
                continue;
            /* Linux before 5.7 refuses the move, and a failed one may have unmapped its target. */
            sim.cannot_move_pages = true;
            return map_afresh(data + wanted, PIECE_BYTES, PROT_READ | PROT_WRITE);
        }
    }
    return true;
}

char *sim_map_pages(size_t bytes)
{
    char *data = map_aligned(bytes);

    if (data && bytes >= SIM_LARGE_BYTES && !sim.cannot_move_pages &&
        !(take_spare_pages(data, bytes) && mprotect(data, bytes, PROT_READ | PROT_WRITE) == 0)) {
        munmap(data, bytes);
        return NULL;
    }
    if (data)
        madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

bool sim_retire_pages(struct sim_allocation *allocation)
{
    char *data = allocation->data;
    const size_t pieces = allocation->bytes - allocation->bytes % PIECE_BYTES;

    /* MADV_FREE lets the kernel take the pages back if the host runs short. */
    if (pieces >= SIM_LARGE_BYTES && !allocation->is_file && !sim.cannot_move_pages &&
        madvise(data, pieces, MADV_FREE) == 0 && mprotect(data, pieces, PROT_NONE) == 0)
        allocation->spare_bytes = pieces;
    return map_afresh(data + allocation->spare_bytes, allocation->bytes - allocation->spare_bytes,
                      PROT_NONE);
}
