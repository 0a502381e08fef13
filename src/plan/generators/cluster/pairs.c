/* Every ordered pair of the ranks' ports, in rounds in which no rank is in two pairs of ranks. */
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/contention.h"
#include "plan/generators/inputs.h"
#include "plan/generators/rounds.h"

enum { LABEL_BYTES = 96, WITHIN_RANKS = -1 };

/* Of two ports, which sends. */
enum direction { OUT, BACK, BOTH_WAYS };

struct pairs {
    struct xb_test_builder *builder;
    struct xb_cluster cluster;
    bool ranks_at_once;
    bool as_list;
    int at_once; /* pairs of ports, in each pair of ranks */
    int widest;  /* the most ports of a rank */
    /* Where the walk is. */
    int round;
    int step;  /* of the round: it decides which port meets which */
    int batch; /* of the step */
    enum direction direction;
    int tests; /* of the round so far */
};

static void add_copy(const struct pairs *pairs, const struct xb_cluster_device *from,
                     const struct xb_cluster_device *to)
{
    const bool two_way = pairs->direction == BOTH_WAYS;
    struct xb_transfer copy = xb_cluster_transfer(&pairs->cluster, from, to);
    char row[LABEL_BYTES];

    xb_format(row, sizeof row, "%s -> %s%s", from->label.text, to->label.text,
              two_way ? ", both ways" : "");
    copy.cell = pairs->as_list ? xb_make_cell(pairs->builder, "list", row, "",
                                              two_way ? "Both ways" : "One way")
                               : xb_make_cell(pairs->builder, two_way ? "two_way" : "one_way",
                                              from->label.text, to->label.text, NULL);
    xb_add_transfer(pairs->builder, &copy);
}

/* This turn's pairs between two ranks, or within one. No port is in two of them. */
static void add_rank_pair(const struct pairs *pairs, int rank, int peer)
{
    const struct xb_cluster *cluster = &pairs->cluster;
    int seen = 0;

    for (int own = 0; own < xb_cluster_devices_on(cluster, rank); own++) {
        const int other = rank == peer ? xb_round_partner(pairs->widest, pairs->step, own)
                                       : (own + pairs->step) % pairs->widest;

        if (other >= xb_cluster_devices_on(cluster, peer) || (rank == peer && other <= own) ||
            seen++ / pairs->at_once != pairs->batch)
            continue;

        const struct xb_cluster_device *near = &cluster->devices[cluster->first[rank] + own];
        const struct xb_cluster_device *far = &cluster->devices[cluster->first[peer] + other];

        if (pairs->direction != BACK && xb_cluster_joins(cluster, near, far))
            add_copy(pairs, near, far);
        if (pairs->direction != OUT && xb_cluster_joins(cluster, near, far))
            add_copy(pairs, far, near);
    }
}

static xb_status end_test(struct pairs *pairs, xb_error *error)
{
    const char *pass = pairs->direction == BOTH_WAYS ? ", both ways" : "";
    char name[LABEL_BYTES];

    if (pairs->builder->transfers.count == 0)
        return XB_OK;
    pairs->tests++;
    if (pairs->round == WITHIN_RANKS)
        xb_format(name, sizeof name, "within ranks, step %d%s", pairs->tests, pass);
    else
        xb_format(name, sizeof name, "round %d, step %d%s", pairs->round + 1, pairs->tests, pass);
    return xb_commit_test(pairs->builder, name, error);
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
    const int steps = pairs->round == WITHIN_RANKS ? xb_round_count(pairs->widest) : pairs->widest;

    pairs->tests = 0;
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

static xb_status read_inputs(struct pairs *pairs, xb_error *error)
{
    static const char *const layouts[] = {"matrix", "list", NULL};
    const struct xb_scope *scope = pairs->builder->scope;
    int64_t at_once = INT16_MAX;
    int layout;

    XB_TRY(xb_cluster_read(pairs->builder, &pairs->cluster, error));
    XB_TRY(xb_input_switch(scope, "ranks_at_once", &pairs->ranks_at_once, error));
    XB_TRY(xb_input_choice(scope, "layout", layouts, &layout, error));
    if (!xb_input_is(scope, "devices_at_once", "all"))
        XB_TRY(xb_input_integer(scope, "devices_at_once", 1, INT16_MAX, &at_once, error));
    pairs->as_list = layout == 1;
    pairs->at_once = (int)at_once;
    for (int rank = 0; rank < pairs->cluster.rank_count; rank++)
        pairs->widest = XB_GREATER(pairs->widest, xb_cluster_devices_on(&pairs->cluster, rank));
    return xb_refuse_size_sweep(pairs->builder, error);
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    enum { BOTH, ONE_WAY, TWO_WAY };
    static const char *const modes[] = {"both", "one_way", "two_way", NULL};
    static const char *const views[] = {"one_way", "two_way", "list"};
    struct pairs pairs = {.builder = builder};
    int mode;

    XB_TRY(read_inputs(&pairs, error));
    XB_TRY(xb_input_choice(builder->scope, "mode", modes, &mode, error));

    const char *shortage = xb_cluster_shortage(builder, &pairs.cluster, 2);

    if (shortage)
        return xb_commit_unavailable(builder, "pairs", shortage, error);
    for (size_t v = 0; v < XB_COUNT(views); v++)
        xb_cluster_title(builder, &pairs.cluster, views[v]);
    builder->test_template.partial = true;
    if (mode != TWO_WAY)
        XB_TRY(add_pass(&pairs, OUT, BACK, error));
    if (mode == ONE_WAY)
        return XB_OK;
    XB_TRY(xb_saturate_later_tests(builder, error));
    return add_pass(&pairs, BOTH_WAYS, BOTH_WAYS, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_cluster_pairs_generator = {"cluster_pairs", generate};
