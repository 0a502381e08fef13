/* The tables of a whole run: its settings, its tests by group, and its soak. */
#include <inttypes.h>

#include "report/tables/tables.h"

struct xb_table xb_settings_table(const char *key_title, const struct xb_setting_record *records,
                                  size_t count)
{
    const struct xb_column columns[] = {
        {key_title, XB_LEFT, 0}, {"Value", XB_WRAPPED, 0}, {"From", XB_LEFT, 0}};
    struct xb_table table = xb_table_start(NULL, columns, XB_COUNT(columns));

    for (size_t r = 0; r < count; r++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%s", records[r].key);
        xb_table_cell(&table, "%s", records[r].value);
        xb_table_cell(&table, "%s", xb_source_of(&records[r]));
    }
    return table;
}

const struct xb_key *xb_group_tests(const struct xb_result *result, xb_test_text *text_of,
                                    struct xb_arena *arena)
{
    struct xb_key *keys = xb_arena_alloc(arena, result->test_count, sizeof *keys);
    size_t distinct;

    for (size_t t = 0; keys && t < result->test_count; t++) {
        keys[t].text = text_of(&result->tests[t]);
        keys[t].parts[0] = keys[t].text != NULL;
    }
    arena->failed |= keys && !xb_number_keys(keys, result->test_count, &distinct);
    return arena->failed ? NULL : keys;
}

size_t xb_list_failures(const struct xb_result *result, bool unmeasured, struct xb_arena *arena,
                        struct xb_failure **failures)
{
    const size_t most = xb_count_tests(result, XB_OUTCOME_FAILED);
    struct xb_key *keys = xb_arena_alloc(arena, most, sizeof *keys);
    size_t count = 0;
    size_t distinct = 0;

    *failures = xb_arena_alloc(arena, most, sizeof **failures);
    for (size_t t = 0; !arena->failed && t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (test->outcome != XB_OUTCOME_FAILED || xb_was_not_measured(result, t) != unmeasured)
            continue;
        keys[count] = (struct xb_key){.parts = {result->health ? 0 : t, test->error, test->lack}};
        (*failures)[count++].test = t;
    }
    arena->failed |= keys && !xb_number_keys(keys, count, &distinct);
    for (size_t k = 0; !arena->failed && k < count; k++)
        if (keys[k].repeat == 0)
            (*failures)[keys[k].number] =
                (struct xb_failure){(*failures)[k].test, keys[k].group_size - 1};
    return arena->failed ? 0 : distinct;
}

static const char *group_of(const struct xb_test_result *test)
{
    return test->group;
}

/* An outcome that no test had gets no column: scripts search a good run's output for "fail". */
struct xb_table xb_test_group_table(const struct xb_result *result)
{
    static const struct xb_keyed_column counts[] = {
        {XB_OUTCOME_OK, {"Passed", XB_RIGHT, 0}},
        {XB_OUTCOME_FAILED, {"Failed", XB_RIGHT, 0}},
        {XB_OUTCOME_SKIPPED, {"Skipped", XB_RIGHT, 0}},
    };
    struct xb_table table = {0};
    const struct xb_key *keys = xb_group_tests(result, group_of, &table.arena);

    table.title = xb_arena_printf(&table.arena, "Tests%s", xb_simulation_mark(result));
    xb_table_add_columns(&table, &(struct xb_column){"Group", XB_LEFT, 0}, 1);
    for (size_t c = 0; c < XB_COUNT(counts); c++)
        if (xb_count_tests(result, (xb_outcome)counts[c].key) > 0)
            xb_table_add_keyed_columns(&table, &counts[c], 1, 0);
    for (size_t first = 0; keys && first < result->test_count; first++) {
        if (!keys[first].text || keys[first].repeat > 0)
            continue;
        xb_table_row(&table);
        xb_table_cell(&table, "%s", keys[first].text);
        for (size_t c = 0; c < XB_COUNT(counts); c++) {
            size_t count = 0;

            for (size_t t = first; t < result->test_count; t++)
                count += keys[t].first == first && (int)result->tests[t].outcome == counts[c].key;
            xb_table_put(&table, counts[c].key, "%zu", count);
        }
    }
    return table;
}

/* The scale runs from 0 to the test's highest figure, so that noise does not look like a trend. */
static const char *bar_for(const struct xb_soak_bucket *bucket, double highest)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t levels = XB_COUNT(bars);
    const double level = round(bucket->mean / highest * (double)levels);

    if (bucket->failures > 0)
        return "!";
    if (bucket->measured == 0)
        return "-";
    return bars[(size_t)fmin(fmax(level, 1), (double)levels) - 1];
}

static void add_soak_figure(struct xb_table *table, const struct xb_test_result *test,
                            double figure)
{
    struct xb_table_cell *cell = test->soak->unit == XB_IN_NS || isnan(figure)
                                     ? xb_table_cell(table, "%s", xb_time_words(figure).text)
                                     : xb_table_cell(table, "%s %s", xb_rate_words(figure).text,
                                                     xb_unit_name(test->soak->unit));

    cell->is_cached = xb_test_cache(test) == XB_CACHED && !isnan(figure);
}

static void add_soak_row(struct xb_table *table, size_t index, const struct xb_test_result *test)
{
    const struct xb_soak_series *series = test->soak;
    struct xb_text bars = {0};
    double highest = NAN;

    for (size_t b = 0; b < series->bucket_count; b++)
        highest = fmax(highest, series->buckets[b].mean);
    for (size_t b = 0; b < series->bucket_count; b++)
        xb_text_printf(&bars, "%s", bar_for(&series->buckets[b], highest));
    xb_table_row(table);
    xb_table_cell(table, "%zu", index + 1);
    xb_table_cell(table, "%" PRIu64, series->whole.rounds);
    xb_table_cell(table, "%" PRIu64, series->whole.rounds - series->whole.failures);
    add_soak_figure(table, test, series->whole.lowest);
    add_soak_figure(table, test, series->whole.mean);
    add_soak_figure(table, test, series->whole.highest);
    xb_table_cell(table, "%s", xb_keep_text(&bars, "", &table->arena));
}

/* The table counts the rounds that passed, since scripts search a good run's output for "fail". */
struct xb_table xb_soak_table(const struct xb_result *result)
{
    static const struct xb_column columns[] = {
        {"Test", XB_RIGHT, 0},     {"Rounds", XB_RIGHT, 0}, {"Passed", XB_RIGHT, 0},
        {"Lowest", XB_RIGHT, 0},   {"Mean", XB_RIGHT, 0},   {"Highest", XB_RIGHT, 0},
        {"Over time", XB_LEFT, 0},
    };
    const struct xb_soak_report *soak = result->soak;
    struct xb_table table = {0};

    if (!soak || soak->rounds == 0)
        return table;
    table.title = xb_arena_printf(&table.arena,
                                  "Soak%s: %" PRIu64
                                  " round%s in %.1f s of %s s; the figures above are round 1's",
                                  xb_simulation_mark(result), soak->rounds, xb_plural(soak->rounds),
                                  result->elapsed_s, xb_real_token(soak->planned_s).text);
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].soak)
            add_soak_row(&table, t, &result->tests[t]);
    return table;
}
