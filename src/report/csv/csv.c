/* The CSV format: one table, of transfers, executors, tests, pairs, views' cells and the run. */
#include "report/csv/csv.h"

#include "report/common/incomplete.h"
#include "report/format.h"

static void write_bins(struct xb_sink *sink, const struct xb_result *result, struct xb_csv_row row)
{
    row.level = "bin";
    for (row.bin = 1; row.bin <= row.times->histogram.bin_count; row.bin++)
        xb_csv_write_row(sink, result, &row);
}

static void write_transfer(struct xb_sink *sink, const struct xb_result *result,
                           const struct xb_test_result *test,
                           const struct xb_transfer_result *transfer)
{
    struct xb_distribution times;
    struct xb_sample sample = {0};
    struct xb_csv_row row = {
        .level = "transfer",
        .test = test,
        .transfer = transfer,
        .executor = &transfer->transfer.executor,
        .measure = &transfer->measure,
        .times = &times,
        .counts = xb_typical_counts(transfer),
        .reason = test->reason,
    };

    sink->out_of_memory |= !xb_op_times(transfer, XB_WHOLE_OPERATION, &times);
    xb_csv_write_row(sink, result, &row);
    row.measure = NULL;
    row.counts = (struct xb_counts){0};
    write_bins(sink, result, row);
    row.level = "step";
    for (size_t s = 0; s < transfer->step_count; s++) {
        row.step = transfer->step_names[s];
        sink->out_of_memory |= !xb_op_times(transfer, s, &times);
        xb_csv_write_row(sink, result, &row);
        write_bins(sink, result, row);
    }
    row.level = "iteration";
    row.times = NULL;
    row.step = NULL;
    row.sample = &sample;
    while (result->display.show_iterations && xb_next_sample(transfer, &sample))
        xb_csv_write_row(sink, result, &row);
}

static void write_test(struct xb_report *report, const struct xb_result *result, size_t index)
{
    const struct xb_test_result *test = &result->tests[index];
    struct xb_csv_row row = {.level = "executor", .test = test, .reason = test->reason};

    for (size_t t = 0; t < test->transfer_count; t++)
        write_transfer(&report->sink, result, test, &test->transfers[t]);
    for (size_t e = 0; e < test->executor_count; e++) {
        row.executor = &test->executors[e].executor;
        row.rank = test->executors[e].rank;
        row.measure = &test->executors[e].measure;
        xb_csv_write_row(&report->sink, result, &row);
    }
    row.level = "test";
    row.executor = NULL;
    row.measure = &test->aggregate;
    row.notes = &test->notes;
    row.bucket = test->soak ? &test->soak->whole : NULL;
    xb_csv_write_row(&report->sink, result, &row);
    for (size_t b = 0; test->soak && b < test->soak->bucket_count; b++)
        xb_csv_write_row(
            &report->sink, result,
            &(struct xb_csv_row){.level = "soak", .test = test, .bucket = &test->soak->buckets[b]});
}

static void write_cell(struct xb_sink *sink, const struct xb_result *result,
                       const struct xb_grid *grid, const struct xb_cell_value *cell_value)
{
    const struct xb_test_result *test = &result->tests[cell_value->test];
    struct xb_csv_row row = {
        .level = "cell",
        .test = test,
        .grid = grid,
        .cell_value = cell_value,
        .reason = cell_value->reason,
    };

    if (cell_value->cell->transfer != XB_WHOLE_TEST) {
        row.transfer = &test->transfers[cell_value->cell->transfer];
        row.executor = &row.transfer->transfer.executor;
    }
    xb_csv_write_row(sink, result, &row);
}

static void write_cells(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_grid *grids = xb_grids_make(result, &sink->arena);

    sink->out_of_memory |= !grids;
    for (size_t v = 0; grids && v < result->view_count; v++)
        for (size_t r = 0; r < grids[v].value_count; r++)
            write_cell(sink, result, &grids[v], &grids[v].values[r]);
}

static void write_health(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_health_report *health = result->health;

    for (const struct xb_health_path *path = health->paths;
         path && path < health->paths + health->path_count; path++)
        xb_csv_write_row(sink, result,
                         &(struct xb_csv_row){.level = "path",
                                              .test = &result->tests[path->test],
                                              .path = path,
                                              .reason = path->reason});
    for (size_t f = 0; f < health->finding_count; f++)
        xb_csv_write_row(sink, result,
                         &(struct xb_csv_row){.level = "finding",
                                              .finding = &health->findings[f],
                                              .reason = health->findings[f].inferred});
}

static bool describes_machine(const struct xb_result *result)
{
    return result->kind == XB_RESULT_TOPOLOGY && result->machine;
}

static bool has_fleet_table(const struct xb_result *result)
{
    return xb_is_saved_fleet(result) || xb_network_of(result);
}

static void begin(struct xb_report *report, const struct xb_result *result)
{
    if (has_fleet_table(result))
        return;
    if (describes_machine(result))
        xb_csv_topology(&report->sink, result);
    else
        xb_csv_write_row(&report->sink, result, &(struct xb_csv_row){0});
}

static void write_run(struct xb_report *report, const struct xb_result *result)
{
    struct xb_notes notes = {0};
    const char *mark = xb_incomplete_mark(report, result);

    xb_notes_extend(&notes, &result->notes);
    if (mark)
        xb_note(&notes, "%s", mark);
    report->sink.out_of_memory |= notes.failed;
    xb_csv_write_row(
        &report->sink, result,
        &(struct xb_csv_row){.level = "run", .reason = result->reason, .notes = &notes});
    xb_notes_free(&notes);
}

static void end(struct xb_report *report, const struct xb_result *result)
{
    if (has_fleet_table(result)) {
        xb_csv_fleet(&report->sink, result, xb_incomplete_mark(report, result));
        return;
    }
    for (size_t p = 0; p < result->peer_count; p++) {
        const struct xb_peer_result *pair = &result->peers[p];

        xb_csv_write_row(
            &report->sink, result,
            &(struct xb_csv_row){.level = "peer", .pair = pair, .reason = pair->reason});
    }
    write_cells(&report->sink, result);
    if (result->health)
        write_health(&report->sink, result);
    if (!describes_machine(result))
        write_run(report, result);
}

const struct xb_format xb_csv_format = {
    .name = "csv",
    .extensions = {".csv"},
    .in_parts = true,
    .begin = begin,
    .test = write_test,
    .end = end,
};
