#include "plan/lines/line.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "plan/check/check.h"
#include "plan/lines/pingpong.h"

#define SIMPLE_FORM "COUNT SUB_EXECUTORS (SRC->EXECUTOR->DST) ..., such as 1 4 (G0->G0->G1)"
#define ADVANCED_FORM                                                                              \
    "-COUNT (SRC->EXECUTOR->DST SUB_EXECUTORS BYTES) ..., such as -1 (G0->G0->G1 4 64M)"
#define COUNT_HINT "the first number says how many transfers are written on the line"

struct parser {
    struct xb_scanner rest;
    const struct xb_dialect_class *dialect;
    bool advanced;
    uint32_t count;
    uint32_t sub_executors; /* of a simple line */
    struct xb_arena *arena;
    xb_error *error;
};

static const char *form_hint(const struct parser *parser)
{
    return parser->advanced ? "a line with a negative count reads " ADVANCED_FORM
                            : "a line reads " SIMPLE_FORM "; or " ADVANCED_FORM;
}

/* A dash before a number is its sign, so that a negative number cannot pass for a positive one. */
static bool at_punctuation(struct xb_scanner scanner)
{
    if (scanner.current != '-')
        return scanner.current && strchr(" ()>", scanner.current);

    const char after = xb_scan_peek(scanner);

    return !xb_is_digit(after) && after != '.';
}

static xb_status skip_punctuation(struct parser *parser)
{
    while (at_punctuation(parser->rest))
        xb_scan_advance(&parser->rest);
    if (parser->rest.current == '<')
        return XB_SCAN_FAIL(parser->error, parser->rest,
                            "write SRC->EXECUTOR->DST, with one transfer for each direction",
                            "an arrow points backwards");
    return XB_OK;
}

/* A word has at least one character, unless the line has ended. Brackets may hold blanks. */
static struct xb_scanner take_word(struct xb_scanner *rest)
{
    const struct xb_scanner start = *rest;
    bool in_brackets = false;

    do {
        in_brackets = rest->current == '[' || (in_brackets && rest->current != ']');
        xb_scan_advance(rest);
    } while (rest->current && rest->current != '<' && rest->current != '+' &&
             (!at_punctuation(*rest) || (in_brackets && rest->current == ' ')));
    return xb_scan_between(start, *rest);
}

static xb_status expect_word(struct parser *parser, const char *what, struct xb_scanner *word)
{
    XB_TRY(skip_punctuation(parser));
    if (!parser->rest.current)
        return XB_SCAN_FAIL(parser->error, parser->rest, form_hint(parser), "the %s is missing",
                            what);
    *word = take_word(&parser->rest);
    return XB_OK;
}

static xb_status refuse_negative(const struct parser *parser, struct xb_scanner word,
                                 const char *what)
{
    if (word.current != '-')
        return XB_OK;
    return XB_SCAN_FAIL(parser->error, word, "only the count that starts a line can be negative",
                        "the %s is negative: %s", what, xb_scan_quote(word).text);
}

static xb_status parse_number(const struct parser *parser, struct xb_scanner word, const char *what,
                              uint32_t *number)
{
    struct xb_scanner scanner = word;
    uint64_t value;

    XB_TRY(refuse_negative(parser, word, what));
    if (!xb_scan_digits(&scanner, &value) || scanner.current)
        return XB_SCAN_FAIL(parser->error, word, form_hint(parser),
                            "the %s must be a whole number, not %s", what,
                            xb_scan_quote(word).text);
    if (value >= XB_ALL_SUB_EXECUTORS)
        return XB_SCAN_FAIL(parser->error, word, form_hint(parser), "the %s is too large: %s", what,
                            xb_scan_quote(word).text);
    *number = (uint32_t)value;
    return XB_OK;
}

static xb_status parse_sub_executors(struct parser *parser, uint32_t *sub_executors)
{
    static const char what[] = "number of sub-executors";
    struct xb_scanner word;

    XB_TRY(expect_word(parser, what, &word));
    return parse_number(parser, word, what, sub_executors);
}

static xb_status read_size(struct xb_scanner word, uint64_t *bytes, xb_error *error)
{
    char plain[48];
    size_t length = 0;
    struct xb_scanner scanner = word;

    for (; scanner.current && scanner.current != XB_FOREIGN && length + 1 < sizeof plain;
         xb_scan_advance(&scanner))
        plain[length++] = scanner.current;
    plain[length] = '\0';
    if (scanner.current)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is not a size", xb_scan_quote(word).text);
    return xb_parse_size(plain, bytes, error);
}

