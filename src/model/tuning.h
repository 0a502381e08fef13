/* The settings that executors act on. The settings table fills it; back ends read it. */
#ifndef XB_MODEL_TUNING_H
#define XB_MODEL_TUNING_H

#include "base/number.h"

/* The value of a tuning field that the user left to the executor. */
#define XB_AUTO (-1)

/* The numbers are those of TransferBench's variables. */
enum xb_block_order { XB_ORDER_SEQUENTIAL, XB_ORDER_INTERLEAVED, XB_ORDER_RANDOM };
enum xb_wave_order { XB_WAVE_UWC, XB_WAVE_UCW, XB_WAVE_WUC, XB_WAVE_WCU, XB_WAVE_CUW, XB_WAVE_CWU };
enum xb_temporal { XB_STREAMING_LOADS = 1, XB_STREAMING_STORES = 2, XB_STREAMING = 3 }; /* bits */
enum xb_gpu_kernel { XB_KERNEL_GENERAL, XB_KERNEL_COPY };
enum xb_sub_executor_type { XB_SUB_EXECUTOR_BLOCK, XB_SUB_EXECUTOR_WARP };

enum xb_cpu_kernel { XB_CPU_PORTABLE, XB_CPU_NEON, XB_CPU_AVX2, XB_CPU_AVX512 };
/* The order in which a thread goes through its part. */
enum xb_cpu_walk {
    XB_WALK_STRAIGHT,
    XB_WALK_AHEAD,       /* straight, and prefetching its sources */
    XB_WALK_LANES,       /* four distant stretches at once */
    XB_WALK_PAGES_AHEAD, /* four neighbouring pages at once, and prefetching the next four */
    XB_WALK_STRINGS,     /* x86's string instructions, for a copy or a fill; otherwise straight */
    XB_CPU_WALKS
};
enum xb_cpu_stores { XB_STORES_CACHED, XB_STORES_STREAMING };

/* Integers, sizes and choices are all int64_t, so that one table can fill them. */
struct xb_tuning {
    int64_t block_bytes; /* the unit of xb_split */
    int64_t seed;

    struct xb_integer_list cpu_list; /* the CPU of each of a test's threads; empty to choose */
    int64_t cpu_kernel;              /* enum xb_cpu_kernel, or XB_AUTO */
    int64_t cpu_stores;              /* enum xb_cpu_stores, or XB_AUTO */
    int64_t cpu_walk;                /* enum xb_cpu_walk, or XB_AUTO */

    int64_t gpu_kernel;        /* enum xb_gpu_kernel, or XB_AUTO */
    int64_t block_size;        /* threads, or XB_AUTO */
    int64_t unroll;            /* 1 to 8, 16, 32, or XB_AUTO */
    int64_t word_size;         /* float32 words an access: 1, 2, 4, or XB_AUTO */
    int64_t temporal;          /* enum xb_temporal bits, or XB_AUTO */
    int64_t wave_order;        /* enum xb_wave_order, or XB_AUTO */
    int64_t shared_mem_bytes;  /* or XB_AUTO */
    int64_t block_order;       /* enum xb_block_order */
    int64_t sub_executor_type; /* enum xb_sub_executor_type */
    bool single_team;          /* blocks interleave over the data, rather than split it */
    bool single_stream;        /* one launch holds all of a GPU's kernel transfers */
    bool use_events;           /* otherwise DMA is timed by the host clock */

    int64_t bulk_block_size;   /* threads */
    int64_t bulk_shared_bytes; /* that a block stages its copies in; 0 for as much as helps */
    int64_t bulk_block_order;  /* enum xb_block_order */

    struct xb_integer_list cu_mask;
    struct xb_integer_list xcc_table; /* row-major: executing GPU by first destination GPU */
    int64_t clock_khz;                /* of a GPU that does not report it, or XB_AUTO */
    bool xcc_filter;
    bool hsa_dma;
};

/* Whether any setting says how the stream kernel is to load and store. */
static inline bool xb_shapes_kernel(const struct xb_tuning *tuning)
{
    return tuning->gpu_kernel != XB_AUTO || tuning->block_size != XB_AUTO ||
           tuning->unroll != XB_AUTO || tuning->word_size != XB_AUTO ||
           tuning->temporal != XB_AUTO || tuning->wave_order != XB_AUTO ||
           tuning->shared_mem_bytes != XB_AUTO || !tuning->single_team ||
           tuning->sub_executor_type != XB_SUB_EXECUTOR_BLOCK;
}

#endif
