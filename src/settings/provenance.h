/* Where each setting came from. Only code that reads or writes settings includes this. */
#ifndef XB_SETTINGS_PROVENANCE_H
#define XB_SETTINGS_PROVENANCE_H

#include "settings/settings.h"
#include "settings/table.h"

struct xb_settings_entry {
    const char *text; /* canonical */
    const char *source;
    enum xb_origin origin;
};

/* A checked line of a profile's section, which is applied when a plan is made from its preset. */
struct xb_section_entry {
    const char *preset;
    const char *key; /* as the parameter or the setting spells it */
    const char *value;
    const char *source;
    bool is_parameter;
};

/* A note from reading the environment. The list and its strings lie in the provenance's arena. */
struct xb_variable_note {
    struct xb_variable_note *next;
    const char *variable;
    const char *text;
    bool is_withdrawn; /* the plan has a parameter that reads the variable */
};

struct xb_settings_provenance {
    /* Replaced values stay here, since xb_settings_get's text must last as long as the handle. */
    struct xb_arena arena;
    struct xb_variable_note *variable_notes;
    bool reads_environment;
    const struct xb_section_entry *section_entries;
    size_t section_entry_count;
    struct xb_settings_entry entries[]; /* one for each row of the table */
};

static inline struct xb_settings_entry *xb_settings_entry(const struct xb_settings *settings,
                                                          const struct xb_setting_row *row)
{
    return &settings->provenance->entries[row - xb_setting_rows];
}

/* How messages name a setting: by the variable or flag that gave it, and otherwise by its key. */
const char *xb_settings_label(const struct xb_settings *settings, const char *key);

/*
 * Stores a value that was read into the provenance's arena, unless a higher origin has given one.
 * `source` must be static or lie in that arena.
 */
void xb_settings_accept(struct xb_settings *settings, const struct xb_setting_row *row,
                        const struct xb_setting_value *value, enum xb_origin origin,
                        const char *source);

/* Refuses, with the reason, a setting that could not act from this origin. */
xb_status xb_settings_check_origin(const struct xb_setting_row *row, const char *name,
                                   enum xb_origin origin, xb_error *error);

/* Replaces the section entries with a deep copy. A failure sets the arena's `failed`. */
void xb_settings_keep_sections(struct xb_settings *settings, const struct xb_section_entry *entries,
                               size_t count);

/* Appends a note. `variable` is copied, and `text` must lie in the arena. Check the arena after. */
void xb_variable_note_add(struct xb_variable_note **list, struct xb_arena *arena,
                          const char *variable, const char *text);

#endif
