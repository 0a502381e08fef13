/* One GPU, the root, and each subset of the others: a test a subset, and a transfer a peer. */
#include <inttypes.h>

#include "base/number.h"
#include "plan/generators/gpu/routes.h"
#include "plan/generators/inputs.h"
#include "plan/generators/test_builder.h"
#include "plan/size_sweep.h"

enum { LABEL_BYTES = 320 }; /* room for the names of 63 peers */

struct subsets {
    int root;
    int peers;
    int fewest; /* peers in a subset */
    int most;
    uint32_t blocks;
    struct xb_route_patterns routes;
};

/* The subsets of one size and route. */
struct series {
    const struct xb_route_pattern *route;
    uint64_t bytes;    /* 0: the `size` setting */
    const char *title; /* what it does */
    bool titled;       /* its rows need the title, to differ from another series' */
};

static xb_status read_inputs(const struct xb_test_builder *builder, struct subsets *subsets,
                             xb_error *error)
{
    const struct xb_scope *scope = builder->scope;
    int64_t root;
    int64_t fewest;
    int64_t most = XB_MAX_GPUS;

    XB_TRY(xb_input_integer(scope, "gpu", 0, XB_MAX_GPUS - 1, &root, error));
    XB_TRY(xb_input_integer(scope, "min_peers", 1, XB_MAX_GPUS - 1, &fewest, error));
    if (!xb_input_is(scope, "max_peers", "all"))
        XB_TRY(xb_input_integer(scope, "max_peers", 1, INT32_MAX, &most, error));
    if (fewest > most)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "min_peers (%" PRId64 ") is above max_peers (%" PRId64 ")", fewest, most);
    subsets->root = (int)root;
    subsets->peers = builder->gpus - 1;
    subsets->fewest = (int)fewest;
    subsets->most = (int)XB_LESSER(most, subsets->peers);
    XB_TRY(xb_input_count(scope, "sub_executors", &subsets->blocks, error));
    return xb_route_patterns_read(scope, &subsets->routes, error);
}

/* Counted, not listed: 63 peers have more subsets than could ever be gone through. */
static xb_status check_count(const struct xb_test_builder *builder, const struct subsets *subsets,
                             xb_error *error)
{
    const uint64_t sizes = builder->settings->size == 0 ? xb_sweep_count(builder->settings) : 1;
    double combinations = 1;
    double transfers = 0;

    for (int count = 1; count <= subsets->most; count++) {
        combinations = combinations * (subsets->peers - count + 1) / count;
        if (count >= subsets->fewest)
            transfers += combinations * count;
    }
    if (transfers * (double)sizes * (double)subsets->routes.count <= XB_MAX_PLAN_TRANSFERS)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT,
                 "the subsets of %d to %d of %d peers make more than the %d transfers that a plan "
                 "can have",
                 subsets->fewest, subsets->most, subsets->peers, XB_MAX_PLAN_TRANSFERS);
    xb_error_hint(error, "narrow min_peers and max_peers, as in max_peers=2, or lower "
                         "NUM_GPU_DEVICES");
    return XB_ERROR_INPUT;
}

/* The next larger number with as many bits set. */
static uint64_t next_subset(uint64_t members)
{
    const uint64_t carried = members + (members & -members);

    return carried | (members ^ carried) >> __builtin_ctzll(members) >> 2;
}

/* Bit b of a subset stands for the b-th GPU other than the root. */
static int first_peer(const struct subsets *subsets, uint64_t members)
{
    const int bit = __builtin_ctzll(members);

    return bit < subsets->root ? bit : bit + 1;
}

static xb_status add_subset(struct xb_test_builder *builder, const struct subsets *subsets,
                            const struct series *series, uint64_t members, xb_error *error)
{
    const unsigned count = (unsigned)__builtin_popcountll(members);
    char name[2 * LABEL_BYTES];
    char group[LABEL_BYTES];
    size_t length = strlen(xb_format(name, sizeof name, "%s:", series->title));
    const size_t untitled = series->titled ? 0 : length + 1;

    xb_format(group, sizeof group, "%s: %u peer%s", series->title, count, xb_plural(count));
    for (uint64_t rest = members; rest; rest &= rest - 1)
        length += strlen(
            xb_format(name + length, sizeof name - length, " G%d", first_peer(subsets, rest)));
    for (uint64_t rest = members; rest; rest &= rest - 1) {
        const int peer = first_peer(subsets, rest);
        struct xb_transfer transfer =
            xb_route_transfer(series->route, subsets->root, peer, subsets->blocks);

        transfer.bytes = series->bytes;
        transfer.cell = xb_make_cell(builder, "subsets", name + untitled,
                                     xb_executor_name(xb_gpu_executor(false, peer)).text, group);
        xb_add_transfer(builder, &transfer);
    }
    return xb_commit_test(builder, name, error);
}

static xb_status add_series(struct xb_test_builder *builder, const struct subsets *subsets,
                            const struct series *series, xb_error *error)
{
    for (int count = subsets->fewest; count <= subsets->most; count++)
        for (uint64_t members = (UINT64_C(1) << count) - 1; members >> subsets->peers == 0;
             members = next_subset(members))
            XB_TRY(add_subset(builder, subsets, series, members, error));
    return XB_OK;
}

static xb_status add_size(struct xb_test_builder *builder, const struct subsets *subsets,
                          uint64_t bytes, xb_error *error)
{
    struct series series = {.bytes = bytes, .titled = bytes > 0 || subsets->routes.count > 1};
    struct xb_text title = {0};
    xb_status status = XB_OK;

    for (size_t r = 0; r < subsets->routes.count && status == XB_OK; r++) {
        series.route = &subsets->routes.items[r];
        xb_text_clear(&title);
        if (bytes > 0)
            xb_text_printf(&title, "%s ", xb_size_token(bytes).text);
        xb_route_print(&title, series.route, subsets->root);
        series.title = xb_text_string(&title);
        if (title.failed)
            status = XB_OUT_OF_MEMORY(error);
        else
            status = add_series(builder, subsets, &series, error);
    }
    xb_text_free(&title);
    return status;
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *settings = builder->settings;
    struct subsets subsets;

    XB_TRY(read_inputs(builder, &subsets, error));

    const int needed = XB_GREATER(subsets.root, subsets.fewest) + 1;

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, "one GPU and its peers", needed, error);
    XB_TRY(check_count(builder, &subsets, error));
    if (settings->size > 0)
        return add_size(builder, &subsets, 0, error);
    for (uint64_t bytes = xb_sweep_first(settings); bytes <= xb_sweep_last(settings);
         bytes = xb_sweep_next(settings, bytes))
        XB_TRY(add_size(builder, &subsets, bytes, error));
    return XB_OK;
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_subsets_generator = {"subsets", generate};
