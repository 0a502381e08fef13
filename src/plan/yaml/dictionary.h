/* Finding a thing by its name, among any number of them. */
#ifndef XB_PLAN_YAML_DICTIONARY_H
#define XB_PLAN_YAML_DICTIONARY_H

#include "base/arena.h"

/* Starts zeroed. It keeps copies of the names, and does not own the things. */
struct xb_dictionary {
    void *tree;
    struct xb_arena arena;
};

/* NULL if there is none. */
const void *xb_dictionary_find(const struct xb_dictionary *dictionary, const char *name);
/* Replaces any thing of that name. False if memory ran out. */
bool xb_dictionary_put(struct xb_dictionary *dictionary, const char *name, const void *item);
void xb_dictionary_free(struct xb_dictionary *dictionary);

#endif
