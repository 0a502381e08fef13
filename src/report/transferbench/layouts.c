/* TransferBench's statistics and spellings, which all its layouts share. */
#include "report/transferbench/layouts.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

void xb_tb_put(const struct xb_tb *tb, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    xb_sink_vprint(tb->sink, format, args);
    va_end(args);
}

void xb_tb_end_line(const struct xb_tb *tb)
{
    xb_sink_put(tb->sink, "\n");
}

void xb_tb_rule(const struct xb_tb *tb, char character, size_t count)
{
    xb_sink_repeat(tb->sink, character, count);
    xb_tb_end_line(tb);
}

struct xb_number_text xb_tb_figure(double figure, int width, int decimals)
{
    struct xb_number_text words;

    if (isfinite(figure))
        xb_format(words.text, sizeof words.text, "%*.*f", width, decimals, figure);
    else
        xb_format(words.text, sizeof words.text, "%*s", width, "N/A");
    return words;
}

double xb_tb_rate(const struct xb_test_result *test, const struct xb_measure *measure)
{
    return test->outcome == XB_OUTCOME_OK ? xb_measure_rate(measure, XB_MEAN) : NAN;
}

double xb_tb_transfer_rate(const struct xb_test_result *test, size_t transfer)
{
    if (!test || transfer >= test->transfer_count)
        return NAN;
    return xb_tb_rate(test, xb_busy_measure(&test->transfers[transfer]));
}

double xb_tb_rate_deviation(const struct xb_measure *measure)
{
    const double reported = xb_measure_rate(measure, XB_MEAN);
    double squares = 0;

    for (size_t s = 0; s < measure->sample_count; s++) {
        const double bytes =
            measure->samples_bytes ? measure->samples_bytes[s] : (double)measure->bytes;
        const double distance = bytes / measure->samples_ns[s] - reported;

        squares += distance * distance;
    }
    return measure->sample_count > 0 ? sqrt(squares / (double)measure->sample_count) : NAN;
}

double xb_tb_executor_ns(const struct xb_result *result, const struct xb_test_result *test,
                         const struct xb_executor_result *executor)
{
    const bool by_events = xb_executor_has(executor->executor.kind, XB_CAP_BLOCKS) &&
                           executor->event_ns.count > 0 &&
                           strcmp(xb_setting_of(result, test, "single_stream", "on"), "on") == 0 &&
                           strcmp(xb_setting_of(result, test, "use_events", "on"), "on") == 0;

    if (test->outcome != XB_OUTCOME_OK)
        return NAN;
    return xb_summary_or_nan(by_events ? &executor->event_ns : &executor->wall_ns).mean;
}

const char *xb_tb_parameter(const struct xb_result *result, const char *key)
{
    for (size_t p = 0; p < result->parameter_count; p++)
        if (strcmp(result->parameters[p].key, key) == 0)
            return result->parameters[p].value;
    return "";
}

long long xb_tb_number(const struct xb_result *result, const char *key)
{
    return strtoll(xb_tb_parameter(result, key), NULL, 10);
}

bool xb_tb_is(const struct xb_result *result, const char *key, const char *value)
{
    return strcmp(xb_tb_parameter(result, key), value) == 0;
}

static int in_use(const struct xb_result *result, const char *key, int present)
{
    const char *given = xb_setting_of(result, &(struct xb_test_result){0}, key, "all");
    char *end;
    const long most = strtol(given, &end, 10);

    return end != given && most >= 0 && most < present ? (int)most : present;
}

int xb_tb_nodes(const struct xb_result *result)
{
    return in_use(result, "cpu_devices", result->machine->node_count);
}

int xb_tb_gpus(const struct xb_result *result)
{
    return in_use(result, "gpu_devices", result->machine->gpus.count);
}

const struct xb_transfer *xb_tb_first_transfer(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].transfer_count > 0)
            return &result->tests[t].transfers[0].transfer;
    return NULL;
}

char xb_tb_letter(enum xb_memory_kind kind)
{
    if (kind == XB_MEMORY_DEVICE_UNCACHED)
        return 'U';
    return xb_memory_class(kind)->letter;
}

