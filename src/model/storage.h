/* Storage: the paths that memory S names, and how executor F reads and writes them. */
#ifndef XB_MODEL_STORAGE_H
#define XB_MODEL_STORAGE_H

#include <stdbool.h>
#include <stdint.h>

#define XB_MAX_STORAGE_PATHS 64

/* Direct I/O needs file offsets, lengths and addresses that are multiples of this. */
#define XB_IO_ALIGNMENT 4096

static inline uint64_t xb_io_aligned(uint64_t bytes)
{
    return (bytes + XB_IO_ALIGNMENT - 1) / XB_IO_ALIGNMENT * XB_IO_ALIGNMENT;
}

#define XB_MAX_REQUEST_BYTES (1 << 30)

enum xb_storage_kind {
    XB_STORAGE_FOLDER,   /* a test uses an unnamed file in it */
    XB_STORAGE_NEW_FILE, /* absent or empty when the session began */
    XB_STORAGE_FILE,     /* it holds the user's data */
    XB_STORAGE_BLOCK_DEVICE
};

/* What holds the data. */
enum xb_medium {
    XB_MEDIUM_BLOCK_DEVICE, /* so the kernel counts every byte that reaches it */
    XB_MEDIUM_MEMORY,       /* tmpfs, a RAM disk and the like */
    XB_MEDIUM_OTHER         /* a server, a FUSE daemon, or anything that is not known */
};

/* Equal for every name of one file, and for every node of one block device. */
struct xb_file_id {
    uint32_t type; /* the S_IFMT bits */
    uint64_t device;
    uint64_t inode;
};

/* One entry of the `storage_paths` setting. Text that is not known is empty. */
struct xb_storage {
    const char *path; /* as the user gave it */
    enum xb_storage_kind kind;
    enum xb_medium medium;
    const char *file_system; /* "ext4"; empty for a block device */
    const char *device;      /* "nvme0n1" */
    bool is_writable;        /* a test may write to it */
    const char *problem;     /* why no test may use it, or NULL */
    bool was_absent;         /* a test creates it, and `id` is its folder's */
    struct xb_file_id id;    /* when the session began */
};

static inline bool xb_storage_can_grow(const struct xb_storage *storage)
{
    return storage->is_writable && storage->kind != XB_STORAGE_BLOCK_DEVICE;
}

/* The part of an open file that one transfer reads or writes. */
struct xb_file_region {
    const struct xb_storage *storage;
    int descriptor;  /* open for writing only if the storage is writable */
    uint64_t offset; /* a multiple of XB_IO_ALIGNMENT */
    /*
     * O_DIRECT is in effect, as it is on all but a few file systems. A transfer's last
     * request may be rounded up to XB_IO_ALIGNMENT. Only a read can then pass the end of the file.
     */
    bool is_direct;
};

/* No order is 0, which in a transfer's options stands for the setting. */
enum xb_io_order { XB_IO_SEQUENTIAL = 1, XB_IO_RANDOM };

/* How requests are made. A field that is 0 in a transfer takes the setting's value. */
struct xb_io_options {
    int64_t request_bytes; /* a multiple of XB_IO_ALIGNMENT */
    int64_t queue_depth;   /* the requests that each sub-executor keeps in flight */
    int64_t order;         /* enum xb_io_order */
};

/* Of a transfer whose calls block, and so need a thread each. */
#define XB_MOST_IO_THREADS 256

/* The most sub-executors that the search for the best count tries. */
#define XB_MOST_SEARCHED_IO_THREADS 32

/* How a sub-executor keeps its requests in flight. */
enum xb_io_style {
    XB_IO_QUEUED,
    XB_IO_QUEUED_AND_COPIED, /* a GPU's copy is a second step of each request */
    XB_IO_BLOCKING           /* each has a thread */
};

/*
 * Fills what a transfer leaves to the settings. A depth that they leave at auto is chosen to keep
 * a drive busy. If calls block, the depth is held to what XB_MOST_IO_THREADS allows.
 */
struct xb_io_options xb_io_options_for(struct xb_io_options own, struct xb_io_options settings,
                                       uint32_t sub_executors, enum xb_io_style style);

enum xb_io_engine {
    XB_IO_URING,
    XB_IO_THREADS, /* blocking pread and pwrite, one thread for each request in flight */
    XB_IO_LIBRARY  /* blocking calls of cuFile or hipFile, likewise */
};

enum xb_gpu_io { XB_GPU_IO_LIBRARY, XB_GPU_IO_STAGED };

/* The way that data took between storage and memory. */
enum xb_data_path {
    XB_DATA_PATH_HOST,     /* the memory is the host's */
    XB_DATA_PATH_DIRECT,   /* by the library, between the drive and the GPU */
    XB_DATA_PATH_FALLBACK, /* by the library, through host memory */
    XB_DATA_PATH_MIXED,    /* by the library, some of each */
    XB_DATA_PATH_UNKNOWN,  /* by a library that counted neither */
    XB_DATA_PATH_STAGED    /* through our own buffers in host memory */
};

struct xb_storage_settings {
    const char *paths; /* a comma list */
    bool allow_overwrite;
    bool allow_block_write;
    bool timed_sync;    /* a write's time includes the flush */
    bool skip_register; /* GPU buffers are not registered with the library */
    int64_t engine;     /* XB_IO_URING, XB_IO_THREADS or XB_AUTO */
    int64_t gpu_io;     /* enum xb_gpu_io, or XB_AUTO */
    struct xb_io_options io;
};

/* The words of JSON, in the order of their enumeration. NULL ends each list. */
extern const char *const xb_storage_kind_names[];
extern const char *const xb_medium_names[];
extern const char *const xb_io_order_names[];
extern const char *const xb_io_engine_names[];
extern const char *const xb_data_path_names[];

#endif
