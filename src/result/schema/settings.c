/* Settings, parameters and ops' options: canonical text in structs, and typed values in JSON. */
#include <stdlib.h>
#include <string.h>

#include "result/json.h"
#include "settings/op_options.h"
#include "settings/table.h"

#define MAX_SETTINGS 1024

static json_t *list_value(const char *text)
{
    struct xb_integer_list list = {0};
    xb_error error;
    const xb_status status =
        text[0] ? xb_parse_integer_list(text, 0, INT64_MAX, &list, &error) : XB_OK;

    if (status != XB_OK)
        return status == XB_ERROR_INPUT ? xb_json_text(text) : NULL;

    json_t *array = json_array();

    for (size_t i = 0; i < list.count; i++)
        array = xb_json_append(array, json_integer(list.items[i]));
    free(list.items);
    return array;
}

static json_t *size_list(const char *text)
{
    json_t *array = json_array();

    for (const char *item = text; *item;) {
        const size_t length = strcspn(item, ",");
        struct xb_number_text token;
        xb_error ignored;
        uint64_t bytes;

        xb_format(token.text, sizeof token.text, "%.*s", (int)length, item);
        if (xb_parse_size(token.text, &bytes, &ignored) != XB_OK) {
            json_decref(array);
            return xb_json_text(text);
        }
        array = xb_json_append(array, xb_json_count(bytes));
        item += length + (item[length] == ',');
    }
    return array;
}

/* A word that stands for a number, such as "auto", stays a word. */
static json_t *typed_value(const char *type, const char *text)
{
    xb_error ignored;
    int64_t integer;
    uint64_t bytes;
    double real;

    if (strcmp(type, "switch") == 0)
        return json_boolean(strcmp(text, "on") == 0);
    if (strcmp(type, "list") == 0)
        return list_value(text);
    if (strcmp(type, "sizes") == 0)
        return size_list(text);
    if (strcmp(type, "integer") == 0 && xb_parse_integer(text, &integer, &ignored) == XB_OK)
        return json_integer(integer);
    if (strcmp(type, "size") == 0 && xb_parse_size(text, &bytes, &ignored) == XB_OK)
        return xb_json_count(bytes);
    if (strcmp(type, "number") == 0 && xb_parse_real(text, &real, &ignored) == XB_OK)
        return xb_json_figure(real);
    return xb_json_text(text);
}

static void print_scalar(struct xb_text *text, const struct xb_schema_cursor *at, const char *type)
{
    const json_t *value = at->value;
    const bool is_size = strcmp(type, "size") == 0 || strcmp(type, "sizes") == 0;

    if (json_is_boolean(value))
        xb_text_printf(text, "%s", json_is_true(value) ? "on" : "off");
    else if (json_is_string(value))
        xb_text_printf(text, "%s", json_string_value(value));
    else if (json_is_integer(value) && is_size && json_integer_value(value) >= 0)
        xb_text_printf(text, "%s", xb_size_token((uint64_t)json_integer_value(value)).text);
    else if (json_is_integer(value))
        xb_text_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        xb_text_printf(text, "%s", xb_real_token(json_real_value(value)).text);
    else if (value)
        xb_load_refuse(at, "expected a number, a truth value or text");
}

/* Returns the canonical text of a typed value, which is never NULL. */
static const char *text_of(const struct xb_schema_cursor *at, const char *type)
{
    struct xb_arena *arena = &at->walk->result->arena;
    struct xb_text text = {0};

    if (!json_is_array(at->value))
        print_scalar(&text, at, type);
    for (size_t i = 0; i < json_array_size(at->value); i++) {
        const struct xb_schema_cursor item = xb_schema_index(at, i);

        xb_text_printf(&text, "%s", i > 0 ? "," : "");
        print_scalar(&text, &item, type);
    }

    const char *kept = xb_arena_string(arena, xb_text_string(&text));

    arena->failed |= text.failed;
    xb_text_free(&text);
    return kept ? kept : "";
}

/* For a setting that only another release has. */
static const char *apparent_type(const json_t *value)
{
    if (json_is_boolean(value))
        return "switch";
    if (json_is_number(value))
        return json_is_integer(value) ? "integer" : "number";
    return json_is_array(value) ? "list" : "text";
}

