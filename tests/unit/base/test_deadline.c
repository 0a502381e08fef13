/* Deadlines, by the time that they count and not by the clock. */
#include "unit.h"

#include "base/clock.h"
#include "base/deadline.h"

#define MS (XB_NS_PER_S / 1000)

static void wait_out(struct xb_deadline *deadline)
{
    while (!xb_deadline_passed(deadline))
        nanosleep(&(struct timespec){.tv_nsec = MS}, NULL);
}

static void a_gap_between_polls_is_not_waiting(void **state)
{
    struct xb_deadline deadline = xb_deadline_start(80 * MS, NULL);

    (void)state;
    nanosleep(&(struct timespec){.tv_nsec = 160 * MS}, NULL);
    assert_false(xb_deadline_passed(&deadline));
    wait_out(&deadline);
    assert_false(deadline.was_interrupted);
}

static void work_between_polls_is(void **state)
{
    struct xb_deadline deadline = xb_deadline_start(20 * MS, NULL);

    (void)state;
    xb_deadline_count_work(&deadline);
    for (const int64_t until_ns = xb_clock_ns(CLOCK_THREAD_CPUTIME_ID) + 30 * MS;
         xb_clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns;)
        continue;
    assert_true(xb_deadline_passed(&deadline));
}

static void an_interrupt_leaves_one_grace_period_for_all_waits(void **state)
{
    const atomic_bool requested = true;
    struct xb_interrupt interrupt = {.requested = &requested, .grace_ns = 200 * MS};
    struct xb_deadline first = xb_deadline_start(100 * XB_NS_PER_S, &interrupt);

    (void)state;
    first.expected_ns = 100 * MS;
    wait_out(&first);
    assert_true(first.was_interrupted);
    assert_in_range(first.waited_ns, 300 * MS, 500 * MS);

    struct xb_deadline second = xb_deadline_start(100 * XB_NS_PER_S, &interrupt);

    wait_out(&second);
    assert_true(second.was_interrupted);
    assert_in_range(second.waited_ns, 0, 150 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gap_between_polls_is_not_waiting),
        cmocka_unit_test(work_between_polls_is),
        cmocka_unit_test(an_interrupt_leaves_one_grace_period_for_all_waits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
