/* The matrix of the four latency presets. GPUs are numbered through the ranks. */
#include "base/stride.h"
#include "report/transferbench/layouts.h"

#define NS_PER_US 1e3

struct gpu {
    int rank;
    int index;
};

/* What became of the ping-pong between two GPUs. It is zeroed if there was none. */
struct pair {
    bool failed;
    double us;
};

/* A step of a ring, between two GPUs' numbers. */
struct hop {
    size_t ping;
    size_t pong;
    bool starts_ring;
};

struct matrix {
    const struct xb_tb *tb;
    struct gpu *gpus;
    size_t count;
    size_t *first;      /* the number of each rank's first GPU, and then `count` */
    struct pair *pairs; /* a row for each ping */
    /* Ring after ring. A hop that cannot run has no transfer, so the parameters give these. */
    struct hop *hops;
    size_t hop_count;
    size_t ring_count;
    size_t ring_size;
};

static bool has_rings(const struct xb_result *result)
{
    return xb_tb_is_run_of(result, "ring_latency");
}

static struct xb_name name_of(const struct xb_tb *tb, struct gpu gpu)
{
    struct xb_name name;

    if (xb_has_ranks(tb->result->machine))
        xb_format(name.text, sizeof name.text, "R%d GPU %02d", gpu.rank, gpu.index);
    else
        xb_format(name.text, sizeof name.text, "GPU %02d", gpu.index);
    return name;
}

/* The GPU's number in the matrix, or the matrix's count if it is not there. */
static size_t number_of(const struct matrix *matrix, int rank, int index)
{
    if (rank >= xb_tb_ranks(matrix->tb->result) || index < 0 ||
        matrix->first[rank] + (size_t)index >= matrix->first[rank + 1])
        return matrix->count;
    return matrix->first[rank] + (size_t)index;
}

static struct pair *pair_at(const struct matrix *matrix, size_t ping, size_t pong)
{
    return &matrix->pairs[ping * matrix->count + pong];
}

static void add_pair(const struct matrix *matrix, const struct xb_test_result *test,
                     const struct xb_transfer_result *row)
{
    const struct xb_transfer *transfer = &row->transfer;

    if (transfer->op != XB_OP_PINGPONG)
        return;

    const size_t ping = number_of(matrix, transfer->ranks.executor, transfer->executor.index);
    const size_t pong = number_of(matrix, xb_rank_of_partner(transfer),
                                  transfer->options.pingpong.partner.executor.index);

    if (ping < matrix->count && pong < matrix->count)
        *pair_at(matrix, ping, pong) = (struct pair){
            test->outcome == XB_OUTCOME_FAILED,
            test->outcome == XB_OUTCOME_OK ? xb_latency_ns(row, XB_MEAN) / NS_PER_US : 0};
}

/* Rings that span the ranks are one test. Otherwise each rank has a test, with rings of its own. */
static bool has_rings_of_each_rank(const struct xb_result *result)
{
    size_t tests = 0;

    for (size_t t = 0; t < result->test_count; t++)
        tests += result->tests[t].retest_of == 0;
    return tests > 1;
}

/* Adds the rings of `count` GPUs from number `first` on, unless they do not divide into rings. */
static void add_rings(struct matrix *matrix, size_t first, size_t count)
{
    const struct xb_result *result = matrix->tb->result;
    const long long given = xb_tb_number(result, "ring_size");
    const size_t size = given > 0 ? (size_t)given : count;
    int *order = xb_arena_alloc(&matrix->tb->sink->arena, count, sizeof *order);

    if (count == 0 || count % size != 0 || !order)
        return;
    xb_order_by_stride(order, (int)count, xb_tb_number(result, "stride"));
    for (size_t p = 0; p < count; p++)
        matrix->hops[matrix->hop_count++] =
            (struct hop){first + (size_t)order[p],
                         first + (size_t)order[p / size * size + (p + 1) % size], p % size == 0};
    matrix->ring_count += count / size;
    matrix->ring_size = XB_GREATER(matrix->ring_size, size);
}

