/*
 * The kinds of executor, and what each can do. Code asks for a capability rather than for a kind.
 * It names a kind only to make a transfer, or as the index of a table that has a row for each.
 */
#ifndef XB_MODEL_EXECUTORS_H
#define XB_MODEL_EXECUTORS_H

#include "model/memories.h"

/* Limits on sub-executors: of any one transfer, and the CPU threads of a whole test. */
#define XB_MAX_SUB_EXECUTORS (1 << 20)
#define XB_MAX_TEST_THREADS 4096

/* In the order that reports list them. */
enum xb_executor_kind {
    XB_EXECUTOR_CPU,
    XB_EXECUTOR_GPU,
    XB_EXECUTOR_DMA,
    XB_EXECUTOR_BATCH, /* DMA by the runtime's batched call */
    XB_EXECUTOR_BULK,  /* a kernel of bulk asynchronous copies */
    XB_EXECUTOR_MPI,   /* messages between ranks */
    XB_EXECUTOR_NIC,   /* RDMA, from the NIC of its index to that of its sub-index */
    XB_EXECUTOR_FILE,  /* reads and writes of storage */
    XB_EXECUTOR_KINDS
};

/* The code that runs an executor's jobs. engine/executors/registry.c has a row for each. */
enum xb_runner_id {
    XB_RUNNER_CPU,
    XB_RUNNER_GPU,
    XB_RUNNER_MPI,
    XB_RUNNER_RDMA,
    XB_RUNNER_STORAGE,
    XB_RUNNERS
};

/* An executor with none of these copies one source to one or more destinations. */
enum xb_executor_capability {
    /* It runs our own code, so it can also fill, read, add, keep a pace and run other ops. */
    XB_CAP_COMPUTE = 1 << 0,
    /* Each sub-executor is a thread that keeps one CPU of its node busy. */
    XB_CAP_THREADS = 1 << 1,
    /* Each sub-executor is a block of a GPU kernel, and the best number can be searched for. */
    XB_CAP_BLOCKS = 1 << 2,
    /* Each sub-executor is a stream of the GPU runtime. */
    XB_CAP_STREAMS = 1 << 3,
    /* A GPU's copy engines move the data. */
    XB_CAP_DMA = 1 << 4,
    /* It submits all its copies in one call of the GPU runtime. */
    XB_CAP_BATCHED = 1 << 5,
    /* Its blocks always use bulk asynchronous copies, through shared memory. */
    XB_CAP_BULK = 1 << 6,
    /* It joins one source to one destination, which may belong to different ranks. */
    XB_CAP_NETWORK = 1 << 7,
    /*
     * CPUs move its host memory, so their caches could serve it. The engine then flushes a cold
     * job's buffers before each iteration. Only the CPU runner flushes for itself.
     */
    XB_CAP_CPU_CACHES = 1 << 8,
    /*
     * It joins storage to one memory, and each sub-executor is a thread that makes requests. Its
     * index counts what that memory's index counts: see xb_executor_indexed_by.
     */
    XB_CAP_FILE_IO = 1 << 9,
};

/* What the 1 of "D0.1" selects. */
enum xb_sub_index_role {
    XB_SUB_INDEX_REFUSED,
    XB_SUB_INDEX_IGNORED,
    XB_SUB_INDEX_XCC,
    XB_SUB_INDEX_DMA_ENGINE,
    XB_SUB_INDEX_REMOTE_NIC, /* it cannot be left out */
};

struct xb_executor_class {
    const char *description;  /* "GPU kernel" */
    const char *subject;      /* what a sentence about one calls it: "a bulk copy" */
    const char *abbreviation; /* three capitals, as TransferBench prints them: "BMA" */
    const char *sub_executor; /* "thread", "block", "stream" and so on */
    /* What it runs on. The plan only checks its index; the runner must put the work there. */
    enum xb_device_class device;
    enum xb_runner_id runner;
    unsigned capabilities; /* enum xb_executor_capability */
    enum xb_sub_index_role sub_index;
    uint32_t max_sub_executors;
    char letter;
};

#define XB_NO_SUB_INDEX (-1)

struct xb_executor {
    enum xb_executor_kind kind;
    int index;
    int sub_index; /* or XB_NO_SUB_INDEX */
};

const struct xb_executor_class *xb_executor_class(enum xb_executor_kind kind);

/* Whether it has all of those capabilities. */
static inline bool xb_executor_has(enum xb_executor_kind kind, unsigned capabilities)
{
    return (xb_executor_class(kind)->capabilities & capabilities) == capabilities;
}

static inline bool xb_executor_on(enum xb_executor_kind kind, enum xb_device_class device)
{
    return xb_executor_class(kind)->device == device;
}

/* Whether it launches GPU kernels that can do more than copy. */
static inline bool xb_runs_compute_kernels(enum xb_executor_kind kind)
{
    return xb_executor_has(kind, XB_CAP_COMPUTE | XB_CAP_BLOCKS);
}

/* Takes a canonical letter, in either case. False for any other character. */
bool xb_executor_kind_from_letter(char letter, enum xb_executor_kind *kind);

struct xb_name xb_executor_name(struct xb_executor executor); /* "D0" or "D0.1" */

#endif
