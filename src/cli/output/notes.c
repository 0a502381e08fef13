#include "cli/output/outputs.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* If memory runs out, a note is merely said again. */
static bool is_new(struct remarks *remarks, const char *note)
{
    if (tfind(note, &remarks->notes_told, by_text))
        return false;

    char *copy = strdup(note);

    if (copy && !tsearch(copy, &remarks->notes_told, by_text))
        free(copy);
    return true; /* NOLINT(clang-analyzer-unix.Malloc): the tree owns the copy. */
}

void remarks_tell(struct remarks *remarks, const xb_result *result)
{
    const char *note;

    for (size_t n = 0; (note = xb_result_note(result, XB_WHOLE_RUN, n)); n++)
        if (is_new(remarks, note))
            say_warning("%s", note);
    for (; remarks->tests_told < xb_result_test_count(result); remarks->tests_told++) {
        const size_t test = remarks->tests_told;

        if (xb_result_test_outcome(result, test) == XB_OUTCOME_FAILED)
            say_failure("test %zu failed: %s", test + 1, xb_result_reason(result, test));
        for (size_t n = 0; (note = xb_result_note(result, test, n)); n++)
            if (is_new(remarks, note))
                say_warning("test %zu: %s", test + 1, note);
    }
}

void remarks_conclude(struct remarks *remarks, const xb_result *result)
{
    const char *reason = xb_result_reason(result, XB_WHOLE_RUN);

    remarks_tell(remarks, result);
    if (!reason && xb_result_outcome(result) == XB_OUTCOME_SKIPPED &&
        xb_result_test_count(result) > 0)
        reason = "nothing to measure: every test was skipped";
    if (reason)
        (remarks->passes ? say_warning : say_failure)("%s", reason);
}

void remarks_free(struct remarks *remarks)
{
    tdestroy(remarks->notes_told, free);
}
