/* The peer check's pairs as a matrix. */
#include "report/common/figures.h"
#include "report/text/text.h"

enum mark { DIRECT, STAGED, WRONG, FAILED, UNKNOWN, MARKS };

static const struct {
    const char *word;
    const char *meaning;
} marks[MARKS] = {
    [DIRECT] = {"direct", "a kernel read and wrote the peer's memory"},
    [STAGED] = {"staged", "there is no peer access, and copies arrive through the host"},
    [WRONG] = {"WRONG", "the wrong bytes arrived"},
    [FAILED] = {"FAILED", "a call did not do what it should"},
    [UNKNOWN] = {"?", "not checked"},
};

static enum mark mark_of(const struct xb_peer_result *pair)
{
    if (pair->outcome == XB_OUTCOME_FAILED)
        return pair->verdict == XB_WRONG ? WRONG : FAILED;
    if (pair->outcome != XB_OUTCOME_OK)
        return UNKNOWN;
    return pair->path == XB_PATH_DIRECT ? DIRECT : STAGED;
}

/* The last pair is from the last GPU. */
static int gpu_count(const struct xb_result *result)
{
    return result->peers[result->peer_count - 1].from + 1;
}

static void add_pair(struct xb_table *table, const void *subject, int from, int to)
{
    const struct xb_result *result = subject;
    const int place = from * (gpu_count(result) - 1) + to - (to > from);

    xb_table_cell(table, "%s", from == to ? "-" : marks[mark_of(&result->peers[place])].word);
}

void xb_text_peers(struct xb_sink *sink, const struct xb_result *result)
{
    struct xb_table table = {.sink = sink, .borders = result->display.show_borders};
    bool used[MARKS] = {false};

    if (result->peer_count == 0)
        return;
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "Peer access%s, from each row's GPU", xb_simulation_mark(result));
    xb_table_matrix(&table, "GPU", gpu_count(result), add_pair, result);
    for (size_t p = 0; p < result->peer_count; p++)
        used[mark_of(&result->peers[p])] = true;
    for (size_t m = 0; m < MARKS; m++)
        if (used[m])
            xb_sink_line(sink, "  %s: %s.", marks[m].word, marks[m].meaning);
}
