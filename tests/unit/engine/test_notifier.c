/* The elapsed time that an observer finds in the result. */
#include "engine/notifier.h"

#include "unit.h"

static void the_time_before_the_first_event_counts(void **state)
{
    struct xb_result result = {0};
    struct xb_notifier notifier = {.event.result = &result,
                                   .began_ns = xb_now_ns() - 5 * XB_NS_PER_S};

    (void)state;
    xb_notify(&notifier, XB_EVENT_RUN_STARTED, "");
    assert_true(result.elapsed_s >= 5);
    xb_notify(&notifier, XB_EVENT_TEST_FINISHED, "");
    assert_true(result.elapsed_s >= 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_before_the_first_event_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
