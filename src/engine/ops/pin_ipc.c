/* Exporting GPU memory, which the helper process then opens and closes. */
#include <stdlib.h>

#include "engine/ops/helper_client.h"
#include "engine/ops/pin_sequences.h"

struct ipc_pin {
    const struct xb_test_context *context;
    int gpu;
    void *data;
    struct xb_helper_request visit;
    struct xb_helper_reply reply;
};

static const struct xb_pattern contents = {.source_count = 1};

static xb_status get_handle(void *context, double *ns, xb_error *error)
{
    struct ipc_pin *ipc_pin = context;
    const struct xb_plugin *plugin = &ipc_pin->context->session->plugin;

    (void)ns;
    return plugin->ops->ipc->export_memory(plugin->backend, ipc_pin->gpu, ipc_pin->data,
                                           &ipc_pin->visit.handle, error);
}

/* The helper closes it in the same visit. */
static xb_status open_handle(void *context, double *ns, xb_error *error)
{
    struct ipc_pin *ipc_pin = context;

    XB_TRY(xb_helper_ask(ipc_pin->context->session, ipc_pin->gpu, ipc_pin->visit,
                         ipc_pin->context->timeout_ns, &ipc_pin->reply, error));
    *ns = ipc_pin->reply.open_ns;
    return XB_OK;
}

static xb_status close_handle(void *context, double *ns, xb_error *error)
{
    (void)error;
    *ns = ((const struct ipc_pin *)context)->reply.close_ns;
    return XB_OK;
}

static xb_status probe(void *context, bool *reached, xb_error *error)
{
    (void)error;
    *reached = ((const struct ipc_pin *)context)->reply.first_word == xb_pattern_word(&contents, 0);
    return XB_OK;
}

static void close_ipc_pin(void *context)
{
    struct ipc_pin *ipc_pin = context;
    const struct xb_plugin *plugin = &ipc_pin->context->session->plugin;

    plugin->ops->free(plugin->backend, XB_MEMORY_DEVICE, ipc_pin->gpu, ipc_pin->data);
    free(ipc_pin);
}

xb_status xb_open_ipc_sequence(const struct xb_test_context *context,
                               const struct xb_pin_request *request,
                               struct xb_pin_sequence *sequence, xb_error *error)
{
    static const struct xb_pin_step steps[] = {
        {"get_handle", get_handle, 0}, {"open", open_handle, 0}, {"close", close_handle, 1}};
    const struct xb_plugin *plugin = &context->session->plugin;
    struct ipc_pin *ipc_pin = malloc(sizeof *ipc_pin);
    double step_ns[XB_COUNT(steps)];

    if (!ipc_pin)
        return XB_OUT_OF_MEMORY(error);
    *ipc_pin = (struct ipc_pin){context, request->gpu, .visit = {.action = XB_HELPER_VISIT}};
    *sequence = (struct xb_pin_sequence){steps,   XB_COUNT(steps), 2,
                                         ipc_pin, .probe = probe,  .close = close_ipc_pin};
    XB_TRY(plugin->ops->allocate(plugin->backend, XB_MEMORY_DEVICE, ipc_pin->gpu, request->bytes,
                                 &ipc_pin->data, error));
    XB_TRY(plugin->ops->write_pattern(plugin->backend,
                                      (struct xb_gpu_words){ipc_pin->gpu, ipc_pin->data, 1, 0},
                                      &contents, error));
    /* The first visit starts the helper and its context, which must not be timed. */
    return xb_pin_setup(sequence, step_ns, error);
}
