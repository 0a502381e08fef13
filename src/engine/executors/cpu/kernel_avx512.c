#include "engine/executors/cpu/kernels.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define TARGET __attribute__((target("avx512f")))

typedef uint32_t vector __attribute__((vector_size(64), may_alias));

TARGET static inline void stream_pair(vector *to, vector first, vector second)
{
    _mm512_stream_si512((__m512i *)to, (__m512i)first);
    _mm512_stream_si512((__m512i *)(to + 1), (__m512i)second);
}

#include "engine/executors/cpu/kernel_template.h"

const struct xb_cpu_instructions xb_cpu_avx512 = {"avx512", .can_stream = true,
                                                  .run_steps = run_steps};

#endif
