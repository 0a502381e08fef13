#include "plans.h"

#include "base/random.h"
#include "plan/yaml/writer.h"

#define DRAW(seed, words) (words)[xb_random_below(seed, XB_COUNT(words))]

static void draw_lines(uint64_t *seed, struct xb_text *text)
{
    static const char *const routes[] = {"C0->C1->C1",     "N->C0->H1",   "G*->G*->N",
                                         "G0G1->G2->G2F0", "P1->D1->G1",  "G0->D0->G*",
                                         "M0->G1.1->C2",   "G2->D2.1->C0"};
    static const char *const sizes[] = {"4", "4100", "64K", "1.5M", "1G", "0"};

    for (uint64_t lines = 1 + xb_random_below(seed, 3); lines > 0; lines--) {
        const unsigned count = 1 + (unsigned)xb_random_below(seed, 3);

        xb_text_printf(text, "-%u", count);
        for (unsigned t = 0; t < count; t++) {
            xb_text_printf(text, " (%s", DRAW(seed, routes));
            xb_text_printf(text, " %u", 1 + (unsigned)xb_random_below(seed, 8));
            xb_text_printf(text, " %s)", DRAW(seed, sizes));
        }
        xb_text_printf(text, "\n");
    }
}

/* Each test as it would run. */
static void describe(const struct xb_plan *plan, struct xb_text *text)
{
    struct xb_cursor *cursor = xb_cursor_open(plan);
    const struct xb_test *test;
    xb_error error;

    require(cursor);
    for (;;) {
        require(xb_cursor_next(cursor, &test, &error) == XB_OK);
        if (!test)
            break;
        xb_text_printf(text, "\n%s, %s iterations: ", test->name,
                       xb_settings_get(test->settings, "iterations"));
        xb_print_line(text, test->transfers, test->transfer_count);
    }
    xb_cursor_close(cursor);
}

static void assert_shown_plan_is_the_same(struct planner *planner, uint64_t *seed)
{
    static const char *const iterations[] = {"1", "7", "1000"};
    struct xb_text lines = {0}, before = {0}, after = {0};
    char *shown = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&shown, &length);

    require(stream);
    draw_lines(seed, &lines);
    planner_set(planner, "iterations", DRAW(seed, iterations));
    describe(plan_lines(planner, xb_text_string(&lines)), &before);
    require(xb_plan_show(&planner->machine, planner->plan, stream, &planner->error) == XB_OK);
    fclose(stream);

    /* The printed plan must carry its settings itself. */
    xb_settings_destroy(planner->settings);
    require(xb_settings_create(&planner->settings, &planner->error) == XB_OK);
    describe(plan_lines(planner, shown), &after);
    assert_true(before.length > 0);
    assert_string_equal(xb_text_string(&after), xb_text_string(&before));
    free(shown);
    xb_text_free(&lines);
    xb_text_free(&before);
    xb_text_free(&after);
}

static void a_plan_printed_as_yaml_parses_back(void **state)
{
    uint64_t seed = 5;

    for (int round = 0; round < 200; round++)
        assert_shown_plan_is_the_same(*state, &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {PLANNER_TEST(a_plan_printed_as_yaml_parses_back)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
