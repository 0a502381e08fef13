/* Stepping through a record by its rows. */
#include "result/schema.h"

#include <string.h>

static json_t *unless_null(json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

struct xb_schema_cursor xb_schema_key(const struct xb_schema_cursor *object, const char *key)
{
    return (struct xb_schema_cursor){
        .walk = object->walk,
        .parent = object,
        .key = key,
        .value = unless_null(json_object_get(object->value, key)),
    };
}

struct xb_schema_cursor xb_schema_enter(const struct xb_schema_cursor *object,
                                        const struct xb_schema_field *field, void *record)
{
    struct xb_schema_cursor at = xb_schema_key(object, field->key ? field->key : "");

    if (!at.key[0])
        at.value = object->value;
    at.field = field;
    at.record = record;
    at.member = (char *)record + field->offset;
    if (field->locate && field->shape == XB_SCHEMA_SINGLE)
        at.member = field->locate(&at);
    return at;
}

struct xb_schema_cursor xb_schema_index(const struct xb_schema_cursor *list, size_t index)
{
    return (struct xb_schema_cursor){
        .walk = list->walk,
        .parent = list,
        .index = index,
        .value = unless_null(json_array_get(list->value, index)),
    };
}

struct xb_schema_cursor xb_schema_item(const struct xb_schema_cursor *list, size_t index)
{
    struct xb_schema_cursor at = xb_schema_index(list, index);

    at.field = list->field;
    at.record = list->record;
    at.member = at.field->locate ? at.field->locate(&at)
                                 : (char *)xb_schema_target(list) + index * at.field->size;
    return at;
}

void *xb_schema_target(const struct xb_schema_cursor *at)
{
    void *target = at->member;

    if (at->key && xb_schema_is_pointer(at->field))
        memcpy((void *)&target, at->member, sizeof target);
    return target;
}

size_t xb_schema_count(const struct xb_schema_cursor *list)
{
    const struct xb_schema_field *field = list->field;

    if (xb_schema_is_pointer(field) && !xb_schema_target(list))
        return 0;
    if (field->count_size > 0)
        return xb_schema_get((char *)list->record + field->count_offset, field->count_size);
    return field->length ? field->length(list) : 1;
}

uint64_t xb_schema_get(const void *member, size_t size)
{
    if (size == sizeof(uint8_t))
        return *(const uint8_t *)member;
    return size == sizeof(uint32_t) ? *(const uint32_t *)member : *(const uint64_t *)member;
}

void xb_schema_set(void *member, size_t size, uint64_t value)
{
    if (size == sizeof(uint8_t))
        *(uint8_t *)member = (uint8_t)value;
    else if (size == sizeof(uint32_t))
        *(uint32_t *)member = (uint32_t)value;
    else
        *(uint64_t *)member = value;
}

const char *xb_schema_word(const struct xb_schema_field *field, size_t value)
{
    if (!field->words)
        return field->word ? field->word(value) : NULL;
    for (size_t w = 0; w < value; w++)
        if (!field->words[w])
            return NULL;
    return field->words[value];
}
