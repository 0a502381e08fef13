#include "base/thread.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/macros.h"

/* Too small for the kernel to spend a huge page on. */
enum { STACK_BYTES = 1 << 20 };

int xb_thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
    return xb_thread_start_with_stack(thread, STACK_BYTES, run, context);
}

int xb_thread_start_with_stack(pthread_t *thread, size_t stack_bytes, void *(*run)(void *context),
                               void *context)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    pthread_attr_t attributes;
    sigset_t blocked;
    sigset_t before;
    int failure = pthread_attr_init(&attributes);

    if (failure)
        return failure;
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigfillset(&blocked);
    for (size_t i = 0; i < XB_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);

    /* The thread inherits the mask, so there is no moment at which it could take a signal. */
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    failure = pthread_create(thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

xb_status xb_sleeping_thread_start(struct xb_sleeping_thread *sleeper, void *(*run)(void *context),
                                   void *context, xb_error *error)
{
    sleeper->event = eventfd(0, EFD_CLOEXEC);
    if (sleeper->event < 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot make an eventfd: %s", strerror(errno));

    const int failure = xb_thread_start(&sleeper->thread, run, context);

    if (failure) {
        close(sleeper->event);
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }
    sleeper->is_started = true;
    return XB_OK;
}

void xb_sleeping_thread_end(struct xb_sleeping_thread *sleeper)
{
    if (!sleeper->is_started)
        return;
    eventfd_write(sleeper->event, 1);
    pthread_join(sleeper->thread, NULL);
    close(sleeper->event);
    sleeper->is_started = false;
}
