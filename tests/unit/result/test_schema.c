/* The schema's rows agree with the published JSON Schema, and packing by them loses nothing. */
#include <glob.h>

#include "result/json.h"
#include "unit.h"

static json_t *published;

static json_t *resolve(json_t *entry)
{
    const char *reference = json_string_value(json_object_get(entry, "$ref"));

    if (!reference)
        return entry;
    return json_object_get(json_object_get(published, "$defs"), strrchr(reference, '/') + 1);
}

/* `values` is a list, or one value by itself. A NULL word stands for null. */
static bool lists(const json_t *values, const char *word)
{
    for (size_t i = 0; i < XB_GREATER(json_array_size(values), 1); i++) {
        const json_t *value = json_is_array(values) ? json_array_get(values, i) : values;

        if (word ? json_is_string(value) && strcmp(json_string_value(value), word) == 0
                 : json_is_null(value))
            return true;
    }
    return false;
}

static void demand(bool holds, const struct xb_schema_field *field, const char *what)
{
    if (!holds)
        fail_msg("docs/result.schema.json: the entry of \"%s\" needs %s", field->key, what);
}

static void check_null(const struct xb_schema_field *field, const json_t *entry, bool may_be_null)
{
    const bool allows_null = lists(json_object_get(entry, "type"), "null") ||
                             lists(json_object_get(entry, "enum"), NULL);

    demand(allows_null == may_be_null, field, may_be_null ? "to allow null" : "to refuse null");
}

static void check_words(const struct xb_schema_field *field, const json_t *entry)
{
    const char *word;

    /* A test's or a pair's status has only some of the words of a run's. */
    if (field->words == xb_outcome_names)
        return;
    for (size_t w = field->null == XB_NULL_IS_ZERO; (word = xb_schema_word(field, w)); w++)
        demand(lists(json_object_get(entry, "enum"), word), field, word);
}

/* NOLINTBEGIN(misc-no-recursion): the tables nest a few levels deep. */

static void check_table(const struct xb_schema_field *fields, const json_t *object);

static void check_value(const struct xb_schema_field *field, const json_t *entry)
{
    static const char *const types[] = {
        [XB_SCHEMA_BOOL] = "boolean",     [XB_SCHEMA_SIGNED] = "integer",
        [XB_SCHEMA_UNSIGNED] = "integer", [XB_SCHEMA_REAL] = "number",
        [XB_SCHEMA_TEXT] = "string",      [XB_SCHEMA_CHARS] = "string",
        [XB_SCHEMA_MEMORY] = "string",    [XB_SCHEMA_EXECUTOR] = "string",
        [XB_SCHEMA_NOTES] = "array",      [XB_SCHEMA_OPTIONS] = "object",
        [XB_SCHEMA_RECORD] = "object",
    };

    if (xb_schema_word(field, 0))
        check_words(field, entry);
    else
        demand(lists(json_object_get(entry, "type"), types[field->type]), field,
               types[field->type]);
    if (field->fields)
        check_table(field->fields, entry);
}

static void check_row(const struct xb_schema_field *field, json_t *entry)
{
    const bool has_items = field->shape == XB_SCHEMA_LIST || field->shape == XB_SCHEMA_ARRAY;
    const bool is_null_by_rule = field->null == XB_NULL_IS_ZERO ||
                                 field->null == XB_NULL_IS_NEGATIVE ||
                                 field->null == XB_NULL_IS_NAN;

    if (field->write == xb_json_bits) {
        check_words(field, json_object_get(entry, "items"));
    } else if (field->write == xb_json_settings) {
        check_value(field, resolve(json_object_get(entry, "additionalProperties")));
    } else if (field->write) {
        /* Only real output shows what a hook writes, and tests/e2e/test_result_schema.py has it. */
    } else if (has_items) {
        json_t *item = resolve(json_object_get(entry, "items"));

        check_null(field, entry, field->when || (field->shape == XB_SCHEMA_LIST && field->length));
        check_null(field, item, is_null_by_rule);
        check_value(field, item);
    } else {
        check_null(field, entry,
                   field->when || is_null_by_rule || field->shape == XB_SCHEMA_OPTIONAL);
        check_value(field, entry);
    }
}

static void check_table(const struct xb_schema_field *fields, const json_t *object)
{
    for (const struct xb_schema_field *field = fields; xb_schema_is_row(field); field++) {
        if (field->type == XB_SCHEMA_RECORD && !field->fields)
            fail_msg("the row at offset %zu needs `fields`, or a member of a simpler type",
                     field->offset);
        if (xb_schema_is_inline(field))
            check_table(field->fields, object);
        if (!xb_schema_has_key(field))
            continue;

        json_t *entry = resolve(json_object_get(json_object_get(object, "properties"), field->key));

        demand(entry, field, "to exist");
        demand(lists(json_object_get(object, "required"), field->key), field, "to be required");
        check_row(field, entry);
    }
}

/* NOLINTEND(misc-no-recursion) */

static void every_row_has_its_entry_in_the_published_schema(void **state)
{
    json_error_t error;

    (void)state;
    published =
        json_load_file(XB_SOURCE_DIR "/docs/result.schema.json", JSON_REJECT_DUPLICATES, &error);
    if (!published)
        fail_msg("line %d: %s", error.line, error.text);
    check_table(xb_result_fields, published);
    json_decref(published);
}

