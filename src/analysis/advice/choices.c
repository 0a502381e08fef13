/* Which of a view's tests count as choices, and whether one choice is faster than another. */
#include "analysis/advice/topics.h"

static const char ended_early_words[] = "the run ended early";

static bool is_in_view(const struct xb_test_result *test, size_t view)
{
    for (size_t c = 0; c < test->cell_count; c++)
        if (test->cells[c].view == view)
            return true;
    return false;
}

static bool is_first_on_rank_0(const struct xb_test_result *test)
{
    return test->retest_of == 0 &&
           (test->transfer_count == 0 || test->transfers[0].transfer.ranks.executor == 0);
}

/* A file of the user's holds unknown data, so a read of it can never be checked. */
static bool is_checked_if_possible(const struct xb_transfer_result *row)
{
    return row->verdict == XB_VERIFIED ||
           (row->verdict == XB_NOT_CHECKED && row->storage && !row->storage->storage.is_writable);
}

static const char *why_unusable(const struct xb_test_result *test)
{
    if (test->outcome == XB_OUTCOME_SKIPPED || test->transfer_count == 0)
        return test->reason ? test->reason : "a test was skipped";
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];
        const struct xb_summary figure = xb_figure_of(row);

        if (figure.count == 0 || !(figure.median > 0))
            return "a test has no figure";
        if (!is_checked_if_possible(row))
            return "the data was not verified";
        if (row->storage && row->storage->is_blank)
            return "the storage device has blank blocks";
        if (row->storage && row->storage->storage.medium == XB_MEDIUM_MEMORY)
            return "the storage path is in memory, and not on a disk";
        if (row->storage && !row->storage->is_direct)
            return "the file system has no direct I/O";
        if (row->cache == XB_CACHED)
            return "a cache could serve the data";
    }
    return NULL;
}

static void add_choice(const struct xb_adviser *adviser, size_t index, struct xb_choices *choices)
{
    const struct xb_test_result *test = &adviser->result->tests[index];
    struct xb_choice *choice = &choices->items[choices->count];
    const char *gap = why_unusable(test);

    if (!gap) {
        *choice = (struct xb_choice){
            .machine = adviser->result->machine,
            .test = index,
            .row = test->transfers,
            .transfer_count = test->transfer_count,
            .gb_per_s =
                (test->transfer_count > 1 ? test->combined : test->transfers->measure).gb_per_s,
            .amount = NAN,
        };
        for (size_t t = 0; t < test->transfer_count; t++)
            xb_noise_include(&choice->noise, &test->transfers[t]);
        gap = adviser->topic->describe(choice);
    }
    if (!gap)
        choices->count++;
    else if (!choices->gap)
        choices->gap = gap;
}

/* A topic with a test that failed, or that was never reached, may lack its best choice. */
struct xb_choices xb_collect_choices(const struct xb_adviser *adviser, size_t view)
{
    const struct xb_result *result = adviser->result;
    const bool ended_early = result->cut_short || result->test_count < result->planned_tests;
    struct xb_choices choices = {
        .items = xb_arena_alloc(adviser->arena, result->test_count, sizeof *choices.items)};
    bool is_whole = !ended_early;

    for (size_t t = 0; choices.items && t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (!is_in_view(test, view))
            continue;
        is_whole = test->lack != XB_LACK_TIME && !(ended_early && t + 1 == result->test_count);
        if (!is_first_on_rank_0(test))
            continue;
        if (test->outcome == XB_OUTCOME_FAILED) {
            choices.failure = xb_arena_printf(adviser->arena, "test %zu failed", t + 1);
            return choices;
        }
        add_choice(adviser, t, &choices);
    }
    if (!is_whole)
        choices.failure = ended_early_words;
    if (ended_early && !choices.gap)
        choices.gap = ended_early_words;
    return choices;
}

/*
 * A comparison takes scatter on the host as a sign of other work, which may have halved a rate. The
 * samples of an idle disk scatter as much, so their spread sets the margin if there are enough of
 * them for an interval. Returns 0 to leave the margin to the comparison.
 */
static double margin_of_storage(const struct xb_choice *a, const struct xb_choice *b, double floor)
{
    if (!a->row->storage || !b->row->storage || isnan(a->gb_per_s.interval + b->gb_per_s.interval))
        return 0;
    return fmax(floor, a->gb_per_s.spread + b->gb_per_s.spread);
}

enum xb_advice_kind xb_compare_choices(const struct xb_choice *faster,
                                       const struct xb_choice *slower)
{
    const struct xb_noise noise = {
        .floor = fmax(faster->noise.floor, slower->noise.floor),
        .depends_on_host_load =
            faster->noise.depends_on_host_load || slower->noise.depends_on_host_load,
    };
    const struct xb_comparison comparison = {.noise =
                                                 margin_of_storage(faster, slower, noise.floor)};
    struct xb_change change = {.quantity = XB_QUANTITY_RATE};

    xb_judge_change(&comparison, noise, &slower->gb_per_s, &faster->gb_per_s, &change);
    if (change.trend == XB_TREND_BETTER)
        return XB_ADVICE_GAIN;
    return change.change <= noise.floor ? XB_ADVICE_NO_DIFFERENCE : XB_ADVICE_UNCLEAR;
}
