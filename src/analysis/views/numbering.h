/* Grouping equal keys, and numbering the groups in the order in which they first appear. */
#ifndef XB_ANALYSIS_VIEWS_NUMBERING_H
#define XB_ANALYSIS_VIEWS_NUMBERING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two keys are equal if their text and their parts are. */
struct xb_key {
    const char *text; /* NULL is the same as "" */
    uint64_t parts[3];
    /* xb_number_keys sets the rest. */
    size_t number;     /* the number of its group, from 0 */
    size_t first;      /* the index of its group's first key */
    size_t repeat;     /* how many of its group come before it */
    size_t group_size; /* the size of its group */
};

/* Sets *distinct to the number of groups. Takes n log n time. False if memory ran out. */
bool xb_number_keys(struct xb_key *keys, size_t count, size_t *distinct);

#endif
