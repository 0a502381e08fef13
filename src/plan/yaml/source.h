/* The slips that pasting and word processors put into YAML: mending them, or naming them. */
#ifndef XB_PLAN_YAML_SOURCE_H
#define XB_PLAN_YAML_SOURCE_H

#include <yaml.h>

#include "base/error.h"
#include "base/text.h"

/*
 * Appends `text` with look-alike blanks, dashes and quotes made ASCII wherever they stand for
 * YAML's own punctuation. Values keep their text, and every character keeps its line.
 */
void xb_yaml_mend(const char *text, struct xb_text *mended);

/* Describes why the parser of `text` failed. */
xb_status xb_yaml_explain(const yaml_parser_t *parser, const char *name, const char *text,
                          xb_error *error);

#endif
