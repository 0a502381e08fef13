/* The storage paths, and what the main table leaves out of a transfer of executor F. */
#include <inttypes.h>
#include <string.h>

#include "report/common/storage.h"
#include "report/tables/tables.h"

static struct xb_table start_path_table(const char *title)
{
    static const struct xb_column columns[] = {
        {"Storage", XB_LEFT, 0}, {"Kind", XB_LEFT, 0},        {"Access", XB_LEFT, 0},
        {"Device", XB_LEFT, 0},  {"File system", XB_LEFT, 0}, {"Path", XB_WRAPPED, 0}};

    return xb_table_start(title, columns, XB_COUNT(columns));
}

static void add_path(struct xb_table *table, const char *name, const struct xb_storage *storage)
{
    static const char *const kinds[] = {[XB_STORAGE_FOLDER] = "folder",
                                        [XB_STORAGE_NEW_FILE] = "new file",
                                        [XB_STORAGE_FILE] = "file",
                                        [XB_STORAGE_BLOCK_DEVICE] = "block device"};
    const char *device = storage->device;

    xb_table_row(table);
    xb_table_cell(table, "%s", name);
    if (storage->problem) {
        xb_table_cell(table, "-");
        xb_table_cell(table, "unusable");
        xb_table_cell(table, "-");
        xb_table_cell(table, "-");
        xb_table_cell(table, "%s: %s", storage->path, storage->problem);
        return;
    }
    xb_table_cell(table, "%s", kinds[storage->kind]);
    xb_table_cell(table, "%s", storage->is_writable ? "read, write" : "read only");
    if (storage->medium == XB_MEDIUM_MEMORY)
        xb_table_cell(table, "%s%sin memory, not a drive", device, device[0] ? ": " : "");
    else
        xb_table_cell(table, "%s", device[0] ? device : "-");
    xb_table_cell(table, "%s", storage->file_system[0] ? storage->file_system : "-");
    xb_table_cell(table, "%s", storage->path);
}

struct xb_table xb_storage_table(const struct xb_machine *machine)
{
    struct xb_table table = start_path_table("Storage");

    for (int s = 0; s < machine->storage_count; s++)
        add_path(&table, xb_memory_name((struct xb_memory){XB_MEMORY_STORAGE, s}).text,
                 &machine->storage[s]);
    return table;
}

/* Steps through the measured storage transfers of a range. Starts with only `range` set. */
struct walk {
    struct xb_test_range range;
    size_t test;
    size_t next_transfer;
};

static const struct xb_transfer_result *next_row(struct walk *walk)
{
    for (; walk->test < walk->range.count; walk->test++, walk->next_transfer = 0) {
        const struct xb_test_result *test = &walk->range.first[walk->test];

        if (walk->range.includes && !walk->range.includes(walk->range.result, test))
            continue;
        while (walk->next_transfer < test->transfer_count)
            if (test->transfers[walk->next_transfer++].storage)
                return &test->transfers[walk->next_transfer - 1];
    }
    return NULL;
}

static bool has_row(const struct xb_table *table, const char *name)
{
    for (size_t r = table->row_count; r-- > 0;)
        if (table->rows[r].cells[0].text && strcmp(table->rows[r].cells[0].text, name) == 0)
            return true;
    return false;
}

struct xb_table xb_used_storage_table(struct xb_test_range range)
{
    struct xb_table table = start_path_table("");
    struct walk walk = {.range = range};

    for (const struct xb_transfer_result *row; (row = next_row(&walk));) {
        const int rank = row->transfer.ranks.executor;
        char name[64];

        xb_format(name, sizeof name, "%s%s",
                  xb_has_ranks(range.result->machine) ? xb_rank_span_name(rank, rank).text : "",
                  xb_memory_name(xb_io_storage(&row->transfer)).text);
        if (!has_row(&table, name))
            add_path(&table, name, &row->storage->storage);
    }
    return table;
}

enum { NUMBER, ROUTE, REQUEST, DEPTH, RATE, MEDIAN, P99, P999, ENGINE, DATA_PATH, CAVEATS };

