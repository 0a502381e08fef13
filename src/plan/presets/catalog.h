/* The presets: the files of presets/, which the build embeds. */
#ifndef XB_PLAN_PRESETS_CATALOG_H
#define XB_PLAN_PRESETS_CATALOG_H

#include "plan/presets/parameters.h"

/* The build generates this table, in alphabetical order. Its last entry has no `preset`. */
extern const struct xb_plan_source xb_preset_sources[];

/* An unknown name is XB_ERROR_INPUT, with a hint only if a known one is close. */
xb_status xb_preset_source(const char *name, struct xb_plan_source *source, xb_error *error);

/* Loads a preset into the arena, and reads its declarations. */
xb_status xb_preset_load(const char *name, struct xb_arena *arena, const struct xb_yaml **root,
                         struct xb_declarations *declarations, xb_error *error);

#endif
