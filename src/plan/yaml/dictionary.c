#include "plan/yaml/dictionary.h"

#include <search.h>
#include <string.h>

struct record {
    const char *name;
    const void *item;
};

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct record *)a)->name, ((const struct record *)b)->name);
}

const void *xb_dictionary_find(const struct xb_dictionary *dictionary, const char *name)
{
    struct record *const *found = tfind(&(struct record){.name = name}, &dictionary->tree, compare);

    return found ? (*found)->item : NULL;
}

bool xb_dictionary_put(struct xb_dictionary *dictionary, const char *name, const void *item)
{
    const struct record named = {.name = xb_arena_string(&dictionary->arena, name)};
    const struct record *record = xb_arena_copy(&dictionary->arena, &named, 1, sizeof named);
    struct record **found =
        named.name && record ? tsearch(record, &dictionary->tree, compare) : NULL;

    if (found)
        (*found)->item = item;
    return found != NULL;
}

static void leave_to_arena(void *record)
{
    (void)record;
}

void xb_dictionary_free(struct xb_dictionary *dictionary)
{
    tdestroy(dictionary->tree, leave_to_arena);
    xb_arena_free(&dictionary->arena);
}
