/* One GPU, the root, and each subset of the others: a test a subset, and a transfer a peer. */
#include "plan/generators/inputs.h"

enum { NAME_BYTES = 640 }; /* room for a title and the names of 63 peers */

enum work { WRITE, COPY, LETTERS };

/* A kind of transfer between the root and any one peer. */
struct route {
    enum xb_memory_kind source; /* or XB_NO_MEMORY */
    enum xb_executor_kind executor;
    enum xb_memory_kind destination;
};

struct subsets {
    int root;
    int fewest; /* peers in a subset */
    int most;
    uint32_t blocks;
    enum work work;

    /* Which of these are inputs depends on the work. */
    enum xb_memory_kind memory;
    bool dma;
    bool peer_executes;
    struct xb_kind_list sources;
    struct xb_kind_list executors;
    struct xb_kind_list destinations;
    bool inward; /* the peer holds the source, and the root the destination */

    int peers;
    struct route routes[XB_EXECUTOR_KINDS * (XB_MEMORY_KINDS + 1) * (XB_MEMORY_KINDS + 1)];
    size_t route_count;
};

static const struct xb_generator_input inputs[] = {
    {"gpu", XB_INPUT_INTEGER, XB_INTO(struct subsets, root), .max = XB_MAX_GPUS - 1},
    {"min_peers", XB_INPUT_INTEGER, XB_INTO(struct subsets, fewest), .min = 1,
     .max = XB_MAX_GPUS - 1},
    {"max_peers", XB_INPUT_INTEGER, XB_INTO(struct subsets, most), .min = 1, .max = INT32_MAX,
     XB_ROW_WORDS({"all", XB_MAX_GPUS})},
    {"sub_executors", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct subsets, blocks)},
    {"work", XB_INPUT_CHOICE, XB_INTO(struct subsets, work),
     XB_ROW_WORDS({"write", WRITE}, {"copy", COPY}, {"letters", LETTERS})},
    {0},
};

static const struct xb_generator_input write_inputs[] = {
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct subsets, memory)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct subsets, memory)},
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct subsets, peer_executes)},
    {0},
};

static const struct xb_generator_input copy_inputs[] = {
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct subsets, memory)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct subsets, memory)},
    {"dma", XB_INPUT_SWITCH, XB_INTO(struct subsets, dma)},
    {0},
};

static const struct xb_generator_input letter_inputs[] = {
    {"sources", XB_INPUT_MEMORIES, XB_INTO(struct subsets, sources), .variable = "SWEEP_SRC"},
    {"executors", XB_INPUT_GPU_EXECUTORS, XB_INTO(struct subsets, executors),
     .variable = "SWEEP_EXE"},
    {"destinations", XB_INPUT_MEMORIES, XB_INTO(struct subsets, destinations),
     .variable = "SWEEP_DST"},
    {"direction", XB_INPUT_CHOICE, XB_INTO(struct subsets, inward),
     XB_ROW_WORDS({"to_peers", false}, {"from_peers", true})},
    {0},
};

/* The subsets of one transfer size and one route. */
struct series {
    const struct route *route;
    uint64_t bytes;    /* 0 for the `size` setting */
    const char *title; /* the size and the route */
    bool titled;       /* its rows need the title, to differ from those of another series */
};

/* Leaves out a route that lacks an endpoint which its executor needs. */
static void add_route(struct subsets *subsets, struct route route)
{
    const int endpoints = (route.source != XB_NO_MEMORY) + (route.destination != XB_NO_MEMORY);

    if (endpoints >= (xb_executor_has(route.executor, XB_CAP_COMPUTE) ? 1 : 2))
        subsets->routes[subsets->route_count++] = route;
}

static void list_routes(struct subsets *subsets)
{
    const enum xb_memory_kind memory = subsets->memory;
    const enum xb_executor_kind executor = subsets->dma ? XB_EXECUTOR_DMA : XB_EXECUTOR_GPU;

    if (subsets->work == COPY)
        add_route(subsets, (struct route){memory, executor, memory});
    if (subsets->work == WRITE)
        add_route(subsets, subsets->peer_executes ? (struct route){memory, executor, XB_NO_MEMORY}
                                                  : (struct route){XB_NO_MEMORY, executor, memory});
    for (size_t s = 0; s < subsets->sources.count; s++)
        for (size_t e = 0; e < subsets->executors.count; e++)
            for (size_t d = 0; d < subsets->destinations.count; d++)
                add_route(subsets,
                          (struct route){(enum xb_memory_kind)subsets->sources.items[s],
                                         (enum xb_executor_kind)subsets->executors.items[e],
                                         (enum xb_memory_kind)subsets->destinations.items[d]});
}

