/* Reading a file, within the limits on its size, and turning its bytes into text. */
#ifndef XB_INPUT_DECODE_H
#define XB_INPUT_DECODE_H

#include "base/error.h"
#include "base/text.h"

/* The name of a path in messages: the path itself, or "<stdin>" for "-". */
const char *xb_input_name(const char *path);

/*
 * The first line of what `show` writes. Such a plan spells every transfer out, so only memory
 * limits its size.
 */
#define XB_SHOWN_PLAN_START "version: 1 # as xferbench show writes it\n"

bool xb_is_shown_plan(const char *text);
/* Whether the text starts as our own format "json" does. */
bool xb_is_own_json(const char *text);

/* The bytes of host memory that input may take. */
uint64_t xb_input_available_memory(void);

/*
 * Makes UTF-8 text with "\n" line ends. A byte-order mark selects UTF-16 or UTF-32; without one the
 * bytes are taken as UTF-8. Binary data is XB_ERROR_INPUT. Bytes that are not valid UTF-8 are kept,
 * because a comment may hold them: the parser, which knows the comments, refuses them elsewhere.
 * `text` starts empty, and the caller frees it, on failure too.
 */
xb_status xb_input_decode(const char *name, const char *bytes, size_t length, struct xb_text *text,
                          xb_error *error);

/* Reads a file and decodes it as xb_input_decode does; "-" is standard input. */
xb_status xb_input_read(const char *path, struct xb_text *text, xb_error *error);

/* The position of the byte `at` in `text`, which is the whole of the input called `name`. */
struct xb_position xb_input_position(const char *name, const char *text, const char *at);

/* A file that may be read in parts. */
struct xb_input {
    const char *name;
    struct xb_text text;
    FILE *rest; /* NULL if `text` reaches the file's end */
};

/*
 * Like xb_input_read, but all of the text must be valid, and only CR and LF end a line, since a
 * JSON string may hold the other line ends. Of our own JSON that is larger than XB_MAX_INPUT_BYTES
 * it reads only the start, and decodes nothing. The caller closes the input, on failure too.
 */
xb_status xb_input_open_json(const char *path, struct xb_input *input, xb_error *error);
/* Replaces the text with the next part, which is empty at the end. */
xb_status xb_input_read_on(struct xb_input *input, xb_error *error);
void xb_input_close(struct xb_input *input);

#endif
