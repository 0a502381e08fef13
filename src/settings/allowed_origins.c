/* Where a setting may be given: nowhere that is read too late for it to act. */
#include "settings/provenance.h"

#define EARLY_ORIGINS "as a flag, as a variable or in a profile's general section"

static const struct {
    const char *why;
    const char *where;
} extents[] = {
    [XB_EXTENT_RUN] = {"it applies to the whole run", "in the plan's settings"},
    [XB_EXTENT_OUTPUTS] = {"the format is chosen before a plan is made", EARLY_ORIGINS},
    [XB_EXTENT_SESSION] = {"the devices are opened before a plan is made", EARLY_ORIGINS},
    [XB_EXTENT_START] = {"it is chosen before any file is read", "as a flag or a variable"},
};

/* `widest` is the most that a value from there can apply to. */
static const struct {
    const char *name;
    enum xb_setting_extent widest;
} origins[] = {
    [XB_ORIGIN_DEFAULT] = {NULL, XB_EXTENT_START},
    [XB_ORIGIN_PRESET] = {"a preset", XB_EXTENT_RUN},
    [XB_ORIGIN_PROFILE] = {"a profile", XB_EXTENT_SESSION},
    [XB_ORIGIN_PROFILE_SECTION] = {"a preset's section", XB_EXTENT_RUN},
    [XB_ORIGIN_PLAN] = {"a plan", XB_EXTENT_RUN},
    [XB_ORIGIN_ENVIRONMENT] = {NULL, XB_EXTENT_START},
    [XB_ORIGIN_FLAG] = {NULL, XB_EXTENT_START},
    [XB_ORIGIN_TEST] = {"a test", XB_EXTENT_TEST},
};

bool xb_setting_may_come_from(const char *key, enum xb_origin origin)
{
    const struct xb_setting_row *row = xb_setting_find(key);

    return row && row->extent <= origins[origin].widest;
}

xb_status xb_settings_check_reach(const struct xb_setting_row *row, const char *name,
                                  enum xb_origin origin, xb_error *error)
{
    if (row->extent <= origins[origin].widest)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT, "%s cannot be set in %s: %s", name, origins[origin].name,
                 extents[row->extent].why);
    xb_error_hint(error, "give it %s", extents[row->extent].where);
    return XB_ERROR_INPUT;
}
