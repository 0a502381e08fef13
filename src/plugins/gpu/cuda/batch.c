#include "plugins/gpu/batch.h"

#if CUDART_VERSION >= 12080

/* A runtime starts on any driver of its own major version, which may be too old for the call. */
bool xb_batch_is_offered(void)
{
    int driver = 0;

    return cudaDriverGetVersion(&driver) == cudaSuccess && driver >= 12080;
}

xb_status xb_batch_enqueue(const struct xb_batch *batch, rt_stream stream, xb_error *error)
{
    /* Any other order would let the sources be read before the gate opens. */
    struct cudaMemcpyAttributes attributes = {.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
    size_t first = 0;

#if CUDART_VERSION >= 13000
    return RT_CALL(MemcpyBatchAsync, batch->to, (const void *const *)batch->from, batch->bytes,
                   batch->count, &attributes, &first, 1, stream);
#else
    size_t failed = 0;

    return RT_CALL(MemcpyBatchAsync, batch->to, batch->from, batch->bytes, batch->count,
                   &attributes, &first, 1, &failed, stream);
#endif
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
                   XB_BATCH_CALL " needs a build with CUDA 12.8 or later");
}

#endif
