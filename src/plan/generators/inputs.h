/*
 * A generator's inputs are the variables in scope at its entry. The generator lists them in a
 * table, and xb_read_inputs fills a struct of the generator's own. Users can call generators from
 * their own plans, so every value is checked here, whatever the presets declare.
 */
#ifndef XB_PLAN_GENERATORS_INPUTS_H
#define XB_PLAN_GENERATORS_INPUTS_H

#include "plan/generators/generator.h"
#include "settings/types.h"

enum xb_input_type {
    /* These fill a bool, an enum or an integer. Each also takes the input's `words`. */
    XB_INPUT_SWITCH,
    XB_INPUT_INTEGER,       /* from `min` to `max` */
    XB_INPUT_CHOICE,        /* only the words */
    XB_INPUT_SUB_EXECUTORS, /* a count, "all" (XB_ALL_SUB_EXECUTORS) or "best" (0) */
    XB_INPUT_SIZE,
    XB_INPUT_TRANSFER_SIZE, /* a size of one or more whole words */
    XB_INPUT_HOST_MEMORY,   /* the letter of a host memory whose index is a NUMA node */
    XB_INPUT_GPU_MEMORY,
    /* This switch changes a memory that an earlier row filled: it puts F for G, and B for C. */
    XB_INPUT_FINE_GRAIN,
    /* This fills a struct xb_pair_mode. */
    XB_INPUT_PAIR_MODE,
    /* These fill a struct xb_kind_list from letters, such as "CG". */
    XB_INPUT_MEMORIES,
    XB_INPUT_EXECUTORS, /* those that stay on one rank */
    XB_INPUT_GPU_EXECUTORS,
};

/* One row of a table. The table ends with {0}. */
struct xb_generator_input {
    const char *name;
    enum xb_input_type type;
    bool is_list;     /* a comma list, which fills a struct xb_input_list */
    bool is_optional; /* if it is not given, the field keeps its value */
    size_t offset;
    size_t size; /* of the field */
    int64_t min;
    int64_t max;
    const struct xb_setting_word *words; /* matched in either case; may be NULL */
    const char *variable;                /* for letters: the presets' variable, for messages */
};

#define XB_INTO(type, field) .offset = offsetof(type, field), .size = sizeof(((type *)0)->field)

/* An input that is missing or wrong is XB_ERROR_INPUT, with a message that names it. */
xb_status xb_read_inputs(struct xb_test_builder *builder, const struct xb_generator_input *table,
                         void *object, xb_error *error);

/* Has at least one item, and lies in the builder's arena. */
struct xb_input_list {
    const struct xb_input_item {
        int64_t value;
        const char *text; /* as the user wrote it, for labels */
    } * items;
    size_t count;
};

/* Kinds of memory or of executor, in the order typed. There is at least one, and none twice. */
struct xb_kind_list {
    int items[XB_MEMORY_KINDS + 1 + XB_EXECUTOR_KINDS];
    size_t count;
};

/* How many sources and destinations each transfer of an all-to-all has. */
struct xb_pair_mode {
    uint32_t sources;
    uint32_t destinations;
};

/* Gives a copy those endpoints. All but its first destination lie where its source does. */
void xb_pair_mode_apply(struct xb_pair_mode mode, struct xb_transfer *copy);

/* Which passes a generator of pairs makes: the values of xb_pass_words. */
enum xb_passes { XB_BOTH_PASSES, XB_ONE_WAY, XB_TWO_WAY };

extern const struct xb_setting_word xb_pass_words[];

#endif
