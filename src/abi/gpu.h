/*
 * The table that a GPU plug-in exports. A plug-in sees only abi/, model/ and base/.
 * GPUs are named by their index in the xb_gpu_set that `open` filled. One thread makes all calls.
 */
#ifndef XB_ABI_GPU_H
#define XB_ABI_GPU_H

#include "abi/gpu_storage.h"
#include "abi/runner.h"
#include "model/gpus.h"
#include "model/pattern.h"
#include "model/pin_sequence.h"

/* Raise it whenever this table, or a struct that it passes, changes. */
#define XB_BACKEND_ABI 17
#define XB_BACKEND_SYMBOL "xb_backend_table"

/* A plug-in's own state. */
struct xb_backend;

/* Words of a buffer that GPU `gpu` can address. The first is word `first` of a pattern. */
struct xb_gpu_words {
    int gpu;
    void *data;
    uint64_t count;
    uint64_t first;
};

/* Names GPU memory to another process. */
struct xb_ipc_handle {
    char bytes[64];
};

/* Device memory that GPUs of other hosts can map, or such a mapping. */
struct xb_fabric_memory {
    void *data;
    size_t bytes;
    void *state; /* the back end's own */
};

/* What GPU memory that a CPU is to map must be aligned to, in address and in length. */
#define XB_GPU_PAGE_BYTES ((size_t)64 << 10)

struct xb_pin_request {
    enum xb_pin_method method; /* not mlock or ipc */
    enum xb_pin_allocator allocator;
    int gpu;
    void *data; /* host pages to register, or GPU pages to map; NULL for GPU memory of its own */
    size_t bytes;
};

/* What a scenario of the peer check does. Those from XB_PEER_QUERY_SELF on move no data. */
enum xb_peer_action {
    XB_PEER_COPY,   /* from the GPU's memory to the peer's */
    XB_PEER_UPLOAD, /* from pinned host memory to the peer's */
    XB_PEER_KERNEL_READ,
    XB_PEER_KERNEL_WRITE,
    XB_PEER_QUERY_SELF,
    XB_PEER_ENABLE_REFUSED, /* the peer is the GPU itself, or out of its reach */
    XB_PEER_ENABLE_ABSENT,
    XB_PEER_ENABLE_BAD_FLAGS,
    XB_PEER_ENABLE_TWICE,
    XB_PEER_DISABLE_TWICE
};

enum xb_peer_enabling { XB_ENABLE_NEVER, XB_ENABLE_THEN_ALLOCATE, XB_ALLOCATE_THEN_ENABLE };

struct xb_peer_scenario {
    enum xb_peer_action action;
    enum xb_peer_enabling enabling; /* of the GPU's access to the peer */
    int gpu;
    int peer; /* the GPU itself, in a scenario that needs only one */
    bool async;
    bool peer_issues; /* the peer is current when the copy is issued */
    bool mirrored;    /* the peer is given access to the GPU too */
    uint32_t seed;    /* of its data */
    uint64_t bytes;
    int64_t damage; /* a byte offset at which to spoil the data before it is checked; or negative */
};

/* What a scenario's data looked like. The last four fields describe the first wrong word. */
struct xb_peer_finding {
    bool checked;
    uint64_t wrong_words;
    uint64_t first_wrong;
    uint32_t expected;
    uint32_t found;
    bool found_unknown;
};

struct xb_ipc_ops {
    /*
     * `data` is a whole allocation of device memory. Only another process can open its handle, for
     * any GPU that reaches it. These return XB_ERROR_UNAVAILABLE, with the reason, if the
     * system has no IPC.
     */
    xb_status (*export_memory)(struct xb_backend *backend, int gpu, void *data,
                               struct xb_ipc_handle *handle, xb_error *error);
    xb_status (*open)(struct xb_backend *backend, int gpu, const struct xb_ipc_handle *handle,
                      void **data, xb_error *error);
    xb_status (*close)(struct xb_backend *backend, int gpu, void *data, xb_error *error);
};

struct xb_fabric_ops {
    /*
     * `create` allocates at least `bytes`, which only `gpu` can address. Another process maps that
     * memory with `open`, giving the size that `create` put in `memory`. Both return
     * XB_ERROR_UNAVAILABLE, with the reason, if no fabric joins the GPUs. Either may close first.
     */
    xb_status (*create)(struct xb_backend *backend, int gpu, size_t bytes,
                        struct xb_fabric_memory *memory, struct xb_ipc_handle *handle,
                        xb_error *error);
    xb_status (*open)(struct xb_backend *backend, int gpu, size_t bytes,
                      const struct xb_ipc_handle *handle, struct xb_fabric_memory *memory,
                      xb_error *error);
    void (*close)(struct xb_backend *backend, struct xb_fabric_memory *memory);
};

struct xb_pinning_ops {
    /*
     * Readies the GPU memory at `data` for a NIC. Sets *descriptor to a DMA-BUF of the whole
     * pages that hold it, which the caller closes, or to -1 if the driver gives none. With
     * `over_pcie` it leads through the GPU's PCIe link, even if the GPU has another to the CPU.
     */
    xb_status (*export_to_nic)(struct xb_backend *backend, int gpu, void *data, size_t bytes,
                               bool over_pcie, int *descriptor, xb_error *error);

    /*
     * Returns XB_ERROR_UNAVAILABLE, with the reason, if the method cannot work here. One other
     * thread at a time may run the sequence's steps. Its probe overwrites the first word.
     */
    xb_status (*open_sequence)(struct xb_backend *backend, const struct xb_pin_request *request,
                               struct xb_pin_sequence *sequence, xb_error *error);
};

