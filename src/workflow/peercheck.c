/*
 * Going through the peer check: first each GPU alone, and then each ordered pair. Under a
 * launcher, every rank checks its own GPUs, in step with the others, and all form a fleet.
 */
#include "workflow/peercheck.h"
#include "engine/jobs.h"
#include "engine/ranks/merge.h"
#include "engine/ranks/sync.h"
#include "engine/run.h"
#include "engine/test_result.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "settings/judging.h"
#include "workflow/fleet.h"

/* Most tests are over sooner than a barrier, so the ranks do not meet after each. */
#define MEET_EVERY_NS (XB_NS_PER_S / 10)

struct check {
    struct xb_session *session;
    const struct xb_settings *settings;
    struct xb_result *result;
    struct xb_notifier notifier;
    int gpus;                /* how many it may use */
    uint64_t missing_gpus;   /* as in struct xb_devices */
    const char *stop_reason; /* once set, the remaining tests are skipped */
    const char *pair_reason; /* why there is no pair; or NULL */
    bool interrupted;
    int64_t met_ns; /* when this rank last met the others */
    struct xb_peer_evidence evidence;
};

/* With too few GPUs, G0 and G0->G1 stand for what could not be run. */
static int listed_gpus(const struct check *check)
{
    return XB_GREATER(check->gpus, 1);
}

static const struct xb_peer_result *listed_pairs(const struct check *check, size_t *count)
{
    static const struct xb_peer_result stand_in = {.from = 0, .to = 1};

    *count = XB_GREATER(check->result->peer_count, 1);
    return check->pair_reason ? &stand_in : check->result->peers;
}

static uint64_t count_tests(const struct check *check)
{
    const struct xb_gpu_set *set = &check->session->machine->gpus;
    struct xb_peer_case cases[XB_MAX_PEER_CASES];
    uint64_t count = (uint64_t)listed_gpus(check) * xb_peer_cases(set, 0, 0, cases);
    size_t pair_count = 0;
    const struct xb_peer_result *pairs = listed_pairs(check, &pair_count);

    for (size_t p = 0; p < pair_count; p++)
        count += xb_peer_cases(set, pairs[p].from, pairs[p].to, cases);
    return count;
}

/* A scenario needs the plug-in's support, one buffer on a GPU, and up to two on the host. */
static xb_status check_available(const struct check *check, xb_error *error)
{
    if (check->gpus > 0)
        XB_TRY(xb_plugin_require(&check->session->plugin, XB_PLUGIN_PEERCHECK, error));
    for (int g = 0; g < check->gpus; g++) {
        const struct xb_transfer buffers = {
            .source_count = 3,
            .sources = {{XB_MEMORY_DEVICE, g},
                        {XB_MEMORY_PINNED_NEAR_GPU, g},
                        {XB_MEMORY_PINNED_NEAR_GPU, g}},
            .bytes = (uint64_t)check->settings->size,
        };
        const struct xb_test test = {
            .settings = check->settings, .transfers = &buffers, .transfer_count = 1};

        XB_TRY(xb_check_capacity(check->session->machine, &test, error));
    }
    return XB_OK;
}

static void note_limits(const struct check *check)
{
    const struct xb_gpu_set *set = &check->session->machine->gpus;
    const struct xb_settings *settings = check->settings;
    struct xb_notes *notes = &check->result->notes;
    bool one_physical_gpu = check->gpus > 0;

    for (int g = 1; g < check->gpus; g++)
        one_physical_gpu &= set->links[0][g].kind == XB_LINK_SELF;
    if (one_physical_gpu)
        xb_note(notes, "only one physical GPU is in use, so access between GPUs was not checked");
    if (settings->damage >= settings->size)
        xb_note(notes, "the buffers end before the damage offset");
    else if (settings->damage != XB_UNSET)
        xb_note(notes, "the data was damaged on purpose, by the damage setting");
}

