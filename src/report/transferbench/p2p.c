/* The matrices of p2p. Devices are numbered through the NUMA nodes, then the GPUs. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/transferbench/layouts.h"

struct pair {
    const struct xb_test_result *test; /* NULL unless it passed */
};

struct pass {
    const struct xb_tb *tb;
    int nodes;
    int devices;
    size_t ways; /* the transfers in each of its tests */
    struct pair *pairs;
};

enum figure { MEAN, LOWEST, HIGHEST, DEVIATION, FIGURES };

/* In place of a direction: the sum of the two. */
#define BOTH 2

static int device_of(const struct pass *pass, struct xb_memory memory)
{
    if (xb_memory_on_gpu(memory.kind))
        return memory.index < pass->devices - pass->nodes ? pass->nodes + memory.index : -1;
    return memory.index < pass->nodes ? memory.index : -1;
}

static void find_pairs(struct pass *pass)
{
    const struct xb_result *result = pass->tb->result;

    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        if (test->outcome != XB_OUTCOME_OK || test->transfer_count != pass->ways)
            continue;

        const int from = device_of(pass, test->transfers[0].transfer.sources[0]);
        const int to = device_of(pass, test->transfers[0].transfer.destinations[0]);

        if (from >= 0 && to >= 0)
            pass->pairs[from * pass->devices + to].test = test;
    }
}

static double figure_of(const struct xb_test_result *test, size_t way, enum figure figure)
{
    static const xb_statistic statistics[] = {XB_MEAN, XB_MIN, XB_MAX};

    if (!test)
        return NAN;
    if (way == BOTH)
        return xb_tb_transfer_rate(test, 0) + xb_tb_transfer_rate(test, 1);
    if (figure == DEVIATION)
        return xb_tb_rate_deviation(xb_busy_measure(&test->transfers[way]));
    return xb_measure_rate(xb_busy_measure(&test->transfers[way]), statistics[figure]);
}

static struct xb_name name_of(const struct pass *pass, int device)
{
    struct xb_name name;

    xb_format(name.text, sizeof name.text, "%s %02d", device < pass->nodes ? "CPU" : "GPU",
              device < pass->nodes ? device : device - pass->nodes);
    return name;
}

static void put_cell(const struct pass *pass, int column, const char *text)
{
    xb_tb_put(pass->tb, "%s%10s%s", column == pass->nodes ? "   " : "", text,
              pass->tb->csv ? "," : "");
}

static void write_row(const struct pass *pass, int from, size_t way, enum figure figure)
{
    static const char *const arrows[] = {" ->", "<- ", "<->"};
    static const char *const tags[] = {NULL, "min", "max", " sd"};

    xb_tb_put(pass->tb, "%8s %s%s", name_of(pass, from).text,
              figure == MEAN ? arrows[way] : tags[figure], pass->tb->csv ? "," : "");
    for (int to = 0; to < pass->devices; to++) {
        const struct xb_test_result *test = pass->pairs[from * pass->devices + to].test;

        put_cell(pass, to, xb_tb_figure(figure_of(test, way, figure), 0, 2).text);
    }
    xb_tb_end_line(pass->tb);
}

/* Over every direction of the pairs whose rows and columns are of those kinds. */
static double average(const struct pass *pass, bool from_gpu, bool to_gpu)
{
    double sum = 0;
    size_t count = 0;

    for (int pair = 0; pair < pass->devices * pass->devices; pair++) {
        const int from = pair / pass->devices;
        const int to = pair % pass->devices;

        if (!pass->pairs[pair].test || from == to || (from >= pass->nodes) != from_gpu ||
            (to >= pass->nodes) != to_gpu)
            continue;
        for (size_t way = 0; way < pass->ways; way++, count++)
            sum += xb_tb_transfer_rate(pass->pairs[pair].test, way);
    }
    return count > 0 ? sum / (double)count : NAN;
}

static void write_averages(const struct pass *pass)
{
    const struct xb_tb *tb = pass->tb;

    xb_sink_line(tb->sink, "%25s  CPU->CPU  CPU->GPU  GPU->CPU  GPU->GPU", "");
    xb_tb_put(tb, "Averages (During %s):", pass->ways == 1 ? "UniDir" : " BiDir");
    for (int kinds = 0; kinds < 4; kinds++)
        xb_tb_put(tb, "%s", xb_tb_figure(average(pass, kinds / 2, kinds % 2), 10, 2).text);
    xb_tb_end_line(tb);
}

static void write_heading(const struct pass *pass)
{
    const struct xb_tb *tb = pass->tb;
    const bool remote_read = xb_tb_is(tb->result, "remote_read", "on");
    const char *corner = remote_read ? "SRC\\EXE+DST" : "SRC+EXE\\DST";

    xb_sink_line(tb->sink, "%sdirectional copy peak bandwidth GB/s [%s] (GPU-Executor: %s)",
                 pass->ways == 1 ? "Uni" : "Bi",
                 remote_read ? "Remote read / Local write" : "Local read / Remote write",
                 xb_tb_is(tb->result, "dma", "on") ? "DMA" : "GFX");
    xb_tb_put(tb, "%12s%s", pass->ways == 1 ? corner : "SRC\\DST", tb->csv ? "," : "");
    for (int to = 0; to < pass->devices; to++)
        put_cell(pass, to, name_of(pass, to).text);
    xb_tb_end_line(tb);
}

static void write_pass(const struct xb_tb *tb, size_t ways)
{
    const int nodes = xb_tb_nodes(tb->result);
    const int devices = nodes + xb_tb_gpus(tb->result);
    const int figures = tb->result->display.show_iterations ? FIGURES : 1;
    struct pass pass = {tb, nodes, devices, ways,
                        calloc((size_t)devices * (size_t)devices + 1, sizeof *pass.pairs)};

    if (!pass.pairs) {
        tb->sink->out_of_memory = true;
        return;
    }
    find_pairs(&pass);
    write_heading(&pass);
    for (int from = 0; from < devices; from++) {
        if (from > 0 && (from == nodes || ways == 2))
            xb_tb_end_line(tb);
        for (size_t way = 0; way < ways; way++)
            for (int figure = 0; figure < figures; figure++)
                write_row(&pass, from, way, (enum figure)figure);
        if (ways == 2)
            write_row(&pass, from, BOTH, MEAN);
    }
    if (!tb->csv)
        write_averages(&pass);
    xb_tb_end_line(tb);
    free(pass.pairs);
}

void xb_tb_p2p(const struct xb_tb *tb)
{
    xb_sink_line(tb->sink, "Bytes Per Direction%c%" PRIu64, xb_tb_separator(tb),
                 xb_tb_first_transfer(tb->result)->bytes);
    if (!xb_tb_is(tb->result, "mode", "two_way"))
        write_pass(tb, 1);
    if (!xb_tb_is(tb->result, "mode", "one_way"))
        write_pass(tb, 2);
}
