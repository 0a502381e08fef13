/*
 * The schema of a result: a table for each struct, with a row for each stored field. The rows, in
 * result/schema/, drive writing JSON, reading it, finding a value by its path, and packing for
 * another rank. A member without a row is neither saved nor sent.
 *
 * To add a field, add the member and a row such as {XB_SAME(retries)}, and publish its key in
 * docs/result.schema.json. The order of the rows is the order of the JSON keys.
 */
#ifndef XB_RESULT_SCHEMA_H
#define XB_RESULT_SCHEMA_H

#include <jansson.h>

#include "result/result.h"

/* The type of a member, or of each item of a list. The row macros take it from the C type. */
enum xb_schema_type {
    XB_SCHEMA_NO_MEMBER, /* the row has only hooks, or marks derived keys */
    XB_SCHEMA_BOOL,
    XB_SCHEMA_SIGNED,
    XB_SCHEMA_UNSIGNED, /* enumerations too */
    XB_SCHEMA_REAL,
    XB_SCHEMA_TEXT,  /* const char * */
    XB_SCHEMA_CHARS, /* char[]; longer text is cut to fit */
    XB_SCHEMA_MEMORY,
    XB_SCHEMA_EXECUTOR,
    XB_SCHEMA_NOTES,
    XB_SCHEMA_OPTIONS, /* the union in a struct xb_transfer */
    XB_SCHEMA_RECORD   /* any other type: the row's `fields` must describe it */
};

enum xb_schema_shape {
    XB_SCHEMA_SINGLE,
    XB_SCHEMA_OPTIONAL, /* a pointer to one record, or NULL */
    XB_SCHEMA_LIST,     /* a pointer to items in an arena */
    XB_SCHEMA_ARRAY     /* items inside the struct */
};

/* What null, or a missing key, stands for. NULL text and NaN are always written as null. */
enum xb_null_rule {
    XB_NULL_READS_ZERO,     /* 0, false or "", which are written as they are */
    XB_NULL_READS_NEGATIVE, /* -1, which is written as it is */
    XB_NULL_IS_ZERO,        /* 0, the first word, a NULL pointer or an empty char[] */
    XB_NULL_IS_NEGATIVE,    /* -1 */
    XB_NULL_IS_NAN,
    XB_NULL_REFUSED
};

/* Groups of keys that are worked out from the stored ones. report/json/derived.c makes them. */
enum xb_derived {
    XB_DERIVED_COMPLETE = 1,
    XB_DERIVED_VIEW,
    XB_DERIVED_ADVICE,
    XB_DERIVED_UNVERIFIED,
    XB_DERIVED_FLEET,
    XB_DERIVED_LAST_COSTLY = XB_DERIVED_FLEET, /* those above read all the tests or all the ranks */
    XB_DERIVED_GPU_PEAKS,
    XB_DERIVED_LINK_PEAK,
    XB_DERIVED_HOST,
    XB_DERIVED_SPREAD,
    XB_DERIVED_PERCENTILES,
    XB_DERIVED_TRANSFER_PEAK,
    XB_DERIVED_REQUEST_RATE,
    XB_DERIVED_DISTRIBUTION
};

struct xb_schema_cursor;

/* A row. A table ends with {0}. */
struct xb_schema_field {
    /* NULL if the field is sent but not saved. With "", a record's keys join its parent's. */
    const char *key;
    size_t offset;
    size_t size; /* of the value, or of one item */
    enum xb_schema_type type;
    enum xb_schema_shape shape;
    enum xb_null_rule null; /* of the value, or of each item */
    enum xb_derived derived;
    const struct xb_schema_field *fields; /* of a record */
    const char *const *words;             /* that stand for an integer's values; NULL ends them */
    const char *(*word)(size_t value);    /* the same as a function; NULL past the last */
    uint64_t max;                         /* of an integer that is read; 0 for all that fits */
    size_t max_items;                     /* of a list that is read; 0 for any number */
    size_t count_offset;                  /* of the member that counts a list's items */
    size_t count_size;                    /* 0 if the `length` hook counts them */
    bool is_read_first;                   /* the checks of rows above it need it */
    bool is_alias;                        /* another row sends this member */

