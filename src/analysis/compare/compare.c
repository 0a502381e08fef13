/* Listing the changes between two results, and concluding from them. */
#include "analysis/compare/compare.h"

#include <stdlib.h>

#include "base/array.h"

/* A loss above this fraction keeps the comparison from passing, even if it may be noise. */
#define LARGE_LOSS 0.20

const char *const xb_trend_names[XB_TRENDS] = {
    "regressed", "broken", "only_old",     "worse",    "unclear",  "same",
    "better",    "fixed",  "not_compared", "only_old", "only_new",
};
const char *const xb_quantity_names[] = {"status", "gb_per_s", "latency_ns", "gflop_per_s"};

static bool is_figure(struct xb_summary summary)
{
    return summary.count > 0 && summary.median > 0;
}

static bool has_wrong_data(const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].verdict == XB_WRONG)
            return true;
    return false;
}

/* A test that failed only by missing a limit still has valid figures. */
static bool was_measured(const struct xb_test_result *test)
{
    if (test->outcome == XB_OUTCOME_OK)
        return true;
    for (size_t t = 0; t < test->transfer_count; t++)
        if (is_figure(xb_figure_of(&test->transfers[t])))
            return !has_wrong_data(test);
    return false;
}

struct pairing {
    struct xb_comparison *comparison;
    const struct xb_result *const *results;
    const struct xb_match *match;
};

static void add(const struct pairing *pairing, struct xb_change change)
{
    struct xb_comparison *comparison = pairing->comparison;

    for (int s = 0; s < XB_SIDES; s++) {
        const struct xb_test_result *test = pairing->match->tests[s];
        struct xb_change_side *side = &change.sides[s];

        if (!test)
            continue;
        side->test = (size_t)(test - pairing->results[s]->tests) + 1;
        side->name = xb_arena_string(&comparison->arena, test->name);
        side->outcome = test->outcome;
        if (side->cache == XB_CACHE_UNKNOWN && change.quantity != XB_QUANTITY_STATUS)
            side->cache = xb_test_cache(test);
        side->reason = xb_arena_string(&comparison->arena, test->reason);
    }
    if (!XB_RESERVE(comparison->changes, comparison->change_capacity,
                    comparison->change_count + 1)) {
        comparison->arena.failed = true;
        return;
    }
    comparison->changes[comparison->change_count++] = change;
    comparison->counts[change.trend]++;
}

static void add_status(const struct pairing *pairing, enum xb_trend trend, const char *subject)
{
    add(pairing, (struct xb_change){
                     .trend = trend,
                     .subject = subject,
                     .sides = {{.median = NAN}, {.median = NAN}},
                     .change = NAN,
                     .low = NAN,
                     .high = NAN,
                     .noise = NAN,
                 });
}

/* `change` comes with its quantity and subject. Nothing is added if either figure is missing. */
static void add_figure(const struct pairing *pairing, struct xb_change change,
                       struct xb_noise noise, struct xb_summary before, struct xb_summary after)
{
    if (!is_figure(before) || !is_figure(after))
        return;
    xb_judge_change(pairing->comparison, noise, &before, &after, &change);
    add(pairing, change);
}

static const char *subject_of(const struct pairing *pairing, const struct xb_transfer_result *row,
                              bool any_count)
{
    struct xb_arena *arena = &pairing->comparison->arena;
    const char *content = xb_transfer_content(&row->transfer, any_count, arena);

    return row->transfer.name ? xb_arena_printf(arena, "%s: %s", row->transfer.name, content)
                              : content;
}

/* The transfer that is paired with transfer `t` of that side, or NULL. */
static const struct xb_transfer_result *partner_of(const struct xb_match *match, int side, size_t t)
{
    const size_t partner = match->partners[side][t];

    return partner == XB_UNPAIRED ? NULL : &match->tests[XB_SIDES - 1 - side]->transfers[partner];
}

static enum xb_quantity quantity_of(const struct xb_transfer *transfer)
{
    if (xb_computes(transfer->op, &transfer->options))
        return XB_QUANTITY_FLOPS;
    return xb_is_compared_by_latency(transfer) ? XB_QUANTITY_LATENCY : XB_QUANTITY_RATE;
}

