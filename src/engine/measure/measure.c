#include "engine/measure/measure.h"

#include "base/clock.h"
#include "engine/measure/gpu_monitor.h"
#include "engine/measure/samples.h"
#include "engine/measure/scheduler.h"
#include "engine/measure/trials.h"
#include "engine/ops/user_data.h"
#include "engine/ranks/sync.h"

/*
 * The most samples kept when their number is not known beforehand. A second can yield a million,
 * which would make saved results too large to read. A run to a precision keeps more, since its
 * confidence interval narrows only with the samples that are kept.
 */
enum { SAMPLE_LIMIT = 1 << 14, PRECISION_SAMPLE_LIMIT = 1 << 20 };

/* A saturated test is measured again if its transfers did not end together after all. */
enum { MOST_RETAKES = 2 };

/* A retest of brief iterations ends at this many samples, to keep the result small. */
enum { MOST_RETEST_SAMPLES = 1000 };

#define PROGRESS_EVERY_NS (XB_NS_PER_S / 5)

struct sampler {
    struct xb_test_context *context;
    struct xb_notifier *notifier;
    const struct xb_settings *settings;
    bool checks_every_iteration;
    struct xb_scheduler scheduler;
    struct xb_samples samples;
    struct xb_gpu_monitor monitor;
    int64_t began_ns; /* the start of the first timed iteration */
    int64_t notified_ns;
    int64_t retest_ns;     /* as in struct xb_measurement */
    int64_t retest_end_ns; /* 0 until a retest's sampling starts */
    uint64_t wanted;       /* the number of samples, if it is set; `precision` raises it */
    uint64_t lost;         /* the samples whose every try was disturbed */
    bool keeps_late_polls; /* the quota throttles the polling too often for repeats to help */
};

static bool is_endless(const struct xb_settings *settings)
{
    return settings->iterations == 0 || settings->sub_iterations == 0;
}

/* A test with no set number of iterations is complete whenever an interrupt stops it. */
static bool is_open_ended(const struct xb_settings *settings)
{
    return is_endless(settings) || settings->iterations < 0 || settings->precision > 0;
}

static size_t sample_limit(const struct xb_settings *settings)
{
    if (is_endless(settings) || settings->iterations < 0)
        return SAMPLE_LIMIT;
    return settings->precision > 0 ? PRECISION_SAMPLE_LIMIT : 0;
}

static bool is_interrupted(const struct sampler *sampler)
{
    return atomic_load(&sampler->context->session->interrupted);
}

/* In a test that ranks share, sets *flag if any rank's is set. */
static xb_status agree(const struct sampler *sampler, bool *flag, xb_error *error)
{
    int level = *flag;

    XB_TRY(xb_sync_max(sampler->context->session->comm, sampler->context->test, &level, error));
    *flag = level > 0;
    return XB_OK;
}

static bool is_out_of_time(const struct sampler *sampler)
{
    return (double)(xb_now_ns() - sampler->began_ns) >=
           sampler->settings->precision_seconds * (double)XB_NS_PER_S;
}

/* This is decided beforehand, because the iteration that is checked must be poisoned first. */
static bool next_is_last(const struct sampler *sampler)
{
    const struct xb_settings *settings = sampler->settings;

    if (is_open_ended(settings) && is_interrupted(sampler))
        return true;
    if (is_endless(settings))
        return false;
    if (settings->iterations < 0)
        return xb_now_ns() - sampler->began_ns >= -settings->iterations * XB_NS_PER_S;
    if (sampler->samples.wall.count >= (uint64_t)settings->iterations && is_out_of_time(sampler))
        return true;

    const uint64_t taken = sampler->samples.wall.count + sampler->lost + 1;

    return taken >= sampler->wanted &&
           (taken >= MOST_RETEST_SAMPLES || xb_now_ns() >= sampler->retest_end_ns);
}

/* After the planned last iteration, sets *enough or asks for half as many samples again. */
static xb_status judge_precision(struct sampler *sampler, bool *enough, xb_error *error)
{
    const struct xb_settings *settings = sampler->settings;
    double interval = 0;

    if (settings->precision > 0)
        XB_TRY(xb_samples_interval(&sampler->samples, &interval, error));

    bool is_wide = interval * 100 > fmax(settings->precision, 0);

    XB_TRY(agree(sampler, &is_wide, error));
    *enough = !is_wide;
    if (*enough)
        return XB_OK;
    sampler->wanted += sampler->wanted / 2 + 1;
    *enough = is_out_of_time(sampler) || is_interrupted(sampler);
    XB_TRY(agree(sampler, enough, error));
    if (*enough)
        xb_note(&sampler->context->result->notes,
                "sampling stopped before every median was known to within %s%%: see each interval",
                xb_real_token(settings->precision).text);
    return XB_OK;
}

