#include "result/pack.h"

#include <string.h>

#define CARRY(parcel, items, count) ((items) = xb_carry(parcel, items, count, sizeof *(items)))
#define CARRY_STRING(parcel, text) ((text) = xb_carry_string(parcel, text))

static void carry_in_place(struct xb_parcel *parcel, void *data, size_t bytes)
{
    if (!parcel->arena) {
        xb_text_append(&parcel->text, data, bytes);
    } else if (bytes <= (size_t)(parcel->end - parcel->next) && !parcel->arena->failed) {
        memcpy(data, parcel->next, bytes);
        parcel->next += bytes;
    } else {
        memset(data, 0, bytes);
        parcel->arena->failed = true;
    }
}

/* A pointer of another process says only that there is something. */
void *xb_carry(struct xb_parcel *parcel, const void *items, size_t count, size_t item_size)
{
    void *place =
        items && parcel->arena ? xb_arena_alloc(parcel->arena, count, item_size) : (void *)items;

    if (place)
        carry_in_place(parcel, place, count * item_size);
    return place;
}

const char *xb_carry_string(struct xb_parcel *parcel, const char *text)
{
    size_t size = text && !parcel->arena ? strlen(text) + 1 : 0;

    carry_in_place(parcel, &size, sizeof size);
    return size > 0 ? xb_carry(parcel, text ? text : "", size, 1) : NULL;
}

void xb_carry_notes(struct xb_parcel *parcel, struct xb_notes *notes)
{
    size_t count = notes->count;

    carry_in_place(parcel, &count, sizeof count);
    if (parcel->arena)
        *notes = (struct xb_notes){0};
    for (size_t n = 0; n < count; n++) {
        const char *note = xb_carry_string(parcel, parcel->arena ? NULL : notes->items[n]);

        if (parcel->arena && note)
            xb_note(notes, "%s", note);
    }
}

static void carry_measure(struct xb_parcel *parcel, struct xb_measure *measure)
{
    CARRY(parcel, measure->samples_ns, measure->sample_count);
    CARRY(parcel, measure->samples_bytes, measure->sample_count);
}

static void carry_transfer(struct xb_parcel *parcel, struct xb_transfer_result *row)
{
    row->transfer.cell = NULL;
    row->transfer.left_out = NULL;
    carry_measure(parcel, &row->measure);
    carry_measure(parcel, &row->busy);
    CARRY_STRING(parcel, row->kernel);
    CARRY(parcel, row->units, row->unit_count);
    CARRY(parcel, row->placements, row->placement_count);
    CARRY(parcel, row->sub_executor_records, row->transfer.sub_executors);
    CARRY(parcel, row->runs, row->run_count);
    for (size_t s = 0; s < XB_MAX_STEPS; s++)
        CARRY_STRING(parcel, row->step_names[s]);
}

static void carry_terms(struct xb_parcel *parcel, struct xb_test_result *test)
{
    struct xb_cell *cells = xb_carry(parcel, test->cells, test->cell_count, sizeof *cells);

    for (size_t c = 0; cells && c < test->cell_count; c++) {
        CARRY_STRING(parcel, cells[c].row);
        CARRY_STRING(parcel, cells[c].column);
        CARRY_STRING(parcel, cells[c].group);
        CARRY_STRING(parcel, cells[c].note);
        CARRY_STRING(parcel, cells[c].left_out);
    }

    struct xb_setting_record *records =
        xb_carry(parcel, test->settings, test->setting_count, sizeof *records);

    for (size_t s = 0; records && s < test->setting_count; s++) {
        CARRY_STRING(parcel, records[s].key);
        CARRY_STRING(parcel, records[s].value);
        CARRY_STRING(parcel, records[s].type);
        CARRY_STRING(parcel, records[s].source);
    }
    test->cells = cells;
    test->settings = records;
}

void xb_carry_test(struct xb_parcel *parcel, struct xb_test_result *test)
{
    carry_in_place(parcel, test, sizeof *test);
    xb_carry_notes(parcel, &test->notes);
    CARRY_STRING(parcel, test->name);
    CARRY_STRING(parcel, test->group);
    CARRY_STRING(parcel, test->echo);
    CARRY_STRING(parcel, test->reason);
    CARRY(parcel, test->transfers, test->transfer_count);
    for (size_t t = 0; test->transfers && t < test->transfer_count; t++)
        carry_transfer(parcel, &test->transfers[t]);
    CARRY(parcel, test->executors, test->executor_count);
    for (size_t e = 0; test->executors && e < test->executor_count; e++)
        carry_measure(parcel, &test->executors[e].measure);
    carry_measure(parcel, &test->combined);
    carry_measure(parcel, &test->aggregate);
    CARRY(parcel, test->gpu_states, test->gpu_state_count);
    CARRY(parcel, test->probes, test->probe_count);
    carry_terms(parcel, test);
}
