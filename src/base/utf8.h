/* UTF-8 text, whatever the locale of the program that calls the library. */
#ifndef XB_BASE_UTF8_H
#define XB_BASE_UTF8_H

#include <stdint.h>

#include "base/text.h"

/* Returns the length of the character that starts at `at`, before `end`; 0 if it is not valid. */
size_t xb_utf8_decode(const char *at, const char *end, uint32_t *code);

/* Returns the first byte before `end` that is not valid UTF-8, or NULL. */
const char *xb_utf8_find_invalid(const char *at, const char *end);

/* Counts the characters in the first `length` bytes. A byte that is not valid counts as one. */
size_t xb_utf8_count(const char *text, size_t length);

/* Counts the terminal columns that the first `length` bytes fill: 2 for "中", 0 for an accent. */
size_t xb_utf8_width(const char *text, size_t length);

/* The functions below make users' text, which may hold any bytes at all, fit for a report. */

/* Appends `raw` with U+FFFD for each byte that is not valid UTF-8. */
void xb_print_valid(struct xb_text *text, const char *raw);

/*
 * Appends `raw` as one line that cannot command a terminal. A tab becomes a space; other controls,
 * and bytes that are not UTF-8, are spelled out as "\x1b" or "\u202e".
 */
void xb_print_harmless(struct xb_text *text, const char *raw);

/* Like xb_print_harmless, but line feeds stay, and a tab is spelled out too. */
void xb_print_harmless_lines(struct xb_text *text, const char *raw);

#endif
