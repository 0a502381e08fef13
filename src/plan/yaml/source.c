/*
 * A pasted look-alike must become ASCII between the values of a plan, and stay as it is inside
 * them. libyaml tells which is which: it scans a mask of the text, in which each visible character
 * is one ASCII byte. The result is the original text within its tokens, and the mask between them.
 */
#include "plan/yaml/source.h"

#include <string.h>

#include "base/utf8.h"
#include "input/decode.h"
#include "input/scanner.h"
#include "plan/yaml/document.h"

/* In the mask, a character that means nothing to YAML. */
#define FILLER 'x'

static bool is_ascii(struct xb_scanner scanner)
{
    return (unsigned char)*scanner.at < 0x80;
}

static bool is_at(struct xb_scanner scanner, const char *character)
{
    return strncmp(scanner.at, character, strlen(character)) == 0;
}

/* The length, with both quotes, of a text in curly quotes that starts here; 0 if none does. */
static size_t curly_quoted_length(struct xb_scanner scanner)
{
    if (scanner.current != '"' || is_ascii(scanner) || is_at(scanner, "’"))
        return 0;

    const bool is_single = is_at(scanner, "‘") || is_at(scanner, "‚");

    for (size_t length = 2; scanner.current && *scanner.at != '\n'; length++) {
        xb_scan_advance(&scanner);
        if (scanner.current != '"')
            continue;

        const bool ends_value = strchr(" ,:]}", xb_scan_peek(scanner)) != NULL;
        const bool is_apostrophe = is_at(scanner, "'") || is_at(scanner, "’");

        if (!is_apostrophe || (is_single && ends_value))
            return ends_value ? length : 0;
    }
    return 0;
}

/* `first` is the first character of the line that is not blank. */
static char mask_character(struct xb_scanner scanner, struct xb_scanner first)
{
    /* A tab that indents is left for libyaml to refuse, since its width is not known. */
    if (*scanner.at == '\t' && scanner.at < first.at && first.current && first.current != '#')
        return '\t';
    if (scanner.current == ' ' || (scanner.current == '-' && scanner.at == first.at))
        return scanner.current;
    if (!is_ascii(scanner) || scanner.current == XB_FOREIGN)
        return FILLER;
    return *scanner.at;
}

static void mask_line(struct xb_scanner line, struct xb_text *mask)
{
    struct xb_scanner first = line;
    size_t quoted = 0; /* the characters that are left of a text in curly quotes */
    bool had_colon = false;
    bool in_braces = false;
    bool has_key = false; /* a further colon is part of a value, unless a plain blank follows it */
    char masked = '\0';

    xb_scan_skip_blanks(&first);
    for (; line.current; xb_scan_advance(&line)) {
        const char before = masked;

        quoted = quoted > 1 ? quoted - 1 : curly_quoted_length(line);
        masked = mask_character(line, first);
        /* A full-width colon counts only where a key can end. */
        if (line.current == ':' && (!had_colon || (in_braces && !has_key)) &&
            strchr(" ", xb_scan_peek(line)))
            masked = ':';
        if ((quoted > 0 && strchr(",:#[]{}", masked)) ||
            (before == ':' && has_key && !is_ascii(line)))
            masked = FILLER;

        const bool opens_map = masked == '{' && before != '$';

        had_colon |= masked == ':';
        in_braces |= opens_map;
        has_key |= before == ':' && masked == ' ';
        if (masked == ',' || opens_map)
            has_key = false;
        xb_text_append(mask, &masked, 1);
    }
}

/* Walks through the text and its mask together, and copies each character from one of them. */
struct copier {
    struct xb_scanner text;
    const char *mask;
    size_t index; /* in the mask, of the text's current character */
    bool in_indentation;
    struct xb_text *out;
};

static void copy_until(struct copier *copier, size_t end, bool from_text)
{
    for (; copier->index < end && copier->text.current; copier->index++) {
        const char *masked = &copier->mask[copier->index];
        const char *at = copier->text.at;
        /* Zero-width characters at the end of a token stay only if they may belong to an emoji. */
        const bool is_alone = copier->index + 1 == end && is_ascii(copier->text);

        xb_scan_advance(&copier->text);
        copier->in_indentation &= *masked == ' ';
        if (from_text && !copier->in_indentation)
            xb_text_append(copier->out, at, is_alone ? 1 : (size_t)(copier->text.at - at));
        else
            xb_text_append(copier->out, masked, 1);
        copier->in_indentation |= *masked == '\n';
    }
}

static void copy_quote(struct copier *copier, char quote)
{
    xb_text_append(copier->out, &quote, 1);
    xb_scan_advance(&copier->text);
    copier->index++;
}

