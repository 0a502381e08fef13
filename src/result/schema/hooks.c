/* Hooks that the rows of several files use: sets of bits, verdicts, devices and summaries. */
#include <limits.h>
#include <string.h>

#include "model/throttle.h"
#include "result/json.h"

json_t *xb_json_position(const struct xb_schema_cursor *at)
{
    return xb_json_count(at->parent->index);
}

json_t *xb_json_bits(const struct xb_schema_cursor *at)
{
    json_t *array = json_array();

    for (unsigned bit = 0; at->field->words[bit]; bit++)
        if (*(const unsigned *)at->member & 1u << bit)
            array = xb_json_append(array, json_string(at->field->words[bit]));
    return array;
}

static bool lists_word(const struct xb_schema_cursor *list, const char *word)
{
    bool is_listed = false;

    for (size_t i = 0; i < xb_load_length(list, SIZE_MAX); i++) {
        const struct xb_schema_cursor item = xb_schema_index(list, i);
        const char *text = xb_load_text(&item);

        is_listed |= text && strcmp(text, word) == 0;
    }
    return is_listed;
}

void xb_load_bits(const struct xb_schema_cursor *at)
{
    for (unsigned bit = 0; at->field->words[bit]; bit++)
        if (lists_word(at, at->field->words[bit]))
            *(unsigned *)at->member |= 1u << bit;
}

json_t *xb_json_throttles(const struct xb_schema_cursor *at)
{
    json_t *array = json_array();
    const char *name;
    uint32_t bit;

    for (size_t t = 0; (name = xb_throttle_name(t, &bit)); t++)
        if (*(const uint32_t *)at->member & bit)
            array = xb_json_append(array, json_string(name));
    return array;
}

void xb_load_throttles(const struct xb_schema_cursor *at)
{
    const char *name;
    uint32_t bit;

    for (size_t t = 0; (name = xb_throttle_name(t, &bit)); t++)
        if (lists_word(at, name))
            *(uint32_t *)at->member |= bit;
}

json_t *xb_json_verified(const struct xb_schema_cursor *at)
{
    return xb_json_verdict(*(const enum xb_verdict *)at->member);
}

void xb_load_verified(const struct xb_schema_cursor *at)
{
    if (at->value)
        *(enum xb_verdict *)at->member = xb_load_flag(at) ? XB_VERIFIED : XB_WRONG;
}

bool xb_when_not_empty(const struct xb_schema_cursor *list)
{
    return xb_schema_count(list) > 0;
}

bool xb_when_ranked(const struct xb_schema_cursor *at)
{
    const struct xb_machine *machine = at->walk->result->machine;

    return machine && machine->rank_count > 0;
}

int xb_saved_device_count(const struct xb_schema_cursor *at, int rank, enum xb_device_class device)
{
    const struct xb_machine *machine = at->walk->result->machine;
    const bool of_gpus = device == XB_DEVICE_GPU;

    if (!of_gpus && device != XB_DEVICE_NODE)
        return INT_MAX;
    if (machine && rank == 0)
        return of_gpus ? machine->gpus.count : machine->node_count;
    if (!machine || rank >= machine->rank_count)
        return 0;
    return of_gpus ? machine->ranks[rank].gpu_count : machine->ranks[rank].node_count;
}

void xb_check_below(const struct xb_schema_cursor *at, int count, const char *noun)
{
    if (*(const int *)at->member >= count)
        xb_load_refuse(at, "the machine has no %s %d", noun, *(const int *)at->member);
}

void xb_check_rank_index(const struct xb_schema_cursor *at)
{
    xb_check_below(at, xb_when_ranked(at) ? at->walk->result->machine->rank_count : 1, "rank");
}

void xb_check_gpu_index(const struct xb_schema_cursor *at)
{
    xb_check_below(at, xb_saved_device_count(at, 0, XB_DEVICE_GPU), "GPU");
}

bool xb_when_summarised(const struct xb_schema_cursor *at)
{
    return ((const struct xb_summary *)at->member)->count > 0;
}

void xb_check_summary(const struct xb_schema_cursor *at)
{
    struct xb_summary *summary = at->member;

    if (!at->value) {
        *summary = (struct xb_summary){0};
        return;
    }
    summary->count = XB_GREATER(summary->count, 1);
    if (!(summary->median >= 0))
        xb_load_refuse(at, "expected a median that is not negative");
}