static void add_transfers(const struct pairing *pairing)
{
    const struct xb_test_result *before = pairing->match->tests[XB_OLD];

    for (size_t t = 0; t < before->transfer_count; t++) {
        const struct xb_transfer_result *first = &before->transfers[t];
        const struct xb_transfer_result *second = partner_of(pairing->match, XB_OLD, t);
        struct xb_change change = {.quantity = quantity_of(&first->transfer)};
        struct xb_noise noise = {0};

        if (!second)
            continue;
        change.subject = subject_of(
            pairing, second, first->transfer.sub_executors != second->transfer.sub_executors);
        change.sides[XB_OLD].cache = first->cache;
        change.sides[XB_NEW].cache = second->cache;
        xb_noise_include(&noise, first);
        xb_noise_include(&noise, second);
        add_figure(pairing, change, noise, xb_figure_of(first), xb_figure_of(second));
    }
}

/* A soak is compared by the mean of its rounds, with no interval. Their range gives the scatter. */
static struct xb_summary figure_of_soak(const struct xb_soak_series *soak)
{
    const struct xb_soak_bucket *rounds = &soak->whole;
    const double best = soak->unit == XB_IN_NS ? rounds->lowest : rounds->highest;

    return (struct xb_summary){.count = rounds->measured,
                               .median = rounds->mean,
                               .min = rounds->lowest,
                               .max = rounds->highest,
                               .spread = fabs(best - rounds->mean) / rounds->mean};
}

/* Splits whose sums are about equal can each be chosen, and move a direction's rate far more. */
static bool has_other_split(const struct xb_test_result *before, const struct xb_test_result *after)
{
    return before->link_split > 0 && after->link_split > 0 &&
           before->link_split != after->link_split;
}

static void add_figures(const struct pairing *pairing)
{
    const struct xb_match *match = pairing->match;
    const struct xb_test_result *before = match->tests[XB_OLD];
    const struct xb_test_result *after = match->tests[XB_NEW];
    const bool has_all = match->paired_count == before->transfer_count;
    struct xb_noise noise = {.has_more_traffic = match->paired_count < after->transfer_count};

    if (has_wrong_data(before) || has_wrong_data(after))
        return;
    for (int s = 0; s < XB_SIDES; s++)
        for (size_t t = 0; t < match->tests[s]->transfer_count; t++)
            xb_noise_include(&noise, &match->tests[s]->transfers[t]);
    /* A soak's other figures are those of its first round only. */
    if (before->soak && after->soak) {
        static const enum xb_quantity quantities[] = {[XB_IN_GB_PER_S] = XB_QUANTITY_RATE,
                                                      [XB_IN_NS] = XB_QUANTITY_LATENCY,
                                                      [XB_IN_GFLOP_PER_S] = XB_QUANTITY_FLOPS};
        const struct xb_change mean = {.quantity = quantities[before->soak->unit],
                                       .subject = "mean of the soak"};

        if (has_all)
            add_figure(pairing, mean, noise, figure_of_soak(before->soak),
                       figure_of_soak(after->soak));
        return;
    }
    /* Added transfers take bandwidth from the others, so only the total can then be compared. */
    if (!noise.has_more_traffic && (!has_all || !has_other_split(before, after)))
        add_transfers(pairing);
    if (has_all && after->transfer_count > 1)
        add_figure(pairing, (struct xb_change){.quantity = XB_QUANTITY_RATE, .subject = "total"},
                   noise, xb_whole_measure(before)->gb_per_s, xb_whole_measure(after)->gb_per_s);
}

/* Adds the transfers, and the figures, that only one of two measured tests has. */
static void add_unpaired(const struct pairing *pairing)
{
    const struct xb_test_result *before = pairing->match->tests[XB_OLD];
    const struct xb_test_result *after = pairing->match->tests[XB_NEW];

    for (size_t t = 0; t < before->transfer_count; t++) {
        const struct xb_transfer_result *row = &before->transfers[t];
        const struct xb_transfer_result *partner = partner_of(pairing->match, XB_OLD, t);

        if (pairing->match->partners[XB_OLD][t] == XB_UNPAIRED ||
            (is_figure(xb_figure_of(row)) && !is_figure(xb_figure_of(partner))))
            add_status(pairing, XB_TREND_GONE, subject_of(pairing, row, false));
    }
    for (size_t t = 0; t < after->transfer_count; t++)
        if (!partner_of(pairing->match, XB_NEW, t))
            add_status(pairing, XB_TREND_ONLY_NEW,
                       subject_of(pairing, &after->transfers[t], false));
}