/* Makes every check that can refuse the input, and touches no device. */
static xb_status prepare(struct check *check, xb_error *error)
{
    const struct xb_machine *machine = check->session->machine;
    const struct xb_devices devices = xb_count_devices(machine, check->settings, XB_DEVICE_GPU);
    struct xb_result *result = check->result;

    check->gpus = devices.visible;
    check->missing_gpus = devices.missing;
    xb_notes_extend(&result->notes, &machine->notes);
    xb_note_missing_gpus(machine, devices.missing, &result->notes);
    XB_TRY(xb_devices_check(machine, check->settings, &result->notes, error));
    if (check_available(check, error) != XB_OK) {
        if (error->status != XB_ERROR_UNAVAILABLE || !check->settings->skip_unavailable)
            return error->status;
        check->stop_reason = xb_arena_string(&result->arena, error->message);
    }
    if (check->gpus == 0)
        check->stop_reason = xb_arena_string(&result->arena, xb_describe_devices(&devices).text);
    if (check->gpus < 2)
        check->pair_reason = xb_arena_printf(&result->arena, "it needs two GPUs, but %s",
                                             xb_describe_devices(&devices).text);
    xb_settings_note_unused(check->settings, &machine->gpus, &result->notes);
    note_limits(check);
    if (!xb_peers_lay_out(result, check->gpus) || result->arena.failed || result->notes.failed)
        return XB_OUT_OF_MEMORY(error);
    result->planned_tests = count_tests(check);
    check->evidence.gpus_of_tests =
        xb_arena_alloc(&result->arena, result->planned_tests, sizeof(uint64_t));
    return result->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static void run_scenario(struct check *check, const struct xb_peer_scenario *scenario,
                         struct xb_test_result *row)
{
    const struct xb_plugin *plugin = &check->session->plugin;
    struct xb_arena *arena = &check->result->arena;
    struct xb_peer_finding finding;
    xb_error failure;
    xb_status status =
        plugin->ops->peercheck->check_peers(plugin->backend, scenario, &finding, &failure);

    if (finding.checked && xb_peers_judge(row, &finding, &failure) != XB_OK)
        status = failure.status;
    if (status == XB_OK)
        return;
    row->outcome = failure.lack == XB_LACK_TIME ? XB_OUTCOME_SKIPPED : XB_OUTCOME_FAILED;
    row->error = status;
    row->lack = failure.lack;
    row->reason = xb_arena_string(arena, failure.message);
    if (failure.hint[0])
        xb_note(&check->result->notes, "%s", failure.hint);
    if (xb_plugin_is_stuck(plugin))
        check->stop_reason = xb_arena_printf(arena, "not run: a GPU is still busy with test %zu",
                                             check->result->test_count);
}

static xb_status run_case(struct check *check, struct xb_peer_case *peer_case, xb_error *error)
{
    const struct xb_settings *settings = check->settings;
    struct xb_peer_scenario *scenario = &peer_case->scenario;
    struct xb_result *result = check->result;
    struct xb_transfer transfer;
    struct xb_test test = {
        .name = peer_case->name, .skip_reason = peer_case->skip_reason, .transfers = &transfer};

    scenario->seed = (uint32_t)result->test_count;
    scenario->bytes = (uint64_t)settings->size;
    scenario->damage = settings->damage < settings->size ? settings->damage : XB_UNSET;
    if (scenario->gpu != scenario->peer && check->pair_reason)
        test.skip_reason = check->pair_reason;
    if (check->stop_reason)
        test.skip_reason = check->stop_reason;
    check->notifier.event.test = result->test_count;
    check->evidence.gpus_of_tests[result->test_count] =
        xb_gpu_bit(scenario->gpu) | xb_gpu_bit(scenario->peer);
    if (!test.skip_reason) {
        test.transfer_count = xb_peer_transfer(scenario, &transfer) ? 1 : 0;
        xb_notify(&check->notifier, XB_EVENT_TEST_STARTED, test.name);
    }

    struct xb_test_result *row = xb_result_add_test(result, &test);

    if (!row)
        return XB_OUT_OF_MEMORY(error);
    row->group = peer_case->group;
    if (!test.skip_reason)
        run_scenario(check, scenario, row);
    if (result->arena.failed)
        return XB_OUT_OF_MEMORY(error);
    xb_notify(&check->notifier, XB_EVENT_TEST_FINISHED, row->name);
    return XB_OK;
}

/*
 * Meets the other ranks now and then, so that none waits for much longer than one test takes, and
 * an interrupt reaches all. Returns whether any rank has more to do, and none was interrupted.
 */
static bool keep_step(struct check *check, bool has_more)
{
    const struct xb_test own = {.settings = check->settings};
    enum xb_next_test next = XB_NEXT_NONE;
    xb_status status = XB_OK;
    xb_error error;

    if (check->interrupted)
        return false;
    if (xb_session_take_interrupt(check->session))
        status = XB_FAIL(&error, XB_ERROR_INTERRUPTED, "interrupted");
    else if (has_more && xb_now_ns() - check->met_ns < MEET_EVERY_NS)
        return true;
    status =
        xb_sync_begin_test(check->session->comm, status, has_more ? &own : NULL, &next, &error);
    check->met_ns = xb_now_ns();
    check->interrupted = status != XB_OK;
    /* The request may also have come by the relay, and must not reach into a later run. */
    if (check->interrupted)
        xb_session_take_interrupt(check->session);
    return !check->interrupted && next != XB_NEXT_NONE;
}

static xb_status run_cases(struct check *check, int gpu, int peer, xb_error *error)
{
    struct xb_peer_case cases[XB_MAX_PEER_CASES];
    const size_t count = xb_peer_cases(&check->session->machine->gpus, gpu, peer, cases);

    for (size_t c = 0; c < count && keep_step(check, true); c++)
        XB_TRY(run_case(check, &cases[c], error));
    return XB_OK;
}

static xb_status clear_devices(const struct check *check, xb_error *error)
{
    const struct xb_plugin *plugin = &check->session->plugin;

    xb_pool_empty(&check->session->pool);
    atomic_store(&check->session->interrupt.hang_ns, xb_hang_ns((double)check->settings->size));
    plugin->ops->set_timeout(plugin->backend, xb_timeout_ns(check->settings));
    return plugin->ops->peercheck->reset(plugin->backend, check->gpus, error);
}

static xb_status run_all(struct check *check, xb_error *error)
{
    struct xb_result *result = check->result;
    size_t pair_count = 0;
    const struct xb_peer_result *pairs = listed_pairs(check, &pair_count);

    if (!check->stop_reason && keep_step(check, true))
        XB_TRY(clear_devices(check, error));
    for (int g = 0; g < listed_gpus(check); g++)
        XB_TRY(run_cases(check, g, g, error));
    for (size_t p = 0; p < pair_count && !check->interrupted; p++) {
        const size_t first_test = result->test_count;

        XB_TRY(run_cases(check, pairs[p].from, pairs[p].to, error));
        if (!check->pair_reason)
            xb_peers_sum_up(result, &result->peers[p], first_test, !check->interrupted);
    }
    return result->arena.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static void complete(struct check *check)
{
    struct xb_comm *comm = check->session->comm;
    struct xb_result *result = check->result;
    struct xb_peer_evidence *evidence = &check->evidence;
    xb_error failure;

    check->notifier.began_ns = xb_now_ns();
    check->notifier.event = (xb_event){.result = result, .test_count = result->planned_tests};
    if (comm) {
        comm->independent = true;
        comm->is_soak = false;
        xb_merge_notes(comm, result, &failure);
    }
    xb_notify(&check->notifier, XB_EVENT_RUN_STARTED, "");

    const bool broke_down = run_all(check, &failure) != XB_OK;

    if (broke_down)
        evidence->breakdown = failure;
    while (keep_step(check, false))
        continue;
    evidence->was_interrupted = check->interrupted;
    result->out_of_time = check->interrupted && xb_time_is_up(&check->session->time_limit);
    xb_result_conclude(result, broke_down ? &failure : NULL, check->interrupted,
                       check->notifier.began_ns);
    evidence->has_lost_gpus = check->missing_gpus != 0;
    if (xb_check_gpus_present(result->machine, check->settings, check->missing_gpus,
                              &evidence->absence) != XB_OK)
        xb_fail_for_missing_gpus(result, &evidence->absence);
}

/* Collective. */
static xb_status judge_fleet(struct check *check, xb_error *error)
{
    xb_peers_give_verdict(check->result, &check->evidence);
    if (check->result->arena.failed)
        return XB_OUT_OF_MEMORY(error);
    return xb_fleet_gather(check->session->comm, &check->settings->limits, check->result, error);
}

static xb_status settle_size(struct xb_settings *settings, xb_error *error)
{
    XB_TRY(xb_settings_apply(settings, "size", "4M", XB_ORIGIN_PRESET, "peercheck", error));
    if (settings->size > 0)
        return xb_settings_check(settings, error);
    return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "give one size, such as 4M",
                             "peercheck does not sweep, so its size cannot be 0");
}

/* `own` is a copy of the settings, or NULL if memory ran out. */
static xb_status admit(struct check *check, struct xb_settings *own, xb_error *error)
{
    if (!own)
        return XB_OUT_OF_MEMORY(error);
    if (own->soak > 0)
        return XB_FAIL(error, XB_ERROR_INPUT, "soak repeats a plan, and peercheck has none");
    if (xb_demanded_reference(own))
        return XB_FAIL(error, XB_ERROR_INPUT, "%s would judge nothing: peercheck measures no rate",
                       xb_demanded_reference(own));
    XB_TRY(settle_size(own, error));
    XB_TRY(
        xb_result_create(XB_RESULT_PEERCHECK, check->session->machine, own, &check->result, error));
    return prepare(check, error);
}

xb_status xb_peercheck(xb_session *session, const xb_settings *settings, xb_observer observer,
                       void *context, xb_result **result, xb_error *error)
{
    XB_TRY(xb_session_admit(session, NULL, error));
    XB_TRY(xb_session_check_driver(session, error));

    struct xb_settings *own = xb_settings_clone(settings);
    struct check check = {.session = session,
                          .settings = own,
                          .notifier = {.observer = observer, .context = context}};
    xb_status status = xb_session_share_status(session, admit(&check, own, error), error);

    if (status == XB_OK && check.result) {
        complete(&check);
        status = session->comm ? judge_fleet(&check, error) : XB_OK;
    }
    if (status == XB_OK)
        *result = check.result;
    else
        xb_result_destroy(check.result);
    xb_settings_destroy(own);
    return status;
}
