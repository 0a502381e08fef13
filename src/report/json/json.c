/* A result as JSON: the report, written one test at a time, and single values by their paths. */
#include "report/json/json.h"

#include <string.h>

#include "report/common/figures.h"
#include "report/format.h"

/* The spaces before a key of the result, and before a test. Jansson lays out each such value. */
enum { KEY_MARGIN = 2, TEST_MARGIN = 4 };

struct indenter {
    struct xb_sink *sink;
    size_t margin;
};

static int write_indented(const char *bytes, size_t length, void *context)
{
    const struct indenter *indenter = context;

    for (const char *end = bytes + length, *next; bytes < end; bytes = next) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));

        next = newline ? newline + 1 : end;
        xb_sink_write(indenter->sink, bytes, (size_t)(next - bytes));
        if (newline)
            xb_sink_repeat(indenter->sink, ' ', indenter->margin);
    }
    return 0;
}

/* Takes the value's reference. The text is never held whole, since a test's may be huge. */
static void dump(struct xb_sink *sink, json_t *value, size_t margin)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_INDENT(2) | JSON_REAL_PRECISION(XB_FIGURE_DIGITS);

    if (!value ||
        json_dump_callback(value, write_indented, &(struct indenter){sink, margin}, flags))
        sink->out_of_memory = true;
    json_decref(value);
}

void xb_json_write(struct xb_sink *sink, json_t *value)
{
    dump(sink, value, 0);
    xb_sink_put(sink, "\n");
}

static struct xb_json_writer writer_for(const struct xb_result *result)
{
    return (struct xb_json_writer){
        .walk = {.result = (struct xb_result *)result, .derive = xb_json_derive}};
}

static json_t *make_record(const struct xb_result *result, const struct xb_schema_field *fields,
                           const void *record)
{
    struct xb_json_writer writer = writer_for(result);
    json_t *object =
        xb_json_record(&(struct xb_schema_cursor){.walk = &writer.walk}, fields, record);

    xb_arena_free(&writer.arena);
    return object;
}

/* Tests may yet be added to an unfinished report, so the keys that they change come after them. */
static const char *const state_keys[] = {"status", "reason", "elapsed_s"};

static void write_key(struct xb_sink *sink, const char *key)
{
    xb_sink_put(sink, "\n  \"");
    xb_sink_put(sink, key);
    xb_sink_put(sink, "\": ");
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;
    struct xb_result head = *result;

    head.test_count = 0;

    json_t *object = make_record(result, xb_result_fields, &head);

    sink->out_of_memory |= !object;
    json_object_del(object, "tests");
    for (size_t k = 0; report->flags & XB_REPORT_UNFINISHED && k < XB_COUNT(state_keys); k++)
        json_object_del(object, state_keys[k]);
    xb_sink_put(sink, "{");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        write_key(sink, json_object_iter_key(at));
        dump(sink, json_incref(json_object_iter_value(at)), KEY_MARGIN);
        xb_sink_put(sink, ",");
    }
    json_decref(object);
    write_key(sink, "tests");
    xb_sink_put(sink, "[");
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    xb_sink_put(&report->sink, index > 0 ? ",\n    " : "\n    ");
    dump(&report->sink, make_record(result, xb_test_fields, &result->tests[index]), TEST_MARGIN);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;
    struct xb_json_writer writer = writer_for(result);

    xb_sink_put(sink, result->test_count > 0 ? "\n  ]" : "]");
    for (size_t k = 0; report->flags & XB_REPORT_UNFINISHED && k < XB_COUNT(state_keys); k++) {
        json_t *value = NULL;
        size_t count;
        xb_error ignored;

        xb_json_find(&writer.walk, state_keys[k], &value, &count, &ignored);
        xb_sink_put(sink, ",");
        write_key(sink, state_keys[k]);
        dump(sink, value, KEY_MARGIN);
    }
    xb_sink_put(sink, "\n}\n");
}

const struct xb_format xb_json_format = {
    .name = "json",
    .extensions = {".json"},
    .begin = begin,
    .test = write_test,
    .end = end,
};

