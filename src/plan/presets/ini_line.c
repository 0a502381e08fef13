/*
 * inih tells what a line is and finds its name. The value is taken from the line itself: inih cuts
 * long lines, and looks for comments inside quotes, unless options of the whole process are
 * changed.
 */
#include "plan/presets/ini_line.h"

#include <ini.h>
#include <string.h>

#include "base/text.h"
#include "input/scanner.h"

#define FORMS "write [SECTION] or KEY = VALUE, and start a comment with ; or #"
/* inih names a section only beside a key, so it is given one. */
#define ANY_PAIR "\nkey="

enum { HEAD_BYTES = 160 };

struct found {
    bool any;
    char name[HEAD_BYTES];
};

static int take_name(void *user, const char *section, const char *key, const char *value)
{
    struct found *found = user;

    (void)value;
    found->any = true;
    xb_format(found->name, sizeof found->name, "%s", section[0] ? section : key);
    return 1;
}

/* Shows inih how the line starts, with look-alikes as the ASCII that they stand for. */
static bool find_name(struct xb_scanner scanner, struct found *found)
{
    char head[HEAD_BYTES + sizeof ANY_PAIR] = "";
    size_t length = 0;

    for (; scanner.current && length < HEAD_BYTES; xb_scan_advance(&scanner))
        head[length++] = scanner.current;
    if (head[0] == '[' && head[1] != ']')
        memcpy(head + length, ANY_PAIR, sizeof ANY_PAIR);
    return ini_parse_string(head, take_name, found) == 0 && found->any;
}

static bool only_comment_left(struct xb_scanner scanner)
{
    xb_scan_skip_blanks(&scanner);
    return scanner.current == '\0' || scanner.current == ';' || scanner.current == '#';
}

static const char *keep(struct xb_arena *arena, const char *start, const char *end)
{
    const struct xb_typed typed = xb_typed_between(start, end);

    return xb_arena_printf(arena, "%.*s", (int)xb_typed_length(typed), typed.start);
}

/* Passes the name and the mark that ends it. */
static void read_name(struct xb_scanner *scanner, const char *marks, const char *folded,
                      struct xb_arena *arena, struct xb_ini_line *line)
{
    xb_scan_skip_blanks(scanner);

    const char *start = scanner->at;

    line->name_position = scanner->position;
    while (!strchr(marks, scanner->current))
        xb_scan_advance(scanner);
    line->name = strchr(folded, XB_FOREIGN) ? keep(arena, start, scanner->at)
                                            : keep(arena, folded, strchr(folded, '\0'));
    xb_scan_advance(scanner);
}

static xb_status read_quoted(struct xb_scanner scanner, struct xb_arena *arena,
                             struct xb_ini_line *line, xb_error *error)
{
    const struct xb_scanner opening = scanner;

    for (xb_scan_advance(&scanner); scanner.current;) {
        const char *end = scanner.at;

        if (!xb_scan_take(&scanner, '"')) {
            xb_scan_advance(&scanner);
        } else if (only_comment_left(scanner)) {
            line->value = keep(arena, opening.next, end);
            return XB_OK;
        }
    }
    return XB_SCAN_FAIL(error, opening, "put the whole value in quotes, or none of it",
                        "the value does not end with its closing quote");
}

/* A comment needs a blank before it, so that a path can hold ; and #. */
static xb_status read_value(struct xb_scanner scanner, struct xb_arena *arena,
                            struct xb_ini_line *line, xb_error *error)
{
    struct xb_scanner first = scanner;

    xb_scan_skip_blanks(&first);
    line->value_position = first.position;
    if (first.current == '"')
        return read_quoted(first, arena, line, error);

    const char *end = first.at;

    while (scanner.current && !(scanner.current == ' ' && only_comment_left(scanner))) {
        if (scanner.current == ' ') {
            xb_scan_skip_blanks(&scanner);
        } else {
            end = scanner.next;
            xb_scan_advance(&scanner);
        }
    }
    line->value = keep(arena, first.at, end);
    return XB_OK;
}

xb_status xb_ini_read_line(const char *start, const char *end, struct xb_position position,
                           struct xb_arena *arena, struct xb_ini_line *line, xb_error *error)
{
    struct xb_scanner scanner = xb_scan_open(start, (size_t)(end - start), position);
    struct found found = {0};

    *line = (struct xb_ini_line){.kind = XB_INI_BLANK};
    if (only_comment_left(scanner))
        return XB_OK;
    xb_scan_skip_blanks(&scanner);
    if (!find_name(scanner, &found))
        return XB_SCAN_FAIL(error, scanner, FORMS, "%s is neither a section nor a key with a value",
                            xb_scan_quote(scanner).text);
    if (xb_scan_take(&scanner, '[')) {
        line->kind = XB_INI_SECTION;
        read_name(&scanner, "]", found.name, arena, line);
        xb_scan_skip_blanks(&scanner);
        if (!only_comment_left(scanner))
            return XB_SCAN_FAIL(error, scanner, "give each key a line of its own",
                                "%s follows the section's name", xb_scan_quote(scanner).text);
    } else {
        line->kind = XB_INI_PAIR;
        read_name(&scanner, "=:", found.name, arena, line);
        XB_TRY(read_value(scanner, arena, line, error));
    }
    return arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}
