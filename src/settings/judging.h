/* The settings that a run is held to: the limits, the baseline and min_gpus. */
#ifndef XB_SETTINGS_JUDGING_H
#define XB_SETTINGS_JUDGING_H

#include "settings/settings.h"

/*
 * Whether a limit, the baseline, min_gpus or `judge` was given for this particular run. A value in
 * a profile's general section is site-wide and does not count, and in some dialects neither does a
 * variable. Turning `judge` off cancels the values of a lower origin.
 */
bool xb_settings_demand(const struct xb_settings *settings, const char *key);

/* The user's name for a rate limit or baseline that the settings demand, or NULL. */
const char *xb_demanded_reference(const struct xb_settings *settings);

/*
 * Turns `judge` on if a limit or baseline is demanded, and then sets *implied. It is XB_ERROR_INPUT
 * if the same origin also turned `judge` off.
 */
xb_status xb_settings_imply_judge(struct xb_settings *settings, bool *implied, xb_error *error);

/*
 * A saved result is not judged again, so this is XB_ERROR_INPUT if the settings demand a verdict.
 * A variable is allowed if it still has the value that the run had, as listed in `saved`.
 */
xb_status xb_settings_refuse_judging(const struct xb_settings *settings,
                                     const struct xb_setting_record *saved, size_t saved_count,
                                     xb_error *error);

/* For a run that is not judged: notes each value that was given, but is not demanded. */
void xb_settings_note_unjudged(const struct xb_settings *settings, struct xb_notes *notes);

#endif
