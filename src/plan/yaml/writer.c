#include "plan/yaml/writer.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/utf8.h"
#include "input/decode.h"
#include "input/scanner.h"
#include "plan/check/check.h"
#include "settings/op_options.h"
#include "settings/provenance.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* The first failure stays in `status`, and nothing is written after it. */
struct writer {
    const struct xb_machine *machine;
    const struct xb_plan *plan;
    yaml_emitter_t emitter;
    yaml_event_t event; /* the next one to emit */
    xb_status status;
    xb_error *error;
};

static xb_status cannot_write(xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write the plan: %s", strerror(errno));
}

/* `is_made` is what libyaml returned when it initialised writer->event. */
static void emit(struct writer *writer, int is_made)
{
    if (writer->status != XB_OK) {
        if (is_made)
            yaml_event_delete(&writer->event);
    } else if (!is_made || !yaml_emitter_emit(&writer->emitter, &writer->event)) {
        if (writer->emitter.error == YAML_WRITER_ERROR)
            writer->status = cannot_write(writer->error);
        else
            writer->status = XB_OUT_OF_MEMORY(writer->error);
    }
}

static void write_scalar(struct writer *writer, const char *text, yaml_scalar_style_t style)
{
    if (writer->status == XB_OK && xb_utf8_find_invalid(text, strchr(text, '\0')))
        writer->status = xb_typed_refuse(xb_typed_of(text), "is not UTF-8, so YAML cannot hold it",
                                         writer->error);
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (yaml_char_t *)text, -1,
                                              1, 1, style));
}

/* Quotes any text but one plain word, and doubles each "$" so that it starts no variable. */
static void write_value(struct writer *writer, const char *text)
{
    const bool is_plain = text[0] && !text[strspn(text, PLAIN)] && strcasecmp(text, "null") != 0;
    struct xb_text doubled = {0};

    for (const char *at = text; *at; at++)
        xb_text_append(&doubled, *at == '$' ? "$$" : at, *at == '$' ? 2 : 1);
    if (doubled.failed)
        writer->status = XB_OUT_OF_MEMORY(writer->error);
    write_scalar(writer, xb_text_string(&doubled),
                 is_plain ? YAML_PLAIN_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    xb_text_free(&doubled);
}

/* Writes nothing if `text` is NULL. */
static void write_pair(struct writer *writer, const char *key, const char *text)
{
    if (!text)
        return;
    write_value(writer, key);
    write_value(writer, text);
}

/* Writes text that was built for this pair, and frees it. Empty text makes no pair. */
static void write_built_pair(struct writer *writer, const char *key, struct xb_text *text)
{
    if (text->failed)
        writer->status = XB_OUT_OF_MEMORY(writer->error);
    write_pair(writer, key, text->length > 0 ? text->data : NULL);
    xb_text_free(text);
}

/* In flow style a map or a list takes one line. `key` is NULL for a list's item, and the root. */
enum style { BLOCK, FLOW };

static void open_map(struct writer *writer, const char *key, enum style style)
{
    if (key)
        write_value(writer, key);
    emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                     style == FLOW ? YAML_FLOW_MAPPING_STYLE
                                                                   : YAML_BLOCK_MAPPING_STYLE));
}

static void open_list(struct writer *writer, const char *key, enum style style)
{
    write_value(writer, key);
    emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                      style == FLOW ? YAML_FLOW_SEQUENCE_STYLE
                                                                    : YAML_BLOCK_SEQUENCE_STYLE));
}

