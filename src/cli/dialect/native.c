/* xferbench's own dialect, in which the size may stand before or after the other words. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/dialect/dialect.h"
#include "cli/help/help.h"

#define DIGITS "0123456789"

/* Where the size stands among the words of a config line, in the order that they are tried. */
enum layout { NO_SIZE, SIZE_FIRST, SIZE_LAST, LAYOUTS };

/*
 * The words begin with a name and perhaps a size, in either order. Sets the size, and leaves in
 * *arguments the words that follow those two.
 */
static xb_status take_size(xb_settings *settings, struct words words, bool size_first,
                           struct words *arguments, xb_error *error)
{
    const bool has_size = size_first || (words.count > 1 && !strchr(words.items[1], '='));
    const size_t taken = has_size ? 2 : 1;

    *arguments = (struct words){words.items + taken, words.count - taken};
    return has_size ? xb_settings_set(settings, "size", words.items[!size_first], error) : XB_OK;
}

static xb_status plan_file(const xb_session *session, xb_settings *settings, struct words words,
                           xb_plan **plan, xb_error *error)
{
    const char **items = words.items;
    const bool size_first =
        words.count > 1 &&
        (xb_is_size(items[0]) ? !xb_is_size(items[1])
                              : !names_input(session, items[0]) && names_input(session, items[1]));
    struct words arguments;

    TRY(take_size(settings, words, size_first, &arguments, error));
    return plan_from_path(session, settings, items[size_first], arguments, plan, error);
}

static bool is_advanced(const char *line)
{
    line += strspn(line, BLANKS);
    return line[0] == '-' && isdigit((unsigned char)line[1]);
}

/* A config line begins with a negative count, or with a count and a number of sub-executors. */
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

/* The layout that the user most likely meant. Its error is shown if no layout parses. */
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
    const struct words line = {words.items + (layout == SIZE_FIRST),
                               words.count - (layout != NO_SIZE)};

    if (layout != NO_SIZE)
        TRY(xb_settings_set(settings, "size", size, error));
    for (size_t w = 0; w < line.count; w++)
        if (line.items[w][strspn(line.items[w], BLANKS)])
            return plan_from_words(session, settings, line, plan, error);
    return FAIL(error, XB_ERROR_INPUT, "the config line is empty");
}

static xb_status plan_line(const xb_session *session, xb_settings *settings, struct words words,
                           xb_plan **plan, xb_error *error)
{
    char *line = join_words(words);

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

static xb_status plan_preset(const xb_session *session, xb_settings *settings, struct words words,
                             xb_plan **plan, xb_error *error)
{
    struct words arguments;
    xb_status status = take_size(settings, words, index_after_size(words) == 1, &arguments, error);

    if (status == XB_OK)
        status = xb_plan_from_preset(session, settings, preset_among(words), arguments.items,
                                     arguments.count, plan, error);
    for (size_t w = 1; status == XB_ERROR_INPUT && w < words.count; w++)
        if ((words.items[w][0] == '/' || words.items[w][0] == '.') && !xb_is_size(words.items[w]))
            hint(error, "to measure storage, give --storage-paths %s", words.items[w]);
    return status;
}

static xb_status plan_any(const xb_session *session, xb_settings *settings, struct words words,
                          xb_plan **plan, xb_error *error)
{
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

static int error_code(const xb_error *error, bool opening, const char *preset)
{
    (void)preset;
    (void)opening;
    return error->status == XB_ERROR_INPUT || error->status == XB_ERROR_UNAVAILABLE
               ? XB_OUTCOME_INVALID
               : XB_OUTCOME_FAILED;
}

/* Each outcome but XB_OUTCOME_INTERRUPTED is its own exit code. */
static int result_code(const xb_result *result, const xb_plan *plan, const char *preset)
{
    const xb_outcome outcome = xb_result_outcome(result);

    (void)plan, (void)preset;
    return outcome == XB_OUTCOME_INTERRUPTED ? XB_OUTCOME_FAILED : (int)outcome;
}

static void print_usage_and_gap(void)
{
    print_usage();
    putchar('\n');
}

const struct dialect native_dialect = {
    .name = "xferbench",
    .program_names = (const char *const[]){NULL},
    .read_arguments = read_flags_and_words,
    .make_plan = {[INPUT_PRESET] = plan_preset,
                  [INPUT_FILE] = plan_file,
                  [INPUT_LINE] = plan_line,
                  [INPUT_ANY] = plan_any},
    .text_format = "text",
    .csv_format = "csv",
    .messages = &plain_messages,
    .error_code = error_code,
    .result_code = result_code,
    .print_usage = print_usage_and_gap,
    .print_guide = print_usage,
    .print_help = print_command_help,
    .print_version = print_version,
};
