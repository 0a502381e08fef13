/* Messages to the user, and what the terminal can show. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "cli/cli.h"

#define ERASE_TO_END "\033[K"

const struct message_style plain_messages = {"xferbench: ", "note: ", .positions_first = true};

/* There is one standard error, so this state belongs to the process. */
static bool progress_is_shown;
static const struct message_style *style = &plain_messages;
static bool on_stdout;
static bool is_quiet;

void messages_choose(const struct message_style *chosen, bool use_stdout)
{
    style = chosen;
    on_stdout = use_stdout;
}

bool messages_are_on_stdout(void)
{
    return on_stdout;
}

void messages_quieten(void)
{
    is_quiet = true;
}

void describe(xb_error *error, xb_status status, const char *format, ...)
{
    va_list args;

    *error = (xb_error){.status = status};
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
}

void hint(xb_error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->hint, sizeof error->hint, format, args);
    va_end(args);
}

static void write_escaped(FILE *stream, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        mbstate_t state = {0};
        wchar_t character;
        size_t length = mbrtowc(&character, text, left, &state);

        if (length <= left && iswprint((wint_t)character)) {
            fwrite(text, 1, length, stream);
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
        text += length;
        left -= length;
    }
}

PRINTF(3, 0)
static void write_line(const char *tag, bool is_warning, const char *format, va_list args)
{
    char *(*filter)(const char *) = is_warning ? style->filter_warning : NULL;
    char *text = NULL;
    const bool composed = vasprintf(&text, format, args) >= 0;
    char *filtered = composed && filter ? filter(text) : NULL;
    const char *shown = composed && !filter ? text : filtered;
    const bool is_diverted =
        is_warning && shown && style->is_for_stderr && style->is_for_stderr(shown);
    FILE *stream = on_stdout && !is_diverted && !ferror(stdout) ? stdout : stderr;

    /* Where both streams go to one place, the line must not land within another. */
    if (is_diverted)
        fflush(stdout);
    hide_progress();
    fputs(tag, stream);
    write_escaped(stream, shown ? shown : "a message was lost for want of memory");
    fputc('\n', stream);
    fflush(stream);
    free(filtered);
    if (composed)
        free(text);
}

void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (style)
        write_line("", false, format, args);
    va_end(args);
}

void say_failure(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (style)
        write_line(style->error_tag, false, format, args);
    va_end(args);
}

void say_warning(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (style && !is_quiet)
        write_line(style->warning_tag, true, format, args);
    va_end(args);
}

void say_progress(const char *format, ...)
{
    va_list args;

    if (!style || is_quiet)
        return;
    /* Where both streams go to one place, the line must not land within another. */
    fflush(stdout);
    hide_progress();
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
}

void say_error(const xb_error *error)
{
    if (style && style->positions_first && error->has_position)
        say("%s", error->message);
    else
        say_failure("%s", error->message);
    if (error->hint[0])
        say("hint: %s", error->hint);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && value[0];
}

/*
 * A launcher gives even a single process a pseudo-terminal, wherever its own output goes. The
 * exception is srun --pty, which connects the user's.
 */
static bool is_terminal(int descriptor)
{
    const bool is_launched = is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMI_SIZE") ||
                             (is_set("SLURM_STEP_NUM_TASKS") && !is_set("SLURM_PTY_PORT"));

    return !is_launched && isatty(descriptor);
}

/* NO_COLOR does not turn the bars off, because they are plain characters. */
unsigned terminal_report_flags(void)
{
    const char *term = getenv("TERM");
    const char *force = getenv("FORCE_COLOR");
    const bool forced = force && force[0] && strcmp(force, "0") != 0;

    if (!forced && !is_terminal(STDOUT_FILENO))
        return 0;
    if (is_set("NO_COLOR") || (!forced && (!term || strcmp(term, "dumb") == 0)))
        return XB_REPORT_BARS;
    return XB_REPORT_BARS | XB_REPORT_COLOUR;
}

bool terminal_shows_progress(void)
{
    const char *term = getenv("TERM");

    return !is_quiet && is_terminal(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
}

void show_progress(const char *text)
{
    struct winsize size = {0};
    /* A line that wrapped could not be erased. */
    const int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;

    fprintf(stderr, "\r%.*s" ERASE_TO_END, width - 1, text);
    fflush(stderr);
    progress_is_shown = true;
}

void hide_progress(void)
{
    if (!progress_is_shown)
        return;
    fputs("\r" ERASE_TO_END, stderr);
    fflush(stderr);
    progress_is_shown = false;
}
