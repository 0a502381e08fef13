/* A saved result as a whole. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "input/decode.h"
#include "report/load/file.h"
#include "report/load/load.h"

#define MAX_VIEWS 4096
/* Of a file that is parsed as one tree. */
#define MAX_TESTS 250000

static const struct xb_field percentile = {XB_ITEM(int64_t, whole), .max = 100};

static void load_borders(const struct xb_spot *spot, const struct xb_field *field, void *display)
{
    if (spot->value)
        xb_load_flag(spot, field, &((struct xb_display *)display)->show_borders);
}

/* Only a failed run's status does not tell whether it reached its end. */
static void load_complete(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_result *result = target;
    bool is_complete = true;

    if (spot->value)
        xb_load_flag(spot, field, &is_complete);
    result->cut_short = result->outcome == XB_OUTCOME_INTERRUPTED ||
                        (result->outcome == XB_OUTCOME_FAILED && !is_complete);
}

#define XB_RECORD struct xb_display
static const struct xb_field display_fields[] = {
    {XB_SAME(hide_settings, flag)},
    {XB_SAME(show_iterations, flag)},
    {XB_CUSTOM("show_borders", load_borders)},
    {XB_SAME(show_details, flag)},
    {XB_LIST("percentiles", percentiles.items, percentiles.count, &percentile)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_peer_result
static const struct xb_field peer_fields[] = {
    {XB_SAME(from, gpu)},
    {XB_SAME(to, gpu)},
    {XB_SAME(path, word), .words = xb_peer_path_names},
    {XB_FIELD("verified", verdict, verdict)},
    {XB_FIELD("status", outcome, outcome)},
    {XB_SAME(reason, text)},
    {0},
};
static const struct xb_field peer = {XB_ITEM(XB_RECORD, object), .inner = peer_fields};
#undef XB_RECORD

static void check_peers(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_result *result = target;
    const size_t count = result->peer_count;
    const size_t others = count > 0 ? (size_t)result->peers[count - 1].from : 0;
    bool whole = count == others * (others + 1);

    (void)field;
    for (size_t p = 0; whole && others > 0 && p < count; p++) {
        const size_t from = p / others;
        const size_t to = p % others + (p % others >= from);

        whole = (size_t)result->peers[p].from == from && (size_t)result->peers[p].to == to;
    }
    if (!whole)
        xb_spot_refuse(spot, "expected every ordered pair of GPUs, in order");
}

static void add_test(const struct xb_spot *item, const struct xb_field *field,
                     struct xb_result *result)
{
    if (!XB_RESERVE(result->tests, result->test_capacity, result->test_count + 1)) {
        result->arena.failed = true;
        return;
    }

    struct xb_test_result *test = &result->tests[result->test_count++];

    *test = (struct xb_test_result){0};
    xb_load_test(item, field, test);
}

/* They are either all in the tree, or all still in the file. */
static void load_tests(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    struct xb_loader *loader = spot->loader;
    struct xb_result *result = target;

    for (size_t t = 0; t < xb_spot_length(spot, MAX_TESTS) && xb_loading(spot); t++) {
        const struct xb_spot item = xb_spot_item(spot, t);

        add_test(&item, field, result);
    }
    while (loader->file->has_more_tests && xb_loading(spot)) {
        json_t *test = NULL;

        loader->status = xb_json_file_next_test(loader->file, &test, loader->error);

        const struct xb_spot item = {.loader = loader,
                                     .value = json_is_null(test) ? NULL : test,
                                     .parent = spot,
                                     .index = result->test_count};

        if (test)
            add_test(&item, field, result);
        json_decref(test);
    }
}

static void check_schema(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_spot schema = xb_spot_member(spot, "schema");
    const json_t *tool = json_object_get(spot->value, "tool");
    const char *name = json_string_value(json_object_get(tool, "name"));
    const char *version = json_string_value(json_object_get(tool, "version"));
    const double number = json_number_value(schema.value);

    (void)field;
    (void)target;
    if (number < 1 || !name || strcmp(name, "xferbench") != 0) {
        xb_spot_refuse(spot, "this is JSON, but not a result of xferbench");
        xb_error_hint(spot->loader->error, "save one with --output FILE.json");
    } else if (number > XB_RESULT_SCHEMA) {
        xb_spot_refuse(spot, "it has schema %s, and xferbench %s reads up to schema %d",
                       xb_real_token(number).text, xb_version(), XB_RESULT_SCHEMA);
        xb_error_hint(spot->loader->error, "read it with the release that wrote it (%.40s)",
                      version ? version : "unknown");
    }
}

static const struct xb_field view = {XB_ITEM(struct xb_view, view)};

#define XB_RECORD struct xb_result
static const struct xb_field tool_fields[] = {{XB_SAME(version, name)}, {0}};

/* What a part refers to stands above it. A key that may follow the tests is read after them. */
static const struct xb_field result_fields[] = {
    {XB_CUSTOM("", check_schema)},
    {XB_SAME(machine, machine)},
    {XB_LIST("views", views, view_count, &view), .max = MAX_VIEWS},
    {XB_CUSTOM("tests", load_tests)},
    {XB_SAME(kind, word), .words = xb_result_kind_names},
    {XB_FIELD("status", outcome, outcome)},
    {XB_CUSTOM("complete", load_complete)},
    {XB_SAME(reason, text)},
    {XB_SAME(notes, notes)},
    {XB_CUSTOM("tool", xb_load_object), .inner = tool_fields},
    {XB_SAME(started_utc, name)},
    {XB_SAME(elapsed_s, known)},
    {XB_SAME(preset, text)},
    {XB_SAME(description, text)},
    {XB_SETTINGS(parameters, parameter_count)},
    {XB_SETTINGS(settings, setting_count)},
    {XB_SAME(display, object), .inner = display_fields},
    {XB_SAME(planned_tests, whole)},
    {XB_SAME(last_echo, text)},
    {XB_LIST("peers", peers, peer_count, &peer)},
    {XB_CUSTOM("peers", check_peers)},
    {XB_SAME(health, health)},
    {XB_SAME(soak, soak)},
    {0},
};
#undef XB_RECORD

xb_status xb_result_read(const char *path, xb_result **result, xb_error *error)
{
    struct xb_json_file file;
    struct xb_loader loader = {.name = xb_input_name(path), .file = &file, .error = error};

    loader.status = xb_json_file_open(path, &file, error);
    if (loader.status == XB_OK)
        loader.status = xb_result_create(XB_RESULT_RUN, NULL, NULL, &loader.result, error);
    if (loader.status == XB_OK) {
        const struct xb_spot spot = {.loader = &loader, .value = file.root};

        xb_load_fields(&spot, result_fields, loader.result);
        if (loader.result->arena.failed)
            loader.status = XB_OUT_OF_MEMORY(error);
    }
    xb_json_file_close(&file);
    if (loader.status == XB_OK)
        *result = loader.result;
    else
        xb_result_destroy(loader.result);
    return loader.status;
}
