/* Telling a real change from noise. docs/compare.md gives the evidence for each constant. */
#include "analysis/compare/compare.h"

/* How far a healthy machine's medians move from run to run. */
#define DEVICE_NOISE 0.005
#define PEER_NOISE 0.03
#define HOST_NOISE 0.12
#define LATENCY_NOISE 0.20

/* A pass this short is mostly start-up, so its rate moves as a latency does. */
#define SHORT_PASS_NS 20e3

/*
 * Other work on a CPU's core or caches can halve its speed for a whole run, while the samples of
 * that run scatter by only a few percent. A latency suffers more, as it multiplies when its data is
 * evicted from a cache.
 */
#define SLOWDOWN_PER_SCATTER 8
#define MAX_RATE_SLOWDOWN 0.5
#define MAX_LATENCY_SLOWDOWN 0.9

/* Beyond these, a CPU may have been taken away during every sample, for any length of time. */
#define MAX_SCATTER 0.25
#define FEWEST_SAMPLES 5

/* A pass this many times the median shows that a CPU was taken away, so a lower bound holds. */
#define STALL 2
#define MAX_SCATTER_WITH_STALL 0.05

/* A collective's call is mostly latency for longer, since it waits for every member in turn. */
#define SHORT_CALL_NS 200e3

bool xb_is_compared_by_latency(const struct xb_transfer *transfer)
{
    return xb_op_class(transfer->op)->has_latency && transfer->op != XB_OP_COLLECTIVE;
}

struct xb_summary xb_figure_of(const struct xb_transfer_result *row)
{
    struct xb_summary latency = row->latency_ns;

    if (xb_computes(row->transfer.op, &row->transfer.options))
        return row->gflop_per_s;
    if (!xb_is_compared_by_latency(&row->transfer))
        return row->measure.gb_per_s;
    latency.interval = row->measure.ns.interval;
    latency.spread = row->measure.ns.spread;
    latency.count = latency.count > 0 ? row->measure.ns.count : 0;
    return latency;
}

/* Only a GPU works through a transfer without help from the host's CPUs. */
static bool is_driven_by_host(enum xb_executor_kind kind)
{
    return !xb_executor_on(kind, XB_DEVICE_GPU) || xb_executor_has(kind, XB_CAP_NETWORK);
}

static double floor_of(const struct xb_transfer_result *row)
{
    const struct xb_transfer *transfer = &row->transfer;
    double noise = DEVICE_NOISE;

    if (transfer->op == XB_OP_COLLECTIVE)
        return row->latency_ns.median < SHORT_CALL_NS ? LATENCY_NOISE : PEER_NOISE;
    if (xb_op_class(transfer->op)->has_latency || row->measure.ns.median < SHORT_PASS_NS)
        return LATENCY_NOISE;
    if (is_driven_by_host(transfer->executor.kind) || xb_moves_blocks(transfer->op))
        return HOST_NOISE;
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (!xb_memory_stays_on_gpu(memory.kind))
            return HOST_NOISE;
        if (memory.index != transfer->executor.index || xb_is_accessed_remotely(transfer, endpoint))
            noise = fmax(noise, PEER_NOISE);
    }
    return noise;
}

static bool needs_a_cpu(const struct xb_transfer *transfer)
{
    return is_driven_by_host(transfer->executor.kind) || xb_has_cpu_partner(transfer) ||
           transfer->op == XB_OP_PIN || transfer->op == XB_OP_LAUNCH ||
           xb_moves_blocks(transfer->op);
}

void xb_noise_include(struct xb_noise *noise, const struct xb_transfer_result *row)
{
    noise->floor = fmax(noise->floor, floor_of(row));
    noise->depends_on_host_load |= needs_a_cpu(&row->transfer);
}

/* The distance from the median to `bound`, as a fraction of the median. */
static double distance_to(const struct xb_summary *figure, double bound)
{
    return fabs(bound - figure->median) / figure->median;
}

/*
 * How far the true median may lie towards `bound`, which is the least or the greatest sample. Too
 * few samples have no interval, and that sample stands in. It also limits the interval, so that one
 * slow pass cannot suggest that the true figure is faster.
 */
static double uncertainty_towards(const struct xb_summary *figure, double bound)
{
    return fmax(0, fmin(figure->interval, distance_to(figure, bound)));
}

static double best_of(const struct xb_summary *figure, bool is_rate)
{
    return is_rate ? figure->max : figure->min;
}

