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

/* If a curly quote opens here and closes on this line, returns the length with both quotes, or else
 * 0. */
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
    size_t quoted = 0;    /* the characters that are left of a text in curly quotes */
    bool has_key = false; /* a further colon is part of a value, unless a plain blank follows it */
    char masked = '\0';

    xb_scan_skip_blanks(&first);
    for (; line.current; xb_scan_advance(&line)) {
        const bool after_colon = masked == ':';

        quoted = quoted > 1 ? quoted - 1 : curly_quoted_length(line);
        masked = mask_character(line, first);
        if ((quoted > 0 && strchr(",:#[]{}", masked)) ||
            (after_colon && has_key && !is_ascii(line)))
            masked = FILLER;
        has_key = (has_key || (after_colon && masked == ' ')) && masked != ',' && masked != '{';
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
        copy_until(copier, end, token->type != YAML_BLOCK_ENTRY_TOKEN);
        return;
    }

    const bool has_apostrophe = memchr(copier->mask + copier->index, '\'', end - 1 - copier->index);

    copier->in_indentation = false;
    copy_quote(copier, has_apostrophe ? '"' : '\'');
    copy_until(copier, end - 1, true);
    copy_quote(copier, has_apostrophe ? '"' : '\'');
}

/* The scanner has failed on the mask. The parser may find an earlier mistake, which is the cause.
 */
static xb_status refuse_mask(const char *name, const char *text, const struct xb_text *mask,
                             xb_error *error)
{
    yaml_parser_t parser;
    yaml_event_t event;

    if (!yaml_parser_initialize(&parser))
        return XB_OUT_OF_MEMORY(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)mask->data, mask->length);
    while (yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT)
        yaml_event_delete(&event);

    const xb_status status = xb_yaml_explain(&parser, name, text, error);

    yaml_parser_delete(&parser);
    return status;
}

static xb_status copy_tokens(const char *name, const char *text, const struct xb_text *mask,
                             struct xb_text *out, xb_error *error)
{
    struct copier copier = {xb_scan_open(text, strlen(text), (struct xb_position){0}),
                            xb_text_string(mask), 0, true, out};
    xb_status status = XB_OK;
    yaml_parser_t parser;

    if (mask->failed || !yaml_parser_initialize(&parser))
        return XB_OUT_OF_MEMORY(error);
    yaml_parser_set_input_string(&parser, (const unsigned char *)copier.mask, mask->length);
    /* libyaml's time grows with the square of the nesting. The loader refuses such a depth. */
    for (int depth = 0; depth <= XB_YAML_MAX_DEPTH;) {
        yaml_token_t token;

        if (!yaml_parser_scan(&parser, &token))
            status = refuse_mask(name, text, mask, error);
        if (token.type == YAML_NO_TOKEN)
            break;
        depth += token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_START_TOKEN;
        depth -= depth > 0 && (token.type == YAML_FLOW_SEQUENCE_END_TOKEN ||
                               token.type == YAML_FLOW_MAPPING_END_TOKEN);
        copy_token(&copier, &token);
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    if (out->failed)
        return XB_OUT_OF_MEMORY(error);
    return status;
}

xb_status xb_yaml_normalize(const char *name, const char *text, struct xb_text *normalized,
                            xb_error *error)
{
    struct xb_text mask = {0};

    for (const char *line = text; *line;) {
        const size_t length = strcspn(line, "\n");
        const bool is_ended = line[length] == '\n';

        mask_line(xb_scan_open(line, length, (struct xb_position){0}), &mask);
        xb_text_append(&mask, "\n", is_ended);
        line += length + is_ended;
    }

    const xb_status status = copy_tokens(name, text, &mask, normalized, error);

    xb_text_free(&mask);
    return status;
}

#define INDENT_HINT "the items of a list, and the keys of a map, must start in the same column"

/* The first row applies whose `complaint` is in libyaml's message, and whose `sign` is on the line.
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

static bool holds(struct xb_typed line, const char *sign)
{
    return memmem(line.start, xb_typed_length(line), sign, strlen(sign)) != NULL;
}

static void add_hint(const char *complaint, struct xb_typed line, xb_error *error)
{
    for (size_t s = 0; s < XB_COUNT(typo_hints); s++) {
        if (strstr(complaint, typo_hints[s].complaint) && holds(line, typo_hints[s].sign)) {
            xb_error_hint(error, "%s", typo_hints[s].hint);
            return;
        }
    }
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

xb_status xb_yaml_explain(const yaml_parser_t *parser, const char *name, const char *text,
                          xb_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return XB_OUT_OF_MEMORY(error);
    if (parser->error == YAML_READER_ERROR)
        return refuse_character(parser, name, text, error);

    const char *context = parser->context ? parser->context : "";
    /* libyaml notices an unclosed quote or bracket far from its start, which is the better
     * position. */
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
    position.column = 1;
    xb_scan_explain(xb_scan_open(line.start, strcspn(line.start, "#\n"), position), error);
    return XB_ERROR_INPUT;
}
