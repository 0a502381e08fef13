/* What the ranks other than 0 do, and how they learn of an early error. */
#include "cli/commands.h"

/* Long enough for a launcher to see that rank 0 has failed, and to end the others. */
#define REPORT_DELAY_S 3

bool has_ranks(const struct arguments *arguments)
{
    return arguments->settings && xb_launcher_may_have_ranks(arguments->settings);
}

bool is_follower(const struct arguments *arguments)
{
    return arguments->settings && xb_launcher_rank(arguments->settings) > 0;
}

void ranks_report_refusal(const struct arguments *arguments, const xb_error *error)
{
    xb_session *session = NULL;
    xb_error own = *error;
    xb_error ignored;

    if (has_ranks(arguments) && xb_session_open(arguments->settings, &session, &ignored) == XB_OK)
        xb_session_agree(session, own.status, &own);
    xb_session_close(session);
}

static void say_own_error(int rank, const xb_error *error)
{
    messages_choose(&plain_messages, false);
    say_failure("rank %d: %s", rank, error->message);
    if (error->hint[0])
        say("hint: %s", error->hint);
}

/*
 * Reports an error that could not be passed to rank 0. It waits first: if rank 0 has the same
 * error, the launcher ends this process meanwhile, and the user sees the message only once.
 */
static int report_own_error(int rank, const xb_error *error, int code)
{
    if (!signals_caught())
        nanosleep(&(struct timespec){.tv_sec = REPORT_DELAY_S}, NULL);
    if (signals_caught())
        return 0;
    say_own_error(rank, error);
    return code;
}

/*
 * Calls xb_session_agree at the same points as rank 0 does in main.c. Returns false if the ranks
 * can no longer communicate, and this one must say so.
 */
static bool follow_command(const struct command *command, struct invocation *invocation,
                           struct words words, xb_status status, xb_error *error)
{
    xb_result *result = NULL;
    xb_error lost;

    if (xb_session_agree(invocation->session, status, error) != XB_OK || !command)
        return true;
    status = command_plan(command->input, words, invocation, error);
    status = xb_session_agree(invocation->session, status, error);
    if (status != XB_OK || command->print)
        return true;
    status = command->make(invocation, &result, error);

    /* Rank 0 has taken this rank's verdict, and reports any rank that is lost. */
    const bool was_judged = result && xb_result_get_bool(result, "health.inputs.implied",
                                                         &(bool){false}, &lost) == XB_OK;

    xb_result_destroy(result);
    /* This holds a verdict that rank 0 never took, and the first rank to leave ends the others. */
    if (status == XB_ERROR_TIMEOUT)
        say_own_error(xb_session_rank(invocation->session), error);
    if (status == XB_OK)
        status = xb_session_finish(invocation->session, error);
    if (xb_session_agree(invocation->session, XB_OK, &lost) != XB_OK) {
        *error = lost;
        return was_judged;
    }
    xb_session_agree(invocation->session, status, error);
    return true;
}

/* Hydra joins the ranks' exit codes bit by bit, so this must be the code that rank 0 gives. */
static int code_of_refusal(const struct arguments *arguments, const xb_error *refusal)
{
    return refusal->lack == XB_LACK_TIME ? XB_OUTCOME_SKIPPED
                                         : arguments->dialect->error_code(refusal, true, NULL);
}

int follow(const struct command *command, const struct arguments *arguments, struct words words,
           xb_status status, xb_error *error)
{
    /* An MPI that does not understand the launcher overwrites its variables as it starts. */
    const int rank = xb_launcher_rank(arguments->settings);
    struct invocation invocation = {.arguments = arguments};
    xb_error refusal;

    if (command && !command_has_session(command))
        return 0;
    messages_choose(NULL, false);
    if (xb_session_open(arguments->settings, &invocation.session, &refusal) != XB_OK)
        return report_own_error(rank, &refusal, code_of_refusal(arguments, &refusal));
    signals_interrupt(invocation.session);

    bool is_connected = follow_command(command, &invocation, words, status, error);

    signals_interrupt(NULL);
    signals_limit_shutdown();
    xb_plan_destroy(invocation.plan);
    if (is_connected)
        is_connected = xb_session_leave(invocation.session, error) == XB_OK;
    xb_session_close(invocation.session);
    return is_connected ? 0 : report_own_error(rank, error, XB_OUTCOME_FAILED);
}
