/* A thousand hosts: the number of rounds, the length of the report, and the saved result. */
#include <stdio.h>
#include <unistd.h>

#include "model.h"

enum { HOSTS = 1024, NICS = 8, MOST_ROUNDS = 30, TWO_SCREENS = 60, COLUMNS = 100 };

static void assert_fits_two_screens(const struct model *model)
{
    char *text = model_report(model->result, "text");
    size_t lines = 0;

    for (const char *at = text; *at; at += strcspn(at, "\n") + 1)
        lines += 1 + strcspn(at, "\n") / (COLUMNS + 1);
    print_message("%u rounds, %zu lines\n", xb_network_rounds(model->network), lines);
    assert_in_range(lines, 1, TWO_SCREENS);
    free(text);
}

static void three_faults_are_found_within_30_rounds(void **state)
{
    struct model model = model_of(HOSTS, NICS);

    (void)state;
    model_nic(&model, 17, 3)->sends = 12;
    for (int nic = 0; nic < NICS; nic++)
        model_slow(&model, 600, nic, 24);
    model_nic(&model, 1023, 7)->to_gpu = 20;
    assert_in_range(model_run(&model), 1, MOST_ROUNDS);
    model_expect(&model, XB_HEALTH_FAIL, "17 fail nic; 600 fail nic; 1023 fail gpu_nic_path");
    assert_contains(model.result->health->findings[1].brief, "8 NICs slow both ways");
    assert_fits_two_screens(&model);
    model_free(&model);
}

static void hundreds_of_faults_take_no_more_rounds_or_screens(void **state)
{
    struct model model = model_of(HOSTS, NICS);

    (void)state;
    for (int host = 0; host < HOSTS; host++)
        if (host * 7 % 10 < 3)
            model_slow(&model, host, host / 3 % NICS, 20);
    assert_in_range(model_run(&model), 1, MOST_ROUNDS);
    model_expect(&model, XB_HEALTH_FAIL, NULL);
    for (int host = 0; host < HOSTS; host++)
        assert_int_equal(model.result->health->members[host].verdict,
                         host * 7 % 10 < 3 ? XB_HEALTH_FAIL : XB_HEALTH_PASS);
    assert_fits_two_screens(&model);

    char *text = model_report(model.result, "text");

    assert_contains(text, ",node0050 and 292 more, which --show-details lists\n");
    free(text);
    model.result->display.show_details = true;
    text = model_report(model.result, "text");
    assert_contains(text, ",node1020,node1023\n");
    free(text);
    model_free(&model);
}

static void rounds_grow_as_the_logarithm_of_the_hosts(void **state)
{
    (void)state;
    for (uint32_t bits = 4; bits <= 10; bits += 3) {
        struct model model = model_by_mpi(1 << bits);

        for (int host = 0; host < 1 << bits; host += 5)
            model_slow(&model, host, 0, 10);
        assert_in_range(model_run(&model), 1, bits + 8);
        model_expect(&model, XB_HEALTH_FAIL, NULL);
        assert_int_equal(model.result->health->finding_count, ((1 << bits) + 4) / 5);
        model_free(&model);
    }
}

static struct xb_result *saved_and_read(const struct xb_result *result, size_t *bytes)
{
    char path[] = "/tmp/xferbench-network-XXXXXX";
    char *json = model_report(result, "json");
    const int file = mkstemp(path);
    struct xb_result *read = NULL;
    xb_error error;

    *bytes = strlen(json);
    require(file >= 0 && write(file, json, *bytes) == (ssize_t)*bytes);
    close(file);
    free(json);

    const xb_status status = xb_result_read(path, &read, &error);

    unlink(path);
    if (status != XB_OK)
        fail_msg("%s", error.message);
    return read;
}

static void assert_same_reports(const struct xb_result *live, const struct xb_result *saved)
{
    static const char *const formats[] = {"text",       "line", "json", "junit",
                                          "prometheus", "csv",  "html"};

    for (size_t f = 0; f < XB_COUNT(formats); f++) {
        char *wanted = model_report(live, formats[f]);
        char *found = model_report(saved, formats[f]);

        assert_contains(wanted, "node0005");
        assert_string_equal(found, wanted);
        free(wanted);
        free(found);
    }
}

static void a_saved_result_prints_and_is_judged_as_the_live_one(void **state)
{
    enum { FEW_HOSTS = 16, MOST_BYTES_OF_A_HOST = 16 << 10 };
    static const struct xb_counter_rise rise = {XB_PORT_SYMBOL_ERRORS, 9};
    struct model model = model_of(FEW_HOSTS, NICS);
    size_t bytes = 0;

    (void)state;
    model.trunk = 20 * GOOD;
    model_nic(&model, 5, 2)->to_gpu = 10;
    model_slow(&model, 9, 0, 0);
    model_port(&model, 1, 1)->rises = &rise;
    model_port(&model, 1, 1)->rise_count = 1;
    model_run(&model);
    model_expect(
        &model, XB_HEALTH_FAIL,
        "5 fail gpu_nic_path; 9 fail nic_dead; network warn congestion; 1 warn port_errors");

    struct xb_result *saved = saved_and_read(model.result, &bytes);

    assert_in_range(bytes / FEW_HOSTS, 1, MOST_BYTES_OF_A_HOST);
    assert_same_reports(model.result, saved);
    xb_judge_network(saved);
    assert_same_reports(model.result, saved);
    xb_result_destroy(saved);
    model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_faults_are_found_within_30_rounds),
        cmocka_unit_test(hundreds_of_faults_take_no_more_rounds_or_screens),
        cmocka_unit_test(rounds_grow_as_the_logarithm_of_the_hosts),
        cmocka_unit_test(a_saved_result_prints_and_is_judged_as_the_live_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
