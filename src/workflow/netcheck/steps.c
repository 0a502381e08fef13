#include "workflow/netcheck/steps.h"

#include <string.h>

#include "engine/measure/measure.h"
#include "engine/ranks/sync.h"
#include "engine/test_result.h"
#include "plan/collectives.h"
#include "plan/ranks.h"
#include "settings/op_options.h"

enum { LATENCY_ITERATIONS = 20, PILOT_ITERATIONS = 2, ALL_REDUCE_CALLS = 2 };

struct header {
    uint64_t kind;
    uint64_t count;
};

/* What a rank says of one transfer. The error's text follows, if the transfer is to blame. */
struct report {
    uint32_t number;
    uint32_t error_bytes;
    double gb_per_s;
    double least_ns;
    int64_t has_wrong_data;
};

struct step {
    struct xb_stepper *stepper;
    struct header header;
    struct xb_step_transfer *transfers;
    struct xb_arena arena;
    /* Only rank 0 has these: where each transfer's figure goes, and how many were blamed. */
    struct xb_step_figure **figures;
    size_t blamed;
};

static struct xb_transfer transfer_of(const struct step *step, const struct xb_step_transfer *asked)
{
    const bool by_mpi = asked->from.nic == XB_NO_NIC;
    const bool is_small = step->header.kind == XB_STEP_LATENCY;

    return (struct xb_transfer){
        .executor = by_mpi ? (struct xb_executor){XB_EXECUTOR_MPI, 0, XB_NO_SUB_INDEX}
                           : (struct xb_executor){XB_EXECUTOR_NIC, asked->from.nic, asked->to.nic},
        .sub_executors = is_small ? 1 : step->stepper->plan->netcheck.queue_pairs,
        .source_count = 1,
        .destination_count = 1,
        .sources = {asked->from.memory},
        .destinations = {asked->to.memory},
        .bytes = asked->bytes,
        .ranks = {.named = true,
                  .executor = asked->from.rank,
                  .sources = {asked->from.rank},
                  .destinations = {asked->to.rank}}};
}

static xb_status make_member(const struct xb_step_transfer *asked, struct xb_transfer *member,
                             xb_error *error)
{
    *member = (struct xb_transfer){
        .executor = {XB_EXECUTOR_GPU, asked->from.memory.index, XB_NO_SUB_INDEX},
        .sub_executors = 1,
        .bytes = asked->bytes,
        .ranks = xb_ranks_all(asked->from.rank)};
    XB_TRY(xb_transfer_set_op(member, XB_OP_COLLECTIVE, error));
    member->options.collective.calls = ALL_REDUCE_CALLS;
    xb_complete_collective(member);
    return XB_OK;
}

/* Gives the test this rank's transfers. */
static xb_status fill_test(struct step *step, struct xb_test *test, xb_error *error)
{
    const size_t count = step->header.count;
    struct xb_transfer *transfers = xb_arena_alloc(&step->arena, count, sizeof *transfers);

    if (!transfers)
        return XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; t < count; t++) {
        if (step->header.kind == XB_STEP_ALL_REDUCE)
            XB_TRY(make_member(&step->transfers[t], &transfers[t], error));
        else
            transfers[t] = transfer_of(step, &step->transfers[t]);
    }
    test->transfers = transfers;
    test->transfer_count = count;
    XB_TRY(xb_form_groups(test, transfers, error));
    test->transfer_count =
        xb_keep_own_transfers(step->stepper->session->comm->facts.rank, transfers, count);
    return XB_OK;
}

static struct xb_settings settings_for(const struct step *step)
{
    struct xb_settings settings = *step->stepper->plan->settings;

    if (step->header.kind == XB_STEP_BANDWIDTH || step->header.kind == XB_STEP_ALL_REDUCE)
        return settings;
    settings.iterations =
        step->header.kind == XB_STEP_LATENCY ? LATENCY_ITERATIONS : PILOT_ITERATIONS;
    settings.sub_iterations = 1;
    settings.warmups = step->header.kind == XB_STEP_LATENCY;
    settings.warmup_ms = 0;
    settings.precision = 0;
    return settings;
}

/* The engine prefixes an error with the transfer's number and route, which mean nothing here. */
static const char *cause_in(const xb_error *error)
{
    const char *transfer = strstr(error->message, "transfer ");
    const char *cause = transfer ? strstr(transfer, "): ") : NULL;

    return cause ? cause + strlen("): ") : error->message;
}

static void write_reports(const struct xb_test_result *row, xb_status status,
                          const xb_error *failure, struct xb_text *text)
{
    /* A host that is short of memory says nothing of its network. */
    const bool may_blame = status != XB_ERROR_MEMORY && status != XB_ERROR_INTERRUPTED;

    for (const struct xb_transfer_result *own = row->transfers;
         own && own < row->transfers + row->transfer_count; own++) {
        const bool is_blamed =
            status != XB_OK && may_blame && own->at_fault && own->transfer.op == XB_OP_STREAM;
        const char *cause = is_blamed ? cause_in(failure) : NULL;
        const struct report report = {own->transfer.number, cause ? (uint32_t)strlen(cause) + 1 : 0,
                                      own->measure.gb_per_s.median, own->measure.ns.min,
                                      own->verdict == XB_WRONG};

        if (!cause && (status != XB_OK || own->transfer.remote_executor))
            continue;
        xb_text_append(text, (const char *)&report, sizeof report);
        xb_text_append(text, xb_or_empty(cause), report.error_bytes);
    }
}

