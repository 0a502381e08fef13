/* What every part of the command uses: errors, messages, the terminal, signals and the clock. */
#ifndef XB_CLI_CLI_H
#define XB_CLI_CLI_H

#include <time.h>

#include "xferbench.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Seconds since some fixed moment. A signal handler may call it. */
static inline double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* ---- Errors and messages (messages.c) ---- */

void describe(xb_error *error, xb_status status, const char *format, ...) PRINTF(3, 4);
void hint(xb_error *error, const char *format, ...) PRINTF(2, 3);

/* Each sets the error and yields its status. They are macros so that the analyser sees which. */
#define FAIL(error, status, ...) (describe(error, status, __VA_ARGS__), (status))
#define REFUSE(error, advice, ...)                                                                 \
    (describe(error, XB_ERROR_INPUT, __VA_ARGS__), hint(error, "%s", advice), XB_ERROR_INPUT)
#define OUT_OF_MEMORY(error) FAIL(error, XB_ERROR_MEMORY, "out of host memory")

/* Returns from the caller if the call fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const xb_status tried = (call);                                                            \
        if (tried != XB_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* How a dialect writes its errors and warnings. */
struct message_style {
    const char *error_tag;
    const char *warning_tag;
    bool positions_first; /* "file:line:column: cause" goes without a tag, for editors to follow */
    /* Rewrites a warning. Returns text to free(), or NULL if memory ran out. May be NULL. */
    char *(*filter_warning)(const char *text);
    /* Whether a rewritten warning must keep off standard output. May be NULL. */
    bool (*is_for_stderr)(const char *text);
};

/* The style that messages start in, on standard error. */
extern const struct message_style plain_messages;

/* A NULL style silences all messages. */
void messages_choose(const struct message_style *chosen, bool use_stdout);
bool messages_are_on_stdout(void);
/* Silences warnings and progress, but not errors. */
void messages_quieten(void);

/* Each writes a line over any progress line. Control characters and stray bytes are escaped. */
void say(const char *format, ...) PRINTF(1, 2);
void say_warning(const char *format, ...) PRINTF(1, 2);
void say_failure(const char *format, ...) PRINTF(1, 2);
void say_error(const xb_error *error);
/* A line of progress that stays, on standard error whatever the dialect. It must be ASCII. */
void say_progress(const char *format, ...) PRINTF(1, 2);

/* ---- The terminal (messages.c) ---- */

/* XB_REPORT_COLOUR and XB_REPORT_BARS, as far as standard output should get them. */
unsigned terminal_report_flags(void);

/* Whether standard error can show a line of progress, and erase it again. */
bool terminal_shows_progress(void);

/* Shows a line of ASCII on a terminal, until the next message or hide_progress. */
void show_progress(const char *text);
void hide_progress(void);

/* ---- Signals (signals.c). The first stops the run in good order, and a second at once. ---- */

#define SIGNAL_EXIT_BASE 128

/* From now on a signal is recorded, and breaks a blocked call such as a read of standard input. */
void signals_catch(void);

/* From now on calls resume after a signal, so that a signal cannot cut a report short. */
void signals_spare_writes(void);

/*
 * Call this once everything is saved. A signal, even an earlier one, then soon ends the process,
 * because shutting a driver down and running its exit handlers may block behind a hung GPU.
 */
void signals_limit_shutdown(void);

/* Makes a signal, even an earlier one, interrupt the session. NULL detaches the session. */
void signals_interrupt(xb_session *session);

/* The first signal that came, or 0. */
int signals_caught(void);

/* A file for signals_exit_now to remove, or NULL. The text is not copied. */
void signals_remove_on_exit(const char *path);

/* Ends the process as a second signal does, with no clean-up but that of this one file. */
_Noreturn void signals_exit_now(int code);

#endif
