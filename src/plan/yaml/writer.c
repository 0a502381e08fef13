#include "plan/yaml/writer.h"

#include <errno.h>
#include <string.h>

#include "input/decode.h"
#include "plan/check/check.h"
#include "plan/yaml/emitter.h"
#include "settings/op_options.h"
#include "settings/provenance.h"

struct writer {
    const struct xb_machine *machine;
    const struct xb_plan *plan;
    struct xb_text text; /* one part of the plan at a time */
};

static const char *unless_empty(const char *text)
{
    return text[0] ? text : NULL;
}

static void write_field(struct xb_text *out, const char *lead, const char *text)
{
    xb_text_printf(out, "%s: ", lead);
    xb_emit_scalar(out, text);
    xb_text_printf(out, "\n");
}

static void write_plan_settings(struct xb_text *out, const struct xb_settings *settings)
{
    xb_text_printf(out, "settings:\n");
    for (size_t i = 0; i < xb_setting_count; i++) {
        const char *key = xb_setting_rows[i].key;
        const struct xb_settings_entry *entry = &settings->provenance->entries[i];
        const bool counts = entry->origin > XB_ORIGIN_DEFAULT || strcmp(key, "size") == 0;

        if (counts && entry->text[0] && xb_setting_may_come_from(key, XB_ORIGIN_PLAN)) {
            xb_text_printf(out, "  ");
            write_field(out, key, entry->text);
        }
    }
}

static void write_view(struct xb_text *out, const struct xb_view *view)
{
    struct xb_yaml_flow flow = {.out = out};
    const char *before = "[";

    xb_text_printf(out, "  - ");
    xb_flow_scalar(&flow, "name", view->name);
    xb_flow_scalar(&flow, "type", xb_view_type_names[view->type]);
    xb_flow_scalar(&flow, "title", view->title);
    xb_flow_scalar(&flow, "rows", unless_empty(view->rows));
    xb_flow_scalar(&flow, "columns", unless_empty(view->columns));
    xb_flow_scalar(&flow, "value", xb_view_value_names[view->value]);
    xb_flow_scalar(&flow, "statistic", xb_statistic_names[view->statistic]);
    if (view->extras != 0)
        xb_flow_key(&flow, "extras");
    for (unsigned bit = 0; xb_view_extra_names[bit]; bit++) {
        if (view->extras & (1u << bit)) {
            xb_text_printf(out, "%s%s", before, xb_view_extra_names[bit]);
            before = ", ";
        }
    }
    xb_text_printf(out, "%s}\n", view->extras != 0 ? "]" : "");
}

static void write_head(struct writer *writer)
{
    const struct xb_plan *plan = writer->plan;
    struct xb_text *out = &writer->text;

    xb_text_printf(out, XB_SHOWN_PLAN_START);
    if (plan->description) {
        xb_text_printf(out, "description: ");
        xb_emit_prose(out, plan->description);
        xb_text_printf(out, "\n");
    }
    write_plan_settings(out, plan->settings);
    if (plan->view_count > 0)
        xb_text_printf(out, "views:\n");
    for (size_t v = 0; v < plan->view_count; v++)
        write_view(out, &plan->views[v]);
    xb_text_printf(out, "tests:%s\n", plan->test_count > 0 ? "" : " []");
}

static void write_cell(struct writer *writer, const struct xb_cell *cell)
{
    struct xb_yaml_flow flow = {.out = &writer->text};

    xb_flow_scalar(&flow, "view", writer->plan->views[cell->view].name);
    xb_flow_scalar(&flow, "row", cell->row);
    xb_flow_scalar(&flow, "column", cell->column ? unless_empty(cell->column) : NULL);
    xb_flow_scalar(&flow, "group", cell->group);
    xb_flow_scalar(&flow, "note", cell->note);
    if (cell->has_value)
        xb_flow_scalar(&flow, "value", xb_view_value_names[cell->value]);
    if (cell->figure != XB_FIGURE_COMBINED)
        xb_flow_scalar(&flow, "figure", xb_figure_names[cell->figure]);
    xb_flow_close(&flow);
}

static void write_limits(struct xb_text *out, struct xb_limits limits, const char *min_key,
                         const char *max_key)
{
    struct xb_yaml_flow flow = {.out = out};

    if (limits.min > 0)
        xb_flow_scalar(&flow, min_key, xb_real_token(limits.min).text);
    if (limits.max > 0)
        xb_flow_scalar(&flow, max_key, xb_real_token(limits.max).text);
    xb_flow_close(&flow);
}

static void write_options(struct xb_yaml_flow *flow, const struct xb_transfer *transfer)
{
    const struct xb_option_table table = xb_options_of(transfer->op);
    struct xb_text value = {0};

    for (size_t o = 0; o < table.count; o++) {
        xb_text_clear(&value);
        xb_print_option(&value, transfer, &table.rows[o]);
        xb_flow_scalar(flow, table.rows[o].key, unless_empty(xb_text_string(&value)));
    }
    flow->out->failed |= value.failed;
    xb_text_free(&value);
}

