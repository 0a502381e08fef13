/* The table of hbm: each GPU's rates under the kernel settings that suit it best. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/transferbench/table.h"

enum figure { HIGHEST, MEAN, LOWEST, FIGURES };
enum column { RANK, GPU, RATES, EXTRAS = RATES + FIGURES, COLUMNS = EXTRAS + 4 };

/* The kernel settings of a test. */
struct shape {
    long long blocks;
    long long threads;
    long long unroll;
    long long element_bytes;
};

static int setting_of(const struct xb_tb *tb, const struct xb_test_result *test, const char *key)
{
    return (int)strtol(xb_tb_test_setting(tb->result, test, key).text, NULL, 10);
}

static struct shape shape_of(const struct xb_tb *tb, const struct xb_test_result *test)
{
    return (struct shape){test->transfers[0].transfer.sub_executors,
                          setting_of(tb, test, "gpu_block_size"),
                          setting_of(tb, test, "gpu_unroll"),
                          (long long)setting_of(tb, test, "gpu_word_size") * XB_WORD_BYTES};
}

/* In this table alone, TransferBench's average is the mean of the iterations' rates. */
static struct xb_summary with_mean_of_rates(const struct xb_measure *measure)
{
    struct xb_summary rates = measure->gb_per_s;
    double sum = 0;

    for (size_t s = 0; s < measure->sample_count; s++)
        sum += (double)measure->bytes / measure->samples_ns[s];
    if (measure->sample_count > 0)
        rates.mean = sum / (double)measure->sample_count;
    return rates;
}

/* The rates by the kernel's own clock, or with `kernel_clock` off by the runtime's events. */
static struct xb_summary rates_of(const struct xb_tb *tb, const struct xb_test_result *test)
{
    const struct xb_measure *measure = xb_busy_measure(&test->transfers[0]);
    struct xb_summary rates = {0};

    if (test->outcome == XB_OUTCOME_OK && xb_tb_is(tb->result, "kernel_clock", "on"))
        rates = with_mean_of_rates(measure);
    else if (test->outcome == XB_OUTCOME_OK && test->executor_count > 0)
        rates = xb_rates_of(measure->bytes, &test->executors[0].event_ns);
    return xb_summary_or_nan(&rates);
}

static double figure_of(struct xb_summary rates, enum figure figure)
{
    return (const double[]){rates.max, rates.mean, rates.min}[figure];
}

static double merit_of(const struct xb_tb *tb, const struct xb_test_result *test)
{
    const struct xb_summary rates = rates_of(tb, test);

    if (xb_tb_is(tb->result, "statistic", "median"))
        return rates.median;
    if (xb_tb_is(tb->result, "statistic", "max"))
        return rates.max;
    return xb_tb_is(tb->result, "statistic", "mean") ? rates.mean : rates.min;
}

static void write_detail(const struct xb_tb *tb, const struct xb_test_result *test)
{
    const struct xb_transfer *transfer = &test->transfers[0].transfer;
    const struct shape shape = shape_of(tb, test);
    const double step_bytes = (double)shape.blocks * (double)shape.threads * (double)shape.unroll *
                              (double)shape.element_bytes;

    xb_sink_print(tb->sink, "GPU %02d | %3lld | %4lld | %2lld | %2lld | %10" PRIu64 " | %s",
                  transfer->executor.index, shape.blocks, shape.threads, shape.unroll,
                  shape.element_bytes, transfer->bytes,
                  xb_tb_figure(ceil((double)transfer->bytes / step_bytes), 5, 0).text);
    for (int figure = 0; figure < FIGURES; figure++)
        xb_sink_print(tb->sink, " | %s",
                      xb_tb_figure(figure_of(rates_of(tb, test), (enum figure)figure), 8, 3).text);
    xb_sink_put(tb->sink, "\n");
}

static void write_details(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;

    xb_sink_line(tb->sink, "GPU ## | #SE | BKSZ | UR | EB | TOTALBYTES | #STEP | MAX GB/s | "
                           "AVG GB/s | MIN GB/s");
    for (int rank = 0; rank < xb_tb_ranks(result); rank++) {
        if (xb_has_ranks(result->machine))
            xb_tb_rank_heading(tb, rank);
        for (size_t t = 0; t < result->test_count; t++)
            if (xb_tb_rank_of(result, &result->tests[t]) == rank)
                write_detail(tb, &result->tests[t]);
    }
}

