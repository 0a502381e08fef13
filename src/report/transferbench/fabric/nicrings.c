/* The table of nicrings: a row for each rank, and a column for each ring. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/transferbench/fabric/parts.h"

enum { HEADING_ROWS = 3, LABEL_COLUMNS = 2, TITLE_COLUMNS = 30 };

static const struct {
    const char *label;
    enum xb_tb_statistic statistic;
} footer[] = {{"MAX", XB_TB_FASTEST}, {"AVG", XB_TB_MEAN}, {"MIN", XB_TB_SLOWEST}};

/* A ring is shown under the NIC and the memory of the step from its lowest rank. */
struct rings {
    struct xb_tb_pair *firsts; /* by memory, and then by NIC */
    size_t count;
};

static int memory_index(const struct xb_tb_pair *step)
{
    return step->from.source ? step->from.source->index : -1;
}

static int by_memory(const void *left, const void *right)
{
    const struct xb_tb_pair *a = left;
    const struct xb_tb_pair *b = right;

    return memory_index(a) != memory_index(b) ? (memory_index(a) > memory_index(b) ? 1 : -1)
                                              : a->from.index - b->from.index;
}

/* The ring that the device is in; `count` if it is in none of them. */
static size_t ring_of(const struct rings *rings, const struct xb_tb_device *device)
{
    size_t r = 0;

    while (r < rings->count && rings->firsts[r].from.index != device->index)
        r++;
    return r;
}

static struct rings find_rings(const struct xb_tb *tb, const struct xb_tb_traffic *traffic)
{
    struct rings rings = {
        xb_arena_alloc(&tb->sink->arena, traffic->pair_count, sizeof *rings.firsts), 0};

    for (size_t p = 0; rings.firsts && p < traffic->pair_count; p++) {
        const struct xb_tb_device *from = &traffic->pairs[p].from;
        const size_t r = ring_of(&rings, from);

        if (r == rings.count || from->rank < rings.firsts[r].from.rank)
            rings.firsts[r] = traffic->pairs[p];
        rings.count += r == rings.count;
    }
    if (rings.firsts)
        qsort(rings.firsts, rings.count, sizeof *rings.firsts, by_memory);
    return rings;
}

/* The NIC that a step sends from. A step by MPI names none, and gives the ring's own device. */
static struct xb_tb_device nic_of(const struct xb_result *result, const struct xb_tb_pair *step)
{
    struct xb_tb_device nic = step->from;

    if (step->transfer >= result->tests->transfer_count)
        return nic;

    const struct xb_executor executor = result->tests->transfers[step->transfer].transfer.executor;

    if (executor.kind == XB_EXECUTOR_NIC) {
        nic.is_nic = true;
        nic.index = xb_tb_is(result, "remote_read", "on") ? executor.sub_index : executor.index;
    }
    return nic;
}

static void set_margins(struct xb_tb_table *table, const struct rings *rings, int rank_count)
{
    const size_t end = HEADING_ROWS + (size_t)rank_count;

    xb_tb_set(table, 2, 0, " Rank ");
    xb_tb_set(table, 2, 1, " Name ")->alignment = XB_TB_LEFT;
    for (size_t r = 0; r < rings->count; r++) {
        const struct xb_tb_pair *first = &rings->firsts[r];
        const struct xb_tb_device nic = nic_of(table->tb->result, first);

        if (r == 0 || memory_index(first) != memory_index(first - 1)) {
            xb_tb_set(table, 0, LABEL_COLUMNS + r, " %s ", xb_tb_memory_label(nic.source).text);
            xb_tb_bar_before(table, LABEL_COLUMNS + r);
        }
        xb_tb_set(table, 1, LABEL_COLUMNS + r, " %s %02d ", nic.is_nic ? "NIC" : "Ring", nic.index);
        xb_tb_set(table, 2, LABEL_COLUMNS + r, " %s ", xb_tb_nic_name(table->tb, &nic));
    }
    xb_tb_set(table, 1, table->columns - 1, " TOTAL ");
    xb_tb_set(table, 2, table->columns - 1, " (GB/s) ");
    xb_tb_bar_before(table, table->columns - 1);
    for (int rank = 0; rank < rank_count; rank++) {
        xb_tb_set(table, HEADING_ROWS + (size_t)rank, 0, " %d ", rank);
        xb_tb_set(table, HEADING_ROWS + (size_t)rank, 1, " %s ",
                  xb_host_of(table->tb->result->machine, rank))
            ->alignment = XB_TB_LEFT;
    }
    for (size_t f = 0; f < XB_COUNT(footer); f++)
        xb_tb_set(table, end + f, 1, " %s (GB/s) ", footer[f].label);
    xb_tb_rule_above(table, HEADING_ROWS);
    xb_tb_rule_above(table, end);
}

