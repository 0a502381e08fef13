/* What the settings remember besides their values. Private to them, profiles and parameters. */
#ifndef XB_SETTINGS_PROVENANCE_H
#define XB_SETTINGS_PROVENANCE_H

#include "settings/settings.h"
#include "settings/table.h"

struct xb_settings_entry {
    const char *text; /* canonical */
    const char *source;
    enum xb_origin origin;
};

/* A line of a profile's section for a preset. It has been checked, and waits for that preset. */
struct xb_section_entry {
    const char *preset;
    const char *key; /* as the parameter or the setting spells it */
    const char *value;
    const char *source;
    bool is_parameter;
};

struct xb_settings_provenance {
    /* Replaced values stay in it too: xb_settings_get's text must last as long as the handle. */
    struct xb_arena arena;
    struct xb_notes variable_notes;
    bool reads_environment;
    const struct xb_section_entry *section_entries;
    size_t section_entry_count;
    struct xb_settings_entry entries[]; /* one a row */
};

static inline struct xb_settings_entry *xb_settings_entry(const struct xb_settings *settings,
                                                          const struct xb_setting_row *row)
{
    return &settings->provenance->entries[row - xb_setting_rows];
}

/* How messages name a setting: by its variable or flag if that gave it, otherwise by its key. */
const char *xb_settings_label(const struct xb_setting_row *row, enum xb_origin origin,
                              const char *source);

/*
 * Takes a value that was read into the provenance's arena, unless a higher origin has given one.
 * `source` is static or lies in that arena.
 */
void xb_settings_accept(struct xb_settings *settings, const struct xb_setting_row *row,
                        const struct xb_setting_value *value, enum xb_origin origin,
                        const char *source);

/* Refuses, with the reason, a setting that could not act from this origin. */
xb_status xb_settings_check_reach(const struct xb_setting_row *row, const char *name,
                                  enum xb_origin origin, xb_error *error);

/* Keeps a deep copy in place of those that it had. Check the provenance's arena. */
void xb_settings_keep_sections(struct xb_settings *settings, const struct xb_section_entry *entries,
                               size_t count);

/*
 * The value of a parameter's variable, which is then not noted as unknown or idle. NULL if it is
 * unset or blank, or if these settings have not read the environment.
 */
const char *xb_settings_claim_variable(struct xb_settings *settings, const char *variable);

#endif
