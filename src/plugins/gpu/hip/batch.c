#include "plugins/gpu/batch.h"

#if HIP_VERSION >= 70100000

/* Weak, so that the plug-in still loads where the runtime is of an earlier minor version. */
#pragma weak hipMemcpyBatchAsync

bool xb_batch_is_offered(void)
{
    return hipMemcpyBatchAsync != NULL;
}

/* HIP documents the attributes as unsupported. */
xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    size_t failed = 0;

    return RT_CALL(MemcpyBatchAsync, batch->to, batch->from, batch->bytes, batch->count, NULL, NULL,
                   0, &failed, stream);
}

#else

bool xb_batch_is_offered(void)
{
    return false;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    (void)batch;
    (void)stream;
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                   XB_BATCH_CALL " needs a build with HIP 7.1 or later");
}

#endif
