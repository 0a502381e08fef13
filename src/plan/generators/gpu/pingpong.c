/* Ping-pongs between GPUs: a pair at a time, from one to all, all at once, or round rings. */
#include "plan/ops/pingpong.h"
#include "plan/generators/gpu/gpu_rings.h"
#include "plan/generators/inputs.h"
#include "plan/ops/rules.h"

#define TEST_NAME "ping-pong"

enum pairs { EACH_PAIR, ONE_TO_ALL, ALL_TO_ALL, RINGS };
enum { LABEL_BYTES = 80 };

struct pingpongs {
    int pairs; /* enum pairs */
    bool remote_read;
    bool local;
    enum xb_memory_kind memory;
    struct xb_transfer prototype;
};

static xb_status read_inputs(const struct xb_scope *scope, struct pingpongs *pingpongs,
                             xb_error *error)
{
    static const char *const pairs[] = {"each", "one_to_all", "all_to_all", "rings", NULL};

    XB_TRY(xb_transfer_set_op(&pingpongs->prototype, XB_OP_PINGPONG, error));
    XB_TRY(xb_input_choice(scope, "pairs", pairs, &pingpongs->pairs, error));
    XB_TRY(xb_input_switch(scope, "remote_read", &pingpongs->remote_read, error));
    XB_TRY(xb_input_memory(scope, "gpu_memory", false, &pingpongs->memory, error));
    if (pingpongs->pairs != RINGS)
        XB_TRY(xb_input_switch(scope, "local", &pingpongs->local, error));
    return xb_input_integer(scope, "laps", 1, XB_MAX_LAPS,
                            &pingpongs->prototype.options.pingpong.laps, error);
}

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
    pingpong.cell = xb_make_cell(builder, "laps", xb_executor_name(pingpong.executor).text,
                                 xb_executor_name(pingpong.options.pingpong.partner).text, NULL);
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
    char name[LABEL_BYTES];

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, TEST_NAME, needed, error);
    for (int ping = 0; ping < builder->gpus; ping++) {
        for (int pong = 0; pong < builder->gpus; pong++) {
            if (ping == pong && !pingpongs->local)
                continue;
            add_pingpong(builder, pingpongs, ping, pong);
            if (pingpongs->pairs == EACH_PAIR)
                XB_TRY(xb_commit_test(
                    builder, xb_format(name, sizeof name, "G%d with G%d", ping, pong), error));
        }
        if (pingpongs->pairs == ONE_TO_ALL)
            XB_TRY(
                xb_commit_test(builder, xb_format(name, sizeof name, "G%d with all", ping), error));
    }
    return pingpongs->pairs == ALL_TO_ALL ? xb_commit_test(builder, "all with all", error) : XB_OK;
}

static xb_status fill(struct xb_test_builder *builder, xb_error *error)
{
    struct pingpongs pingpongs = {0};

    XB_TRY(read_inputs(builder->scope, &pingpongs, error));
    builder->test_template.partial = true;
    return (pingpongs.pairs == RINGS ? add_rings : add_pairs)(builder, &pingpongs, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_pingpong_generator = {"pingpong", generate};
