/* The time, for deciding when to save and when to show progress. */
#ifndef XB_CLI_CLOCK_H
#define XB_CLI_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. */
static inline double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
