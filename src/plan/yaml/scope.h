/* The variables that "${name}" can stand for at one entry of a plan. */
#ifndef XB_PLAN_YAML_SCOPE_H
#define XB_PLAN_YAML_SCOPE_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A list of variables, innermost first. A field is a variable of its own, named "pair.src". */
struct xb_scope {
    const struct xb_scope *outer; /* NULL for the outermost */
    const char *name;
    const char *value;
    bool *used; /* is set when the variable is looked up; may be NULL */
};

/* The value of the innermost variable of that name, or NULL. */
static inline const char *xb_scope_find(const struct xb_scope *scope, const char *name)
{
    while (scope && strcmp(scope->name, name) != 0)
        scope = scope->outer;
    if (scope && scope->used)
        *scope->used = true;
    return scope ? scope->value : NULL;
}

#endif