static const char *const meanings[] = {
    [XB_DATA_PATH_DIRECT] = "the data went straight between the drive and the GPU",
    [XB_DATA_PATH_FALLBACK] = "the library sent the data through host memory",
    [XB_DATA_PATH_MIXED] = "the library sent some of the data through host memory",
    [XB_DATA_PATH_UNKNOWN] = "the library did not count which way the data went",
    [XB_DATA_PATH_STAGED] = "xferbench sent the data through its own buffers in host memory"};

static void add_requests(struct xb_table *table, const struct xb_transfer_result *row, size_t index)
{
    const struct xb_storage_result *found = row->storage;

    xb_table_row(table);
    xb_table_put(table, NUMBER, "%zu", index);
    xb_table_put(table, ROUTE, "%s", xb_route_words(&row->transfer, false, &table->arena));
    xb_table_put(table, REQUEST, "%s%s", xb_size_words((uint64_t)found->io.request_bytes).text,
                 found->io.order == XB_IO_RANDOM ? " random" : "");
    xb_table_put(table, DEPTH, "%" PRIu32 " x %" PRId64, row->transfer.sub_executors,
                 found->io.queue_depth);
    xb_table_put(table, RATE, "%s", xb_whole_words(xb_requests_per_s(row)).text);
    xb_table_put(table, MEDIAN, "%s", xb_time_words(xb_latency_ns(row, XB_MEDIAN)).text);
    xb_table_put(table, P99, "%s", xb_time_words(found->p99_ns).text);
    xb_table_put(table, P999, "%s", xb_time_words(found->p999_ns).text);
    xb_table_put(table, ENGINE, "%s", xb_engine_of(found));
    xb_table_put(table, DATA_PATH, "%s", xb_data_path_names[found->path])->tooltip =
        meanings[found->path];
    xb_table_put(table, CAVEATS, "%s", xb_caveat_words(xb_storage_caveats(row), &table->arena));
}

/* `paths` has a bit for each enum xb_data_path that the table shows. */
static const char *legend_of(unsigned paths, struct xb_arena *arena)
{
    struct xb_text text = {0};

    for (size_t p = 0; p < XB_COUNT(meanings); p++)
        if (paths & 1u << p && meanings[p])
            xb_text_printf(&text, "  Data path %s: %s.\n", xb_data_path_names[p], meanings[p]);
    return xb_keep_text(&text, NULL, arena);
}

struct xb_table xb_request_table(struct xb_test_range range, bool names_routes)
{
    static const struct xb_keyed_column columns[] = {
        {NUMBER, {"#", XB_RIGHT, 2}},       {ROUTE, {"Route", XB_LEFT, 0}},
        {REQUEST, {"Request", XB_LEFT, 0}}, {DEPTH, {"Depth", XB_RIGHT, 0}},
        {RATE, {"Ops/s", XB_RIGHT, 7}},     {MEDIAN, {"Latency", XB_RIGHT, 8}},
        {P99, {"p99", XB_RIGHT, 8}},        {P999, {"p99.9", XB_RIGHT, 8}},
        {ENGINE, {"Engine", XB_LEFT, 0}},   {DATA_PATH, {"Data path", XB_LEFT, 0}},
        {CAVEATS, {"Caveats", XB_LEFT, 0}}};
    struct xb_table table = {.title = names_routes ? "Requests to storage" : ""};
    struct walk walk = {.range = range};
    unsigned caveats = 0;
    unsigned paths = 0;

    for (const struct xb_transfer_result *row; (row = next_row(&walk));) {
        caveats |= xb_storage_caveats(row);
        paths |= 1u << row->storage->path;
    }
    xb_table_add_keyed_columns(&table, columns, XB_COUNT(columns),
                               1u << (names_routes ? NUMBER : ROUTE) |
                                   (caveats ? 0 : 1u << CAVEATS));
    walk = (struct walk){.range = range};
    for (const struct xb_transfer_result *row; (row = next_row(&walk));)
        add_requests(&table, row, walk.next_transfer - 1);
    table.legend = legend_of(paths, &table.arena);
    return table;
}
