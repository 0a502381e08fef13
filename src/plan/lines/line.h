/* The grammar of one config line. */
#ifndef XB_PLAN_LINES_LINE_H
#define XB_PLAN_LINES_LINE_H

#include "plan/lines/entry.h"

/* Points into the text that was parsed, and into the arena. */
struct xb_line {
    struct xb_scanner text; /* as typed, without its comment or the blanks and quotes around it */
    bool is_echo;           /* `text` is then a "##" line */
    bool is_prose;          /* these two only from xb_parse_later_line */
    bool had_surplus;       /* which is then no part of `text` */
    struct xb_entry *entries;
    size_t entry_count; /* 0 for an echo, a comment, a blank line or a count of 0 */
};

/* Needs no machine. Anything amiss is XB_ERROR_INPUT, with its position and a hint. */
xb_status xb_parse_line(struct xb_scanner typed, struct xb_arena *arena, struct xb_line *line,
                        xb_error *error);

/*
 * The same as TransferBench's later releases read it: U is uncached device memory, DMA has one
 * stream whatever its count, and neither prose nor text after the last transfer is an error.
 */
xb_status xb_parse_later_line(struct xb_scanner typed, struct xb_arena *arena, struct xb_line *line,
                              xb_error *error);

/* A copy in the arena, with X for each U; NULL if memory ran out. For routes and memory letters. */
char *xb_spell_uncached(struct xb_arena *arena, const char *text);

#endif