    /* Optional hooks. Only `length` and `locate` bear on packing. */
    bool (*when)(const struct xb_schema_cursor *at);     /* false: null is written */
    size_t (*length)(const struct xb_schema_cursor *at); /* a list is read only with this length */
    void *(*locate)(const struct xb_schema_cursor *at);  /* a value or item that `offset` misses */
    json_t *(*write)(const struct xb_schema_cursor *at); /* replaces writing by type */
    void (*read)(const struct xb_schema_cursor *at);     /* replaces reading by type */
    void (*check)(const struct xb_schema_cursor *at);    /* after a value, or each item, is read */
};

/* The starts of rows. Define XB_RECORD as the struct that the table describes. */
#define XB_FIELD(name, member) XB_ROW_OF(name, member, XB_MEMBER(member))
#define XB_SAME(member) XB_FIELD(#member, member)
#define XB_SENT(member) XB_FIELD(NULL, member)
#define XB_OPTIONAL(name, member)                                                                  \
    XB_ROW_OF(name, member, *XB_MEMBER(member)), .shape = XB_SCHEMA_OPTIONAL
/* These two are followed by XB_COUNTED_BY or a `length` hook. */
#define XB_LIST(name, member) XB_ROW_OF(name, member, *XB_MEMBER(member)), .shape = XB_SCHEMA_LIST
#define XB_ARRAY(name, member)                                                                     \
    XB_ROW_OF(name, member, *XB_MEMBER(member)), .shape = XB_SCHEMA_ARRAY,                         \
                                                 .max_items = XB_COUNT(XB_MEMBER(member))
#define XB_COUNTED_BY(member)                                                                      \
    .count_offset = offsetof(XB_RECORD, member), .count_size = sizeof XB_MEMBER(member)
/* A JSON object that holds some members of the same struct. */
#define XB_GROUP(name, table) .key = (name), .type = XB_SCHEMA_RECORD, .fields = (table)
#define XB_DERIVED(group) .key = "", .derived = XB_DERIVED_##group

#define XB_MEMBER(member) (((XB_RECORD *)0)->member)
/* clang-format off */
#define XB_ROW_OF(name, member, value)                                                             \
    .key = (name), .offset = offsetof(XB_RECORD, member), .size = sizeof(__typeof__(value)),       \
    .type = _Generic((value),                                                                      \
        bool: XB_SCHEMA_BOOL,                                                                      \
        int: XB_SCHEMA_SIGNED,                                                                     \
        int64_t: XB_SCHEMA_SIGNED,                                                                 \
        uint8_t: XB_SCHEMA_UNSIGNED,                                                               \
        uint32_t: XB_SCHEMA_UNSIGNED,                                                              \
        uint64_t: XB_SCHEMA_UNSIGNED,                                                              \
        float: XB_SCHEMA_REAL,                                                                     \
        double: XB_SCHEMA_REAL,                                                                    \
        const char *: XB_SCHEMA_TEXT,                                                              \
        char *: _Generic(&(value), char **: XB_SCHEMA_TEXT, default: XB_SCHEMA_CHARS),             \
        struct xb_memory: XB_SCHEMA_MEMORY,                                                        \
        struct xb_executor: XB_SCHEMA_EXECUTOR,                                                    \
        struct xb_notes: XB_SCHEMA_NOTES,                                                          \
        union xb_op_options: XB_SCHEMA_OPTIONS,                                                    \
        default: XB_SCHEMA_RECORD)
/* clang-format on */

