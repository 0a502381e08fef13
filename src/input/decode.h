/* Getting clean text from a file as people really save it. */
#ifndef XB_INPUT_DECODE_H
#define XB_INPUT_DECODE_H

#include "base/error.h"
#include "base/text.h"

/* What stands for a path in messages: itself, or "<stdin>" for "-". */
const char *xb_input_name(const char *path);

/*
 * The first line of what `show` writes. Such a plan spells every transfer out, so only memory
 * limits its size.
 */
#define XB_SHOWN_PLAN_START "version: 1 # as xferbench show writes it\n"

bool xb_is_shown_plan(const char *text);
/* Whether JSON starts as the format "json" does. */
bool xb_is_own_json(const char *text);

/* The bytes of host memory that input may take. */
uint64_t xb_input_available_memory(void);

/* Reads and decodes a file; "-" is standard input. The caller frees `text`, on failure too. */
xb_status xb_input_read(const char *path, struct xb_text *text, xb_error *error);

/* A file that may be read in parts. */
struct xb_input {
    const char *name;
    struct xb_text text;
    FILE *rest; /* NULL if `text` reaches the file's end */
};

/*
 * Like xb_input_read, but U+0085, U+2028 and U+2029 end no line, since a JSON string may hold them.
 * Of our own JSON that is larger than XB_MAX_INPUT_BYTES it reads the start, and decodes nothing.
 * The caller closes the input, on failure too.
 */
xb_status xb_input_open_json(const char *path, struct xb_input *input, xb_error *error);
/* Replaces the text with the next part, which is empty at the end. */
xb_status xb_input_read_on(struct xb_input *input, xb_error *error);
void xb_input_close(struct xb_input *input);

/*
 * Turns UTF-8, UTF-16, UTF-32 or Windows-1252 into valid UTF-8 with "\n" line ends, without a
 * byte-order mark or a closing Ctrl-Z. What is not text is XB_ERROR_INPUT. `text` starts empty, and
 * the caller frees it, on failure too.
 */
xb_status xb_input_decode(const char *name, const char *bytes, size_t length, struct xb_text *text,
                          xb_error *error);

#endif
