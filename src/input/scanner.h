/* Walks over typed text, seeing each look-alike pasted from a web page as the ASCII it stands for.
 */
#ifndef XB_INPUT_SCANNER_H
#define XB_INPUT_SCANNER_H

#include "base/typed.h"

/* How a character with no ASCII counterpart is seen. */
#define XB_FOREIGN '\x7F'

/*
 * A stretch of one line of UTF-8; copy it to look ahead. Zero-width characters are passed over. Any
 * blank is seen as ' ', any dash as '-', any quote as '"', an arrow as '>' or '<', and the end as
 * 0.
 */
struct xb_scanner {
    const char *at;
    const char *next;
    const char *end;
    struct xb_position position;
    char current;
};

/* `position` is that of the first byte. The text is not copied. */
struct xb_scanner xb_scan_open(const char *text, size_t length, struct xb_position position);

void xb_scan_advance(struct xb_scanner *scanner);
/* The character after the current one. */
char xb_scan_peek(struct xb_scanner scanner);
/* Advances if the current character is `wanted`. */
bool xb_scan_take(struct xb_scanner *scanner, char wanted);
void xb_scan_skip_blanks(struct xb_scanner *scanner);
/* Reads any digits. False if there are none. A value above UINT32_MAX stands for all such. */
bool xb_scan_digits(struct xb_scanner *scanner, uint64_t *value);

/* Stands at the last character that is not blank; where `scanner` does if there is none. */
struct xb_scanner xb_scan_last(struct xb_scanner scanner);
/* The stretch from `from` up to, but not including, the current character of `to`. */
struct xb_scanner xb_scan_between(struct xb_scanner from, struct xb_scanner to);

/* For messages: the rest of the stretch, or the current character, as typed and in quotes. */
struct xb_typed_quotation xb_scan_quote(struct xb_scanner scanner);
struct xb_typed_quotation xb_scan_quote_current(struct xb_scanner scanner);

/* Sets XB_ERROR_INPUT at the scanner's position, with a hint, and yields it. */
#define XB_SCAN_FAIL(error, scanner, advice, ...)                                                  \
    (xb_error_set(error, XB_ERROR_INPUT, __VA_ARGS__), xb_error_locate(error, (scanner).position), \
     xb_error_hint(error, "%s", advice), XB_ERROR_INPUT)

static inline bool xb_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

#endif
