#include "cli/help/catalog.h"

#include <stdlib.h>
#include <string.h>

/* `word` is what a preset gives as its question. The last row takes any other word. */
static const struct {
    const char *word;
    const char *heading;
} questions[] = {
    {"health", "Is this machine healthy?"},
    {"advice", "Why is my job slow?"},
    {"links", "How fast are the links between the host and the GPUs?"},
    {"memory", "How fast is memory?"},
    {"many", "How fast are many transfers at once?"},
    {"latency", "How long does one access or one call take?"},
    {"tuning", "Which kernel or DMA settings are fastest?"},
    {"cluster", "How fast is the network between hosts?"},
    {"", "What else is there?"},
};

static size_t question_of(const struct catalog_entry *entry)
{
    const char *word = xb_preset_describe(entry->preset, XB_PRESET_QUESTION);
    size_t q = 0;

    while (q + 1 < COUNT(questions) && strcmp(word, questions[q].word) != 0)
        q++;
    return q;
}

static int by_question_and_name(const void *a, const void *b)
{
    const struct catalog_entry *first = a;
    const struct catalog_entry *second = b;
    const int order = (int)question_of(first) - (int)question_of(second);

    return order != 0 ? order : strcmp(first->name, second->name);
}

xb_status catalog_open(const char *words, struct catalog *catalog, xb_error *error)
{
    size_t total = 0;

    while (xb_preset_name(total))
        total++;
    *catalog = (struct catalog){calloc(total + 1, sizeof *catalog->entries), 0};
    if (!catalog->entries)
        return OUT_OF_MEMORY(error);
    for (size_t p = 0; p < total; p++) {
        xb_preset *preset = NULL;

        TRY(xb_preset_open(xb_preset_name(p), &preset, error));
        if (!words || xb_preset_fits(preset, words))
            catalog->entries[catalog->count++] =
                (struct catalog_entry){.name = xb_preset_name(p), .preset = preset};
        else
            xb_preset_close(preset);
    }

    struct catalog_entry *entries = catalog->entries;

    qsort(entries, catalog->count, sizeof *entries, by_question_and_name);
    for (size_t e = 0; e < catalog->count; e++)
        if (e == 0 || question_of(&entries[e]) != question_of(&entries[e - 1]))
            entries[e].heading = questions[question_of(&entries[e])].heading;
    return XB_OK;
}

void catalog_close(struct catalog *catalog)
{
    for (size_t e = 0; e < catalog->count; e++)
        xb_preset_close(catalog->entries[e].preset);
    free(catalog->entries);
}
