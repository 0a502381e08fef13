/* An entry: a transfer as it is written, whose indices may still be wildcards. */
#ifndef XB_PLAN_LINES_ENTRY_H
#define XB_PLAN_LINES_ENTRY_H

#include "base/arena.h"
#include "input/scanner.h"
#include "model/transfer.h"

enum xb_entry_part {
    XB_ENTRY_SOURCE,
    XB_ENTRY_EXECUTOR,
    XB_ENTRY_SUB_INDEX,
    XB_ENTRY_DESTINATION,
    XB_ENTRY_PARTNER
};

/* Both bounds are included. */
struct xb_range {
    int first;
    int last;
};

struct xb_wildcard {
    enum xb_entry_part field;
    uint32_t endpoint;             /* which source or destination */
    const struct xb_range *ranges; /* in the order written; NULL for "*" */
    size_t range_count;
};

/* Starts zeroed. An index that a wildcard stands for is 0 in `transfer`. */
struct xb_entry {
    struct xb_transfer transfer;
    struct xb_wildcard
        wildcards[2 * XB_MAX_ENDPOINTS + 2]; /* in the order parsed: outermost first */
    size_t wildcard_count;
    /* Rank prefixes, in the order parsed. A plain number is a range of one. */
    struct xb_wildcard prefixes[2 * XB_MAX_ENDPOINTS + 2];
    size_t prefix_count;
    /* The executor is N: it has the kind of I, but its indices are those of GPUs or NUMA nodes. */
    bool takes_nearest;
    bool has_no_indices;     /* the executor is N alone, and takes the indices of its memories */
    enum xb_letters letters; /* set it before parsing, if they are not our own */
};

/*
 * Each parser takes the whole of `word`. Junk is XB_ERROR_INPUT, with its position and a hint. The
 * ranges of wildcards are kept in the arena.
 */

/* Adds "G0", "C0G*", "R0G[0..3]" or "N" to the sources or the destinations, as `side` says. */
xb_status xb_parse_memories(struct xb_scanner word, enum xb_entry_part side, struct xb_entry *entry,
                            struct xb_arena *arena, xb_error *error);

/* Reads "C0", "G*", "D0.1", "R0D[0,2].*", "M", "I0.1" or "N". Call it once for an entry. */
xb_status xb_parse_executor(struct xb_scanner word, struct xb_entry *entry, struct xb_arena *arena,
                            xb_error *error);

/*
 * Executor F stays beside its memory, so (S0->F*->G*) is one transfer for each GPU. Returns the
 * wildcard that takes the other's index instead of being expanded, or NULL.
 */
const struct xb_wildcard *xb_find_follower(const struct xb_entry *entry);

#endif