/* False for a dry run or a topology, which do not set out to measure anything. */
static bool is_a_run(const struct xb_result *result)
{
    return result->kind == XB_RESULT_RUN || result->kind == XB_RESULT_PEERCHECK;
}

static void add_match(const struct pairing *pairing)
{
    const struct xb_test_result *before = pairing->match->tests[XB_OLD];
    const struct xb_test_result *after = pairing->match->tests[XB_NEW];
    const size_t earlier = pairing->comparison->change_count;

    if (!before) {
        add_status(pairing, XB_TREND_ONLY_NEW, NULL);
        return;
    }
    if (after ? after->lack == XB_LACK_TIME : pairing->results[XB_NEW]->out_of_time) {
        add_status(pairing, after ? XB_TREND_NOT_COMPARED : XB_TREND_ONLY_OLD, NULL);
        return;
    }
    if (!after) {
        /* A peer check's tests of error codes measure nothing, and vary with a pair's access. */
        const bool is_gone = before->transfer_count > 0 && was_measured(before) &&
                             is_a_run(pairing->results[XB_NEW]);

        add_status(pairing, is_gone ? XB_TREND_GONE : XB_TREND_ONLY_OLD, NULL);
        return;
    }

    const bool passed = before->outcome == XB_OUTCOME_OK;
    const bool passes = after->outcome == XB_OUTCOME_OK;
    const char *incomparable = xb_why_incomparable(pairing->match, &pairing->comparison->arena);

    pairing->comparison->matched_tests++;
    xb_list_test_differences(pairing->match, pairing->comparison);
    if (passed != passes)
        add_status(pairing, passed ? XB_TREND_BROKEN : XB_TREND_FIXED, NULL);
    else if (was_measured(before) && !was_measured(after))
        add_status(pairing, XB_TREND_GONE, NULL);
    if (incomparable)
        pairing->comparison->incomparable = incomparable;
    else
        add_figures(pairing);
    if (was_measured(before) && was_measured(after))
        add_unpaired(pairing);
    if (pairing->comparison->change_count == earlier)
        add_status(pairing, passed && !incomparable ? XB_TREND_SAME : XB_TREND_NOT_COMPARED, NULL);
}

static bool had_no_time_for_gpus(const struct xb_result *result)
{
    return result->machine ? result->machine->no_gpu_lack == XB_LACK_TIME : result->out_of_time;
}

/* Adds the changes that belong to no one test. */
static void add_run(const struct pairing *pairing)
{
    struct xb_comparison *comparison = pairing->comparison;
    const xb_outcome now = pairing->results[XB_NEW]->outcome;
    size_t missing_count = 0;

    if (!is_a_run(pairing->results[XB_OLD]) || !is_a_run(pairing->results[XB_NEW]))
        return;

    const char *const *missing =
        xb_missing_devices(pairing->results, &comparison->arena, &missing_count);

    for (size_t p = 0; p < missing_count && !had_no_time_for_gpus(pairing->results[XB_NEW]); p++)
        add_status(pairing, XB_TREND_GONE, missing[p]);
    if (pairing->results[XB_OLD]->outcome == XB_OUTCOME_OK && now != XB_OUTCOME_OK &&
        now != XB_OUTCOME_SKIPPED &&
        comparison->counts[XB_TREND_REGRESSED] + comparison->counts[XB_TREND_BROKEN] == 0)
        add_status(pairing, XB_TREND_BROKEN, NULL);
}

