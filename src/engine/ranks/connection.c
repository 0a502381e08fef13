#include "engine/ranks/connection.h"

#include <stdlib.h>

#include "base/array.h"
#include "engine/ranks/sync.h"

extern const struct xb_carrier xb_ipc_carrier, xb_mpi_carrier, xb_rdma_carrier;

const struct xb_carrier *xb_carrier_of(enum xb_executor_kind kind)
{
    if (!xb_is_network(kind))
        return &xb_ipc_carrier;
    return kind == XB_EXECUTOR_MPI ? &xb_mpi_carrier : &xb_rdma_carrier;
}

static const struct xb_carrier *carrier_for(const struct xb_stage *stage,
                                            const struct xb_crossing *crossing)
{
    return xb_carrier_of(stage->jobs[crossing->job].executor.kind);
}

static xb_status add(struct xb_stage *stage, struct xb_crossing crossing, xb_error *error)
{
    struct xb_crossings *crossings = &stage->crossings;

    if (!XB_RESERVE(crossings->items, crossings->capacity, crossings->count + 1))
        return XB_OUT_OF_MEMORY(error);
    crossings->items[crossings->count++] = crossing;
    return XB_OK;
}

static xb_status list_job(struct xb_stage *stage, size_t job, xb_error *error)
{
    const struct xb_transfer *transfer = &stage->test->transfers[job];

    for (uint32_t end = 0; end < xb_transfer_end_count(transfer); end++) {
        if (!xb_is_reached_across(transfer, end))
            continue;
        if (!transfer->is_guest)
            XB_TRY(add(stage,
                       (struct xb_crossing){.job = job,
                                            .end = end,
                                            .peer = xb_rank_of_end(transfer, end),
                                            .executes = true},
                       error));
        if (!xb_is_far(transfer, end))
            XB_TRY(
                add(stage,
                    (struct xb_crossing){.job = job, .end = end, .peer = transfer->ranks.executor},
                    error));
    }
    return XB_OK;
}

static xb_status offer_all(struct xb_stage *stage, xb_error *error)
{
    struct xb_crossings *crossings = &stage->crossings;
    xb_status status = XB_OK;

    for (size_t j = 0; status == XB_OK && j < stage->job_count; j++)
        status = list_job(stage, j, error);

    const size_t listed = crossings->count;

    for (crossings->count = 0; status == XB_OK && crossings->count < listed;) {
        struct xb_crossing *crossing = &crossings->items[crossings->count++];

        status = carrier_for(stage, crossing)->offer(stage, crossing, error);
        if (status != XB_OK)
            xb_stage_blame(stage, crossing->job, error);
    }
    return status;
}

/* Every rank takes its crossings in the order of the whole test, so no two wait for each other. */
static xb_status swap_cards(struct xb_stage *stage, struct xb_crossing *crossing, xb_error *error)
{
    struct xb_world *world = stage->session->world;

    if (!world || !stage->test->is_shared || crossing->peer == world->facts.rank) {
        crossing->theirs = crossing[crossing->executes ? 1 : -1].mine;
        return XB_OK;
    }
    if (crossing->executes)
        XB_TRY(xb_world_send(world, crossing->peer, &crossing->mine, sizeof crossing->mine, error));
    XB_TRY(
        xb_world_receive(world, crossing->peer, &crossing->theirs, sizeof crossing->theirs, error));
    if (!crossing->executes)
        XB_TRY(xb_world_send(world, crossing->peer, &crossing->mine, sizeof crossing->mine, error));
    return XB_OK;
}

xb_status xb_crossings_open(struct xb_stage *stage, xb_error *error)
{
    const struct xb_crossings *crossings = &stage->crossings;

    XB_TRY(offer_all(stage, error));
    XB_TRY(xb_step_meet(stage, NULL, error));
    for (size_t c = 0; c < crossings->count; c++)
        XB_TRY(swap_cards(stage, &crossings->items[c], error));
    for (size_t c = 0; c < crossings->count; c++) {
        if (carrier_for(stage, &crossings->items[c])->accept(stage, &crossings->items[c], error) !=
            XB_OK) {
            xb_stage_blame(stage, crossings->items[c].job, error);
            return error->status;
        }
    }
    return XB_OK;
}

void xb_crossings_close(struct xb_stage *stage)
{
    struct xb_crossings *crossings = &stage->crossings;

    while (crossings->count > 0) {
        struct xb_crossing *crossing = &crossings->items[--crossings->count];

        carrier_for(stage, crossing)->withdraw(stage, crossing);
    }
    free(crossings->items);
    *crossings = (struct xb_crossings){0};
}
