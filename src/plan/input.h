/* Getting clean text from a file as people really save it. */
#ifndef XB_PLAN_INPUT_H
#define XB_PLAN_INPUT_H

#include "base/error.h"
#include "base/text.h"

/* What stands for a path in messages: itself, or "<stdin>" for "-". */
const char *xb_input_name(const char *path);

/* Reads and decodes a file; "-" is standard input. The caller frees `text`, on failure too. */
xb_status xb_input_read(const char *path, struct xb_text *text, xb_error *error);
/* The same, but U+0085, U+2028 and U+2029 end no line, since a JSON string may hold them. */
xb_status xb_input_read_json(const char *path, struct xb_text *text, xb_error *error);

/*
 * Turns UTF-8, UTF-16, UTF-32 or Windows-1252 into valid UTF-8 with "\n" line ends, without a
 * byte-order mark or a closing Ctrl-Z. What is not text is XB_ERROR_INPUT. `text` starts empty, and
 * the caller frees it, on failure too.
 */
xb_status xb_input_decode(const char *name, const char *bytes, size_t length, struct xb_text *text,
                          xb_error *error);

#endif
