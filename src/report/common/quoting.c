#include "report/common/quoting.h"

#include <string.h>

#include "base/utf8.h"

static const char *escape_for(char character, const struct xb_quoting *quotings)
{
    while (quotings->escape && quotings->character != character)
        quotings++;
    return quotings->escape;
}

static void spell(struct xb_text *text, const char *raw, const struct xb_quoting *quotings)
{
    const char *end = raw + strlen(raw);

    while (raw < end) {
        uint32_t code = 0;
        const size_t length = xb_utf8_decode(raw, end, &code);

        if (length == 0 || ((code < 0x20 || code == 0x7f) && !escape_for(*raw, quotings)))
            xb_text_printf(text, "\\x%02x", (unsigned char)*raw);
        else if ((code >= 0x80 && code < 0xa0) || code == 0xfffe || code == 0xffff)
            xb_text_printf(text, "\\u%04x", (unsigned)code);
        else
            xb_text_append(text, raw, length);
        raw += XB_GREATER(length, 1);
    }
}

void xb_sink_quoted(struct xb_sink *sink, const char *raw, const struct xb_quoting *quotings)
{
    struct xb_text spelled = {0};

    spell(&spelled, raw, quotings);
    for (const char *at = xb_text_string(&spelled); *at; at++) {
        const char *escape = escape_for(*at, quotings);

        if (escape)
            xb_sink_put(sink, escape);
        else
            xb_sink_write(sink, at, 1);
    }
    xb_sink_release(sink, &spelled);
}
