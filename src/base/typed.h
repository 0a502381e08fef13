/* Text as a user typed it: trimming, comparing and quoting it, whatever the locale. */
#ifndef XB_BASE_TYPED_H
#define XB_BASE_TYPED_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/error.h"

/* Part of a string that someone else owns. Not terminated. */
struct xb_typed {
    const char *start;
    const char *end;
};

/* Both leave out the spaces, tabs and line ends around the text. */
struct xb_typed xb_typed_between(const char *start, const char *end);
struct xb_typed xb_typed_of(const char *text);

static inline size_t xb_typed_length(struct xb_typed typed)
{
    return (size_t)(typed.end - typed.start);
}

/* Returns a terminated copy, or NULL if memory ran out. */
static inline char *xb_typed_copy(struct xb_typed typed, struct xb_arena *arena)
{
    return xb_arena_printf(arena, "%.*s", (int)xb_typed_length(typed), typed.start);
}

/* What a character compares as: capitals as small letters, and '-' as '_'. */
int xb_typed_fold(char character);
/* Whether the two are the same once folded. */
bool xb_typed_is(struct xb_typed typed, const char *word);

/* Returned by value, so that it can stand in a printf argument list as xb_typed_quote(t).text. */
struct xb_typed_quotation {
    char text[80];
};

/* Quotes the text for a message: cut short, and with controls and invalid bytes spelled out. */
struct xb_typed_quotation xb_typed_quote(struct xb_typed typed);

/* Sets XB_ERROR_INPUT: the quotation and then `fault`, such as "is not a number". */
static inline xb_status xb_typed_refuse(struct xb_typed typed, const char *fault, xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_INPUT, "%s %s", xb_typed_quote(typed).text, fault);
}

#endif
