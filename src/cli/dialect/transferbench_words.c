#include "cli/dialect/transferbench_words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/messages.h"

/* One script takes a line with "sum" for an executor's row. The other words mean failure. */
static const struct {
    const char *words;
    const char *instead; /* or NULL */
} triggers[] = {
    {"No such file or directory", "it is not there"},
    {"sum", NULL},
    {"[error]", NULL},
    {"test fail ", NULL},
    {"test error ", NULL},
    {"abort", NULL},
    {"traceback", NULL},
    {"no such file", NULL},
    {"fatal", NULL},
};

/* Returns how many bytes of the text it has dealt with. */
static size_t write_start(FILE *stream, const char *text)
{
    for (size_t t = 0; t < COUNT(triggers); t++) {
        const size_t length = strlen(triggers[t].words);

        if (strncasecmp(text, triggers[t].words, length) != 0)
            continue;
        if (triggers[t].instead) {
            fputs(triggers[t].instead, stream);
            return length;
        }
        fprintf(stream, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    fputc(*text, stream);
    return 1;
}

char *without_triggers(const char *text)
{
    char *changed = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&changed, &size);

    if (!stream)
        return NULL;
    while (*text)
        text += write_start(stream, text);
    if (fclose(stream) == 0)
        return changed;
    free(changed);
    return NULL;
}
