/* The grammar of one config line. */
#ifndef XB_PLAN_LINES_LINE_H
#define XB_PLAN_LINES_LINE_H

#include "plan/lines/entry.h"
#include "settings/dialects.h"

/* Points into the text that was parsed, and into the arena. */
struct xb_line {
    struct xb_scanner text; /* as typed, without its comment or the blanks and quotes around it */
    bool is_echo;           /* `text` is a "##" line */
    bool is_prose;          /* the dialect has skipped the line, which starts with no count */
    bool had_surplus;       /* the dialect has cut from `text` what follows the last transfer */
    struct xb_entry *entries;
    size_t entry_count; /* 0 for an echo, a comment, a blank line or a count of 0 */
};

/* Parsing needs no machine. Any mistake is XB_ERROR_INPUT, with its position and a hint. */
xb_status xb_parse_dialect_line(const struct xb_dialect_class *dialect, struct xb_scanner typed,
                                struct xb_arena *arena, struct xb_line *line, xb_error *error);

/* Parses a line in xferbench's own dialect, as YAML plans always do. */
xb_status xb_parse_line(struct xb_scanner typed, struct xb_arena *arena, struct xb_line *line,
                        xb_error *error);

/*
 * Respells the memory letters of a route so that they mean the same in every dialect. Returns
 * `text` itself, or a copy in the arena, or NULL if memory ran out.
 */
const char *xb_canonical_letters(const struct xb_dialect_class *dialect, const char *text,
                                 struct xb_arena *arena);

#endif
