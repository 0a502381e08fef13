#include "plans.h"

#define HEAD "version: 1\ntests:\n"
#define COPY "line: 1 1 (C0->C0->C0)"

static const char *names(struct planner *planner, const char *yaml)
{
    const struct xb_plan *plan = plan_lines(planner, yaml);

    xb_text_clear(&planner->text);
    for (size_t t = 0; t < plan->test_count; t++)
        xb_text_printf(&planner->text, "%s%s", t > 0 ? "|" : "", plan->tests[t].name);
    return xb_text_string(&planner->text);
}

static void assert_refused(struct planner *planner, const char *yaml, const char *cause,
                           const char *hint)
{
    if (plan_bytes(planner, yaml, strlen(yaml)) != XB_ERROR_INPUT)
        fail_msg("not refused: %s", yaml);
    assert_contains(planner->error.message, cause);
    assert_contains(planner->error.hint, hint);
}

static void each_kind_of_axis_gives_its_items(void **state)
{
    static const char *const cases[][3] = {
        {"a: [x, y], b: 1..2", "${a}${b}", "x1|x2|y1|y2"},
        {"a: 1..2, b: '${a}..2'", "${a}${b}", "11|12|22"},
        {"a: '1, 4..5,G[0,1]'", "$$${a}", "$1|$4|$5|$G[0,1]"},
        {"a: [{x: 1, y: 2}, {y: 4, x: 3}]", "${a.x}${a.y}", "12|34"},
        {"a: {from: 2, to: 9, step: 3}", "${a}", "2|5|8"},
        {"a: {from: 512, to: 2048, times: 2}", "${a}", "512|1024|2048"},
        {"a: {from: 512, to: 3K, times: 2}", "${a}", "512|1K|2K|3K"},
        {"a: {from: 16M, to: '${size}', times: 4}", "${a}", "16M|64M"},
        {"a: {each: 1..5, except: [2, 4]}", "${a}", "1|3|5"},
        {"a: {each: gpus, except: 1}", "${a}@${a.node}", "0@0|2@1"},
        {"a: {each: gpus, item: 2}", "${a}@${a.node}", "2@1"},
        {"a: {each: 1..5, except: 1, item: 0}", "${a}", "2"},
        {"a: nodes", "${a}:${a.cpus}", "0:8|1:8|2:1|3:8"},
        {"a: cpu_nodes", "${a}", "0|1|3"},
        {"a: devices", "${a}", "C0|C1|C2|C3|G0|G1|G2"},
        {"a: gpu_pairs", "${a.src}${a.dst}", "01|02|10|12|20|21"},
    };
    char yaml[256];

    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        xb_format(yaml, sizeof yaml, HEAD "- {matrix: {%s}, name: '%s', " COPY "}", cases[c][0],
                  cases[c][1]);
        assert_string_equal(names(*state, yaml), cases[c][2]);
    }
    planner_set(*state, "cpu_devices", "2");
    assert_string_equal(names(*state, HEAD "- {matrix: {p: node_pairs}, " COPY "}"),
                        "1 1 (C0->C0->C0) (p.src=0, p.dst=1)|1 1 (C0->C0->C0) (p.src=1, p.dst=0)");
}

static void transfers_use_the_grammar_of_lines(void **state)
{
    struct planner *planner = *state;

    planner->nodes[0].core_count = 6;
    planner->machine.gpus.gpus[1].compute_units = 20;
    assert_plan(planner,
                HEAD "- transfers:\n"
                     "  - {src: [C0, U1], executor: C0, bytes: 1 KiB}\n"
                     "  - {executor: C0, dst: C0C1, sub_executors: all}\n"
                     "  - {route: G1 → G1 → N}\n"
                     "  - {route: '(G0->G0->G[1, 2])', sub_executors: best, op: stream}\n"
                     "  - {matrix: {n: 1..2}, route: 'C0->D${n}->G${n}'}\n"
                     "- -1 (N->C0->C0 2 8)",
                "-7 (C0H1->C0->N 4 1K) (N->C0->C0C1 6 0) (G1->G1->N 20 0) (G0->G0->G1 0 0) "
                "(G0->G0->G2 0 0) (C0->D1->G1 1 0) (C0->D2->G2 1 0); -1 (N->C0->C0 2 8)");
    assert_string_equal(planner->plan->tests[0].name,
                        "C0U1->C0->N, N->C0->C0C1, G1 → G1 → N and 3 more");
}

