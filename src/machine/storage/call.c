#include "machine/storage/call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

/* Whichever of the thread and its caller is the second to set `one_has_left` frees this. */
struct running_call {
    struct xb_storage_call call;
    xb_status status;
    xb_error error;
    atomic_bool one_has_left;
    char path[];
};

static void *make_call(void *context)
{
    struct running_call *running = context;
    struct xb_storage_call *call = &running->call;

    running->status = call->run(call, &running->error);
    if (call->descriptor >= 0)
        close(call->descriptor);
    if (atomic_exchange(&running->one_has_left, true)) {
        if (call->has_opened)
            close(call->opened.descriptor);
        free(call->buffer);
        free(running);
    }
    return NULL;
}

static xb_status start(struct running_call *running, pthread_t *thread, xb_error *error)
{
    struct xb_storage_call *call = &running->call;
    int failure = 0;

    if (call->descriptor >= 0 && !call->closes) {
        call->descriptor = fcntl(call->descriptor, F_DUPFD_CLOEXEC, 0);
        failure = call->descriptor < 0 ? errno : 0;
    }
    if (!failure)
        failure = xb_thread_start(thread, make_call, running);
    if (!failure)
        return XB_OK;
    if (call->descriptor >= 0)
        close(call->descriptor);
    return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start %s: %s", call->activity,
                   strerror(failure));
}

/* Returns false if the thread was left behind. */
static bool join(struct running_call *running, pthread_t thread, struct xb_deadline *deadline)
{
    while (!xb_deadline_passed(deadline)) {
        const int64_t until_ns =
            xb_clock_ns(CLOCK_REALTIME) + XB_DEADLINE_POLL_MS * (XB_NS_PER_S / 1000);
        const struct timespec until = {until_ns / XB_NS_PER_S, until_ns % XB_NS_PER_S};

        if (pthread_timedjoin_np(thread, NULL, &until) == 0)
            return true;
    }
    if (atomic_exchange(&running->one_has_left, true))
        return pthread_join(thread, NULL) == 0;
    pthread_detach(thread);
    return false;
}

xb_status xb_storage_call(struct xb_storage_call *call, struct xb_call_limit limit, xb_error *error)
{
    const size_t path_size = strlen(call->storage.path) + 1;
    struct running_call *running = calloc(1, sizeof *running + path_size);
    struct xb_deadline deadline = xb_deadline_start(limit.timeout_ns, limit.interrupt);
    pthread_t thread;

    if (!running)
        return XB_OUT_OF_MEMORY(error);
    running->call = *call;
    running->call.storage.path = memcpy(running->path, call->storage.path, path_size);

    xb_status status = start(running, &thread, error);

    if (status == XB_OK && !join(running, thread, &deadline)) {
        call->buffer = NULL;
        xb_deadline_fail(&deadline, error);
        xb_error_prefix(error, "%s", call->activity);
        return XB_ERROR_TIMEOUT; /* NOLINT(clang-analyzer-unix.Malloc): the thread frees it. */
    }
    if (status == XB_OK) {
        running->call.storage = call->storage;
        running->call.descriptor = call->descriptor;
        *call = running->call;
        status = running->status;
        if (status != XB_OK)
            *error = running->error;
    }
    free(running);
    return status;
}
