#include "workflow/fleet.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/health/summary.h"
#include "base/array.h"
#include "result/schema.h"

/* A rank sends its report as that of a fleet of one. Of its paths, rank 0 needs only the counts. */
void xb_fleet_pack(struct xb_text *bytes, const struct xb_health_report *health, size_t unverified)
{
    struct xb_fleet_member member = {health->verdict, health->path_count, 0, unverified};
    struct xb_health_report report = *health;

    for (size_t p = 0; p < health->path_count; p++)
        member.passed += health->paths[p].verdict == XB_HEALTH_PASS;
    report.members = &member;
    report.member_count = 1;
    report.path_count = 0;
    xb_pack(bytes, xb_health_fields, &report);
}

static bool add_finding(struct xb_fleet *fleet, int rank, struct xb_finding finding)
{
    struct xb_result *result = fleet->result;

    if (!XB_RESERVE(fleet->findings, fleet->finding_capacity, fleet->finding_count + 1))
        return false;
    finding.rank = rank;
    finding.part = xb_arena_printf(&result->arena, "%s (rank %d): %s",
                                   result->machine->ranks[rank].host, rank, finding.part);
    if (rank > 0)
        finding.path_count = 0;
    fleet->findings[fleet->finding_count++] = finding;
    return true;
}

bool xb_fleet_take(void *fleet, int rank, const char *bytes, size_t length)
{
    struct xb_fleet *all = fleet;
    struct xb_arena *arena = &all->result->arena;
    struct xb_health_report report = {0};
    bool taken = xb_unpack(bytes, length, xb_health_fields, &report, arena);

    if (taken)
        all->members[rank] = report.members[0];
    if (taken && report.unjudged && !all->unjudged)
        all->unjudged = xb_arena_printf(arena, "rank %d (%s): %s", rank,
                                        all->result->machine->ranks[rank].host, report.unjudged);
    for (size_t f = 0; taken && f < report.finding_count; f++)
        taken = add_finding(all, rank, report.findings[f]);
    return taken;
}

/* Returns a rank whose hardware most ranks have, or NULL. This is the Boyer-Moore majority vote. */
static const struct xb_rank *usual_hardware(const struct xb_machine *machine)
{
    const struct xb_rank *leader = machine->ranks;
    int lead = 0;
    int alike = 0;

    for (int r = 0; r < machine->rank_count; r++) {
        leader = lead == 0 ? &machine->ranks[r] : leader;
        lead += strcmp(leader->hardware, machine->ranks[r].hardware) == 0 ? 1 : -1;
    }
    for (int r = 0; r < machine->rank_count; r++)
        alike += strcmp(leader->hardware, machine->ranks[r].hardware) == 0;
    return 2 * alike > machine->rank_count ? leader : NULL;
}

/*
 * A GPU that has dropped off the PCI bus shows only as a rank with fewer GPUs than its peers. The
 * GPU may also be hidden on purpose, so this finding is only a warning.
 */
static bool add_missing_gpus(struct xb_fleet *fleet)
{
    const struct xb_machine *machine = fleet->result->machine;
    struct xb_arena *arena = &fleet->result->arena;
    const struct xb_rank *usual = usual_hardware(machine);
    bool added = true;

    for (int r = 0; usual && added && r < machine->rank_count; r++) {
        const struct xb_rank *rank = &machine->ranks[r];

        if (rank->gpu_count >= usual->gpu_count || strcmp(rank->cpu, usual->cpu) != 0)
            continue;

        const char *observed =
            xb_arena_printf(arena, "it has %d, where most ranks with its CPU have %d",
                            rank->gpu_count, usual->gpu_count);

        if (fleet->members[r].verdict == XB_HEALTH_PASS)
            fleet->members[r].verdict = XB_HEALTH_WARN;
        added = add_finding(fleet, r,
                            (struct xb_finding){
                                .verdict = XB_HEALTH_WARN,
                                .part = "its number of GPUs",
                                .cause = "fewer_gpus",
                                .observed = xb_arena_copy(arena, &observed, 1, sizeof observed),
                                .observed_count = 1,
                                .inferred = "a GPU is missing, or hidden from the job",
                                .next = "compare lspci with the other hosts', and check which "
                                        "devices the job was given",
                            });
    }
    return added;
}

