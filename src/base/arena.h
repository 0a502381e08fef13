/* Storage that is freed all at once, for the many small parts of a plan or a result. */
#ifndef XB_BASE_ARENA_H
#define XB_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* Starts zeroed. Each call returns NULL if memory ran out, and `failed` then stays set. */
struct xb_arena {
    struct xb_arena_block *blocks;
    bool failed;
};

/* Zeroed, and aligned for any type. A count of 0 is allowed. */
void *xb_arena_alloc(struct xb_arena *arena, size_t count, size_t item_size);
void *xb_arena_copy(struct xb_arena *arena, const void *items, size_t count, size_t item_size);
/* Returns NULL if `text` is NULL. */
char *xb_arena_string(struct xb_arena *arena, const char *text);
char *xb_arena_printf(struct xb_arena *arena, const char *format, ...) XB_PRINTF(2, 3);
/* Copies the text and frees it. A text whose `failed` is set counts as memory that ran out. */
char *xb_arena_take(struct xb_arena *arena, struct xb_text *text);
void xb_arena_free(struct xb_arena *arena);

#endif
