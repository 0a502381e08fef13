/*
 * A copy between every ordered pair of the ranks' devices. The ranks meet in rounds of disjoint
 * pairs. Each step of a round pairs the devices of two ranks differently, and a step is cut into
 * batches of `at_once` pairs of devices. With `local`, a rank meets itself one way as it would meet
 * another: each device sends to one and receives from one, which in the first step is itself.
 */
#include "plan/generators/cluster/cluster.h"

enum { WITHIN_RANKS = -1, ALL_AT_ONCE = INT16_MAX };

/* Which of two devices sends. */
enum direction { OUT, BACK, BOTH_WAYS };

struct pairs {
    struct xb_test_builder *builder;
    struct xb_cluster cluster;
    bool ranks_at_once;
    bool as_list;
    bool local;
    int at_once; /* pairs of devices, in each pair of ranks */
    enum xb_passes passes;
    int widest; /* the most devices that any rank has */

    /* The test that is being made. */
    int round;
    int step;
    int batch;
    enum direction direction;
    int tests; /* how many this round has so far */
};

static const struct xb_generator_input inputs[] = {
    {"ranks_at_once", XB_INPUT_SWITCH, XB_INTO(struct pairs, ranks_at_once)},
    {"layout", XB_INPUT_CHOICE, XB_INTO(struct pairs, as_list),
     XB_ROW_WORDS({"matrix", false}, {"list", true})},
    {"devices_at_once", XB_INPUT_INTEGER, XB_INTO(struct pairs, at_once), .min = 1,
     .max = INT16_MAX, XB_ROW_WORDS({"all", ALL_AT_ONCE}, {"0", ALL_AT_ONCE})},
    {"local", XB_INPUT_SWITCH, XB_INTO(struct pairs, local), .is_optional = true},
    {"mode", XB_INPUT_CHOICE, XB_INTO(struct pairs, passes), .words = xb_pass_words},
    {0},
};

static void add_copy(const struct pairs *pairs, const struct xb_cluster_device *from,
                     const struct xb_cluster_device *to)
{
    struct xb_test_builder *builder = pairs->builder;
    const bool two_way = pairs->direction == BOTH_WAYS;
    struct xb_transfer copy = xb_cluster_transfer(&pairs->cluster, from, to);

    if (pairs->as_list)
        copy.cell = xb_make_cell(builder, "list",
                                 XB_LABEL(builder, "%s -> %s%s", from->label.text, to->label.text,
                                          two_way ? ", both ways" : ""),
                                 "", two_way ? "Both ways" : "One way");
    else
        copy.cell = xb_make_cell(builder, two_way ? "two_way" : "one_way", from->label.text,
                                 to->label.text, NULL);
    xb_add_transfer(builder, &copy);
}

/* Whether a step pairs off the devices of one rank, rather than shifting them against others. */
static bool pairs_off(const struct pairs *pairs)
{
    return pairs->round == WITHIN_RANKS && (!pairs->local || pairs->direction == BOTH_WAYS);
}

/* Adds this batch's pairs between two ranks, or within one rank. */
static void add_rank_pair(const struct pairs *pairs, int rank, int peer)
{
    const struct xb_cluster *cluster = &pairs->cluster;
    int seen = 0;

    for (int own = 0; own < xb_cluster_devices_on(cluster, rank); own++) {
        const int other = pairs_off(pairs) ? xb_round_partner(pairs->widest, pairs->step, own)
                                           : (own + pairs->step) % pairs->widest;

        if (other >= xb_cluster_devices_on(cluster, peer) || (pairs_off(pairs) && other <= own) ||
            seen++ / pairs->at_once != pairs->batch)
            continue;

        const struct xb_cluster_device *here = &cluster->devices[cluster->first[rank] + own];
        const struct xb_cluster_device *there = &cluster->devices[cluster->first[peer] + other];

        if (pairs->direction != BACK && xb_cluster_joins(cluster, here, there))
            add_copy(pairs, here, there);
        if (pairs->direction != OUT && xb_cluster_joins(cluster, here, there))
            add_copy(pairs, there, here);
    }
}

static xb_status end_test(struct pairs *pairs, xb_error *error)
{
    const char *pass = pairs->direction == BOTH_WAYS ? ", both ways" : "";
    struct xb_test_builder *builder = pairs->builder;

    if (builder->transfers.count == 0)
        return XB_OK;

    const char *round = pairs->round == WITHIN_RANKS
                            ? "within ranks"
                            : XB_LABEL(builder, "round %d", pairs->round + 1);

    pairs->tests++;
    return xb_commit_test(builder, XB_LABEL(builder, "%s, step %d%s", round, pairs->tests, pass),
                          error);
}