/* On entry *disturbance is that of the previous try, and on return it is this one's. */
static xb_status iterate(struct sampler *sampler, bool checked, enum xb_disturbance *disturbance,
                         xb_error *error)
{
    const int64_t now_ns = xb_now_ns();

    if (is_interrupted(sampler) &&
        !(is_open_ended(sampler->settings) && sampler->samples.wall.count > 0))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    if (now_ns - sampler->notified_ns >= PROGRESS_EVERY_NS) {
        sampler->notified_ns = now_ns;
        xb_notify(sampler->notifier, XB_EVENT_PROGRESS, sampler->context->test->name);
    }
    xb_rotate_buffers(sampler->context);
    XB_TRY(xb_ops_poison(sampler->context->ops, sampler->context->jobs.count, checked, error));
    XB_TRY(xb_scheduler_run_once(&sampler->scheduler, disturbance, error));
    xb_gpu_monitor_poll(&sampler->monitor, checked);
    return XB_OK;
}

static bool is_sample(const struct sampler *sampler, enum xb_disturbance disturbance)
{
    return disturbance == XB_UNDISTURBED ||
           (disturbance == XB_POLLING_THROTTLED && sampler->keeps_late_polls);
}

/* A test that can give no figure can still find wrong data. */
static xb_status give_up(struct sampler *sampler, enum xb_disturbance cause, xb_error *error)
{
    enum xb_disturbance disturbance = cause;

    if (sampler->settings->verify != XB_VERIFY_OFF) {
        XB_TRY(iterate(sampler, true, &disturbance, error));
        if (disturbance != XB_STOPPED)
            XB_TRY(xb_ops_check(sampler->context->ops, sampler->context->jobs.count, error));
    }
    return xb_disturbance_explain(&sampler->context->session->quota, cause, error);
}

/* A long run keeps only some of its samples, and needs the units of no others. */
static xb_status add_sample(struct sampler *sampler, xb_error *error)
{
    const struct xb_series *wall = &sampler->samples.wall;

    XB_TRY(xb_samples_add(&sampler->samples, false, sampler->context->arena, error));
    if (!sampler->settings->display.show_iterations ||
        (wall->count - 1) % (UINT64_C(1) << wall->thinnings) != 0)
        return XB_OK;
    return xb_scheduler_track_units(&sampler->scheduler, wall->count, error);
}

/* Each try rotates to new slots, since the previous try has brought its own into the caches. */
static xb_status take_sample(struct sampler *sampler, bool checked, bool *was_collected,
                             xb_error *error)
{
    enum xb_disturbance disturbance = XB_UNDISTURBED;

    *was_collected = true;
    for (int tries = 1; tries <= XB_SAMPLE_TRIES; tries++) {
        XB_TRY(iterate(sampler, checked, &disturbance, error));
        if (tries == XB_SAMPLE_TRIES && disturbance == XB_POLLING_THROTTLED)
            sampler->keeps_late_polls = true;
        if (is_sample(sampler, disturbance))
            return add_sample(sampler, error);
    }
    if (sampler->samples.wall.count == 0)
        return give_up(sampler, disturbance, error);
    sampler->lost++;
    *was_collected = disturbance != XB_STOPPED;
    return XB_OK;
}

static void print_addresses(const struct xb_jobs *jobs, struct xb_text *text)
{
    const enum xb_letters letters = xb_letters_of(jobs->test->settings);

    for (size_t j = 0; j < jobs->count; j++) {
        struct xb_job *job = &jobs->items[j];

        xb_text_printf(text, "%s:", xb_transfer_title(j, job->name).text);
        for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
            xb_text_printf(text, " %s %s at %p", e < job->source_count ? "from" : "to",
                           xb_spell_memory(xb_job_endpoint(job, e)->memory, letters).text,
                           xb_job_endpoint(job, e)->data);
        xb_text_printf(text, "\n");
    }
}

static void pause_for_user(const struct sampler *sampler, bool starting)
{
    struct xb_text text = {0};

    if (!sampler->settings->interactive)
        return;
    if (starting)
        print_addresses(&sampler->context->jobs, &text);
    xb_text_printf(&text, starting ? "warmed up, and ready to measure" : "measured");
    xb_notify(sampler->notifier, XB_EVENT_PAUSE, xb_text_string(&text));
    xb_text_free(&text);
}

