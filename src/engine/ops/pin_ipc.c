/* Exporting GPU memory, which the helper process then opens and closes. */
#include <stdlib.h>

#include "engine/ops/helper_client.h"
#include "engine/ops/pin_sequences.h"

struct loan {
    const struct xb_stage *stage;
    int gpu;
    void *data;
    struct xb_helper_request visit;
    struct xb_helper_reply reply;
};

static const struct xb_pattern contents = {.source_count = 1};

static xb_status get_handle(void *context, double *ns, xb_error *error)
{
    struct loan *loan = context;
    const struct xb_plugin *plugin = &loan->stage->session->plugin;

    (void)ns;
    return plugin->ops->ipc->export_memory(plugin->backend, loan->gpu, loan->data,
                                           &loan->visit.handle, error);
}

/* The helper closes it in the same visit. */
static xb_status open_handle(void *context, double *ns, xb_error *error)
{
    struct loan *loan = context;

    XB_TRY(xb_helper_ask(loan->stage->session, loan->gpu, loan->visit, loan->stage->timeout_ns,
                         &loan->reply, error));
    *ns = loan->reply.open_ns;
    return XB_OK;
}

static xb_status close_handle(void *context, double *ns, xb_error *error)
{
    (void)error;
    *ns = ((const struct loan *)context)->reply.close_ns;
    return XB_OK;
}

static xb_status probe(void *context, bool *reached, xb_error *error)
{
    (void)error;
    *reached = ((const struct loan *)context)->reply.first_word == xb_pattern_word(&contents, 0);
    return XB_OK;
}

static void close_loan(void *context)
{
    struct loan *loan = context;
    const struct xb_plugin *plugin = &loan->stage->session->plugin;

    plugin->ops->free(plugin->backend, XB_MEMORY_DEVICE, loan->gpu, loan->data);
    free(loan);
}

xb_status xb_open_ipc_sequence(const struct xb_stage *stage, const struct xb_pin_request *request,
                               struct xb_pin_sequence *sequence, xb_error *error)
{
    static const struct xb_pin_step steps[] = {
        {"get_handle", get_handle, 0}, {"open", open_handle, 0}, {"close", close_handle, 1}};
    const struct xb_plugin *plugin = &stage->session->plugin;
    struct loan *loan = malloc(sizeof *loan);
    double step_ns[XB_COUNT(steps)];

    if (!loan)
        return XB_OUT_OF_MEMORY(error);
    *loan = (struct loan){stage, request->gpu, .visit = {.action = XB_HELPER_VISIT}};
    *sequence = (struct xb_pin_sequence){steps, XB_COUNT(steps), 2,
                                         loan,  .probe = probe,  .close = close_loan};
    XB_TRY(plugin->ops->allocate(plugin->backend, XB_MEMORY_DEVICE, loan->gpu, request->bytes,
                                 &loan->data, error));
    XB_TRY(plugin->ops->write_pattern(
        plugin->backend, (struct xb_gpu_words){loan->gpu, loan->data, 1, 0}, &contents, error));
    /* The first visit starts the helper and its context, which must not be timed. */
    return xb_pin_setup(sequence, step_ns, error);
}