/* False if memory ran out. */
static bool fill(struct matrix *matrix)
{
    const struct xb_result *result = matrix->tb->result;
    struct xb_arena *arena = &matrix->tb->sink->arena;
    const int ranks = xb_tb_ranks(result);

    matrix->gpus = xb_arena_alloc(arena, (size_t)ranks * XB_MAX_GPUS, sizeof *matrix->gpus);
    matrix->first = xb_arena_alloc(arena, (size_t)ranks + 1, sizeof *matrix->first);
    for (int rank = 0; !arena->failed && rank < ranks; rank++) {
        for (int g = 0; g < XB_LESSER(xb_tb_gpus_of_rank(result, rank), XB_MAX_GPUS); g++)
            matrix->gpus[matrix->count++] = (struct gpu){rank, g};
        matrix->first[rank + 1] = matrix->count;
    }
    matrix->pairs = xb_arena_alloc(arena, matrix->count * matrix->count, sizeof *matrix->pairs);
    matrix->hops = xb_arena_alloc(arena, matrix->count, sizeof *matrix->hops);
    if (arena->failed)
        return false;
    for (size_t t = 0; t < result->test_count; t++)
        for (size_t r = 0; r < result->tests[t].transfer_count; r++)
            add_pair(matrix, &result->tests[t], &result->tests[t].transfers[r]);
    if (!has_rings(result))
        return true;
    if (has_rings_of_each_rank(result))
        for (int rank = 0; rank < ranks; rank++)
            add_rings(matrix, matrix->first[rank], matrix->first[rank + 1] - matrix->first[rank]);
    else
        add_rings(matrix, 0, matrix->count);
    return !arena->failed;
}

static bool is_unmeasured_across_ranks(const struct matrix *matrix, size_t ping, size_t pong)
{
    const struct pair *pair = pair_at(matrix, ping, pong);

    return matrix->gpus[ping].rank != matrix->gpus[pong].rank && !pair->failed && !(pair->us > 0);
}

/* A run that was cut short has N/A for other reasons. */
static void warn_of_unmeasured(const struct matrix *matrix)
{
    const struct xb_result *result = matrix->tb->result;
    size_t count = 0;

    for (size_t h = 0; h < matrix->hop_count; h++)
        count += is_unmeasured_across_ranks(matrix, matrix->hops[h].ping, matrix->hops[h].pong);
    for (size_t ping = 0; !has_rings(result) && ping < matrix->count; ping++)
        for (size_t pong = 0; pong < matrix->count; pong++)
            count += is_unmeasured_across_ranks(matrix, ping, pong);
    if (count > 0 && result->outcome != XB_OUTCOME_INTERRUPTED && !result->out_of_time)
        xb_sink_line(matrix->tb->sink, "[WARN] %zu cross-rank pair(s) are shown as N/A", count);
}

static void write_rings(const struct matrix *matrix)
{
    const struct xb_tb *tb = matrix->tb;
    const long long stride = xb_tb_number(tb->result, "stride");
    int rings = 0;

    xb_sink_print(tb->sink, "%zu parallel ring%s of %zu", matrix->ring_count,
                  xb_plural(matrix->ring_count), matrix->ring_size);
    if (stride != 1)
        xb_sink_print(tb->sink, " (stride %lld)", stride);
    xb_sink_put(tb->sink, ", each GPU pinging its neighbor");
    for (const struct hop *hop = matrix->hops; hop < matrix->hops + matrix->hop_count; hop++) {
        if (hop->starts_ring) {
            xb_sink_put(tb->sink, "\n");
            xb_sink_print(tb->sink, "Ring %02d: %s", rings++,
                          name_of(tb, matrix->gpus[hop->ping]).text);
        }
        xb_sink_print(tb->sink, " -> %s", name_of(tb, matrix->gpus[hop->pong]).text);
    }
    xb_sink_put(tb->sink, "\n");
}

