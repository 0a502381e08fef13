#include "engine/executors/cpu/kernels.h"

#if defined(__aarch64__)

#define TARGET

typedef uint32_t vector __attribute__((vector_size(16), may_alias));

/* The instruction has no intrinsic. */
static inline void stream_pair(vector *to, vector first, vector second)
{
    __asm__ volatile("stnp %q1, %q2, [%0]" : : "r"(to), "w"(first), "w"(second) : "memory");
}

#include "engine/executors/cpu/kernel_template.h"

const struct xb_cpu_instructions xb_cpu_neon = {"neon", .can_stream = true, .run_steps = run_steps};

#endif
