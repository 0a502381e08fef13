/* Writing YAML scalars and one-line maps that the plan reader gives back unchanged. */
#ifndef XB_PLAN_YAML_EMITTER_H
#define XB_PLAN_YAML_EMITTER_H

#include "base/text.h"

/* In quotes unless it is one plain word. Each "$" is doubled, so that it starts no variable. */
void xb_emit_scalar(struct xb_text *out, const char *text);

/* The value of a top-level key in which "$" means nothing. `text` has no blanks around it. */
void xb_emit_prose(struct xb_text *out, const char *text);

/* A map in braces. Start with {.out = text}. */
struct xb_yaml_flow {
    struct xb_text *out;
    bool is_open;
};

/* The caller writes the value. */
void xb_flow_key(struct xb_yaml_flow *flow, const char *key);
/* Nothing if `text` is NULL. */
void xb_flow_scalar(struct xb_yaml_flow *flow, const char *key, const char *text);
void xb_flow_close(struct xb_yaml_flow *flow);

#endif
