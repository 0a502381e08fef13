/* Telling equal things from different ones, in the order in which they first appear. */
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
    size_t number; /* from 0, and shared by equal keys */
    size_t first;  /* the index of the first that is equal to it */
    size_t repeat; /* how many equal ones come before it */
    size_t equals; /* how many there are in all, with itself */
};

/* Takes n log n time. False if memory ran out. */
bool xb_number_keys(struct xb_key *keys, size_t count, size_t *distinct);

#endif
