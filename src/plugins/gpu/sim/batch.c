/* A simulated batch is its copies, one after another. It is as strict as CUDA's call. */
#include "plugins/gpu/batch.h"

bool xb_batch_is_offered(void)
{
    return true;
}

static simError_t queue_batch(const struct xb_batch *batch, simStream_t stream)
{
    simError_t code = stream && batch->count > 0 ? simSuccess : simErrorInvalidValue;

    for (size_t i = 0; i < batch->count && code == simSuccess; i++)
        code = batch->bytes[i] == 0 ? simErrorInvalidValue
                                    : simMemcpyAsync(batch->to[i], batch->from[i], batch->bytes[i],
                                                     simMemcpyDefault, stream);
    return code;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    return xb_rt_status(queue_batch(batch, stream), XB_BATCH_CALL, error);
}
