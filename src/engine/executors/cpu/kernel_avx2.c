#include "engine/executors/cpu/kernels.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define TARGET __attribute__((target("avx2")))

typedef uint32_t vector __attribute__((vector_size(32), may_alias));

TARGET static inline void stream_pair(vector *to, vector first, vector second)
{
    _mm256_stream_si256((__m256i *)to, (__m256i)first);
    _mm256_stream_si256((__m256i *)(to + 1), (__m256i)second);
}

#include "engine/executors/cpu/kernel_template.h"

const struct xb_cpu_instructions xb_cpu_avx2 = {"avx2", .can_stream = true, .run_steps = run_steps};

#endif