static bool add_absent(struct xb_fleet *fleet, const struct xb_comm *comm)
{
    static const char *observed[] = {"it gave no answer within the time-out, nor to a roll call"};
    const struct xb_finding finding = {
        .verdict = XB_HEALTH_FAIL,
        .part = "its process",
        .cause = "no_answer",
        .observed = observed,
        .observed_count = XB_COUNT(observed),
        .inferred = "it has died or stalled; the other ranks' verdicts were lost with it",
        .next = "read its kernel log, and check the other hosts again without it",
    };
    bool added = true;

    for (int a = 0; comm->absent_count <= XB_MOST_ABSENT && a < comm->absent_count; a++) {
        fleet->members[comm->absent[a]].verdict = XB_HEALTH_FAIL;
        added = added && add_finding(fleet, comm->absent[a], finding);
    }
    return added;
}

/* Lists failures before warnings, and each in the order of the ranks. */
static void list_findings(const struct xb_fleet *fleet, struct xb_health_report *health)
{
    health->findings =
        xb_arena_alloc(&fleet->result->arena, fleet->finding_count, sizeof *health->findings);
    health->finding_count = 0;
    for (xb_health verdict = XB_HEALTH_FAIL; health->findings && verdict >= XB_HEALTH_WARN;
         verdict--)
        for (size_t f = 0; f < fleet->finding_count; f++)
            if (fleet->findings[f].verdict == verdict)
                health->findings[health->finding_count++] = fleet->findings[f];
}

bool xb_fleet_conclude(struct xb_fleet *fleet)
{
    struct xb_health_report *health = fleet->result->health;
    const bool added = add_missing_gpus(fleet);
    bool any_unjudged = false;

    list_findings(fleet, health);
    free(fleet->findings);
    health->members = fleet->members;
    health->member_count = (size_t)fleet->result->machine->rank_count;
    health->verdict = XB_HEALTH_NOT_JUDGED;
    for (size_t r = 0; r < health->member_count; r++) {
        health->verdict = XB_GREATER(health->verdict, health->members[r].verdict);
        any_unjudged |= health->members[r].verdict == XB_HEALTH_NOT_JUDGED;
    }
    health->unjudged = fleet->unjudged;
    if (health->unjudged && health->verdict != XB_HEALTH_FAIL)
        health->verdict = XB_HEALTH_NOT_JUDGED;
    else if (any_unjudged && health->verdict == XB_HEALTH_PASS)
        health->verdict = XB_HEALTH_WARN;
    return added && !fleet->result->arena.failed;
}

xb_status xb_fleet_gather(struct xb_comm *comm, struct xb_result *result, xb_error *error)
{
    const bool is_root = comm->facts.rank == 0;
    struct xb_fleet fleet = {.result = result};
    struct xb_text own = {0};

    fleet.members = xb_arena_alloc(&result->arena, is_root ? (size_t)comm->facts.size : 0,
                                   sizeof *fleet.members);
    xb_fleet_pack(&own, result->health, xb_count_unverified(result));

    const xb_status status = xb_comm_gather(comm, &own, xb_fleet_take, &fleet, error);

    xb_text_free(&own);
    if (!is_root || !fleet.members)
        return status;

    const bool added = add_absent(&fleet, comm);

    if (!xb_fleet_conclude(&fleet) || !added)
        return XB_OUT_OF_MEMORY(error);
    return status;
}

xb_status xb_fleet_medians_gather(struct xb_comm *comm, const struct xb_measured_paths *paths,
                                  struct xb_fleet_medians *medians, xb_error *error)
{
    struct xb_text own = {0};

    xb_fleet_medians_pack(paths, &own);
    medians->count = 0;

    const xb_status status = xb_comm_gather(comm, &own, xb_fleet_medians_add, medians, error);

    xb_text_free(&own);
    XB_TRY(status);
    xb_fleet_medians_reduce(medians);

    size_t count = medians->count;

    XB_TRY(xb_comm_broadcast(comm, &count, sizeof count, error));

    const bool has_room = XB_RESERVE(medians->items, medians->capacity, count + 1);

    XB_TRY(xb_comm_agree(comm, has_room ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error));
    XB_TRY(xb_comm_broadcast(comm, medians->items, count * sizeof *medians->items, error));
    medians->count = count;
    return XB_OK;
}
