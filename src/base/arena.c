#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

/* Each item is allocated by itself, which is fast enough and lets sanitizers see its bounds. */
struct xb_arena_block {
    struct xb_arena_block *next;
    max_align_t data[];
};

void *xb_arena_alloc(struct xb_arena *arena, size_t count, size_t item_size)
{
    struct xb_arena_block *block = NULL;
    size_t bytes = 0;

    if (!__builtin_mul_overflow(count, item_size, &bytes) &&
        !__builtin_add_overflow(bytes, sizeof *block, &bytes))
        block = calloc(1, bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *xb_arena_copy(struct xb_arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = xb_arena_alloc(arena, count, item_size);

    if (copy && count > 0)
        memcpy(copy, items, count * item_size);
    return copy;
}

char *xb_arena_string(struct xb_arena *arena, const char *text)
{
    return text ? xb_arena_copy(arena, text, strlen(text) + 1, 1) : NULL;
}

char *xb_arena_printf(struct xb_arena *arena, const char *format, ...)
{
    struct xb_text text = {0};
    va_list args;

    va_start(args, format);
    xb_text_vprintf(&text, format, args);
    va_end(args);
    return xb_arena_take(arena, &text);
}

char *xb_arena_take(struct xb_arena *arena, struct xb_text *text)
{
    char *copy = text->failed ? NULL : xb_arena_string(arena, xb_text_string(text));

    arena->failed |= text->failed;
    xb_text_free(text);
    return copy;
}

void xb_arena_free(struct xb_arena *arena)
{
    while (arena->blocks) {
        struct xb_arena_block *next = arena->blocks->next;

        free(arena->blocks);
        arena->blocks = next;
    }
    arena->failed = false;
}
