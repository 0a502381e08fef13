#include <jansson.h>

#include "sample.h"
#include "unit.h"

static json_t *parse(struct xb_result *result)
{
    char *text = sample_render(result, "json");
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);

    if (!root)
        fail_msg("line %d: %s", error.line, error.text);
    free(text);
    return root;
}

/* `path` is keys and indices with dots between. `expected` is compact JSON, with ' for ". */
static void expect(json_t *value, const char *path, const char *expected)
{
    for (const char *step = path; *step;) {
        const size_t length = strcspn(step, ".");
        char key[64];

        xb_format(key, sizeof key, "%.*s", (int)length, step);
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
        step += length + (step[length] == '.');
    }
    if (!value)
        fail_msg("there is no %s", path);

    char *found = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));

    require(found);
    for (char *quote = found; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(found, expected);
    free(found);
}

static void a_run_has_the_fixed_keys(void **state)
{
    json_t *root = parse(sample_run());

    (void)state;
    expect(root, "schema", "1");
    expect(root, "status", "'ok'");
    expect(root, "simulated", "false");
    expect(root, "tool", "{'name':'xferbench','version':'1.2.3'}");
    expect(root, "tests.0.reason", "null");
    expect(root, "tests.0.overlap", "0.75");
    expect(root, "tests.0.transfers.0.op", "'stream'");
    expect(root, "tests.0.transfers.0.verified", "true");
    expect(root, "tests.0.transfers.0.samples_ns", "[3072.0,1024.0,2048.0,5120.0,4096.0]");
    expect(root, "tests.0.transfers.0.gb_per_s",
           "{'median':341.333333333,'mean':341.333333333,'min':204.8,'max':1024.0}");
    /* The deviation of 1 to 5 is the root of 2. */
    expect(root, "tests.0.transfers.0.time_ns",
           "{'median':3072.0,'mean':3072.0,'min':1024.0,'max':5120.0,"
           "'deviation':1448.15468787,'spread':0.666666666667,'interval':null,'count':5}");
    expect(root, "tests.0.transfers.1.src", "['G0','G1']");
    expect(root, "tests.0.transfers.1.dst", "[]");
    expect(root, "tests.0.transfers.1.traffic_bytes", "2097152");
    expect(root, "tests.0.executors.1.executor", "'G0'");
    expect(root, "tests.0.executors.1.bytes", "2097152");
    expect(root, "tests.0.aggregate.gb_per_s.median", "512.0");
    json_decref(root);
}

static void what_was_not_measured_is_null(void **state)
{
    static const char *const paths[] = {
        "elapsed_s",
        "tests.0.overlap",
        "tests.0.start_skew_ns",
        "tests.0.transfers.0.gb_per_s",
        "tests.0.transfers.0.samples_ns",
        "tests.0.transfers.0.verified",
        "tests.0.transfers.0.spread",
        "tests.0.transfers.0.traffic_gb_per_s",
        "tests.0.executors.0.event_ns",
        "tests.0.aggregate.gb_per_s",
    };
    struct xb_result *result = sample_result(XB_RESULT_DRY_RUN);

    (void)state;
    sample_add_test(result, "planned", 1);

    json_t *root = parse(result);

    expect(root, "kind", "'dry_run'");
    expect(root, "tests.0.transfers.0.bytes", "1048576");
    for (size_t p = 0; p < XB_COUNT(paths); p++)
        expect(root, paths[p], "null");
    json_decref(root);
}

static void details_are_kept(void **state)
{
    const struct xb_placement placement = {.memory = {XB_MEMORY_PINNED, 0}, .fraction = NAN};
    const struct xb_probe trial = {16, 789.5};
    const struct xb_sub_executor_record record = {{256, 512}, false, 7, -1, {10, 2500}};
    struct xb_result *result = sample_run();
    struct xb_transfer_result *transfer = &result->tests[0].transfers[1];

    (void)state;
    transfer->verdict = XB_WRONG;
    transfer->mismatch = (struct xb_mismatch){XB_IN_SOURCE, 1, 4096, 2, 0xFFFFFFFF, 5, false};
    transfer->placements = &placement;
    transfer->placement_count = 1;
    transfer->sub_executor_records = &record;
    result->tests[0].probes = &trial;
    result->tests[0].probe_count = 1;
    transfer->measure.gb_per_s.max = INFINITY;
    result->machine->gpus.simulated = true;

    json_t *root = parse(result);

    expect(root, "simulated", "true");
    expect(root, "tests.0.trials", "[{'sub_executors':16,'gb_per_s':789.5}]");
    expect(root, "tests.0.transfers.1.verified", "false");
    expect(root, "tests.0.transfers.1.gb_per_s.max", "null");
    expect(root, "tests.0.transfers.1.mismatch",
           "{'place':'source','buffer':1,'offset_bytes':4096,'wrong_words':2,"
           "'expected':4294967295,'found':5}");
    expect(root, "tests.0.transfers.1.placements",
           "[{'memory':'C0','node':0,'fraction_on_node':null,'page_bytes':null,"
           "'fraction_in_huge_pages':null,'locked':null}]");
    expect(root, "tests.0.transfers.1.shares",
           "[{'interleaved':false,'offset_bytes':256,'bytes':512,'unit':7,'slot':null,"
           "'start_ns':10.0,'end_ns':2500.0}]");
    json_decref(root);
}