static void print_rank(struct xb_text *text, const struct xb_transfer *transfer, int rank)
{
    if (transfer->ranks.named)
        xb_text_printf(text, "R%d", rank);
}

static void print_endpoints(struct xb_text *text, const struct xb_transfer *transfer,
                            uint32_t first, uint32_t count)
{
    if (count == 0)
        xb_text_printf(text, "N");
    for (uint32_t endpoint = first; endpoint < first + count; endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        print_rank(text, transfer, xb_rank_of_endpoint(transfer, endpoint));
        xb_text_printf(text, "%c%d", xb_tb_letter(memory.kind), memory.index);
    }
}

void xb_tb_print_route(struct xb_text *text, const struct xb_transfer *transfer, const char *arrow,
                       const char *after)
{
    print_endpoints(text, transfer, 0, transfer->source_count);
    xb_text_printf(text, "%s", arrow);
    print_rank(text, transfer, transfer->ranks.executor);
    xb_text_printf(text, "%s%s%s", xb_executor_name(transfer->executor).text, after, arrow);
    print_endpoints(text, transfer, transfer->source_count, transfer->destination_count);
}

struct junctions {
    const char *left, *inner, *right;
};

void xb_box_cell(struct xb_box *box, const char *format, ...)
{
    const size_t before = box->cells.length;
    size_t *width = &box->widths[box->next_column];
    struct xb_text raw = {0};
    va_list args;

    va_start(args, format);
    xb_text_vprintf(&raw, format, args);
    va_end(args);
    xb_print_harmless(&box->cells, xb_text_string(&raw));
    xb_sink_release(box->tb->sink, &raw);
    *width = XB_GREATER(*width, box->cells.length - before);
    xb_text_append(&box->cells, "\t", 1);
    box->next_column = (box->next_column + 1) % box->columns;
}

void xb_box_end_row(struct xb_box *box)
{
    while (box->next_column > 0)
        xb_box_cell(box, "%s", "");
}

void xb_box_rule(struct xb_box *box)
{
    xb_text_append(&box->cells, "\n", 1);
}

static void write_rule(const struct xb_box *box, struct junctions junctions)
{
    struct xb_sink *sink = box->tb->sink;

    if (box->tb->csv || !box->tb->result->display.show_borders)
        return;
    xb_sink_put(sink, box->framed ? junctions.left : "-");
    for (size_t c = 0; c < box->columns; c++) {
        if (c > 0)
            xb_sink_put(sink, box->joined[c] ? "-" : junctions.inner);
        xb_sink_repeat(sink, '-', box->widths[c]);
    }
    xb_sink_line(sink, "%s", box->framed ? junctions.right : "-");
}

/* Returns where the next row starts. */
static const char *write_row(const struct xb_box *box, const char *cell)
{
    const struct xb_tb *tb = box->tb;
    const char *bar = tb->result->display.show_borders ? "│" : " ";
    const char *edge = box->framed ? bar : " ";

    for (size_t c = 0; c < box->columns; c++) {
        const size_t length = strcspn(cell, "\t");
        const size_t padding = box->widths[c] - length;
        const bool left = box->last_left && c + 1 == box->columns;

        if (!tb->csv)
            xb_sink_put(tb->sink, c == 0 ? edge : box->joined[c] ? " " : bar);
        xb_sink_repeat(tb->sink, ' ', left ? 0 : padding);
        xb_sink_write(tb->sink, cell, length);
        xb_sink_repeat(tb->sink, ' ', left ? padding : 0);
        xb_sink_put(tb->sink, tb->csv ? "," : "");
        cell += length + 1;
    }
    xb_sink_line(tb->sink, "%s", tb->csv ? "" : edge);
    return cell;
}

void xb_box_finish(struct xb_box *box)
{
    xb_box_end_row(box);
    write_rule(box, (struct junctions){"┌", "┬", "┐"});
    for (const char *at = xb_text_string(&box->cells); *at && !box->cells.failed;) {
        if (*at == '\n') {
            write_rule(box, (struct junctions){"├", "┼", "┤"});
            at++;
        } else {
            at = write_row(box, at);
        }
    }
    write_rule(box, (struct junctions){"└", "┴", "┘"});
    xb_sink_release(box->tb->sink, &box->cells);
}