/* A dot stands for each count of blocks and of threads on each GPU of the first rank. */
static void write_progress(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;
    const struct xb_transfer *first = xb_tb_first_transfer(result);
    size_t of_first_gpu = 0;
    size_t dots = 0;
    struct shape lead = {0};

    for (const struct xb_test_result *test = result->tests;
         test < result->tests + result->test_count; test++) {
        if (xb_tb_rank_of(result, test) != first->ranks.executor)
            continue;

        const struct shape shape = shape_of(tb, test);
        const struct xb_name temporal = xb_tb_test_setting(result, test, "gpu_temporal");

        lead = lead.blocks > 0 ? lead : shape;
        of_first_gpu += test->transfers[0].transfer.executor.index == first->executor.index;
        dots += shape.unroll == lead.unroll && shape.element_bytes == lead.element_bytes &&
                (temporal.text[0] == '0' || xb_tb_is(result, "non_temporal", "loads"));
    }
    xb_sink_print(tb->sink,
                  "Testing on at least %" PRIu64 " bytes (%zu configs per GPU): ", first->bytes,
                  of_first_gpu);
    xb_sink_repeat(tb->sink, '.', dots);
    xb_sink_put(tb->sink, "\n");
}

/* Fills `best` by rank and then by GPU, and returns how many GPUs have a test. */
static size_t find_best(const struct xb_tb *tb, const struct xb_test_result **best)
{
    const struct xb_result *result = tb->result;
    size_t count = 0;

    for (const struct xb_test_result *test = result->tests;
         test < result->tests + result->test_count; test++) {
        const int rank = xb_tb_rank_of(result, test);
        const int gpu = rank >= 0 ? test->transfers[0].transfer.executor.index : -1;

        if (gpu < 0 || gpu >= XB_MAX_GPUS)
            continue;

        const struct xb_test_result **held = &best[(size_t)rank * XB_MAX_GPUS + (size_t)gpu];

        count += !*held;
        if (!*held || isnan(merit_of(tb, *held)) || merit_of(tb, test) > merit_of(tb, *held))
            *held = test;
    }
    return count;
}

static void set_row(struct xb_tb_table *table, size_t row, const struct xb_test_result *test)
{
    const struct xb_transfer *transfer = &test->transfers[0].transfer;
    const struct xb_summary rates = rates_of(table->tb, test);
    const struct shape shape = shape_of(table->tb, test);
    const long long extras[] = {shape.blocks, shape.threads, shape.unroll, shape.element_bytes};

    xb_tb_set(table, row, RANK, " %d ", transfer->ranks.executor);
    xb_tb_set(table, row, GPU, " %d ", transfer->executor.index);
    for (size_t figure = 0; figure < FIGURES; figure++)
        xb_tb_set(table, row, RATES + figure, " %s ",
                  xb_tb_figure(figure_of(rates, (enum figure)figure), 8, 2).text);
    for (size_t column = EXTRAS; column < table->columns; column++)
        xb_tb_set_figure(table, row, column,
                         rates.count > 0 ? (double)extras[column - EXTRAS] : NAN, 0);
}

void xb_tb_hbm(const struct xb_tb *tb)
{
    static const char *const titles[COLUMNS] = {"Rank",         "GPU",          "MaxBw (GB/s)",
                                                "AvgBw (GB/s)", "MinBw (GB/s)", "#SE",
                                                "Blocksize",    "Unroll",       "EBytes"};
    const size_t places = (size_t)xb_tb_ranks(tb->result) * XB_MAX_GPUS;
    const struct xb_test_result **best = (const struct xb_test_result **)xb_arena_alloc(
        &tb->sink->arena, places, sizeof(struct xb_test_result *));

    if (!best)
        return;
    (tb->result->display.show_details ? write_details : write_progress)(tb);

    struct xb_tb_table table = xb_tb_table(
        tb, 1 + find_best(tb, best), xb_tb_is(tb->result, "show_extra", "on") ? COLUMNS : EXTRAS);

    xb_tb_set_titles(&table, titles);
    xb_tb_frame(&table);
    xb_tb_bar_before(&table, RATES);
    xb_tb_bar_before(&table, EXTRAS);
    for (size_t place = 0, row = 1; place < places; place++) {
        if (place % XB_MAX_GPUS == 0)
            xb_tb_rule_above(&table, row);
        if (best[place])
            set_row(&table, row++, best[place]);
    }
    xb_tb_write_table(&table);
}
