#include "engine/takeover.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sysfs.h"
#include "engine/jobs.h"
#include "engine/left_out.h"
#include "plan/check/devices.h"

enum { CLOSED, OPEN, TAKEN };

/* Starting a GPU's context, or pinning memory, takes far longer than moving the data. */
enum { CALL_HANG_FACTOR = 5 };

void xb_takeover_note_progress(struct xb_takeover *takeover)
{
    if (!takeover->run)
        return;
    atomic_store(&takeover->progress_cpu_ns, xb_clock_ns(CLOCK_THREAD_CPUTIME_ID));
    atomic_store(&takeover->progress_ns, xb_now_ns());
}

void xb_takeover_open(struct xb_takeover *takeover)
{
    if (!takeover->run)
        return;
    takeover->result = *takeover->run->result;
    pthread_getcpuclockid(pthread_self(), &takeover->cpu_clock);
    takeover->stops = xb_stop_detector_read(&takeover->run->session->stops);
    xb_takeover_note_progress(takeover);
    atomic_store(&takeover->state, OPEN);
}

bool xb_takeover_close(struct xb_takeover *takeover)
{
    int state = OPEN;

    if (atomic_compare_exchange_strong(&takeover->state, &state, CLOSED))
        return true;
    while (state == TAKEN)
        pause();
    return false;
}

/* Whether a thread besides the caller's is running, or waiting for a core. */
static bool has_runnable_threads(void)
{
    glob_t threads = {0};
    size_t runnable = 0;

    glob("/proc/self/task/*", GLOB_NOSORT, NULL, &threads);
    for (size_t t = 0; t < threads.gl_pathc; t++)
        runnable += strchr(xb_sysfs_line(threads.gl_pathv[t], "status", "State").text, 'R') != NULL;
    globfree(&threads);
    return runnable > 1;
}

/*
 * How long the run has been blocked, as far as that can be the hardware's doing. A process that has
 * work to do may only be short of CPU, so then just the time counts in which the run spun.
 */
static double blocked_s(const struct xb_session *session)
{
    const struct xb_takeover *takeover = &session->takeover;
    const int64_t blocked_ns =
        has_runnable_threads()
            ? xb_clock_ns(takeover->cpu_clock) - atomic_load(&takeover->progress_cpu_ns)
            : xb_now_ns() - atomic_load(&takeover->progress_ns);

    if (xb_stop_detector_read(&session->stops) != takeover->stops)
        return 0;
    return (double)blocked_ns / (double)XB_NS_PER_S;
}

/* Records what the run was blocked in, if that is a fault. Returns false if memory ran out. */
static bool record_fault(struct xb_run_state *run)
{
    const double seconds = blocked_s(run->session);
    struct xb_machine *machine = run->result->machine;
    xb_error failure = run->session->takeover.failure;
    struct xb_text title = {0};

    if (!run->test && seconds >= XB_DRIVER_HANG_S) {
        machine->no_gpu_lack = XB_LACK_WORKING_DRIVER;
        machine->no_gpu_reason = xb_arena_printf(
            &machine->arena, "it had not reported the GPUs' counters after %.0f s", seconds);
    }
    if (!run->test)
        return !machine->arena.failed;
    if (failure.status == XB_OK && xb_gpus_of_test(run->test) != 0 &&
        seconds * (double)XB_NS_PER_S >= CALL_HANG_FACTOR * (double)xb_hang_ns_of(run->test))
        xb_error_set(&failure, XB_ERROR_TIMEOUT,
                     "hung: a call to the driver had not returned after %.1f s, when the time "
                     "limit ran out",
                     seconds);
    else if (failure.status == XB_OK && seconds >= 1)
        xb_note(&run->result->notes,
                "the test \"%s\" had been blocked for %.1f s when the time limit "
                "ran out, which is too short to call it hung",
                xb_test_title(run->test, &title), seconds);
    xb_text_free(&title);
    return failure.status == XB_OK || failure.status == XB_ERROR_INTERRUPTED ||
           xb_add_failed_test(run, &failure);
}

/*
 * The run's thread never comes back to free its result, so the copy takes the lists over and may
 * point into the arena. It needs an arena and a machine of its own, which that thread may yet use.
 */
static struct xb_result *take_result(const struct xb_takeover *takeover)
{
    struct xb_machine *machine = xb_machine_clone(takeover->result.machine);
    struct xb_result *result = machine ? malloc(sizeof *result) : NULL;

    if (!result) {
        xb_machine_destroy(machine);
        return NULL;
    }
    *result = takeover->result;
    result->arena = (struct xb_arena){0};
    result->machine = machine;
    return result;
}

xb_status xb_session_take_over(xb_session *session, xb_result **result, xb_error *error)
{
    struct xb_takeover *takeover = &session->takeover;
    int state = OPEN;

    if (!atomic_compare_exchange_strong(&takeover->state, &state, TAKEN))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "no run is at work on the devices");

    const struct xb_run_state *blocked = takeover->run;
    struct xb_run_state run = {.session = session,
                               .plan = blocked->plan,
                               .result = take_result(takeover),
                               .reviewer = blocked->reviewer,
                               .test = blocked->test,
                               .test_number = blocked->test_number,
                               .planned_count = blocked->planned_count,
                               .again = blocked->again};
    xb_status status = run.result && record_fault(&run) ? XB_OK : XB_OUT_OF_MEMORY(error);

    if (status == XB_OK && session->comm)
        xb_note(&run.result->notes,
                "this is the result of rank %d alone, which could not reach "
                "the others in time",
                session->machine->rank);
    if (status == XB_OK)
        status = xb_leave_out_the_rest(&run, error);
    if (status == XB_OK)
        xb_result_conclude(run.result, NULL, true, blocked->notifier.began_ns);
    if (status == XB_OK && run.reviewer)
        status = run.reviewer->judge_alone(run.reviewer->context, run.result, error);
    if (status == XB_OK)
        *result = run.result;
    else
        xb_result_destroy(run.result);
    return status;
}
