/* Single values: numbers, text, words and the names of devices. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/throttle.h"
#include "report/load/load.h"

/* Adding one compares it with all the others. */
#define MAX_NOTES 10000

/* Far beyond any time or rate, and low enough that sums and squares stay finite. */
#define MAX_FIGURE 1e30

#define MAX_INDEX_DIGITS 9

void xb_load_flag(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    if (spot->value && !json_is_boolean(spot->value))
        xb_spot_refuse(spot, "expected true or false");
    *(bool *)target = json_is_true(spot->value);
}

/* Tools that rewrite JSON may spell 5 as 5.0. */
static uint64_t whole_of(const struct xb_spot *spot, uint64_t max)
{
    const double real = json_number_value(spot->value);

    if (!spot->value)
        return 0;
    if (json_is_number(spot->value) && real >= 0 && real < 0x1p64 && real == floor(real)) {
        const uint64_t whole = json_is_integer(spot->value)
                                   ? (uint64_t)json_integer_value(spot->value)
                                   : (uint64_t)real;

        if (whole <= max)
            return whole;
    }
    xb_spot_refuse(spot, "expected a whole number from 0 to %" PRIu64, max);
    return 0;
}

void xb_load_whole(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    if (field->size == sizeof(uint8_t))
        *(uint8_t *)target = (uint8_t)whole_of(spot, UINT8_MAX);
    else if (field->size == sizeof(uint32_t))
        *(uint32_t *)target = (uint32_t)whole_of(spot, field->max > 0 ? field->max : INT32_MAX);
    else
        *(uint64_t *)target = whole_of(spot, field->max > 0 ? field->max : UINT64_MAX);
}

void xb_load_index(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const bool is_none = !spot->value || json_number_value(spot->value) == -1;

    (void)field;
    *(int *)target = is_none ? -1 : (int)whole_of(spot, INT32_MAX - 1);
}

static double real_of(const struct xb_spot *spot, double otherwise)
{
    if (json_is_number(spot->value) && fabs(json_number_value(spot->value)) <= MAX_FIGURE)
        return json_number_value(spot->value);
    if (spot->value)
        xb_spot_refuse(spot, "expected a number of at most %g", MAX_FIGURE);
    return otherwise;
}

void xb_load_figure(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    *(double *)target = real_of(spot, NAN);
}

void xb_load_known(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    if (field->size == sizeof(float))
        *(float *)target = (float)real_of(spot, 0);
    else
        *(double *)target = real_of(spot, 0);
}

void xb_load_text(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    (void)field;
    *(const char **)target = xb_arena_string(&spot->loader->result->arena, xb_spot_text(spot));
}

void xb_load_name(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    xb_load_text(spot, field, target);
    if (!*(const char **)target)
        *(const char **)target = "";
}

void xb_load_chars(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const char *text = xb_spot_text(spot);

    xb_format(target, field->size, "%s", text ? text : "");
}

static int place_of(const char *const *words, const char *word)
{
    for (int w = 0; word && words[w]; w++)
        if (strcmp(words[w], word) == 0)
            return w;
    return -1;
}

void xb_load_word(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const char *word = xb_spot_text(spot);
    const int place = place_of(field->words, word);
    struct xb_text known = {0};

    *(int *)target = XB_GREATER(place, 0);
    /* A later release may know more kinds. */
    if (!word || place >= 0 || strcmp(field->words[0], "unknown") == 0)
        return;
    for (size_t w = 0; field->words[w]; w++)
        xb_text_printf(&known, "%s%s", w > 0 ? ", " : "", field->words[w]);
    xb_spot_refuse(spot, "'%.60s' is not one of %s", word, xb_text_string(&known));
    xb_text_free(&known);
}

void xb_load_bits(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    for (size_t i = 0; i < xb_spot_length(spot, SIZE_MAX); i++) {
        const struct xb_spot item = xb_spot_item(spot, i);
        const int place = place_of(field->words, xb_spot_text(&item));

        if (place >= 0)
            *(unsigned *)target |= 1u << place;
    }
}

