#include "cli/plans.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/dialect/transferbench.h"
#include "cli/dialect/transferbench_plans.h"
#include "cli/messages.h"
#include "cli/signals.h"
#include "cli/typo_hints.h"

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"

/* The ways to read the words of a line, in the order that they are tried. */
enum layout { NO_SIZE, SIZE_FIRST, SIZE_LAST, LAYOUTS };

bool names_input(const xb_session *session, const char *word)
{
    if (strcmp(word, "-") == 0)
        return true;
    return session ? xb_session_finds_file(session, word) : access(word, F_OK) == 0;
}

bool has_line_marks(const char *word)
{
    return strpbrk(word, BLANKS) || strstr(word, "->");
}

xb_status plan_path(const xb_session *session, const xb_settings *settings, const char *path,
                    struct words arguments, xb_plan **plan, xb_error *error)
{
    /* Nothing would break the read, and the input may never come. */
    if (signals_caught() && strcmp(path, "-") == 0)
        return FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    return xb_plan_from_file(session, settings, path, arguments.items, arguments.count, plan,
                             error);
}

/*
 * For words that begin with a name and perhaps a size, in either order: sets the size, and gives
 * the words that follow.
 */
static xb_status take_size(xb_settings *settings, struct words words, bool size_first,
                           struct words *arguments, xb_error *error)
{
    const bool has_size = size_first || (words.count > 1 && !strchr(words.items[1], '='));
    const size_t taken = has_size ? 2 : 1;

    *arguments = (struct words){words.items + taken, words.count - taken};
    return has_size ? xb_settings_set(settings, "size", words.items[!size_first], error) : XB_OK;
}

xb_status plan_file(const xb_session *session, xb_settings *settings, struct words words,
                    xb_plan **plan, xb_error *error)
{
    if (in_dialect(settings))
        return dialect_plan_named(session, settings, words, plan, error);

    const char **items = words.items;
    const bool size_first =
        words.count > 1 &&
        (xb_is_size(items[0]) ? !xb_is_size(items[1])
                              : !names_input(session, items[0]) && names_input(session, items[1]));
    struct words arguments;
    const xb_status status = take_size(settings, words, size_first, &arguments, error);

    if (status != XB_OK)
        return status;
    return plan_path(session, settings, items[size_first], arguments, plan, error);
}

char *join_words(const char **items, size_t count)
{
    size_t size = 1;

    for (size_t w = 0; w < count; w++)
        size += strlen(items[w]) + 1;

    char *line = calloc(size, 1);
    char *end = line;

    for (size_t w = 0; line && w < count; w++)
        end = stpcpy(stpcpy(end, w > 0 ? " " : ""), items[w]);
    return line;
}

static bool is_advanced(const char *line)
{
    line += strspn(line, BLANKS);
    return line[0] == '-' && isdigit((unsigned char)line[1]);
}

/* With a negative count, or with a count and a number of sub-executors. */
static bool begins_like_line(const char *text)
{
    const char *count = text + strspn(text, BLANKS);
    const char *gap = count + strspn(count, DIGITS);
    const char *next = gap + strspn(gap, BLANKS);

    return is_advanced(text) || (gap > count && next > gap && isdigit((unsigned char)*next));
}

static bool first_looks_like_size(const char *first, const char *line)
{
    const bool has_unit = xb_is_size(first) && first[strspn(first, DIGITS BLANKS)] != '\0';

    return has_unit || (!has_line_marks(first) && !is_advanced(first) &&
                        begins_like_line(line + strlen(first)));
}

/* Only an advanced line ends in a number of its own. */
static bool last_looks_like_size(struct words words, const char *line)
{
    const char *last = words.items[words.count - 1];
    const char *before = words.items[words.count - 2];

    if (has_line_marks(last) && !xb_is_size(last))
        return false;
    if (words.count == 2 && begins_like_line(before))
        return true;
    return isdigit((unsigned char)last[0]) &&
           (is_advanced(line) ? strchr(before, ')') != NULL : words.count > 2);
}

/* What the user most likely meant, and so whose error is shown if no reading parses. */
static enum layout plausible_layout(struct words words, const char *line)
{
    if (words.count < 2)
        return NO_SIZE;
    if (first_looks_like_size(words.items[0], line))
        return SIZE_FIRST;
    return last_looks_like_size(words, line) ? SIZE_LAST : NO_SIZE;
}

static xb_status try_layout(const xb_session *session, xb_settings *settings, struct words words,
                            enum layout layout, xb_plan **plan, xb_error *error)
{
    const char *size = words.items[layout == SIZE_LAST ? words.count - 1 : 0];
    xb_status status = layout == NO_SIZE ? XB_OK : xb_settings_set(settings, "size", size, error);

