#include "settings/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/typed.h"
#include "settings/settings.h"

static const struct xb_setting_word *word_named(const struct xb_setting_word *words,
                                                const char *text)
{
    for (; words && words->name; words++)
        if (xb_typed_is(xb_typed_of(text), words->name))
            return words;
    return NULL;
}

static const struct xb_setting_word *word_valued(const struct xb_setting_word *words, int64_t value)
{
    for (; words && words->name; words++)
        if (words->value == value)
            return words;
    return NULL;
}

/* ---- Switches ---- */

static const struct xb_setting_word switch_words[] = {
    {"on", true}, {"off", false}, {"true", true}, {"false", false}, {"yes", true}, {"no", false},
    {0}};

bool xb_parse_switch(const char *text, bool *on)
{
    const struct xb_setting_word *word = word_named(switch_words, text);
    int64_t number = word ? word->value : 0;
    xb_error ignored;

    if (!word && xb_parse_integer(text, &number, &ignored) != XB_OK)
        return false;
    *on = number != 0;
    return true;
}

static xb_status read_switch(const struct xb_setting_row *row, const char *text,
                             struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    (void)row, (void)arena;
    if (!xb_parse_switch(text, &data->flag))
        return xb_typed_refuse(xb_typed_of(text), "is neither on nor off", error);
    return XB_OK;
}

static void print_switch(const struct xb_setting_row *row, const union xb_setting_data *data,
                         struct xb_text *text)
{
    (void)row;
    xb_text_printf(text, "%s", data->flag ? "on" : "off");
}

const struct xb_setting_type xb_type_switch = {"switch", sizeof(bool), .read = read_switch,
                                               .print = print_switch};

static xb_status read_permission(const struct xb_setting_row *row, const char *text,
                                 struct xb_arena *arena, union xb_setting_data *data,
                                 xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(text);

    XB_TRY(read_switch(row, text, arena, data, error));
    if (data->flag && !xb_typed_is(typed, "1") && !xb_typed_is(typed, "on"))
        return xb_typed_refuse(typed, "does not give permission", error);
    return XB_OK;
}

const struct xb_setting_type xb_type_permission = {"switch", sizeof(bool), .read = read_permission,
                                                   .print = print_switch};

/* ---- Integers, sizes and numbers ---- */

static xb_status read_quantity(const struct xb_setting_row *row, const char *text,
                               struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    const struct xb_setting_word *word = word_named(row->words, text);

    (void)arena;
    if (word) {
        data->integer = word->value;
        return XB_OK;
    }
    if (row->type == &xb_type_size)
        XB_TRY(xb_parse_size(text, (uint64_t *)&data->integer, error));
    else
        XB_TRY(xb_parse_integer(text, &data->integer, error));
    if (data->integer < row->min || data->integer > row->max)
        return xb_typed_refuse(xb_typed_of(text), "is out of range", error);
    if (row->multiple > 0 && data->integer % row->multiple != 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s is not a multiple of %" PRId64,
                       xb_typed_quote(xb_typed_of(text)).text, row->multiple);
    return XB_OK;
}

static void print_quantity(const struct xb_setting_row *row, const union xb_setting_data *data,
                           struct xb_text *text)
{
    const struct xb_setting_word *word = word_valued(row->words, data->integer);

    if (word)
        xb_text_printf(text, "%s", word->name);
    else if (row->type == &xb_type_size)
        xb_text_printf(text, "%s", xb_size_token((uint64_t)data->integer).text);
    else
        xb_text_printf(text, "%" PRId64, data->integer);
}

const struct xb_setting_type xb_type_integer = {"integer",
                                                sizeof(int64_t),
                                                {.integer = XB_UNSET},
                                                .read = read_quantity,
                                                .print = print_quantity};
const struct xb_setting_type xb_type_size = {"size",
                                             sizeof(int64_t),
                                             {.integer = XB_UNSET},
                                             .read = read_quantity,
                                             .print = print_quantity,
                                             .placeholder = "BYTES"};

