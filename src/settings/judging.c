#include "settings/judging.h"

#include <string.h>

#include "settings/provenance.h"

static bool is_given(const struct xb_settings *settings, const struct xb_setting_row *row)
{
    const struct xb_settings_entry *entry = xb_settings_entry(settings, row);

    return row->asks_for_verdict && entry->origin > XB_ORIGIN_PROFILE &&
           strcmp(entry->text, row->initial) != 0;
}

bool xb_settings_demand(const struct xb_settings *settings, const char *key)
{
    const struct xb_setting_row *row = xb_setting_find(key);
    const struct xb_settings_entry *entry = xb_settings_entry(settings, row);

    if (!is_given(settings, row))
        return false;
    if (xb_dialect_of(settings)->limits_are_site_wide && entry->origin == XB_ORIGIN_ENVIRONMENT &&
        !xb_is_own_variable(entry->source))
        return false;
    return settings->judge || xb_settings_origin(settings, "judge") <= entry->origin;
}

/* The limit or baseline that is demanded. If there are several, the highest origin wins. */
static const struct xb_setting_row *find_reference(const struct xb_settings *settings)
{
    const struct xb_setting_row *found = NULL;

    for (const struct xb_setting_row *row = xb_setting_rows;
         row < xb_setting_rows + xb_setting_count; row++) {
        if (!row->is_reference || !xb_settings_demand(settings, row->key))
            continue;
        if (!found ||
            xb_settings_origin(settings, row->key) > xb_settings_origin(settings, found->key))
            found = row;
    }
    return found;
}

const char *xb_demanded_reference(const struct xb_settings *settings)
{
    const struct xb_setting_row *row = find_reference(settings);

    return row ? xb_settings_label(settings, row->key) : NULL;
}

xb_status xb_settings_imply_judge(struct xb_settings *settings, bool *implied, xb_error *error)
{
    const struct xb_setting_row *row = settings->judge ? NULL : find_reference(settings);

    if (!row)
        return XB_OK;

    const struct xb_settings_entry *entry = xb_settings_entry(settings, row);

    if (xb_settings_origin(settings, "judge") == entry->origin)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "leave out one of the two",
                                 "%s would judge nothing, since judge is off",
                                 xb_settings_label(settings, row->key));
    *implied = true;
    return xb_settings_apply(settings, "judge", "on", entry->origin, entry->source, error);
}

xb_status xb_settings_refuse_judging(const struct xb_settings *settings,
                                     const struct xb_setting_record *saved, size_t saved_count,
                                     xb_error *error)
{
    for (const struct xb_setting_row *row = xb_setting_rows;
         row < xb_setting_rows + xb_setting_count; row++) {
        const struct xb_settings_entry *entry = xb_settings_entry(settings, row);
        const bool is_variable = entry->origin == XB_ORIGIN_ENVIRONMENT;

        if (!row->asks_for_verdict || !xb_settings_demand(settings, row->key) ||
            (is_variable &&
             strcmp(xb_recorded_value(saved, saved_count, row->key, ""), entry->text) == 0))
            continue;
        xb_error_set(error, XB_ERROR_INPUT,
                     "%s would judge nothing: a saved result is shown with the verdict that it has",
                     xb_settings_label(settings, row->key));
        xb_error_hint(error, "%s, or run the tests again with it",
                      is_variable ? "unset it" : "leave it out");
        return XB_ERROR_INPUT;
    }
    return XB_OK;
}

void xb_settings_note_unjudged(const struct xb_settings *settings, struct xb_notes *notes)
{
    for (const struct xb_setting_row *row = xb_setting_rows;
         row < xb_setting_rows + xb_setting_count; row++)
        if (is_given(settings, row) && !xb_settings_demand(settings, row->key))
            xb_note(notes,
                    "%s has no effect: only healthcheck, or a run with --judge, judges paths",
                    xb_settings_label(settings, row->key));
}
