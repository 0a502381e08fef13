/*
 * The table and the closing lines of nccl-tests, for a result's collectives. A row has an
 * out-of-place test and the in-place one that follows it, each by its slowest member.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/ranks.h"
#include "report/format.h"

enum { OUT_OF_PLACE, IN_PLACE, PLACES };

/* What the closing lines say. */
struct sums {
    uint64_t wrong_words;
    double bus_gb_per_s;
    size_t figures;
};

static const struct xb_collective_options *options_of(const struct xb_transfer_result *member)
{
    return &member->transfer.options.collective;
}

static bool is_member(const struct xb_transfer_result *row)
{
    return row->transfer.op == XB_OP_COLLECTIVE;
}

static const char *program_name(const struct xb_transfer_result *member)
{
    static const char *const names[XB_COLLECTIVES] = {
        [XB_ALL_REDUCE] = "all_reduce_perf",         [XB_ALL_GATHER] = "all_gather_perf",
        [XB_REDUCE_SCATTER] = "reduce_scatter_perf", [XB_BROADCAST] = "broadcast_perf",
        [XB_ALL_TO_ALL] = "alltoall_perf",
    };

    return names[member ? options_of(member)->operation : XB_ALL_REDUCE];
}

static void write_devices(struct xb_sink *sink, const struct xb_machine *machine,
                          const struct xb_test_result *test)
{
    int members = 0;

    xb_sink_line(sink, "# Using devices");
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t].transfer;

        if (is_member(&test->transfers[t]))
            xb_sink_line(sink, "#  Rank %2d Group %2" PRId64 " on %10s device %2d", members++,
                         transfer->options.collective.group,
                         xb_host_of(machine, transfer->ranks.executor), transfer->executor.index);
    }
}

/* A reason is not repeated for the tests that follow. */
static void write_reasons(struct xb_sink *sink, const struct xb_result *result)
{
    const char *previous = "";

    for (size_t t = 0; t < result->test_count; t++) {
        const char *reason = result->tests[t].reason;

        if (!reason || strcmp(reason, previous) == 0)
            continue;
        xb_sink_line(sink, "# Test %zu %s: %s", t + 1, xb_outcome_name(result->tests[t].outcome),
                     reason);
        previous = reason;
    }
}

static void write_headings(struct xb_sink *sink)
{
    xb_sink_line(sink, "#");
    xb_sink_line(sink, "# %50s%23s%31s%10s", "", "out-of-place", "in-place", "");
    xb_sink_line(sink, "#       size         count      type   redop    root"
                       "     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong ");
    xb_sink_line(sink, "#        (B)    (elements)                          "
                       "     (us)  (GB/s)  (GB/s)             (us)  (GB/s)  (GB/s)         ");
}

/* A figure gives up its decimals, and then its last digits, before it outgrows its column. */
static void put_figure(struct xb_text *line, double figure, int width)
{
    char text[64] = "N/A";

    for (int decimals = 2; isfinite(figure) && decimals >= 0; decimals--)
        if (strlen(xb_format(text, sizeof text, "%.*f", decimals, figure)) <= (size_t)width)
            break;
    if (strlen(text) > (size_t)width)
        xb_format(text, sizeof text, "%.*e", width - 6, figure);
    xb_text_printf(line, "  %*s", width, text);
}

/* `test` is NULL if the size was not run in this place. */
static void put_place(struct xb_text *line, const struct xb_test_result *test, struct sums *sums)
{
    const struct xb_transfer_result *slowest = test ? xb_slowest_member(test) : NULL;
    const double bus = slowest ? xb_measure_rate(&slowest->measure, XB_MEDIAN) : NAN;
    uint64_t wrong_words = 0;
    bool was_checked = false;

    for (size_t t = 0; test && t < test->transfer_count; t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        was_checked |= is_member(row) && row->verdict != XB_NOT_CHECKED;
        wrong_words += is_member(row) && row->verdict == XB_WRONG ? row->mismatch.wrong_words : 0;
    }
    put_figure(line, slowest ? xb_latency_ns(slowest, XB_MEDIAN) / 1000 : NAN, 7);
    put_figure(line, slowest ? xb_algorithm_gb_per_s(slowest, XB_MEDIAN) : NAN, 6);
    put_figure(line, bus, 6);
    if (was_checked)
        xb_text_printf(line, "  %6g", (double)wrong_words);
    else
        put_figure(line, NAN, 6);
    sums->wrong_words += wrong_words;
    if (isfinite(bus)) {
        sums->bus_gb_per_s += bus;
        sums->figures++;
    }
}