/* Joins "64" and "MiB". A unit has no index, so it cannot be the next transfer's source. */
static struct xb_scanner take_unit(struct parser *parser, struct xb_scanner number)
{
    struct xb_scanner ahead = parser->rest;
    xb_error ignored;
    uint64_t bytes;

    xb_scan_skip_blanks(&ahead);
    if (!ahead.current || at_punctuation(ahead))
        return number;
    take_word(&ahead);

    const struct xb_scanner joined = xb_scan_between(number, ahead);

    if (read_size(joined, &bytes, &ignored) != XB_OK)
        return number;
    parser->rest = ahead;
    return joined;
}

static xb_status parse_bytes(struct parser *parser, uint64_t *bytes)
{
    struct xb_scanner word;

    XB_TRY(expect_word(parser, "size", &word));
    XB_TRY(refuse_negative(parser, word, "size"));
    word = take_unit(parser, word);
    if (read_size(word, bytes, parser->error) != XB_OK) {
        xb_error_locate(parser->error, word.position);
        xb_error_hint(parser->error, "write a size such as 4096, 64M or 1.5G, or 0 for the size "
                                     "on the command line");
        return XB_ERROR_INPUT;
    }
    if (*bytes % XB_WORD_BYTES != 0)
        return XB_SCAN_FAIL(parser->error, word, "transfers move whole float32 words",
                            "the size, %" PRIu64 " bytes, is not a multiple of %d", *bytes,
                            XB_WORD_BYTES);
    return XB_OK;
}

static xb_status parse_route(struct parser *parser, struct xb_entry *entry)
{
    struct xb_scanner word;

    XB_TRY(expect_word(parser, "source", &word));
    if (xb_is_digit(word.current))
        return XB_SCAN_FAIL(parser->error, word, form_hint(parser),
                            "expected a source, but found %s", xb_scan_quote(word).text);
    entry->transfer.position = word.position;
    entry->letters = parser->dialect->letters;
    XB_TRY(xb_parse_memories(word, XB_ENTRY_SOURCE, entry, parser->arena, parser->error));
    XB_TRY(expect_word(parser, "executor", &word));
    XB_TRY(xb_parse_executor(word, entry, parser->arena, parser->error));
    XB_TRY(expect_word(parser, "destination", &word));
    return xb_parse_memories(word, XB_ENTRY_DESTINATION, entry, parser->arena, parser->error);
}

/* Reads what follows the '+' of a ping-pong: an optional number of laps, and the return route. */
static xb_status parse_pong(struct parser *parser, struct xb_entry *entry)
{
    struct xb_entry pong = {0};
    uint32_t laps = 1;

    xb_scan_skip_blanks(&parser->rest);
    if (xb_is_digit(parser->rest.current) || parser->rest.current == '-')
        XB_TRY(parse_number(parser, take_word(&parser->rest), "number of laps", &laps));
    XB_TRY(parse_route(parser, &pong));
    return xb_join_halves(entry, &pong, laps, parser->error);
}

static xb_status parse_entry(struct parser *parser, struct xb_entry *entry)
{
    XB_TRY(parse_route(parser, entry));
    XB_TRY(skip_punctuation(parser));
    entry->transfer.sub_executors = parser->sub_executors;
    if (xb_scan_take(&parser->rest, '+')) {
        XB_TRY(parse_pong(parser, entry));
    } else if (parser->advanced) {
        XB_TRY(parse_sub_executors(parser, &entry->transfer.sub_executors));
        XB_TRY(parse_bytes(parser, &entry->transfer.bytes));
    }
    if (parser->dialect->one_dma_stream &&
        xb_executor_has(entry->transfer.executor.kind, XB_CAP_STREAMS))
        entry->transfer.sub_executors = 1;
    return xb_check_form(&entry->transfer, parser->error);
}

static xb_status parse_head(struct parser *parser)
{
    const struct xb_scanner start = parser->rest;

    parser->advanced = xb_scan_take(&parser->rest, '-');
    if (start.current == '(')
        return XB_SCAN_FAIL(parser->error, start, form_hint(parser),
                            "the line must start with the number of transfers, not with '('");
    if (!xb_is_digit(parser->rest.current))
        return XB_SCAN_FAIL(parser->error, start,
                            "start a comment with #; a test reads " SIMPLE_FORM,
                            "%s is not a config line", xb_scan_quote(start).text);
    XB_TRY(parse_number(parser, take_word(&parser->rest), "number of transfers", &parser->count));
    if (parser->count > XB_MAX_TEST_TRANSFERS)
        return xb_refuse_more_than(XB_MAX_TEST_TRANSFERS, start.position, parser->error);
    return parser->advanced ? XB_OK : parse_sub_executors(parser, &parser->sub_executors);
}

