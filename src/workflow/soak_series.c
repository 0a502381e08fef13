#include "workflow/soak_series.h"

#include <math.h>

static const double DRIFT_FRACTION = 0.05;
static const double DIP_FRACTION = 0.20;

enum { FEWEST_FOR_DRIFT = 8, FEWEST_FOR_DIP = 4 };

static void absorb(struct xb_soak_bucket *into, const struct xb_soak_bucket *later, bool is_latency)
{
    if (into->rounds == 0) {
        *into = *later;
        return;
    }
    into->to_s = later->to_s;
    into->rounds += later->rounds;
    into->failures += later->failures;
    if (later->measured == 0)
        return;

    const bool is_first = into->measured == 0;

    if (is_first || (is_latency ? later->highest > into->highest : later->lowest < into->lowest))
        into->worst_at_s = later->worst_at_s;
    into->measured += later->measured;
    into->mean = is_first ? later->mean
                          : into->mean + (later->mean - into->mean) * (double)later->measured /
                                             (double)into->measured;
    into->lowest = fmin(into->lowest, later->lowest);
    into->highest = fmax(into->highest, later->highest);
}

static void merge_neighbours(struct xb_soak_series *series)
{
    series->bucket_count /= 2;
    for (size_t b = 0; b < series->bucket_count; b++) {
        series->buckets[b] = series->buckets[2 * b];
        absorb(&series->buckets[b], &series->buckets[2 * b + 1], series->is_latency);
    }
}

void xb_soak_add(struct xb_soak_series *series, double from_s, double to_s, double figure,
                 bool failed)
{
    const struct xb_soak_bucket one = {
        .from_s = from_s,
        .to_s = to_s,
        .rounds = 1,
        .failures = failed,
        .measured = isnan(figure) ? 0U : 1U,
        .lowest = figure,
        .mean = figure,
        .highest = figure,
        .worst_at_s = isnan(figure) ? NAN : to_s,
    };
    struct xb_soak_bucket *buckets = series->buckets;
    const size_t count = series->bucket_count;

    absorb(&series->whole, &one, series->is_latency);
    /* Every bucket but the last holds as many rounds as the first. */
    if (count > 0 && buckets[count - 1].rounds < buckets[0].rounds) {
        absorb(&buckets[count - 1], &one, series->is_latency);
        return;
    }
    if (count == XB_SOAK_BUCKETS)
        merge_neighbours(series);
    buckets[series->bucket_count++] = one;
}

/* The mean of some buckets, and the range of their means. */
static struct xb_soak_bucket stretch(const struct xb_soak_bucket *buckets, size_t count)
{
    struct xb_soak_bucket all = {0};

    for (size_t b = 0; b < count; b++) {
        struct xb_soak_bucket level = buckets[b];

        level.lowest = level.highest = level.mean;
        absorb(&all, &level, false);
    }
    return all;
}

/* Where the ranges of the two ends overlap, a difference of their means may be only noise. */
static void note_drift(const struct xb_soak_series *series, struct xb_notes *notes)
{
    const size_t quarter = series->bucket_count / 4;
    const struct xb_soak_bucket first = stretch(series->buckets, quarter);
    const struct xb_soak_bucket last =
        stretch(series->buckets + series->bucket_count - quarter, quarter);
    const double change = last.mean / first.mean - 1;

    if (fabs(change) > DRIFT_FRACTION &&
        (last.highest < first.lowest || last.lowest > first.highest))
        xb_note(notes, "the %s drifted %s by %.0f%% from the soak's first quarter to its last",
                series->is_latency ? "latency" : "rate", change < 0 ? "down" : "up",
                fabs(change) * 100);
}

static void note_dip(const struct xb_soak_series *series, struct xb_notes *notes)
{
    const struct xb_soak_bucket *whole = &series->whole;
    const double fraction =
        series->is_latency ? whole->highest / whole->mean - 1 : 1 - whole->lowest / whole->mean;

    if (fraction > DIP_FRACTION)
        xb_note(notes, "the %s %.0f%% %s its mean in the round that ended at %.1f s",
                series->is_latency ? "latency rose" : "rate dipped", fraction * 100,
                series->is_latency ? "above" : "below", whole->worst_at_s);
}

void xb_soak_add_notes(const struct xb_soak_series *series, struct xb_notes *notes)
{
    if (series->bucket_count >= FEWEST_FOR_DRIFT)
        note_drift(series, notes);
    if (series->whole.measured >= FEWEST_FOR_DIP)
        note_dip(series, notes);
}