static void the_machine_is_described(void **state)
{
    json_t *root = parse(sample_result(XB_RESULT_TOPOLOGY));

    (void)state;
    expect(root, "tests", "[]");
    expect(root, "machine.nodes.1",
           "{'index':1,'kernel_id':4,'memory_bytes':17179869184,'cores':0,'distances':[22,10],"
           "'cpus':[]}");
    expect(root, "machine.backend.runtime", "'12.4'");
    expect(root, "machine.gpus.1.nearest_node", "1");
    expect(root, "machine.gpus.1.pcie_lanes", "null");
    expect(root, "machine.links.1",
           "{'from':1,'to':0,'kind':'pcie','hops':2,'count':null,'gb_per_s':null,"
           "'peak_gb_per_s':null,'peer_access':false}");
    json_decref(root);
}

static void any_bytes_make_valid_json(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    result->tests[0].name = AWKWARD_TEXT;
    /* An overlong slash, a surrogate, a whole character, and one cut short. */
    result->tests[0].echo = "\xC0\xAF|\xED\xA0\x80|\xF0\x9F\x99\x82|\xE2\x86";

    json_t *root = parse(result);

    expect(root, "tests.0.name", "'=a,\\'b\\'\\n\\u001B[2J\uFFFD'");
    expect(root, "tests.0.echo", "'\uFFFD\uFFFD|\uFFFD\uFFFD\uFFFD|\U0001F642|\uFFFD\uFFFD'");
    json_decref(root);
}

static size_t allocations_left;

static void *scarce_malloc(size_t size)
{
    return allocations_left-- == 0 ? NULL : malloc(size);
}

static void running_out_of_memory_is_reported(void **state)
{
    struct xb_result *result = sample_run();
    FILE *stream = fopen("/dev/null", "we");
    xb_error error;

    (void)state;
    require(stream);
    json_set_alloc_funcs(scarce_malloc, free);
    allocations_left = SIZE_MAX;
    assert_int_equal(xb_report_write(result, "json", 0, stream, &error), XB_OK);

    const size_t needed = SIZE_MAX - allocations_left;

    for (size_t refused = 0; refused < needed; refused += 7) {
        allocations_left = refused;
        assert_int_equal(xb_report_write(result, "json", 0, stream, &error), XB_ERROR_MEMORY);
    }
    json_set_alloc_funcs(malloc, free);
    fclose(stream);
    xb_result_destroy(result);
}

static void the_layout_is_jansson_s(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    sample_add_test(result, "second", 1);

    char *text = sample_render(result, "json");
    json_t *root = json_loads(text, 0, NULL);
    char *again = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(12));

    require(again);
    text[strlen(text) - 1] = '\0';
    assert_string_equal(text, again);
    free(again);
    json_decref(root);
    free(text);
}

static void values_are_read_by_path(void **state)
{
    struct xb_result *result = sample_run();
    const char *first = NULL;
    const char *second = NULL;
    double number = 0;
    bool flag = false;
    xb_error error;

    (void)state;
    require(
        !xb_result_get_number(result, "tests[0].transfers[0].gb_per_s.median", &number, &error));
    assert_true(number == xb_result_transfer_gb_per_s(result, 0, 0, XB_MEDIAN));
    require(
        !xb_result_get_number(result, "tests[0].transfers[0].traffic_gb_per_s", &number, &error));
    assert_int_equal((int)number, 682);
    require(!xb_result_get_bool(result, "tests[0].transfers[0].verified", &flag, &error));
    assert_true(flag);
    require(!xb_result_get_text(result, "tests[0].transfers[1].src[1]", &first, &error));
    require(!xb_result_get_text(result, "machine.links[0].kind", &second, &error));
    assert_string_equal(first, "G1");
    assert_string_equal(second, "nvlink");
    assert_int_equal(xb_result_count(result, "tests[0].transfers"), 3);
    assert_int_equal(xb_result_count(result, "tests[0].transfers[0].samples_ns"), 5);
    assert_int_equal(xb_result_count(result, "tests[0]"), 0);
    assert_int_equal(xb_result_count(result, "tests[1].transfers"), 0);
    assert_int_equal(xb_result_count(result, "health.findings"), 0);
    xb_result_destroy(result);
}

