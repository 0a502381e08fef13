#include "cli/messages.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "cli/dialect/transferbench_words.h"

#define ERASE_TO_END "\033[K"

/* There is one standard error, so these belong to the process. */
static bool progress_is_shown;
static enum message_style style;

void messages_choose(enum message_style chosen)
{
    style = chosen;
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

static void write_line(const char *lead, const char *text)
{
    FILE *stream = style == MESSAGES_TAGGED_IN_REPORT && !ferror(stdout) ? stdout : stderr;

    if (style == MESSAGES_NONE)
        return;
    hide_progress();
    fputs(lead, stream);
    write_escaped(stream, text ? text : "a message was lost for want of memory");
    fputc('\n', stream);
    fflush(stream);
}

/* To free(). NULL if memory ran out. */
PRINTF(1, 0) static char *compose(const char *format, va_list args)
{
    char *text = NULL;

    return vasprintf(&text, format, args) >= 0 ? text : NULL;
}

void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = compose(format, args);
    va_end(args);
    write_line("", text);
    free(text);
}

void say_failure(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = compose(format, args);
    va_end(args);
    write_line(style == MESSAGES_PLAIN ? "xferbench: " : "[ERROR] ", text);
    free(text);
}

void say_warning(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = compose(format, args);
    va_end(args);

    char *safe = text && style != MESSAGES_PLAIN ? without_triggers(text) : NULL;

    if (style == MESSAGES_PLAIN)
        write_line("note: ", text);
    else
        write_line("[WARN] ", safe);
    free(safe);
    free(text);
}

/* "file:line:column: cause" must start its line, for editors to follow it. */
static bool has_position(const char *message)
{
    for (const char *colon = strchr(message, ':'); colon; colon = strchr(colon + 1, ':')) {
        int length = 0;

        sscanf(colon, ":%*[0-9]:%*[0-9]:%n", &length);
        if (length > 0)
            return colon[length] == ' ';
    }
    return false;
}

void say_error(const xb_error *error)
{
    if (style == MESSAGES_PLAIN && has_position(error->message))
        say("%s", error->message);
    else
        say_failure("%s", error->message);
    if (error->hint[0])
        say("hint: %s", error->hint);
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

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool is_typo_for(const char *typed, const char *known)
{
    for (; *typed && same_letter(*typed, *known); known++)
        typed++;

    size_t typed_left = strlen(typed);
    size_t known_left = strlen(known);

    while (typed_left > 0 && known_left > 0 &&
           same_letter(typed[typed_left - 1], known[known_left - 1])) {
        typed_left--;
        known_left--;
    }
    return typed_left <= 2 && known_left <= 2;
}
