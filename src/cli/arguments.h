/* The command line and the environment, sorted into flags, settings and the words that remain. */
#ifndef XB_CLI_ARGUMENTS_H
#define XB_CLI_ARGUMENTS_H

#include "xferbench.h"

/* The strings are those of argv. */
struct words {
    const char **items;
    size_t count;
};

struct arguments {
    struct words words;
    struct words outputs;
    const char *format; /* NULL if not given */
    bool help;
    bool version;
    /* The first switch that a word such as "0" or "off" follows, and that word; or both NULL. */
    const char *bare_switch;
    const char *stray_value;
    /* The first flag that asks for a judgement, such as --limit-peer=300, as typed; or NULL. */
    const char *judging_flag;
    char flag_size[32];    /* what --size gave, as the setting spells it; or empty */
    xb_settings *settings; /* NULL only if memory ran out */
};

/*
 * Returns the first error, but reads on past it, so that the error can be reported in the format
 * and to the files that were asked for. Free the arguments either way.
 */
xb_status arguments_read(int argc, char **argv, struct arguments *arguments, xb_error *error);
void arguments_free(struct arguments *arguments);

/* Once the words are read: says so if a size among them has displaced that of --size. */
void arguments_note_size(const struct arguments *arguments);

/* The format of standard output. */
const char *arguments_format(const struct arguments *arguments);
/* The same, for a command that TransferBench has no layout for. */
const char *arguments_own_format(const struct arguments *arguments);

/* XB_ERROR_INPUT if there are more than `most` words. */
xb_status words_limit(struct words words, size_t most, xb_error *error);

/* Returned by value, so that it can stand in a printf argument list. */
struct flag_name {
    char text[64];
};

/* "--byte-offset", for a row of the settings table. */
struct flag_name setting_flag(size_t row);
bool setting_has_type(size_t row, const char *type);

#endif
