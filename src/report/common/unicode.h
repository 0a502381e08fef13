/* Making users' text, which may hold any bytes at all, fit for a report. */
#ifndef XB_REPORT_COMMON_UNICODE_H
#define XB_REPORT_COMMON_UNICODE_H

#include "base/text.h"

/* Appends `raw` with U+FFFD in place of each byte that is not well-formed UTF-8. */
void xb_print_valid(struct xb_text *text, const char *raw);

/*
 * Appends `raw` as one line that cannot command a terminal. A tab becomes a space; other controls,
 * and bytes that are not UTF-8, are spelled out as "\x1b" or "\u202e".
 */
void xb_print_harmless(struct xb_text *text, const char *raw);

/* The same, but line feeds stay, and a tab is spelled out too. */
void xb_print_harmless_lines(struct xb_text *text, const char *raw);

/* How many characters the first `length` bytes of well-formed text hold. */
size_t xb_character_count(const char *text, size_t length);

#endif
