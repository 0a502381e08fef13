/* The JSON format: the run as a whole. Tests are built and written one at a time. */
#include "report/json/json.h"

#include "report/common/figures.h"
#include "report/common/incomplete.h"
#include "report/format.h"

static json_t *peer_list(const struct xb_result *result)
{
    json_t *array = json_array();

    for (size_t p = 0; p < result->peer_count; p++) {
        const struct xb_peer_result *pair = &result->peers[p];
        const struct xb_json_member members[] = {
            {"from", json_integer(pair->from)},
            {"to", json_integer(pair->to)},
            {"path", xb_json_text(xb_peer_path_name(pair->path))},
            {"verified", xb_json_verdict(pair->verdict)},
            {"status", xb_json_text(xb_outcome_name(pair->outcome))},
            {"reason", xb_json_text(pair->reason)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *state_object(const struct xb_result *result)
{
    const struct xb_json_member members[] = {
        {"status", xb_json_text(xb_outcome_name(result->outcome))},
        {"reason", xb_json_text(result->reason)},
        {"elapsed_s", xb_json_figure(xb_has_run(result) ? result->elapsed_s : NAN)},
    };

    return XB_JSON_OBJECT(members);
}

/* Tests may yet be added to an unfinished report, so what they would change comes after them. */
static bool has_state_last(const struct xb_report *report)
{
    return report->flags & XB_REPORT_UNFINISHED;
}

static void write_members(struct xb_sink *sink, json_t *object)
{
    xb_json_write_members(sink, object, 1);
    xb_sink_put(sink, ",");
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    const struct xb_json_member tool[] = {
        {"name", xb_json_text("xferbench")},
        {"version", xb_json_text(result->version)},
    };
    const struct xb_json_member identity[] = {
        {"schema", json_integer(XB_RESULT_SCHEMA)},
        {"kind", xb_json_text(xb_result_kind_names[result->kind])},
        {"complete", json_boolean(!xb_why_incomplete(result))},
    };
    const struct xb_json_member members[] = {
        {"verdict", xb_json_text(result->health ? xb_health_names[result->health->verdict] : NULL)},
        {"simulated", json_boolean(xb_is_simulated(result))},
        {"notes", xb_json_notes(&result->notes)},
        {"tool", XB_JSON_OBJECT(tool)},
        {"started_utc", xb_json_text(result->started_utc)},
        {"machine", result->machine ? xb_json_machine(result->machine) : json_null()},
        {"preset", xb_json_text(result->preset)},
        {"description", xb_json_text(result->description)},
        {"parameters", xb_json_parameters(result->parameters, result->parameter_count)},
        {"settings", xb_json_settings(result->settings, result->setting_count)},
        {"display", xb_json_display(&result->display)},
        {"planned_tests", xb_json_known(result->planned_tests)},
        {"last_echo", xb_json_text(result->last_echo)},
        {"peers", result->kind == XB_RESULT_PEERCHECK ? peer_list(result) : json_null()},
        {"health", xb_json_health(result)},
        {"soak", xb_json_soak(result->soak)},
        {"views", xb_json_views(result)},
    };

    xb_sink_put(&report->sink, "{");
    write_members(&report->sink, XB_JSON_OBJECT(identity));
    if (!has_state_last(report))
        write_members(&report->sink, state_object(result));
    write_members(&report->sink, XB_JSON_OBJECT(members));
    xb_json_new_line(&report->sink, 1);
    xb_sink_put(&report->sink, "\"tests\": [");
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    xb_sink_put(&report->sink, index > 0 ? "," : "");
    xb_json_new_line(&report->sink, 2);
    xb_json_write(&report->sink, xb_json_test(result, &result->tests[index]), 2);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    if (result->test_count > 0)
        xb_json_new_line(&report->sink, 1);
    xb_sink_put(&report->sink, "]");
    if (has_state_last(report)) {
        xb_sink_put(&report->sink, ",");
        xb_json_write_members(&report->sink, state_object(result), 1);
    }
    xb_sink_put(&report->sink, "\n}\n");
}

const struct xb_format xb_json_format = {
    .name = "json",
    .extensions = {".json"},
    .begin = begin,
    .test = write_test,
    .end = end,
};