static void load_value(const struct xb_schema_cursor *at)
{
    static const struct xb_setting_row any_list = {
        .type = &xb_type_list, .initial = "", .max = INT64_MAX, .values = ""};
    struct xb_setting_record *record = at->record;
    const struct xb_setting_row *row = record->type ? NULL : xb_setting_find(record->key);
    struct xb_setting_value list;
    xb_error ignored;

    if (!record->type)
        record->type = row ? row->type->name : apparent_type(at->value);
    record->value = text_of(at, record->type);
    if (json_is_array(at->value) && strcmp(record->type, "list") == 0 &&
        xb_setting_read(row ? row : &any_list, record->key, record->value, &at->walk->result->arena,
                        &list, &ignored) == XB_OK)
        record->value = list.text;
}

static json_t *write_value(const struct xb_schema_cursor *at)
{
    const struct xb_setting_record *record = at->record;

    return typed_value(record->type, record->value);
}

static const char *origin_word(size_t origin)
{
    return origin <= XB_ORIGIN_TEST ? xb_origin_name((enum xb_origin)origin) : NULL;
}

#define XB_RECORD struct xb_setting_record
const struct xb_schema_field xb_setting_fields[] = {
    {XB_SENT(key)},
    {XB_SENT(type)},
    {XB_SAME(value), .write = write_value, .read = load_value},
    {XB_SAME(origin), .word = origin_word},
    {XB_SAME(source), .null = XB_NULL_IS_ZERO},
    {0},
};

/* A reader cannot look a parameter's type up in the table of settings, so it is saved. */
const struct xb_schema_field xb_parameter_fields[] = {
    {XB_GROUP("", xb_setting_fields)},
    {XB_SAME(type), .null = XB_NULL_IS_ZERO, .is_read_first = true, .is_alias = true},
    {0},
};
#undef XB_RECORD

json_t *xb_json_settings(const struct xb_schema_cursor *at)
{
    const struct xb_setting_record *records = xb_schema_target(at);
    json_t *object = json_object();

    for (size_t s = 0; s < xb_schema_count(at); s++)
        object =
            xb_json_put(object, records[s].key, xb_json_record(at, at->field->fields, &records[s]));
    return object;
}

void xb_load_settings(const struct xb_schema_cursor *at)
{
    struct xb_arena *arena = &at->walk->result->arena;
    const size_t count = json_object_size(at->value);
    void *next = json_object_iter(at->value);

    if ((at->value && !json_is_object(at->value)) || count > MAX_SETTINGS) {
        xb_load_refuse(at, "expected an object with at most %d keys", MAX_SETTINGS);
        return;
    }

    struct xb_setting_record *records = xb_arena_alloc(arena, count, sizeof *records);

    for (size_t s = 0; records && s < count; s++, next = json_object_iter_next(at->value, next)) {
        const struct xb_schema_cursor entry = xb_schema_key(at, json_object_iter_key(next));

        records[s].key = xb_arena_string(arena, entry.key);
        xb_load_record(&entry, at->field->fields, &records[s]);
    }
    *(const struct xb_setting_record **)at->member = records;
    xb_schema_set((char *)at->record + at->field->count_offset, at->field->count_size, count);
}

json_t *xb_json_options(const struct xb_transfer *transfer)
{
    const struct xb_option_table table = xb_options_of(transfer->op);
    json_t *object = json_object();

    for (const struct xb_setting_row *row = table.rows; row < table.rows + table.count; row++) {
        struct xb_text text = {0};
        json_t *value = NULL;

        xb_print_option(&text, transfer, row);
        if (!text.failed)
            value = text.length > 0 ? typed_value(row->type->name, text.data) : json_null();
        object = xb_json_put(object, row->key, value);
        xb_text_free(&text);
    }
    return object;
}

void xb_load_options(const struct xb_schema_cursor *at, struct xb_transfer *transfer)
{
    const struct xb_option_table table = xb_options_of(transfer->op);
    xb_error error;

    if (at->value && !json_is_object(at->value))
        xb_load_refuse(at, "expected an object");
    at->walk->result->arena.failed |= xb_transfer_set_op(transfer, transfer->op, &error) != XB_OK;
    for (const struct xb_setting_row *row = table.rows; row < table.rows + table.count; row++) {
        const struct xb_schema_cursor option = xb_schema_key(at, row->key);

        if (option.value && xb_transfer_set_option(transfer, row, text_of(&option, row->type->name),
                                                   &error) != XB_OK)
            xb_load_refuse(at, "%s", error.message);
    }
}
