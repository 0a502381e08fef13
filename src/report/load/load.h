/*
 * Reading the JSON format back, by tables with a row for each key. A missing key is null, and an
 * unknown one is ignored. The first fault stays in the loader and ends the walk, so it is checked
 * once. Whatever a renderer indexes by is checked here.
 */
#ifndef XB_REPORT_LOAD_LOAD_H
#define XB_REPORT_LOAD_LOAD_H

#include <jansson.h>

#include "result/result.h"

struct xb_loader {
    const char *name;
    struct xb_json_file *file;
    struct xb_result *result; /* as far as it has been read */
    xb_status status;
    xb_error *error;
};

/* A value, and the way to it. */
struct xb_spot {
    struct xb_loader *loader;
    json_t *value; /* NULL if it is null or missing */
    const struct xb_spot *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
};

struct xb_field;

/* `target` is the zeroed member that the field names. */
typedef void xb_field_reader(const struct xb_spot *spot, const struct xb_field *field,
                             void *target);

/* A table of these is read in order, and ends with {0}. */
struct xb_field {
    const char *key; /* "" for the object itself, to check or complete the rows above */
    xb_field_reader *read;
    size_t offset;
    size_t size;
    uint64_t max;                 /* of a whole number or a list's length; 0 for all that fits */
    const char *const *words;     /* NULL ends them */
    const struct xb_field *inner; /* an object's table, or how to read a list's item */
    size_t count_offset;          /* of a list's length */
    size_t count_size;
};

/* The start of a row. Define XB_RECORD as the struct that the table fills. */
#define XB_FIELD(name, member, reader)                                                             \
    .key = (name), .read = xb_load_##reader, .offset = offsetof(XB_RECORD, member),                \
    .size = sizeof(__typeof__(((XB_RECORD *)0)->member))
#define XB_SAME(member, reader) XB_FIELD(#member, member, reader)
#define XB_LIST(name, member, count, item)                                                         \
    XB_FIELD(name, member, list), .inner = (item), .count_offset = offsetof(XB_RECORD, count),     \
                                  .count_size = sizeof(((XB_RECORD *)0)->count)
/* For a reader that is handed the whole struct. */
#define XB_CUSTOM(name, reader) .key = (name), .read = (reader)
#define XB_ITEM(type, reader) .read = xb_load_##reader, .size = sizeof(type)

/* Null leaves the member zeroed, except as stated. */
xb_field_reader xb_load_flag;      /* bool */
xb_field_reader xb_load_whole;     /* any integer; not negative */
xb_field_reader xb_load_index;     /* int; -1 for null */
xb_field_reader xb_load_figure;    /* double; NaN for null */
xb_field_reader xb_load_known;     /* double or float */
xb_field_reader xb_load_text;      /* const char * */
xb_field_reader xb_load_name;      /* const char *; "" for null */
xb_field_reader xb_load_chars;     /* char[], cut to fit */
xb_field_reader xb_load_word;      /* an enumeration, by `words` */
xb_field_reader xb_load_bits;      /* unsigned, from a list of `words`; others are ignored */
xb_field_reader xb_load_object;    /* a struct, by `inner`; null is like {} */
xb_field_reader xb_load_list;      /* a pointer into the arena */
xb_field_reader xb_load_notes;     /* struct xb_notes */
xb_field_reader xb_load_verdict;   /* enum xb_verdict */
xb_field_reader xb_load_outcome;   /* xb_outcome; it must be there */
xb_field_reader xb_load_memory;    /* struct xb_memory; it must be there */
xb_field_reader xb_load_executor;  /* struct xb_executor; it must be there */
xb_field_reader xb_load_node;      /* int: the index of one of the machine's nodes */
xb_field_reader xb_load_gpu;       /* int: the index of one of its GPUs */
xb_field_reader xb_load_rank;      /* int: one of its ranks; 0 for null */
xb_field_reader xb_load_throttles; /* uint32_t */

/* The parts of a result. */
xb_field_reader xb_load_machine;     /* struct xb_machine * */
xb_field_reader xb_load_measure;     /* struct xb_measure, from some keys of an object */
xb_field_reader xb_load_summary;     /* struct xb_summary */
xb_field_reader xb_load_transfer;    /* struct xb_transfer_result */
xb_field_reader xb_load_test;        /* struct xb_test_result */
xb_field_reader xb_load_view;        /* struct xb_view */
xb_field_reader xb_load_cell;        /* struct xb_cell */
xb_field_reader xb_load_settings;    /* as XB_SETTINGS says */
xb_field_reader xb_load_options;     /* struct xb_transfer, whose op is set */
xb_field_reader xb_load_health;      /* struct xb_health_report * */
xb_field_reader xb_load_soak;        /* struct xb_soak_report * */
xb_field_reader xb_load_soak_series; /* struct xb_soak_series * */

/* size_t: the index of one of the tests, once they have been read. */
xb_field_reader xb_load_test_index;

#define XB_SETTINGS(member, count)                                                                 \
    XB_SAME(member, settings), .count_offset = offsetof(XB_RECORD, count)

static inline bool xb_loading(const struct xb_spot *spot)
{
    return spot->loader->status == XB_OK && !spot->loader->result->arena.failed;
}

struct xb_spot xb_spot_member(const struct xb_spot *object, const char *key);
struct xb_spot xb_spot_item(const struct xb_spot *list, size_t index);

/* Records a fault as "file: tests[2].name: cause", unless there is one already. */
void xb_spot_refuse(const struct xb_spot *spot, const char *format, ...) XB_PRINTF(2, 3);

/* Each gives NULL or 0 for null, and for a fault, which it records. */
const char *xb_spot_text(const struct xb_spot *spot);
size_t xb_spot_length(const struct xb_spot *list, uint64_t max);

void xb_load_fields(const struct xb_spot *object, const struct xb_field *fields, void *record);

/* How many GPUs, or else nodes, a rank has. 0 if there is no such rank. */
int xb_device_count(const struct xb_machine *machine, int rank, bool of_gpus);

/* Reads a list into room for `max` items, and returns how many it had. */
size_t xb_load_items(const struct xb_spot *list, const struct xb_field *item, void *items,
                     size_t max);

/* A list of exactly `count` items, in the arena. NULL for null. */
void *xb_load_exactly(const struct xb_spot *list, const struct xb_field *item, size_t count);

#endif
