/* The page's last sections: storage, tests, notes, settings and the machine. */
#include "machine/fabric.h"
#include "report/html/html.h"

#define MOST_ROWS 1000
#define MOST_OPEN_ROWS 60
#define MOST_NOTES 100

/* Writes at most `room` transfers. Returns how many rows count against that limit. */
static size_t write_test(struct xb_page *page, size_t index, size_t room)
{
    const struct xb_test_result *test = &page->result->tests[index];
    const size_t rows = XB_LESSER(test->transfer_count, room);
    const struct xb_table table = xb_transfer_table(page->result, test, room, XB_FOR_HTML);

    if (index == 0)
        xb_html_table_head(page, &table);
    xb_html(page, "<tr class=\"test\"><td colspan=\"8\" class=\"words\"><b>Test %zu: %s</b>",
            index + 1, test->name);
    if (xb_was_not_measured(page->result, index))
        xb_html(page, "<br>Not measured: %s", test->reason);
    else if (test->outcome != XB_OUTCOME_OK)
        xb_html(page, "<br>%s: %s", test->outcome == XB_OUTCOME_SKIPPED ? "Skipped" : "FAILED",
                test->reason);
    for (size_t s = 0; s < test->setting_count; s++)
        xb_html(page, " <small>%s=%s</small>", test->settings[s].key, test->settings[s].value);
    xb_html_table_rows(page, table);
    return XB_GREATER(rows, 1);
}

void xb_html_storage(struct xb_page *page)
{
    const struct xb_test_range all = {page->result, page->result->tests, page->result->test_count,
                                      NULL};
    struct xb_table requests = xb_request_table(all, true);
    const size_t count = requests.row_count;

    if (count > 0) {
        xb_html_section(page, "storage", "Storage");
        xb_html(page,
                "<p class=\"key\">Depth is the sub-executors, times the requests that each had "
                "in flight. Latency is the median of one request.</p>\n");
    }
    requests.row_count = XB_LESSER(count, MOST_ROWS);
    xb_html_table(page, requests);
    xb_html_cap(page, MOST_ROWS, count, "storage transfers");
    xb_html_table(page, xb_used_storage_table(all));
}

void xb_html_tests(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    size_t rows = 0;
    size_t shown = 0;

    if (result->test_count == 0)
        return;
    for (size_t t = 0; t < result->test_count; t++)
        rows += XB_GREATER(result->tests[t].transfer_count, 1);
    xb_html_section(page, "tests", "Tests");
    xb_html(page, "<details%s><summary>%zu test%s</summary>\n",
            rows > MOST_OPEN_ROWS ? "" : " open", result->test_count,
            xb_plural(result->test_count));
    for (size_t t = 0; t < result->test_count && shown < MOST_ROWS; t++)
        shown += write_test(page, t, MOST_ROWS - shown);
    xb_html(page, XB_HTML_TABLE_END "</details>\n");
    xb_html_cap(page, shown, rows, "transfers");
}

void xb_html_notes(struct xb_page *page)
{
    const struct xb_result *result = page->result;
    struct xb_test_note *notes;
    const size_t count = xb_test_notes(result, &page->sink->arena, &notes);

    if (count + result->notes.count == 0)
        return;
    xb_html_section(page, "notes", "Notes");
    xb_html(page, "<ul>\n");
    for (size_t n = 0; n < result->notes.count; n++)
        xb_html(page, "<li>%s\n", result->notes.items[n]);
    for (size_t n = 0; n < XB_LESSER(count, MOST_NOTES); n++)
        xb_html(page, "<li>Test%s %s: %s\n", xb_plural(notes[n].test_count), notes[n].tests,
                notes[n].text);
    xb_html(page, "</ul>\n");
    xb_html_cap(page, MOST_NOTES, count, "notes");
}

void xb_html_settings(struct xb_page *page)
{
    const struct xb_result *result = page->result;

    if (result->display.hide_settings || result->parameter_count + result->setting_count == 0)
        return;
    xb_html_section(page, "settings", "Settings");
    xb_html_table(page,
                  xb_settings_table("Parameter", result->parameters, result->parameter_count));
    xb_html_table(page, xb_settings_table("Setting", result->settings, result->setting_count));
}

void xb_html_machine(struct xb_page *page)
{
    const struct xb_machine *machine = page->result->machine;

    if (!machine)
        return;

    const char *server = xb_server_words(&machine->server, &page->sink->arena);

    xb_html_section(page, "machine", "Machine");
    xb_html(page, "<dl><dt>Host<dd>%s<dt>Kernel<dd>%s<dt>CPU<dd>%s<dt>NUMA nodes<dd>%d\n",
            machine->host, machine->kernel, machine->cpu_model, machine->node_count);
    if (server[0])
        xb_html(page, "<dt>Server<dd class=\"server\">%s\n", server);
    if (xb_has_ranks(machine))
        xb_html(page, "<dt>Ranks<dd>%s. This section describes rank 0.\n",
                xb_rank_words(machine, &page->sink->arena));
    for (int n = 0; n < machine->nic_count; n++)
        xb_html(page, "<dt>NIC %d<dd>%s %s %s\n", n, machine->nics[n].name,
                machine->nics[n].pci_address,
                xb_or_empty(xb_nic_use_words(machine->nics[n].port.use)));
    if (machine->gpus.count > 0)
        xb_html(page, "<dt>Back end<dd>%s %s%s%s\n", machine->gpus.backend, machine->gpus.runtime,
                machine->gpus.driver[0] ? ", driver " : "", machine->gpus.driver);
    else
        xb_html(page, "<dt>No GPU<dd>%s\n", machine->no_gpu_reason);
    for (int g = 0; g < machine->missing_gpu_count; g++)
        xb_html(page, "<dt>Unusable GPU<dd>%s: %s\n", machine->missing_gpus[g].pci_address,
                machine->missing_gpus[g].reason);
    xb_html(page, "</dl>\n");
    xb_html_table(page, xb_gpu_table(machine, XB_FOR_HTML));
    xb_html_titled_table(page, xb_identity_table(machine));
    xb_html_titled_table(page, xb_hop_table(page->result));
    xb_html_titled_table(page, xb_storage_table(machine));
}
