#include "report/common/sink.h"

#include <errno.h>
#include <string.h>

#include "base/utf8.h"

/* Memory streams can refuse a write without setting errno. */
static void record_refusal(struct xb_sink *sink)
{
    sink->write_errno = errno != 0 ? errno : EIO;
}

void xb_sink_write(struct xb_sink *sink, const char *bytes, size_t length)
{
    errno = 0;
    if (xb_sink_is_sound(sink) && fwrite(bytes, 1, length, sink->stream) < length)
        record_refusal(sink);
}

void xb_sink_put(struct xb_sink *sink, const char *text)
{
    xb_sink_write(sink, text, strlen(text));
}

void xb_sink_repeat(struct xb_sink *sink, char character, size_t count)
{
    char run[64];

    memset(run, character, sizeof run);
    for (size_t done = 0; done < count; done += sizeof run)
        xb_sink_write(sink, run, XB_LESSER(count - done, sizeof run));
}

XB_PRINTF(2, 0)
static void print_harmless(struct xb_sink *sink, const char *format, va_list args)
{
    struct xb_text raw = {0};
    struct xb_text harmless = {0};

    xb_text_vprintf(&raw, format, args);
    xb_print_harmless(&harmless, xb_text_string(&raw));
    xb_sink_put(sink, xb_text_string(&harmless));
    xb_sink_release(sink, &raw);
    xb_sink_release(sink, &harmless);
}

void xb_sink_print(struct xb_sink *sink, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_harmless(sink, format, args);
    va_end(args);
}

void xb_sink_line(struct xb_sink *sink, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_harmless(sink, format, args);
    va_end(args);
    xb_sink_put(sink, "\n");
}

void xb_sink_lines(struct xb_sink *sink, const char *lines)
{
    while (lines && *lines) {
        const size_t length = strcspn(lines, "\n");

        xb_sink_line(sink, "%.*s", (int)length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void xb_sink_release(struct xb_sink *sink, struct xb_text *text)
{
    sink->out_of_memory |= text->failed;
    xb_text_free(text);
}

xb_status xb_sink_flush(struct xb_sink *sink, xb_error *error)
{
    sink->out_of_memory |= sink->arena.failed;
    xb_arena_free(&sink->arena);
    errno = 0;
    if (sink->write_errno == 0 && (fflush(sink->stream) != 0 || ferror(sink->stream)))
        record_refusal(sink);
    if (sink->write_errno != 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write the report: %s",
                       strerror(sink->write_errno));
    return sink->out_of_memory ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static const char *escape_for(char character, const struct xb_quoting *quotings)
{
    while (quotings->escape && quotings->character != character)
        quotings++;
    return quotings->escape;
}

void xb_sink_escaped(struct xb_sink *sink, const char *text, const struct xb_quoting *quotings)
{
    while (*text) {
        size_t plain = 0;

        while (text[plain] && !escape_for(text[plain], quotings))
            plain++;
        xb_sink_write(sink, text, plain);
        text += plain;
        if (*text)
            xb_sink_put(sink, escape_for(*text++, quotings));
    }
}

void xb_sink_quoted(struct xb_sink *sink, const char *raw, const struct xb_quoting *quotings)
{
    struct xb_text spelled = {0};

    for (const char *end = raw + strlen(raw); raw < end;) {
        uint32_t code = 0;
        const size_t length = xb_utf8_decode(raw, end, &code);

        if (length == 0 || ((code < 0x20 || code == 0x7f) && !escape_for(*raw, quotings)))
            xb_text_printf(&spelled, "\\x%02x", (unsigned char)*raw);
        else if ((code >= 0x80 && code < 0xa0) || code == 0xfffe || code == 0xffff)
            xb_text_printf(&spelled, "\\u%04x", (unsigned)code);
        else
            xb_text_append(&spelled, raw, length);
        raw += XB_GREATER(length, 1);
    }
    xb_sink_escaped(sink, xb_text_string(&spelled), quotings);
    xb_sink_release(sink, &spelled);
}
