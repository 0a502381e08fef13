/* Starting the library's own threads. */
#ifndef XB_BASE_THREAD_H
#define XB_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/*
 * Returns 0 or an errno value. The thread leaves signals to the application's threads, except those
 * of its own faults.
 */
int xb_thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
/* The same for code that may need more than a small stack. */
int xb_thread_start_with_stack(pthread_t *thread, size_t stack_bytes, void *(*run)(void *context),
                               void *context);

/* A thread that sleeps on a descriptor, and ends once that is readable. It starts zeroed. */
struct xb_sleeping_thread {
    pthread_t thread;
    int event;
    bool is_started;
};

xb_status xb_sleeping_thread_start(struct xb_sleeping_thread *sleeper, void *(*run)(void *context),
                                   void *context, xb_error *error);
/* Wakes the thread and joins it, if it was started. */
void xb_sleeping_thread_end(struct xb_sleeping_thread *sleeper);

#endif
