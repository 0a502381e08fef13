/*
 * The `parameters` and `arguments` of a YAML plan. A parameter is checked like a setting, and its
 * value is kept as text for "${name}" to stand for.
 */
#ifndef XB_PLAN_PRESETS_PARAMETERS_H
#define XB_PLAN_PRESETS_PARAMETERS_H

#include "plan/yaml/document.h"
#include "plan/yaml/reader.h"
#include "plan/yaml/scope.h"
#include "settings/guess.h"
#include "settings/types.h"

/* An entry of presets/shared/parameters.yaml, which a declaration names with `like`. */
struct xb_shared_parameter {
    const char *name;
    const char *text; /* its declaration, in YAML */
};

/* The build generates this table. It ends with an entry that has no name. */
extern const struct xb_shared_parameter xb_shared_parameters[];

struct xb_parameter_kind {
    const char *name;
    const struct xb_setting_type *item; /* reads the value, or each item of it */
    bool is_list;
    const char *noun; /* describes the legal values in help: "a whole number" */
};

struct xb_parameter {
    /* The row's type reads one item. Its words are the declaration's `choices` or `words`. */
    struct xb_setting_row row;
    const struct xb_parameter_kind *kind;
    double least; /* inclusive bounds for the type `number`; other types use the row's */
    double most;
    enum xb_device_class device;  /* what it is the index of, which must exist if given; or 0 */
    const char *const *variables; /* ends with NULL */
    const char *unsupported;      /* why only the default value is supported; or NULL */
    const char *ignored;          /* why the parameter has no effect; or NULL */
};

/* Sets *value to the canonical spelling, in the arena. An error starts with `name`. */
xb_status xb_parameter_read(const struct xb_parameter *parameter, const char *name,
                            const char *text, struct xb_arena *arena, const char **value,
                            xb_error *error);

/* Reads one entry of `parameters`. The result points into the document and the arena. */
xb_status xb_declaration_read(const struct xb_yaml *name, const struct xb_yaml *entry,
                              struct xb_arena *arena, struct xb_parameter *parameter,
                              xb_error *error);

/* All that a plan declares under `parameters` and `arguments`. */
struct xb_declarations {
    const struct xb_parameter *parameters;
    size_t count;
    const size_t *positional; /* indices of parameters */
    size_t positional_count;
};

/* The result points into the document and the arena. Errors have a position. */
xb_status xb_declarations_read(const struct xb_yaml *root, struct xb_arena *arena,
                               struct xb_declarations *declarations, xb_error *error);

/* Finds a parameter by its name or a variable, ignoring case and '-' against '_'; or NULL. */
const struct xb_parameter *xb_declarations_find(const struct xb_declarations *declarations,
                                                const char *word);

/* The hint for an unknown key: a parameter, unless a setting fits better. */
struct xb_guess xb_declarations_guess(const struct xb_declarations *declarations, const char *word,
                                      enum xb_key_style style);

/* "a2a [SIZE [SUB_EXECUTORS]] [NAME=VALUE...]". NULL if memory ran out. */
const char *xb_declarations_usage(const struct xb_declarations *declarations, const char *name,
                                  struct xb_arena *arena);

/*
 * Reads the declarations under `root`, and gives each parameter its value: the default, then the
 * profile's section for the preset, then its variable, then an argument. Also applies the settings
 * of that section to plan->settings. Fills plan->parameters, and sets *scope to the parameters, in
 * the plan's arena; NULL if there are none.
 */
xb_status xb_parameters_bind(const struct xb_yaml *root, const struct xb_plan_source *source,
                             const struct xb_machine *machine, struct xb_plan *plan,
                             const struct xb_scope **scope, xb_error *error);

#endif
