#include "engine/executors/groups.h"

#include <stdlib.h>

#include "engine/ranks/sync.h"

/* This rank's members. A GPU is a member at most once. */
struct members {
    struct xb_job *jobs[XB_MAX_GPUS];
    size_t count;
};

/* The ids of the test's groups, by the rank and then the GPU of each group's first member. */
struct directory {
    struct xb_group_id *ids;
    size_t gpus; /* of each rank */
    bool has_ranks;
};

static struct xb_group_id *id_of(const struct directory *directory, const struct xb_job *job)
{
    const struct xb_membership *member = &job->options.collective.member;
    const size_t rank = directory->has_ranks ? (size_t)member->first_rank : 0;

    return &directory->ids[rank * directory->gpus + (size_t)member->first_gpu];
}

static xb_status fill_directory(const struct xb_executor_context *context,
                                const struct members *members, const struct directory *directory,
                                xb_error *error)
{
    const struct xb_plugin *plugin = context->plugin;
    struct xb_group_id own[XB_MAX_GPUS] = {0};

    for (size_t m = 0; m < members->count; m++) {
        const struct xb_job *job = members->jobs[m];

        if (job->options.collective.member.index == 0)
            XB_TRY(plugin->ops->collectives->create_id(plugin->backend, &own[job->executor.index],
                                                       error));
    }
    if (!directory->has_ranks) {
        memcpy(directory->ids, own, directory->gpus * sizeof *own);
        return XB_OK;
    }
    /* If another rank has failed, this barrier reports it. */
    XB_TRY(xb_sync_barrier(context->comm, XB_WITHIN_PHASE, error));
    return xb_comm_allgather(context->comm, own, directory->gpus * sizeof *own, directory->ids,
                             error);
}

static xb_status join_anew(const struct xb_executor_context *context, const struct members *members,
                           xb_error *error)
{
    const struct xb_machine *machine = context->machine;
    const struct xb_plugin *plugin = context->plugin;
    const int ranks = context->test->is_shared ? machine->rank_count : 0;
    struct directory directory = {.gpus = (size_t)machine->gpus.count, .has_ranks = ranks > 0};
    struct xb_group_id ids[XB_MAX_GPUS];

    for (int r = 0; r < ranks; r++)
        directory.gpus = XB_GREATER(directory.gpus, (size_t)machine->ranks[r].gpu_count);
    directory.ids = calloc((size_t)XB_GREATER(ranks, 1) * directory.gpus, sizeof *directory.ids);
    if (!directory.ids)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = fill_directory(context, members, &directory, error);

    for (size_t m = 0; m < members->count; m++)
        ids[m] = *id_of(&directory, members->jobs[m]);
    free(directory.ids);
    XB_TRY(status);
    if (members->count == 0)
        return XB_OK;
    return plugin->ops->collectives->join(plugin->backend, members->jobs, ids, members->count,
                                          error);
}

xb_status xb_groups_join(const struct xb_executor_context *context, const struct xb_jobs *jobs,
                         xb_error *error)
{
    const struct xb_plugin *plugin = context->plugin;
    struct xb_comm *comm = context->test->is_shared ? context->comm : NULL;
    struct members members = {0};
    int must_join = false;

    if (!context->test->has_collectives)
        return XB_OK;
    for (struct xb_job *job = jobs->items; job < jobs->items + jobs->count; job++) {
        if (job->op != XB_OP_COLLECTIVE)
            continue;
        XB_TRY(plugin->ops->collectives->load(plugin->backend, error));
        must_join |= !plugin->ops->collectives->has_joined(plugin->backend, job);
        members.jobs[members.count++] = job;
    }
    XB_TRY(xb_sync_max(comm, context->test, &must_join, error));
    if (must_join) {
        XB_TRY(join_anew(context, &members, error));
        /* A first call would wait for ever for a member that could not join. */
        XB_TRY(xb_sync_barrier(comm, XB_WITHIN_PHASE, error));
    }
    if (members.count == 0)
        return XB_OK;
    return plugin->ops->collectives->connect(plugin->backend, members.jobs, members.count, error);
}
