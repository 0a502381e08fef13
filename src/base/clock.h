/* The host clock that every CPU and wall time is read from. */
#ifndef XB_BASE_CLOCK_H
#define XB_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define XB_NS_PER_S INT64_C(1000000000)

static inline int64_t xb_clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return now.tv_sec * XB_NS_PER_S + now.tv_nsec;
}

static inline int64_t xb_now_ns(void)
{
    return xb_clock_ns(CLOCK_MONOTONIC);
}

#endif
