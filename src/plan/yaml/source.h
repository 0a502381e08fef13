/* The text that libyaml parses: preparing pasted text for it, and explaining its errors. */
#ifndef XB_PLAN_YAML_SOURCE_H
#define XB_PLAN_YAML_SOURCE_H

#include <yaml.h>

#include "base/error.h"
#include "base/text.h"

/*
 * Appends `text` with look-alike blanks, dashes and quotes made ASCII where they stand for YAML's
 * own punctuation. Values keep their text, and each visible character its line and column.
 */
void xb_yaml_normalize(const char *text, struct xb_text *normalized);

/* Sets the error for a failed parser of `text`, which is `typed` normalised. Returns its status. */
xb_status xb_yaml_explain(const yaml_parser_t *parser, const char *name, const char *typed,
                          const char *text, xb_error *error);

#endif
