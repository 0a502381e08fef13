/* Showing a result otherwise than it was saved. */
#include "result/result.h"
#include "settings/judging.h"
#include "settings/table.h"

static bool is_of_display(const struct xb_setting_row *row)
{
    const size_t start = offsetof(struct xb_settings, display);

    return row->offset >= start && row->offset < start + sizeof(struct xb_display);
}

xb_status xb_result_set_display(xb_result *result, const xb_settings *settings, xb_error *error)
{
    struct xb_settings shown = {.display = result->display};

    XB_TRY(xb_settings_refuse_judging(settings, result->settings, result->setting_count, error));
    for (size_t r = 0; r < xb_setting_count; r++) {
        const struct xb_setting_row *row = &xb_setting_rows[r];
        struct xb_setting_value value;

        if (!is_of_display(row) || xb_settings_origin(settings, row->key) == XB_ORIGIN_DEFAULT)
            continue;
        XB_TRY(xb_setting_read(row, row->key, xb_settings_get(settings, row->key), &result->arena,
                               &value, error));
        xb_setting_store(row, &value, &shown);
    }
    result->display = shown.display;
    return XB_OK;
}