static void write_title(const struct matrix *matrix)
{
    const struct xb_tb *tb = matrix->tb;
    const struct xb_result *result = tb->result;

    xb_sink_put(tb->sink, "Pingpong round-trip latency per lap (us), ");
    if (has_rings(result))
        write_rings(matrix);
    else if (xb_tb_is_run_of(result, "p2p_latency"))
        xb_sink_line(tb->sink, "each pair run by itself");
    else if (xb_tb_is_run_of(result, "one2all_latency"))
        xb_sink_line(tb->sink, "each PING executor run against all PONG executors in parallel");
    else
        xb_sink_line(tb->sink, "all pairs run in parallel");
    xb_sink_line(tb->sink, "[%lld laps] [%s memory flags] [%s]", xb_tb_number(result, "laps"),
                 xb_tb_memory_words(result),
                 xb_tb_is(result, "remote_read", "on") ? "local write / remote poll"
                                                       : "remote write / local poll");
}

static void write_matrix(const struct matrix *matrix)
{
    const struct xb_tb *tb = matrix->tb;
    const int width = xb_has_ranks(tb->result->machine) ? 12 : 10;
    const char s = xb_tb_separator(tb);

    xb_sink_print(tb->sink, "%*s", width, "PING\\PONG");
    for (size_t pong = 0; pong < matrix->count; pong++)
        xb_sink_print(tb->sink, "%c%*s", s, width, name_of(tb, matrix->gpus[pong]).text);
    xb_sink_put(tb->sink, "\n");
    for (size_t ping = 0; ping < matrix->count; ping++) {
        xb_sink_print(tb->sink, "%*s", width, name_of(tb, matrix->gpus[ping]).text);
        for (size_t pong = 0; pong < matrix->count; pong++) {
            const struct pair pair = *pair_at(matrix, ping, pong);

            xb_sink_print(tb->sink, "%c%*s", s, width,
                          pair.failed ? "FAIL" : xb_tb_figure(xb_known(pair.us), 0, 3).text);
        }
        xb_sink_put(tb->sink, "\n");
    }
}

struct extreme {
    double us;
    size_t ping;
    size_t pong;
};

static void write_extreme(const struct matrix *matrix, const char *which, struct extreme extreme)
{
    xb_sink_line(matrix->tb->sink, "%s latency: %8.3f us (PING %s, PONG %s)", which, extreme.us,
                 name_of(matrix->tb, matrix->gpus[extreme.ping]).text,
                 name_of(matrix->tb, matrix->gpus[extreme.pong]).text);
}

/* A GPU's ping-pong with itself does not count. */
static void write_statistics(const struct matrix *matrix)
{
    struct extreme least = {.us = INFINITY};
    struct extreme greatest = {0};
    double sum = 0;
    size_t count = 0;

    for (size_t ping = 0; ping < matrix->count; ping++) {
        for (size_t pong = 0; pong < matrix->count; pong++) {
            const struct extreme pair = {pair_at(matrix, ping, pong)->us, ping, pong};

            if (ping == pong || !(pair.us > 0))
                continue;
            least = pair.us < least.us ? pair : least;
            greatest = pair.us > greatest.us ? pair : greatest;
            sum += pair.us;
            count++;
        }
    }
    if (count == 0)
        return;
    xb_sink_put(matrix->tb->sink, "\n");
    xb_sink_line(matrix->tb->sink, "Average latency: %8.3f us over %zu pairs", sum / (double)count,
                 count);
    write_extreme(matrix, "Minimum", least);
    write_extreme(matrix, "Maximum", greatest);
}

void xb_tb_latency(const struct xb_tb *tb)
{
    struct matrix matrix = {.tb = tb};

    if (!fill(&matrix))
        return;
    warn_of_unmeasured(&matrix);
    write_title(&matrix);
    write_matrix(&matrix);
    write_statistics(&matrix);
}
