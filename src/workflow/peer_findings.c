#include <inttypes.h>

#include "workflow/peercheck.h"

bool xb_peers_lay_out(struct xb_result *result, int gpus)
{
    result->peers =
        xb_arena_alloc(&result->arena, (size_t)gpus * (size_t)gpus, sizeof *result->peers);
    for (int from = 0; result->peers && from < gpus; from++)
        for (int to = 0; to < gpus; to++)
            if (from != to)
                result->peers[result->peer_count++] = (struct xb_peer_result){
                    .from = from,
                    .to = to,
                    .outcome = XB_OUTCOME_SKIPPED,
                    .reason = "the run ended before this pair was checked",
                };
    return result->peers != NULL;
}

xb_status xb_peers_judge(struct xb_test_result *test, const struct xb_peer_finding *finding,
                         xb_error *error)
{
    struct xb_transfer_result *row = &test->transfers[0];
    const bool read = row->transfer.destination_count == 0;
    char found[64] = "but the kernel read something else";

    row->verdict = finding->wrong_words > 0 ? XB_WRONG : XB_VERIFIED;
    if (row->verdict == XB_VERIFIED)
        return XB_OK;
    row->mismatch = (struct xb_mismatch){
        .location = read ? XB_IN_SOURCE : XB_IN_DESTINATION,
        .offset_bytes = finding->first_wrong * XB_WORD_BYTES,
        .wrong_words = finding->wrong_words,
        .expected = finding->expected,
        .found = finding->found,
        .found_unknown = finding->found_unknown,
    };
    if (!finding->found_unknown)
        xb_format(found, sizeof found, "found 0x%08x%s", finding->found,
                  !read && finding->found == ~finding->expected ? " (never written)" : "");
    return XB_FAIL(
        error, XB_ERROR_MISMATCH,
        "mismatch in %s at byte offset %" PRIu64 ": expected 0x%08x, %s; %" PRIu64 " of %" PRIu64
        " words wrong",
        xb_memory_name(read ? row->transfer.sources[0] : row->transfer.destinations[0]).text,
        row->mismatch.offset_bytes, finding->expected, found, finding->wrong_words,
        row->transfer.bytes / XB_WORD_BYTES);
}

/* The verdicts of a pair's copies, or of its kernels. */
struct evidence {
    size_t verified;
    size_t wrong;
};

static enum xb_peer_path path_of(const struct xb_link *link, struct evidence copies,
                                 struct evidence kernels)
{
    /* It takes a read and a write by kernels, since a runtime stages copies without saying so. */
    if (kernels.verified == 2)
        return XB_PATH_DIRECT;
    return !link->peer_access && copies.verified > 0 && copies.wrong == 0 ? XB_PATH_STAGED
                                                                          : XB_PATH_UNKNOWN;
}

void xb_peers_sum_up(struct xb_result *result, struct xb_peer_result *pair, size_t first_test,
                     bool complete)
{
    struct evidence copies = {0};
    struct evidence kernels = {0};
    const struct xb_test_result *failed = NULL;

    for (size_t t = first_test; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];
        const struct xb_transfer_result *row = test->transfer_count > 0 ? test->transfers : NULL;

        if (test->outcome == XB_OUTCOME_FAILED && !failed)
            failed = test;
        if (!row || row->verdict == XB_NOT_CHECKED)
            continue;

        struct evidence *evidence =
            xb_executor_has(row->transfer.executor.kind, XB_CAP_DMA) ? &copies : &kernels;

        evidence->verified += row->verdict == XB_VERIFIED;
        evidence->wrong += row->verdict == XB_WRONG;
        if (pair->verdict != XB_WRONG)
            pair->verdict = row->verdict;
    }
    pair->path = path_of(&result->machine->gpus.links[pair->from][pair->to], copies, kernels);
    if (failed) {
        pair->outcome = XB_OUTCOME_FAILED;
        pair->reason = xb_arena_printf(&result->arena, "%s: %s", failed->name, failed->reason);
    } else if (complete && pair->path != XB_PATH_UNKNOWN) {
        pair->outcome = XB_OUTCOME_OK;
        pair->reason = NULL;
    } else if (complete) {
        pair->reason = result->tests[first_test].reason;
    }
}
