/* Tests that are too many to list: counts by group, and then only what did not pass. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "report/common/figures.h"
#include "report/text/text.h"

enum { MOST_FAILURES = 20 };

/* The tests that have some words in common. */
struct test_group {
    const char *words;
    const struct xb_test_result *first;
    size_t counts[XB_OUTCOME_SKIPPED + 1]; /* by outcome */
};

/* In the order of their first tests. */
struct test_groups {
    struct test_group *items;
    size_t count;
    size_t capacity;
};

/* NULL leaves the test out. */
typedef const char *key_of(const struct xb_test_result *test);

static struct test_groups group_tests(struct xb_sink *sink, const struct xb_result *result,
                                      key_of *key)
{
    struct test_groups test_groups = {0};

    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];
        const char *words = key(test);
        size_t h = 0;

        if (!words)
            continue;
        while (h < test_groups.count && strcmp(test_groups.items[h].words, words) != 0)
            h++;
        if (!XB_RESERVE(test_groups.items, test_groups.capacity, h + 1)) {
            sink->out_of_memory = true;
            break;
        }
        if (h == test_groups.count)
            test_groups.items[test_groups.count++] =
                (struct test_group){.words = words, .first = test};
        test_groups.items[h].counts[test->outcome]++;
    }
    return test_groups;
}

static const char *group_of(const struct xb_test_result *test)
{
    return test->group;
}

static const char *skip_reason_of(const struct xb_test_result *test)
{
    return test->outcome == XB_OUTCOME_SKIPPED ? test->reason : NULL;
}

/* An outcome that no test had gets no column: scripts search a good run's output for "fail". */
static void write_groups(struct xb_sink *sink, const struct xb_result *result)
{
    static const struct {
        xb_outcome outcome;
        struct xb_column column;
    } columns[] = {
        {XB_OUTCOME_OK, {"Passed", XB_RIGHT, 0}},
        {XB_OUTCOME_FAILED, {"Failed", XB_RIGHT, 0}},
        {XB_OUTCOME_SKIPPED, {"Skipped", XB_RIGHT, 0}},
    };
    const struct test_groups groups = group_tests(sink, result, group_of);
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};
    xb_outcome shown[XB_COUNT(columns)];
    size_t shown_count = 0;

    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "Tests%s", xb_simulation_mark(result));
    xb_table_add_columns(&table, &(struct xb_column){"Group", XB_LEFT, 0}, 1);
    for (size_t c = 0; c < XB_COUNT(columns); c++) {
        if (xb_count_tests(result, columns[c].outcome) > 0) {
            xb_table_add_columns(&table, &columns[c].column, 1);
            shown[shown_count++] = columns[c].outcome;
        }
    }
    for (size_t g = 0; g < groups.count; g++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", groups.items[g].words);
        for (size_t c = 0; c < shown_count; c++)
            xb_table_cell(&table, "%zu", groups.items[g].counts[shown[c]]);
    }
    xb_table_finish(&table);
    free(groups.items);
}

static void write_skips(struct xb_sink *sink, const struct xb_result *result)
{
    const struct test_groups reasons = group_tests(sink, result, skip_reason_of);

    if (reasons.count > 0)
        xb_sink_put(sink, "\nSkipped\n");
    for (size_t r = 0; r < reasons.count; r++) {
        const struct test_group *reason = &reasons.items[r];
        const size_t count = reason->counts[XB_OUTCOME_SKIPPED];

        xb_sink_line(sink, "  %zu test%s: %s", count, xb_plural(count), reason->words);
        xb_sink_line(sink, "    %s%s", count > 1 ? "The first: " : "", reason->first->name);
    }
    free(reasons.items);
}

void xb_text_failures(struct xb_sink *sink, const struct xb_result *result, size_t most)
{
    const size_t count = xb_count_tests(result, XB_OUTCOME_FAILED);

    if (count > 0)
        xb_sink_put(sink, "\nFAILED\n");
    for (size_t t = 0, shown = 0; t < result->test_count && shown < most; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (test->outcome != XB_OUTCOME_FAILED)
            continue;
        xb_sink_line(sink, "  Test %zu: %s", t + 1, test->name);
        xb_sink_line(sink, "    %s", test->reason);
        shown++;
    }
    if (count > most)
        xb_sink_line(sink, "  And %zu more, which JSON and CSV list.", count - most);
}

void xb_text_test_counts(struct xb_sink *sink, const struct xb_result *result)
{
    if (result->test_count == 0)
        return;
    write_groups(sink, result);
    write_skips(sink, result);
    xb_text_failures(sink, result, MOST_FAILURES);
}
