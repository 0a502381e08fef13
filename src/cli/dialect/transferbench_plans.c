#include "cli/dialect/transferbench_plans.h"

#include <stdlib.h>

#include "cli/dialect/transferbench.h"
#include "cli/messages.h"

static bool names_file(const xb_session *session, const char *word)
{
    return names_input(session, word) && !xb_is_size(word);
}

/* As in "dryrun 64M a2a". */
static bool size_comes_first(const xb_session *session, struct words words)
{
    return words.count > 1 && xb_is_size(words.items[0]) &&
           (preset_among(words) || names_file(session, words.items[1]));
}

xb_status dialect_plan_named(const xb_session *session, xb_settings *settings, struct words words,
                             xb_plan **plan, xb_error *error)
{
    const bool size_first = size_comes_first(session, words);
    const char *preset = preset_among(words);

    for (size_t w = 2; w < words.count; w++)
        say_warning("the argument '%s' is ignored%s", words.items[w],
                    preset ? ": a preset takes a size, and all else from variables" : "");

    const xb_status status =
        words.count > 1 ? dialect_set_size(settings, words.items[!size_first], error) : XB_OK;

    if (status != XB_OK)
        return status;
    if (preset)
        return xb_plan_from_preset(session, settings, preset, NULL, 0, plan, error);
    return plan_path(session, settings, words.items[size_first], (struct words){0}, plan, error);
}

xb_status dialect_plan_line(const xb_session *session, xb_settings *settings, struct words words,
                            xb_plan **plan, xb_error *error)
{
    xb_status status = dialect_set_size(settings, words.items[0], error);

    if (status != XB_OK) {
        hint(error, "the size comes before the line, and cannot be left out");
        return status;
    }

    char *line = join_words(words.items + 1, words.count - 1);

    if (!line)
        return OUT_OF_MEMORY(error);
    status = xb_plan_from_lines(session, settings, "cmdline", line, plan, error);
    free(line);
    return status;
}

xb_status dialect_plan_any(const xb_session *session, xb_settings *settings, struct words words,
                           xb_plan **plan, xb_error *error)
{
    const bool is_named = preset_among(words) || size_comes_first(session, words) ||
                          names_file(session, words.items[0]);

    if (is_named)
        return dialect_plan_named(session, settings, words, plan, error);
    /* Otherwise it would pass for a size of 0, and an empty line. */
    if (words.count == 1 && !xb_is_size(words.items[0])) {
        describe(error, XB_ERROR_INPUT, "'%s' is not a size, a preset or a file", words.items[0]);
        hint_at_preset(words.items[0], error);
        return XB_ERROR_INPUT;
    }
    return dialect_plan_line(session, settings, words, plan, error);
}