static void write_transfer(struct writer *writer, const struct xb_transfer *transfer)
{
    struct xb_text *out = &writer->text;
    struct xb_yaml_flow flow = {.out = out};

    xb_text_printf(out, "      - ");
    xb_flow_key(&flow, "route");
    xb_text_printf(out, "\"");
    xb_print_route(out, transfer);
    xb_text_printf(out, "\"");
    if (transfer->op != XB_OP_STREAM)
        xb_flow_scalar(&flow, "op", xb_op_name(transfer->op));
    write_options(&flow, transfer);
    if (transfer->sub_executors == 0 || transfer->sub_executors == XB_ALL_SUB_EXECUTORS) {
        xb_flow_scalar(&flow, "sub_executors", transfer->sub_executors == 0 ? "best" : "all");
    } else if (transfer->sub_executors != XB_USUAL_SUB_EXECUTORS) {
        xb_flow_key(&flow, "sub_executors");
        xb_text_printf(out, "%u", transfer->sub_executors);
    }
    if (transfer->bytes > 0)
        xb_flow_scalar(&flow, "bytes", xb_size_token(transfer->bytes).text);
    if (xb_has_limit(transfer->expect)) {
        xb_flow_key(&flow, "expect");
        write_limits(out, transfer->expect, "min_gb_per_s", "max_gb_per_s");
    }
    if (transfer->cell) {
        xb_flow_key(&flow, "cell");
        write_cell(writer, transfer->cell);
    }
    xb_text_printf(out, "}\n");
}

static void write_own_settings(struct xb_text *out, const struct xb_settings *settings)
{
    struct xb_yaml_flow flow = {.out = out};

    for (size_t i = 0; i < xb_setting_count; i++) {
        const struct xb_settings_entry *entry = &settings->provenance->entries[i];

        if (entry->origin != XB_ORIGIN_TEST)
            continue;
        if (!flow.is_open)
            xb_text_printf(out, "    settings: ");
        xb_flow_scalar(&flow, xb_setting_rows[i].key, entry->text);
    }
    if (flow.is_open)
        xb_text_printf(out, "}\n");
}

/* Each input is an axis of one value. No generator reads a field, or a variable that is hidden. */
static void write_generator(struct xb_text *out, const struct xb_lazy_tests *lazy)
{
    write_field(out, "  - generator", lazy->generator);
    if (lazy->inputs)
        xb_text_printf(out, "    matrix:\n");
    for (const struct xb_scope *input = lazy->inputs; input; input = input->outer) {
        if (strchr(input->name, '.') || xb_scope_find(lazy->inputs, input->name) != input->value)
            continue;
        xb_text_printf(out, "      %s: [", input->name);
        xb_emit_scalar(out, input->value);
        xb_text_printf(out, "]\n");
    }
}

/* Where the machine is the reason, reading the transfers finds it again, or finds it gone. */
static bool needs_skip(const struct xb_machine *machine, const struct xb_test *test)
{
    struct xb_notes notes = {0};
    struct xb_position where;
    xb_error cause;

    if (!test->skip_reason || test->transfer_count == 0)
        return test->skip_reason != NULL;

    const xb_status status = xb_check_test(machine, test, &notes, &where, &cause);

    xb_notes_free(&notes);
    return status == XB_OK || strcmp(cause.message, test->skip_reason) != 0;
}

static void write_test(struct writer *writer, const struct xb_test *test)
{
    struct xb_text *out = &writer->text;

    if (test->lazy)
        write_generator(out, test->lazy);
    if (!test->lazy || test->name)
        write_field(out, test->lazy ? "    name" : "  - name", test->name ? test->name : "");
    write_own_settings(out, test->settings);
    if (xb_has_limit(test->expect_total)) {
        xb_text_printf(out, "    expect: ");
        write_limits(out, test->expect_total, "min_total_gb_per_s", "max_total_gb_per_s");
        xb_text_printf(out, "\n");
    } else if (test->transfer_count == 0 && xb_has_limit(test->transfer_limit)) {
        /* A skipped limit decides the exit code, so it stays although its transfers are gone. */
        xb_text_printf(out, "    expect: ");
        write_limits(out, test->transfer_limit, "min_gb_per_s", "max_gb_per_s");
        xb_text_printf(out, "\n");
    }
    for (size_t c = 0; c < test->cell_count; c++) {
        xb_text_printf(out, "%s", c == 0 ? "    cell:" : "");
        xb_text_printf(out, "%s", test->cell_count > 1 ? "\n      - " : " ");
        write_cell(writer, &test->cells[c]);
        xb_text_printf(out, "%s", c + 1 == test->cell_count ? "\n" : "");
    }
    if (test->partial)
        write_field(out, "    partial", "on");
    if (needs_skip(writer->machine, test))
        write_field(out, "    skip", test->skip_reason);
    if (test->transfer_count > 0)
        xb_text_printf(out, "    transfers:\n");
    for (size_t t = 0; t < test->transfer_count; t++)
        write_transfer(writer, &test->transfers[t]);
}

static bool send(struct xb_text *text, FILE *stream)
{
    const bool sent = !text->failed && fputs(xb_text_string(text), stream) >= 0;

    if (sent)
        xb_text_clear(text);
    return sent;
}

xb_status xb_plan_show(const struct xb_machine *machine, const struct xb_plan *plan, FILE *stream,
                       xb_error *error)
{
    struct writer writer = {.machine = machine, .plan = plan};
    xb_status status = XB_OK;

    for (size_t t = 0; t < plan->test_count; t++) {
        if (!plan->tests[t].is_shared)
            continue;
        xb_error_set(error, XB_ERROR_INPUT,
                     "show cannot write a test that ranks share, as each holds only its own part");
        xb_error_locate(error, plan->tests[t].position);
        xb_error_hint(error, "dryrun lists the transfers of all ranks");
        return XB_ERROR_INPUT;
    }
    if (machine->rank > 0)
        return XB_OK;
    write_head(&writer);

    bool sent = send(&writer.text, stream);

    for (size_t t = 0; sent && t < plan->test_count; t++) {
        write_test(&writer, &plan->tests[t]);
        sent = send(&writer.text, stream);
    }
    if (writer.text.failed)
        status = XB_OUT_OF_MEMORY(error);
    else if (!sent || fflush(stream) != 0)
        status = XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write the plan: %s", strerror(errno));
    xb_text_free(&writer.text);
    return status;
}
