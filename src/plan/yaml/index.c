#include "plan/yaml/index.h"

#include <search.h>
#include <string.h>

struct record {
    const char *name;
    const void *thing;
};

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct record *)a)->name, ((const struct record *)b)->name);
}

const void *xb_dictionary_find(const struct xb_dictionary *index, const char *name)
{
    struct record *const *found = tfind(&(struct record){.name = name}, &index->tree, compare);

    return found ? (*found)->thing : NULL;
}

bool xb_dictionary_put(struct xb_dictionary *index, const char *name, const void *thing)
{
    const struct record named = {.name = xb_arena_string(&index->arena, name)};
    const struct record *record = xb_arena_copy(&index->arena, &named, 1, sizeof named);
    struct record **found = named.name && record ? tsearch(record, &index->tree, compare) : NULL;

    if (found)
        (*found)->thing = thing;
    return found != NULL;
}

static void leave_to_arena(void *record)
{
    (void)record;
}

void xb_dictionary_free(struct xb_dictionary *index)
{
    tdestroy(index->tree, leave_to_arena);
    xb_arena_free(&index->arena);
}
