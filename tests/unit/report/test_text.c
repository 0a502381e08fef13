#include "report/common/words.h"
#include "sample.h"
#include "unit.h"

/* Renders the result, and wants each of `parts` in it and none of `absent`. Both end with NULL. */
static void check(struct xb_result *result, const char *const *parts, const char *const *absent)
{
    char *text = sample_render(result, "text");

    for (; *parts; parts++)
        assert_contains(text, *parts);
    for (; *absent; absent++)
        if (strstr(text, *absent))
            fail_msg("\"%s\" is in \"%s\"", *absent, text);
    free(text);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void a_run_reads_as_one_aligned_table(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    result->display.show_borders = false;

    char *text = sample_render(result, "text");

    /* clang-format off */
    assert_string_equal(text,
"xferbench 1.2.3 on node7\n"
"CPU       Model C (3 cores, 2 NUMA nodes)\n"
"GPU       2 x Model X\n"
"Back end  cuda, runtime 12.4\n"
"\n"
"Test 1: mixed\n"
"   #  Route             Sub-executors        Size      GB/s  Spread      Time  Traffic GB/s  Check\n"
"   0  G0->G0->G1        4 blocks            1 MiB    341.33   66.7%  3.072 us        682.67  ok\n"
"   1  G0G1->G0->N       1 block             1 MiB    341.33   66.7%  3.072 us        682.67  ok\n"
"   2  C0->C0->C0        2 threads           1 MiB    341.33   66.7%  3.072 us        682.67  ok\n"
"      Executor G0       2 transfers         2 MiB    682.67   66.7%  3.072 us\n"
"      Wall-clock total  75.0% overlap       3 MiB    512.00   66.7%  6.144 us\n"
"\n"
"1 test in 1.50 s: 1 passed\n");
    /* clang-format on */
    free(text);
}

static void a_rate_that_a_saved_result_lacks_is_not_shown_as_zero(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    result->tests[0].transfers[0].measure.gb_per_s = (struct xb_summary){0};
    check(result, LIST("1 MiB         -   66.7%"), LIST("0.00"));
}

static void a_lone_transfer_has_no_executor_row_or_overlap(void **state)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);

    (void)state;
    sample_measure(result, sample_add_test(result, "lone", 1));
    check(result, LIST("Check\n  -----", "Wall-clock total"), LIST("Executor", "overlap"));
}

static void iterations_percentiles_probes_and_sub_executors_are_shown(void **state)
{
    int64_t percents[] = {90};
    const struct xb_probe probes[] = {{16, 789.5}};
    const struct xb_sub_executor_record records[] = {{{0, 4096}, false, 7, -1, {10, 2500}},
                                                     {{0, 0}, true, -1, 3, {20, 30}}};
    struct xb_result *result = sample_run();

    (void)state;
    result->display.show_iterations = true;
    result->display.percentiles = (struct xb_integer_list){percents, 1};
    result->tests[0].probes = probes;
    result->tests[0].probe_count = 1;
    result->tests[0].transfers[2].sub_executor_records = records;
    result->tests[0].transfers[2].measure.sample_stride = 8;
    /* The 90th percentile lies 0.6 of the way from 4096 to 5120. */
    check(result,
          LIST("iteration 2                                 1024.00          1.024 us\n",
               "time p90                                     222.61          4.710 us\n",
               "iteration 33 ", "16    789.50\n", "Shares of transfer 2: plain copy",
               " 0         4096      7     -  10.00 ns  2.500 us\n", "-  interleaved      -     3"),
          LIST("iteration 6", "Shares of transfer 0"));
}

static void tests_that_did_not_pass_give_their_reasons(void **state)
{
    struct xb_result *result = sample_run();
    struct xb_test_result *skipped = sample_add_test(result, "absent", 1);

    (void)state;
    skipped->outcome = XB_OUTCOME_SKIPPED;
    skipped->reason = "there is no GPU 9";
    result->tests[0].outcome = XB_OUTCOME_FAILED;
    result->tests[0].reason = "wrong at 12";
    result->tests[0].transfers[1].verdict = XB_WRONG;
    result->outcome = XB_OUTCOME_INTERRUPTED;
    result->planned_tests = 5;
    check(result,
          LIST("WRONG\n", "\n  FAILED: wrong at 12\n",
               "Test 2: absent\n  Skipped: there is no GPU 9\n",
               "\nInterrupted after 2 of 5 tests in 1.50 s: 1 failed, 1 skipped\n"),
          LIST("passed", "nan"));
}

