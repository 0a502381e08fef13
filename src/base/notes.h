/* Caveats for the user: short sentences that say why a figure may mislead. */
#ifndef XB_BASE_NOTES_H
#define XB_BASE_NOTES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* Starts zeroed and owns its strings. `failed` is set if a note was lost for want of memory. */
struct xb_notes {
    char **items;
    size_t count;
    size_t capacity;
    bool failed;
};

/* Adds a note, unless the list has it already. Start in lower case; end without a full stop. */
void xb_note(struct xb_notes *notes, const char *format, ...) XB_PRINTF(2, 3);
void xb_notes_extend(struct xb_notes *notes, const struct xb_notes *more);
void xb_notes_free(struct xb_notes *notes);

#endif