static void copy_token(struct copier *copier, const yaml_token_t *token)
{
    const size_t end = token->end_mark.index;

    copy_until(copier, token->start_mark.index, false);
    if (token->type != YAML_SCALAR_TOKEN || end <= copier->index ||
        curly_quoted_length(copier->text) != end - copier->index) {
        copy_until(copier, end,
                   token->type != YAML_BLOCK_ENTRY_TOKEN && token->type != YAML_VALUE_TOKEN);
        return;
    }

    const bool has_apostrophe = memchr(copier->mask + copier->index, '\'', end - 1 - copier->index);

    copier->in_indentation = false;
    copy_quote(copier, has_apostrophe ? '"' : '\'');
    copy_until(copier, end - 1, true);
    copy_quote(copier, has_apostrophe ? '"' : '\'');
}

/* Copies up to the end of the last token that libyaml can scan. False if memory ran out. */
static bool copy_tokens(struct copier *copier)
{
    yaml_parser_t parser;
    yaml_token_t token;
    int depth = 0;

    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_string(&parser, (const unsigned char *)copier->mask,
                                 strlen(copier->mask));
    /* libyaml's time grows with the square of the nesting. The loader refuses such a depth. */
    while (depth <= XB_YAML_MAX_DEPTH && yaml_parser_scan(&parser, &token) &&
           token.type != YAML_NO_TOKEN) {
        depth += token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_START_TOKEN;
        depth -= depth > 0 && (token.type == YAML_FLOW_SEQUENCE_END_TOKEN ||
                               token.type == YAML_FLOW_MAPPING_END_TOKEN);
        copy_token(copier, &token);
        yaml_token_delete(&token);
    }

    const bool had_memory = parser.error != YAML_MEMORY_ERROR;

    yaml_parser_delete(&parser);
    return had_memory;
}

void xb_yaml_normalize(const char *text, struct xb_text *normalized)
{
    const struct xb_position nowhere = {0};
    struct copier copier = {.text = xb_scan_open(text, strlen(text), nowhere),
                            .in_indentation = true,
                            .out = normalized};
    struct xb_text mask = {0};

    while (*text) {
        mask_line(xb_scan_take_line(&text, nowhere), &mask);
        xb_text_append(&mask, "\n", text[-1] == '\n');
    }
    copier.mask = xb_text_string(&mask);
    if (mask.failed || !copy_tokens(&copier))
        normalized->failed = true;
    /* If the scan stopped at a mistake, the loader meets the same one in the rest of the mask. */
    copy_until(&copier, mask.length, false);
    xb_text_free(&mask);
}

#define INDENT_HINT "the items of a list, and the keys of a map, must start in the same column"

/* A row applies if libyaml's message holds `complaint` and the line holds `sign`. The first wins.
 */
static const struct {
    const char *complaint;
    const char *sign;
    const char *hint;
} typo_hints[] = {
    {"flow", "${", "inside [ ] or { }, put a value that holds ${...} in quotes: \"G${gpu}\""},
    {"alias", "*", "a value that starts with * must be in quotes"},
    {"", "“", "replace the curly quotes with straight ones"},
    {"", "”", "replace the curly quotes with straight ones"},
    {"", "：", XB_COLON_HINT},
    {"quoted scalar", "’", "replace the curly quotes with straight ones"},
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

static const char *hint_for(const char *complaint, struct xb_typed line)
{
    for (size_t h = 0; h < XB_COUNT(typo_hints); h++)
        if (strstr(complaint, typo_hints[h].complaint) &&
            memmem(line.start, xb_typed_length(line), typo_hints[h].sign,
                   strlen(typo_hints[h].sign)))
            return typo_hints[h].hint;
    return "";
}

static xb_status refuse_character(const yaml_parser_t *parser, const char *name, const char *text,
                                  xb_error *error)
{
    const char *at = text + parser->problem_offset;
    /* libyaml may point at a later byte of a sequence that is not valid. */
    const char *invalid = xb_utf8_find_invalid(text, strchr(text, '\0'));

    if (invalid && invalid <= at)
        return xb_refuse_byte(xb_input_position(name, text, invalid), *invalid, error);
    return XB_FAIL_AT(error, XB_ERROR_INPUT, xb_input_position(name, text, at),
                      "YAML does not allow the character U+%04X", parser->problem_value);
}

xb_status xb_yaml_explain(const yaml_parser_t *parser, const char *name, const char *typed,
                          const char *text, xb_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return XB_OUT_OF_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return refuse_character(parser, name, text, error);

    const char *context = parser->context ? parser->context : "";
    /* libyaml notices an unclosed quote or bracket late, so its start is the better position. */
    const bool unclosed = strstr(context, "quoted") || strstr(context, "simple key") ||
                          (*context && !*line_at(text, parser->problem_mark.line).start);
    const yaml_mark_t mark = unclosed ? parser->context_mark : parser->problem_mark;
    const struct xb_typed line = line_at(typed, mark.line);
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
        xb_error_hint(error, "%s", hint_for(complaint, line));
    }
    xb_error_locate(error, position);
    position.column = 1;
    xb_scan_explain(xb_scan_open(line.start, strcspn(line.start, "#\n"), position), error);
    return XB_ERROR_INPUT;
}
