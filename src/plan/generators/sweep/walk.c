/* Making a sweep's tests, one after another. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/random.h"
#include "plan/check/check.h"
#include "plan/generators/sweep/sweep.h"

/* Skipping takes no time, so a sweep in which nothing fits would soon fill memory with reports. */
enum { MOST_SKIPS_IN_A_ROW = 10000 };

struct xb_sweep_walk {
    const struct xb_sweep_spec *spec;
    int64_t start_ns;
    uint64_t random;
    uint64_t made;
    int skips_in_a_row; /* counted only in an unending sweep */
    struct xb_text name;
    xb_error skip; /* why the current test is skipped */
    struct xb_transfer *transfers;
    size_t count;
    size_t chosen[]; /* candidates, in rising order */
};

struct xb_sweep_walk *xb_sweep_walk_open(const struct xb_sweep_spec *spec)
{
    struct xb_sweep_walk *walk = calloc(1, sizeof *walk + spec->most * sizeof walk->chosen[0]);
    struct xb_transfer *transfers = calloc(spec->most, sizeof *transfers);

    if (!walk || !transfers) {
        free(transfers);
        free(walk);
        return NULL;
    }
    walk->spec = spec;
    walk->start_ns = xb_now_ns();
    walk->random = spec->seed;
    walk->transfers = transfers;
    return walk;
}

void xb_sweep_walk_close(struct xb_sweep_walk *walk)
{
    xb_text_free(&walk->name);
    free(walk->transfers);
    free(walk);
}

/*
 * Moves to the next combination in lexicographic order, or else to the first that has one more
 * member. Returns false after the last.
 */
static bool choose_next(struct xb_sweep_walk *walk)
{
    const struct xb_sweep_spec *spec = walk->spec;
    const size_t slack = spec->candidate_count - walk->count;
    size_t kept = walk->count;

    while (kept > 0 && walk->chosen[kept - 1] == kept - 1 + slack)
        kept--;
    if (kept > 0)
        walk->chosen[kept - 1]++;
    else if (walk->count == spec->most)
        return false;
    else
        walk->count = XB_GREATER(walk->count + 1, spec->fewest);
    for (size_t i = kept; i < walk->count; i++)
        walk->chosen[i] = i > 0 ? walk->chosen[i - 1] + 1 : 0;
    return true;
}

/* Each member is drawn from the candidates that are left, so every subset is equally likely. */
static void choose_at_random(struct xb_sweep_walk *walk)
{
    const struct xb_sweep_spec *spec = walk->spec;

    walk->count = spec->fewest + xb_random_below(&walk->random, spec->most - spec->fewest + 1);
    for (size_t taken = 0; taken < walk->count; taken++) {
        size_t member = xb_random_below(&walk->random, spec->candidate_count - taken);
        size_t at = 0;

        for (; at < taken && walk->chosen[at] <= member; at++)
            member++;
        memmove(&walk->chosen[at + 1], &walk->chosen[at], (taken - at) * sizeof walk->chosen[0]);
        walk->chosen[at] = member;
    }
}

const char *xb_sweep_walk_advance(struct xb_sweep_walk *walk)
{
    const struct xb_sweep_spec *spec = walk->spec;

    if (spec->random_order)
        choose_at_random(walk);
    else if (!choose_next(walk))
        return "the sweep is complete";
    if (spec->test_limit > 0 && walk->made == spec->test_limit)
        return "the sweep ended at its limit of tests (SWEEP_TEST_LIMIT)";
    if (spec->time_limit > 0 && xb_now_ns() - walk->start_ns >= spec->time_limit * XB_NS_PER_S)
        return "the sweep ended at its limit of time (SWEEP_TIME_LIMIT)";
    if (walk->skips_in_a_row == MOST_SKIPS_IN_A_ROW)
        return "the sweep ended after too many skipped tests in a row";
    return NULL;
}

static void make_transfers(struct xb_sweep_walk *walk, const struct xb_test *test)
{
    const struct xb_sweep_spec *spec = walk->spec;
    const uint64_t most_words = (uint64_t)test->settings->size / XB_WORD_BYTES;

    for (size_t t = 0; t < walk->count; t++) {
        const uint64_t words =
            spec->random_bytes ? 1 + xb_random_below(&walk->random, most_words) : most_words;

        walk->transfers[t] = xb_sweep_transfer(spec, &spec->candidates[walk->chosen[t]]);
        walk->transfers[t].bytes = words * XB_WORD_BYTES;
        walk->transfers[t].position = test->position;
    }
    xb_fit_threads_to_quota(spec->machine, test->settings, walk->transfers, walk->count, NULL);
}

static xb_status skip_if_too_large(struct xb_sweep_walk *walk, struct xb_test *test,
                                   xb_error *error)
{
    struct xb_test unlocated = *test; /* so that the skip reason has no position */
    xb_error why;

    unlocated.position = (struct xb_position){0};
    if (xb_check_thread_count(&unlocated, &why) == XB_OK &&
        xb_check_capacity(walk->spec->machine, test, &why) == XB_OK) {
        walk->skips_in_a_row = 0;
        return XB_OK;
    }
    walk->skip = why;
    if (walk->spec->unending && ++walk->skips_in_a_row == MOST_SKIPS_IN_A_ROW)
        xb_error_set(&walk->skip, why.status,
                     "%s; the sweep ends here, after %d skipped tests in a row", why.message,
                     MOST_SKIPS_IN_A_ROW);
    test->skip_reason = walk->skip.message;
    return why.status == XB_ERROR_MEMORY ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_sweep_walk_test(struct xb_sweep_walk *walk, struct xb_test *test, xb_error *error)
{
    walk->made++;
    make_transfers(walk, test);
    xb_text_clear(&walk->name);
    xb_print_line(&walk->name, walk->transfers, walk->count);
    if (walk->name.failed)
        return XB_OUT_OF_MEMORY(error);
    test->name = xb_text_string(&walk->name);
    test->transfers = walk->transfers;
    test->transfer_count = walk->count;
    return skip_if_too_large(walk, test, error);
}
