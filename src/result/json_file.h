/*
 * From a saved file to trees of JSON values. A file that is laid out as xferbench writes it is read
 * one test at a time, and so may have any size. Any other becomes one tree, within fixed limits.
 */
#ifndef XB_RESULT_JSON_FILE_H
#define XB_RESULT_JSON_FILE_H

#include <jansson.h>

#include "input/decode.h"

struct xb_json_file {
    const char *name; /* for messages */
    json_t *root;
    bool has_more_tests; /* the root lacks them, and the keys that follow them */
    /* The rest is private. */
    struct xb_input input;
    struct xb_position position; /* of the next byte */
    size_t at;                   /* the offset of that byte in input.text */
    long depth;
    bool in_string;
    bool is_escaped;
    uint64_t most_bytes; /* that a piece of text and its tree may take; 0 until it is needed */
    size_t tests_read;
};

/* "-" is standard input. The caller closes the file, on failure too. */
xb_status xb_json_file_open(const char *path, struct xb_json_file *file, xb_error *error);

/*
 * Call it while `has_more_tests`. The caller releases *test, which is NULL if the list is empty.
 * With the last test, the root gains the remaining keys.
 */
xb_status xb_json_file_next_test(struct xb_json_file *file, json_t **test, xb_error *error);

void xb_json_file_close(struct xb_json_file *file);

#endif
