#include "workflow/netcheck/netcheck.h"

#include <string.h>

#include "analysis/health/inputs.h"
#include "analysis/network/network.h"
#include "base/array.h"
#include "engine/run.h"
#include "machine/network_namespace.h"
#include "settings/judging.h"
#include "settings/provenance.h"
#include "settings/table.h"
#include "workflow/netcheck/all_reduce.h"
#include "workflow/netcheck/ports.h"
#include "workflow/netcheck/round.h"

/* The launcher's own messages come to less than this, and one round's transfers to more. */
enum { LEAST_SENT = 256 << 10 };

/* Any other setting that asks for a verdict would judge nothing here, and must not look met. */
static xb_status refuse_limits(const struct xb_settings *settings, xb_error *error)
{
    for (const struct xb_setting_row *row = xb_setting_rows;
         row < xb_setting_rows + xb_setting_count; row++)
        if (row->asks_for_verdict && strcmp(row->key, "judge") != 0 &&
            strcmp(row->key, "fail_on") != 0 && xb_settings_demand(settings, row->key))
            return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                     "give it to healthcheck; netcheck takes port_gbps=RATE",
                                     "%s judges the inside of a host, and netcheck does not",
                                     xb_settings_label(settings, row->key));
    return XB_OK;
}

static xb_status check_plan(const xb_plan *plan, xb_error *error)
{
    const struct xb_settings *settings = plan->settings;

    if (plan->test_count > 1)
        return XB_FAIL(error, XB_ERROR_INPUT, "netcheck must be the only entry of its plan");
    if (settings->soak > 0 || settings->iterations == 0 || settings->sub_iterations == 0)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "to load the network for long, soak nica2a",
                                 "netcheck chooses its own rounds, so each must come to an end: it "
                                 "takes no soak, and no 0 for iterations or sub_iterations");
    if (settings->buffers > 1)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "buffers cannot be used with a transfer between ranks");
    return refuse_limits(settings, error);
}

/* The meetings lie on the heap while they grow. */
static xb_status add_round(struct xb_stepper *stepper, const struct xb_step_endpoint *ends,
                           size_t *capacity, bool *is_done, xb_error *error)
{
    struct xb_network *network = stepper->result->health->network;
    struct xb_arena arena = {0};
    struct xb_meeting *meetings = NULL;
    const size_t count = xb_next_round(network, &arena, &meetings);
    xb_status status = XB_OK;

    *is_done = count == 0;
    stepper->notifier.event.test = xb_network_rounds(network);
    if (arena.failed || !XB_RESERVE(network->meetings, *capacity, network->meeting_count + count))
        status = XB_OUT_OF_MEMORY(error);
    if (status == XB_OK)
        status = xb_measure_round(stepper, network, ends, meetings, count, error);
    for (size_t m = 0; status == XB_OK && m < count; m++)
        network->meetings[network->meeting_count++] = meetings[m];
    xb_arena_free(&arena);
    return status;
}

static xb_status run_rounds(struct xb_stepper *stepper, const struct xb_step_endpoint *ends,
                            xb_error *error)
{
    struct xb_network *network = stepper->result->health->network;
    xb_status status = XB_OK;
    size_t capacity = 0;

    for (bool is_done = false; !is_done && status == XB_OK;)
        status = add_round(stepper, ends, &capacity, &is_done, error);

    struct xb_meeting *grown = network->meetings;

    network->meetings =
        xb_arena_copy(&stepper->result->arena, grown, network->meeting_count, sizeof *grown);
    network->meeting_count = network->meetings ? network->meeting_count : 0;
    free(grown);
    return status == XB_OK ? xb_measure_all_reduce(stepper, error) : status;
}

static void record_end(struct xb_stepper *stepper, xb_status status, const xb_error *failure)
{
    struct xb_result *result = stepper->result;
    struct xb_health_inputs *inputs = &result->health->inputs;

    if (status == XB_ERROR_INTERRUPTED) {
        atomic_store(&stepper->session->interrupted, false);
        result->out_of_time = xb_time_is_up(&stepper->session->time_limit);
    }
    if (status == XB_OK || result->out_of_time)
        return;
    inputs->interrupted = status == XB_ERROR_INTERRUPTED;
    inputs->ended_early = xb_arena_string(&result->arena, failure->message);
}