/* How widely the samples scatter, by two measures that a few stalled passes do not raise. */
static double scatter_of(const struct xb_summary *figure, bool is_rate)
{
    if (figure->count < FEWEST_SAMPLES)
        return INFINITY;
    return fmax(fmin(figure->spread, (figure->max - figure->min) / figure->median),
                uncertainty_towards(figure, best_of(figure, is_rate)));
}

double xb_latency_scatter(const struct xb_result *result)
{
    double scatter = 0;

    for (size_t t = 0; t < result->test_count; t++) {
        for (size_t r = 0; r < result->tests[t].transfer_count; r++) {
            const struct xb_transfer_result *row = &result->tests[t].transfers[r];
            const struct xb_summary figure = xb_figure_of(row);

            if (needs_a_cpu(&row->transfer) && xb_op_class(row->transfer.op)->has_latency &&
                figure.count >= FEWEST_SAMPLES && figure.median > 0)
                scatter = fmax(scatter, scatter_of(&figure, false));
        }
    }
    return scatter;
}

/*
 * Whether other work on the host could explain a loss. Load only ever slows a transfer. So a sample
 * far faster than the median shows that load set the median, and a sample at the old speed shows
 * that the path can still reach that speed.
 */
static bool load_explains(const struct xb_change *change, const struct xb_summary *after,
                          double latency_scatter)
{
    const bool is_rate = xb_is_rate(change->quantity);
    const double best = best_of(after, is_rate);
    const double gain = best / change->sides[XB_OLD].median - 1;
    const double scatter = fmax(scatter_of(after, is_rate), is_rate ? 0 : latency_scatter);
    const bool stalled =
        is_rate ? STALL * after->min < after->median : after->max > STALL * after->median;

    return scatter > (stalled ? MAX_SCATTER_WITH_STALL : MAX_SCATTER) ||
           distance_to(after, best) > MAX_SCATTER || (is_rate ? -gain : gain) < change->noise;
}

static void widen_by_scatter(struct xb_change *change, const struct xb_summary *before,
                             const struct xb_summary *after, double latency_scatter)
{
    const bool is_rate = xb_is_rate(change->quantity);
    const double own = fmax(scatter_of(before, is_rate), scatter_of(after, is_rate));
    const double scatter = is_rate ? own : fmax(own, latency_scatter);
    const double speed = 1 - fmin(SLOWDOWN_PER_SCATTER * scatter,
                                  is_rate ? MAX_RATE_SLOWDOWN : MAX_LATENCY_SLOWDOWN);

    change->low = (1 + change->low) * speed - 1;
    change->high = (1 + change->high) / speed - 1;
}

static enum xb_trend trend_of(const struct xb_change *change, double threshold)
{
    const bool is_rate = xb_is_rate(change->quantity);
    const double loss = xb_loss_of(change);

    if (is_rate ? change->high < 0 : change->low > 0)
        return loss > threshold ? XB_TREND_REGRESSED : XB_TREND_WORSE;
    if (loss > threshold)
        return XB_TREND_CANNOT_TELL;
    return (is_rate ? change->low > 0 : change->high < 0) ? XB_TREND_BETTER : XB_TREND_SAME;
}

/* Of two independent uncertainties. hypot would tie the packages to glibc 2.35; RHEL 9 has 2.34. */
static double combined(double first, double second)
{
    return sqrt(first * first + second * second);
}

void xb_judge_change(const struct xb_comparison *comparison, struct xb_noise noise,
                     const struct xb_summary *before, const struct xb_summary *after,
                     struct xb_change *change)
{
    const double ratio = after->median / before->median;
    const double down =
        combined(uncertainty_towards(before, before->max), uncertainty_towards(after, after->min));
    const double up =
        combined(uncertainty_towards(before, before->min), uncertainty_towards(after, after->max));

    change->noise = comparison->noise > 0 ? comparison->noise : noise.floor;
    change->sides[XB_OLD].median = before->median;
    change->sides[XB_NEW].median = after->median;
    change->change = ratio - 1;
    change->low = fmax(-1, change->change - combined(change->noise, ratio * down));
    change->high = change->change + combined(change->noise, ratio * up);
    if (noise.depends_on_host_load && comparison->noise == 0)
        widen_by_scatter(change, before, after, comparison->latency_scatter);
    if (noise.has_more_traffic ||
        (noise.depends_on_host_load && load_explains(change, after, comparison->latency_scatter))) {
        if (xb_is_rate(change->quantity))
            change->high = fmax(change->high, 0);
        else
            change->low = fmin(change->low, 0);
    }
    change->trend = trend_of(change, comparison->threshold);
}
