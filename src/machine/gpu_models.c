#include "machine/gpu_models.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "machine/peaks.h"

/* Data sheets round a memory's peak, and variants of one model differ a little in their clocks. */
static const double MEMORY_TOLERANCE = 0.08;

static const struct xb_gpu_model models[] = {
#include "machine/gpu_models.def"
};

/* Moves *text to its next word, and returns that word's length, which is 0 at the end. */
static size_t next_word(const char **text)
{
    size_t length = 0;

    while (**text && !isalnum((unsigned char)**text))
        ++*text;
    while (isalnum((unsigned char)(*text)[length]))
        length++;
    return length;
}

static bool has_word(const char *name, const char *word, size_t length)
{
    for (size_t own; (own = next_word(&name)) > 0; name += own)
        if (own == length && strncasecmp(name, word, length) == 0)
            return true;
    return false;
}

static bool matches(const struct xb_gpu_model *model, const struct xb_gpu *gpu)
{
    const char *word = model->words;

    for (size_t length; (length = next_word(&word)) > 0; word += length)
        if (!has_word(gpu->name, word, length))
            return false;
    return !model->needs_memory_peak ||
           fabs(xb_reported_memory_peak(gpu) / model->memory_gb_per_s - 1) < MEMORY_TOLERANCE;
}

const struct xb_gpu_model *xb_gpu_model_of(const struct xb_gpu *gpu)
{
    /* A clock without a count of beats marks an integrated GPU, or a partition in a saved result.
     */
    if (gpu->is_partition || (gpu->memory_clock_khz > 0 && gpu->memory_beats == 0))
        return NULL;
    for (size_t m = 0; m < XB_COUNT(models); m++)
        if (matches(&models[m], gpu))
            return &models[m];
    return NULL;
}

/* Such a name ends in the size of the share and its series, as "A10-8Q" does. */
bool xb_is_vgpu(const struct xb_gpu *gpu)
{
    const char *dash = strrchr(gpu->name, '-');
    const size_t digits = dash ? strspn(dash + 1, "0123456789") : 0;

    return digits > 0 && strlen(dash) == digits + 2 && strchr("ABCQ", dash[digits + 1]);
}

const struct xb_gpu_model *xb_gpu_model_at(size_t index)
{
    return index < XB_COUNT(models) ? &models[index] : NULL;
}
