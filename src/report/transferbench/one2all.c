/* The tables of one2all: one for each size and route, with a row for each subset of peers. */
#include <inttypes.h>
#include <string.h>

#include "report/transferbench/layouts.h"

#define PEER_COLUMNS 13

static struct xb_name endpoint_name(const struct xb_memory *endpoints, uint32_t count, bool on_peer)
{
    struct xb_name name = {"N"};

    if (count > 0 && on_peer)
        xb_format(name.text, sizeof name.text, "%c*", xb_tb_letter(endpoints->kind));
    else if (count > 0)
        xb_format(name.text, sizeof name.text, "%c%d", xb_tb_letter(endpoints->kind),
                  endpoints->index);
    return name;
}

/* "G0 -> G0 -> G*" */
static struct xb_name route_name(const struct xb_transfer *transfer, bool inward)
{
    struct xb_name name;

    xb_format(name.text, sizeof name.text, "%s -> %s -> %s",
              endpoint_name(transfer->sources, transfer->source_count, inward).text,
              xb_executor_name(transfer->executor).text,
              endpoint_name(transfer->destinations, transfer->destination_count, !inward).text);
    return name;
}

/* A transfer with no memory on its peer belongs to the GPU in whose column its cell stands. */
static bool has_peer(const struct xb_test_result *test, size_t index, bool inward, int gpu)
{
    const struct xb_transfer *transfer = &test->transfers[index].transfer;
    const struct xb_name column =
        xb_executor_name((struct xb_executor){XB_EXECUTOR_GPU, gpu, XB_NO_SUB_INDEX});

    if (inward ? transfer->source_count > 0 : transfer->destination_count > 0)
        return (inward ? transfer->sources : transfer->destinations)->index == gpu;
    for (size_t c = 0; c < test->cell_count; c++)
        if (test->cells[c].transfer == (int)index &&
            strcmp(test->cells[c].column, column.text) == 0)
            return true;
    return false;
}

static void write_heading(const struct xb_tb *tb, const char *route, int root)
{
    const int gpus = xb_tb_gpus(tb->result);

    xb_sink_line(tb->sink, "Executing (%s)", route);
    for (int gpu = 0; gpu < gpus; gpu++)
        if (gpu != root)
            xb_sink_print(tb->sink, "   GPU %-3d  %c", gpu, xb_tb_separator(tb));
    xb_sink_put(tb->sink, "\n");
    if (!tb->csv)
        xb_tb_rule(tb, '-', PEER_COLUMNS * (size_t)XB_GREATER(gpus - 1, 0));
}

static void write_row(const struct xb_tb *tb, const struct xb_test_result *test, bool inward)
{
    const struct xb_transfer *first = &test->transfers[0].transfer;

    for (int gpu = 0, gpus = xb_tb_gpus(tb->result); gpu < gpus; gpu++) {
        size_t t = 0;

        if (gpu == first->executor.index)
            continue;
        while (t < test->transfer_count && !has_peer(test, t, inward, gpu))
            t++;
        xb_sink_print(
            tb->sink, "  %8s  %c",
            t < test->transfer_count ? xb_tb_figure(xb_tb_transfer_rate(test, t), 8, 3).text : "",
            xb_tb_separator(tb));
    }
    xb_sink_print(tb->sink, " %zu %u", test->transfer_count, first->sub_executors);
    for (size_t t = 0; t < test->transfer_count; t++)
        xb_sink_print(tb->sink, " (%s)",
                      xb_tb_route(&test->transfers[t].transfer, " ", "", &tb->sink->arena));
    xb_sink_put(tb->sink, "\n");
}

void xb_tb_one2all(const struct xb_tb *tb)
{
    const bool inward = xb_tb_is(tb->result, "direction", "from_peers");
    struct xb_name last_route = {""};
    uint64_t last_bytes = 0;

    for (size_t t = 0; t < tb->result->test_count; t++) {
        const struct xb_test_result *test = &tb->result->tests[t];

        if (test->transfer_count == 0)
            continue;

        const struct xb_transfer *first = &test->transfers[0].transfer;
        const struct xb_name route = route_name(first, inward);

        if (first->bytes != last_bytes)
            xb_sink_line(tb->sink, "Bytes to transfer: %" PRIu64, first->bytes);
        if (first->bytes != last_bytes || strcmp(route.text, last_route.text) != 0)
            write_heading(tb, route.text, first->executor.index);
        write_row(tb, test, inward);
        last_route = route;
        last_bytes = first->bytes;
    }
}
