/* The public calls that make a plan for a session, alike on every rank. */
#include <string.h>
#include <unistd.h>

#include "engine/executors/registry.h"
#include "engine/session_nics.h"
#include "input/decode.h"
#include "model/nvbandwidth.h"
#include "plan/presets/catalog.h"
#include "plan/yaml/writer.h"
#include "settings/judging.h"
#include "settings/plan_id.h"

static xb_status check_tuning(const struct xb_settings *settings, xb_error *error)
{
    for (size_t r = 0; r < XB_RUNNERS; r++)
        if (xb_runner_at(r)->check_tuning)
            XB_TRY(xb_runner_at(r)->check_tuning(&settings->tuning, error));
    return XB_OK;
}

/* The plan layer cannot ask the runners what they support, such as this CPU's instructions. */
static xb_status check_runners(const struct xb_plan *plan, xb_error *error)
{
    XB_TRY(check_tuning(plan->settings, error));
    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];

        if (!test->skip_reason && check_tuning(test->settings, error) != XB_OK) {
            xb_error_locate(error, test->position);
            return error->status;
        }
    }
    return XB_OK;
}

/* The ranks' settings may differ, but all must take part in judging if any asks for it. */
static xb_status agree_on_judging(struct xb_comm *comm, struct xb_plan *plan, xb_error *error)
{
    int64_t slots[XB_REDUCE_SLOTS] = {[XB_REDUCE_FLAG] = plan->settings->judge};
    xb_status status = XB_OK;

    XB_TRY(xb_comm_agree(comm, XB_OK, slots, error));
    if (slots[XB_REDUCE_FLAG] && !plan->settings->judge) {
        plan->judge_is_implied = true;
        status =
            xb_settings_apply(plan->settings, "judge", "on", XB_ORIGIN_FLAG, "another rank", error);
    }
    return xb_comm_agree(comm, status, NULL, error);
}

static bool uses_nics(const struct xb_plan *plan)
{
    for (const struct xb_test *test = plan->tests; test < plan->tests + plan->test_count; test++)
        for (size_t t = 0; t < test->transfer_count; t++)
            if (xb_executor_on(test->transfers[t].executor.kind, XB_DEVICE_NIC))
                return true;
    return plan->netcheck.is_asked && plan->netcheck.via != XB_NETCHECK_MPI;
}

typedef xb_status parser(const struct xb_machine *machine, const struct xb_settings *settings,
                         const struct xb_plan_source *source, struct xb_plan **plan,
                         xb_error *error);

static xb_status parse_lines(const struct xb_machine *machine, const struct xb_settings *settings,
                             const struct xb_plan_source *source, struct xb_plan **plan,
                             xb_error *error)
{
    return xb_plan_parse_lines(machine, settings, source->name, source->text, strlen(source->text),
                               plan, error);
}

/*
 * Collective. `status` is that of finding the source. Only a plan shows whether the NICs need to be
 * tried, so the first that uses any is made again with what the trial found.
 */
static xb_status make_plan(const xb_session *session, xb_status status, parser *parse,
                           const xb_settings *settings, const struct xb_plan_source *source,
                           struct xb_plan **made, xb_error *error)
{
    bool has_tried;

    if (status == XB_OK)
        status = parse(session->machine, settings, source, made, error);
    XB_TRY(xb_session_try_nics(session, status == XB_OK && uses_nics(*made), &has_tried, error));
    if (status != XB_OK || !has_tried)
        return status;
    xb_plan_destroy(*made);
    *made = NULL;
    return parse(session->machine, settings, source, made, error);
}

/* Collective. `status` is that of making the plan, and `made` may be NULL if that failed. */
static xb_status finish_plan(const xb_session *session, xb_status status, struct xb_plan *made,
                             xb_plan **plan, xb_error *error)
{
    if (status == XB_OK)
        status = check_runners(made, error);
    if (status == XB_OK)
        status = xb_settings_imply_judge(made->settings, &made->judge_is_implied, error);

    const bool is_made = xb_session_share_status(session, status, error) == XB_OK &&
                         status == XB_OK && agree_on_judging(session->comm, made, error) == XB_OK;
    const bool is_judged = is_made && made->settings->judge;

    /* A plan may have failed for want of GPUs, so the driver's error replaces its own. */
    if ((!is_judged && xb_session_check_driver(session, error) != XB_OK) || !is_made) {
        xb_plan_destroy(made);
        return error->status;
    }
    made->session_serial = session->serial;
    *plan = made;
    return XB_OK;
}

