/* "Did you mean": finds the known word nearest to a mistyped one. */
#ifndef XB_BASE_SUGGEST_H
#define XB_BASE_SUGGEST_H

#include "base/error.h"

/* Start with {.typed = word}, and offer each known word. `best` stays NULL if none is close. */
struct xb_suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};

/* Ignores letter case, and takes '-' and '_' as the same. Keeps the pointer, not a copy. */
void xb_suggest(struct xb_suggestion *suggestion, const char *known);

/* Completes an XB_ERROR_INPUT, and returns it. Unless `nearest` is NULL, the hint suggests it. */
static inline xb_status xb_hint_nearest(const char *nearest, xb_error *error)
{
    if (nearest)
        xb_error_hint(error, "did you mean %s?", nearest);
    return XB_ERROR_INPUT;
}

#endif
