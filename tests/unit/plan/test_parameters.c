#include "plans.h"

#include "plan/yaml/reader.h"

#define DECLARED                                                                                   \
    "  count: {type: integer, default: 4, min: 1, max: 9, words: [all], variables: [ONE, TWO]}\n"  \
    "  memory: {type: choice, default: G, choices: {G: 0, F: 1}, variables: XB_MEMORY}\n"          \
    "  pairs: {type: integer, default: 0, unsupported: there is no NIC, variables: [PAIRS]}\n"     \
    "  spare: {type: switch, ignored: it is spare}\n"                                              \
    "arguments: [memory, count]\n"

/* `arguments` ends with NULL. The parameters start on line 4. */
static xb_status bind_all(struct planner *planner, const char *parameters,
                          const char *const *arguments)
{
    char text[1024];
    struct xb_plan_source source = {
        .name = "in",
        .text = xb_format(text, sizeof text,
                          "version: 1\ntests: [1 1 (C0->C0->N)]\nparameters:\n%s", parameters),
        .preset = "mine",
        .arguments = arguments,
    };

    while (arguments[source.argument_count])
        source.argument_count++;
    xb_plan_destroy(planner->plan);
    planner->plan = NULL;
    return xb_plan_parse_yaml(&planner->machine, planner->settings, &source, &planner->plan,
                              &planner->error);
}

#define BIND(planner, parameters, ...)                                                             \
    bind_all(planner, parameters, (const char *const[]){__VA_ARGS__, NULL})

static void assert_record(const struct planner *planner, size_t index, const char *value,
                          const char *source, enum xb_origin origin)
{
    require(planner->plan && index < planner->plan->parameter_count);
    assert_string_equal(planner->plan->parameters[index].value, value);
    assert_string_equal(planner->plan->parameters[index].source, source);
    assert_int_equal(planner->plan->parameters[index].origin, origin);
}

static void set_variable(struct planner *planner, const char *variable, const char *value)
{
    require(setenv(variable, value, 1) == 0);
    assert_int_equal(xb_settings_read_environment(planner->settings, &planner->error), XB_OK);
}

static void each_type_has_one_spelling(void **state)
{
    static const char *const cases[][3] = {
        {"{type: integer}", "p= -07 ", "-7"},
        {"{type: integer, words: [all]}", "p=ALL", "all"},
        {"{type: integer, words: [all]}", "p=0", "0"},
        {"{type: size, min: 1K}", "p=1.5 MiB", "1536K"},
        {"{type: number, min: 0, max: 0.5}", "p=0", "0"},
        {"{type: number, min: 0, max: 0.5}", "p=0.50", "0.5"},
        {"{type: switch}", "p=1", "on"},
        {"{type: choice, choices: {G: 0, F: 7}}", "p=7", "F"},
        {"{type: choice, choices: [read, write]}", "p=Write", "write"},
        {"{type: list, words: [all]}", "p=1-4, all,2..3", "1,2,3,4,all,2,3"},
        {"{type: sizes}", "p=1024, 16MiB", "1K,16M"},
        {"{type: text}", "p=a=b, c", "a=b, c"},
        {"{type: text}", "p=", ""},
    };
    char declared[128];

    for (size_t i = 0; i < XB_COUNT(cases); i++) {
        xb_format(declared, sizeof declared, "  p: %s", cases[i][0]);
        assert_int_equal(BIND(*state, declared, cases[i][1]), XB_OK);
        assert_record(*state, 0, cases[i][2], "argument", XB_ORIGIN_FLAG);
    }
    assert_int_equal(BIND(*state, "  p: {type: list, default: [1, 3-5]}", NULL), XB_OK);
    assert_record(*state, 0, "1,3,4,5", "default", XB_ORIGIN_DEFAULT);
}

