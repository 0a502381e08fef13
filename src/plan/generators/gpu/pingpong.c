/* Ping-pongs between GPUs: a pair at a time, from one to all, all at once, or round rings. */
#include <string.h>

#include "plan/check/devices.h"
#include "plan/generators/gpu/rings.h"
#include "plan/generators/inputs.h"
#include "plan/lines/pingpong.h"
#include "settings/op_options.h"

#define TEST_NAME "ping-pong"

enum pairs { EACH_PAIR, ONE_TO_ALL, ALL_TO_ALL, RINGS };

struct gpu {
    int rank; /* 0 unless the tests span the ranks */
    int index;
    const char *label;
};

struct pingpongs {
    enum pairs pairs;
    bool remote_read;
    bool local;
    enum xb_memory_kind memory;
    bool across_ranks; /* otherwise each rank has tests of its own */
    bool single_pod;
    struct xb_transfer prototype; /* holds the op and its options */

    bool spans_ranks;
    struct gpu *gpus; /* in order of rank, in the builder's arena */
    int gpu_count;
};

static const struct xb_generator_input inputs[] = {
    {"pairs", XB_INPUT_CHOICE, XB_INTO(struct pingpongs, pairs),
     XB_ROW_WORDS({"each", EACH_PAIR}, {"one_to_all", ONE_TO_ALL}, {"all_to_all", ALL_TO_ALL},
                  {"rings", RINGS})},
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, remote_read)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct pingpongs, memory)},
    {"laps", XB_INPUT_INTEGER, XB_INTO(struct pingpongs, prototype.options.pingpong.laps), .min = 1,
     .max = XB_MAX_LAPS},
    {"across_ranks", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, across_ranks), .is_optional = true},
    {"single_pod", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, single_pod), .is_optional = true},
    {0},
};

/* Rings have other inputs in place of these. */
static const struct xb_generator_input pair_inputs[] = {
    {"local", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, local)},
    {0},
};

/* ---- The GPUs, and which of them can be paired ---- */

static bool shares_flags(const struct pingpongs *pingpongs)
{
    return xb_memory_has(pingpongs->memory, XB_MEMORY_EXPORTS);
}

static bool are_joined(const struct pingpongs *pingpongs, const struct xb_rank *a,
                       const struct xb_rank *b)
{
    return pingpongs->single_pod || strcmp(a->host, b->host) == 0 ||
           (a->pod[0] && strcmp(a->pod, b->pod) == 0);
}

static bool can_pair(const struct xb_machine *machine, const struct pingpongs *pingpongs, int rank,
                     int other)
{
    return rank == other || (shares_flags(pingpongs) &&
                             are_joined(pingpongs, &machine->ranks[rank], &machine->ranks[other]));
}

/* Why some ranks cannot be paired; or NULL if all can. */
static const char *find_obstacle(const struct xb_machine *machine,
                                 const struct pingpongs *pingpongs)
{
    if (!shares_flags(pingpongs))
        return "GPUs of different ranks are not paired, since ranks share only ordinary (G) memory";
    for (int rank = 1; rank < machine->rank_count; rank++)
        if (!are_joined(pingpongs, &machine->ranks[0], &machine->ranks[rank]))
            return "GPUs on different hosts are not paired; if they share a fabric, single_pod=on "
                   "or TB_FORCE_SINGLE_POD=1 pairs them";
    return NULL;
}

static xb_status list_gpus(struct xb_test_builder *builder, struct pingpongs *pingpongs,
                           xb_error *error)
{
    const struct xb_machine *machine = builder->machine;

    pingpongs->spans_ranks = pingpongs->across_ranks && machine->rank_count > 1;

    const char *obstacle = pingpongs->spans_ranks ? find_obstacle(machine, pingpongs) : NULL;
    const int ranks = pingpongs->spans_ranks ? machine->rank_count : 1;

    if (obstacle)
        xb_note(&builder->plan->notes, "%s", obstacle);
    pingpongs->gpus =
        xb_arena_alloc(&builder->arena, (size_t)ranks * XB_MAX_GPUS, sizeof *pingpongs->gpus);
    if (!pingpongs->gpus)
        return XB_OUT_OF_MEMORY(error);
    for (int rank = 0; rank < ranks; rank++) {
        const int count =
            pingpongs->spans_ranks
                ? xb_count_rank_devices(machine, builder->settings, XB_DEVICE_GPU, rank).visible
                : builder->gpus;

        for (int index = 0; index < count; index++)
            pingpongs->gpus[pingpongs->gpu_count++] =
                (struct gpu){rank, index,
                             pingpongs->spans_ranks ? XB_LABEL(builder, "R%dG%d", rank, index)
                                                    : XB_LABEL(builder, "G%d", index)};
    }
    return XB_OK;
}