struct xb_peercheck_ops {
    /*
     * Gives up all that the back end keeps on any GPU, and resets the first `count`. Nothing may be
     * allocated or pinned. Each GPU starts afresh when it is next used.
     */
    xb_status (*reset)(struct xb_backend *backend, int count, xb_error *error);
    /*
     * Runs a scenario on GPUs that are as `reset` left them, and leaves them so. Wrong data is a
     * finding, not a failure.
     */
    xb_status (*check_peers)(struct xb_backend *backend, const struct xb_peer_scenario *scenario,
                             struct xb_peer_finding *finding, xb_error *error);
};

/* Names a group of GPUs to the members that are to join it. */
struct xb_group_id {
    char bytes[128];
};

/*
 * The vendor's library of collectives. Each job is the member that one GPU has in a test. `join`
 * and `connect` wait for the members in other processes too, and after a failure no GPU is in a
 * group.
 */
struct xb_collective_ops {
    /* Call it before the others. XB_ERROR_UNAVAILABLE, with the reason, if there is no library. */
    xb_status (*load)(struct xb_backend *backend, xb_error *error);
    /* Whether the job's GPU is still in the job's group, from an earlier test. */
    bool (*has_joined)(struct xb_backend *backend, const struct xb_job *job);
    /* The process of a group's first member calls this, and sends the id to the others. */
    xb_status (*create_id)(struct xb_backend *backend, struct xb_group_id *id, xb_error *error);
    /* Each job's GPU leaves the group that it was in, and joins that of the job's id. */
    xb_status (*join)(struct xb_backend *backend, struct xb_job *const *jobs,
                      const struct xb_group_id *ids, size_t count, xb_error *error);
    /*
     * Makes each job's call once, which a runner needs first. In that call the library makes its
     * connections and loads its kernels, for which it may wait until the whole GPU is idle.
     */
    xb_status (*connect)(struct xb_backend *backend, struct xb_job *const *jobs, size_t count,
                         xb_error *error);
};

struct xb_backend_ops {
    uint32_t abi;
    /* Pinned host memory comes from `allocate`. Otherwise the engine maps it and calls `pin`. */
    bool allocates_pinned;

    /* XB_ERROR_UNAVAILABLE, saying why, if there is no usable GPU. Creates no context yet. */
    xb_status (*open)(const struct xb_gpu_options *options, struct xb_backend **backend,
                      struct xb_gpu_set *gpus, struct xb_notes *notes, xb_error *error);
    /* Always frees the back end. Fails if the runtime reports a leak. */
    xb_status (*close)(struct xb_backend *backend, xb_error *error);

    /* Bounds each wait of the calls below. */
    void (*set_timeout)(struct xb_backend *backend, int64_t timeout_ns);
    /* Lets an interrupt shorten those waits, and a runner's. It must outlive the back end. */
    void (*set_interrupt)(struct xb_backend *backend, struct xb_interrupt *interrupt);
    /*
     * True once work has outlived its deadline and could not be stopped. From then on every call
     * fails or does nothing, and memory that the work may touch must not be freed.
     */
    bool (*is_stuck)(const struct xb_backend *backend);

    /* Reads the GPU's clock, throttling and PCIe link, which may take a millisecond. */
    struct xb_gpu_state (*state)(struct xb_backend *backend, int gpu);
    /*
     * Reads the GPU's error counters and who else uses it. It needs no context on the GPU, makes
     * none, and works even if the back end is stuck.
     */
    struct xb_gpu_condition (*condition)(struct xb_backend *backend, int gpu);

    /* Aligned to 256 bytes at least. For host kinds, `gpu` is any GPU that will use it. */
    xb_status (*allocate)(struct xb_backend *backend, enum xb_memory_kind kind, int gpu,
                          size_t bytes, void **data, xb_error *error);
    void (*free)(struct xb_backend *backend, enum xb_memory_kind kind, int gpu, void *data);
    /* Makes host pages reachable by every GPU, at the same address. */
    xb_status (*pin)(struct xb_backend *backend, int gpu, void *pages, size_t bytes,
                     xb_error *error);
    void (*unpin)(struct xb_backend *backend, int gpu, void *pages);
    /* The kind that the runtime really gives when asked for `kind`. */
    enum xb_memory_kind (*nearest_kind)(enum xb_memory_kind kind);

    /* These three return when the work is done. */
    xb_status (*write_pattern)(struct xb_backend *backend, struct xb_gpu_words buffer,
                               const struct xb_pattern *pattern, xb_error *error);
    xb_status (*compare_pattern)(struct xb_backend *backend, struct xb_gpu_words buffer,
                                 const struct xb_pattern *pattern,
                                 struct xb_pattern_match *comparison, xb_error *error);
    /* Between any host memory and memory of `gpu`, either way. */
    xb_status (*copy)(struct xb_backend *backend, int gpu, void *to, const void *from, size_t bytes,
                      xb_error *error);
    /* Makes the GPU the calling thread's current one, for a library that is given its memory. */
    xb_status (*make_current)(struct xb_backend *backend, int gpu, xb_error *error);
    /* Lets the GPU's later work see all that CPUs have stored in its memory. */
    void (*flush_host_stores)(struct xb_backend *backend, int gpu);

    /* Opens a runner for kernel and DMA jobs, with peer access enabled and its kernels loaded. */
    xb_status (*open_runner)(struct xb_backend *backend, const struct xb_runner_params *params,
                             struct xb_runner *runner, xb_error *error);

    const struct xb_collective_ops *collectives;

    /* A plug-in may leave any of these NULL. What needs a missing one is then unavailable. */
    const struct xb_ipc_ops *ipc;
    const struct xb_fabric_ops *fabric;
    const struct xb_pinning_ops *pinning;
    const struct xb_peercheck_ops *peercheck;
    const struct xb_gpu_storage_ops *storage;
};

#endif
