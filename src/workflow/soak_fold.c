#include "workflow/soak_fold.h"

#include <inttypes.h>
#include <string.h>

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
