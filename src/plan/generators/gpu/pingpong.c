/* Ping-pongs between GPUs: a pair at a time, from one to all, all at once, or round rings. */
#include "plan/lines/pingpong.h"
#include "plan/generators/gpu/rings.h"
#include "plan/generators/inputs.h"
#include "settings/op_options.h"

#define TEST_NAME "ping-pong"

enum pairs { EACH_PAIR, ONE_TO_ALL, ALL_TO_ALL, RINGS };

struct pingpongs {
    enum pairs pairs;
    bool remote_read;
    bool local;
    enum xb_memory_kind memory;
    struct xb_transfer prototype; /* holds the op and its options */
};

static const struct xb_generator_input inputs[] = {
    {"pairs", XB_INPUT_CHOICE, XB_INTO(struct pingpongs, pairs),
     XB_ROW_WORDS({"each", EACH_PAIR}, {"one_to_all", ONE_TO_ALL}, {"all_to_all", ALL_TO_ALL},
                  {"rings", RINGS})},
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, remote_read)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct pingpongs, memory)},
    {"laps", XB_INPUT_INTEGER, XB_INTO(struct pingpongs, prototype.options.pingpong.laps), .min = 1,
     .max = XB_MAX_LAPS},
    {0},
};

/* Rings have other inputs in place of these. */
static const struct xb_generator_input pair_inputs[] = {
    {"local", XB_INPUT_SWITCH, XB_INTO(struct pingpongs, local)},
    {0},
};

static void add_pingpong(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                         int ping, int pong)
{
    struct xb_transfer pingpong = pingpongs->prototype;

    pingpong.executor = xb_gpu_executor(false, ping);
    pingpong.options.pingpong.partner = xb_gpu_executor(false, pong);
    pingpong.sub_executors = pingpong.source_count = pingpong.destination_count = 1;
    pingpong.sources[0] =
        (struct xb_memory){pingpongs->memory, pingpongs->remote_read ? pong : ping};
    pingpong.destinations[0] =
        (struct xb_memory){pingpongs->memory, pingpongs->remote_read ? ping : pong};
    pingpong.cell =
        xb_make_cell(builder, "laps", xb_gpu_label(ping).text, xb_gpu_label(pong).text, NULL);
    xb_add_transfer(builder, &pingpong);
}

static xb_status add_rings(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                           xb_error *error)
{
    struct xb_gpu_rings rings;

    XB_TRY(xb_gpu_rings_read(builder, builder->gpus, &rings, error));
    if (!xb_gpu_rings_fit(&rings))
        return xb_gpu_rings_refuse(builder, &rings, TEST_NAME, error);
    for (int position = 0; position < builder->gpus; position++)
        add_pingpong(builder, pingpongs, rings.order[position],
                     xb_gpu_rings_successor(&rings, position));
    return xb_commit_test(builder, "round the rings", error);
}

static xb_status add_pairs(struct xb_test_builder *builder, const struct pingpongs *pingpongs,
                           xb_error *error)
{
    const int needed = pingpongs->local ? 1 : 2;

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, TEST_NAME, needed, error);
    for (int ping = 0; ping < builder->gpus; ping++) {
        for (int pong = 0; pong < builder->gpus; pong++) {
            if (ping == pong && !pingpongs->local)
                continue;
            add_pingpong(builder, pingpongs, ping, pong);
            if (pingpongs->pairs == EACH_PAIR)
                XB_TRY(
                    xb_commit_test(builder, XB_LABEL(builder, "G%d with G%d", ping, pong), error));
        }
        if (pingpongs->pairs == ONE_TO_ALL)
            XB_TRY(xb_commit_test(builder, XB_LABEL(builder, "G%d with all", ping), error));
    }
    return pingpongs->pairs == ALL_TO_ALL ? xb_commit_test(builder, "all with all", error) : XB_OK;
}

xb_status xb_generate_pingpong(struct xb_test_builder *builder, xb_error *error)
{
    struct pingpongs pingpongs = {0};

    XB_TRY(xb_transfer_set_op(&pingpongs.prototype, XB_OP_PINGPONG, error));
    XB_TRY(xb_read_inputs(builder, inputs, &pingpongs, error));
    if (pingpongs.pairs != RINGS)
        XB_TRY(xb_read_inputs(builder, pair_inputs, &pingpongs, error));
    builder->test_template.partial = true;
    return (pingpongs.pairs == RINGS ? add_rings : add_pairs)(builder, &pingpongs, error);
}
