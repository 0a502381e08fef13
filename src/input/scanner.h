/* Walks over typed or pasted text, and sees each look-alike as the ASCII that it stands for. */
#ifndef XB_INPUT_SCANNER_H
#define XB_INPUT_SCANNER_H

#include "base/typed.h"

/* How a character with no ASCII counterpart, or a byte that is not UTF-8, is seen. */
#define XB_FOREIGN '\x7F'

#define XB_FENCE_HINT "remove the lines of ``` that were pasted from Markdown"

/*
 * A cursor over part of a text; copy it to look ahead. It passes over zero-width characters.
 * `current` is ' ' for any blank or line end, '-' for any dash, '"' for any quote, '>' or '<' for
 * an arrow, and 0 at the end. `position` counts columns only, so it is right within one line.
 */
struct xb_scanner {
    const char *at;   /* the first byte of the current character */
    const char *next; /* the byte after that character */
    const char *end;
    struct xb_position position;
    char current;
};

/* `position` is that of the first byte. The text is not copied. */
struct xb_scanner xb_scan_open(const char *text, size_t length, struct xb_position position);
/* Opens the line that starts at *text, without its line end, and moves *text to the next line. */
struct xb_scanner xb_scan_take_line(const char **text, struct xb_position position);

void xb_scan_advance(struct xb_scanner *scanner);
/* The character after the current one. */
char xb_scan_peek(struct xb_scanner scanner);
/* Advances if the current character is `wanted`. */
bool xb_scan_take(struct xb_scanner *scanner, char wanted);
void xb_scan_skip_blanks(struct xb_scanner *scanner);
/* Reads any digits. False if there are none. Any value above UINT32_MAX means "too large". */
bool xb_scan_digits(struct xb_scanner *scanner, uint64_t *value);

/* A scanner at the last character that is not blank; `scanner` itself if all are blank. */
struct xb_scanner xb_scan_last(struct xb_scanner scanner);
/* The text from `from` up to, but not including, the current character of `to`. */
struct xb_scanner xb_scan_between(struct xb_scanner from, struct xb_scanner to);
/* The rest of the text without the blanks around it. */
struct xb_scanner xb_scan_trim(struct xb_scanner scanner);

/* Copies as much of the rest as fits, with look-alikes as ASCII, and terminates it. */
char *xb_scan_copy_plain(struct xb_scanner scanner, char *buffer, size_t size);

/* For messages: the rest of the text, or the current character, as typed and in quotes. */
struct xb_typed_quotation xb_scan_quote(struct xb_scanner scanner);
struct xb_typed_quotation xb_scan_quote_current(struct xb_scanner scanner);

/* Sets XB_ERROR_INPUT for a byte that is not UTF-8, and returns it. */
xb_status xb_refuse_byte(struct xb_position position, char byte, xb_error *error);
/* Refuses the first byte in the rest of the text that is not UTF-8, if there is one. */
xb_status xb_scan_check_utf8(struct xb_scanner scanner, xb_error *error);

/*
 * For text without comments that has failed to parse. If the text shows that the cause is the
 * file's encoding, a symbol font or a Markdown fence, makes the error say so.
 */
void xb_scan_explain(struct xb_scanner scanner, xb_error *error);

/* Sets XB_ERROR_INPUT at the scanner's position, with a hint, and yields it. */
#define XB_SCAN_FAIL(error, scanner, advice, ...)                                                  \
    XB_FAIL_AT_WITH_HINT(error, (scanner).position, advice, __VA_ARGS__)

static inline bool xb_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

#endif
