#include "base/contest.h"
#include "base/macros.h"
#include "base/random.h"
#include "unit.h"

#define MARGIN 0.03

enum { RUNS = 1000 };

/* Adds up to 2% to every time, and up to 100% to one in twenty. */
static double with_noise(double time, uint64_t *seed)
{
    const double most = xb_random_below(seed, 20) == 0 ? 1 : 0.02;

    return time * (1 + most * (double)xb_random_below(seed, 1000) / 1000);
}

static unsigned noisy_wins(const double *times, size_t count, size_t expected)
{
    unsigned wins = 0;
    uint64_t seed = 1;

    for (int run = 0; run < RUNS; run++) {
        struct xb_contest contest = xb_contest_start(count, MARGIN);

        for (size_t candidate; xb_contest_next(&contest, &candidate);)
            xb_contest_report(&contest, with_noise(times[candidate], &seed));
        wins += contest.winner == expected;
    }
    return wins;
}

/* `order` has a digit for each turn, which names the candidate that must be asked for. */
static size_t winner_of(size_t count, const char *order, const double *times)
{
    struct xb_contest contest = xb_contest_start(count, MARGIN);
    size_t candidate;

    for (size_t turn = 0; order[turn]; turn++) {
        assert_true(xb_contest_next(&contest, &candidate));
        assert_int_equal(candidate, order[turn] - '0');
        xb_contest_report(&contest, times[turn]);
    }
    assert_false(xb_contest_next(&contest, &candidate));
    return contest.winner;
}

static void a_single_candidate_takes_no_turn(void **state)
{
    (void)state;
    assert_int_equal(winner_of(1, "", NULL), 0);
}

static void the_guess_stays_unless_beaten_clearly(void **state)
{
    const double times[] = {100, 99.5, 100, 99, 101, 99, 130, 100};

    (void)state;
    assert_int_equal(winner_of(2, "0101", (double[]){100, 98, 100, 98}), 0);
    assert_int_equal(noisy_wins(times, XB_COUNT(times), 0), RUNS);
}

static void one_lucky_time_does_not_win(void **state)
{
    (void)state;
    assert_int_equal(winner_of(2, "01011001", (double[]){9, 5, 9, 9, 9, 9, 9, 9}), 0);
}

static void a_guess_that_was_once_as_fast_is_not_beaten_by_its_bad_luck(void **state)
{
    (void)state;
    assert_int_equal(winner_of(2, "01011001", (double[]){9, 5, 9, 5, 5, 5, 9, 5}), 0);
}

static void a_clear_winner_survives_one_interruption(void **state)
{
    const double times[] = {100, 104, 90, 120, 70, 100};

    (void)state;
    assert_int_equal(winner_of(2, "010110011001", (double[]){9, 5, 9, 5, 5, 9, 9, 50, 5, 9, 9, 5}),
                     1);
    assert_in_range(noisy_wins(times, XB_COUNT(times), 4), RUNS * 98 / 100, RUNS);
}

static void the_earlier_of_two_equal_challengers_wins(void **state)
{
    const double times[] = {100, 110, 80, 79.5, 80};

    (void)state;
    assert_in_range(noisy_wins(times, XB_COUNT(times), 2), RUNS * 97 / 100, RUNS);
}

static void the_next_best_challenges_when_the_best_fails(void **state)
{
    const double times[] = {9, 7, 5, 9, 7, 9, 9, 9, 9, 9, 7, 9, 9, 7, 7, 9};

    (void)state;
    assert_int_equal(winner_of(3, "0120122002100110", times), 1);
}

static void a_candidate_that_cannot_run_loses(void **state)
{
    (void)state;
    assert_int_equal(noisy_wins((double[]){100, INFINITY}, 2, 0), RUNS);
    assert_int_equal(noisy_wins((double[]){INFINITY, INFINITY, 100}, 3, 2), RUNS);
}

static void the_turns_are_bounded(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int run = 0; run < RUNS; run++) {
        struct xb_contest contest = xb_contest_start(XB_MAX_CANDIDATES, MARGIN);
        size_t turns = 0;

        for (size_t candidate; xb_contest_next(&contest, &candidate); turns++)
            xb_contest_report(&contest, (double)xb_random_below(&seed, 1000));
        assert_in_range(turns, 2 * XB_MAX_CANDIDATES,
                        2 * XB_MAX_CANDIDATES + XB_MAX_CHALLENGE_TURNS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_single_candidate_takes_no_turn),
        cmocka_unit_test(the_guess_stays_unless_beaten_clearly),
        cmocka_unit_test(one_lucky_time_does_not_win),
        cmocka_unit_test(a_guess_that_was_once_as_fast_is_not_beaten_by_its_bad_luck),
        cmocka_unit_test(a_clear_winner_survives_one_interruption),
        cmocka_unit_test(the_earlier_of_two_equal_challengers_wins),
        cmocka_unit_test(the_next_best_challenges_when_the_best_fails),
        cmocka_unit_test(a_candidate_that_cannot_run_loses),
        cmocka_unit_test(the_turns_are_bounded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