static void a_group_passes_its_keys_down(void **state)
{
    const struct xb_plan *plan =
        plan_lines(*state, HEAD "- settings: {warmups: 7, iterations: 5}\n"
                                "  expect: {min_gb_per_s: 2, max_total_gb_per_s: 9}\n"
                                "  partial: on\n"
                                "  tests:\n"
                                "  - settings: {iterations: 6, warmups: ''}\n"
                                "    transfers:\n"
                                "    - {route: G0->G0->G7}\n"
                                "    - {route: G0->G0->G1, expect: {max_gb_per_s: 1}}\n"
                                "- " COPY);
    const struct xb_test *test = &plan->tests[0];

    assert_int_equal(test->settings->warmups, 7);
    assert_int_equal(test->settings->iterations, 6);
    assert_contains(test->transfers[0].left_out, "GPU 7");
    assert_true(test->transfers[0].expect.min == 2 && test->expect_total.max == 9);
    assert_true(test->transfers[1].expect.min == 0 && test->transfers[1].expect.max == 1);
    assert_ptr_equal(plan->tests[1].settings, plan->settings);
    assert_true(!plan->tests[1].partial && plan->tests[1].transfers[0].expect.min == 0);
}

static void equal_settings_are_one_copy(void **state)
{
    const struct xb_plan *plan = plan_lines(
        *state, HEAD "- {matrix: {n: 1..500, w: 1..2}, settings: {warmups: '${w}', size: 1K}, " COPY
                     "}\n- {settings: {size: 1024, warmups: 2}, " COPY "}");

    assert_int_equal(plan->test_count, 1001);
    assert_int_equal(plan->test_settings_count, 2);
    assert_ptr_equal(plan->tests[1000].settings, plan->tests[1].settings);
    assert_int_equal(plan->tests[998].settings->warmups, 1);
}

static void an_empty_device_axis_makes_one_unavailable_test(void **state)
{
    struct planner *planner = *state;
    const char *yaml = "version: 1\nviews: [{name: v}]\ntests:\n"
                       "- name: ${a} ${g} ${b}\n"
                       "  matrix: {a: 1..2, g: gpus, b: '1..${g.compute_units}'}\n"
                       "  line: 1 ${b} (G${g}->G${g}->N)\n"
                       "  cell: {view: v, row: 'G${g}'}\n"
                       "- transfers: [{matrix: {p: gpu_pairs}, route: 'N->G${p.src}->G${p.dst}'}]\n"
                       "- transfers: [{matrix: {g: gpus}, route: N->G0->G0}, {route: N->C0->C0}]";

    planner_remove_gpus(planner);
    assert_int_equal(plan_bytes(planner, yaml, strlen(yaml)), XB_ERROR_UNAVAILABLE);
    assert_contains(planner->error.message,
                    "in:4:3: the test needs 1 GPU, but this machine has no");
    planner_set(planner, "skip_unavailable", "on");
    assert_string_equal(names(planner, yaml), "1 * *|2 * *|N->G*->G*|N->C0->C0");
    assert_string_equal(planner->plan->tests[0].cells[0].row, "G*");
    assert_contains(planner->plan->tests[2].skip_reason, "needs 2 GPUs");
    assert_null(planner->plan->tests[3].skip_reason);
}

static void a_skipped_test_needs_no_hardware(void **state)
{
    const struct xb_plan *plan =
        plan_lines(*state, HEAD "- {skip: later, line: 1 1 (G7->G7->N)}\n- {skip: never}\n"
                                "- {skip: '', " COPY "}");

    assert_string_equal(plan->tests[0].skip_reason, "later");
    assert_int_equal(plan->tests[0].transfer_count, 1);
    assert_string_equal(plan->tests[1].skip_reason, "never");
    assert_null(plan->tests[2].skip_reason);
}

