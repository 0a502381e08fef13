#include "engine/ops/helper_client.h"

#include "base/text.h"

xb_status xb_helper_ask(struct xb_session *session, int gpu, struct xb_helper_request request,
                        int64_t timeout_ns, struct xb_helper_reply *reply, xb_error *error)
{
    const struct xb_gpu_set *gpus = &session->machine->gpus;
    struct xb_deadline deadline = xb_deadline_start(timeout_ns, &session->interrupt);

    request.gpu = gpus->gpus[gpu].physical;
    request.timeout_ns = timeout_ns;
    xb_format(request.backend, sizeof request.backend, "%s", gpus->backend);
    if (session->helper.pid == 0)
        XB_TRY(
            xb_child_start(&session->helper, "xferbench-helper", NULL, &session->interrupt, error));
    XB_TRY(xb_child_send(&session->helper, &request, sizeof request, &deadline, error));
    XB_TRY(xb_child_receive(&session->helper, reply, sizeof *reply, &deadline, error));
    if (reply->status != XB_OK)
        xb_error_set(error, reply->status, "%.*s", (int)sizeof reply->message, reply->message);
    return reply->status;
}
