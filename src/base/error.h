/* Describing a failure where its cause is known. */
#ifndef XB_BASE_ERROR_H
#define XB_BASE_ERROR_H

#include "base/macros.h"
#include "xferbench.h"

/* A position in an input. Lines and columns count from 1; columns count characters, not bytes. */
struct xb_position {
    const char *file;
    uint32_t line;
    uint32_t column;
};

void xb_error_set(xb_error *error, xb_status status, const char *format, ...) XB_PRINTF(3, 4);

/* Adds advice to an error that has been set. */
void xb_error_hint(xb_error *error, const char *format, ...) XB_PRINTF(2, 3);

/* Puts "context: " before the message. */
void xb_error_prefix(xb_error *error, const char *format, ...) XB_PRINTF(2, 3);

/* Puts "file:line:column: " before the message; nothing if the position has no file. */
void xb_error_locate(xb_error *error, struct xb_position position);

/* These set the error and yield its status. As macros, they let the analyser see the status. */
#define XB_FAIL(error, status, ...) (xb_error_set(error, status, __VA_ARGS__), (status))
#define XB_FAIL_AT(error, status, position, ...)                                                   \
    (xb_error_set(error, status, __VA_ARGS__), xb_error_locate(error, position), (status))
#define XB_FAIL_WITH_HINT(error, status, advice, ...)                                              \
    (xb_error_set(error, status, __VA_ARGS__), xb_error_hint(error, "%s", advice), (status))
#define XB_FAIL_AT_WITH_HINT(error, position, advice, ...)                                         \
    (xb_error_set(error, XB_ERROR_INPUT, __VA_ARGS__), xb_error_locate(error, position),           \
     xb_error_hint(error, "%s", advice), XB_ERROR_INPUT)
#define XB_LACKS(error, what, ...)                                                                 \
    (xb_error_set(error, XB_ERROR_UNAVAILABLE, __VA_ARGS__), (error)->lack = (what),               \
     XB_ERROR_UNAVAILABLE)
#define XB_OUT_OF_MEMORY(error) XB_FAIL(error, XB_ERROR_MEMORY, "out of host memory")

/* Returns from the calling function if `call` fails. Use it only with nothing to release. */
#define XB_TRY(call)                                                                               \
    do {                                                                                           \
        const xb_status xb_tried = (call);                                                         \
        if (xb_tried != XB_OK)                                                                     \
            return xb_tried;                                                                       \
    } while (0)

#endif