/* The tables that other files need. Each describes the struct of its name. */
extern const struct xb_schema_field xb_result_fields[], xb_machine_fields[], xb_test_fields[],
    xb_transfer_fields[], xb_measure_fields[], xb_summary_fields[], xb_health_fields[],
    xb_soak_report_fields[], xb_setting_fields[], xb_parameter_fields[], xb_identity_fields[],
    xb_link_port_fields[], xb_hop_fields[], xb_condition_fields[], xb_server_fields[],
    xb_reading_fields[], xb_card_fields[], xb_finding_fields[], xb_member_fields[],
    xb_fleet_path_fields[], xb_storage_fields[], xb_storage_result_fields[], xb_network_fields[];
/* The members of a struct xb_health_report that only a fleet has. */
extern const struct xb_schema_field xb_fleet_fields[];

/* One pass over a result. */
struct xb_schema_walk {
    struct xb_result *result; /* while it is being read, as much as there is so far */
    /* For writing: makes an object of the keys that at->field->derived names. */
    json_t *(*derive)(const struct xb_schema_cursor *at);
    /* For reading. The first fault stays here and ends the walk. */
    struct xb_json_file *file;
    xb_status status;
    xb_error *error;
};

/* A field or an item of a list, and the way to it. */
struct xb_schema_cursor {
    struct xb_schema_walk *walk;
    const struct xb_schema_cursor *parent; /* the record or list that holds it; NULL at the root */
    const struct xb_schema_field *field;
    const char *key; /* NULL for an item */
    size_t index;    /* of an item */
    void *record;    /* the struct that has the field */
    void *member;    /* the field's member, or the item */
    json_t *value;   /* for reading; NULL if it is null or missing */
};

static inline bool xb_schema_is_row(const struct xb_schema_field *field)
{
    return field->key || field->type != XB_SCHEMA_NO_MEMBER;
}

static inline bool xb_schema_is_pointer(const struct xb_schema_field *field)
{
    return field->shape == XB_SCHEMA_OPTIONAL || field->shape == XB_SCHEMA_LIST;
}

/* Whether the row gives a key of its own in JSON. */
static inline bool xb_schema_has_key(const struct xb_schema_field *field)
{
    return field->key && field->key[0] && (field->write || field->type != XB_SCHEMA_NO_MEMBER);
}

/* Whether the row is a record whose keys join its parent's. */
static inline bool xb_schema_is_inline(const struct xb_schema_field *field)
{
    return field->key && !field->key[0] && field->fields;
}

/* These step into a field of `record`, and into an item of a field. */
struct xb_schema_cursor xb_schema_enter(const struct xb_schema_cursor *object,
                                        const struct xb_schema_field *field, void *record);
struct xb_schema_cursor xb_schema_item(const struct xb_schema_cursor *list, size_t index);
/* These step only through the JSON that is being read. The cursor has no field and no member. */
struct xb_schema_cursor xb_schema_key(const struct xb_schema_cursor *object, const char *key);
struct xb_schema_cursor xb_schema_index(const struct xb_schema_cursor *list, size_t index);

/* The field's value or first item, through its pointer if it has one. */
void *xb_schema_target(const struct xb_schema_cursor *at);
size_t xb_schema_count(const struct xb_schema_cursor *list);

/* Integers of any width. The first extends no sign. */
uint64_t xb_schema_get(const void *member, size_t size);
void xb_schema_set(void *member, size_t size, uint64_t value);

/* The word for a value of the field; NULL past the last, and if the field has no words. */
const char *xb_schema_word(const struct xb_schema_field *field, size_t value);

/*
 * Appends a record for another rank of the same release, field by field, with all that its rows
 * point to. Check bytes->failed.
 */
void xb_pack(struct xb_text *bytes, const struct xb_schema_field *fields, const void *record);

/*
 * Fills a zeroed record from those bytes. Its pointers lead into the arena, and the caller frees
 * its notes. If memory runs out, the bytes end early or a length does not fit them, it sets
 * arena->failed and returns false.
 */
bool xb_unpack(const char *bytes, size_t length, const struct xb_schema_field *fields, void *record,
               struct xb_arena *arena);

#endif
