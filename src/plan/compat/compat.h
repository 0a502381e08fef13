/* Applying a dialect to presets, and reading variables as TransferBench does. */
#ifndef XB_PLAN_COMPAT_COMPAT_H
#define XB_PLAN_COMPAT_COMPAT_H

#include "plan/plan.h"
#include "settings/types.h"

/* ---- Presets. The calls that take a plan do nothing unless it was made from a preset. ---- */

/* Applies the dialect's defaults to the preset's parameters, before any is given a value. */
void xb_dialect_default_parameters(const struct xb_plan *plan, struct xb_setting_record *parameters,
                                   size_t count);
/* Applies its other defaults, which replace the preset's own settings. */
xb_status xb_dialect_default_settings(struct xb_plan *plan, xb_error *error);

/*
 * Translates the dialect's old names, memory letters and lists of routes. Call it once every value
 * is given.
 */
xb_status xb_dialect_translate_parameters(struct xb_plan *plan,
                                          struct xb_setting_record *parameters, size_t count,
                                          xb_error *error);

/* Whether a parameter that the preset itself ignores acts in the dialect's layout. */
bool xb_dialect_shows_parameter(const struct xb_plan *plan, const char *key);

/* Whether the dialect fails the preset when one of its transfers has no peer access. */
bool xb_dialect_needs_peer_access(const struct xb_plan *plan);

/* Refuses a finished plan that the dialect's preset would fail on, or has no table for. */
xb_status xb_dialect_check_plan(const struct xb_machine *machine, const struct xb_plan *plan,
                                xb_error *error);

/* ---- Variables ---- */

struct xb_parameter;

/*
 * Claims one of a parameter's variables, and returns the text to read for it. NULL if it is unset,
 * or does not act in the plan's dialect, which a note then says; or if the plan's arena has failed.
 */
const char *xb_parameter_variable(struct xb_plan *plan, const struct xb_parameter *parameter,
                                  const char *variable);

/*
 * Reads the variable of a plan's parameter, and withdraws any note that it is unknown or has no
 * effect. NULL if it is unset or blank, or if these settings have not read the environment.
 */
const char *xb_settings_claim_variable(struct xb_settings *settings, const char *variable);

/* Whether TB_FORCE_SINGLE_POD is on, for what is not a preset and so has no such parameter. */
bool xb_forces_one_pod(const struct xb_settings *settings);

/* Adds the notes on variables: those that were read leniently, and those that cannot act. */
void xb_note_variables(const struct xb_settings *settings, const struct xb_gpu_set *gpus,
                       struct xb_notes *notes);

struct xb_lenient {
    char text[24];
};

/*
 * The integer that TransferBench would take a refused value for. The text is empty if TransferBench
 * reads no integer from this variable, or if the value is an integer already.
 */
struct xb_lenient xb_read_leniently(const struct xb_setting_row *row, const char *variable,
                                    const char *text);

#define XB_LENIENCY_NOTE "%s is not a whole number, and is read as %s"

#endif
