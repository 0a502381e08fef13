/* The table model and its renderers, and that every kind of executor and memory can be printed. */
#include "report/html/html.h"
#include "report/text/text.h"
#include "sample.h"
#include "unit.h"

enum { NAME, RATE, ABSENT };

static struct xb_table small_table(void)
{
    static const struct xb_keyed_column columns[] = {{NAME, {"<Name>", XB_LEFT, 0}},
                                                     {ABSENT, {"Absent", XB_LEFT, 0}},
                                                     {RATE, {"GB/s", XB_RIGHT, 6}}};
    struct xb_table table = {.title = "Title", .legend = "  Legend\n"};

    xb_table_add_keyed_columns(&table, columns, XB_COUNT(columns), 1u << ABSENT);
    xb_table_row(&table);
    xb_table_put(&table, RATE, "%d", 12)->is_cached = true;
    xb_table_put(&table, ABSENT, "dropped")->is_cached = true;

    struct xb_table_cell *cell = xb_table_put(&table, NAME, "<b>\x1b");

    cell->aside = "<i>";
    cell->tooltip = "\"x\"";
    cell->status = "fail";
    table.rule_is_due = true;
    xb_table_row(&table);
    xb_table_cell(&table, "Total");
    return table;
}

static void check_drawing(struct xb_table table, enum xb_table_format format, const char *expected)
{
    char *text = NULL;
    size_t length = 0;
    struct xb_sink sink = {.stream = open_memstream(&text, &length), .borders = true};

    require(sink.stream);
    if (format == XB_FOR_TEXT)
        xb_text_table(&sink, table);
    else
        xb_html_table(&(struct xb_page){.sink = &sink}, table);
    fclose(sink.stream);
    assert_true(xb_sink_is_sound(&sink));
    assert_string_equal(text, expected);
    free(text);
}

static void text_aligns_cells_under_their_keys(void **state)
{
    (void)state;
    check_drawing(small_table(), XB_FOR_TEXT,
                  "\nTitle\n"
                  "  <Name>     GB/s\n"
                  "  ---------------\n"
                  "  <b>\\x1b     ^12\n"
                  "  ---------------\n"
                  "  Total\n"
                  "  Legend\n");
}

static void html_escapes_every_part_of_a_cell(void **state)
{
    (void)state;
    check_drawing(small_table(), XB_FOR_HTML,
                  "<div class=\"scroll\"><table><tr><th>&lt;Name&gt;<th class=\"n\">GB/s\n"
                  "<tr><td class=\"fail\" title=\"&quot;x&quot;\">&lt;b&gt;\\x1b"
                  " <small>&lt;i&gt;</small><td class=\"n\">cached 12\n"
                  "<tr><td>Total<td class=\"n\">\n"
                  "</table></div>\n");
}

static void a_table_without_rows_is_not_drawn(void **state)
{
    struct xb_result *result = sample_run();

    (void)state;
    check_drawing(xb_nic_table(result->machine), XB_FOR_TEXT, "");
    check_drawing(xb_nic_table(result->machine), XB_FOR_HTML, "");
    xb_result_destroy(result);
}

/* No device has the index 99, so using it as the index of a GPU or a node would overrun. */
static void check_route(enum xb_executor_kind executor, enum xb_memory_kind memory,
                        const char *format)
{
    struct xb_result *result = sample_result(XB_RESULT_RUN);
    struct xb_test_result *test = sample_add_test(result, "lone", 1);
    struct xb_transfer *transfer = &test->transfers[0].transfer;
    char expected[32];

    sample_measure(result, test);
    transfer->executor = (struct xb_executor){executor, 99, XB_NO_SUB_INDEX};
    transfer->sources[0] = (struct xb_memory){memory, 99};
    test->executors[0].executor = transfer->executor;
    if (strcmp(format, "transferbench") == 0)
        xb_format(expected, sizeof expected, "Executor: %s 99",
                  xb_executor_class(executor)->abbreviation);
    else
        xb_format(expected, sizeof expected, "%s", xb_memory_name(transfer->sources[0]).text);

    char *text = sample_render(result, format);

    assert_contains(text, expected);
    free(text);
}

static void every_executor_and_memory_prints_in_every_format(void **state)
{
    static const char *const formats[] = {"text",  "html",       "csv",          "cfg",
                                          "junit", "prometheus", "transferbench"};

    (void)state;
    for (int e = 0; e < XB_EXECUTOR_KINDS; e++)
        for (int m = 0; m < XB_MEMORY_KINDS; m++)
            for (size_t f = 0; f < XB_COUNT(formats); f++)
                check_route((enum xb_executor_kind)e, (enum xb_memory_kind)m, formats[f]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_aligns_cells_under_their_keys),
        cmocka_unit_test(html_escapes_every_part_of_a_cell),
        cmocka_unit_test(a_table_without_rows_is_not_drawn),
        cmocka_unit_test(every_executor_and_memory_prints_in_every_format),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
