/*
 * What a GPU plug-in offers to executor F: the vendor's storage library, and asynchronous copies
 * for staging. Calls marked "any thread" may run on many threads at once, each of which has first
 * called `enter`. The scheduling thread makes the others.
 */
#ifndef XB_ABI_GPU_STORAGE_H
#define XB_ABI_GPU_STORAGE_H

#include "base/error.h"
#include "model/storage.h"

struct xb_backend;

/* A file and a GPU buffer that are registered with cuFile or hipFile. */
struct xb_gpu_file;

/* A stream of copies between pinned host memory and one GPU, for one thread at a time. */
struct xb_gpu_copier;

struct xb_gpu_file_request {
    int gpu;
    int descriptor;
    void *data; /* GPU memory, which need not be the start of an allocation */
    uint64_t bytes;
    bool skip_register; /* leave the buffer unregistered; a failed registration is no error */
};

/* A library's running counts of one GPU's requests. Only their differences have meaning. */
struct xb_gpu_io_counts {
    uint64_t direct;
    uint64_t fallback;
};

struct xb_gpu_storage_ops {
    /* Any thread. Makes the GPU current on the calling thread. */
    xb_status (*enter)(struct xb_backend *backend, int gpu, xb_error *error);

    /*
     * Loads the library, without starting it, and gives its name and version. Returns
     * XB_ERROR_UNAVAILABLE, with the reason, if it is not installed or is too old.
     */
    xb_status (*find_library)(char *name, size_t size, xb_error *error);
    /*
     * Loads the library at first use. Returns XB_ERROR_UNAVAILABLE, with the reason, if it is not
     * installed, does not start, or refuses the file.
     */
    xb_status (*open_file)(struct xb_backend *backend, const struct xb_gpu_file_request *request,
                           struct xb_gpu_file **file, xb_error *error);
    /* "cuFile 1.17". It lasts as long as the file is open. */
    const char *(*library)(const struct xb_gpu_file *file);
    /*
     * Any thread. Moves all of `bytes`, and returns once they have arrived. `offset` counts from
     * the request's `data`. The end of the file is an error.
     */
    xb_status (*transfer)(struct xb_gpu_file *file, bool writes, uint64_t file_offset,
                          uint64_t offset, uint64_t bytes, xb_error *error);
    /* The counts of the file's GPU, for reads or for writes. Both stay 0 if there are none. */
    struct xb_gpu_io_counts (*counts)(const struct xb_gpu_file *file, bool writes);
    void (*close_file)(struct xb_gpu_file *file);

    /* Up to `slots` copies may be under way. They end in the order that they were started. */
    xb_status (*open_copier)(struct xb_backend *backend, int gpu, uint32_t slots,
                             struct xb_gpu_copier **copier, xb_error *error);
    /* Any thread. Starts a copy, either way, without waiting. The slot must have no other. */
    xb_status (*start_copy)(struct xb_gpu_copier *copier, uint32_t slot, void *to, const void *from,
                            uint64_t bytes, xb_error *error);
    /* Any thread. Never blocks. */
    xb_status (*poll_copy)(struct xb_gpu_copier *copier, uint32_t slot, bool *has_ended,
                           xb_error *error);
    /* Waits, within the time-out, for the copies that are still under way. */
    void (*close_copier)(struct xb_gpu_copier *copier);
};

#endif
