#include "report/common/unicode.h"

#include <string.h>

#include "base/utf8.h"

void xb_print_valid(struct xb_text *text, const char *raw)
{
    for (const char *end = raw + strlen(raw); raw < end;) {
        uint32_t code;
        const size_t length = xb_utf8_decode(raw, end, &code);

        if (length > 0)
            xb_text_append(text, raw, length);
        else
            xb_text_printf(text, "\xEF\xBF\xBD");
        raw += XB_GREATER(length, 1);
    }
}

/* The C1 controls, and the characters that break a line or reverse what follows them. */
static bool is_wide_control(uint32_t code)
{
    return (code >= 0x80 && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void print_spelled(struct xb_text *text, const char *raw, bool as_one_line)
{
    for (const char *end = raw + strlen(raw); raw < end;) {
        uint32_t code;
        const size_t length = xb_utf8_decode(raw, end, &code);

        if (*raw == (as_one_line ? '\t' : '\n'))
            xb_text_append(text, as_one_line ? " " : "\n", 1);
        else if (length == 0 || code < 0x20 || code == 0x7F)
            xb_text_printf(text, "\\x%02x", (unsigned char)*raw);
        else if (is_wide_control(code))
            xb_text_printf(text, "\\u%04x", code);
        else
            xb_text_append(text, raw, length);
        raw += XB_GREATER(length, 1);
    }
}

void xb_print_harmless(struct xb_text *text, const char *raw)
{
    print_spelled(text, raw, true);
}

void xb_print_harmless_lines(struct xb_text *text, const char *raw)
{
    print_spelled(text, raw, false);
}

size_t xb_character_count(const char *text, size_t length)
{
    size_t count = 0;

    for (size_t i = 0; i < length; i++)
        count += ((unsigned char)text[i] & 0xC0) != 0x80;
    return count;
}
