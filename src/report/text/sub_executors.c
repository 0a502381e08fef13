/* The tables that follow a test's own: the search for the best count, and who did what. */
#include <inttypes.h>

#include "report/common/words.h"
#include "report/text/text.h"

static void write_probes(struct xb_sink *sink, const struct xb_display *display,
                         const struct xb_test_result *test)
{
    static const struct xb_column columns[] = {{"Sub-executors", XB_RIGHT, 0},
                                               {"GB/s", XB_RIGHT, 8}};
    struct xb_table table = {.sink = sink, .borders = display->show_borders};

    xb_sink_put(sink, "\n  Search for the best count\n");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (size_t p = 0; p < test->probe_count; p++) {
        xb_table_row(&table);
        xb_table_cell(&table, "%" PRIu32, test->probes[p].sub_executors);
        xb_table_cell(&table, "%s", xb_rate_words(test->probes[p].gb_per_s).text);
    }
    xb_table_finish(&table);
}

static void add_place(struct xb_table *table, int place)
{
    if (place < 0)
        xb_table_cell(table, "-");
    else
        xb_table_cell(table, "%d", place);
}

static void add_share(struct xb_table *table, uint32_t index,
                      const struct xb_sub_executor_record *fraction)
{
    xb_table_row(table);
    xb_table_cell(table, "%" PRIu32, index);
    if (fraction->interleaved) {
        xb_table_cell(table, "-");
        xb_table_cell(table, "interleaved");
    } else {
        xb_table_cell(table, "%" PRIu64, fraction->part.offset);
        xb_table_cell(table, "%" PRIu64, fraction->part.bytes);
    }
    add_place(table, fraction->unit);
    add_place(table, fraction->slot);
    xb_table_cell(table, "%s", xb_time_words(fraction->busy.start_ns).text);
    xb_table_cell(table, "%s", xb_time_words(fraction->busy.end_ns).text);
}

static void write_peak_fractions(struct xb_sink *sink, const struct xb_display *display,
                                 size_t index, const struct xb_transfer_result *transfer)
{
    const bool on_cpu = transfer->transfer.executor.kind == XB_EXECUTOR_CPU;
    const struct xb_column columns[] = {
        {"Sub-executor", XB_RIGHT, 0}, {"Offset", XB_RIGHT, 11},
        {"Bytes", XB_RIGHT, 11},       {on_cpu ? "CPU" : "SM/CU", XB_RIGHT, 5},
        {"Slot", XB_RIGHT, 0},         {"Start", XB_RIGHT, 8},
        {"End", XB_RIGHT, 8},
    };
    struct xb_table table = {.sink = sink, .borders = display->show_borders};

    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "  Shares of transfer %zu%s%s", index, transfer->kernel ? ": " : "",
                 transfer->kernel ? transfer->kernel : "");
    xb_table_add_columns(&table, columns, XB_COUNT(columns));
    for (uint32_t s = 0; s < transfer->transfer.sub_executors; s++)
        add_share(&table, s, &transfer->sub_executor_records[s]);
    xb_table_finish(&table);
}

void xb_text_sub_executors(struct xb_sink *sink, const struct xb_display *display,
                           const struct xb_test_result *test)
{
    if (test->probe_count > 0)
        write_probes(sink, display, test);
    for (size_t t = 0; t < test->transfer_count; t++)
        if (test->transfers[t].sub_executor_records)
            write_peak_fractions(sink, display, t, &test->transfers[t]);
}