static void a_bad_value_is_named_with_the_legal_ones(void **state)
{
    static const char *const cases[][3] = {
        {"{type: integer, min: 1, max: 9, words: [all]}", "P=10",
         "P: '10' is out of range; expected a whole number from 1 to 9, or all"},
        {"{type: number, max: 0.5}", "p=0.6",
         "p: '0.6' is out of range; expected a number up to 0.5"},
        {"{type: choice, choices: {G: 0, F: 1}}", "p=2",
         "p: '2' is not one of the choices; expected G (0) or F (1)"},
        {"{type: choice, choices: [a, b, c]}", "p=1",
         "p: '1' is not one of the choices; expected a, b or c"},
        {"{type: sizes, min: 4}", "p=4,2",
         "p: '2' is out of range; expected a comma list of sizes from 4 up"},
        {"{type: list}", "p=1,,2",
         "p: '1,,2' has an empty item; expected a comma list of whole numbers or ranges"},
        {"{type: switch, default: on}", "p=", "p: the value is empty; expected on or off (1 or 0)"},
    };
    struct planner *planner = *state;
    char declared[128];

    for (size_t i = 0; i < XB_COUNT(cases); i++) {
        xb_format(declared, sizeof declared, "  p: %s", cases[i][0]);
        assert_int_equal(BIND(planner, declared, cases[i][1]), XB_ERROR_INPUT);
        assert_string_equal(planner->error.message, cases[i][2]);
    }
}

static void a_bad_declaration_has_a_position(void **state)
{
    static const char *const cases[][2] = {
        {"  p: {type: intger}", "in:4:13: the type of p must be"},
        {"  p: {default: 1}", "in:4:6: the type of p must be"},
        {"  p: {type: text, hlep: x}", "in:4:19: "},
        {"  2p: {type: text}", "in:4:3: '2p' cannot name a parameter"},
        {"  p: {type: text, variables: [A=B]}", "in:4:31: 'A=B' cannot name a variable"},
        {"  p: {type: integer, max: 3, default: 4}", "in:4:39: default: '4' is out of range"},
        {"  p: {type: integer, min: 2, max: 1}", "in:4:6: the min of p is above its max"},
        {"  p: {type: switch, min: 1}", "in:4:26: a switch has no min"},
        {"  p: {type: list, min: -1}", "in:4:24: a list has no items below 0"},
        {"  p: {type: choice}", "in:4:6: p has no choices"},
        {"  p: {type: choice, choices: {a: b}}", "in:4:34: 'b' is not a whole number"},
        {"  p: {type: text, choices: [a]}", "in:4:28: the type text takes words, not choices"},
        {"  p: {like: gpo}", "in:4:13: 'gpo' is not a shared parameter"},
        {"  p: {like: [gpu]}", "in:4:13: like must be a single value"},
        {"  p: {like: gpu, hlep: x}", "in:4:18: unknown key 'hlep'"},
        {"  p: {like: gpu, min: 1}", "in:4:13: default: '0' is out of range"},
        {"  p: {like: gpu, type: text}", "in:4:13: a text has no min"},
        {"  p: {type: text}\narguments: [q]", "in:5:13: 'q' is not one of the parameters"},
        {"  p: {type: text}\narguments: [p, p]", "in:5:16: p is among the arguments twice"},
    };
    struct planner *planner = *state;

    for (size_t i = 0; i < XB_COUNT(cases); i++) {
        assert_int_equal(BIND(planner, cases[i][0], NULL), XB_ERROR_INPUT);
        assert_contains(planner->error.message, cases[i][1]);
    }
}

static void a_shared_parameter_gives_the_keys_that_are_left_out(void **state)
{
    static const char *const declared = "  p: {like: gpu, default: 2, max: 3}\n"
                                        "  q: {like: gpu, variables: []}\n";
    struct planner *planner = *state;

    require(clearenv() == 0);
    assert_int_equal(BIND(planner, declared, "q=63"), XB_OK);
    assert_record(planner, 0, "2", "default", XB_ORIGIN_DEFAULT);
    assert_int_equal(BIND(planner, declared, "p=4"), XB_ERROR_INPUT);
    assert_contains(planner->error.message, "expected a whole number from 0 to 3");
    set_variable(planner, "LOCAL_IDX", "1");
    assert_int_equal(BIND(planner, declared, NULL), XB_OK);
    assert_record(planner, 0, "1", "LOCAL_IDX", XB_ORIGIN_ENVIRONMENT);
    assert_record(planner, 1, "0", "default", XB_ORIGIN_DEFAULT);
}

