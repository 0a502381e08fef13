/* What a setting is: a row that declares it, and a type that reads and spells its values. */
#ifndef XB_SETTINGS_TYPES_H
#define XB_SETTINGS_TYPES_H

#include "base/arena.h"
#include "base/number.h"
#include "base/text.h"
#include "model/ops.h"

/* A name for a value. A list of words ends with {0}, and a value's first name is canonical. */
struct xb_setting_word {
    const char *name;
    int64_t value;
};

/* The smallest part of a run that a setting can apply to, which limits where it may be given. */
enum xb_setting_extent {
    XB_EXTENT_TEST,    /* it may be given anywhere */
    XB_EXTENT_RUN,     /* anywhere but in a test */
    XB_EXTENT_OUTPUTS, /* as a flag, as a variable or in a profile's general section */
    XB_EXTENT_SESSION, /* the same as for the outputs, but for another reason */
    XB_EXTENT_START    /* only as a flag or a variable */
};

/* The comment on each type, below, says which of the row's constraints that type enforces. */
struct xb_setting_row {
    const char *key;
    const char *variable;
    const char *alias;      /* a second variable, or NULL */
    const char *alias_only; /* for an alias that other programs use: the one value that counts */
    const struct xb_setting_type *type;
    size_t offset;       /* of its field, in whichever struct the row's table describes */
    const char *initial; /* canonical; "" if the setting may be unset */
    int64_t min;
    int64_t max;
    int64_t multiple; /* 0 for any */
    const struct xb_setting_word *words;
    const char *values; /* the constraints in words */
    const char *group;
    const char *help;
    const char *placeholder; /* for the value in help, such as "GB/s"; NULL for the type's */
    unsigned needs;          /* enum xb_feature */
    enum xb_setting_extent extent;
    bool asks_for_verdict; /* it has no effect unless the run is judged; see settings/judging.h */
    bool is_reference;     /* it says what the run is held to, and so turns `judge` on */
};

/* Parts of a row. */
#define XB_ROW_SWITCH .type = &xb_type_switch, .values = "on or off (1 or 0)"
#define XB_ROW_INTEGER(low, high)                                                                  \
    .type = &xb_type_integer, .min = low, .max = high, .values = #low " to " #high
/* clang-format off */
#define XB_ROW_WORDS(...) .words = (const struct xb_setting_word[]){__VA_ARGS__, {0}}
/* clang-format on */

/* These are both settings and options of a transfer. */
#define XB_ROW_REQUEST_BYTES                                                                       \
    .type = &xb_type_size, .min = XB_IO_ALIGNMENT, .max = XB_MAX_REQUEST_BYTES,                    \
    .multiple = XB_IO_ALIGNMENT, .values = "a size that is a multiple of 4K, from 4K to 1G"
#define XB_ROW_IO_ORDER                                                                            \
    .type = &xb_type_choice,                                                                       \
    XB_ROW_WORDS({"sequential", XB_IO_SEQUENTIAL}, {"random", XB_IO_RANDOM}),                      \
    .values = "sequential or random"

union xb_setting_data {
    bool flag;
    int64_t integer;
    double real;
    const char *text;
    struct xb_integer_list list;
    struct xb_partner partner;
};

/* A value's pointers are static, or point into the arena that it was read into. */
struct xb_setting_value {
    union xb_setting_data data;
    const char *text; /* canonical */
};

struct xb_setting_type {
    const char *name; /* as XB_SETTING_TYPE */
    size_t field_size;
    union xb_setting_data unset;
    /* `text` is trimmed and not empty, and is not kept. The error says only what is wrong. */
    xb_status (*read)(const struct xb_setting_row *row, const char *text, struct xb_arena *arena,
                      union xb_setting_data *data, xb_error *error);
    void (*print)(const struct xb_setting_row *row, const union xb_setting_data *data,
                  struct xb_text *text);
    /* Copies what a field points to into the arena. NULL for a type that owns no memory. */
    void (*adopt)(void *field, struct xb_arena *arena);
    const char *placeholder; /* NULL unless all rows of the type have one unit */
};

/* bool. */
extern const struct xb_setting_type xb_type_switch;
/* A switch that lets data be destroyed, so that only "1" and "on" turn it on. */
extern const struct xb_setting_type xb_type_permission;
/* int64_t: min, max, multiple; a word is legal whatever its value. */
extern const struct xb_setting_type xb_type_integer;
extern const struct xb_setting_type xb_type_size;
/* double: above min, and at most max; 0 if unset. A percent may end in "%". */
extern const struct xb_setting_type xb_type_number;
extern const struct xb_setting_type xb_type_percent;
/* double: a number of seconds, which may be written with s, m, h or d after it. */
extern const struct xb_setting_type xb_type_duration;
/*
 * int64_t: one of the words. A numbered choice also takes a word's value, and a signed choice takes
 * any number whose sign is a word's value.
 */
extern const struct xb_setting_type xb_type_choice;
extern const struct xb_setting_type xb_type_numbered_choice;
extern const struct xb_setting_type xb_type_signed_choice;
/* const char *: the name of one of the words. */
extern const struct xb_setting_type xb_type_name;
/* const char *: any text. */
extern const struct xb_setting_type xb_type_text;
/* const char *: an even number of hex digits, at most max. */
extern const struct xb_setting_type xb_type_hex;
/* struct xb_integer_list: each item from min to max. */
extern const struct xb_setting_type xb_type_list;
/* struct xb_integer_list: max percentages that total 100. */
extern const struct xb_setting_type xb_type_percentages;

/*
 * Reads `text`, ignoring blanks around it. An error starts with `name`, and gives the text and the
 * legal values.
 */
xb_status xb_setting_read(const struct xb_setting_row *row, const char *name, const char *text,
                          struct xb_arena *arena, struct xb_setting_value *value, xb_error *error);

/* Reads the value of a switch. For any other text it returns false, and leaves *on unchanged. */
bool xb_parse_switch(const char *text, bool *on);

/* Writes the value to the row's field of `object`. */
void xb_setting_store(const struct xb_setting_row *row, const struct xb_setting_value *value,
                      void *object);

/* Makes the row's field of `object` independent of its old arena. Check arena->failed. */
void xb_setting_adopt(const struct xb_setting_row *row, void *object, struct xb_arena *arena);

#endif
