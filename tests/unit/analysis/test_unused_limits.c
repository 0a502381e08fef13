/* A client of the library that gives a limit or a baseline, and then does not have it judged. */
#include <string.h>

#include "unit.h"
#include "xferbench.h"

struct client {
    xb_session *session;
    xb_plan *plan;
    xb_result *result;
    xb_error error;
};

static struct client open_client(const char *key, const char *value)
{
    struct client client = {0};
    xb_settings *settings = NULL;
    xb_error *error = &client.error;

    assert_int_equal(xb_settings_create(&settings, error), XB_OK);
    assert_int_equal(xb_settings_set(settings, "backend", "none", error), XB_OK);
    assert_int_equal(xb_settings_set(settings, "iterations", "1", error), XB_OK);
    assert_int_equal(xb_settings_set(settings, key, value, error), XB_OK);
    assert_int_equal(xb_session_open(settings, &client.session, error), XB_OK);
    assert_int_equal(xb_plan_from_lines(client.session, settings, "lines", "-1 (C0 C0 C0 1 4K)",
                                        &client.plan, error),
                     XB_OK);
    xb_settings_destroy(settings);
    assert_string_equal(xb_plan_setting(client.plan, "judge"), "on");
    return client;
}

static void assert_judged_nothing(struct client *client)
{
    assert_int_equal(xb_result_outcome(client->result), XB_OUTCOME_SKIPPED);
    assert_non_null(strstr(xb_result_reason(client->result, XB_WHOLE_RUN), "judged nothing"));
    assert_int_equal(xb_result_test_outcome(client->result, 0), XB_OUTCOME_OK);
    xb_result_destroy(client->result);
    xb_plan_destroy(client->plan);
    xb_session_close(client->session);
}

static void a_plain_run_does_not_pass_a_limit(void **state)
{
    struct client client = open_client("limit_host_memory", "9999");

    (void)state;
    assert_int_equal(xb_run(client.session, client.plan, NULL, NULL, &client.result, &client.error),
                     XB_OK);
    assert_judged_nothing(&client);
}

static void a_baseline_that_is_only_named_does_not_pass(void **state)
{
    struct client client = open_client("baseline", "good.json");

    (void)state;
    assert_int_equal(xb_healthcheck(client.session, client.plan, NULL, NULL, NULL, &client.result,
                                    &client.error),
                     XB_OK);
    assert_judged_nothing(&client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_run_does_not_pass_a_limit),
        cmocka_unit_test(a_baseline_that_is_only_named_does_not_pass),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
