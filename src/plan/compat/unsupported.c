#include "plan/compat/unsupported.h"

#include <string.h>

static const struct {
    char letter;
    const char *description;
} executors[] = {
    {'F', "storage I/O"},
};

static const struct {
    const char *name;
    const char *needs;
} presets[] = {
    {"nvme", "storage transfers"},
};

const char *xb_unsupported_executor(char letter)
{
    for (size_t e = 0; e < XB_COUNT(executors); e++)
        if (xb_typed_fold(letter) == xb_typed_fold(executors[e].letter))
            return executors[e].description;
    return NULL;
}

const char *xb_unsupported_preset(const char *name)
{
    for (size_t p = 0; p < XB_COUNT(presets); p++)
        if (strcmp(name, presets[p].name) == 0)
            return presets[p].needs;
    return NULL;
}
