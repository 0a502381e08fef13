/* Checking a parameter's value, and giving it one canonical spelling. */
#include "plan/presets/parameters.h"

#include <inttypes.h>
#include <string.h>

#include "base/typed.h"

/* The limit on a list with its ranges written out. It leaves room for the longest axis. */
enum { MOST_LIST_BYTES = 1 << 20 };

/* Passes a parameter through xb_setting_read, which knows only the row. */
struct parameter_row {
    struct xb_setting_row row;
    const struct xb_parameter *parameter;
};

static xb_status read_bounded(const struct xb_parameter *parameter, const char *text, double *value,
                              xb_error *error)
{
    XB_TRY(xb_parse_real(text, value, error));
    if (*value < parameter->least || *value > parameter->most)
        return xb_typed_refuse(xb_typed_of(text), "is out of range", error);
    return XB_OK;
}

static xb_status spell_item(const struct xb_parameter *parameter, const char *item,
                            struct xb_arena *arena, struct xb_text *spelled, xb_error *error)
{
    const struct xb_setting_row *row = &parameter->row;
    struct xb_setting_row wordless = *row;
    union xb_setting_data data;

    for (const struct xb_setting_word *word = row->words; word->name; word++) {
        if (xb_typed_is(xb_typed_of(item), word->name)) {
            xb_text_printf(spelled, "%s", word->name);
            return XB_OK;
        }
    }
    /* Only a choice's words stand for numbers. */
    if (strcmp(row->type->name, "choice") != 0)
        wordless.words = NULL;
    XB_TRY(row->type == &xb_type_number ? read_bounded(parameter, item, &data.real, error)
                                        : row->type->read(&wordless, item, arena, &data, error));
    if (row->type != &xb_type_list)
        row->type->print(&wordless, &data, spelled);
    for (size_t i = 0; row->type == &xb_type_list && i < data.list.count; i++)
        xb_text_printf(spelled, "%s%" PRId64, i > 0 ? "," : "", data.list.items[i]);
    return XB_OK;
}

static xb_status spell_list(const struct xb_parameter *parameter, const char *text,
                            struct xb_arena *arena, struct xb_text *spelled, xb_error *error)
{
    for (const char *start = text;;) {
        const char *end = strchrnul(start, ',');
        const char *item = xb_typed_copy(xb_typed_between(start, end), arena);

        if (!item)
            return XB_OUT_OF_MEMORY(error);
        if (item[0] == '\0')
            return xb_typed_refuse(xb_typed_of(text), "has an empty item", error);
        XB_TRY(spell_item(parameter, item, arena, spelled, error));
        if (spelled->length > MOST_LIST_BYTES)
            return xb_typed_refuse(xb_typed_of(text), "is longer than 1 MiB when written out",
                                   error);
        if (*end == '\0')
            return XB_OK;
        xb_text_append(spelled, ",", 1);
        start = end + 1;
    }
}

static xb_status read_spelled(const struct xb_setting_row *row, const char *text,
                              struct xb_arena *arena, union xb_setting_data *data, xb_error *error)
{
    const struct xb_parameter *parameter = ((const struct parameter_row *)row)->parameter;
    struct xb_text spelled = {0};
    xb_status status = (parameter->kind->is_list ? spell_list : spell_item)(parameter, text, arena,
                                                                            &spelled, error);

    if (status == XB_OK && spelled.failed)
        status = XB_OUT_OF_MEMORY(error);
    if (status == XB_OK)
        status = xb_type_text.read(row, xb_text_string(&spelled), arena, data, error);
    xb_text_free(&spelled);
    return status;
}

xb_status xb_parameter_read(const struct xb_parameter *parameter, const char *name,
                            const char *text, struct xb_arena *arena, const char **value,
                            xb_error *error)
{
    struct xb_setting_type type = xb_type_text;
    struct parameter_row parameter_row = {parameter->row, parameter};
    struct xb_setting_value read;

    type.read = read_spelled;
    parameter_row.row.type = &type;
    XB_TRY(xb_setting_read(&parameter_row.row, name, text, arena, &read, error));
    if (parameter->unsupported && strcmp(read.text, parameter->row.initial) != 0)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "leave it unset",
                                 "%s: %s is not supported: %s", name,
                                 xb_typed_quote(xb_typed_of(text)).text, parameter->unsupported);
    *value = read.text;
    return XB_OK;
}