static void a_dry_run_lists_transfers_without_figures(void **state)
{
    struct xb_result *result = sample_result(XB_RESULT_DRY_RUN);

    (void)state;
    sample_add_test(result, "planned", 2)->transfers[1].transfer.sub_executors = 0;
    check(result,
          LIST("G0->G0->G1        4 blocks            1 MiB\n", "G0G1->G0->N       to be found",
               "\nDry run of 1 test: 1 would run\n"),
          LIST("GB/s", "total"));
}

static void settings_are_listed_unless_hidden(void **state)
{
    const struct xb_setting_record given = {"gpu_sub_executor", "warp", "choice", "GFX_SE_TYPE",
                                            XB_ORIGIN_ENVIRONMENT};
    const char *line = "\nSettings  gpu_sub_executor = warp (GFX_SE_TYPE)\n";

    (void)state;
    for (int hidden = 0; hidden < 2; hidden++) {
        struct xb_result *result = sample_run();

        result->settings = &given;
        result->setting_count = 1;
        result->display.hide_settings = hidden;
        check(result, LIST("4 warps", "2 threads", hidden ? NULL : line),
              LIST(hidden ? line : NULL));
    }
}

static void user_text_cannot_command_a_terminal(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    result->tests[0].name = AWKWARD_TEXT;
    result->tests[0].echo = "## one\t\xC3\xA9\n## two\r\xC2\x9B";
    result->last_echo = "## last";
    check(result,
          LIST("\n## one \xC3\xA9\n## two\\x0d\\u009b\nTest 1: =a,\"b\"\\x0a\\x1b[2J\\xff\n",
               "\n## last\n"),
          LIST("\x1b", "\r"));
}

static void simulated_figures_are_marked(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    result->machine->gpus.simulated = true;
    check(result,
          LIST("CPU transfers are real. All else is simulated", "Test 1 [simulated]: mixed"),
          LIST(NULL));
}

static void topology_shows_nodes_gpus_and_links(void **state)
{
    (void)state;
    check(sample_result(XB_RESULT_TOPOLOGY),
          LIST("   0          0      3  64 GiB  64 MiB  0             0-2,8\n",
               "   1          4      0  16 GiB       -  1             -\n", "   0  10  21\n",
               "0  Model X  sm_90         0000:1b:00.0      132  80 GiB     0  gen5 x16\n",
               "0         -  nvlink*18\n", "1  (pcie/2)          -\n"),
          LIST("test"));
}

static void figures_keep_their_digits_and_their_width(void **state)
{
    (void)state;
    assert_string_equal(xb_time_words(999.94).text, "999.9 ns");
    assert_string_equal(xb_time_words(999.96).text, "1.000 us");
    assert_string_equal(xb_time_words(99.999e6).text, "100.0 ms");
    assert_string_equal(xb_time_words(61e9).text, "61.00 s");
    assert_string_equal(xb_time_words(NAN).text, "-");
    assert_string_equal(xb_rate_words(12345.678).text, "12345.68");
    assert_string_equal(xb_rate_words(0.000812).text, "0.000812");
    assert_string_equal(xb_rate_words(INFINITY).text, "-");
    assert_string_equal(xb_percent_words(0.9999).text, "100%");
    assert_string_equal(xb_estimated_size_words(100000).text, "97.7 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_reads_as_one_aligned_table),
        cmocka_unit_test(a_rate_that_a_saved_result_lacks_is_not_shown_as_zero),
        cmocka_unit_test(a_lone_transfer_has_no_executor_row_or_overlap),
        cmocka_unit_test(iterations_percentiles_probes_and_sub_executors_are_shown),
        cmocka_unit_test(tests_that_did_not_pass_give_their_reasons),
        cmocka_unit_test(a_dry_run_lists_transfers_without_figures),
        cmocka_unit_test(settings_are_listed_unless_hidden),
        cmocka_unit_test(user_text_cannot_command_a_terminal),
        cmocka_unit_test(simulated_figures_are_marked),
        cmocka_unit_test(topology_shows_nodes_gpus_and_links),
        cmocka_unit_test(figures_keep_their_digits_and_their_width),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