static void close_map(struct writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void close_list(struct writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static const char *unless_empty(const char *text)
{
    return text && text[0] ? text : NULL;
}

/* In a block, the reader would change other line ends, and look-alike blanks that start a line. */
static void write_description(struct writer *writer, const char *text)
{
    struct xb_scanner scanner = xb_scan_open(text, strlen(text), (struct xb_position){0});
    bool fits_block = strchr(text, '\n') && !strstr(text, "\xC2\x85") && !strstr(text, "\u2028") &&
                      !strstr(text, "\u2029");

    for (; scanner.current; xb_scan_advance(&scanner))
        fits_block &= scanner.current != ' ' || *scanner.at == ' ' || *scanner.at == '\n';
    write_value(writer, "description");
    write_scalar(writer, text,
                 fits_block ? YAML_LITERAL_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static void write_plan_settings(struct writer *writer, const struct xb_settings *settings)
{
    open_map(writer, "settings", BLOCK);
    for (size_t i = 0; i < xb_setting_count; i++) {
        const char *key = xb_setting_rows[i].key;
        const struct xb_settings_entry *entry = &settings->provenance->entries[i];
        const bool counts = entry->origin > XB_ORIGIN_DEFAULT || strcmp(key, "size") == 0;

        if (counts && xb_setting_may_come_from(key, XB_ORIGIN_PLAN))
            write_pair(writer, key, unless_empty(entry->text));
    }
    close_map(writer);
}

static void write_view(struct writer *writer, const struct xb_view *view)
{
    open_map(writer, NULL, FLOW);
    write_pair(writer, "name", view->name);
    write_pair(writer, "type", xb_view_type_names[view->type]);
    write_pair(writer, "title", view->title);
    write_pair(writer, "rows", unless_empty(view->rows));
    write_pair(writer, "columns", unless_empty(view->columns));
    write_pair(writer, "value", xb_view_value_names[view->value]);
    write_pair(writer, "statistic", xb_statistic_names[view->statistic]);
    if (view->extras != 0) {
        open_list(writer, "extras", FLOW);
        for (unsigned bit = 0; xb_view_extra_names[bit]; bit++)
            if (view->extras & (1u << bit))
                write_value(writer, xb_view_extra_names[bit]);
        close_list(writer);
    }
    close_map(writer);
}

static void write_cell(struct writer *writer, const char *key, const struct xb_cell *cell)
{
    open_map(writer, key, FLOW);
    write_pair(writer, "view", writer->plan->views[cell->view].name);
    write_pair(writer, "row", cell->row);
    write_pair(writer, "column", unless_empty(cell->column));
    write_pair(writer, "group", cell->group);
    write_pair(writer, "note", cell->note);
    if (cell->has_value)
        write_pair(writer, "value", xb_view_value_names[cell->value]);
    if (cell->figure != XB_FIGURE_COMBINED)
        write_pair(writer, "figure", xb_figure_names[cell->figure]);
    close_map(writer);
}

static void write_limit(struct writer *writer, const char *key, double limit)
{
    write_pair(writer, key, limit > 0 ? xb_real_token(limit).text : NULL);
}

static void write_limits(struct writer *writer, struct xb_limits limits, const char *min_key,
                         const char *max_key)
{
    if (!xb_has_limit(limits))
        return;
    open_map(writer, "expect", FLOW);
    write_limit(writer, min_key, limits.min);
    write_limit(writer, max_key, limits.max);
    write_limit(writer, "min_share_of_peak", limits.min_share_of_peak);
    write_limit(writer, "max_latency_us", limits.max_latency_us);
    write_limit(writer, "max_p99_latency_us", limits.max_p99_latency_us);
    close_map(writer);
}

static void write_transfer(struct writer *writer, const struct xb_transfer *transfer)
{
    const struct xb_option_table options = xb_options_of(transfer->op);
    struct xb_text text = {0};

    open_map(writer, NULL, FLOW);
    write_pair(writer, "name", transfer->name);
    xb_print_route(&text, transfer);
    write_built_pair(writer, "route", &text);
    if (transfer->op != XB_OP_STREAM)
        write_pair(writer, "op", xb_op_name(transfer->op));
    for (size_t o = 0; o < options.count; o++) {
        xb_print_option(&text, transfer, &options.rows[o]);
        write_built_pair(writer, options.rows[o].key, &text);
    }
    if (transfer->sub_executors == 0 || transfer->sub_executors == XB_ALL_SUB_EXECUTORS)
        xb_text_printf(&text, "%s", transfer->sub_executors == 0 ? "best" : "all");
    else if (transfer->sub_executors != XB_USUAL_SUB_EXECUTORS)
        xb_text_printf(&text, "%u", transfer->sub_executors);
    write_built_pair(writer, "sub_executors", &text);
    if (transfer->bytes > 0 && !xb_computes(transfer->op, &transfer->options))
        write_pair(writer, "bytes", xb_size_token(transfer->bytes).text);
    write_limits(writer, transfer->expect, "min_gb_per_s", "max_gb_per_s");
    if (transfer->cell)
        write_cell(writer, "cell", transfer->cell);
    close_map(writer);
}

static void write_own_settings(struct writer *writer, const struct xb_settings *settings)
{
    size_t written = 0;

    for (size_t i = 0; i < xb_setting_count; i++) {
        const struct xb_settings_entry *entry = &settings->provenance->entries[i];

        if (entry->origin != XB_ORIGIN_TEST)
            continue;
        if (written++ == 0)
            open_map(writer, "settings", FLOW);
        write_pair(writer, xb_setting_rows[i].key, entry->text);
    }
    if (written > 0)
        close_map(writer);
}

/*
 * Each input becomes an axis of one value. Fields such as "gpu.node", and variables that an inner
 * one hides, are left out, since no generator reads them.
 */
static void write_generator(struct writer *writer, const struct xb_lazy_tests *lazy)
{
    write_pair(writer, "generator", lazy->generator);
    if (!lazy->inputs)
        return;
    open_map(writer, "matrix", BLOCK);
    for (const struct xb_scope *input = lazy->inputs; input; input = input->outer) {
        if (strchr(input->name, '.') || xb_scope_find(lazy->inputs, input->name) != input->value)
            continue;
        open_list(writer, input->name, FLOW);
        write_value(writer, input->value);
        close_list(writer);
    }
    close_map(writer);
}

/*
 * A test that this machine cannot run gets no `skip`: the machine that reads the plan checks its
 * transfers again, and may be able to run them.
 */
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
    open_map(writer, NULL, BLOCK);
    if (test->lazy)
        write_generator(writer, test->lazy);
    write_pair(writer, "name", test->name || test->lazy ? test->name : "");
    write_own_settings(writer, test->settings);
    write_limits(writer, test->expect_total, "min_total_gb_per_s", "max_total_gb_per_s");
    /* A skipped limit decides the exit code, so it stays although its transfers are gone. */
    if (!xb_has_limit(test->expect_total) && test->transfer_count == 0)
        write_limits(writer, test->transfer_limit, "min_gb_per_s", "max_gb_per_s");
    if (test->cell_count == 1) {
        write_cell(writer, "cell", test->cells);
    } else if (test->cell_count > 1) {
        open_list(writer, "cell", BLOCK);
        for (size_t c = 0; c < test->cell_count; c++)
            write_cell(writer, NULL, &test->cells[c]);
        close_list(writer);
    }
    if (test->partial)
        write_pair(writer, "partial", "on");
    if (needs_skip(writer->machine, test))
        write_pair(writer, "skip", test->skip_reason);
    if (test->transfer_count > 0) {
        open_list(writer, "transfers", BLOCK);
        for (size_t t = 0; t < test->transfer_count; t++)
            write_transfer(writer, &test->transfers[t]);
        close_list(writer);
    }
    close_map(writer);
}

/* Writes every key but `version`. */
static void write_document(struct writer *writer)
{
    const struct xb_plan *plan = writer->plan;

    emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, 1));
    open_map(writer, NULL, BLOCK);
    if (plan->description)
        write_description(writer, plan->description);
    write_plan_settings(writer, plan->settings);
    if (plan->view_count > 0) {
        open_list(writer, "views", BLOCK);
        for (size_t v = 0; v < plan->view_count; v++)
            write_view(writer, &plan->views[v]);
        close_list(writer);
    }
    open_list(writer, "tests", BLOCK);
    for (size_t t = 0; t < plan->test_count && writer->status == XB_OK; t++)
        write_test(writer, &plan->tests[t]);
    close_list(writer);
    close_map(writer);
    emit(writer, yaml_document_end_event_initialize(&writer->event, 1));
    emit(writer, yaml_stream_end_event_initialize(&writer->event));
}

xb_status xb_plan_show(const struct xb_machine *machine, const struct xb_plan *plan, FILE *stream,
                       xb_error *error)
{
    struct writer writer = {.machine = machine, .plan = plan, .error = error};

    if (plan->netcheck.is_asked)
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_INPUT, "run it; its JSON result lists every round",
            "show cannot write netcheck, which chooses each round by the figures before it");
    for (size_t t = 0; t < plan->test_count; t++)
        if (plan->tests[t].is_shared)
            return XB_FAIL_AT_WITH_HINT(
                error, plan->tests[t].position, "dryrun lists the transfers of all ranks",
                "show cannot write a test that ranks share, as each holds only its own part");
    if (machine->rank > 0)
        return XB_OK;
    /* The first line holds a comment, which libyaml cannot write. */
    if (fputs(XB_SHOWN_PLAN_START, stream) < 0)
        return cannot_write(error);
    if (!yaml_emitter_initialize(&writer.emitter))
        return XB_OUT_OF_MEMORY(error);
    yaml_emitter_set_output_file(&writer.emitter, stream);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    yaml_emitter_set_width(&writer.emitter, -1);
    write_document(&writer);
    yaml_emitter_delete(&writer.emitter);
    return writer.status == XB_OK && fflush(stream) != 0 ? cannot_write(error) : writer.status;
}