static xb_status add_batch(struct pairs *pairs, xb_error *error)
{
    const int ranks = pairs->cluster.rank_count;
    const bool is_within = pairs->round == WITHIN_RANKS;

    for (int rank = 0; rank < ranks; rank++) {
        const int peer = is_within ? rank : xb_round_partner(ranks, pairs->round, rank);

        if (is_within || peer > rank)
            add_rank_pair(pairs, rank, peer);
        if (!pairs->ranks_at_once)
            XB_TRY(end_test(pairs, error));
    }
    return end_test(pairs, error);
}

static xb_status add_round(struct pairs *pairs, enum direction first, enum direction last,
                           xb_error *error)
{
    pairs->tests = 0;
    pairs->direction = first;

    const int steps = pairs_off(pairs) ? xb_round_count(pairs->widest) : pairs->widest;

    /* The shifts within a rank reach every ordered pair, so none is run back. */
    if (pairs->round == WITHIN_RANKS && !pairs_off(pairs))
        last = first;
    for (pairs->step = 0; pairs->step < steps; pairs->step++)
        for (pairs->batch = 0; pairs->batch * pairs->at_once < pairs->widest; pairs->batch++)
            for (pairs->direction = first; pairs->direction <= last; pairs->direction++)
                XB_TRY(add_batch(pairs, error));
    return XB_OK;
}

static xb_status add_pass(struct pairs *pairs, enum direction first, enum direction last,
                          xb_error *error)
{
    const int rounds = xb_round_count(pairs->cluster.rank_count);

    for (pairs->round = WITHIN_RANKS; pairs->round < rounds; pairs->round++)
        XB_TRY(add_round(pairs, first, last, error));
    return XB_OK;
}

static void even_out_batches(struct pairs *pairs)
{
    if (!xb_dialect_of(pairs->builder->settings)->needs_even_batches ||
        !pairs->cluster.lists_nics || pairs->at_once == ALL_AT_ONCE ||
        pairs->widest % pairs->at_once == 0)
        return;
    xb_note(&pairs->builder->plan->notes,
            "NIC_PARALLEL_LEVEL is read as 1, since %d does not divide a rank's %d NIC%s",
            pairs->at_once, pairs->widest, xb_plural((unsigned)pairs->widest));
    pairs->at_once = 1;
}

static bool has_a_pair(const struct xb_cluster *cluster)
{
    for (int a = 0; a < cluster->device_count; a++)
        for (int b = 0; b < a; b++)
            if (xb_cluster_joins(cluster, &cluster->devices[a], &cluster->devices[b]))
                return true;
    return false;
}

xb_status xb_generate_cluster_pairs(struct xb_test_builder *builder, xb_error *error)
{
    static const char *const views[] = {"one_way", "two_way", "list"};
    struct pairs pairs = {.builder = builder};

    XB_TRY(xb_cluster_read(builder, &pairs.cluster, error));
    XB_TRY(xb_read_inputs(builder, inputs, &pairs, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));
    for (int rank = 0; rank < pairs.cluster.rank_count; rank++)
        pairs.widest = XB_GREATER(pairs.widest, xb_cluster_devices_on(&pairs.cluster, rank));

    const int needed = pairs.local && pairs.passes != XB_TWO_WAY ? 1 : 2;
    const char *shortage = xb_cluster_shortage(builder, &pairs.cluster, needed);

    if (!shortage && needed > 1 && !has_a_pair(&pairs.cluster))
        shortage = "no two NICs are on one fabric";
    if (shortage)
        return xb_commit_unavailable(builder, "pairs", shortage, error);
    even_out_batches(&pairs);
    for (size_t v = 0; v < XB_COUNT(views); v++)
        xb_cluster_title(builder, &pairs.cluster, views[v]);
    builder->test_template.partial = true;
    if (pairs.passes != XB_TWO_WAY)
        XB_TRY(add_pass(&pairs, OUT, BACK, error));
    if (pairs.passes == XB_ONE_WAY)
        return XB_OK;
    XB_TRY(xb_saturate_later_tests(builder, error));
    return add_pass(&pairs, BOTH_WAYS, BOTH_WAYS, error);
}
