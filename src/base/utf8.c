#include "base/utf8.h"

#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST_CHARACTER = 4, LAST_CODE = 0x10FFFF };

/* Both handles last as long as the process. */
static pthread_once_t opened = PTHREAD_ONCE_INIT;
static pthread_mutex_t decoder_lock = PTHREAD_MUTEX_INITIALIZER;
static iconv_t decoder;
static locale_t width_locale;

/* glibc has this conversion built in, so it works on a host with no locale installed. */
static void open_handles(void)
{
    decoder = iconv_open("WCHAR_T", "UTF-8");
    width_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

size_t xb_utf8_decode(const char *at, const char *end, uint32_t *code)
{
    char *in = (char *)at;
    char *out = (char *)code;
    size_t in_bytes = XB_LESSER((size_t)(end - at), LONGEST_CHARACTER);
    size_t out_bytes = sizeof *code;

    *code = (unsigned char)*at;
    if (*code < 0x80)
        return 1;
    pthread_once(&opened, open_handles);
    pthread_mutex_lock(&decoder_lock);
    iconv(decoder, &in, &in_bytes, &out, &out_bytes);
    pthread_mutex_unlock(&decoder_lock);
    return *code <= LAST_CODE ? (size_t)(in - at) : 0;
}

const char *xb_utf8_find_invalid(const char *at, const char *end)
{
    uint32_t code;

    for (size_t length; at < end; at += length) {
        length = xb_utf8_decode(at, end, &code);
        if (length == 0)
            return at;
    }
    return NULL;
}

/* wcwidth gives -1 for a character that the locale does not know. */
static size_t columns_of(uint32_t code)
{
    const locale_t callers = uselocale(width_locale);
    const int columns = wcwidth((wchar_t)code);

    uselocale(callers);
    return columns < 0 ? 1 : (size_t)columns;
}

static size_t measure(const char *at, const char *end, bool in_columns)
{
    size_t total = 0;

    while (at < end) {
        uint32_t code;
        const size_t length = xb_utf8_decode(at, end, &code);

        total += in_columns && length > 1 ? columns_of(code) : 1;
        at += XB_GREATER(length, 1);
    }
    return total;
}

size_t xb_utf8_count(const char *text, size_t length)
{
    return measure(text, text + length, false);
}

size_t xb_utf8_width(const char *text, size_t length)
{
    return measure(text, text + length, true);
}

void xb_print_valid(struct xb_text *text, const char *raw)
{
    const char *end = strchr(raw, '\0');

    for (const char *invalid; (invalid = xb_utf8_find_invalid(raw, end)); raw = invalid + 1) {
        xb_text_append(text, raw, (size_t)(invalid - raw));
        xb_text_printf(text, "\uFFFD");
    }
    xb_text_append(text, raw, (size_t)(end - raw));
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