static xb_status refuse_surplus(const struct parser *parser)
{
    const char *hint = xb_is_digit(parser->rest.current) ? form_hint(parser)
                                                         : COUNT_HINT "; start a comment with #";

    return XB_SCAN_FAIL(parser->error, parser->rest, hint,
                        "the count says %u transfer%s, but more follows: %s", parser->count,
                        xb_plural(parser->count), xb_scan_quote(parser->rest).text);
}

static xb_status drop_surplus(struct xb_scanner rest, struct xb_line *line)
{
    while (at_punctuation(rest))
        xb_scan_advance(&rest);
    line->had_surplus = rest.current != '\0';
    if (!line->had_surplus)
        return XB_OK;
    line->text.end = rest.at;
    while (line->text.end[-1] == ' ' || line->text.end[-1] == '(')
        line->text.end--;
    return XB_OK;
}

static xb_status parse_test(struct parser *parser, struct xb_line *line)
{
    XB_TRY(parse_head(parser));
    line->entries = xb_arena_alloc(parser->arena, parser->count, sizeof *line->entries);
    if (!line->entries)
        return XB_OUT_OF_MEMORY(parser->error);
    for (; line->entry_count < parser->count; line->entry_count++) {
        XB_TRY(skip_punctuation(parser));
        if (!parser->rest.current)
            return XB_SCAN_FAIL(parser->error, parser->rest, COUNT_HINT,
                                "the count says %u transfer%s, but the line has %zu", parser->count,
                                xb_plural(parser->count), line->entry_count);
        XB_TRY(parse_entry(parser, &line->entries[line->entry_count]));
    }
    if (parser->dialect->skips_stray_text)
        return drop_surplus(parser->rest, line);
    XB_TRY(skip_punctuation(parser));
    return parser->rest.current ? refuse_surplus(parser) : XB_OK;
}

static struct xb_scanner before_comment(struct xb_scanner text)
{
    struct xb_scanner scanner = text;

    while (scanner.current && scanner.current != '#' &&
           (scanner.current != '/' || xb_scan_peek(scanner) != '/'))
        xb_scan_advance(&scanner);
    return xb_scan_between(text, scanner);
}

/* Drops the last character that is not blank, and the blanks after it, if it is a quote. */
static bool drop_closing_quote(struct xb_scanner *text)
{
    const struct xb_scanner last = xb_scan_last(*text);

    if (last.current == '"')
        *text = xb_scan_between(*text, last);
    return last.current == '"';
}

static bool is_prose(struct xb_scanner typed)
{
    struct xb_scanner text = before_comment(typed);
    const bool is_empty = !text.current;

    xb_scan_take(&text, '-');
    return !is_empty && !xb_is_digit(text.current);
}

xb_status xb_parse_dialect_line(const struct xb_dialect_class *dialect, struct xb_scanner typed,
                                struct xb_arena *arena, struct xb_line *line, xb_error *error)
{
    xb_scan_skip_blanks(&typed);
    if (dialect->skips_stray_text && is_prose(typed)) {
        *line = (struct xb_line){.text = before_comment(typed), .is_prose = true};
        return XB_OK;
    }

    const struct xb_scanner opening = typed;
    const bool quoted = xb_scan_take(&typed, '"');

    xb_scan_skip_blanks(&typed);
    *line = (struct xb_line){.is_echo = typed.current == '#' && xb_scan_peek(typed) == '#'};
    line->text = line->is_echo ? typed : before_comment(typed);
    /* A comment may stand outside the quotes or inside them. */
    if (quoted && !drop_closing_quote(&line->text) && !drop_closing_quote(&typed))
        return XB_SCAN_FAIL(error, opening, "a line needs no quotes",
                            "the quote that opens this line does not close at its end");
    line->text = xb_scan_trim(line->text);

    struct parser parser = {.rest = line->text, .dialect = dialect, .arena = arena, .error = error};

    return line->is_echo || !line->text.current ? XB_OK : parse_test(&parser, line);
}

xb_status xb_parse_line(struct xb_scanner typed, struct xb_arena *arena, struct xb_line *line,
                        xb_error *error)
{
    return xb_parse_dialect_line(xb_dialect_class(XB_DIALECT_XFERBENCH), typed, arena, line, error);
}

const char *xb_canonical_letters(const struct xb_dialect_class *dialect, const char *text,
                                 struct xb_arena *arena)
{
    if (!text || dialect->letters == XB_OWN_LETTERS)
        return text;

    char *copy = xb_arena_copy(arena, text, strlen(text) + 1, 1);

    for (char *at = copy; at && (at = strpbrk(at, "Uu"));)
        *at = xb_memory_class(XB_MEMORY_DEVICE_UNCACHED)->letter;
    return copy;
}