static xb_status warm_up(struct sampler *sampler, xb_error *error)
{
    const struct xb_settings *settings = sampler->settings;
    const int64_t until_ns = xb_now_ns() + settings->warmup_ms * (XB_NS_PER_S / 1000);

    xb_rewind_buffers(sampler->context);
    for (int64_t w = 0;; w++) {
        bool more = w < settings->warmups || xb_now_ns() < until_ns;
        enum xb_disturbance disturbance = XB_UNDISTURBED;

        XB_TRY(agree(sampler, &more, error));
        if (!more)
            return XB_OK;
        XB_TRY(iterate(sampler, false, &disturbance, error));
        if (disturbance < XB_WORK_THROTTLED)
            XB_TRY(xb_samples_add(&sampler->samples, true, sampler->context->arena, error));
    }
}

/* Simulated times owe nothing to the wall clock. A retake gets only what is left of the time. */
static void lengthen_for_retest(struct sampler *sampler)
{
    if (sampler->context->session->machine->gpus.simulated)
        sampler->wanted *= 2;
    else if (sampler->retest_end_ns == 0)
        sampler->retest_end_ns = sampler->began_ns + sampler->retest_ns;
}

static xb_status take_samples(struct sampler *sampler, xb_error *error)
{
    const struct xb_settings *settings = sampler->settings;
    const int64_t verify = sampler->checks_every_iteration ? XB_VERIFY_EVERY : settings->verify;

    sampler->began_ns = xb_now_ns();
    sampler->wanted = (uint64_t)XB_GREATER(settings->iterations, 0);
    if (sampler->retest_ns > 0)
        lengthen_for_retest(sampler);
    for (bool last = false; !last;) {
        last = next_is_last(sampler);
        XB_TRY(agree(sampler, &last, error));

        const bool checked = verify == XB_VERIFY_EVERY || (verify == XB_VERIFY_LAST && last);
        bool was_collected;

        XB_TRY(take_sample(sampler, checked, &was_collected, error));
        /* An iteration that was not collected has no checksums to check. */
        if (!was_collected && last)
            return give_up(sampler, XB_STOPPED, error);
        if (!was_collected)
            continue;
        sampler->notifier->event.iteration++;
        if (last)
            XB_TRY(judge_precision(sampler, &last, error));
        if (last) {
            xb_gpu_monitor_poll(&sampler->monitor, true);
            pause_for_user(sampler, false);
        }
        if (checked)
            XB_TRY(xb_ops_check(sampler->context->ops, sampler->context->jobs.count, error));
    }
    return XB_OK;
}

static void withhold_wall_times(struct xb_test_result *test)
{
    test->aggregate = (struct xb_measure){.bytes = test->aggregate.bytes};
    for (size_t e = 0; e < test->executor_count; e++)
        test->executors[e].wall_ns = (struct xb_summary){0};
    xb_note(&test->notes, "a cgroup's CPU quota throttled the thread that watches the GPUs, so "
                          "there are no wall-clock figures; those by the GPUs' clocks stand");
}

static xb_status report(struct sampler *sampler, xb_error *error)
{
    const struct xb_test_context *context = sampler->context;
    const struct xb_session *session = context->session;

    XB_TRY(xb_scheduler_describe(&sampler->scheduler, error));
    XB_TRY(xb_samples_report(&sampler->samples, &context->caches, context->result, context->arena,
                             error));
    XB_TRY(xb_mark_blank_reads(context->ops, context->result, context->arena, error));
    if (sampler->keeps_late_polls)
        withhold_wall_times(sampler->context->result);
    if (sampler->lost > 0)
        xb_note(&sampler->context->result->notes,
                "some samples are left out, since a CPU quota or a stop disturbed every try");
    xb_add_caveats(&context->jobs, &session->machine->gpus, &session->plugin, context->result);
    return XB_OK;
}

static xb_status measure(struct sampler *sampler, xb_error *error)
{
    struct xb_test_context *context = sampler->context;
    const struct xb_session *session = context->session;
    const struct xb_gpu_set *gpus = &session->machine->gpus;

    xb_scheduler_close(&sampler->scheduler);
    xb_samples_close(&sampler->samples);
    sampler->lost = sampler->notifier->event.iteration = 0;
    XB_TRY(xb_samples_open(&sampler->samples, &context->jobs, gpus, context->result,
                           sample_limit(sampler->settings), error));
    XB_TRY(xb_scheduler_open(&sampler->scheduler, context, false, error));
    xb_gpu_monitor_start(&sampler->monitor, context->test);
    XB_TRY(xb_sync_barrier(session->comm, XB_BETWEEN_PHASES, error));
    XB_TRY(warm_up(sampler, error));
    XB_TRY(xb_sync_barrier(session->comm, XB_BETWEEN_PHASES, error));
    pause_for_user(sampler, true);
    return take_samples(sampler, error);
}

