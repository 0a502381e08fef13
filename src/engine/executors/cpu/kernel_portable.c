/* For any CPU: the compiler uses what vectors the architecture always has, or single words. */
#include "engine/executors/cpu/kernels.h"

#define TARGET

typedef uint32_t vector __attribute__((vector_size(16), may_alias));

/* C has no store that bypasses the cache, so `can_stream` is false below. */
static inline void stream_pair(vector *to, vector first, vector second)
{
    to[0] = first;
    to[1] = second;
}

#include "engine/executors/cpu/kernel_template.h"

const struct xb_cpu_instructions xb_cpu_portable = {"portable", .can_stream = false,
                                                    .run_steps = run_steps};