static xb_status read_number(const struct xb_setting_row *row, const char *text,
                             struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    static const char units[] = "smhd";
    static const double seconds[] = {1, 60, 3600, 86400};
    const int last = (int)strlen(text) - 1;
    const bool is_duration = row->type == &xb_type_duration;
    const char *unit = is_duration ? strchr(units, text[last]) : NULL;
    const bool has_percent = row->type == &xb_type_percent && last > 0 && text[last] == '%';
    const char *digits = unit || has_percent ? xb_arena_printf(arena, "%.*s", last, text) : text;

    if (!digits)
        return XB_OUT_OF_MEMORY(error);
    if (xb_parse_real(digits, &data->real, error) != XB_OK)
        return is_duration ? xb_typed_refuse(xb_typed_of(text), "is not a time", error)
                           : error->status;
    data->real *= unit ? seconds[unit - units] : 1;
    if (data->real <= (double)row->min || data->real > (double)row->max)
        return xb_typed_refuse(xb_typed_of(text), "is out of range", error);
    return XB_OK;
}

static void print_number(const struct xb_setting_row *row, const union xb_setting_data *data,
                         struct xb_text *text)
{
    (void)row;
    xb_text_printf(text, "%s", xb_real_token(data->real).text);
}

#define NUMBER "number", sizeof(double), .unset.real = 0, .read = read_number, .print = print_number

const struct xb_setting_type xb_type_number = {NUMBER};
const struct xb_setting_type xb_type_percent = {NUMBER, .placeholder = "PERCENT"};
const struct xb_setting_type xb_type_duration = {NUMBER, .placeholder = "DURATION"};

/* ---- Choices ---- */

static xb_status choose(const struct xb_setting_row *row, const char *text,
                        const struct xb_setting_word **chosen, xb_error *error)
{
    const bool by_sign = row->type == &xb_type_signed_choice;
    const bool by_number = by_sign || row->type == &xb_type_numbered_choice;
    struct xb_suggestion suggestion = {.typed = text};
    int64_t number;

    if (by_number && xb_parse_integer(text, &number, error) == XB_OK)
        *chosen = word_valued(row->words, by_sign ? (number > 0) - (number < 0) : number);
    else
        *chosen = word_named(row->words, text);
    if (*chosen)
        return XB_OK;

    xb_typed_refuse(xb_typed_of(text), "is not one of the choices", error);
    for (const struct xb_setting_word *word = row->words; word->name; word++)
        xb_suggest(&suggestion, word->name);
    return xb_hint_nearest(suggestion.best, error);
}

static xb_status read_choice(const struct xb_setting_row *row, const char *text,
                             struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    const struct xb_setting_word *word;

    (void)arena;
    XB_TRY(choose(row, text, &word, error));
    if (row->type == &xb_type_name)
        data->text = word->name;
    else
        data->integer = word->value;
    return XB_OK;
}

static void print_text(const struct xb_setting_row *row, const union xb_setting_data *data,
                       struct xb_text *text)
{
    (void)row;
    xb_text_printf(text, "%s", data->text);
}

#define CHOICE                                                                                     \
    "choice", sizeof(int64_t), .unset.integer = XB_UNSET, .read = read_choice,                     \
                               .print = print_quantity

const struct xb_setting_type xb_type_choice = {CHOICE};
const struct xb_setting_type xb_type_numbered_choice = {CHOICE};
const struct xb_setting_type xb_type_signed_choice = {CHOICE};
const struct xb_setting_type xb_type_name = {
    "choice", sizeof(const char *), {.text = ""}, .read = read_choice, .print = print_text};

/* ---- Hex digits ---- */

