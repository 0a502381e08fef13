#include <string.h>

#include "base/typed.h"
#include "plan/yaml/source.h"

#define INDENT_HINT "the items of a list, and the keys of a map, must start in the same column"

/* The first row whose words are in libyaml's complaint, and whose sign is on the line, applies. */
static const struct {
    const char *complaint;
    const char *sign;
    const char *hint;
} slips[] = {
    {"flow", "${", "inside [ ] or { }, put a value that holds ${...} in quotes: \"G${gpu}\""},
    {"alias", "*", "a value that starts with * must be in quotes"},
    {"", "“", "replace the curly quotes with straight ones"},
    {"", "”", "replace the curly quotes with straight ones"},
    {"quoted scalar", "’", "replace the curly quotes with straight ones"},
    {"", "\xC2\xA0", "replace the non-breaking spaces on this line with plain ones"},
    {"quoted scalar", "", "close the quote; between double quotes, write a backslash as \\\\"},
    {"flow", "",
     "close each [ and {, and put commas between items; inside them, a value that holds "
     "brackets or commas must be in quotes: \"G[0,1]\""},
    {"mapping values", "", "put a value that holds \": \" in quotes; " INDENT_HINT},
    {"simple key", "", "write key: value, with a space after the colon"},
    {"block", "", INDENT_HINT},
    {"cannot start", "", "put the value in quotes"},
};

static struct xb_typed line_at(const char *text, size_t index)
{
    for (; index > 0 && *text; index--) {
        text = strchrnul(text, '\n');
        text += *text == '\n';
    }
    return (struct xb_typed){text, strchrnul(text, '\n')};
}

static bool holds(struct xb_typed line, const char *sign)
{
    return memmem(line.start, xb_typed_length(line), sign, strlen(sign)) != NULL;
}

static struct xb_position position_of_byte(const char *name, const char *text, size_t offset)
{
    struct xb_position position = {name, 1, 1};

    for (size_t at = 0; at < offset && text[at]; at++) {
        if (text[at] == '\n')
            position = (struct xb_position){name, position.line + 1, 1};
        else
            position.column += (text[at] & 0xC0) != 0x80;
    }
    return position;
}

static void add_hint(const char *complaint, struct xb_typed line, xb_error *error)
{
    for (size_t s = 0; s < XB_COUNT(slips); s++) {
        if (strstr(complaint, slips[s].complaint) && holds(line, slips[s].sign)) {
            xb_error_hint(error, "%s", slips[s].hint);
            return;
        }
    }
}

xb_status xb_yaml_explain(const yaml_parser_t *parser, const char *name, const char *text,
                          xb_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR)
        return XB_OUT_OF_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return XB_FAIL_AT(error, XB_ERROR_INPUT,
                          position_of_byte(name, text, parser->problem_offset),
                          "YAML does not allow the character U+%04X", parser->problem_value);

    const char *context = parser->context ? parser->context : "";
    /* What was never closed is noticed far from where it began. */
    const bool unclosed = strstr(context, "quoted") || strstr(context, "simple key") ||
                          (*context && !*line_at(text, parser->problem_mark.line).start);
    const yaml_mark_t mark = unclosed ? parser->context_mark : parser->problem_mark;
    const struct xb_typed line = line_at(text, mark.line);
    const size_t spaces = strspn(line.start, " ");
    struct xb_position position = {name, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
    char complaint[256];

    if (line.start[spaces] == '\t') {
        position.column = (uint32_t)spaces + 1;
        xb_error_set(error, XB_ERROR_INPUT, "this line is indented with a tab");
        xb_error_hint(error, "YAML is indented with spaces only");
    } else {
        xb_format(complaint, sizeof complaint, "%s%s%s", parser->problem, *context ? " " : "",
                  context);
        xb_error_set(error, XB_ERROR_INPUT, "not valid YAML: %s", complaint);
        if (*context && !unclosed && parser->context_mark.line != mark.line)
            xb_error_set(error, XB_ERROR_INPUT, "not valid YAML: %s that starts on line %zu",
                         complaint, parser->context_mark.line + 1);
        add_hint(complaint, line, error);
    }
    xb_error_locate(error, position);
    return XB_ERROR_INPUT;
}
