/* The part of NCCL's interface that we call. RCCL has the same names and values. */
#ifndef XB_PLUGINS_GPU_COLLECTIVES_NCCL_H
#define XB_PLUGINS_GPU_COLLECTIVES_NCCL_H

#include <dlfcn.h>

#include "abi/gpu.h"
#include "plugins/gpu/runtime.h"

enum {
    XB_NCCL_SUCCESS = 0,
    XB_NCCL_SYSTEM_ERROR = 2,
    XB_NCCL_INVALID_ARGUMENT = 4,
    XB_NCCL_INVALID_USAGE = 5,
    XB_NCCL_REMOTE_ERROR = 6,
    XB_NCCL_IN_PROGRESS = 7
};

enum { XB_NCCL_FLOAT32 = 7, XB_NCCL_SUM = 0 };

struct xb_nccl_comm;

/* Counts are in elements. Each call but the last two returns one of the codes above, or another. */
struct xb_nccl {
    const char *name; /* "NCCL" */
    int (*GetVersion)(int *version);
    int (*GetUniqueId)(struct xb_group_id *id);
    int (*CommInitRank)(struct xb_nccl_comm **comm, int size, struct xb_group_id id, int rank);
    int (*CommAbort)(struct xb_nccl_comm *comm);
    int (*CommGetAsyncError)(struct xb_nccl_comm *comm, int *code);
    int (*AllReduce)(const void *from, void *to, size_t count, int type, int reduction,
                     struct xb_nccl_comm *comm, rt_stream stream);
    int (*ReduceScatter)(const void *from, void *to, size_t part_count, int type, int reduction,
                         struct xb_nccl_comm *comm, rt_stream stream);
    int (*AllGather)(const void *from, void *to, size_t part_count, int type,
                     struct xb_nccl_comm *comm, rt_stream stream);
    int (*Broadcast)(const void *from, void *to, size_t count, int type, int root,
                     struct xb_nccl_comm *comm, rt_stream stream);
    int (*Send)(const void *from, size_t count, int type, int peer, struct xb_nccl_comm *comm,
                rt_stream stream);
    int (*Recv)(void *to, size_t count, int type, int peer, struct xb_nccl_comm *comm,
                rt_stream stream);
    int (*GroupStart)(void);
    int (*GroupEnd)(void);
    const char *(*GetErrorString)(int code);
    const char *(*GetLastError)(struct xb_nccl_comm *comm);
};

/* The library has threads of its own, so it is never unloaded. */
#define XB_NCCL_FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

/* Each runtime's folder has this. It is XB_ERROR_UNAVAILABLE if the library cannot be used. */
xb_status xb_vendor_load_nccl(struct xb_nccl *nccl, xb_error *error);

/* Takes what dlopen has just returned, and fills `nccl` from it. */
xb_status xb_nccl_bind(void *library, const char *name, struct xb_nccl *nccl, xb_error *error);

/* Converts the code that `call` returned. A failure has the library's own account of it. */
xb_status xb_nccl_status(const struct xb_nccl *nccl, int code, const char *call, xb_error *error);

/* One member's side of one call. Both buffers have `bytes`, and are the same one in place. */
struct xb_collective_call {
    struct xb_collective_options options;
    char *from;
    char *to;
    uint64_t bytes;
};

xb_status xb_nccl_enqueue(const struct xb_nccl *nccl, struct xb_nccl_comm *comm,
                          const struct xb_collective_call *call, rt_stream stream, xb_error *error);

#endif
