/* Cutting the text of a saved result at its list of tests, and between those, without parsing it.
 */
#ifndef XB_REPORT_LOAD_SPLITTER_H
#define XB_REPORT_LOAD_SPLITTER_H

#include "input/decode.h"

enum xb_cut {
    XB_CUT_AT_TESTS,   /* after the "[" of the top-level key "tests" */
    XB_CUT_AFTER_TEST, /* after the "," or the "]" that follows an item of that list */
    XB_CUT_AT_END
};

/* Starts zeroed, apart from the first two fields. */
struct xb_splitter {
    struct xb_input input;
    struct xb_position position; /* of the next byte */
    size_t at;                   /* in input.text */
    long depth;
    bool in_string;
    bool is_escaped;
    uint64_t most_bytes; /* that a piece and its tree may take; 0 until it is needed */
};

/*
 * Appends the text up to the next such cut. *found is false if the text ended first. A piece whose
 * tree would not fit in memory is XB_ERROR_INPUT.
 */
xb_status xb_splitter_take(struct xb_splitter *splitter, enum xb_cut cut, struct xb_text *piece,
                           bool *found, xb_error *error);

#endif
