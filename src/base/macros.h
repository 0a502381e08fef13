/* The few macros that every layer uses. */
#ifndef XB_BASE_MACROS_H
#define XB_BASE_MACROS_H

#define XB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define XB_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define XB_GREATER(a, b) ((a) > (b) ? (a) : (b))
#define XB_QUOTED(token) #token
#define XB_STRINGIFY(macro) XB_QUOTED(macro)
#define XB_PRINTF(text, first) __attribute__((format(printf, text, first)))

/*
 * Marks arithmetic that the host and the GPU kernels must agree on. Such code runs once for each
 * word, where a call would cost more than the work.
 */
#if defined(__CUDACC__) || defined(__HIPCC__)
#define XB_SHARED_INLINE static inline __host__ __device__
#else
#define XB_SHARED_INLINE static inline __attribute__((always_inline))
#endif

#endif
