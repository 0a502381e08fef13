/* Finding and describing the rows of the table. */
#include <string.h>

#include "base/suggest.h"
#include "base/typed.h"
#include "settings/table.h"

const struct xb_setting_row *xb_setting_find(const char *key)
{
    const struct xb_typed typed = xb_typed_of(key);

    for (size_t i = 0; i < xb_setting_count; i++)
        if (xb_typed_is(typed, xb_setting_rows[i].key))
            return &xb_setting_rows[i];
    return NULL;
}

const struct xb_setting_row *xb_setting_nearest(const char *word)
{
    struct xb_suggestion suggestion = {.typed = word};
    const struct xb_setting_row *nearest = NULL;

    for (size_t i = 0; i < xb_setting_count; i++) {
        const struct xb_setting_row *row = &xb_setting_rows[i];
        const char *before = suggestion.best;

        xb_suggest(&suggestion, row->key);
        xb_suggest(&suggestion, row->variable);
        if (row->alias)
            xb_suggest(&suggestion, row->alias);
        if (suggestion.best != before)
            nearest = row;
    }
    return nearest;
}

struct xb_setting_flag xb_setting_flag(const struct xb_setting_row *row)
{
    struct xb_setting_flag flag;

    xb_format(flag.text, sizeof flag.text, "--%s", row->key);
    for (char *at = strchr(flag.text, '_'); at; at = strchr(at, '_'))
        *at = '-';
    return flag;
}

const char *xb_setting_describe(size_t index, xb_setting_field field)
{
    if (index >= xb_setting_count)
        return NULL;

    const struct xb_setting_row *row = &xb_setting_rows[index];
    const char *const fields[] = {
        [XB_SETTING_KEY] = row->key,
        [XB_SETTING_VARIABLE] = row->variable,
        [XB_SETTING_ALIAS] = row->alias ? row->alias : "",
        [XB_SETTING_TYPE] = row->type->name,
        [XB_SETTING_VALUES] = row->values,
        [XB_SETTING_DEFAULT] = row->initial,
        [XB_SETTING_GROUP] = row->group,
        [XB_SETTING_HELP] = row->help,
    };

    return (size_t)field < XB_COUNT(fields) ? fields[field] : NULL;
}

bool xb_is_size(const char *text)
{
    uint64_t bytes;
    xb_error ignored;

    return xb_parse_size(text, &bytes, &ignored) == XB_OK;
}
