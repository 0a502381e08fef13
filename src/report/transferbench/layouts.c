/* What all TransferBench's layouts use: its statistics, its spellings and its box table. */
#include "report/transferbench/layouts.h"

#include <string.h>

void xb_tb_rule(const struct xb_tb *tb, char character, size_t count)
{
    xb_sink_repeat(tb->sink, character, count);
    xb_sink_put(tb->sink, "\n");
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
    if (transfer >= test->transfer_count)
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
    return xb_recorded_value(result->parameters, result->parameter_count, key, "");
}

/* A word such as "all" gives `otherwise`. */
static int64_t integer_or(const char *value, int64_t otherwise)
{
    int64_t integer;
    xb_error error;

    return xb_parse_integer(value, &integer, &error) == XB_OK ? integer : otherwise;
}

long long xb_tb_number(const struct xb_result *result, const char *key)
{
    return integer_or(xb_tb_parameter(result, key), 0);
}

bool xb_tb_is(const struct xb_result *result, const char *key, const char *value)
{
    return strcmp(xb_tb_parameter(result, key), value) == 0;
}

static int in_use(const struct xb_result *result, const char *key, int present)
{
    const int64_t most =
        integer_or(xb_recorded_value(result->settings, result->setting_count, key, "all"), present);

    return most >= 0 && most < present ? (int)most : present;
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
    static const char letters[XB_MEMORY_KINDS] = {[XB_MEMORY_DEVICE_UNCACHED] = 'U'};

    return (char)(letters[kind] ? letters[kind] : xb_memory_class(kind)->letter);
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

const char *xb_tb_route(const struct xb_transfer *transfer, const char *arrow, const char *after,
                        struct xb_arena *arena)
{
    struct xb_text text = {0};

    print_endpoints(&text, transfer, 0, transfer->source_count);
    xb_text_printf(&text, "%s", arrow);
    print_rank(&text, transfer, transfer->ranks.executor);
    xb_text_printf(&text, "%s%s%s", xb_executor_name(transfer->executor).text, after, arrow);
    print_endpoints(&text, transfer, transfer->source_count, transfer->destination_count);
    return xb_keep_text(&text, "", arena);
}

struct xb_table xb_box_table(size_t columns)
{
    struct xb_table table = {0};

    for (size_t c = 0; c < columns; c++)
        xb_table_add_columns(&table, &(struct xb_column){"", XB_RIGHT, 0}, 1);
    return table;
}

void xb_box_figure(struct xb_table *box, double figure, int decimals)
{
    xb_table_cell(box, " %s ", xb_tb_figure(figure, 0, decimals).text);
}

static bool is_joined(struct xb_box_style style, size_t column)
{
    return column >= style.joined_first && column < style.joined_end;
}

static void write_box_rule(const struct xb_tb *tb, const struct xb_table *table,
                           struct xb_box_style style, const char *const junctions[3])
{
    if (tb->csv || !tb->sink->borders)
        return;
    xb_sink_put(tb->sink, style.framed ? junctions[0] : "-");
    for (size_t c = 0; c < table->column_count; c++) {
        if (c > 0)
            xb_sink_put(tb->sink, is_joined(style, c) ? "-" : junctions[1]);
        xb_sink_repeat(tb->sink, '-', table->columns[c].column.width);
    }
    xb_sink_line(tb->sink, "%s", style.framed ? junctions[2] : "-");
}

static void write_box_row(const struct xb_tb *tb, const struct xb_table *table,
                          struct xb_box_style style, const struct xb_table_cell *cells)
{
    const char *bar = tb->sink->borders ? "│" : " ";
    const char *edge = style.framed ? bar : " ";

    for (size_t c = 0; c < table->column_count; c++) {
        const int width = (int)table->columns[c].column.width;

        if (!tb->csv)
            xb_sink_put(tb->sink, c == 0 ? edge : is_joined(style, c) ? " " : bar);
        xb_sink_print(tb->sink, "%*s%s",
                      style.last_left && c + 1 == table->column_count ? -width : width,
                      cells[c].text ? cells[c].text : "", tb->csv ? "," : "");
    }
    xb_sink_line(tb->sink, "%s", tb->csv ? "" : edge);
}

void xb_tb_box(const struct xb_tb *tb, struct xb_table table, struct xb_box_style style)
{
    static const char *const junctions[][3] = {{"┌", "┬", "┐"}, {"├", "┼", "┤"}, {"└", "┴", "┘"}};

    tb->sink->out_of_memory |= table.arena.failed;
    for (size_t c = 0; c < table.column_count; c++) {
        size_t *width = &table.columns[c].column.width;

        for (size_t r = 0; r < table.row_count; r++)
            if (table.rows[r].cells[c].text)
                *width = XB_GREATER(*width, strlen(table.rows[r].cells[c].text));
    }
    write_box_rule(tb, &table, style, junctions[0]);
    for (size_t r = 0; r < table.row_count; r++) {
        if (table.rows[r].has_rule_above)
            write_box_rule(tb, &table, style, junctions[1]);
        write_box_row(tb, &table, style, table.rows[r].cells);
    }
    write_box_rule(tb, &table, style, junctions[2]);
    xb_table_free(&table);
}