/* MPI may join the namespaces of one host by shared memory, which says nothing of their links. */
static void discard_unless_sent(struct xb_network *network, uint64_t sent_bytes)
{
    if (network->meeting_count == 0 || sent_bytes >= XB_LESSER(network->most_bytes, LEAST_SENT))
        return;
    network->meeting_count = 0;
    network->unmeasurable = "all ranks have one host name, and MPI did not use their network "
                            "interfaces; make it use TCP";
}

static void lead(struct xb_stepper *stepper, const struct xb_port_reading *before)
{
    struct xb_result *result = stepper->result;
    struct xb_network *network = result->health->network;
    struct xb_comm *comm = stepper->session->comm;
    const struct xb_step_endpoint *ends = xb_list_ports(result, &stepper->plan->netcheck);
    const uint64_t sent_before = xb_interface_bytes_sent();
    xb_status status = XB_OK;
    xb_error failure;

    if (!network->unmeasurable && !result->arena.failed)
        status = run_rounds(stepper, ends, &failure);
    if (xb_namespaces_are_hosts(result->machine))
        discard_unless_sent(network, xb_interface_bytes_sent() - sent_before);
    if (comm) {
        xb_end_steps(stepper);
        xb_collect_readings(stepper, before, ends);
    }
    if (status == XB_OK && xb_comm_is_broken(comm))
        status = (failure = comm->breakage).status;
    record_end(stepper, status, &failure);
    result->elapsed_s = (double)(xb_now_ns() - stepper->notifier.began_ns) / (double)XB_NS_PER_S;
    network->seconds = result->elapsed_s;
    xb_round_figure(&network->seconds);
}

static xb_status create_result(const xb_session *session, const xb_plan *plan,
                               struct xb_result **result, xb_error *error)
{
    XB_TRY(xb_result_for_plan(XB_RESULT_RUN, session->machine, plan, result, error));

    const struct xb_network network = {
        .is_unverified = plan->settings->verify == XB_VERIFY_OFF,
        .most_bytes = (uint64_t)plan->settings->size,
        .expected_gb_per_s = plan->netcheck.port_gbps / 8.0,
        .all_reduce = {.not_run = "the check ended before it", .bus_gb_per_s = NAN}};
    const struct xb_health_report health = {
        .network = xb_arena_copy(&(*result)->arena, &network, 1, sizeof network)};

    (*result)->planned_tests = 0;
    (*result)->health = xb_arena_copy(&(*result)->arena, &health, 1, sizeof health);
    return (*result)->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_netcheck(xb_session *session, const xb_plan *plan, xb_observer observer, void *context,
                      xb_result **result, xb_error *error)
{
    struct xb_stepper stepper = {session, plan,
                                 .notifier = {observer, context, .began_ns = xb_now_ns()}};
    struct xb_port_reading before[XB_MAX_NICS];

    XB_TRY(xb_session_admit(session, plan, error));
    XB_TRY(xb_session_check_driver(session, error));

    xb_status status = check_plan(plan, error);

    if (status == XB_OK)
        status = create_result(session, plan, &stepper.result, error);
    status = xb_check_run(session, plan, status, error);
    if (status != XB_OK || !stepper.result) {
        xb_result_destroy(stepper.result);
        return status;
    }
    if (session->comm)
        session->comm->independent = false;
    stepper.notifier.event.result = stepper.result;
    xb_notify(&stepper.notifier, XB_EVENT_RUN_STARTED, "");
    xb_read_ports(session->machine, before);
    if (session->machine->rank == 0) {
        lead(&stepper, before);
    } else {
        xb_follow_steps(&stepper);
        xb_collect_readings(&stepper, before, NULL);
        stepper.result->health->network->unmeasurable = "rank 0 has the figures and the verdict";
    }
    if (!stepper.result->arena.failed)
        xb_judge_network(stepper.result);
    if (stepper.result->arena.failed) {
        xb_result_destroy(stepper.result);
        return XB_OUT_OF_MEMORY(error);
    }
    *result = stepper.result;
    return XB_OK;
}
