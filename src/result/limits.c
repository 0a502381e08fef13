#include "result/limits.h"

#include "base/number.h"
#include "machine/peaks.h"
#include "result/distribution.h"

struct misses {
    size_t count;
    char first[160];
};

XB_PRINTF(2, 3) static void miss(struct misses *misses, const char *format, ...)
{
    va_list args;

    if (misses->count++ > 0)
        return;
    va_start(args, format);
    xb_vformat(misses->first, sizeof misses->first, format, args);
    va_end(args);
}

static struct xb_number_text rounded(double figure)
{
    return xb_real_token(round(figure * 1e4) / 1e4);
}

static void judge_rate(struct xb_limits limits, double rate, struct misses *misses)
{
    const bool low = rate < limits.min;

    if (isnan(rate) && xb_has_rate_limit(limits))
        miss(misses, "it has a limit, but no rate was measured");
    else if (xb_limits_missed(limits, rate))
        miss(misses, "%s GB/s is %s %s GB/s", rounded(rate).text,
             low ? "below the minimum of" : "above the maximum of",
             xb_real_token(low ? limits.min : limits.max).text);
}

static void judge_share(const struct xb_machine *machine, const struct xb_transfer_result *row,
                        struct misses *misses)
{
    const double least = row->transfer.expect.min_share_of_peak;
    const double rate = xb_measure_rate(&row->measure, XB_MEDIAN);
    const double peak = xb_transfer_peak(machine, &row->transfer);

    if (isnan(rate / peak))
        miss(misses, "it has a limit on its share of the peak, but %s",
             isnan(rate) ? "no rate was measured" : "its peak is not known");
    else if (rate > peak)
        miss(misses, "%s GB/s is above the peak of %.1f GB/s, so that is not this path's peak",
             rounded(rate).text, peak);
    else if (rate / peak < least)
        miss(misses, "%s GB/s is %.2f%% of the peak of %.1f GB/s, below the minimum of %s%%",
             rounded(rate).text, floor(1e4 * rate / peak) / 100, peak,
             xb_real_token(100 * least).text);
}

static void judge_latency(const char *statistic, double ns, double most_us, struct misses *misses)
{
    if (isnan(ns))
        miss(misses, "it has a limit, but no latency was measured");
    else if (ns / 1000 > most_us)
        miss(misses, "the %s latency of %s us is above the maximum of %s us", statistic,
             rounded(ns / 1000).text, xb_real_token(most_us).text);
}

/* NaN if there is none, or if memory ran out. */
static double p99_latency_ns(const struct xb_transfer_result *row)
{
    struct xb_distribution times;

    if (row->latency_ns.count == 0)
        return NAN;
    if (row->storage)
        return row->storage->p99_ns;
    return xb_distribute_step(row, XB_WHOLE_OPERATION, &times) ? times.p99 : NAN;
}

static const char *why_too_fast(const struct xb_transfer_result *cached)
{
    return cached->storage && cached->storage->is_blank ? "it read blank blocks"
                                                        : "a cache could serve it";
}

static struct misses misses_of(const struct xb_machine *machine,
                               const struct xb_transfer_result *row)
{
    const struct xb_limits limits = row->transfer.expect;
    struct misses misses = {0};

    if (row->cache == XB_CACHED && xb_limits_refuse_cache(&row->transfer)) {
        miss(&misses, "it has a limit, but %s", why_too_fast(row));
        return misses;
    }
    judge_rate(limits, xb_measure_rate(&row->measure, XB_MEDIAN), &misses);
    if (limits.min_share_of_peak > 0)
        judge_share(machine, row, &misses);
    if (limits.max_latency_us > 0)
        judge_latency("median", xb_latency_ns(row, XB_MEDIAN), limits.max_latency_us, &misses);
    if (limits.max_p99_latency_us > 0)
        judge_latency("p99", p99_latency_ns(row), limits.max_p99_latency_us, &misses);
    return misses;
}

bool xb_misses_a_limit(const struct xb_machine *machine, const struct xb_transfer_result *row)
{
    return misses_of(machine, row).count > 0;
}

size_t xb_count_misses(const struct xb_machine *machine, const struct xb_test_result *test,
                       enum xb_letters letters, struct xb_text *first)
{
    const double total = xb_measure_rate(&test->aggregate, XB_MEDIAN);
    struct misses of_total = {0};
    size_t count = 0;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct misses own = misses_of(machine, &test->transfers[t]);

        if (count == 0 && own.count > 0) {
            xb_print_transfer_label(first, &test->transfers[t].transfer, t, letters);
            xb_text_printf(first, ": %s", own.first);
        }
        count += own.count;
    }
    for (size_t t = 0; t < test->transfer_count && xb_has_rate_limit(test->expect_total); t++) {
        const struct xb_transfer_result *row = &test->transfers[t];

        if (count == 0 && row->storage && row->cache == XB_CACHED) {
            xb_print_transfer_label(first, &row->transfer, t, letters);
            xb_text_printf(first, ": the total has a limit, but %s", why_too_fast(row));
            return 1;
        }
    }
    judge_rate(test->expect_total, total, &of_total);
    if (count == 0 && of_total.count > 0)
        xb_text_printf(first, "%s%s", isnan(total) ? "the total: " : "the total of ",
                       of_total.first);
    return count + of_total.count;
}
