#include "input/scanner.h"

#include <string.h>

#include "base/utf8.h"

#define INVISIBLE '\x01'

static const struct {
    char seen_as;
    uint32_t first;
    uint32_t last;
} look_alikes[] = {
    /* clang-format off */
    {' ', 0x00A0, 0x00A0}, {' ', 0x1680, 0x1680}, {' ', 0x2000, 0x200A}, {' ', 0x202F, 0x202F},
    {' ', 0x205F, 0x205F}, {' ', 0x3000, 0x3000},

    {INVISIBLE, 0x00AD, 0x00AD}, {INVISIBLE, 0x034F, 0x034F}, {INVISIBLE, 0x061C, 0x061C},
    {INVISIBLE, 0x180E, 0x180E}, {INVISIBLE, 0x200B, 0x200F}, {INVISIBLE, 0x202A, 0x202E},
    {INVISIBLE, 0x2060, 0x2069}, {INVISIBLE, 0xFE00, 0xFE0F}, {INVISIBLE, 0xFEFF, 0xFEFF},

    {'-', 0x02D7, 0x02D7}, {'-', 0x2010, 0x2015}, {'-', 0x2212, 0x2212}, {'-', 0x2500, 0x2500},
    {'-', 0x2796, 0x2796}, {'-', 0xFE58, 0xFE58}, {'-', 0xFE63, 0xFE63},

    {'"', 0x00AB, 0x00AB}, {'"', 0x00BB, 0x00BB}, {'"', 0x2018, 0x201F},

    {'>', 0x2192, 0x2192}, {'>', 0x21A6, 0x21A6}, {'>', 0x21D2, 0x21D2}, {'>', 0x21E2, 0x21E2},
    {'>', 0x21E8, 0x21E8}, {'>', 0x21FE, 0x21FE}, {'>', 0x2794, 0x2794}, {'>', 0x2799, 0x2799},
    {'>', 0x279B, 0x27AF}, {'>', 0x27F6, 0x27F6}, {'>', 0x27F9, 0x27F9}, {'>', 0x27FC, 0x27FC},
    {'>', 0x2B62, 0x2B62}, {'>', 0x2B95, 0x2B95}, {'>', 0xFFEB, 0xFFEB}, {'>', 0x1F86A, 0x1F86A},

    /* Arrows that point left, or both ways. */
    {'<', 0x2190, 0x2190}, {'<', 0x2194, 0x2194}, {'<', 0x21C4, 0x21C4}, {'<', 0x21D0, 0x21D0},
    {'<', 0x21D4, 0x21D4}, {'<', 0x27F5, 0x27F5}, {'<', 0x27F7, 0x27F8}, {'<', 0x2B05, 0x2B05},
    {'<', 0x1F868, 0x1F868},
    /* clang-format on */
};

static char fold_ascii(uint32_t code)
{
    if (code >= '\t' && code <= '\r')
        return ' ';
    if (code == '\'' || code == '`')
        return '"';
    return (char)(code < ' ' ? XB_FOREIGN : code);
}

static char fold(uint32_t code)
{
    const uint32_t full_width = 0xFF01; /* the full-width '!'; the rest of ASCII follows in order */

    if (code < 0x80)
        return fold_ascii(code);
    if (code >= full_width && code <= full_width + '~' - '!')
        return fold_ascii(code - full_width + '!');
    for (size_t i = 0; i < XB_COUNT(look_alikes); i++)
        if (code >= look_alikes[i].first && code <= look_alikes[i].last)
            return look_alikes[i].seen_as;
    return XB_FOREIGN;
}

/* Moves to the first visible character from `next` on. */
static void find_visible(struct xb_scanner *scanner)
{
    for (scanner->at = scanner->next; scanner->at < scanner->end; scanner->at = scanner->next) {
        uint32_t code;
        const size_t width = xb_utf8_decode(scanner->at, scanner->end, &code);

        scanner->next += XB_GREATER(width, 1);
        scanner->current = (char)(width > 0 ? fold(code) : XB_FOREIGN);
        if (scanner->current != INVISIBLE)
            return;
        scanner->position.column++;
    }
    scanner->current = '\0';
}

struct xb_scanner xb_scan_open(const char *text, size_t length, struct xb_position position)
{
    struct xb_scanner scanner = {.next = text, .end = text + length, .position = position};

    find_visible(&scanner);
    return scanner;
}

