/* Packing a record, by its rows, for another rank. */
#include <string.h>

#include "result/schema.h"
#include "settings/op_options.h"

/* The same code packs and unpacks, so that the two cannot disagree. */
struct pack_buffer {
    struct xb_text *packed; /* set when packing */
    struct xb_arena *arena; /* set when unpacking, as are the next two */
    const char *next;
    const char *end;
};

static void pack_bytes(struct pack_buffer *buffer, void *data, size_t bytes)
{
    if (!buffer->arena) {
        xb_text_append(buffer->packed, data, bytes);
    } else if (bytes <= (size_t)(buffer->end - buffer->next) && !buffer->arena->failed) {
        memcpy(data, buffer->next, bytes);
        buffer->next += bytes;
    } else {
        buffer->arena->failed = true;
    }
}

#define PACK(buffer, scalar) pack_bytes(buffer, &(scalar), sizeof(scalar))

/* Every item takes a byte or more, so a count beyond the bytes that are left is refused as 0. */
static size_t pack_count(struct pack_buffer *buffer, size_t count)
{
    PACK(buffer, count);
    if (!buffer->arena)
        return count;
    buffer->arena->failed |= count > (size_t)(buffer->end - buffer->next);
    return buffer->arena->failed ? 0 : count;
}

static void pack_text(struct pack_buffer *buffer, const char **text)
{
    const size_t size = pack_count(buffer, !buffer->arena && *text ? strlen(*text) + 1 : 0);

    if (buffer->arena)
        *text = size > 0 ? xb_arena_alloc(buffer->arena, size, 1) : NULL;
    if (*text)
        pack_bytes(buffer, (char *)*text, size);
}

static void pack_notes(struct pack_buffer *buffer, struct xb_notes *notes)
{
    for (size_t n = 0, count = pack_count(buffer, notes->count); n < count; n++) {
        const char *note = !buffer->arena ? notes->items[n] : NULL;

        pack_text(buffer, &note);
        if (buffer->arena && note)
            xb_note(notes, "%s", note);
    }
}

static void pack_options(struct pack_buffer *buffer, struct xb_transfer *transfer)
{
    const struct xb_option_table table = xb_options_of(transfer->op);

    for (const struct xb_setting_row *row = table.rows; row < table.rows + table.count; row++)
        pack_bytes(buffer, (char *)&transfer->options + row->offset, row->type->field_size);
}

/* NOLINTBEGIN(misc-no-recursion): the tables nest a few levels deep, and never in a cycle. */

static void pack_fields(struct pack_buffer *buffer, const struct xb_schema_cursor *object,
                        const struct xb_schema_field *fields);

static void pack_value(struct pack_buffer *buffer, const struct xb_schema_cursor *at)
{
    switch (at->field->type) {
    case XB_SCHEMA_NO_MEMBER:
        break;
    case XB_SCHEMA_BOOL:
    case XB_SCHEMA_SIGNED:
    case XB_SCHEMA_UNSIGNED:
    case XB_SCHEMA_REAL:
    case XB_SCHEMA_CHARS:
        pack_bytes(buffer, at->member, at->field->size);
        break;
    case XB_SCHEMA_TEXT:
        pack_text(buffer, at->member);
        break;
    case XB_SCHEMA_MEMORY:
        PACK(buffer, ((struct xb_memory *)at->member)->kind);
        PACK(buffer, ((struct xb_memory *)at->member)->index);
        break;
    case XB_SCHEMA_EXECUTOR:
        PACK(buffer, ((struct xb_executor *)at->member)->kind);
        PACK(buffer, ((struct xb_executor *)at->member)->index);
        PACK(buffer, ((struct xb_executor *)at->member)->sub_index);
        break;
    case XB_SCHEMA_NOTES:
        pack_notes(buffer, at->member);
        break;
    case XB_SCHEMA_OPTIONS:
        pack_options(buffer, &((struct xb_transfer_result *)at->record)->transfer);
        break;
    case XB_SCHEMA_RECORD:
        pack_fields(buffer, at, at->field->fields);
        break;
    }
}

/* A pointer is sent as whether it is NULL and how many items it has, never as an address. */
static void pack_items(struct pack_buffer *buffer, const struct xb_schema_cursor *list)
{
    const struct xb_schema_field *field = list->field;
    bool exists = xb_schema_is_pointer(field) && xb_schema_target(list);
    const size_t count = pack_count(buffer, !buffer->arena ? xb_schema_count(list) : 0);

    PACK(buffer, exists);
    if (buffer->arena) {
        if (exists) {
            const void *items = xb_arena_alloc(buffer->arena, count, field->size);

            memcpy(list->member, (const void *)&items, sizeof items);
        }
        buffer->arena->failed |=
            !exists && count > (xb_schema_is_pointer(field) ? 0 : field->max_items);
        if (buffer->arena->failed)
            return;
        if (field->count_size > 0)
            xb_schema_set((char *)list->record + field->count_offset, field->count_size, count);
    }
    for (size_t i = 0; i < count; i++) {
        const struct xb_schema_cursor item = xb_schema_item(list, i);

        pack_value(buffer, &item);
    }
}

static void pack_fields(struct pack_buffer *buffer, const struct xb_schema_cursor *object,
                        const struct xb_schema_field *fields)
{
    for (const struct xb_schema_field *field = fields; xb_schema_is_row(field); field++) {
        const struct xb_schema_cursor at = xb_schema_enter(object, field, object->member);

        if (!field->is_alias)
            (field->shape == XB_SCHEMA_SINGLE ? pack_value : pack_items)(buffer, &at);
    }
}

/* NOLINTEND(misc-no-recursion) */

void xb_pack(struct xb_text *bytes, const struct xb_schema_field *fields, const void *record)
{
    pack_fields(&(struct pack_buffer){.packed = bytes},
                &(struct xb_schema_cursor){.member = (void *)record}, fields);
}

bool xb_unpack(const char *bytes, size_t length, const struct xb_schema_field *fields, void *record,
               struct xb_arena *arena)
{
    pack_fields(&(struct pack_buffer){.arena = arena, .next = bytes, .end = bytes + length},
                &(struct xb_schema_cursor){.member = record}, fields);
    return !arena->failed;
}