static xb_status read_inputs(struct xb_test_builder *builder, struct subsets *subsets,
                             xb_error *error)
{
    static const struct xb_generator_input *const work_inputs[] = {
        [WRITE] = write_inputs, [COPY] = copy_inputs, [LETTERS] = letter_inputs};

    XB_TRY(xb_read_inputs(builder, inputs, subsets, error));
    if (subsets->fewest > subsets->most)
        return XB_FAIL(error, XB_ERROR_INPUT, "min_peers (%d) is above max_peers (%d)",
                       subsets->fewest, subsets->most);
    subsets->peers = builder->gpus - 1;
    subsets->most = XB_LESSER(subsets->most, subsets->peers);
    XB_TRY(xb_read_inputs(builder, work_inputs[subsets->work], subsets, error));
    list_routes(subsets);
    if (subsets->route_count > 0)
        return XB_OK;
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_INPUT,
        "a kernel needs a memory at one end; DMA and bulk copies need one at both",
        "these sources, executors and destinations make no transfer");
}

static struct xb_transfer transfer_with(const struct subsets *subsets, const struct route *route,
                                        int peer)
{
    const int root = subsets->root;

    return xb_copy_transfer((struct xb_memory){route->source, subsets->inward ? peer : root},
                            (struct xb_executor){route->executor,
                                                 subsets->peer_executes ? peer : root,
                                                 XB_NO_SUB_INDEX},
                            (struct xb_memory){route->destination, subsets->inward ? root : peer},
                            xb_executor_has(route->executor, XB_CAP_BLOCKS) ? subsets->blocks : 1);
}

/* Names a memory of a route: "G0" on the root, "G*" on the peer, or "N". */
static const char *memory_label(struct xb_test_builder *builder, enum xb_memory_kind kind,
                                const char *index)
{
    if (kind == XB_NO_MEMORY)
        return "N";
    return XB_LABEL(builder, "%c%s", xb_memory_class(kind)->letter, index);
}

/* Returns "G0->D0->G*", in which * is the peer. */
static const char *route_label(struct xb_test_builder *builder, const struct subsets *subsets,
                               const struct route *route)
{
    const char *root = XB_LABEL(builder, "%d", subsets->root);

    return XB_LABEL(builder, "%s->%c%s->%s",
                    memory_label(builder, route->source, subsets->inward ? "*" : root),
                    xb_executor_class(route->executor)->letter, subsets->peer_executes ? "*" : root,
                    memory_label(builder, route->destination, subsets->inward ? root : "*"));
}

/* Counts the transfers by formula, since 63 peers have far too many subsets to list. */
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
    if (transfers * (double)sizes * (double)subsets->route_count <= XB_MAX_PLAN_TRANSFERS)
        return XB_OK;
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_INPUT,
        "narrow min_peers and max_peers, as in max_peers=2, or lower "
        "NUM_GPU_DEVICES",
        "the subsets of %d to %d of %d peers make more than the %d transfers that a plan "
        "can have",
        subsets->fewest, subsets->most, subsets->peers, XB_MAX_PLAN_TRANSFERS);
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
    char name[NAME_BYTES];
    size_t length = strlen(xb_format(name, sizeof name, "%s:", series->title));
    const size_t untitled = series->titled ? 0 : length + 1;
    const char *group = XB_LABEL(builder, "%s: %u peer%s", series->title, count, xb_plural(count));

    for (uint64_t rest = members; rest; rest &= rest - 1)
        length += strlen(
            xb_format(name + length, sizeof name - length, " G%d", first_peer(subsets, rest)));
    for (uint64_t rest = members; rest; rest &= rest - 1) {
        const int peer = first_peer(subsets, rest);
        struct xb_transfer transfer = transfer_with(subsets, series->route, peer);

        transfer.bytes = series->bytes;
        transfer.cell =
            xb_make_cell(builder, "subsets", name + untitled, xb_gpu_label(peer).text, group);
        xb_add_transfer(builder, &transfer);
    }
    return xb_commit_test(builder, name, error);
}

static xb_status add_size(struct xb_test_builder *builder, const struct subsets *subsets,
                          uint64_t bytes, xb_error *error)
{
    struct series series = {.bytes = bytes, .titled = bytes > 0 || subsets->route_count > 1};

    for (size_t r = 0; r < subsets->route_count; r++) {
        series.route = &subsets->routes[r];
        series.title = route_label(builder, subsets, series.route);
        if (bytes > 0)
            series.title = XB_LABEL(builder, "%s %s", xb_size_token(bytes).text, series.title);
        for (int count = subsets->fewest; count <= subsets->most; count++)
            for (uint64_t members = (UINT64_C(1) << count) - 1; members >> subsets->peers == 0;
                 members = next_subset(members))
                XB_TRY(add_subset(builder, subsets, &series, members, error));
    }
    return XB_OK;
}

xb_status xb_generate_subsets(struct xb_test_builder *builder, xb_error *error)
{
    const struct xb_settings *settings = builder->settings;
    struct subsets subsets = {0};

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
