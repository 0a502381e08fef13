/* A map from names to pointers, of any size. */
#ifndef XB_PLAN_YAML_DICTIONARY_H
#define XB_PLAN_YAML_DICTIONARY_H

#include "base/arena.h"

/* Starts zeroed. The dictionary copies the names, and does not own the items. */
struct xb_dictionary {
    void *tree;
    struct xb_arena arena;
};

/* Returns NULL if the name is not there. */
const void *xb_dictionary_find(const struct xb_dictionary *dictionary, const char *name);
/* Replaces any earlier item of that name. False if memory ran out. */
bool xb_dictionary_put(struct xb_dictionary *dictionary, const char *name, const void *item);
void xb_dictionary_free(struct xb_dictionary *dictionary);

#endif
