#include "report/common/sink.h"

#include <errno.h>
#include <string.h>

#include "report/common/unicode.h"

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

void xb_sink_vprint(struct xb_sink *sink, const char *format, va_list args)
{
    struct xb_text raw = {0};
    struct xb_text harmless = {0};

    xb_text_vprintf(&raw, format, args);
    xb_print_harmless(&harmless, xb_text_string(&raw));
    xb_sink_put(sink, xb_text_string(&harmless));
    xb_sink_release(sink, &raw);
    xb_sink_release(sink, &harmless);
}

void xb_sink_line(struct xb_sink *sink, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    xb_sink_vprint(sink, format, args);
    va_end(args);
    xb_sink_put(sink, "\n");
}

void xb_sink_release(struct xb_sink *sink, struct xb_text *text)
{
    sink->out_of_memory |= text->failed;
    xb_text_free(text);
}

xb_status xb_sink_flush(struct xb_sink *sink, xb_error *error)
{
    errno = 0;
    if (sink->write_errno == 0 && (fflush(sink->stream) != 0 || ferror(sink->stream)))
        record_refusal(sink);
    if (sink->write_errno != 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write the report: %s",
                       strerror(sink->write_errno));
    return sink->out_of_memory ? XB_OUT_OF_MEMORY(error) : XB_OK;
}