/* Keeps the groups that take a pass over all tests or ranks, so that later calls are cheap. */
static json_t *derive_once(const struct xb_schema_cursor *at)
{
    struct xb_result *result = at->walk->result;
    const enum xb_derived group = at->field->derived;
    char key[64];

    if (group > XB_DERIVED_LAST_COSTLY)
        return xb_json_derive(at);
    if (!result->kept_derived || result->kept_elapsed_s != result->elapsed_s ||
        result->kept_test_count != result->test_count) {
        json_decref(result->kept_derived);
        result->kept_derived = json_object();
        result->kept_elapsed_s = result->elapsed_s;
        result->kept_test_count = result->test_count;
    }
    xb_format(key, sizeof key, "%u %zu", group, at->parent->index);
    if (!json_object_get(result->kept_derived, key))
        json_object_set_new(result->kept_derived, key, xb_json_derive(at));
    return json_incref(json_object_get(result->kept_derived, key));
}

/* Derived text, such as the labels of a view, is made in the C locale, as it is in a report. */
static xb_status find(const xb_result *result, const char *path, json_t **value, size_t *count,
                      xb_error *error)
{
    struct xb_json_writer writer = writer_for(result);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    if (!c_locale)
        return XB_OUT_OF_MEMORY(error);
    writer.walk.derive = derive_once;

    locale_t callers = uselocale(c_locale);
    const xb_status status = xb_json_find(&writer.walk, path, value, count, error);

    uselocale(callers);
    freelocale(c_locale);
    xb_arena_free(&writer.arena);
    return status;
}

/* Integers count as reals, and false as true. */
static json_type type_of(const json_t *value)
{
    if (json_is_number(value))
        return JSON_REAL;
    return json_is_boolean(value) ? JSON_TRUE : json_typeof(value);
}

/* On success, *value is the caller's. */
static xb_status find_typed(const xb_result *result, const char *path, json_type wanted,
                            json_t **value, xb_error *error)
{
    static const char *const words[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_STRING] = "text",
                                        [JSON_REAL] = "a number",
                                        [JSON_TRUE] = "true or false"};
    size_t count;

    XB_TRY(find(result, path, value, &count, error));

    const json_type type = type_of(*value);

    if (type == wanted)
        return XB_OK;
    json_decref(*value);
    if (type == JSON_NULL)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s is null", path);
    return XB_FAIL(error, XB_ERROR_INPUT, "%s is %s, not %s", path, words[type], words[wanted]);
}

xb_status xb_result_get_number(const xb_result *result, const char *path, double *number,
                               xb_error *error)
{
    json_t *value = NULL;

    XB_TRY(find_typed(result, path, JSON_REAL, &value, error));
    *number = json_number_value(value);
    json_decref(value);
    return XB_OK;
}

xb_status xb_result_get_bool(const xb_result *result, const char *path, bool *flag, xb_error *error)
{
    json_t *value = NULL;

    XB_TRY(find_typed(result, path, JSON_TRUE, &value, error));
    *flag = json_is_true(value);
    json_decref(value);
    return XB_OK;
}

xb_status xb_result_get_text(const xb_result *result, const char *path, const char **text,
                             xb_error *error)
{
    json_t **strings = &((struct xb_result *)result)->kept_strings;
    json_t *value = NULL;

    XB_TRY(find_typed(result, path, JSON_STRING, &value, error));
    if (!*strings)
        *strings = json_object();

    /* The result keeps one copy of each distinct string, under the string itself as its key. */
    if (!json_object_get(*strings, json_string_value(value)))
        json_object_set(*strings, json_string_value(value), value);

    const char *kept = json_string_value(json_object_get(*strings, json_string_value(value)));

    json_decref(value);
    if (!kept)
        return XB_OUT_OF_MEMORY(error);
    *text = kept;
    return XB_OK;
}

size_t xb_result_count(const xb_result *result, const char *path)
{
    json_t *value = NULL;
    size_t count = 0;
    xb_error ignored;

    find(result, path, &value, &count, &ignored);
    json_decref(value);
    return count;
}
