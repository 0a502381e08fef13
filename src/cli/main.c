/* The xferbench command: from arguments to a result, its reports and the exit code. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/help/help.h"
#include "cli/time_limit.h"

static void prepare_process(void)
{
    signals_catch();
    /* Otherwise an output file could take a closed stream's number, and receive its text. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    /* All text is UTF-8, whatever the user's locale. If this call fails, messages escape it. */
    setlocale(LC_CTYPE, "C.UTF-8");
    setvbuf(stderr, NULL, _IOLBF, 0);
}

static int finish_printing(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    say_failure("standard output: cannot write to it: %s", strerror(errno));
    return XB_OUTCOME_FAILED;
}

static xb_status print_only(const struct command *command, const struct arguments *arguments,
                            struct words words, xb_error *error)
{
    if (arguments->outputs.count == 0)
        return command->print(arguments, words, error);
    describe(error, XB_ERROR_INPUT, "%s makes no result for --output", command->name);
    hint(error, "redirect standard output instead");
    if (command_has_session(command))
        ranks_report_refusal(arguments, error);
    return XB_ERROR_INPUT;
}

/* Returns the exit code. `opening` says that the session could not be opened. */
static int report_no_result(const struct arguments *arguments, struct outputs *outputs,
                            bool opening, const char *preset, xb_error *error)
{
    /* The time limit or a signal breaks a blocked read, and is then the likely cause. */
    time_limit_explain(error);
    if (signals_caught())
        describe(error, XB_ERROR_INTERRUPTED, "interrupted before the run began");
    say_error(error);
    outputs_abandon(outputs, error);
    return error->lack == XB_LACK_TIME ? XB_OUTCOME_SKIPPED
                                       : arguments->dialect->error_code(error, opening, preset);
}

/* `context` is the invocation. Returns the exit code. */
static int report_result(const xb_result *result, void *context)
{
    const struct invocation *invocation = context;
    const struct dialect *dialect = invocation->arguments->dialect;
    const int code = dialect->result_code(result, invocation->plan, invocation->preset);

    /* A failure stands even if a reader stalls the report. A pass must have been delivered. */
    if (code != 0)
        time_limit_set_code(code);
    outputs_finish(invocation->outputs, result, code == 0);
    if (dialect->after_run)
        dialect->after_run(invocation->preset, result);
    return invocation->outputs->lost ? XB_OUTCOME_FAILED : code;
}

/*
 * Shuts the session down on all ranks, and returns the exit code. Without `has_result`, the other
 * ranks could only repeat the error that was already reported, so their status is ignored.
 */
static int finish_session(xb_session *session, bool has_result, int code)
{
    xb_error error = {0};
    xb_error lost;
    xb_status status = xb_session_finish(session, &error);

    if (xb_session_agree(session, XB_OK, &lost) == XB_OK) {
        xb_error agreed_error = error;
        const xb_status agreed = xb_session_agree(session, status, &agreed_error);

        status = has_result ? agreed : status;
        error = agreed_error;
    } else if (status == XB_OK && code == 0) {
        error = lost;
        status = lost.status;
    }
    if (status == XB_OK)
        return code;
    say_error(&error);
    return XB_OUTCOME_FAILED;
}

static int make_result(const struct command *command, const struct arguments *arguments,
                       struct words words, struct outputs *outputs)
{
    struct invocation invocation = {
        .arguments = arguments, .outputs = outputs, .preset = preset_among(words)};
    xb_result *result = NULL;
    xb_error error;
    xb_status status = xb_session_open(arguments->settings, &invocation.session, &error);

    signals_interrupt(invocation.session);
    /* Ranks make a plan together, so each must first learn of any that has already failed. */
    if (status == XB_OK)
        status = xb_session_agree(invocation.session, XB_OK, &error);

    const bool all_ranks_ready = status == XB_OK;

    if (all_ranks_ready)
        status = command_plan(command->input, words, &invocation, &error);
    if (status == XB_OK && invocation.plan)
        status = outputs_fit_plan(outputs, invocation.plan, invocation.preset, &error);
    if (all_ranks_ready)
        status = xb_session_agree(invocation.session, status, &error);

    const bool began = status == XB_OK;

    time_limit_watch(invocation.session, report_result, &invocation);
    if (began)
        status = command->make(&invocation, &result, &error);
    time_limit_watch(NULL, NULL, NULL);
    signals_interrupt(NULL);