/* Why the comparison does not pass although nothing regressed; NULL if it passes. */
static const char *why_inconclusive(struct xb_comparison *comparison,
                                    const struct xb_result *before, const struct xb_result *after)
{
    const size_t *counts = comparison->counts;
    const size_t idle =
        counts[XB_TREND_NOT_COMPARED] + counts[XB_TREND_ONLY_OLD] + counts[XB_TREND_ONLY_NEW];
    const double large = fmax(LARGE_LOSS, fmax(comparison->threshold, comparison->noise));
    size_t open = 0;

    if (comparison->incomparable)
        return comparison->incomparable;
    if (comparison->change_count == idle)
        return "nothing could be compared";
    /* A failed run's outcome is "failed" even if it was interrupted too, so count its tests. */
    if (before->cut_short || before->test_count < before->planned_tests)
        return "the old run did not finish, so it is no baseline";
    if (after->out_of_time)
        return "the time limit cut the new run short";
    for (size_t c = 0; c < comparison->change_count; c++)
        open += comparison->changes[c].trend == XB_TREND_CANNOT_TELL &&
                xb_loss_of(&comparison->changes[c]) > large;
    if (open == 0)
        return NULL;
    return xb_arena_printf(&comparison->arena,
                           "%zu figure%s worse by over %g%%, which may be noise; run both again, "
                           "on a quieter host or with a larger size",
                           open, open == 1 ? " is" : "s are", 100 * large);
}

static void fill(struct xb_comparison *comparison, const struct xb_result *const *results)
{
    struct xb_arena *arena = &comparison->arena;
    struct xb_arena scratch = {0};
    size_t count;
    const struct xb_match *matches = xb_match_tests(results, &scratch, &count);

    for (int s = 0; s < XB_SIDES; s++) {
        const struct xb_machine *machine = results[s]->machine;

        comparison->simulated |= machine && machine->gpus.simulated;
        comparison->runs[s] = (struct xb_compared_run){
            .host = xb_arena_string(arena, machine ? machine->host : NULL),
            .started_utc = xb_arena_string(arena, results[s]->started_utc),
            .outcome = results[s]->outcome,
            .reason = xb_arena_string(arena, results[s]->reason),
        };
    }
    xb_list_differences(results, comparison);
    for (size_t m = 0; m < count; m++)
        add_match(&(struct pairing){comparison, results, &matches[m]});
    add_run(&(struct pairing){comparison, results, &(struct xb_match){.paired_count = 0}});
    arena->failed |= scratch.failed;
    xb_arena_free(&scratch);
    comparison->outcome = XB_OUTCOME_FAILED;
    if (xb_comparison_regression_count(comparison) > 0)
        return;
    comparison->reason = why_inconclusive(comparison, results[XB_OLD], results[XB_NEW]);
    comparison->outcome = comparison->reason ? XB_OUTCOME_SKIPPED : XB_OUTCOME_OK;
}

xb_status xb_compare(const xb_result *before, const xb_result *after, const xb_settings *settings,
                     xb_comparison **comparison, xb_error *error)
{
    const struct xb_result *const results[] = {before, after};

    if (before->machine && after->machine &&
        before->machine->gpus.simulated != after->machine->gpus.simulated)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "only the %s result is simulated, and a simulation cannot be compared with "
                       "a measurement",
                       before->machine->gpus.simulated ? "old" : "new");

    struct xb_comparison *made = calloc(1, sizeof *made);

    if (!made)
        return XB_OUT_OF_MEMORY(error);
    made->threshold = settings->threshold / 100;
    made->show_details = settings->display.show_details;
    made->noise = settings->noise / 100;
    made->latency_scatter = xb_latency_scatter(after);
    fill(made, results);
    if (made->arena.failed) {
        xb_comparison_destroy(made);
        return XB_OUT_OF_MEMORY(error);
    }
    *comparison = made;
    return XB_OK;
}

void xb_comparison_destroy(xb_comparison *comparison)
{
    if (!comparison)
        return;
    free(comparison->changes);
    free(comparison->differences);
    xb_arena_free(&comparison->arena);
    free(comparison);
}

xb_outcome xb_comparison_outcome(const xb_comparison *comparison)
{
    return comparison->outcome;
}

size_t xb_comparison_regression_count(const xb_comparison *comparison)
{
    size_t count = 0;

    for (int trend = 0; trend < XB_TRENDS; trend++)
        if (xb_is_regression((enum xb_trend)trend))
            count += comparison->counts[trend];
    return count;
}