static void arguments_go_by_position_or_by_name(void **state)
{
    static const char *const refused[][2] = {
        {"extra", "usage: mine [SIZE [MEMORY [COUNT]]] [NAME=VALUE...]"},
        {"cuont=1", "did you mean count? usage: mine"},
        {"iterations=1", "did you mean --iterations? usage: mine"},
    };
    struct planner *planner = *state;

    assert_int_equal(BIND(planner, DECLARED, "two=7", "f"), XB_OK);
    assert_record(planner, 0, "7", "argument", XB_ORIGIN_FLAG);
    assert_record(planner, 1, "F", "argument", XB_ORIGIN_FLAG);
    assert_record(planner, 3, "", "default", XB_ORIGIN_DEFAULT);
    assert_int_equal(BIND(planner, DECLARED, "F", "2", "count=3"), XB_ERROR_INPUT);
    assert_string_equal(planner->error.message, "count is given twice, as 2 and as 3");
    for (size_t i = 0; i < XB_COUNT(refused); i++) {
        assert_int_equal(BIND(planner, DECLARED, "F", "2", refused[i][0]), XB_ERROR_INPUT);
        assert_contains(planner->error.hint, refused[i][1]);
    }
}

static void variables_count_only_once_the_environment_is_read(void **state)
{
    struct planner *planner = *state;

    require(clearenv() == 0 && setenv("TWO", "6", 1) == 0);
    assert_int_equal(BIND(planner, DECLARED, NULL), XB_OK);
    assert_record(planner, 0, "4", "default", XB_ORIGIN_DEFAULT);
    set_variable(planner, "ONE", " ");
    assert_int_equal(BIND(planner, DECLARED, NULL), XB_OK);
    assert_record(planner, 0, "6", "TWO", XB_ORIGIN_ENVIRONMENT);
    set_variable(planner, "ONE", "06");
    assert_int_equal(BIND(planner, DECLARED, "count=1"), XB_OK);
    assert_record(planner, 0, "1", "argument", XB_ORIGIN_FLAG);
    set_variable(planner, "ONE", "all");
    assert_int_equal(BIND(planner, DECLARED, NULL), XB_ERROR_INPUT);
    assert_string_equal(planner->error.message, "ONE (all) and TWO (6) disagree");
}

static void a_variable_of_a_parameter_is_not_noted_as_unknown(void **state)
{
    struct planner *planner = *state;
    struct xb_notes notes = {0};

    require(clearenv() == 0);
    set_variable(planner, "XB_MEMORY", "1");
    set_variable(planner, "XB_MEMORY_BANK", "1");
    assert_int_equal(BIND(planner, DECLARED, NULL), XB_OK);
    require(planner->plan);
    xb_settings_note_unused(planner->plan->settings, &planner->machine.gpus, &notes);
    require(notes.count == 1);
    assert_contains(notes.items[0], "'XB_MEMORY_BANK' is not a setting");
    xb_notes_free(&notes);
}

static void what_cannot_act_is_refused_or_noted(void **state)
{
    struct planner *planner = *state;

    require(clearenv() == 0);
    set_variable(planner, "PAIRS", "0");
    assert_int_equal(BIND(planner, DECLARED, "spare=on"), XB_OK);
    require(planner->plan && planner->plan->notes.count == 1);
    assert_string_equal(planner->plan->notes.items[0], "spare has no effect: it is spare");
    set_variable(planner, "PAIRS", "2");
    assert_int_equal(BIND(planner, DECLARED, NULL), XB_ERROR_INPUT);
    assert_string_equal(planner->error.message, "PAIRS: '2' is not supported: there is no NIC");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLANNER_TEST(each_type_has_one_spelling),
        PLANNER_TEST(a_bad_value_is_named_with_the_legal_ones),
        PLANNER_TEST(a_bad_declaration_has_a_position),
        PLANNER_TEST(a_shared_parameter_gives_the_keys_that_are_left_out),
        PLANNER_TEST(arguments_go_by_position_or_by_name),
        PLANNER_TEST(variables_count_only_once_the_environment_is_read),
        PLANNER_TEST(a_variable_of_a_parameter_is_not_noted_as_unknown),
        PLANNER_TEST(what_cannot_act_is_refused_or_noted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