static uint64_t count_in_group(const struct xb_test_result *test,
                               const struct xb_transfer_result *member)
{
    uint64_t count = 0;

    for (size_t t = 0; t < test->transfer_count; t++)
        count += is_member(&test->transfers[t]) &&
                 options_of(&test->transfers[t])->group == options_of(member)->group;
    return XB_GREATER(count, 1);
}

static void write_row(struct xb_sink *sink, const struct xb_test_result *const tests[PLACES],
                      struct sums *sums)
{
    const struct xb_test_result *test = tests[OUT_OF_PLACE] ? tests[OUT_OF_PLACE] : tests[IN_PLACE];
    const struct xb_transfer_result *member = xb_slowest_member(test);
    const int64_t operation = options_of(member)->operation;
    const struct xb_collective_class *class = xb_collective_class(operation);
    const uint64_t bytes = member->transfer.bytes;
    struct xb_text line = {0};

    xb_text_printf(&line, "%12" PRIu64 "  %12" PRIu64 "  %8s  %6s  %6d", bytes,
                   bytes / XB_WORD_BYTES / (class->has_parts ? count_in_group(test, member) : 1),
                   "float", class->reduces ? "sum" : "none", operation == XB_BROADCAST ? 0 : -1);
    for (int place = 0; place < PLACES; place++)
        put_place(&line, tests[place], sums);
    xb_sink_line(sink, "%s", xb_text_string(&line));
    xb_sink_release(sink, &line);
}

static bool share_a_row(const struct xb_transfer_result *a, const struct xb_transfer_result *b)
{
    return b && !options_of(a)->in_place && options_of(b)->in_place &&
           options_of(a)->operation == options_of(b)->operation &&
           a->transfer.bytes == b->transfer.bytes;
}

static void write_rows(struct xb_sink *sink, const struct xb_result *result, struct sums *sums)
{
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];
        const struct xb_transfer_result *member = xb_slowest_member(test);
        const struct xb_test_result *tests[PLACES] = {0};

        if (!member)
            continue;
        tests[options_of(member)->in_place] = test;
        if (t + 1 < result->test_count && share_a_row(member, xb_slowest_member(test + 1)))
            tests[IN_PLACE] = &result->tests[++t];
        write_row(sink, tests, sums);
    }
}

/* Scripts pass a cluster on these two lines alone, so a run that lacks a figure has a mean of 0. */
static void write_closing(struct xb_sink *sink, const struct xb_result *result, struct sums sums)
{
    bool is_whole = sums.figures > 0 && !result->cut_short;
    bool has_limits = false;

    for (size_t t = 0; t < result->test_count; t++) {
        is_whole &= result->tests[t].outcome != XB_OUTCOME_SKIPPED &&
                    !xb_failed_outright(&result->tests[t]);
        has_limits |= result->tests[t].has_limits;
    }

    const char *if_sound = has_limits ? "OK" : "";

    xb_sink_line(sink, "# Out of bounds values : %" PRIu64 " %s", sums.wrong_words,
                 is_whole ? "OK" : "FAILED");
    xb_sink_line(sink, "# Avg bus bandwidth    : %g %s",
                 is_whole ? sums.bus_gb_per_s / (double)sums.figures : 0,
                 is_whole && result->outcome == XB_OUTCOME_OK ? if_sound : "FAILED");
    xb_sink_line(sink, "#");
}

static void write_all(struct xb_report *report, const struct xb_result *result)
{
    struct xb_sink *sink = &report->sink;
    const struct xb_transfer_result *member = NULL;
    struct sums sums = {0};
    size_t first = 0;

    while (first < result->test_count && !(member = xb_slowest_member(&result->tests[first])))
        first++;
    xb_sink_line(sink, "# xferbench %s%s", result->version,
                 xb_result_is_simulated(result) ? ", on simulated GPUs" : "");
    xb_sink_line(sink, "# Collective test starting: %s", program_name(member));
    xb_sink_line(sink, "#");
    if (member)
        write_devices(sink, result->machine, &result->tests[first]);
    write_reasons(sink, result);
    write_headings(sink);
    write_rows(sink, result, &sums);
    write_closing(sink, result, sums);
    xb_sink_line(sink, "# Collective test concluded: %s", program_name(member));
}

const struct xb_format xb_nccl_tests_format = {
    .name = "nccl-tests", .comment_start = "# ", .end = write_all};