static json_t *no_derived_keys(const struct xb_schema_cursor *at)
{
    (void)at;
    return json_object();
}

static void assert_survives_packing(struct xb_result *result, const struct xb_schema_field *fields,
                                    const void *record, void *copy)
{
    struct xb_schema_walk walk = {.result = result, .derive = no_derived_keys};
    const struct xb_schema_cursor root = {.walk = &walk};
    struct xb_text bytes = {0};

    xb_pack(&bytes, fields, record);
    assert_true(xb_unpack(bytes.data, bytes.length, fields, copy, &result->arena));

    json_t *before = xb_json_record(&root, fields, record);
    json_t *after = xb_json_record(&root, fields, copy);

    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
    xb_text_free(&bytes);
}

static void released_results_survive_packing(void **state)
{
    glob_t files;

    (void)state;
    require(glob(XB_SOURCE_DIR "/tests/released/*.json", 0, NULL, &files) == 0);
    for (size_t f = 0; f < files.gl_pathc; f++) {
        struct xb_result *result = NULL;
        xb_error error;

        require(xb_result_read(files.gl_pathv[f], &result, &error) == XB_OK);
        for (size_t t = 0; t < result->test_count; t++) {
            struct xb_test_result copy = {0};

            assert_survives_packing(result, xb_test_fields, &result->tests[t], &copy);
            assert_ptr_not_equal(copy.transfers, result->tests[t].transfers);
            assert_true(!copy.soak || copy.soak != result->tests[t].soak);
            xb_notes_free(&copy.notes);
        }
        if (result->health)
            assert_survives_packing(result, xb_health_fields, result->health,
                                    &(struct xb_health_report){0});
        xb_result_destroy(result);
    }
    globfree(&files);
}

static struct xb_text pack_sample(void)
{
    static const struct xb_cell cell = {.row = "G0"};
    struct xb_transfer_result transfer = {
        .transfer = {.number = 7,
                     .remote_executor = true,
                     .cell = &cell,
                     .left_out = "why",
                     .position = {"plan.yaml", 1, 1}},
        .kernel = "",
    };
    const struct xb_test_result test = {
        .name = "a", .transfers = &transfer, .transfer_count = 1, .reason_names_rank = true};
    struct xb_text bytes = {0};

    xb_pack(&bytes, xb_test_fields, &test);
    return bytes;
}

static void only_members_with_rows_are_sent(void **state)
{
    struct xb_text bytes = pack_sample();
    struct xb_test_result test = {0};
    struct xb_arena arena = {0};

    (void)state;
    require(xb_unpack(bytes.data, bytes.length, xb_test_fields, &test, &arena));
    assert_true(test.reason_names_rank);
    assert_null(test.reason);
    assert_string_equal(test.transfers[0].kernel, "");
    assert_int_equal(test.transfers[0].transfer.number, 7);
    assert_true(test.transfers[0].transfer.remote_executor);
    assert_null(test.transfers[0].transfer.cell);
    assert_null(test.transfers[0].transfer.left_out);
    assert_null(test.transfers[0].transfer.position.file);
    xb_arena_free(&arena);
    xb_text_free(&bytes);
}

static void bytes_that_end_early_are_refused(void **state)
{
    struct xb_text bytes = pack_sample();

    (void)state;
    for (size_t length = 0; length < bytes.length; length++) {
        struct xb_arena arena = {0};

        assert_false(
            xb_unpack(bytes.data, length, xb_test_fields, &(struct xb_test_result){0}, &arena));
        xb_arena_free(&arena);
    }
    xb_text_free(&bytes);
}

static void a_length_beyond_the_bytes_is_refused(void **state)
{
    static const struct xb_schema_field notes[] = {{.type = XB_SCHEMA_NOTES}, {0}};
    static const size_t counts_and_sizes[][3] = {{SIZE_MAX}, {1, 9}, {1, (size_t)1 << 40}};

    (void)state;
    for (size_t c = 0; c < XB_COUNT(counts_and_sizes); c++) {
        struct xb_arena arena = {0};

        assert_false(xb_unpack((const char *)counts_and_sizes[c], sizeof counts_and_sizes[c], notes,
                               &(struct xb_notes){0}, &arena));
        assert_null(arena.blocks);
    }
}

/* Programs that were built against release 0.1.0 allocate an xb_error of this size. */
_Static_assert(sizeof(xb_error) == 1608, "xb_error must keep its size");

static void only_a_fault_of_syntax_has_a_position(void **state)
{
    struct xb_result *result = NULL;
    xb_error error;

    (void)state;
    assert_int_equal(xb_result_read(XB_SOURCE_DIR "/CMakeLists.txt", &result, &error),
                     XB_ERROR_INPUT);
    assert_true(error.has_position);
    assert_int_equal(xb_result_read("absent:1:2: file", &result, &error), XB_ERROR_INPUT);
    assert_false(error.has_position);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_has_its_entry_in_the_published_schema),
        cmocka_unit_test(released_results_survive_packing),
        cmocka_unit_test(only_members_with_rows_are_sent),
        cmocka_unit_test(bytes_that_end_early_are_refused),
        cmocka_unit_test(a_length_beyond_the_bytes_is_refused),
        cmocka_unit_test(only_a_fault_of_syntax_has_a_position),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