/* ---- The tests ---- */

/* Adds nothing if the two GPUs cannot be paired. */
static void add_pingpong(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                         struct gpu ping, struct gpu pong)
{
    const struct gpu watched = pingpongs->remote_read ? pong : ping;
    const struct gpu stored = pingpongs->remote_read ? ping : pong;
    struct xb_transfer pingpong = pingpongs->prototype;

    if (!can_pair(builder->machine, pingpongs, ping.rank, pong.rank))
        return;
    pingpong.executor = xb_gpu_executor(false, ping.index);
    pingpong.options.pingpong.partner.executor = xb_gpu_executor(false, pong.index);
    pingpong.sub_executors = pingpong.source_count = pingpong.destination_count = 1;
    pingpong.sources[0] = (struct xb_memory){pingpongs->memory, watched.index};
    pingpong.destinations[0] = (struct xb_memory){pingpongs->memory, stored.index};
    pingpong.ranks = (struct xb_ranks){.named = pingpongs->spans_ranks,
                                       .executor = ping.rank,
                                       .sources = {watched.rank},
                                       .destinations = {stored.rank}};
    xb_set_rank_of_partner(&pingpong, pong.rank);
    pingpong.cell = xb_make_cell(builder, "laps", ping.label, pong.label, NULL);
    xb_add_transfer(builder, &pingpong);
}

static xb_status commit_if_any(struct xb_test_builder *builder, const char *name, xb_error *error)
{
    return builder->transfers.count > 0 ? xb_commit_test(builder, name, error) : XB_OK;
}

/* Commits what is left as one test, or else says that no test had a pair. */
static xb_status end_tests(struct xb_test_builder *builder, const char *name, xb_error *error)
{
    if (builder->has_transfers)
        return commit_if_any(builder, name, error);
    return xb_commit_unavailable(builder, TEST_NAME, "none of its pairs can reach each other",
                                 error);
}

static xb_status add_rings(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                           xb_error *error)
{
    struct xb_gpu_rings rings;

    XB_TRY(xb_gpu_rings_read(builder, pingpongs->gpu_count, &rings, error));
    if (!xb_gpu_rings_fit(&rings))
        return xb_gpu_rings_refuse(builder, &rings, TEST_NAME, error);
    for (int position = 0; position < rings.gpus; position++)
        add_pingpong(builder, pingpongs, pingpongs->gpus[rings.order[position]],
                     pingpongs->gpus[xb_gpu_rings_successor(&rings, position)]);
    return end_tests(builder, "round the rings", error);
}

static xb_status add_pairs(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                           xb_error *error)
{
    const struct gpu *end = pingpongs->gpus + pingpongs->gpu_count;
    const int needed = pingpongs->local ? 1 : 2;

    if (pingpongs->gpu_count < needed)
        return xb_commit_too_few_gpus(builder, TEST_NAME, needed, error);
    for (const struct gpu *ping = pingpongs->gpus; ping < end; ping++) {
        for (const struct gpu *pong = pingpongs->gpus; pong < end; pong++) {
            if (ping == pong && !pingpongs->local)
                continue;
            add_pingpong(builder, pingpongs, *ping, *pong);
            if (pingpongs->pairs == EACH_PAIR && builder->transfers.count > 0)
                XB_TRY(xb_commit_test(
                    builder, XB_LABEL(builder, "%s with %s", ping->label, pong->label), error));
        }
        if (pingpongs->pairs == ONE_TO_ALL)
            XB_TRY(commit_if_any(builder, XB_LABEL(builder, "%s with all", ping->label), error));
    }
    return end_tests(builder, "all with all", error);
}

xb_status xb_generate_pingpong(struct xb_test_builder *builder, xb_error *error)
{
    struct pingpongs pingpongs = {0};

    XB_TRY(xb_transfer_set_op(&pingpongs.prototype, XB_OP_PINGPONG, error));
    XB_TRY(xb_read_inputs(builder, inputs, &pingpongs, error));
    if (pingpongs.pairs != RINGS)
        XB_TRY(xb_read_inputs(builder, pair_inputs, &pingpongs, error));
    XB_TRY(list_gpus(builder, &pingpongs, error));
    builder->test_template.partial = true;
    return (pingpongs.pairs == RINGS ? add_rings : add_pairs)(builder, &pingpongs, error);
}