bool xb_session_finds_file(const xb_session *session, const char *path)
{
    bool found = access(path, F_OK) == 0;
    xb_error ignored;

    /* A failure breaks the communicator, and the next call then reports it. */
    if (session->comm)
        (void)xb_comm_broadcast(session->comm, &found, sizeof found, &ignored);
    return found;
}

/* Gives every rank what rank 0 reads. The caller frees `text`, on failure too. */
static xb_status read_for_all(const xb_session *session, const char *path, struct xb_text *text,
                              xb_error *error)
{
    const bool reads = session->machine->rank == 0;
    char piece[16384];

    if (!session->comm)
        return xb_input_read(path, text, error);
    XB_TRY(
        xb_session_share_status(session, reads ? xb_input_read(path, text, error) : XB_OK, error));

    uint64_t length = text->length;

    XB_TRY(xb_comm_broadcast(session->comm, &length, sizeof length, error));
    for (uint64_t done = 0; done < length; done += sizeof piece) {
        const size_t bytes = XB_LESSER(length - done, sizeof piece);

        XB_TRY(xb_comm_broadcast(session->comm, reads ? text->data + done : piece, bytes, error));
        if (!reads)
            xb_text_append(text, piece, bytes);
    }
    return xb_session_share_status(session, text->failed ? XB_OUT_OF_MEMORY(error) : XB_OK, error);
}

xb_status xb_plan_from_file(const xb_session *session, const xb_settings *settings,
                            const char *path, const char *const *arguments, size_t argument_count,
                            xb_plan **plan, xb_error *error)
{
    struct xb_text text = {0};
    xb_status status = read_for_all(session, path, &text, error);

    if (status == XB_OK) {
        const struct xb_plan_source source = {.name = xb_input_name(path),
                                              .text = xb_text_string(&text),
                                              .arguments = arguments,
                                              .argument_count = argument_count};
        struct xb_plan *made = NULL;

        status = make_plan(session, XB_OK, xb_plan_parse_text, settings, &source, &made, error);
        if (status == XB_OK)
            xb_identify_piped_plan(made->settings, path, source.text);
        status = finish_plan(session, status, made, plan, error);
    }
    xb_text_free(&text);
    return status;
}

xb_status xb_plan_from_lines(const xb_session *session, const xb_settings *settings,
                             const char *name, const char *lines, xb_plan **plan, xb_error *error)
{
    struct xb_plan *made = NULL;
    const struct xb_plan_source source = {.name = name, .text = lines};
    const xb_status status =
        make_plan(session, XB_OK, parse_lines, settings, &source, &made, error);

    return finish_plan(session, status, made, plan, error);
}

xb_status xb_plan_from_preset(const xb_session *session, const xb_settings *settings,
                              const char *preset, const char *const *arguments,
                              size_t argument_count, xb_plan **plan, xb_error *error)
{
    struct xb_plan_source source = {0};
    struct xb_plan *made = NULL;
    xb_status status = xb_preset_source(preset, &source, error);

    source.arguments = arguments;
    source.argument_count = argument_count;
    status = make_plan(session, status, xb_plan_parse_yaml, settings, &source, &made, error);
    return finish_plan(session, status, made, plan, error);
}

const char *xb_plan_setting(const xb_plan *plan, const char *key)
{
    return xb_settings_get(plan->settings, key);
}

xb_status xb_plan_write(const xb_session *session, const xb_plan *plan, FILE *stream,
                        xb_error *error)
{
    XB_TRY(xb_session_admit(session, plan, error));
    XB_TRY(xb_session_check_driver(session, error));
    return xb_plan_show(session->machine, plan, stream, error);
}

const char *xb_nvbandwidth_testcase(const xb_settings *settings, size_t index, const char **help)
{
    const struct xb_nv_catalog catalog = {(enum xb_nv_release)settings->nvbandwidth_version,
                                          xb_launcher_may_have_ranks(settings)};
    const struct xb_nv_testcase *testcase = xb_nv_at(catalog, index);

    *help = testcase ? testcase->help : NULL;
    return testcase ? testcase->name : NULL;
}
