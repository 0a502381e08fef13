/* Memories and executors: the words that plans, back ends and results share. */
#ifndef XB_MODEL_VOCABULARY_H
#define XB_MODEL_VOCABULARY_H

#include <stdbool.h>
#include <stdint.h>

/* Sources, and destinations, of one transfer. */
#define XB_MAX_ENDPOINTS 16

/* Transfers move float32 words. */
#define XB_WORD_BYTES 4

enum xb_memory_kind {
    XB_MEMORY_PINNED,             /* C */
    XB_MEMORY_PINNED_COHERENT,    /* B */
    XB_MEMORY_PINNED_NONCOHERENT, /* D */
    XB_MEMORY_PINNED_UNCACHED,    /* K */
    XB_MEMORY_UNPINNED,           /* H */
    XB_MEMORY_PINNED_NEAR_GPU,    /* P */
    XB_MEMORY_DEVICE,             /* G */
    XB_MEMORY_DEVICE_FINE,        /* F */
    XB_MEMORY_DEVICE_UNCACHED,    /* X */
    XB_MEMORY_MANAGED,            /* M */
    XB_MEMORY_KINDS
};

struct xb_memory_class {
    const char *description;
    char letter;
    bool on_host;        /* otherwise it lives on a GPU */
    bool indexed_by_gpu; /* otherwise by NUMA index */
};

struct xb_memory {
    enum xb_memory_kind kind;
    int index;
};

/* In the order that reports list them. */
enum xb_executor_kind {
    XB_EXECUTOR_CPU,
    XB_EXECUTOR_GPU,
    XB_EXECUTOR_DMA,
    XB_EXECUTOR_BATCH, /* DMA by the runtime's batched call */
    XB_EXECUTOR_BULK,  /* a kernel of bulk asynchronous copies */
    XB_EXECUTOR_MPI,   /* messages between ranks */
    XB_EXECUTOR_NIC,   /* RDMA, from the NIC of its index to that of its sub-index */
    XB_EXECUTOR_KINDS
};

static inline bool xb_is_network(enum xb_executor_kind kind)
{
    return kind == XB_EXECUTOR_MPI || kind == XB_EXECUTOR_NIC;
}

static inline bool xb_runs_on_gpu(enum xb_executor_kind kind)
{
    return kind != XB_EXECUTOR_CPU && !xb_is_network(kind);
}

static inline bool xb_runs_blocks(enum xb_executor_kind kind)
{
    return kind == XB_EXECUTOR_GPU || kind == XB_EXECUTOR_BULK;
}

static inline bool xb_uses_dma(enum xb_executor_kind kind)
{
    return kind == XB_EXECUTOR_DMA || kind == XB_EXECUTOR_BATCH;
}

struct xb_executor_class {
    const char *description;
    const char *sub_executor; /* "thread", "block", "stream" and so on */
    char letter;
    bool indexed_by_gpu;
};

#define XB_NO_SUB_INDEX (-1)

struct xb_executor {
    enum xb_executor_kind kind;
    int index;
    int sub_index; /* the XCC of a kernel or the engine of a DMA, or XB_NO_SUB_INDEX */
};

/* What a stream transfer does, which follows from how many ends it has. */
enum xb_shape {
    XB_SHAPE_FILL,      /* no source */
    XB_SHAPE_READ,      /* no destination */
    XB_SHAPE_COPY,      /* one of each */
    XB_SHAPE_BROADCAST, /* one source, several destinations */
    XB_SHAPE_SUM        /* several sources */
};

const struct xb_memory_class *xb_memory_class(enum xb_memory_kind kind);
const struct xb_executor_class *xb_executor_class(enum xb_executor_kind kind);
enum xb_shape xb_shape_of(uint32_t source_count, uint32_t destination_count);
const char *xb_shape_name(enum xb_shape shape);

/* Take the canonical letters, in either case. False for any other character. */
bool xb_memory_kind_from_letter(char letter, enum xb_memory_kind *kind);
bool xb_executor_kind_from_letter(char letter, enum xb_executor_kind *kind);

/* Returned by value, so that it can stand in a printf argument list as xb_memory_name(m).text. */
struct xb_name {
    char text[32];
};

struct xb_name xb_memory_name(struct xb_memory memory);       /* "G0" */
struct xb_name xb_executor_name(struct xb_executor executor); /* "D0" or "D0.1" */

#endif