static xb_status read_hex(const struct xb_setting_row *row, const char *text,
                          struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    const bool has_prefix = text[0] == '0' && xb_typed_fold(text[1]) == 'x';
    const char *digits = has_prefix ? text + strlen("0x") : text;
    const size_t length = strlen(digits);

    if (has_prefix && length == 0)
        return xb_typed_refuse(xb_typed_of(text), "has no digits", error);
    if (strspn(digits, "0123456789abcdefABCDEF") < length)
        return xb_typed_refuse(xb_typed_of(text), "has a character that is not a hex digit", error);
    if (length > (size_t)row->max)
        return xb_typed_refuse(xb_typed_of(text), "is too long", error);
    if (length % 2 != 0)
        return xb_typed_refuse(xb_typed_of(text), "has an odd number of digits", error);
    data->text = xb_arena_string(arena, digits);
    return data->text ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static void adopt_text(void *field, struct xb_arena *arena)
{
    const char **text = field;

    *text = xb_arena_string(arena, *text);
}

const struct xb_setting_type xb_type_hex = {
    "text", sizeof(const char *), {.text = ""}, read_hex, print_text, adopt_text, "HEX"};

static xb_status read_text(const struct xb_setting_row *row, const char *text,
                           struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    (void)row;
    data->text = xb_arena_string(arena, text);
    return data->text ? XB_OK : XB_OUT_OF_MEMORY(error);
}

const struct xb_setting_type xb_type_text = {
    "text", sizeof(const char *), {.text = ""}, read_text, print_text, adopt_text, NULL};

/* ---- Lists ---- */

static void adopt_list(void *field, struct xb_arena *arena)
{
    struct xb_integer_list *list = field;

    list->items = xb_arena_copy(arena, list->items, list->count, sizeof *list->items);
}

static xb_status read_items(const char *text, int64_t min, int64_t max, struct xb_arena *arena,
                            struct xb_integer_list *list, xb_error *error)
{
    XB_TRY(xb_parse_integer_list(text, min, max, list, error));

    int64_t *parsed = list->items;

    adopt_list(list, arena);
    free(parsed);
    return list->items ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status read_list(const struct xb_setting_row *row, const char *text,
                           struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    return read_items(text, row->min, row->max, arena, &data->list, error);
}

static xb_status read_percentages(const struct xb_setting_row *row, const char *text,
                                  struct xb_arena *arena, union xb_setting_data *data,
                                  xb_error *error)
{
    const struct xb_typed_quotation quoted = xb_typed_quote(xb_typed_of(text));
    int64_t total = 0;

    XB_TRY(read_items(text, 0, 100, arena, &data->list, error));
    if (data->list.count != (size_t)row->max)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s has %zu item%s", quoted.text, data->list.count,
                       xb_plural(data->list.count));
    for (size_t i = 0; i < data->list.count; i++)
        total += data->list.items[i];
    if (total != 100)
        return XB_FAIL(error, XB_ERROR_INPUT, "%s totals %" PRId64, quoted.text, total);
    return XB_OK;
}

/* Three or more consecutive numbers are printed as a range. */
static void print_list(const struct xb_setting_row *row, const union xb_setting_data *data,
                       struct xb_text *text)
{
    const int64_t *items = data->list.items;

    (void)row;
    for (size_t i = 0; i < data->list.count; i++) {
        size_t last = i;

        while (last + 1 < data->list.count && items[last + 1] - 1 == items[last])
            last++;
        xb_text_printf(text, "%s%" PRId64, i > 0 ? "," : "", items[i]);
        if (last - i >= 2) {
            xb_text_printf(text, "-%" PRId64, items[last]);
            i = last;
        }
    }
}

const struct xb_setting_type xb_type_list = {
    "list", sizeof(struct xb_integer_list), {.list = {0}}, read_list, print_list, adopt_list,
    "LIST"};
const struct xb_setting_type xb_type_percentages = {
    "list", sizeof(struct xb_integer_list), {.list = {0}}, read_percentages, print_list, adopt_list,
    "LIST"};

/* ---- The steps that are common to all types ---- */

static xb_status read_trimmed(const struct xb_setting_row *row, const char *text,
                              struct xb_arena *arena, struct xb_setting_value *value,
                              xb_error *error)
{
    union xb_setting_data data = row->type->unset;
    struct xb_text canonical = {0};

    if (!text[0] && row->initial[0])
        return XB_FAIL(error, XB_ERROR_INPUT, "the value is empty");
    if (text[0]) {
        XB_TRY(row->type->read(row, text, arena, &data, error));
        row->type->print(row, &data, &canonical);
    }
    *value = (struct xb_setting_value){data, xb_arena_take(arena, &canonical)};
    return value->text ? XB_OK : XB_OUT_OF_MEMORY(error);
}

xb_status xb_setting_read(const struct xb_setting_row *row, const char *name, const char *text,
                          struct xb_arena *arena, struct xb_setting_value *value, xb_error *error)
{
    const char *trimmed = xb_typed_copy(xb_typed_of(text), arena);

    if (!trimmed)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = read_trimmed(row, trimmed, arena, value, error);

    if (status == XB_ERROR_INPUT) {
        const xb_error cause = *error;

        xb_format(error->message, sizeof error->message, "%s: %s; expected %s", name, cause.message,
                  row->values);
    }
    return status;
}

void xb_setting_store(const struct xb_setting_row *row, const struct xb_setting_value *value,
                      void *object)
{
    memcpy((char *)object + row->offset, &value->data, row->type->field_size);
}

void xb_setting_adopt(const struct xb_setting_row *row, void *object, struct xb_arena *arena)
{
    if (row->type->adopt)
        row->type->adopt((char *)object + row->offset, arena);
}
