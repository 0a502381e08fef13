#include "cli/output/outputs.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* If memory runs out, a note is merely said again. */
static bool is_new(struct outputs *outputs, const char *note)
{
    if (tfind(note, &outputs->notes_printed, by_text))
        return false;

    char *copy = strdup(note);

    if (copy && !tsearch(copy, &outputs->notes_printed, by_text))
        free(copy);
    return true; /* NOLINT(clang-analyzer-unix.Malloc): the tree owns the copy. */
}

void notes_print(struct outputs *outputs, const xb_result *result)
{
    const char *note;

    for (size_t n = 0; (note = xb_result_note(result, XB_WHOLE_RUN, n)); n++)
        if (is_new(outputs, note))
            say_warning("%s", note);
    for (; outputs->tests_noted < xb_result_test_count(result); outputs->tests_noted++) {
        const size_t test = outputs->tests_noted;

        if (xb_result_test_outcome(result, test) == XB_OUTCOME_FAILED)
            say_failure("test %zu failed: %s", test + 1, xb_result_reason(result, test));
        for (size_t n = 0; (note = xb_result_note(result, test, n)); n++)
            if (is_new(outputs, note))
                say_warning("test %zu: %s", test + 1, note);
    }
}

void notes_conclude(struct outputs *outputs, const xb_result *result, bool passes)
{
    const char *reason = xb_result_reason(result, XB_WHOLE_RUN);

    notes_print(outputs, result);
    if (!reason && xb_result_outcome(result) == XB_OUTCOME_SKIPPED &&
        xb_result_test_count(result) > 0)
        reason = "nothing to measure: every test was skipped";
    if (reason)
        (passes ? say_warning : say_failure)("%s", reason);
}
