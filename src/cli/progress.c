/* Running a plan while the user watches: reports test by test, progress, and pauses. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/dialect/dialect.h"

#define PROGRESS_AFTER_S 1.0
#define PAUSE_POLL_MS 100

struct observer {
    xb_session *session;
    struct outputs *outputs;
    const struct dialect *dialect;
    const char *preset;
    struct tally tally;
    double began_s;
    bool on_terminal;
    /* Standard output is a pipe, so its last lines may still be on their way through tee. */
    bool piped;
};

static void print_count(char *text, size_t size, const char *what, uint64_t number, uint64_t of)
{
    if (of > 0)
        snprintf(text, size, "%s %" PRIu64 " of %" PRIu64, what, number, of);
    else
        snprintf(text, size, "%s %" PRIu64, what, number);
}

static void draw_progress(const struct observer *observer, const xb_event *event)
{
    const double elapsed_s = now_s() - observer->began_s;
    char test[64];
    char iteration[64] = "preparing";
    char line[192];

    if (!observer->on_terminal || elapsed_s < PROGRESS_AFTER_S)
        return;
    print_count(test, sizeof test, "test", event->test + 1, event->test_count);
    if (event->kind == XB_EVENT_PROGRESS && event->iteration > 0)
        print_count(iteration, sizeof iteration, "iteration", event->iteration,
                    event->iteration_count);
    if (event->round > 0)
        snprintf(line, sizeof line, "[%d s of %.0f] round %" PRIu64 ", %s", (int)elapsed_s,
                 event->soak_s, event->round, test);
    else
        snprintf(line, sizeof line, "[%d s] %s, %s", (int)elapsed_s, test, iteration);
    show_progress(line);
}

/*
 * Reads byte by byte, so that one pause consumes one line. It polls, because a blocked read would
 * resume after a signal.
 */
static void wait_for_enter(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};

    for (char typed = 0; typed != '\n' && !signals_caught();) {
        const int ready = poll(&input, 1, PAUSE_POLL_MS);

        if (ready < 0 ? errno != EINTR : ready > 0 && read(STDIN_FILENO, &typed, 1) <= 0)
            return;
    }
}

static void pause_with(const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");

        say("%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
    say("press Enter to continue");
    wait_for_enter();
}

static void observe(const xb_event *event, void *context)
{
    struct observer *observer = context;

    if (!observer->outputs)
        return;
    outputs_save(observer->outputs, event);
    if (event->kind == XB_EVENT_RUN_STARTED || event->kind == XB_EVENT_TEST_FINISHED) {
        if (!outputs_update(observer->outputs, event->result))
            xb_session_interrupt(observer->session);
        if (event->kind == XB_EVENT_TEST_FINISHED && observer->dialect->after_test)
            observer->dialect->after_test(observer->preset, event->result,
                                          now_s() - observer->began_s, &observer->tally);
    } else if (event->kind == XB_EVENT_PROGRESS ||
               (event->kind == XB_EVENT_TEST_STARTED && !observer->piped && event->round == 0)) {
        draw_progress(observer, event);
    } else if (event->kind == XB_EVENT_PAUSE) {
        pause_with(event->text);
    }
}

static xb_status check_health(const struct invocation *invocation, struct observer *observer,
                              xb_result **result, xb_error *error)
{
    const char *path = xb_plan_setting(invocation->plan, "baseline");
    xb_result *baseline = NULL;
    xb_status status = path[0] ? xb_result_read(path, &baseline, error) : XB_OK;

    status = xb_session_agree(invocation->session, status, error);
    if (status == XB_OK)
        status = xb_healthcheck(invocation->session, invocation->plan, baseline, observe, observer,
                                result, error);
    xb_result_destroy(baseline);
    return status;
}

xb_status run_observed(const struct invocation *invocation, xb_result **result, xb_error *error)
{
    struct stat output;
    struct observer observer = {
        .session = invocation->session,
        .outputs = invocation->outputs,
        .dialect = invocation->arguments->dialect,
        .preset = invocation->preset,
        .began_s = now_s(),
        .on_terminal = terminal_shows_progress(),
        .piped = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode),
    };

    signals_spare_writes();
    if (invocation->plan && strcmp(xb_plan_setting(invocation->plan, "judge"), "on") == 0)
        return check_health(invocation, &observer, result, error);
    if (invocation->plan)
        return xb_run(invocation->session, invocation->plan, observe, &observer, result, error);
    return xb_peercheck(invocation->session, invocation->arguments->settings, observe, &observer,
                        result, error);
}
