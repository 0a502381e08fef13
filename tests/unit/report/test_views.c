/* Views, and what else a plan adds to a result, in each format. */
#include "sample.h"
#include "unit.h"

static struct xb_result *result_with(enum xb_view_value value, unsigned extras)
{
    const struct xb_view views[] = {
        {"pairs", "Pairs", "From", "To", XB_VIEW_MATRIX, value, XB_MEDIAN, extras},
        {"unused", "Unused", "", "", XB_VIEW_LIST, value, XB_MEDIAN, extras},
    };
    struct xb_result *result = sample_result(XB_RESULT_RUN);

    result->views = xb_views_copy(&result->arena, views, XB_COUNT(views));
    result->view_count = XB_COUNT(views);
    result->display.show_borders = false;
    return result;
}

/* Measured at 341.33 GB/s, unless it has a reason to be skipped. */
static struct xb_test_result *add(struct xb_result *result, const char *row, const char *column,
                                  const char *skip)
{
    struct xb_test_result *test = sample_add_test(result, "one", 1);

    test->cells = xb_cells_copy(&result->arena, &(struct xb_cell){.row = row, .column = column}, 1);
    test->cell_count = 1;
    test->outcome = skip ? XB_OUTCOME_SKIPPED : XB_OUTCOME_OK;
    test->reason = skip;
    if (!skip)
        sample_measure(result, test);
    return test;
}

static void expect(struct xb_result *result, const char *format, const char *part)
{
    char *text = sample_render(result, format);

    assert_contains(text, part);
    free(text);
}

static void a_matrix_stands_in_for_its_tests(void **state)
{
    struct xb_result *result = result_with(XB_VALUE_RATE, XB_EXTRA_TOTALS | XB_EXTRA_SUMMARY);

    (void)state;
    xb_note(&add(result, "G0", "G0", NULL)->notes, "a caveat");
    add(result, "G0", "G1", "GPU 0 cannot reach GPU 1");
    xb_note(&add(result, "G1", "G0", NULL)->notes, "a caveat");
    add(result, "G1", "G10", "GPU 1 cannot reach GPU 10");
    expect(result, "text",
           "runtime 12.4\n\n"
           "Pairs, in GB/s at 1 MiB\n"
           "  From \\ To      G0     G1    G10    Total\n"
           "  G0         341.33  - (a)         *341.33\n"
           "  G1         341.33         - (a)  *341.33\n"
           "  (a) Skipped: GPU 0 cannot reach GPU 1 (and 1 more like it)\n"
           "  * Leaves out the cells that have no figure\n\n"
           "  Summary  Lowest    Mean  Highest   Cells\n"
           "  All      341.33  341.33   341.33  2 of 4\n\n"
           "Note      tests 1, 3: a caveat\n"
           "4 tests");
}

static void a_wide_matrix_wraps_and_loses_nothing(void **state)
{
    struct xb_result *result = result_with(XB_VALUE_RATE, XB_EXTRA_TOTALS | XB_EXTRA_BEST);
    size_t figures = 0;

    (void)state;
    for (int c = 0; c < 80; c++)
        add(result, c % 2 ? "odd" : "even", xb_arena_printf(&result->arena, "G%d", c / 2), NULL);

    add(result, "third", "G0", xb_arena_printf(&result->arena, "%060d %060d", 1, 2));

    char *text = sample_render(result, "text");

    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        assert_in_range(strcspn(line, "\n"), 0, 100);
    for (const char *at = text; (at = strstr(at, "341.33")); at++)
        figures++;
    assert_int_equal(figures, 80 + 40 + 1); /* the cells, each column's best, the best of all */
    assert_contains(text, "Best of all: 341.33 GB/s (From: even; To: G0)\n");
    assert_null(strstr(text, "Total")); /* no two cells ran together */
    free(text);
}

static void only_a_handful_of_reasons_are_spelled_out(void **state)
{
    static const char *const reasons[] = {NULL, "A", "B", "C", "D", "E", "F", "G"};
    struct xb_result *result = result_with(XB_VALUE_RATE, 0);

    (void)state;
    for (size_t r = 0; r < XB_COUNT(reasons); r++)
        add(result, "row", "column", reasons[r]);
    expect(result, "text", "(e) Skipped: E\n  (f) Skipped for 2 other reasons,");
}

static void a_view_without_figures_is_one_line(void **state)
{
    struct xb_result *result = result_with(XB_VALUE_RATE, XB_EXTRA_FIT);

    (void)state;
    add(result, "G0", "G1", "there is no GPU");
    expect(result, "text", "12.4\n\nPairs: skipped: there is no GPU\n\n1 test");
}

static void checks_pass_only_if_they_were_made(void **state)
{
    struct xb_result *result = result_with(XB_VALUE_CHECK, 0);

    (void)state;
    add(result, "r", "a", NULL);
    add(result, "r", "b", NULL)->transfers[0].verdict = XB_NOT_CHECKED;
    add(result, "r", "c", "absent");
    add(result, "r", "d", "wrong at 12")->outcome = XB_OUTCOME_FAILED;
    expect(result, "text",
           "pass  unchecked  skip (a)  FAIL\n  (a) Skipped: absent\n\n"
           "FAILED\n  Test 4: one\n    wrong at 12\n");
}

static void a_test_shows_the_terms_that_are_its_own(void **state)
{
    const struct xb_setting_record own = {"gpu_unroll", "8", "integer", NULL, XB_ORIGIN_TEST};
    struct xb_result *result = sample_run();
    struct xb_test_result *test = &result->tests[0];

    (void)state;
    test->settings = &own;
    test->setting_count = 1;
    test->expect_total = (struct xb_limits){.min = 1, .max = 999};
    test->transfers[1].transfer.expect.min = 2.5;
    for (uint32_t t = 0; t < 3; t++) {
        test->transfers[t].passes = t < 2 ? 7 : 1;
        test->transfers[t].buffers = 4;
    }
    expect(result, "text",
           "  Settings: gpu_unroll = 8\n"
           "  Expected of a transfer: at least 2.5 GB/s (#1)\n"
           "  Expected of the total: 1 to 999 GB/s\n"
           "  Passes: 7 (#0-1), 1 (#2); executors and the total count them all\n"
           "  Buffers in rotation: 4 sets\n");
}

static void cfg_keeps_user_text_inside_its_comment(void **state)
{
    struct xb_result *result = result_with(XB_VALUE_RATE, 0);

    (void)state;
    add(result, "", "", "absent");
    add(result, "", "", NULL)->name = "a\n1 1 C0\r\xE2\x80\xA8";
    expect(result, "cfg", "flags.\n\n# Test 2: a\\x0a1 1 C0\\x0d\\u2028\n-1 (G0->G0->G1 4 1M)\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_matrix_stands_in_for_its_tests),
        cmocka_unit_test(a_wide_matrix_wraps_and_loses_nothing),
        cmocka_unit_test(only_a_handful_of_reasons_are_spelled_out),
        cmocka_unit_test(a_view_without_figures_is_one_line),
        cmocka_unit_test(checks_pass_only_if_they_were_made),
        cmocka_unit_test(a_test_shows_the_terms_that_are_its_own),
        cmocka_unit_test(cfg_keeps_user_text_inside_its_comment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
