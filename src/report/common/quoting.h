/* Users' text inside a format that has escapes of its own. */
#ifndef XB_REPORT_COMMON_QUOTING_H
#define XB_REPORT_COMMON_QUOTING_H

#include "report/common/sink.h"

/* A list of them ends with {0}. */
struct xb_quoting {
    char character;
    const char *escape;
};

/*
 * Writes `raw` with those escapes. Controls that have none, bytes that are not UTF-8, and the
 * characters that XML forbids are first spelled out, as "\x1b" or "\uffff".
 */
void xb_sink_quoted(struct xb_sink *sink, const char *raw, const struct xb_quoting *quotings);

#endif
