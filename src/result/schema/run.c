/* The rows of a result as a whole, with its views and its peer check. */
#include <stdlib.h>
#include <string.h>

#include "result/json.h"
#include "result/json_file.h"

#define MAX_VIEWS 4096
/* The limit holds only for a file that is parsed as one tree. */
#define MAX_TESTS 250000

#define XB_RECORD struct xb_view
static const struct xb_schema_field view_fields[] = {
    {XB_SAME(name)},
    {XB_SAME(title)},
    {XB_SAME(type), .words = xb_view_type_names},
    {XB_SAME(value), .words = xb_view_value_names},
    {XB_SAME(statistic), .words = xb_statistic_names},
    {XB_FIELD("row_title", rows)},
    {XB_FIELD("column_title", columns)},
    {XB_SAME(extras), XB_BITS(xb_view_extra_names)},
    {XB_DERIVED(VIEW)},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_display
static const struct xb_schema_field display_fields[] = {
    {XB_SAME(hide_settings)},
    {XB_SAME(show_iterations)},
    {XB_SAME(show_borders)},
    {XB_SAME(show_details)},
    {XB_LIST("percentiles", percentiles.items), XB_COUNTED_BY(percentiles.count), .max = 100},
    {0},
};
#undef XB_RECORD

#define XB_RECORD struct xb_peer_result
static const struct xb_schema_field peer_fields[] = {
    {XB_SAME(from), .check = xb_check_gpu_index},
    {XB_SAME(to), .check = xb_check_gpu_index},
    {XB_SAME(path), .words = xb_peer_path_names, .null = XB_NULL_IS_ZERO},
    {XB_FIELD("verified", verdict), XB_VERDICT},
    {XB_FIELD("status", outcome), XB_OUTCOME},
    {XB_SAME(reason), .null = XB_NULL_IS_ZERO},
    {0},
};
#undef XB_RECORD

static bool when_peercheck(const struct xb_schema_cursor *at)
{
    return at->walk->result->kind == XB_RESULT_PEERCHECK;
}

static void check_peers(const struct xb_schema_cursor *at)
{
    const struct xb_result *result = at->record;
    const size_t count = result->peer_count;
    const int gpus = count > 0 ? result->peers[count - 1].from + 1 : 1;
    bool is_whole = count == (size_t)gpus * (size_t)(gpus - 1);

    for (size_t p = 0; is_whole && p < count; p++) {
        const struct xb_pair pair = xb_ordered_pair(p, gpus);

        is_whole = result->peers[p].from == pair.from && result->peers[p].to == pair.to;
    }
    if (!is_whole)
        xb_load_refuse(at, "expected every ordered pair of GPUs, in order");
}

static json_t *write_schema(const struct xb_schema_cursor *at)
{
    (void)at;
    return json_integer(XB_RESULT_SCHEMA);
}

static json_t *write_tool_name(const struct xb_schema_cursor *at)
{
    (void)at;
    return json_string("xferbench");
}

static void check_schema(const struct xb_schema_cursor *at)
{
    const json_t *tool = json_object_get(at->value, "tool");
    const char *name = json_string_value(json_object_get(tool, "name"));
    const char *version = json_string_value(json_object_get(tool, "version"));
    const double number = json_number_value(json_object_get(at->value, "schema"));

    if (number < 1 || !name || strcmp(name, "xferbench") != 0) {
        xb_load_refuse(at, "this is JSON, but not a result of xferbench");
        xb_error_hint(at->walk->error, "save one with --output FILE.json");
    } else if (number > XB_RESULT_SCHEMA) {
        xb_load_refuse(at, "it has schema %s, and xferbench %s reads up to schema %d",
                       xb_real_token(number).text, xb_version(), XB_RESULT_SCHEMA);
        xb_error_hint(at->walk->error, "read it with the release that wrote it (%.40s)",
                      version ? version : "unknown");
    }
}

/* "complete" is derived, but only it tells whether a run that failed reached its end. */
static void load_cut_short(const struct xb_schema_cursor *at)
{
    struct xb_result *result = at->record;
    const bool is_complete = !at->value || xb_load_flag(at);

    result->cut_short = result->outcome == XB_OUTCOME_INTERRUPTED || result->out_of_time ||
                        (result->outcome == XB_OUTCOME_FAILED && !is_complete);
}

static bool when_it_ran(const struct xb_schema_cursor *at)
{
    return xb_result_has_run(at->record);
}

static json_t *write_verdict(const struct xb_schema_cursor *at)
{
    const struct xb_health_report *health = at->walk->result->health;

    return xb_json_text(health ? xb_health_names[health->verdict] : NULL);
}

static void load_verdict(const struct xb_schema_cursor *at)
{
    static const struct xb_schema_field verdict = {.words = xb_health_names};
    struct xb_health_report *health = at->walk->result->health;

    if (health)
        health->verdict = (xb_health)xb_load_word(at, &verdict);
}

static json_t *write_simulated(const struct xb_schema_cursor *at)
{
    return json_boolean(xb_result_is_simulated(at->record));
}

static void load_simulated(const struct xb_schema_cursor *at)
{
    struct xb_machine *machine = at->walk->result->machine;

    if (machine)
        machine->gpus.simulated =
            xb_load_flag(at) || machine->gpus.features & XB_FEATURE_SIMULATION;
}

/* A machine is freed by xb_machine_destroy, so it cannot lie in the arena. */
static void load_machine(const struct xb_schema_cursor *at)
{
    struct xb_result *result = at->record;

    if (!at->value)
        return;
    result->machine = calloc(1, sizeof *result->machine);
    result->arena.failed |= !result->machine;
    xb_load_record(at, xb_machine_fields, result->machine);
}

static void add_test(const struct xb_schema_cursor *list, json_t *value)
{
    struct xb_result *result = list->record;
    struct xb_test_result *test = xb_result_append_test(result, &(struct xb_test_result){0});

    result->arena.failed |= !test;
    if (!test)
        return;

    struct xb_schema_cursor item = xb_schema_item(list, result->test_count - 1);

    item.value = json_is_null(value) ? NULL : value;
    xb_load_record(&item, xb_test_fields, test);
}

/* The tests are either all in the tree, or all still in the file. */
static void load_tests(const struct xb_schema_cursor *at)
{
    struct xb_schema_walk *walk = at->walk;

    for (size_t t = 0; t < xb_load_length(at, MAX_TESTS) && xb_loading(at); t++)
        add_test(at, json_array_get(at->value, t));
    while (walk->file->has_more_tests && xb_loading(at)) {
        json_t *test = NULL;

        walk->status = xb_json_file_next_test(walk->file, &test, walk->error);
        if (test)
            add_test(at, test);
        json_decref(test);
    }
}

#define XB_RECORD struct xb_result
static const struct xb_schema_field tool_fields[] = {
    {.key = "name", .write = write_tool_name},
    {XB_SAME(version)},
    {0},
};

/* Keys may follow the tests in a file, so those are read first, after the machine and the views. */
const struct xb_schema_field xb_result_fields[] = {
    {.key = "", .read = check_schema, .is_read_first = true},
    {.key = "schema", .write = write_schema},
    {XB_SAME(kind), .words = xb_result_kind_names},
    {XB_DERIVED(COMPLETE)},
    {XB_FIELD("status", outcome), XB_OUTCOME},
    {XB_SAME(out_of_time)},
    {.key = "complete", .read = load_cut_short},
    {XB_SAME(reason), .null = XB_NULL_IS_ZERO},
    {XB_SAME(elapsed_s), .when = when_it_ran},
    {.key = "verdict", .write = write_verdict},
    {.key = "simulated", .write = write_simulated, .read = load_simulated},
    {XB_SAME(notes)},
    {XB_GROUP("tool", tool_fields)},
    {XB_SAME(measured_by), .null = XB_NULL_IS_ZERO},
    {XB_SAME(started_utc)},
    {XB_OPTIONAL("machine", machine), .fields = xb_machine_fields, .read = load_machine,
     .is_read_first = true},
    {XB_SAME(preset), .null = XB_NULL_IS_ZERO},
    {XB_SAME(plan_id), .null = XB_NULL_IS_ZERO},
    {XB_SAME(description), .null = XB_NULL_IS_ZERO},
    {XB_LIST("parameters", parameters), XB_COUNTED_BY(parameter_count),
     XB_SETTINGS(xb_parameter_fields)},
    {XB_LIST("settings", settings), XB_COUNTED_BY(setting_count), XB_SETTINGS(xb_setting_fields)},
    {XB_SAME(display), .fields = display_fields},
    {XB_SAME(planned_tests), .null = XB_NULL_IS_ZERO},
    {XB_LIST("gpus_without_peer_access", gpus_without_access),
     XB_COUNTED_BY(gpus_without_access_count), .check = xb_check_gpu_index},
    {XB_SAME(last_echo), .null = XB_NULL_IS_ZERO},
    {XB_LIST("peers", peers), XB_COUNTED_BY(peer_count), .fields = peer_fields,
     .when = when_peercheck},
    {.key = "peers", .read = check_peers},
    {XB_OPTIONAL("health", health), .fields = xb_health_fields},
    {.key = "verdict", .read = load_verdict},
    {XB_OPTIONAL("soak", soak), .fields = xb_soak_report_fields},
    {XB_DERIVED(ADVICE)},
    {XB_LIST("views", views), XB_COUNTED_BY(view_count), .fields = view_fields,
     .max_items = MAX_VIEWS, .is_read_first = true},
    {XB_LIST("tests", tests), XB_COUNTED_BY(test_count), .fields = xb_test_fields,
     .read = load_tests, .is_read_first = true},
    {0},
};
#undef XB_RECORD
