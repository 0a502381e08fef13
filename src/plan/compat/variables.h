/* TransferBench's variables: those that cannot act here, and how it reads the others. */
#ifndef XB_PLAN_COMPAT_VARIABLES_H
#define XB_PLAN_COMPAT_VARIABLES_H

#include "base/notes.h"
#include "model/gpus.h"
#include "settings/types.h"

/* How each note about a variable that cannot act begins, so that it can be found and taken back. */
#define XB_IDLE_VARIABLE "%s has no effect: "

/* The value, or NULL if it is unset or blank. */
const char *xb_variable(const char *name);

/* Each of these notes the variables of its kind that are set. */

/* Those that neither a setting nor a preset reads. */
void xb_note_foreign_variables(struct xb_notes *notes);
/* Those of every preset. */
xb_status xb_note_preset_variables(struct xb_notes *notes, xb_error *error);
/* Those of AMD's runtime, unless these GPUs use it. */
void xb_note_runtime_variables(const struct xb_gpu_set *gpus, struct xb_notes *notes);

/* Returned by value. */
struct xb_lenient {
    char text[24];
};

/*
 * For a value that the row has refused: the integer that TransferBench would take it for. Empty if
 * it reads no integer from this variable, or if the value is one already.
 */
struct xb_lenient xb_read_leniently(const struct xb_setting_row *row, const char *variable,
                                    const char *text);

void xb_note_leniency(struct xb_notes *notes, const char *variable, struct xb_lenient value);

#endif
