/* Ping-pongs between GPUs: a pair at a time, from one to all, all at once, or round rings. */
#include "plan/ops/pingpong.h"
#include "plan/generators/gpu/gpu_rings.h"
#include "plan/generators/inputs.h"
#include "plan/ops/rules.h"

#define TEST_NAME "ping-pong"

enum pairs { EACH_PAIR, ONE_TO_ALL, ALL_TO_ALL, RINGS };
enum { LABEL_BYTES = 80 };

struct games {
    int pairs; /* enum pairs */
    bool remote_read;
    bool local;
    enum xb_memory_kind memory;
    struct xb_transfer model;
};

static xb_status read_inputs(const struct xb_scope *scope, struct games *games, xb_error *error)
{
    static const char *const pairs[] = {"each", "one_to_all", "all_to_all", "rings", NULL};

    XB_TRY(xb_transfer_set_op(&games->model, XB_OP_PINGPONG, error));
    XB_TRY(xb_input_choice(scope, "pairs", pairs, &games->pairs, error));
    XB_TRY(xb_input_switch(scope, "remote_read", &games->remote_read, error));
    XB_TRY(xb_input_memory(scope, "gpu_memory", false, &games->memory, error));
    if (games->pairs != RINGS)
        XB_TRY(xb_input_switch(scope, "local", &games->local, error));
    return xb_input_integer(scope, "laps", 1, XB_MAX_LAPS, &games->model.options.pingpong.laps,
                            error);
}

static void add_game(struct xb_draft *draft, const struct games *games, int ping, int pong)
{
    struct xb_transfer game = games->model;

    game.executor = xb_gpu_executor(false, ping);
    game.options.pingpong.partner = xb_gpu_executor(false, pong);
    game.sub_executors = game.source_count = game.destination_count = 1;
    game.sources[0] = (struct xb_memory){games->memory, games->remote_read ? pong : ping};
    game.destinations[0] = (struct xb_memory){games->memory, games->remote_read ? ping : pong};
    game.cell = xb_draft_cell(draft, "laps", xb_executor_name(game.executor).text,
                              xb_executor_name(game.options.pingpong.partner).text, NULL);
    xb_draft_add(draft, &game);
}

static xb_status add_rings(struct xb_draft *draft, const struct games *games, xb_error *error)
{
    struct xb_gpu_rings rings;

    XB_TRY(xb_gpu_rings_read(draft, draft->gpus, &rings, error));
    if (!xb_gpu_rings_fit(&rings))
        return xb_gpu_rings_refuse(draft, &rings, TEST_NAME, error);
    for (int place = 0; place < draft->gpus; place++)
        add_game(draft, games, rings.order[place], xb_gpu_rings_successor(&rings, place));
    return xb_draft_commit(draft, "round the rings", error);
}

static xb_status add_pairs(struct xb_draft *draft, const struct games *games, xb_error *error)
{
    const int needed = games->local ? 1 : 2;
    char name[LABEL_BYTES];

    if (draft->gpus < needed)
        return xb_draft_too_few_gpus(draft, TEST_NAME, needed, error);
    for (int ping = 0; ping < draft->gpus; ping++) {
        for (int pong = 0; pong < draft->gpus; pong++) {
            if (ping == pong && !games->local)
                continue;
            add_game(draft, games, ping, pong);
            if (games->pairs == EACH_PAIR)
                XB_TRY(xb_draft_commit(
                    draft, xb_format(name, sizeof name, "G%d with G%d", ping, pong), error));
        }
        if (games->pairs == ONE_TO_ALL)
            XB_TRY(
                xb_draft_commit(draft, xb_format(name, sizeof name, "G%d with all", ping), error));
    }
    return games->pairs == ALL_TO_ALL ? xb_draft_commit(draft, "all with all", error) : XB_OK;
}

static xb_status fill(struct xb_draft *draft, xb_error *error)
{
    struct games games = {0};

    XB_TRY(read_inputs(draft->scope, &games, error));
    draft->heading.partial = true;
    return (games.pairs == RINGS ? add_rings : add_pairs)(draft, &games, error);
}

static xb_status generate(const struct xb_generation *generation, xb_error *error)
{
    return xb_draft_tests(generation, fill, error);
}

const struct xb_generator xb_pingpong_generator = {"pingpong", generate};
