/* The loops that CPU threads run: one kernel for each instruction set, which serves every shape. */
#ifndef XB_ENGINE_EXECUTORS_CPU_KERNELS_H
#define XB_ENGINE_EXECUTORS_CPU_KERNELS_H

#include "base/error.h"
#include "model/ops.h"
#include "model/tuning.h"

/* The work of a kernel. The buffers are distinct, and start at the same offset in a cache line. */
struct xb_cpu_task {
    uint32_t source_count;
    uint32_t destination_count;
    uint32_t fill_word;
    bool streaming; /* non-temporal stores; only for a kernel that `can_stream` */
    enum xb_cpu_walk walk;
    const uint32_t *sources[XB_MAX_ENDPOINTS];
    uint32_t *destinations[XB_MAX_ENDPOINTS];
};

/* Whether XB_WALK_STRINGS can do the task. */
static inline bool xb_cpu_has_strings(const struct xb_cpu_task *task)
{
#if defined(__x86_64__)
    return task->source_count <= 1 && task->destination_count == 1;
#else
    (void)task;
    return false;
#endif
}

/* A kernel works in steps of four cache lines. */
enum { XB_CPU_STEP_WORDS = 64 };

struct xb_cpu_instructions {
    const char *name;
    bool can_stream;
    /* Does what xb_cpu_run does, but `first` must start a cache line and `count` be whole steps. */
    uint32_t (*run_steps)(const struct xb_cpu_task *task, size_t first, size_t count);
};

/* Each kernel exists only on its own architecture. Reach them through xb_cpu_choose_kernel. */
extern const struct xb_cpu_instructions xb_cpu_portable, xb_cpu_neon, xb_cpu_avx2, xb_cpu_avx512;

/* `choice` is an enum xb_cpu_kernel, or XB_AUTO for the widest. NULL if this CPU lacks it. */
const struct xb_cpu_instructions *xb_cpu_choose_kernel(int64_t choice);

/*
 * Does the task on `count` words from word `first`. Sources add left to right in float32, and a
 * single source is copied bit for bit. With no destination, returns the wrapping sum of the words;
 * otherwise 0.
 */
uint32_t xb_cpu_run(const struct xb_cpu_instructions *kernel, const struct xb_cpu_task *task,
                    size_t first, size_t count);

/* Returns once the thread's stores, streaming ones too, have left the core. */
static inline void xb_cpu_fence(void)
{
#if defined(__x86_64__)
    /* sfence would order the stores, but let the clock be read before they drain. */
    __asm__ volatile("mfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("dsb sy" ::: "memory");
#else
    __sync_synchronize();
#endif
}

#endif