struct xb_scanner xb_scan_take_line(const char **text, struct xb_position position)
{
    const char *start = *text;
    const char *end = strchrnul(start, '\n');

    *text = end + (*end == '\n');
    return xb_scan_open(start, (size_t)(end - start), position);
}

void xb_scan_advance(struct xb_scanner *scanner)
{
    scanner->position.column += scanner->current != '\0';
    find_visible(scanner);
}

char xb_scan_peek(struct xb_scanner scanner)
{
    xb_scan_advance(&scanner);
    return scanner.current;
}

bool xb_scan_take(struct xb_scanner *scanner, char wanted)
{
    if (scanner->current != wanted)
        return false;
    xb_scan_advance(scanner);
    return true;
}

void xb_scan_skip_blanks(struct xb_scanner *scanner)
{
    while (scanner->current == ' ')
        xb_scan_advance(scanner);
}

bool xb_scan_digits(struct xb_scanner *scanner, uint64_t *value)
{
    const bool any = xb_is_digit(scanner->current);

    for (*value = 0; xb_is_digit(scanner->current); xb_scan_advance(scanner))
        if (*value <= UINT32_MAX)
            *value = *value * 10 + (uint64_t)(scanner->current - '0');
    return any;
}

struct xb_scanner xb_scan_last(struct xb_scanner scanner)
{
    struct xb_scanner last = scanner;

    for (; scanner.current; xb_scan_advance(&scanner))
        if (scanner.current != ' ')
            last = scanner;
    return last;
}

struct xb_scanner xb_scan_between(struct xb_scanner from, struct xb_scanner to)
{
    return xb_scan_open(from.at, (size_t)(to.at - from.at), from.position);
}

struct xb_scanner xb_scan_trim(struct xb_scanner scanner)
{
    xb_scan_skip_blanks(&scanner);

    struct xb_scanner after = xb_scan_last(scanner);

    xb_scan_advance(&after);
    return xb_scan_between(scanner, after);
}

char *xb_scan_copy_plain(struct xb_scanner scanner, char *buffer, size_t size)
{
    char *out = buffer;

    for (; scanner.current; xb_scan_advance(&scanner)) {
        const bool is_foreign = scanner.current == XB_FOREIGN;
        const size_t length = is_foreign ? (size_t)(scanner.next - scanner.at) : 1;

        if ((size_t)(out - buffer) + length >= size)
            break;
        out = mempcpy(out, is_foreign ? scanner.at : &scanner.current, length);
    }
    *out = '\0';
    return buffer;
}

struct xb_typed_quotation xb_scan_quote(struct xb_scanner scanner)
{
    return xb_typed_quote((struct xb_typed){scanner.at, scanner.end});
}

struct xb_typed_quotation xb_scan_quote_current(struct xb_scanner scanner)
{
    return xb_typed_quote((struct xb_typed){scanner.at, scanner.next});
}

xb_status xb_refuse_byte(struct xb_position position, char byte, xb_error *error)
{
    return XB_FAIL_AT_WITH_HINT(
        error, position, "save the file as UTF-8; only a comment may be in Windows-1252 or Latin-1",
        "the byte 0x%02X is not UTF-8", (unsigned char)byte);
}

xb_status xb_scan_check_utf8(struct xb_scanner scanner, xb_error *error)
{
    const char *invalid = xb_utf8_find_invalid(scanner.at, scanner.end);

    if (!invalid)
        return XB_OK;
    scanner.position.column += (uint32_t)xb_utf8_count(scanner.at, (size_t)(invalid - scanner.at));
    return xb_refuse_byte(scanner.position, *invalid, error);
}

void xb_scan_explain(struct xb_scanner scanner, xb_error *error)
{
    xb_scan_skip_blanks(&scanner);
    if (xb_scan_check_utf8(scanner, error) != XB_OK)
        return;
    if (scanner.current && strncmp(scanner.at, "```", strlen("```")) == 0)
        xb_error_hint(error, XB_FENCE_HINT);
    for (uint32_t code; scanner.current; xb_scan_advance(&scanner)) {
        xb_utf8_decode(scanner.at, scanner.end, &code);
        /* Word stores the characters of a symbol font in this private-use range. */
        if (code >= 0xF000 && code <= 0xF0FF)
            xb_error_hint(
                error, "U+%04X is from a symbol font such as Wingdings; type an arrow as ->", code);
    }
}