static void a_bad_path_is_explained(void **state)
{
    static const struct {
        const char *path;
        xb_status status;
        const char *message;
    } cases[] = {
        {"test", XB_ERROR_INPUT, "test: the result has no key 'test'"},
        {"tests[0].rate.median", XB_ERROR_INPUT, ": tests[0] has no key 'rate'"},
        {"tests[1].overlap", XB_ERROR_INPUT, ": tests has 1 item"},
        {"tests[99999999999999999999]", XB_ERROR_INPUT, ": tests has 1 item"},
        {"tests[0].notes[0]", XB_ERROR_INPUT, ": tests[0].notes has 0 items"},
        {"tests.name", XB_ERROR_INPUT, ": tests has no key 'name'"},
        {"machine[0]", XB_ERROR_INPUT, ": machine is not a list"},
        {"tests[0].name", XB_ERROR_INPUT, "tests[0].name is text, not a number"},
        {"tests", XB_ERROR_INPUT, "tests is a list, not a number"},
        {"machine", XB_ERROR_INPUT, "machine is an object, not a number"},
        {"complete", XB_ERROR_INPUT, "complete is true or false, not a number"},
        {"", XB_ERROR_INPUT, "is not a path"},
        {".schema", XB_ERROR_INPUT, "is not a path"},
        {"schema.", XB_ERROR_INPUT, "is not a path"},
        {"tests[-1]", XB_ERROR_INPUT, "is not a path"},
        {"tests[0", XB_ERROR_INPUT, "is not a path"},
        {"tests[0]overlap", XB_ERROR_INPUT, "is not a path"},
        {"tests[0].transfers[0].rank", XB_ERROR_UNAVAILABLE, "transfers[0].rank is null"},
        {"health.paths[0].gb_per_s", XB_ERROR_UNAVAILABLE, ": health is null"},
    };
    struct xb_result *result = sample_run();

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        double number = 7;
        xb_error error;

        assert_int_equal(xb_result_get_number(result, cases[c].path, &number, &error),
                         cases[c].status);
        assert_contains(error.message, cases[c].message);
        assert_true(number == 7);
    }
    xb_result_destroy(result);
}

static void add_test_with_cell(struct xb_result *result)
{
    static const struct xb_view view = {"v", "", "", "", .type = XB_VIEW_LIST};
    struct xb_test_result *test = sample_add_test(result, "t", 1);
    const struct xb_cell cell = {.row = xb_arena_printf(&result->arena, "%zu", result->test_count),
                                 .column = ""};

    sample_measure(result, test);
    test->cells = xb_arena_copy(&result->arena, &cell, 1, sizeof cell);
    test->cell_count = 1;
    result->views = &view;
    result->view_count = 1;
}

static size_t allocations_to_read(const struct xb_result *result, const char *path)
{
    double number;
    xb_error error;

    allocations_left = SIZE_MAX;
    json_set_alloc_funcs(scarce_malloc, free);

    const xb_status status = xb_result_get_number(result, path, &number, &error);

    json_set_alloc_funcs(malloc, free);
    assert_int_equal(status, XB_OK);
    return SIZE_MAX - allocations_left;
}

static void a_call_does_not_grow_with_the_result(void **state)
{
    const char *path = "tests[0].transfers[0].traffic_gb_per_s";
    struct xb_result *result = sample_result(XB_RESULT_RUN);

    (void)state;
    add_test_with_cell(result);

    const size_t with_one_test = allocations_to_read(result, path);

    for (int t = 0; t < 200; t++)
        add_test_with_cell(result);
    assert_int_equal(allocations_to_read(result, path), with_one_test);
    assert_true(allocations_to_read(result, "views[0].cells[0].gb_per_s") > 200);
    assert_int_equal(allocations_to_read(result, "views[0].cells[200].gb_per_s"), 0);
    xb_result_destroy(result);
}

static void derived_values_follow_a_run(void **state)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);
    const char *before = NULL;
    const char *after = NULL;
    xb_error error;

    (void)state;
    add_test_with_cell(result);
    assert_int_equal(xb_result_count(result, "views[0].cells"), 1);
    add_test_with_cell(result);
    assert_int_equal(xb_result_count(result, "views[0].cells"), 2);

    /* A later round of a soak fails a test. */
    require(!xb_result_get_text(result, "views[0].cells[0].status", &before, &error));
    result->tests[0].outcome = XB_OUTCOME_FAILED;
    result->tests[0].error = XB_ERROR_DEVICE;
    result->elapsed_s++;
    require(!xb_result_get_text(result, "views[0].cells[0].status", &after, &error));
    assert_string_equal(before, "ok");
    assert_string_equal(after, "failed");
    xb_result_destroy(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_has_the_fixed_keys),
        cmocka_unit_test(what_was_not_measured_is_null),
        cmocka_unit_test(details_are_kept),
        cmocka_unit_test(the_machine_is_described),
        cmocka_unit_test(any_bytes_make_valid_json),
        cmocka_unit_test(running_out_of_memory_is_reported),
        cmocka_unit_test(the_layout_is_jansson_s),
        cmocka_unit_test(values_are_read_by_path),
        cmocka_unit_test(a_bad_path_is_explained),
        cmocka_unit_test(a_call_does_not_grow_with_the_result),
        cmocka_unit_test(derived_values_follow_a_run),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
