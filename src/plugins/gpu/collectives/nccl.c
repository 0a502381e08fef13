#include "plugins/gpu/collectives/nccl.h"

#include "base/symbols.h"

#define SYMBOL(call)                                                                               \
    {                                                                                              \
        "nccl" #call, offsetof(struct xb_nccl, call)                                               \
    }

static const struct xb_symbol symbols[] = {
    SYMBOL(GetVersion),        SYMBOL(GetUniqueId),    SYMBOL(CommInitRank),  SYMBOL(CommAbort),
    SYMBOL(CommGetAsyncError), SYMBOL(AllReduce),      SYMBOL(ReduceScatter), SYMBOL(AllGather),
    SYMBOL(Broadcast),         SYMBOL(Send),           SYMBOL(Recv),          SYMBOL(GroupStart),
    SYMBOL(GroupEnd),          SYMBOL(GetErrorString), SYMBOL(GetLastError),
};

xb_status xb_nccl_bind(void *library, const char *name, struct xb_nccl *nccl, xb_error *error)
{
    if (!library)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                                 "if it came with a Python package, add its folder to "
                                 "LD_LIBRARY_PATH",
                                 "%s is not installed (%s)", name, dlerror());
    if (!xb_bind_symbols(library, symbols, XB_COUNT(symbols), nccl))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s is older than 2.13, which is needed", name);
    nccl->name = name;
    return XB_OK;
}

xb_status xb_nccl_status(const struct xb_nccl *nccl, int code, const char *call, xb_error *error)
{
    if (code == XB_NCCL_SUCCESS)
        return XB_OK;

    /* The library ignores the communicator here, and its text may be empty or end in a newline. */
    const char *detail = nccl->GetLastError(NULL);
    const int length = (int)strcspn(detail, "\n");

    return XB_FAIL_WITH_HINT(error, XB_ERROR_DEVICE, "NCCL_DEBUG=INFO shows what the library tried",
                             "%s, in %s: %s%s%.*s", nccl->name, call, nccl->GetErrorString(code),
                             length > 0 ? ": " : "", length, detail);
}

/* A group that has been started must be ended, even if a call in it fails. */
static int all_to_all(const struct xb_nccl *nccl, struct xb_nccl_comm *comm,
                      const struct xb_collective_call *call, rt_stream stream)
{
    const int members = call->options.member.count;
    const size_t part = call->bytes / (size_t)members;
    int code = nccl->GroupStart();

    if (code != XB_NCCL_SUCCESS)
        return code;
    for (int peer = 0; peer < members && code == XB_NCCL_SUCCESS; peer++) {
        const size_t offset = (size_t)peer * part;

        code = nccl->Send(call->from + offset, part / sizeof(float), XB_NCCL_FLOAT32, peer, comm,
                          stream);
        if (code == XB_NCCL_SUCCESS)
            code = nccl->Recv(call->to + offset, part / sizeof(float), XB_NCCL_FLOAT32, peer, comm,
                              stream);
    }

    const int ended = nccl->GroupEnd();

    return code == XB_NCCL_SUCCESS ? ended : code;
}

static int enqueue(const struct xb_nccl *nccl, struct xb_nccl_comm *comm,
                   const struct xb_collective_call *call, rt_stream stream)
{
    const struct xb_part input = xb_collective_input(&call->options, call->bytes);
    const struct xb_part output = xb_collective_output(&call->options, call->bytes);
    const char *from = call->from + input.offset;
    char *to = call->to + output.offset;
    const size_t count = XB_LESSER(input.bytes, output.bytes) / sizeof(float);

    switch (call->options.operation) {
    case XB_ALL_REDUCE:
        return nccl->AllReduce(from, to, count, XB_NCCL_FLOAT32, XB_NCCL_SUM, comm, stream);
    case XB_REDUCE_SCATTER:
        return nccl->ReduceScatter(from, to, count, XB_NCCL_FLOAT32, XB_NCCL_SUM, comm, stream);
    case XB_ALL_GATHER:
        return nccl->AllGather(from, to, count, XB_NCCL_FLOAT32, comm, stream);
    case XB_BROADCAST:
        return nccl->Broadcast(from, to, count, XB_NCCL_FLOAT32, 0, comm, stream);
    default:
        return all_to_all(nccl, comm, call, stream);
    }
}

xb_status xb_nccl_enqueue(const struct xb_nccl *nccl, struct xb_nccl_comm *comm,
                          const struct xb_collective_call *call, rt_stream stream, xb_error *error)
{
    return xb_nccl_status(nccl, enqueue(nccl, comm, call, stream),
                          xb_collective_class(call->options.operation)->name, error);
}
