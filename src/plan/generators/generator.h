/* Named C code that makes the tests that a matrix cannot express. */
#ifndef XB_PLAN_GENERATORS_GENERATOR_H
#define XB_PLAN_GENERATORS_GENERATOR_H

#include "plan/builder.h"
#include "plan/yaml/scope.h"

/* One `generator:` entry of a plan, for one combination of the matrices around it. */
struct xb_generation {
    struct xb_builder *builder;
    const struct xb_scope *scope; /* its inputs are the variables here; valid only in the call */
    /* The entry's position, settings, cells and limits. Its name is NULL unless the entry has one.
     */
    struct xb_test test_template;
};

struct xb_generator {
    const char *name;
    /* Adds tests to the builder. An input that is missing or wrong is XB_ERROR_INPUT, unlocated. */
    xb_status (*generate)(const struct xb_generation *generation, xb_error *error);
};

/* NULL past the last. */
const struct xb_generator *xb_generator_at(size_t index);

#endif
