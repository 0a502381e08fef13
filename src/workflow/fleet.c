#include "workflow/fleet.h"

#include <string.h>

#include "analysis/health/headline.h"
#include "analysis/health/next_step.h"
#include "analysis/health/verdict.h"
#include "base/clock.h"
#include "engine/ranks/merge.h"
#include "result/schema.h"

/* What a rank sends is a fleet of one, and what it gets back is a fleet's paths. */
static bool take_rank(void *fleet, int rank, const char *bytes, size_t length)
{
    struct xb_arena scratch = {0};
    struct xb_health_report report = {0};
    const bool is_taken = xb_unpack(bytes, length, xb_fleet_fields, &report, &scratch) &&
                          report.member_count == 1 &&
                          xb_fleet_add(fleet, report.members, report.fleet_paths);

    (void)rank;
    xb_arena_free(&scratch);
    return is_taken;
}

/* Collective. Sends rank 0's paths with their thresholds, and returns the list that every rank has.
 */
static xb_status share_thresholds(struct xb_comm *comm, struct xb_fleet *fleet,
                                  struct xb_health_report *thresholds, xb_error *error)
{
    struct xb_text packed = {0};

    xb_fleet_set_thresholds(fleet);
    xb_pack(&packed, xb_fleet_fields,
            &(struct xb_health_report){.fleet_paths = fleet->paths,
                                       .fleet_path_count = fleet->path_count});

    size_t length = packed.length;
    xb_status status = xb_comm_broadcast(comm, &length, sizeof length, error);
    char *bytes = comm->facts.rank == 0 ? packed.data : xb_arena_alloc(fleet->arena, length, 1);

    if (status == XB_OK)
        status = xb_comm_agree(comm, bytes ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error);
    if (status == XB_OK)
        status = xb_comm_broadcast(comm, bytes, length, error);
    if (status == XB_OK)
        xb_unpack(bytes, length, xb_fleet_fields, thresholds, fleet->arena);
    xb_text_free(&packed);
    return status;
}

static void apply_thresholds(const struct xb_health_report *own,
                             const struct xb_health_report *thresholds,
                             struct xb_measured_paths *paths, struct xb_arena *arena)
{
    struct xb_fleet alone = {.arena = arena};
    const struct xb_fleet_member *member = xb_fleet_add(&alone, own->members, own->fleet_paths);

    for (size_t p = 0; member && p < thresholds->fleet_path_count; p++) {
        struct xb_fleet_path *path = xb_fleet_find_path(&alone, &thresholds->fleet_paths[p]);

        if (path)
            *path = thresholds->fleet_paths[p];
    }
    for (size_t f = 0; member && f < member->figure_count; f++) {
        xb_health *verdict = &paths->items[f].found.verdict;

        *verdict = XB_GREATER(*verdict, xb_judge_by_fleet(member, f, alone.paths).verdict);
    }
    xb_fleet_free(&alone);
}

void xb_fleet_mark_outliers(struct xb_comm *comm, struct xb_measured_paths *paths,
                            struct xb_arena *arena)
{
    const struct xb_health_report own = xb_fleet_of_paths(paths, arena);
    struct xb_health_report thresholds = {0};
    struct xb_fleet fleet = {.arena = arena};
    struct xb_text bytes = {0};
    xb_error kept_by_comm;

    xb_pack(&bytes, xb_fleet_fields, &own);
    if (xb_comm_gather(comm, &bytes, take_rank, &fleet, &kept_by_comm) == XB_OK &&
        share_thresholds(comm, &fleet, &thresholds, &kept_by_comm) == XB_OK && !arena->failed)
        apply_thresholds(&own, &thresholds, paths, arena);
    xb_text_free(&bytes);
    xb_fleet_free(&fleet);
}

struct gathering {
    struct xb_fleet fleet;
    const struct xb_result *result;
    struct xb_finding absence;
    size_t absent_count;
};

static bool take_or_miss(void *context, int rank, const char *bytes, size_t length)
{
    struct gathering *gathering = context;
    const struct xb_result *result = gathering->result;
    const struct xb_fleet_member absent = {.host = result->machine->ranks[rank].host,
                                           .hardware = result->machine->ranks[rank].hardware,
                                           .launcher_rank = rank,
                                           .started_utc = result->started_utc,
                                           .preset = result->preset,
                                           .simulated = xb_result_is_simulated(result),
                                           .own_verdict = XB_HEALTH_FAIL,
                                           .was_hindered = true,
                                           .findings = &gathering->absence,
                                           .finding_count = 1};

    if (bytes)
        return take_rank(&gathering->fleet, rank, bytes, length);
    gathering->absent_count++;
    return xb_fleet_add(&gathering->fleet, &absent, NULL) != NULL;
}

/* If many ranks stop answering at once, the fault is unlikely to be theirs. */
static void excuse_absent(struct gathering *gathering)
{
    struct xb_fleet *fleet = &gathering->fleet;
    const char *reason = xb_arena_printf(fleet->arena, "it and %zu other ranks gave no answer",
                                         gathering->absent_count - 1);

    for (struct xb_fleet_member *member = fleet->members;
         member < fleet->members + fleet->member_count; member++) {
        if (member->finding_count == 1 &&
            strcmp(member->findings->cause, gathering->absence.cause) == 0) {
            member->own_verdict = XB_HEALTH_NOT_JUDGED;
            member->reason = member->unjudged = reason;
            member->finding_count = 0;
        }
    }
}

static void conclude(struct gathering *gathering, const struct xb_rate_limits *limits,
                     struct xb_result *result)
{
    result->arena.failed |= gathering->fleet.member_count != (size_t)result->machine->rank_count;
    if (result->arena.failed)
        return;
    if (gathering->absent_count > XB_MOST_ABSENT)
        excuse_absent(gathering);
    xb_fleet_conclude(&gathering->fleet, limits, result);
    xb_set_outcome(result);
}

xb_status xb_fleet_gather(struct xb_comm *comm, const struct xb_rate_limits *limits,
                          struct xb_result *result, xb_error *error)
{
    struct gathering gathering = {.fleet.arena = &result->arena,
                                  .result = result,
                                  .absence = xb_absence(result->machine, &result->arena)};
    struct xb_arena scratch = {0};
    const struct xb_health_report own = xb_fleet_of_one(result, &scratch);
    struct xb_text bytes = {0};
    xb_error kept_by_comm;

    /* The run has gathered the ranks' notes, but the judging has added to them since. */
    xb_merge_notes(comm, result, &kept_by_comm);
    xb_pack(&bytes, xb_fleet_fields, &own);
    /* Ranks that have gone on alone are out of step, and another may take twice as long. */
    const bool is_heard = xb_comm_collect(
        comm, &bytes,
        xb_comm_is_broken(comm) ? (int64_t)(result->elapsed_s * (double)XB_NS_PER_S) : 0,
        take_or_miss, &gathering);
    if (comm->facts.rank == 0)
        conclude(&gathering, limits, result);
    xb_text_free(&bytes);
    xb_arena_free(&scratch);
    xb_fleet_free(&gathering.fleet);

    const char *own_verdict =
        is_heard || comm->facts.rank == 0 ? NULL : xb_headline(result, &result->arena);

    if (own_verdict)
        return XB_FAIL(error, XB_ERROR_TIMEOUT,
                       "rank 0 gave no answer; %s alone has the verdict %s", result->machine->host,
                       own_verdict);
    return result->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}
