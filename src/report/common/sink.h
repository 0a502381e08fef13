/* The stream that a report is written to. It keeps the first fault, so writers check nothing. */
#ifndef XB_REPORT_COMMON_SINK_H
#define XB_REPORT_COMMON_SINK_H

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

/* Starts zeroed, apart from the first four fields. After a fault, writes do nothing. */
struct xb_sink {
    FILE *stream;
    bool colour;  /* it shows ANSI colours */
    bool bars;    /* curves get a bar beside each figure */
    bool borders; /* tables of text get rules */
    int write_errno;
    bool out_of_memory;    /* a writer sets this if it had to leave something out */
    struct xb_arena arena; /* for writers to use until the next flush; its failure is a fault */
};

void xb_sink_write(struct xb_sink *sink, const char *bytes, size_t length);
void xb_sink_put(struct xb_sink *sink, const char *text);
void xb_sink_repeat(struct xb_sink *sink, char character, size_t count);

/* Spells out control characters as xb_print_harmless does, so that the text stays on one line. */
void xb_sink_print(struct xb_sink *sink, const char *format, ...) XB_PRINTF(2, 3);
/* Writes as xb_sink_print does, and then ends the line. */
void xb_sink_line(struct xb_sink *sink, const char *format, ...) XB_PRINTF(2, 3);

/* Writes each line of `lines`, made harmless. Writes nothing for NULL. */
void xb_sink_lines(struct xb_sink *sink, const char *lines);

/* Frees text that was built for this sink, and records the fault if it could not be built. */
void xb_sink_release(struct xb_sink *sink, struct xb_text *text);

static inline bool xb_sink_is_sound(const struct xb_sink *sink)
{
    return sink->write_errno == 0 && !sink->out_of_memory && !sink->arena.failed;
}

/* Flushes the stream, frees the arena, and returns the first fault so far. */
xb_status xb_sink_flush(struct xb_sink *sink, xb_error *error);

/* A character that a format escapes. A list of these ends with {0}. */
struct xb_quoting {
    char character;
    const char *escape;
};

/* Writes text that has already been made harmless, with those escapes. */
void xb_sink_escaped(struct xb_sink *sink, const char *text, const struct xb_quoting *quotings);

/*
 * Writes any bytes with those escapes. Controls that have none, bytes that are not UTF-8, and the
 * characters that XML forbids are first spelled out, as "\x1b" or "\uffff".
 */
void xb_sink_quoted(struct xb_sink *sink, const char *raw, const struct xb_quoting *quotings);

#endif
