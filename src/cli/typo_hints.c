#include "cli/typo_hints.h"

#include <ctype.h>
#include <string.h>

#include "cli/messages.h"

struct guess {
    char text[160];
};

/* Editors and web pages turn two hyphens into one of these, or into one and a hyphen. */
static bool guess_pasted_flag(const char *word, struct guess *guess)
{
    static const char *const dashes[] = {"\u2013", "\u2014", "\u2212"};

    for (size_t d = 0; d < COUNT(dashes); d++) {
        const size_t length = strlen(dashes[d]);
        const char *name = word;

        while (strncmp(name, dashes[d], length) == 0)
            name += length;
        if (name == word || !isalpha((unsigned char)name[*name == '-']))
            continue;
        snprintf(guess->text, sizeof guess->text,
                 "if '%.48s' is a flag, write two hyphens for its dash", word);
        return true;
    }
    return false;
}

static bool guess_split_size(const char *number, const char *unit, struct guess *guess)
{
    char size[32];

    if (!unit || !isalpha((unsigned char)unit[0]) ||
        (size_t)snprintf(size, sizeof size, "%s%s", number, unit) >= sizeof size ||
        !xb_is_size(size))
        return false;
    snprintf(guess->text, sizeof guess->text, "if %s %s is the size, write %s", number, unit, size);
    return true;
}

static bool guess_typo(const struct arguments *arguments, struct guess *guess)
{
    const struct words words = arguments->words;

    for (size_t w = 0; w < words.count; w++)
        if (guess_pasted_flag(words.items[w], guess) ||
            guess_split_size(words.items[w], w + 1 < words.count ? words.items[w + 1] : NULL,
                             guess))
            return true;
    if (!arguments->bare_switch)
        return false;
    snprintf(guess->text, sizeof guess->text, "if %s is the value of the switch, write %s=%s",
             arguments->stray_value, arguments->bare_switch, arguments->stray_value);
    return true;
}

void hint_at_typos(const struct arguments *arguments, xb_error *error)
{
    const xb_error cause = *error;
    struct guess guess;

    if (cause.status == XB_ERROR_INPUT && guess_typo(arguments, &guess))
        hint(error, "%s%s%s", guess.text, cause.hint[0] ? "; otherwise, " : "", cause.hint);
}
