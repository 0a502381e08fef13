#include "base/error.h"

#include <stdarg.h>

#include "base/text.h"

void xb_error_set(xb_error *error, xb_status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    xb_vformat(error->message, sizeof error->message, format, args);
    va_end(args);
    error->status = status;
    error->lack = XB_LACK_OTHER;
    error->hint[0] = '\0';
    error->has_position = false;
}

void xb_error_hint(xb_error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    xb_vformat(error->hint, sizeof error->hint, format, args);
    va_end(args);
}

void xb_error_prefix(xb_error *error, const char *format, ...)
{
    /* Half the message at most, so that a long file name cannot crowd out the cause. */
    char context[sizeof error->message / 2];
    const xb_error before = *error;
    va_list args;

    va_start(args, format);
    xb_vformat(context, sizeof context, format, args);
    va_end(args);
    xb_format(error->message, sizeof error->message, "%s: %s", context, before.message);
}

void xb_error_locate(xb_error *error, struct xb_position position)
{
    if (!position.file)
        return;
    xb_error_prefix(error, "%s:%u:%u", position.file, position.line, position.column);
    error->has_position = true;
}
