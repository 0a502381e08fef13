/* Describing failures, and every message to the user. */
#ifndef XB_CLI_MESSAGES_H
#define XB_CLI_MESSAGES_H

#include "xferbench.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(text, first) __attribute__((format(printf, text, first)))

void describe(xb_error *error, xb_status status, const char *format, ...) PRINTF(3, 4);
void hint(xb_error *error, const char *format, ...) PRINTF(2, 3);

/* Sets the error and yields its status. Macros, so that the analyser sees which status it is. */
#define FAIL(error, status, ...) (describe(error, status, __VA_ARGS__), (status))
#define OUT_OF_MEMORY(error) FAIL(error, XB_ERROR_MEMORY, "out of host memory")

enum message_style {
    MESSAGES_PLAIN,            /* on standard error */
    MESSAGES_TAGGED,           /* the same, but after [ERROR] or [WARN], as TransferBench's are */
    MESSAGES_TAGGED_IN_REPORT, /* those, on standard output */
    MESSAGES_NONE              /* another rank says them */
};

void messages_choose(enum message_style chosen);

/* Writes one line, in place of any progress. Control characters and stray bytes are spelled out. */
void say(const char *format, ...) PRINTF(1, 2);
void say_warning(const char *format, ...) PRINTF(1, 2);
void say_failure(const char *format, ...) PRINTF(1, 2);
void say_error(const xb_error *error);

/* Shows a line of ASCII on a terminal, until the next message or hide_progress. */
void show_progress(const char *text);
void hide_progress(void);

/* Whether `typed` is `known` with a slip of one or two neighbouring letters, in any case. */
bool is_typo_for(const char *typed, const char *known);

#endif