/* `of_ranks` has an item for each rank. */
static void set_column(struct xb_tb_table *table, size_t column, const struct xb_tb_total *of_ranks,
                       size_t rank_count)
{
    struct xb_tb_total all = {0};

    for (size_t rank = 0; rank < rank_count; rank++) {
        const double rate = xb_tb_total(&of_ranks[rank], XB_TB_SUM);

        xb_tb_set_rate(table, HEADING_ROWS + rank, column, rate);
        if (of_ranks[rank].count > 0)
            xb_tb_add_rate(&all, rate);
    }
    for (size_t f = 0; f < XB_COUNT(footer); f++)
        xb_tb_set_rate(table, HEADING_ROWS + rank_count + f, column,
                       xb_tb_total(&all, footer[f].statistic));
}

static void write_rings(const struct xb_tb *tb, const struct xb_tb_traffic *traffic,
                        const struct rings *rings)
{
    const size_t ranks = (size_t)traffic->rank_count;
    struct xb_tb_table table =
        xb_tb_table(tb, HEADING_ROWS + ranks + XB_COUNT(footer), LABEL_COLUMNS + rings->count + 1);
    /* These are by ring and then by rank. After the last ring come the ranks' totals. */
    struct xb_tb_total *totals =
        xb_arena_alloc(&tb->sink->arena, (rings->count + 1) * ranks, sizeof *totals);

    if (!totals)
        return;
    for (size_t p = 0; p < traffic->pair_count; p++) {
        const struct xb_tb_pair *pair = &traffic->pairs[p];
        const size_t rank = (size_t)pair->from.rank;

        if (!pair->has_run)
            continue;
        xb_tb_add_rate(&totals[ring_of(rings, &pair->from) * ranks + rank], pair->rate);
        xb_tb_add_rate(&totals[rings->count * ranks + rank], pair->rate);
    }
    set_margins(&table, rings, traffic->rank_count);
    for (size_t r = 0; r <= rings->count; r++)
        set_column(&table, LABEL_COLUMNS + r, &totals[r * ranks], ranks);
    xb_tb_write_table(&table);
}

void xb_tb_nicrings(const struct xb_tb *tb, const struct xb_tb_traffic *traffic)
{
    const struct xb_result *result = tb->result;
    const struct xb_transfer *first = xb_tb_first_transfer(result);
    const struct rings rings = find_rings(tb, traffic);

    xb_sink_line(tb->sink, "NIC Rings benchmark");
    xb_tb_rule(tb, '=', TITLE_COLUMNS);
    xb_sink_line(tb->sink, "%zu parallel RDMA-%s rings(s) using %s memory across %d ranks",
                 rings.count, xb_tb_is(result, "remote_read", "on") ? "read" : "write",
                 xb_tb_memory_words(result), traffic->rank_count);
    xb_sink_line(tb->sink,
                 "%u queue pairs per NIC.  %" PRIu64 " bytes per Transfer.  All numbers are GB/s",
                 first->sub_executors, first->bytes);
    xb_sink_put(tb->sink, "\n");
    xb_tb_details(tb);
    write_rings(tb, traffic, &rings);
    xb_sink_put(tb->sink, "\n");
    xb_tb_closing_line(tb, XB_TB_CPU_TIMED, xb_tb_cpu_timed(result));
}
