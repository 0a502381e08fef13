/* What a soak keeps of each test's rounds: its figures, its failures and its notes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "workflow/soak.h"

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
        absorb(&series->buckets[b], &series->buckets[2 * b + 1], series->unit == XB_IN_NS);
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

    absorb(&series->whole, &one, series->unit == XB_IN_NS);
    /* Every bucket but the last holds as many rounds as the first. */
    if (count > 0 && buckets[count - 1].rounds < buckets[0].rounds) {
        absorb(&buckets[count - 1], &one, series->unit == XB_IN_NS);
        return;
    }
    if (count == XB_SOAK_BUCKETS)
        merge_neighbours(series);
    buckets[series->bucket_count++] = one;
}

/* Returns the mean of some buckets, and the range of their means. */
static struct xb_soak_bucket summarise(const struct xb_soak_bucket *buckets, size_t count)
{
    struct xb_soak_bucket all = {0};

    for (size_t b = 0; b < count; b++) {
        struct xb_soak_bucket level = buckets[b];

        level.lowest = level.highest = level.mean;
        absorb(&all, &level, false);
    }
    return all;
}

/* If the first and last quarters' ranges overlap, a difference in their means may be noise. */
static void note_drift(const struct xb_soak_series *series, struct xb_notes *notes)
{
    const size_t quarter = series->bucket_count / 4;
    const struct xb_soak_bucket first = summarise(series->buckets, quarter);
    const struct xb_soak_bucket last =
        summarise(series->buckets + series->bucket_count - quarter, quarter);
    const double change = last.mean / first.mean - 1;

    if (fabs(change) > DRIFT_FRACTION &&
        (last.highest < first.lowest || last.lowest > first.highest))
        xb_note(notes, "the %s drifted %s by %.0f%% from the soak's first quarter to its last",
                series->unit == XB_IN_NS ? "latency" : "rate", change < 0 ? "down" : "up",
                fabs(change) * 100);
}

static void note_dip(const struct xb_soak_series *series, struct xb_notes *notes)
{
    const struct xb_soak_bucket *whole = &series->whole;
    const double fraction = series->unit == XB_IN_NS ? whole->highest / whole->mean - 1
                                                     : 1 - whole->lowest / whole->mean;

    if (fraction > DIP_FRACTION)
        xb_note(notes, "the %s %.0f%% %s its mean in the round that ended at %.1f s",
                series->unit == XB_IN_NS ? "latency rose" : "rate dipped", fraction * 100,
                series->unit == XB_IN_NS ? "above" : "below", whole->worst_at_s);
}

void xb_soak_add_notes(const struct xb_soak_series *series, struct xb_notes *notes)
{
    if (series->bucket_count >= FEWEST_FOR_DRIFT)
        note_drift(series, notes);
    if (series->whole.measured >= FEWEST_FOR_DIP)
        note_dip(series, notes);
}

/* Notes that differ only in their figures are of one kind, so a long soak cannot pile them up. */
static bool begins_alike(const char *kept, const char *note)
{
    static const char figures[] = "0123456789.";

    for (;; kept++, note++) {
        kept += strspn(kept, figures);
        note += strspn(note, figures);
        if (*note == '\0' || *kept != *note)
            return *note == '\0';
    }
}

static void fold_note(struct xb_notes *notes, const char *note, uint64_t round)
{
    for (size_t n = 0; n < notes->count; n++)
        if (begins_alike(notes->items[n], note))
            return;
    xb_note(notes, "%s (in round %" PRIu64 ")", note, round);
}

static void fold_failure(struct xb_test_result *row, const struct xb_test_result *failed,
                         struct xb_soak_failure when, struct xb_arena *arena)
{
    if (row->soak->first_failure.round == 0)
        row->soak->first_failure = when;
    else
        xb_note(&row->notes, "it first failed %s", row->reason ? row->reason : "earlier");
    row->outcome = XB_OUTCOME_FAILED;
    row->error = failed->error;
    row->reason = xb_arena_printf(arena, "in round %" PRIu64 ", at %.1f s: %s", when.round,
                                  when.at_s, failed->reason);
    for (size_t t = 0; t < XB_LESSER(row->transfer_count, failed->transfer_count); t++) {
        row->transfers[t].verdict = failed->transfers[t].verdict;
        row->transfers[t].mismatch = failed->transfers[t].mismatch;
    }
}

void xb_soak_fold(struct xb_test_result *row, const struct xb_test_result *test,
                  struct xb_soak_failure when, struct xb_arena *arena)
{
    const bool is_graver = test->error == XB_ERROR_MISMATCH && row->error != XB_ERROR_MISMATCH;

    if (test->outcome == XB_OUTCOME_FAILED && (row->soak->first_failure.round == 0 || is_graver))
        fold_failure(row, test, when, arena);
    for (size_t n = 0; row != test && n < test->notes.count; n++)
        fold_note(&row->notes, test->notes.items[n], when.round);
}