    if (status != XB_OK)
        return status;

    char *line =
        join_words(words.items + (layout == SIZE_FIRST), words.count - (layout != NO_SIZE));

    if (!line)
        return OUT_OF_MEMORY(error);
    if (line[strspn(line, BLANKS)] == '\0')
        status = FAIL(error, XB_ERROR_INPUT, "the config line is empty");
    else
        status = xb_plan_from_lines(session, settings, "cmdline", line, plan, error);
    free(line);
    return status;
}

xb_status plan_line(const xb_session *session, xb_settings *settings, struct words words,
                    xb_plan **plan, xb_error *error)
{
    if (in_dialect(settings))
        return dialect_plan_line(session, settings, words, plan, error);

    char *line = join_words(words.items, words.count);

    if (!line)
        return OUT_OF_MEMORY(error);

    const enum layout plausible = plausible_layout(words, line);
    /* A comment would swallow the size that follows it, and the line would parse. */
    const bool size_in_comment = plausible == SIZE_LAST &&
                                 (strchr(line, '#') || strstr(line, "//")) &&
                                 xb_is_size(words.items[words.count - 1]);
    const int layouts = words.count > 1 ? LAYOUTS : NO_SIZE + 1;

    free(line);
    if (words.count == 1 && xb_is_size(words.items[0]))
        return FAIL(error, XB_ERROR_INPUT, "there is a size, but no config line");
    for (int layout = size_in_comment ? SIZE_LAST : NO_SIZE; layout < layouts; layout++) {
        xb_error attempt;
        const xb_status status =
            try_layout(session, settings, words, (enum layout)layout, plan, &attempt);

        if (status == XB_OK)
            return XB_OK;
        if (status != XB_ERROR_INPUT || layout == (int)plausible)
            *error = attempt;
        if (status != XB_ERROR_INPUT)
            return status;
    }
    return XB_ERROR_INPUT;
}

static size_t index_after_size(struct words words)
{
    return words.count > 1 && xb_is_size(words.items[0]);
}

const char *preset_among(struct words words)
{
    for (size_t p = 0; words.count > 0 && xb_preset_name(p); p++)
        if (strcmp(words.items[index_after_size(words)], xb_preset_name(p)) == 0)
            return xb_preset_name(p);
    return NULL;
}

bool hint_at_preset(const char *word, xb_error *error)
{
    xb_preset *preset = NULL;
    xb_error near = {0};

    if (!strpbrk(word, "./"))
        xb_preset_open(word, &preset, &near);
    xb_preset_close(preset);
    if (near.hint[0])
        hint(error, "%s", near.hint);
    return near.hint[0] != '\0';
}

xb_status plan_preset(const xb_session *session, xb_settings *settings, struct words words,
                      xb_plan **plan, xb_error *error)
{
    if (in_dialect(settings))
        return dialect_plan_named(session, settings, words, plan, error);

    struct words arguments;
    const xb_status status =
        take_size(settings, words, index_after_size(words) == 1, &arguments, error);

    if (status != XB_OK)
        return status;
    return xb_plan_from_preset(session, settings, preset_among(words), arguments.items,
                               arguments.count, plan, error);
}

xb_status plan_any(const xb_session *session, xb_settings *settings, struct words words,
                   xb_plan **plan, xb_error *error)
{
    if (in_dialect(settings))
        return dialect_plan_any(session, settings, words, plan, error);

    const char *name = words.items[index_after_size(words)];
    bool is_line = words.count > 2;

    if (preset_among(words))
        return plan_preset(session, settings, words, plan, error);
    describe(error, XB_ERROR_INPUT, "'%s' is neither a preset nor a file", name);
    if (!names_input(session, name) && hint_at_preset(name, error))
        return XB_ERROR_INPUT;
    for (size_t w = 0; w < words.count && w < 2; w++) {
        /* A stray file called "1" must not turn a line's count into a path. */
        if (names_input(session, words.items[w]) && !xb_is_size(words.items[w]))
            return plan_file(session, settings, words, plan, error);
        is_line |= has_line_marks(words.items[w]) && !xb_is_size(words.items[w]);
    }
    return (is_line ? plan_line : plan_file)(session, settings, words, plan, error);
}

xb_status plan_with_hints(planner *make_plan, const xb_session *session,
                          const struct arguments *arguments, struct words words, xb_plan **plan,
                          xb_error *error)
{
    const xb_status status = make_plan(session, arguments->settings, words, plan, error);

    if (status == XB_OK)
        arguments_note_size(arguments);
    else
        hint_at_typos(arguments, error);
    return status;
}