void xb_load_throttles(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_text name = {0};

    (void)field;
    for (size_t i = 0; i < xb_spot_length(spot, SIZE_MAX); i++) {
        const struct xb_spot item = xb_spot_item(spot, i);
        const char *word = xb_spot_text(&item);

        for (uint32_t bit = 1; word && bit <= XB_THROTTLE_DISPLAY_CLOCKS; bit <<= 1) {
            xb_text_clear(&name);
            xb_print_throttles(&name, bit);
            if (strcmp(word, xb_text_string(&name)) == 0)
                *(uint32_t *)target |= bit;
        }
    }
    spot->loader->result->arena.failed |= name.failed;
    xb_text_free(&name);
}

void xb_load_notes(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_notes *notes = target;

    (void)field;
    for (size_t i = 0; i < xb_spot_length(spot, MAX_NOTES); i++) {
        const struct xb_spot item = xb_spot_item(spot, i);
        const char *text = xb_spot_text(&item);

        if (text)
            xb_note(notes, "%s", text);
    }
    spot->loader->result->arena.failed |= notes->failed;
}

void xb_load_verdict(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    bool verified;

    xb_load_flag(spot, field, &verified);
    if (spot->value)
        *(enum xb_verdict *)target = verified ? XB_VERIFIED : XB_WRONG;
}

void xb_load_outcome(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const char *words[XB_OUTCOME_INTERRUPTED + 2] = {NULL};

    (void)field;
    for (int outcome = 0; outcome <= XB_OUTCOME_INTERRUPTED; outcome++)
        words[outcome] = xb_outcome_name((xb_outcome)outcome);
    if (!spot->value)
        xb_spot_refuse(spot, "it is missing");
    xb_load_word(spot, &(struct xb_field){.words = words}, target);
}

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *scan_index(const char *text, int *index)
{
    const size_t digits = strspn(text, "0123456789");

    if (digits == 0 || digits > MAX_INDEX_DIGITS)
        return NULL;
    *index = (int)strtol(text, NULL, 10);
    return text + digits;
}

void xb_load_memory(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_memory *memory = target;
    const char *text = xb_spot_text(spot);
    const char *rest = text && xb_memory_kind_from_letter(text[0], &memory->kind)
                           ? scan_index(text + 1, &memory->index)
                           : NULL;

    (void)field;
    if (!rest || rest[0])
        xb_spot_refuse(spot, "expected a memory, such as \"G0\"");
}

void xb_load_executor(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_executor *executor = target;
    const char *text = xb_spot_text(spot);
    const char *rest = text && xb_executor_kind_from_letter(text[0], &executor->kind)
                           ? scan_index(text + 1, &executor->index)
                           : NULL;

    (void)field;
    executor->sub_index = XB_NO_SUB_INDEX;
    if (rest && rest[0] == '.')
        rest = scan_index(rest + 1, &executor->sub_index);
    if (!rest || rest[0])
        xb_spot_refuse(spot, "expected an executor, such as \"D0\"");
}

static int device_of(const struct xb_spot *spot, const char *what, int count)
{
    const int index = (int)whole_of(spot, INT32_MAX);

    if (index < count)
        return index;
    xb_spot_refuse(spot, "the machine has no %s %d", what, index);
    return 0;
}

void xb_load_node(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_machine *machine = spot->loader->result->machine;

    (void)field;
    *(int *)target = device_of(spot, "node", machine ? machine->node_count : 0);
}

void xb_load_gpu(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_machine *machine = spot->loader->result->machine;

    (void)field;
    *(int *)target = device_of(spot, "GPU", machine ? machine->gpus.count : 0);
}

void xb_load_rank(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_machine *machine = spot->loader->result->machine;

    (void)field;
    *(int *)target = device_of(spot, "rank", machine ? XB_GREATER(machine->rank_count, 1) : 1);
}

int xb_device_count(const struct xb_machine *machine, int rank, bool of_gpus)
{
    if (machine && rank == 0)
        return of_gpus ? machine->gpus.count : machine->node_count;
    if (!machine || rank >= machine->rank_count)
        return 0;
    return of_gpus ? machine->ranks[rank].gpu_count : machine->ranks[rank].node_count;
}