/* The samples of ranks that each run the test are added up, so no rank may retake its own alone. */
static bool may_retake(const struct xb_test_context *context)
{
    const struct xb_comm *comm = context->session->comm;

    return !is_open_ended(context->test->settings) && !context->test->settings->interactive &&
           (!comm || comm->independent || context->test->is_shared);
}

static xb_status run(struct sampler *sampler, xb_error *error)
{
    struct xb_test_context *context = sampler->context;
    xb_status status = xb_test_context_open(context, error);
    bool balanced;

    /* Opening may have started helpers, and a test that could not open still has GPU states. */
    xb_gpu_monitor_start(&sampler->monitor, context->test);
    XB_TRY(status);
    xb_takeover_note_progress(&context->session->takeover);
    XB_TRY(xb_ops_fill(context->ops, context->jobs.count, error));
    XB_TRY(xb_search_sub_executors(context, error));
    XB_TRY(xb_saturate(context, &balanced, error));
    for (int retakes = 0; status == XB_OK; retakes++) {
        /* Passes that the trials could not balance would do no better in a retake. */
        bool retake = balanced && retakes < MOST_RETAKES && may_retake(context);

        status = measure(sampler, error);
        if (status == XB_OK)
            status = xb_saturate_review(context, &sampler->samples, &retake, error);
        if (!retake)
            break;
    }
    if (status == XB_OK || (status == XB_ERROR_MISMATCH && sampler->samples.wall.count > 0))
        XB_TRY(report(sampler, error));
    return status;
}

/* Cleaning up after a fault may block, and the fault must then still be reported. */
static void keep_failure(struct xb_takeover *takeover, const xb_error *failure)
{
    xb_takeover_close(takeover);
    takeover->failure = *failure;
    xb_takeover_open(takeover);
}

xb_status xb_measure_test(struct xb_session *session, struct xb_measurement *measurement,
                          xb_error *error)
{
    const struct xb_test *test = measurement->test;
    const bool open_ended = is_open_ended(test->settings);
    struct xb_test_context context = {.session = session,
                                      .test = test,
                                      .result = measurement->result,
                                      .arena = measurement->arena,
                                      .cancel = open_ended ? NULL : &session->interrupted,
                                      .is_judged = measurement->evidence != NULL};
    struct sampler sampler = {.context = &context,
                              .notifier = measurement->notifier,
                              .settings = test->settings,
                              .checks_every_iteration = measurement->checks_every_iteration,
                              .monitor = {.session = session,
                                          .notes = &context.result->notes,
                                          .evidence = measurement->evidence},
                              .notified_ns = xb_now_ns(),
                              .retest_ns = measurement->retest_ns};

    if (!open_ended && measurement->retest_ns == 0)
        sampler.notifier->event.iteration_count = (uint64_t)test->settings->iterations;
    xb_notify(sampler.notifier, XB_EVENT_TEST_STARTED, test->name);
    atomic_store(&session->interrupt.grace_is_spent, false);
    atomic_store(&session->interrupt.hang_ns, xb_hang_ns_of(test));
    session->interrupt.relay_thread = pthread_self();
    session->takeover.failure.status = XB_OK;
    xb_takeover_open(&session->takeover);

    xb_status status = run(&sampler, error);

    if (status != XB_OK && error->lack == XB_LACK_TIME)
        status = XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    if (status != XB_OK)
        keep_failure(&session->takeover, error);
    if (status != XB_ERROR_INTERRUPTED && !context.was_stuck)
        xb_gpu_monitor_report(&sampler.monitor, context.result, context.arena);
    if (status == XB_ERROR_TIMEOUT && atomic_load(&session->interrupt.grace_is_spent) &&
        !atomic_load(&session->interrupt.is_time_limit)) {
        struct xb_text title = {0};

        xb_error_prefix(error, "in \"%.80s\"", xb_test_title(test, &title));
        xb_text_free(&title);
    }
    if (status == XB_ERROR_TIMEOUT)
        measurement->own_timeout = *error;
    status = xb_sync_end_test(session->comm, status, error);
    xb_scheduler_close(&sampler.scheduler);
    xb_samples_close(&sampler.samples);
    xb_test_context_close(&context);
    xb_takeover_close(&session->takeover);
    return status;
}