    /* Report before closing the session, because closing may block on a hung device. */
    int code = status == XB_OK ? report_result(result, &invocation)
                               : report_no_result(arguments, outputs, !invocation.session,
                                                  invocation.preset, &error);

    fflush(stdout);
    time_limit_set_code(code);
    signals_limit_shutdown();
    if (began || (invocation.session && !has_ranks(arguments)))
        code = finish_session(invocation.session, status == XB_OK, code);
    xb_result_destroy(result);
    xb_plan_destroy(invocation.plan);
    if (invocation.session && xb_session_leave(invocation.session, &error) != XB_OK) {
        say_error(&error);
        code = XB_OUTCOME_FAILED;
    }
    xb_session_close(invocation.session);
    return code;
}

/* Messages never go among what a command prints for itself, such as a plan. */
static void choose_messages(const struct arguments *arguments, const struct command *command)
{
    const struct dialect *dialect = arguments->dialect;
    const char *format = arguments_format(arguments);
    const bool has_own_layout =
        strcmp(format, dialect->text_format) == 0 || strcmp(format, dialect->csv_format) == 0;

    messages_choose(dialect->messages,
                    dialect->messages_in_report && has_own_layout && !(command && command->print));
    if (arguments->settings && strcmp(xb_settings_get(arguments->settings, "quiet"), "on") == 0)
        messages_quieten();
}

/* `status` and `error` come from reading the arguments. */
static int execute(const struct arguments *arguments, xb_status status, xb_error *error)
{
    const struct command *command = NULL;
    struct words words = arguments->words;
    struct outputs outputs;
    const bool was_read = status == XB_OK;
    xb_error ignored;

    if (was_read) {
        status = command_find(&words, !is_follower(arguments), &command, error);
        if (status != XB_OK)
            hint_at_typos(arguments, error);
    } else if (has_ranks(arguments)) {
        command_find(&words, !is_follower(arguments), &command, &ignored);
    }
    if (is_follower(arguments)) {
        /* A launcher would answer any other code by killing rank 0, which has yet to report. */
        time_limit_set_code(0);
        return follow(command, arguments, words, status, error);
    }
    choose_messages(arguments, was_read ? command : NULL);
    if (status == XB_OK && command->run) {
        time_limit_watch(NULL, NULL, NULL);
        return command->run(arguments, words);
    }
    if (arguments->settings)
        xb_settings_identify_plan(arguments->settings, arguments->words.items,
                                  arguments->words.count);

    const bool prints = status == XB_OK && command->print;

    if (prints) {
        status = print_only(command, arguments, words, error);
        if (status == XB_OK)
            return finish_printing();
    }
    if (status == XB_OK)
        status = outputs_open(arguments, &outputs, error);
    else
        outputs_open(arguments, &outputs, &ignored);
    if (status == XB_OK)
        return make_result(command, arguments, words, &outputs);

    const int code = report_no_result(arguments, &outputs, false, NULL, error);

    if (!prints && (!command || command_has_session(command)))
        ranks_report_refusal(arguments, error);
    return code;
}

/* The time limit covers the reading of the profile, unless it comes from there. */
static xb_status read_profile_in_time(xb_settings *settings, double began_s, xb_error *error)
{
    TRY(time_limit_start(settings, began_s, error));
    TRY(xb_settings_read_profile(settings, error));
    return time_limit_start(settings, began_s, error);
}

int main(int argc, char **argv)
{
    const double began_s = now_s();
    struct arguments arguments;
    xb_error error;

    prepare_process();

    xb_status status = arguments_read(argc, argv, &arguments, &error);

    /* Help must not wait for a profile that comes from standard input. */
    if (status == XB_OK && !arguments.help && !arguments.version)
        status = read_profile_in_time(arguments.settings, began_s, &error);

    const bool follows = is_follower(&arguments);

    if (!follows && arguments.help)
        print_asked_help(&arguments);
    if (!follows && !arguments.help && arguments.version)
        arguments.dialect->print_version(&arguments);

    int code = arguments.help || arguments.version ? finish_printing()
                                                   : execute(&arguments, status, &error);

    arguments_free(&arguments);
    if (signals_caught() && !follows)
        code = SIGNAL_EXIT_BASE + signals_caught();
    time_limit_finish(code);
    return code;
}