static bool read_reports(void *context, int rank, const char *bytes, size_t length)
{
    struct step *step = context;
    struct xb_arena *arena = &step->stepper->result->arena;
    struct report report;

    (void)rank;
    for (size_t at = 0; at < length; at += sizeof report + report.error_bytes) {
        memcpy(&report, bytes + at, sizeof report);

        struct xb_step_figure *figure = step->figures[report.number];

        if (report.error_bytes == 0) {
            *figure = (struct xb_step_figure){report.gb_per_s, .least_ns = report.least_ns};
            continue;
        }
        figure->error = xb_arena_string(arena, bytes + at + sizeof report);
        figure->has_wrong_data |= report.has_wrong_data != 0;
        step->blamed++;
    }
    return !arena->failed;
}

/* Collective. Runs this rank's part of the test, whose status all ranks then have. */
static xb_status measure(struct step *step, struct xb_test_result *row, xb_error *error)
{
    struct xb_stepper *stepper = step->stepper;
    struct xb_comm *comm = stepper->session->comm;
    const struct xb_settings settings = settings_for(step);
    struct xb_test test = {.name = "netcheck", .settings = &settings, .is_shared = true};
    struct xb_measurement measurement = {
        .test = &test, .result = row, .arena = &step->arena, .notifier = &stepper->notifier};
    enum xb_next_test next;
    xb_status status = fill_test(step, &test, error);

    if (status == XB_OK && !xb_test_result_init(row, &test, &step->arena))
        status = XB_OUT_OF_MEMORY(error);
    if (status == XB_OK && xb_session_take_interrupt(stepper->session))
        status = XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    XB_TRY(xb_sync_begin_test(comm, status, &test, &next, error));
    return xb_measure_test(stepper->session, &measurement, error);
}

/* Collective. Rank 0 has set the header and the transfers. */
static xb_status run_step(struct step *step, xb_error *error)
{
    struct xb_comm *comm = step->stepper->session->comm;
    const size_t bytes = step->header.count * sizeof *step->transfers;
    struct xb_test_result row = {0};
    struct xb_text reports = {0};
    xb_error lost;

    if (comm->facts.rank > 0)
        step->transfers = xb_arena_alloc(&step->arena, bytes, 1);
    XB_TRY(xb_comm_agree(comm, step->transfers ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error));
    XB_TRY(xb_comm_broadcast(comm, step->transfers, bytes, error));

    xb_status status = measure(step, &row, error);

    write_reports(&row, status, error, &reports);
    if (xb_comm_gather(comm, &reports, read_reports, step, &lost) != XB_OK) {
        *error = lost;
        status = lost.status;
        step->blamed = 0;
    }
    xb_text_free(&reports);
    xb_notes_free(&row.notes);
    return status;
}

/* Runs the transfers that have not failed. */
static xb_status lead_once(struct step *step, const struct xb_step_transfer *transfers,
                           size_t count, struct xb_step_figure *figures, xb_error *error)
{
    step->transfers = xb_arena_alloc(&step->arena, count, sizeof *step->transfers);
    step->figures = (struct xb_step_figure **)xb_arena_alloc(&step->arena, count, sizeof(void *));
    if (step->arena.failed)
        return XB_OUT_OF_MEMORY(error);
    for (size_t t = 0; t < count; t++) {
        if (figures[t].error)
            continue;
        step->transfers[step->header.count] = transfers[t];
        step->figures[step->header.count++] = &figures[t];
    }
    if (step->header.count == 0)
        return XB_OK;
    XB_TRY(
        xb_comm_broadcast(step->stepper->session->comm, &step->header, sizeof step->header, error));
    return run_step(step, error);
}

xb_status xb_lead_step(struct xb_stepper *stepper, enum xb_step_kind kind,
                       const struct xb_step_transfer *transfers, size_t count,
                       struct xb_step_figure *figures, xb_error *error)
{
    memset(figures, 0, count * sizeof *figures);
    for (;;) {
        struct step step = {stepper, .header = {.kind = kind}};
        const xb_status status = lead_once(&step, transfers, count, figures, error);

        xb_arena_free(&step.arena);
        if (step.blamed == 0)
            return status;
    }
}

void xb_end_steps(struct xb_stepper *stepper)
{
    xb_error kept_by_comm;

    xb_comm_broadcast(stepper->session->comm, &(struct header){.kind = XB_STEP_END},
                      sizeof(struct header), &kept_by_comm);
}

void xb_follow_steps(struct xb_stepper *stepper)
{
    for (;;) {
        struct step step = {.stepper = stepper};
        xb_error seen_by_rank_0;

        if (xb_comm_broadcast(stepper->session->comm, &step.header, sizeof step.header,
                              &seen_by_rank_0) != XB_OK ||
            step.header.kind == XB_STEP_END)
            return;
        run_step(&step, &seen_by_rank_0);
        xb_arena_free(&step.arena);
    }
}
