/* The steps that every type shares. */
#include <string.h>

#include "base/typed.h"
#include "settings/types.h"

static xb_status spell(const struct xb_setting_row *row, struct xb_arena *arena,
                       struct xb_setting_value *value, xb_error *error)
{
    struct xb_text text = {0};

    row->type->print(row, &value->data, &text);
    value->text = text.failed ? NULL : xb_arena_string(arena, xb_text_string(&text));
    xb_text_free(&text);
    return value->text ? XB_OK : XB_OUT_OF_MEMORY(error);
}

static xb_status read_trimmed(const struct xb_setting_row *row, const char *text,
                              struct xb_arena *arena, struct xb_setting_value *value,
                              xb_error *error)
{
    if (text[0] != '\0') {
        XB_TRY(row->type->read(row, text, arena, &value->data, error));
        return spell(row, arena, value, error);
    }
    if (row->initial[0] != '\0')
        return XB_FAIL(error, XB_ERROR_INPUT, "the value is empty");
    *value = (struct xb_setting_value){row->type->unset, ""};
    return XB_OK;
}

xb_status xb_setting_read(const struct xb_setting_row *row, const char *name, const char *text,
                          struct xb_arena *arena, struct xb_setting_value *value, xb_error *error)
{
    const struct xb_typed typed = xb_typed_of(text);
    struct xb_setting_value made = {0};
    struct xb_text trimmed = {0};

    xb_text_append(&trimmed, typed.start, xb_typed_length(typed));
    if (trimmed.failed)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = read_trimmed(row, xb_text_string(&trimmed), arena, &made, error);

    xb_text_free(&trimmed);
    if (status == XB_OK) {
        *value = made;
    } else if (status == XB_ERROR_INPUT) {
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
