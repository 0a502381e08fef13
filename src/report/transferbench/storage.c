/* Storage: the nvme preset's summary, a test's I/O paths, and the topology's list of paths. */
#include <inttypes.h>
#include <string.h>

#include "report/common/storage.h"
#include "report/transferbench/table.h"

/* TransferBench has no host memory and no staging here, so those two keep their own names. */
static const char *io_path_name(enum xb_data_path path)
{
    if (path == XB_DATA_PATH_DIRECT)
        return "fastpath";
    return path == XB_DATA_PATH_FALLBACK ? "compat" : xb_data_path_names[path];
}

static void write_caveats(const struct xb_tb *tb, const struct xb_transfer_result *row)
{
    const unsigned caveats = xb_storage_caveats(row);

    if (caveats)
        xb_sink_line(tb->sink, "[xferbench] (%s) %s",
                     xb_tb_route(&row->transfer, "->", "", &tb->sink->arena),
                     xb_caveat_words(caveats, &tb->sink->arena));
}

void xb_tb_io_paths(const struct xb_tb *tb, const struct xb_test_result *test)
{
    for (size_t e = 0; e < test->executor_count; e++) {
        const struct xb_executor_result *executor = &test->executors[e];
        const char *path = NULL;

        for (size_t t = 0; t < test->transfer_count; t++) {
            const struct xb_transfer_result *row = &test->transfers[t];

            if (!row->storage || !xb_executor_row_has(executor, &row->transfer))
                continue;
            write_caveats(tb, row);
            path =
                io_path_name(path && path != io_path_name(row->storage->path) ? XB_DATA_PATH_MIXED
                                                                              : row->storage->path);
        }
        if (path)
            xb_sink_line(tb->sink, "[INFO] Executor (R%d%s) storage I/O path: %s", executor->rank,
                         xb_executor_name(executor->executor).text, path);
    }
}

void xb_tb_storage_paths(const struct xb_tb *tb, char bar)
{
    const struct xb_machine *machine = tb->result->machine;

    if (machine->storage_count == 0)
        return;
    xb_sink_put(tb->sink, "\n");
    xb_sink_line(tb->sink, " Storage %c Path (TB_STORAGE_PATHS)", bar);
    if (!tb->csv)
        xb_sink_line(tb->sink, "---------+-------------------------");
    for (int s = 0; s < machine->storage_count; s++)
        xb_sink_line(tb->sink, " S%-6d %c %s", s, bar, machine->storage[s].path);
    /* The row is named for TransferBench's executor F, so it is "hipFile" beside cuFile too. */
    if (machine->storage_library[0])
        xb_sink_line(tb->sink, " hipFile %c Available (%s)", bar, machine->storage_library);
    else if (machine->no_storage_library_reason[0])
        xb_sink_line(tb->sink, " hipFile %c Not available (%s)", bar,
                     machine->no_storage_library_reason);
}

static const char *kind_words(const struct xb_storage *storage)
{
    switch (storage->kind) {
    case XB_STORAGE_FOLDER:
        return "folder";
    case XB_STORAGE_NEW_FILE:
        break;
    case XB_STORAGE_FILE:
        return storage->is_writable
                   ? "existing file, contents will be overwritten"
                   : "existing file, read-only unless TB_STORAGE_ALLOW_OVERWRITE=1";
    case XB_STORAGE_BLOCK_DEVICE:
        return storage->is_writable
                   ? "block device, contents will be overwritten"
                   : "block device, read-only unless TB_STORAGE_ALLOW_BLOCK_WRITE=1";
    }
    return "file";
}

/* The only transfer of a test that ran, if that is of executor F. */
static const struct xb_transfer_result *row_of(const struct xb_test_result *test)
{
    return test->outcome != XB_OUTCOME_SKIPPED && test->transfer_count == 1 &&
                   xb_executor_has(test->transfers[0].transfer.executor.kind, XB_CAP_FILE_IO)
               ? test->transfers
               : NULL;
}

struct tally {
    size_t run;
    size_t failed;
    size_t unverified;
};

static void count(struct tally *tally, const struct xb_test_result *test)
{
    const bool passed = test->outcome == XB_OUTCOME_OK;

    tally->run++;
    tally->failed += !passed;
    tally->unverified += passed && test->transfers[0].verdict != XB_VERIFIED;
}

/* Sets the two cells of one direction. `pair` is the transfer that the row stands for. */
static void set_direction(struct xb_tb_table *table, size_t line, size_t column,
                          const struct xb_transfer *pair, struct tally *tally)
{
    const struct xb_result *result = table->tb->result;

    xb_tb_set(table, line, column, " N/A ");
    xb_tb_set(table, line, column + 1, " N/A ");
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];
        const struct xb_transfer_result *row = row_of(test);

        if (!row || xb_writes_storage(&row->transfer) != xb_writes_storage(pair) ||
            row->transfer.sources[0].index != pair->sources[0].index ||
            row->transfer.destinations[0].index != pair->destinations[0].index)
            continue;
        count(tally, test);
        if (test->outcome == XB_OUTCOME_OK && row->storage) {
            xb_tb_set_figure(table, line, column, xb_tb_transfer_rate(test, 0), 3);
            xb_tb_set(table, line, column + 1, " %s ", io_path_name(row->storage->path));
        } else {
            xb_tb_set(table, line, column, " FAIL ");
        }
        return;
    }
}

