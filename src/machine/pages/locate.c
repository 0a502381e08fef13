/* Asking the kernel where pages really are. */
#include <errno.h>
#include <math.h>
#include <numaif.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "machine/pages/numa_policy.h"
#include "machine/pages/pages.h"

#define MAX_SAMPLES 1024

struct census {
    size_t samples;
    size_t on_node;
    int stray_id; /* a node that holds some of the others */
};

/*
 * Returns 0 or an errno. It uses get_mempolicy rather than move_pages, which containers forbid even
 * when they allow binding, and which misses pages that NUMA balancing has marked.
 */
static int take_census(char *start, size_t bytes, int id, struct census *census)
{
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = (uintptr_t)start % page_bytes;
    const size_t pages = (lead + XB_GREATER(bytes, 1) - 1) / page_bytes + 1;
    uint64_t random = 0;

    census->samples = XB_LESSER(pages, MAX_SAMPLES);
    for (size_t i = 0; i < census->samples; i++) {
        /* Anywhere in its stretch, since a fixed stride could fall in step with interleaving. */
        const size_t first = i * pages / census->samples;
        const size_t end = (i + 1) * pages / census->samples;
        const size_t page = first + xb_random_below(&random, end - first);
        char *address = page == 0 ? start : start + (page * page_bytes - lead);
        int found = -1;

        if (get_mempolicy(&found, NULL, 0, address, MPOL_F_NODE | MPOL_F_ADDR) != 0)
            return errno;
        if (found == id)
            census->on_node++;
        else
            census->stray_id = found;
    }
    return 0;
}

double xb_pages_locate(const struct xb_machine *machine, int node, void *pages, size_t bytes,
                       const char *name, struct xb_notes *notes)
{
    if (!machine->nodes_are_real)
        return NAN;

    struct census census = {0};
    const int failure = take_census(pages, bytes, machine->nodes[node].id, &census);
    const int refusal = xb_policy_refusal();

    if (refusal != 0)
        xb_note(notes, "the kernel refuses NUMA calls (%s), so host memory is not bound to its %s",
                strerror(refusal), failure != 0 ? "node, and its place was not checked" : "node");
    else if (failure != 0)
        xb_note(notes, "the kernel will not say which NUMA node holds host memory (%s)",
                strerror(failure));
    if (failure != 0)
        return NAN;
    if (census.on_node < census.samples)
        xb_note(notes,
                "%s has only %zu%% of its pages on %s; some are on the node with kernel id %d",
                name, census.on_node * 100 / census.samples, xb_node_name(machine, node).text,
                census.stray_id);
    return (double)census.on_node / (double)census.samples;
}