static void mistakes_are_found_with_or_without_gpus(void **state)
{
    static const char *const cases[][3] = {
        {"nmae: x", "in:6:5: unknown key 'nmae' in a test", "did you mean name?"},
        {"name: é ${gup}", "in:6:13: unknown variable 'gup'", "did you mean gpu?"},
        {"name: ${gpu", "in:6:11: this ${ has no closing }", "$$"},
        {"settings: {warmup: '${gpu}'}", "in:6:16: unknown setting 'warmup'", "warmups"},
        {"settings: {warmups: many}", "in:6:25: ", ""},
        {"settings: {backend: sim}", "in:6:25: backend", ""},
        {"cell: {view: pair, row: a}", "in:6:18: unknown view 'pair'", "did you mean pairs?"},
        {"generator: a2b", "in:6:16: unknown generator 'a2b'", "did you mean a2a?"},
        {"matrix: {n: gpu_pair}", "in:6:17: unknown device word", "did you mean gpu_pairs?"},
        {"matrix: {n: {from: 0, to: 4, times: 2}}", "in:6:24: from must be at least 1", ""},
        {"matrix: {n: {from: 1, to: 4, step: 0}}", "in:6:40: step must be at least 1", ""},
        {"matrix: {n: [{a: 1, b: 2}, {a: 3}]}", "in:6:32: an item of this axis needs", ""},
        {"expect: {min_gb_per_s: 3, max_gb_per_s: 2}", "in:6:13: min_gb_per_s is above", ""},
        {"line: \"1 4 (G0->Q0->G1)\"", "in:6:21: expected an executor letter", ""},
        {"name: x", "in:6:5: a test needs a line or transfers", ""},
        {"transfers: [{route: G0->G0}]", "in:6:31: the route has no dst", ""},
        {"transfers: [{route: G0->D0->N}]", "in:6:17: DMA needs exactly one source", ""},
        {"transfers: [{route: G0->G0->N, dst: G1}]", "in:6:41: the transfer has both", ""},
        {"transfers: [{route: 'G${gpu}->G0->N', bytes: 6}]", "in:6:50: bytes is 6", ""},
        {"transfers: [{route: G*->G0->N, cell: {view: pairs, row: a}}]",
         "in:6:42: a transfer with wildcards cannot have a cell", "matrix"},
    };
    char yaml[256];

    for (int machine = 0; machine < 2; machine++) {
        for (size_t c = 0; c < XB_COUNT(cases); c++)
            assert_refused(*state,
                           xb_format(yaml, sizeof yaml,
                                     "version: 1\nviews: [{name: pairs}]\ntests:\n"
                                     "- matrix: {gpu: gpus}\n  tests:\n  - %s",
                                     cases[c][0]),
                           cases[c][1], cases[c][2]);
        planner_remove_gpus(*state);
    }
}

static void a_plan_needs_a_version_and_something_to_run(void **state)
{
    assert_refused(*state, "version: 2\nsteps: []", "in:1:10: unknown version '2'", "is 1");
    assert_refused(*state, "---\ntests: []", "in:2:1: the plan has no version", "version: 1");
    assert_refused(*state, "---", "the plan is empty", "version: 1");
    assert_refused(*state, HEAD "- {matrix: {n: 4..1}, " COPY "}", "in:3:13: the axis 'n' is", "");
    assert_refused(*state, HEAD "- transfers: [{matrix: {n: []}, route: N->C0->C0}]",
                   "in:3:25: the axis 'n' is empty", "");
    assert_refused(*state, HEAD "- matrix: {n: Q}\n  line: 1 1 (N->${n}0->C0)",
                   "in:4:9: expected an executor letter", "");
}

static void expansion_is_limited_even_if_it_yields_nothing(void **state)
{
    assert_refused(*state, HEAD "- {matrix: {n: 1..65537}, " COPY "}", "at most 65536 items", "");
    assert_refused(*state, HEAD "- {matrix: {a: 1..9999, b: 1..9999, c: 1..9999}, tests: []}",
                   "more than 4000000 steps", "");
    assert_refused(*state, HEAD "- transfers: [{matrix: {n: 1..4097}, route: N->G0->G0}]",
                   "at most 4096 transfers", "");
    assert_refused(*state, HEAD "- {matrix: {n: 1..10001}, settings: {warmups: '${n}'}, " COPY "}",
                   "at most 10000 different sets of settings", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(each_kind_of_axis_gives_its_items),
        PLANNER_TEST(transfers_use_the_grammar_of_lines),
        PLANNER_TEST(a_group_passes_its_keys_down),
        PLANNER_TEST(equal_settings_are_one_copy),
        PLANNER_TEST(an_empty_device_axis_makes_one_unavailable_test),
        PLANNER_TEST(a_skipped_test_needs_no_hardware),
        PLANNER_TEST(mistakes_are_found_with_or_without_gpus),
        PLANNER_TEST(a_plan_needs_a_version_and_something_to_run),
        PLANNER_TEST(expansion_is_limited_even_if_it_yields_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
