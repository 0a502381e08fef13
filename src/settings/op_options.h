/* The options of each op, which are the keys of a YAML transfer and of a saved one. */
#ifndef XB_SETTINGS_OP_OPTIONS_H
#define XB_SETTINGS_OP_OPTIONS_H

#include "model/transfer.h"
#include "settings/types.h"

/* The rows have offsets into union xb_op_options, and no environment variable. */
struct xb_option_table {
    const struct xb_setting_row *rows;
    size_t count;
};

struct xb_option_table xb_options_of(enum xb_op op);

/* Sets the op, and its options to their defaults. */
xb_status xb_transfer_set_op(struct xb_transfer *transfer, enum xb_op op, xb_error *error);

/* Reads `text` into the row's option. The error has no position. */
xb_status xb_transfer_set_option(struct xb_transfer *transfer, const struct xb_setting_row *row,
                                 const char *text, xb_error *error);

/* Appends the option's canonical text; nothing if it has no default and is not set. */
void xb_print_option(struct xb_text *text, const struct xb_transfer *transfer,
                     const struct xb_setting_row *row);

/* Appends the options in the form "laps=10 partner=G1". */
void xb_print_options(struct xb_text *text, const struct xb_transfer *transfer, bool with_defaults);

/* The values of a collective's `operation`. */
extern const struct xb_setting_word xb_collective_words[];

#endif