static void set_pair(struct xb_tb_table *table, size_t line, struct xb_memory gpu,
                     struct xb_memory storage)
{
    struct xb_transfer pair = {.sources = {gpu}, .destinations = {storage}, .destination_count = 1};
    struct tally tally = {0};

    xb_tb_set(table, line, 0, " GPU %02d ", gpu.index);
    xb_tb_set(table, line, 1, " S%d ", storage.index);
    set_direction(table, line, 2, &pair, &tally);
    pair.sources[0] = storage;
    pair.destinations[0] = gpu;
    set_direction(table, line, 4, &pair, &tally);
    xb_tb_set(table, line, 6, " %s ",
              tally.run == 0         ? "N/A"
              : tally.failed > 0     ? "FAIL"
              : tally.unverified > 0 ? "UNVALIDATED"
                                     : "PASS");
}

static void write_table(const struct xb_tb *tb)
{
    static const char *const titles[] = {"GPU",         "Storage",   "Write (GB/s)", "Write path",
                                         "Read (GB/s)", "Read path", "Result"};
    const int paths = tb->result->machine->storage_count;
    const int gpus = xb_tb_gpus(tb->result);
    const bool is_paired = xb_tb_is(tb->result, "paired", "on");
    struct xb_tb_table table =
        xb_tb_table(tb, 1 + (size_t)gpus * (size_t)(is_paired ? 1 : paths), XB_COUNT(titles));
    size_t line = 1;

    xb_tb_set_titles(&table, titles);
    xb_tb_frame_columns(&table);
    for (int g = 0; g < gpus; g++)
        for (int s = 0; s < paths; s++)
            if (!is_paired || s == g % paths)
                set_pair(&table, line++, (struct xb_memory){XB_MEMORY_DEVICE, g},
                         (struct xb_memory){XB_MEMORY_STORAGE, s});
    xb_tb_write_table(&table);
}

/* A run that was cut short has no last line, unless a transfer failed. */
static void write_last_line(const struct xb_tb *tb, struct tally tally)
{
    if (tally.failed > 0)
        xb_sink_line(tb->sink, "[ERROR] %zu of %zu Transfers FAILED", tally.failed, tally.run);
    else if (tb->result->cut_short)
        return;
    else if (tally.run == 0)
        xb_sink_line(tb->sink, "[ERROR] No Transfers were run (see NVME_MODE, "
                               "TB_STORAGE_ALLOW_OVERWRITE and TB_STORAGE_ALLOW_BLOCK_WRITE)");
    else if (tally.unverified > 0)
        xb_sink_line(tb->sink, "%zu Transfers completed (%zu without data validation)", tally.run,
                     tally.unverified);
    else
        xb_sink_line(tb->sink, "All %zu Transfers passed", tally.run);
}

static void write_inputs(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const struct xb_machine *machine = result->machine;
    uint64_t bytes = 0;
    xb_error ignored;

    /* A result has only the paths of rank 0. */
    for (int s = 0; s < machine->storage_count && machine->rank == 0; s++)
        xb_sink_line(tb->sink, "Storage %d (S%d): %s (%s)", s, s, machine->storage[s].path,
                     kind_words(&machine->storage[s]));
    if (strcmp(xb_recorded_value(result->settings, result->setting_count, "verify", ""), "off") ==
        0)
        xb_sink_line(tb->sink, "[WARN] Data validation is disabled (ALWAYS_VALIDATE < 0)");
    (void)xb_parse_size(xb_recorded_value(result->settings, result->setting_count, "size", "0"),
                        &bytes, &ignored);
    xb_sink_line(tb->sink, "Bytes Per Transfer%c%" PRIu64, xb_tb_separator(tb), bytes);
}

void xb_tb_nvme(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const char *library = "no library";
    struct tally tally = {0};

    if (result->machine->storage_count == 0) {
        xb_sink_line(tb->sink, "[ERROR] nvme preset requires at least one storage path, but "
                               "TB_STORAGE_PATHS is not set");
        return;
    }
    write_inputs(tb);
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];
        const struct xb_transfer_result *row = row_of(test);

        if (!row) {
            if (test->transfer_count > 0 && test->outcome == XB_OUTCOME_SKIPPED)
                xb_tb_test(tb, t);
            continue;
        }
        count(&tally, test);
        write_caveats(tb, row);
        if (row->storage && row->storage->library)
            library = row->storage->library;
        if (test->outcome != XB_OUTCOME_OK)
            xb_sink_line(tb->sink, "[ERROR] (%s) %s",
                         xb_tb_route(&row->transfer, "->", "", &tb->sink->arena),
                         test->reason ? test->reason : "no reason was recorded");
    }
    xb_sink_line(tb->sink, "GPU <-> storage bandwidth GB/s (%s, %lld I/O thread(s) per Transfer)",
                 library, xb_tb_number(result, "threads"));
    write_table(tb);
    write_last_line(tb, tally);
}
