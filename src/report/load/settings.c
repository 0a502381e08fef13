/* Settings, parameters and ops' options, from typed values back to their canonical text. */
#include <string.h>

#include "report/load/load.h"
#include "settings/op_options.h"
#include "settings/table.h"

#define MAX_SETTINGS 1024

static void print_scalar(struct xb_text *text, const struct xb_spot *spot, const char *type)
{
    const json_t *value = spot->value;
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
        xb_spot_refuse(spot, "expected a number, a truth value or text");
}

/* Never NULL. */
static const char *text_of(const struct xb_spot *spot, const char *type)
{
    struct xb_arena *arena = &spot->loader->result->arena;
    struct xb_text text = {0};

    if (!json_is_array(spot->value))
        print_scalar(&text, spot, type);
    for (size_t i = 0; i < json_array_size(spot->value); i++) {
        const struct xb_spot item = xb_spot_item(spot, i);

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

static void load_value(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    static const struct xb_setting_row any_list = {
        .type = &xb_type_list, .initial = "", .max = INT64_MAX, .values = ""};
    struct xb_setting_record *record = target;
    const struct xb_setting_row *row = record->type ? NULL : xb_setting_find(record->key);
    struct xb_setting_value list;
    xb_error ignored;

    (void)field;
    if (!record->type)
        record->type = row ? row->type->name : apparent_type(spot->value);
    record->value = text_of(spot, record->type);
    if (json_is_array(spot->value) && strcmp(record->type, "list") == 0 &&
        xb_setting_read(row ? row : &any_list, record->key, record->value,
                        &spot->loader->result->arena, &list, &ignored) == XB_OK)
        record->value = list.text;
}

static void load_origin(const struct xb_spot *spot, const struct xb_field *field, void *record)
{
    const char *words[XB_ORIGIN_TEST + 2] = {NULL};

    (void)field;
    for (int origin = 0; origin <= XB_ORIGIN_TEST; origin++)
        words[origin] = xb_origin_name((enum xb_origin)origin);
    xb_load_word(spot, &(struct xb_field){.words = words},
                 &((struct xb_setting_record *)record)->origin);
}

#define XB_RECORD struct xb_setting_record
static const struct xb_field record_fields[] = {
    {XB_SAME(type, text)},
    {XB_CUSTOM("value", load_value)},
    {XB_CUSTOM("origin", load_origin)},
    {XB_SAME(source, text)},
    {0},
};
#undef XB_RECORD

void xb_load_settings(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_arena *arena = &spot->loader->result->arena;
    const size_t count = json_object_size(spot->value);
    void *at = json_object_iter(spot->value);

    if ((spot->value && !json_is_object(spot->value)) || count > MAX_SETTINGS) {
        xb_spot_refuse(spot, "expected an object with at most %d keys", MAX_SETTINGS);
        return;
    }

    struct xb_setting_record *records = xb_arena_alloc(arena, count, sizeof *records);

    for (size_t s = 0; records && s < count; s++, at = json_object_iter_next(spot->value, at)) {
        const struct xb_spot entry = xb_spot_member(spot, json_object_iter_key(at));

        records[s].key = xb_arena_string(arena, entry.key);
        xb_load_fields(&entry, record_fields, &records[s]);
    }
    *(const struct xb_setting_record **)target = records;
    *(size_t *)((char *)target - field->offset + field->count_offset) = count;
}

void xb_load_options(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_transfer *transfer = target;
    const struct xb_option_table table = xb_options_of(transfer->op);
    xb_error error;

    (void)field;
    if (spot->value && !json_is_object(spot->value))
        xb_spot_refuse(spot, "expected an object");
    spot->loader->result->arena.failed |=
        xb_transfer_set_op(transfer, transfer->op, &error) != XB_OK;
    for (size_t o = 0; o < table.count; o++) {
        const struct xb_setting_row *row = &table.rows[o];
        const struct xb_spot option = xb_spot_member(spot, row->key);

        if (option.value && xb_transfer_set_option(transfer, row, text_of(&option, row->type->name),
                                                   &error) != XB_OK)
            xb_spot_refuse(spot, "%s", error.message);
    }
}
