#include "analysis/views/device_order.h"

#include <ctype.h>
#include <stdlib.h>

struct place {
    unsigned long rank;
    unsigned long index;
    size_t number; /* before sorting */
    struct xb_band band;
};

static bool read_label(const char *label, struct place *place)
{
    char *end;

    if (label[0] != 'R' || !isdigit((unsigned char)label[1]))
        return false;
    place->rank = strtoul(label + 1, &end, 10);
    if (!isupper((unsigned char)end[0]) || !isdigit((unsigned char)end[1]))
        return false;
    place->index = strtoul(end + 1, &end, 10);
    return *end == '\0';
}

static int by_device(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;

    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

bool xb_order_devices(struct xb_band *bands, size_t band_count, struct xb_key *keys,
                      size_t key_count, struct xb_arena *arena)
{
    struct place tried;

    for (size_t b = 0; b < band_count; b++)
        if (!read_label(bands[b].label, &tried))
            return true;

    struct place *places = xb_arena_alloc(arena, band_count, sizeof *places);
    size_t *numbers = xb_arena_alloc(arena, band_count, sizeof *numbers);

    if (!places || !numbers)
        return false;
    for (size_t b = 0; b < band_count; b++) {
        places[b] = (struct place){.number = b, .band = bands[b]};
        read_label(bands[b].label, &places[b]);
    }
    qsort(places, band_count, sizeof *places, by_device);
    for (size_t b = 0; b < band_count; b++) {
        bands[b] = places[b].band;
        numbers[places[b].number] = b;
    }
    for (size_t k = 0; k < key_count; k++)
        keys[k].number = numbers[keys[k].number];
    return true;
}
