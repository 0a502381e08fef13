/* The settings that a run is held to: the limits, the baseline and min_gpus. */
#ifndef XB_SETTINGS_JUDGING_H
#define XB_SETTINGS_JUDGING_H

#include "settings/settings.h"

/*
 * Whether one of those, or `judge`, was given for this very run. A profile's general section holds
 * a site's values whatever is run, and so do TransferBench's own variables in its dialect. Turning
 * `judge` off lifts the values of a lower origin.
 */
bool xb_settings_demand(const struct xb_settings *settings, const char *key);

/* A limit on a rate, or a baseline, that they demand, as the user named it; or NULL. */
const char *xb_demanded_reference(const struct xb_settings *settings);

/*
 * Turns `judge` on if such a limit or baseline needs it, and sets *implied. One that was given
 * together with `judge` off is XB_ERROR_INPUT.
 */
xb_status xb_settings_imply_judge(struct xb_settings *settings, bool *implied, xb_error *error);

/*
 * For a result that is only shown again: XB_ERROR_INPUT if they demand any judgement. Variables
 * may stay as they were for the run, whose settings are `saved`.
 */
xb_status xb_settings_refuse_judging(const struct xb_settings *settings,
                                     const struct xb_setting_record *saved, size_t saved_count,
                                     xb_error *error);

/* For a run that does not judge: notes each value that was given outside a profile, and lifted. */
void xb_settings_note_unjudged(const struct xb_settings *settings, struct xb_notes *notes);

#endif
