#include "input/scanner.h"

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

    /* Word's own arrows are private-use Wingdings characters, or their twins above U+1F800. */
    {'>', 0x2192, 0x2192}, {'>', 0x21A6, 0x21A6}, {'>', 0x21D2, 0x21D2}, {'>', 0x21E2, 0x21E2},
    {'>', 0x21E8, 0x21E8}, {'>', 0x21FE, 0x21FE}, {'>', 0x2794, 0x2794}, {'>', 0x2799, 0x2799},
    {'>', 0x279B, 0x27AF}, {'>', 0x27F6, 0x27F6}, {'>', 0x27F9, 0x27F9}, {'>', 0x27FC, 0x27FC},
    {'>', 0x2B62, 0x2B62}, {'>', 0x2B95, 0x2B95}, {'>', 0xF0E0, 0xF0E0}, {'>', 0xFFEB, 0xFFEB},
    {'>', 0x1F86A, 0x1F86A},

    /* Arrows that point left, or both ways. */
    {'<', 0x2190, 0x2190}, {'<', 0x2194, 0x2194}, {'<', 0x21C4, 0x21C4}, {'<', 0x21D0, 0x21D0},
    {'<', 0x21D4, 0x21D4}, {'<', 0x27F5, 0x27F5}, {'<', 0x27F7, 0x27F8}, {'<', 0x2B05, 0x2B05},
    {'<', 0xF0DF, 0xF0DF}, {'<', 0x1F868, 0x1F868},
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
    const uint32_t full_width = 0xFF01; /* the twin of '!'; the rest of ASCII follows in order */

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
static void settle(struct xb_scanner *scanner)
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

    settle(&scanner);
    return scanner;
}

void xb_scan_advance(struct xb_scanner *scanner)
{
    scanner->position.column += scanner->current != '\0';
    settle(scanner);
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

struct xb_typed_quotation xb_scan_quote(struct xb_scanner scanner)
{
    return xb_typed_quote((struct xb_typed){scanner.at, scanner.end});
}

struct xb_typed_quotation xb_scan_quote_current(struct xb_scanner scanner)
{
    return xb_typed_quote((struct xb_typed){scanner.at, scanner.next});
}
